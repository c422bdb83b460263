"""A run's before-and-after report: the scores of each set of sentences, and the sentences themselves."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from balm_gui.theme import Theme
from balm_gui.translate.sentences import Cell, Sentences, SentenceTable
from balm_gui.widgets.basics import label
from trainers.report import Change, Report


class ReportView(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.sentences = Sentences(("Outcome", "Source", "Before", "After", "Reference"), _cells)
        self.table = SentenceTable(theme, self.sentences, "Sentences")
        self.summary = label()
        self.summary.setWordWrap(True)
        layout = QVBoxLayout(self)
        layout.addWidget(self.summary)
        layout.addWidget(self.table, 1)

    def show_report(self, report: Report | None) -> None:
        comparisons = report.comparisons if report else ()
        self.summary.setText("\n".join(map(str, comparisons)))
        self.sentences.show([change for comparison in comparisons for change in comparison.changes])


def _cells(change: Change) -> list[Cell]:
    return [
        Cell(change.outcome),
        Cell(change.source),
        Cell(change.before or "", change.after, "notice"),
        Cell(change.after, change.before),
        Cell(change.reference),
    ]
