"""An evaluation at a glance: what to beware of, the scores, and the stages behind the errors."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QScrollArea, QVBoxLayout, QWidget

from balm_core.evaluation import words
from balm_core.evaluation.records import Evaluation
from balm_gui.evaluate.shares import Shares
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Line, label, paragraph, tooltip

MOST_WARNINGS = 12  # on show; a workbook may have hundreds of sheets
_METRICS = {
    "BLEU": "How many runs of words the translations share with the references, from 0 to 100.",
    "chrF": "How many runs of characters they share, from 0 to 100. It forgives a wrong ending.",
}


class ScoreLine:
    """One model's BLEU and chrF, or their differences, each with its interval."""

    def __init__(self, grid: QGridLayout, place: int) -> None:
        self.name = Line(role="plain")
        self.values, self.intervals = (
            [label(role="title") for _ in _METRICS],
            [label(role="muted") for _ in _METRICS],
        )
        grid.addWidget(self.name, place, 0)
        for number, (value, interval) in enumerate(zip(self.values, self.intervals, strict=True)):
            font = value.font()
            font.setPointSizeF(font.pointSizeF() * 1.6)
            value.setFont(font)
            value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            grid.addWidget(value, place, 1 + 2 * number)
            grid.addWidget(interval, place, 2 + 2 * number)

    def show(self, name: str = "", *figures: tuple[str, str]) -> None:
        self.name.setText(name)
        self.name.setToolTip(tooltip(name))
        for value, interval, texts in zip(self.values, self.intervals, figures, strict=False):
            value.setText(texts[0])
            interval.setText(texts[1])
        for widget in (self.name, *self.values, *self.intervals):
            widget.setVisible(bool(figures))


class Overview(QScrollArea):
    def __init__(self, theme: Theme) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName("Overview")
        self.warnings, self.conclusion, self.blamed = paragraph(), paragraph(), paragraph()
        self.method, self.shares = paragraph(role="muted"), Shares(theme)
        self.shares.selectionModel().currentChanged.connect(self._follow)
        scores, grid = QWidget(), QGridLayout()
        scores.setLayout(grid)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        for number, (name, meaning) in enumerate(_METRICS.items()):
            title = QLabel(name, alignment=Qt.AlignmentFlag.AlignRight)
            title.setToolTip(tooltip(meaning))
            grid.addWidget(title, 0, 1 + 2 * number)
            grid.addWidget(label("95% interval", "muted"), 0, 2 + 2 * number)
        for column in (0, 2, 4):
            grid.setColumnStretch(column, 1)
        self.first, self.second, self.difference = (ScoreLine(grid, place) for place in (1, 2, 3))
        self._notice = _box("banner", self.warnings)
        title, key = label("Which stage causes the errors", "title"), paragraph(words.BLAME, "muted")
        self._blame = _box("card", title, self.blamed, self.shares, key)
        content = QWidget()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(0, 0, 0, 0)
        for box in (self._notice, _box("card", scores, self.conclusion, self.method), self._blame):
            layout.addWidget(box)
        layout.addStretch()
        self.setWidget(content)

    def show_evaluation(self, evaluation: Evaluation) -> None:
        warnings, other = evaluation.warnings, evaluation.against
        if more := warnings[MOST_WARNINGS:]:
            warnings[MOST_WARNINGS:] = [f"And {len(more):,} more, which the HTML report lists."]
        self.warnings.setText("\n".join(warnings))
        self._notice.setVisible(bool(warnings))
        for line, own in ((self.first, evaluation), (self.second, other)):
            both = [(own.bleu, own.bleu_interval), (own.chrf, own.chrf_interval)] if own else []
            line.show(own.model if own else "", *((f"{value:.1f}", words.span(span)) for value, span in both))
        differences = (other.bleu_difference, other.chrf_difference) if other else ()
        self.difference.show("Difference", *((words.signed(d.value), words.tested(d)) for d in differences))
        self.conclusion.setText(words.compared(evaluation))
        self.conclusion.setVisible(other is not None)
        layouts = list(dict.fromkeys(own.layout for own in evaluation.corpora))[:MOST_WARNINGS]
        self.method.setText("\n".join((*evaluation.signatures, *layouts)))
        self.method.setToolTip(tooltip(words.INTERVALS))
        self.blamed.setText(words.blamed(evaluation))
        self.shares.show_groups(evaluation.groups)
        self._blame.setVisible(bool(evaluation.groups))

    def _follow(self, index: QModelIndex, previous: QModelIndex) -> None:
        """The chart has no scroll bar of its own, so the keyboard's place in it is kept in view here."""
        if previous.isValid() and (content := self.widget()):
            place = self.shares.viewport().mapTo(content, self.shares.visualRect(index).center())
            self.ensureVisible(0, place.y(), 0, 40)


def _box(role: str, *widgets: QWidget) -> QFrame:
    box = QFrame()
    box.setProperty("role", role)
    layout = QVBoxLayout(box)
    layout.setContentsMargins(12, 8, 12, 8)
    for widget in widgets:
        layout.addWidget(widget)
    return box
