"""A run's before-and-after report: the scores of each set of sentences, and the sentences themselves."""

from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QLabel, QSizePolicy, QVBoxLayout, QWidget

from balm_core.phrases import counted
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Choices, Line, row, tooltip
from balm_gui.widgets.sentences import Cell, Sentences, SentenceTable
from trainers.report import MARGIN, OUTCOMES, Change, Comparison, Outcome, Report

LOSS = 1.0  # points of BLEU or chrF, from which a fall is called out
WIDE = 900  # pixels; in less, a row names neither its set nor its outcome, and keeps the sign


class _Look(NamedTuple):
    sign: str
    name: str
    color: str  # a field of `Colors`
    meaning: str


_LOOKS: dict[Outcome, _Look] = {
    "broken": _Look("✕", "newly broken", "warning", f"no longer the reference, or chrF fell by {MARGIN}"),
    "fixed": _Look("✓", "fixed", "accent", "now exactly the reference"),
    "better": _Look("↑", "better", "accent", f"chrF rose by {MARGIN}"),
    "reworded": _Look("≈", "reworded", "muted", "another text, about as good"),
    "unchanged": _Look("=", "unchanged", "muted", "the same text"),
}
# The table lists each set's gains and losses before any set's other sentences.
_ORDER: list[list[Outcome]] = [["broken", "fixed", "better"], ["reworded"], ["unchanged"]]
_KINDS = {
    "taught": "The model was trained on these sentences.",
    "held-out": "Your sentences that the model was not trained on.",
    "general": "Everyday sentences that show whether the model has lost anything.",
}
_OUTCOME, _SET, _BEFORE, _AFTER = 0, 1, 3, 4  # columns


class Summary(QFrame):
    """One comparison in two lines. Its rich text holds only numbers and this module's words."""

    picked = Signal(str)  # an outcome

    def __init__(self, comparison: Comparison, theme: Theme) -> None:
        super().__init__()
        self._comparison, self._theme = comparison, theme
        before, after = comparison.before, comparison.after
        self.is_loss = max(_fall(comparison, "bleu"), _fall(comparison, "chrf")) >= LOSS
        self.setProperty("role", "banner" if self.is_loss else "card")
        self.title = Line(f"{'▼ Worse: ' * self.is_loss}{comparison.name}", "title")
        self.title.setToolTip(
            tooltip(
                f"{comparison.name}: {len(comparison.changes):,} sentences",
                _KINDS[comparison.kind],
                f"Exactly the reference: {f'{before.exact:,} → ' if before else ''}{after.exact:,}",
            )
        )
        self.scores, self.counts = (QLabel(textFormat=Qt.TextFormat.RichText) for _ in range(2))
        self.counts.setIndent(4)
        self.counts.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        if before:
            self.counts.setToolTip(tooltip(*(f"{look.name}: {look.meaning}" for look in _LOOKS.values())))
        self.counts.linkActivated.connect(self.picked)
        top = row(self.title, self.scores)
        top.setStretch(0, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 4, 10, 4)
        layout.setSpacing(0)
        layout.addLayout(top)
        layout.addWidget(self.counts)
        theme.changed.connect(self._write)
        self._write()

    def _write(self) -> None:
        own, gap = self._comparison, "&nbsp;&nbsp; "
        self.scores.setText(gap.join([self._score("BLEU", "bleu"), self._score("chrF", "chrf")]))
        if own.before is None:
            self.counts.setText(f"{own.after.exact:,} of {len(own.changes):,} exactly the reference")
            return
        counts = own.counts()
        shown = [o for o in OUTCOMES if counts[o] or o in ("fixed", "unchanged", "broken")]
        self.counts.setText(gap.join(self._count(outcome, counts[outcome]) for outcome in shown))

    def _score(self, name: str, field: str) -> str:
        colors, own = self._theme.colors, self._comparison
        name, after = f'<span style="color: {colors.muted}">{name}</span>', getattr(own.after, field)
        if own.before is None:
            return f"{name} <b>{after:.1f}</b>"
        fall = _fall(own, field)
        color = colors.warning if fall > 0 else colors.accent if fall else colors.muted
        change = f'<span style="color: {color}">{f"{-fall:+.1f}".replace("-", "−") if fall else "±0"}</span>'
        return f"{name} {getattr(own.before, field):.1f} → <b>{after:.1f}</b> {change}"

    def _count(self, outcome: Outcome, count: int) -> str:
        look = _LOOKS[outcome]
        color = getattr(self._theme.colors, look.color if count else "muted")
        style = f"color: {color}; text-decoration: none"
        return f'<a href="{outcome}" style="{style}">{look.sign} {count:,} {look.name}</a>'


def _fall(comparison: Comparison, field: str) -> float:
    """Between the figures as they are shown."""
    before, after = (getattr(own, field) for own in (comparison.before or comparison.after, comparison.after))
    return round(round(before, 1) - round(after, 1), 1)


class ReportView(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.summaries: list[Summary] = []
        self._theme = theme
        self._comparisons: tuple[Comparison, ...] = ()
        self._is_wide = False
        self._headers = ["", "Set", "Source", "Before", "After", "Reference"]
        self.sentences = Sentences(self._headers, self._cells)
        self.table = SentenceTable(theme, self.sentences, "Sentences")
        self.table.setSelectionMode(SentenceTable.SelectionMode.SingleSelection)
        self.set_filter, self.outcome_filter, self.total = Choices("Set"), Choices("Outcome"), Line()
        self.outcome_filter.addItem("Every outcome")
        for outcome, look in _LOOKS.items():
            self.outcome_filter.addItem(f"{look.sign} {look.name}", outcome)
        for own in (self.set_filter, self.outcome_filter):
            own.currentIndexChanged.connect(self._filter)
        filters = row(self.set_filter, self.outcome_filter, self.total)
        filters.setStretch(2, 1)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self._layout.addLayout(filters)
        self._layout.addWidget(self.table, 1)
        self.show_report(None)

    def show_report(self, report: Report | None) -> None:
        self._comparisons = report.comparisons if report else ()
        for summary in self.summaries:
            summary.hide()
            summary.deleteLater()
        self.summaries = [Summary(comparison, self._theme) for comparison in self._comparisons]
        for index, summary in enumerate(self.summaries):
            summary.scores.setToolTip(tooltip("Both go from 0 to 100.", *report.signatures) if report else "")
            summary.picked.connect(lambda outcome, index=index: self._pick(index, outcome))
            self._layout.insertWidget(index, summary)
        with QSignalBlocker(self.set_filter), QSignalBlocker(self.outcome_filter):
            self.set_filter.clear()
            self.set_filter.addItems(["Every set", *(own.name for own in self._comparisons)])
            self.outcome_filter.setCurrentIndex(0)
        for widget in (self.set_filter, self.total, self.table.horizontalHeader()):
            widget.setVisible(bool(self._comparisons))
        self.outcome_filter.setVisible(any(own.before for own in self._comparisons))
        self.table.hint = "No sentence has this outcome." if self._comparisons else "There is no report yet."
        self._filter()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._is_wide != (self.width() >= WIDE):
            self._arrange_columns()

    def _pick(self, index: int, outcome: str) -> None:
        self.set_filter.setCurrentIndex(index + 1)
        self.outcome_filter.setCurrentIndex(self.outcome_filter.findData(outcome))

    def _chosen(self) -> tuple[Comparison, ...]:
        index = self.set_filter.currentIndex()
        return self._comparisons[index - 1 : index] if index > 0 else self._comparisons

    def _filter(self) -> None:
        wanted = self.outcome_filter.currentData()
        rows = [
            (own, change)
            for outcomes in ([[wanted]] if wanted else _ORDER)
            for own in self._chosen()
            if own.before or not wanted
            for outcome in outcomes
            for change in own.changes
            if change.outcome == outcome
        ]
        self.sentences.show(rows)
        self.total.setText(counted(len(rows), "sentence"))
        self._arrange_columns()
        self.table.scrollToTop()

    def _arrange_columns(self) -> None:
        self._is_wide = self.width() >= WIDE
        header, metrics = self.table.horizontalHeader(), self.table.fontMetrics()
        header.setMinimumSectionSize(20)
        for column, text in ((_OUTCOME, "✕ newly broken " if self._is_wide else "✕"), (_SET, "n" * 17)):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
            header.resizeSection(column, metrics.horizontalAdvance(text) + 14)
        header.setSectionHidden(_SET, not (self._is_wide and self._chosen()[1:]))
        has_before = any(own.before for own in self._chosen())
        self._headers[_AFTER] = "After" if has_before else "Translation"
        for column in (_OUTCOME, _BEFORE):
            header.setSectionHidden(column, not has_before)

    def _cells(self, record: tuple[Comparison, Change]) -> list[Cell]:
        comparison, change = record
        look, is_new = _LOOKS[change.outcome], change.before is None
        outcome = "" if is_new else f"{look.sign} {look.name}" if self._is_wide else look.sign
        old, new = ("match", "notice") if is_new or change.outcome == "broken" else ("notice", "match")
        return [
            Cell(outcome, color=look.color),
            Cell(comparison.name, color="muted"),
            Cell(change.source),
            Cell(change.before or "", change.after, old),
            Cell(change.after, change.reference if is_new else change.before, new),
            Cell(change.reference, change.after if is_new else None),
        ]
