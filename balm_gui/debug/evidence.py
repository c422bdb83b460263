"""Everything that one stage holds, drawn from whichever of its fields are filled."""

import math
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QGridLayout, QPushButton, QVBoxLayout, QWidget

from balm_core.diagnosis.trace import Carried, Echo, Missing, ReadWord, Stage
from balm_gui.debug.gauges import MeasureRow
from balm_gui.debug.session import Change
from balm_gui.debug.tokens import Tokens
from balm_gui.debug.words import STATES, in_pieces, percent
from balm_gui.theme import Theme
from balm_gui.widgets.basics import action, button, column, label, paragraph, row
from balm_gui.widgets.chips import Chip, Chips
from balm_gui.widgets.prose import Prose, Run, compared
from balm_gui.widgets.sign import Sign

TWO_COLUMNS = 720  # pixels from which the measures stand beside the rest
MOST_SPANS = 12
_MARKS = {
    "": "",
    "shattered": "The model does not know this word, and reads it in small pieces.",
    "stand-in": "The model reads this in place of a span that goes past it.",
}
_ROLES = {"output": "the output", "beam": "", "reference": "the reference"}

Sentence = tuple[str, list[Run], tuple[Change, str] | None]  # a lead, the text, and an experiment


class Lack(QWidget):
    """A part that the model lacks, and the offer to train it."""

    accepted = Signal(object)

    def __init__(self, theme: Theme, missing: Missing, can_train: bool) -> None:
        super().__init__()
        self.message = Prose(theme, [Run("Missing: ", "warning", bold=True), Run(missing.message)])
        self.train = QPushButton("Train it…")
        self.train.setEnabled(can_train)
        self.train.setToolTip(f"Open the {missing.recipe} recipe in the Train panel")
        self.train.clicked.connect(lambda: self.accepted.emit(missing))
        layout = row(self.message, self.train)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setStretch(0, 1)
        self.setLayout(layout)


class Evidence(QFrame):
    tried = Signal(str, str)  # an experiment's change and its text
    training_requested = Signal(object)  # a Missing

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._theme = theme
        self._shown: tuple[Stage, bool] | None = None
        self._can_try = False
        self.title, self.state, self.finding = label(role="title"), Sign(theme), Prose(theme)
        self.title.setMinimumWidth(1)
        self.body = QWidget()
        self._sides = QBoxLayout(QBoxLayout.Direction.LeftToRight, self.body)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(16, 12, 12, 12)
        self._layout.setSpacing(4)
        head = row(self.title, self.state, None)
        head.setSpacing(12)
        self._layout.addLayout(head)
        self._layout.addWidget(self.finding)
        self._layout.addWidget(self.body, 1)

    def show_stage(self, stage: Stage, can_try: bool, caption: str = "") -> None:
        """`can_try`: experiments and training are on offer."""
        self.title.setText(f"{caption}: " * bool(caption) + stage.title)
        if self._shown == (stage, can_try):
            return
        self._shown, self._can_try = (stage, can_try), can_try
        self.state.show_look(STATES[stage.state])
        self.state.setVisible(bool(stage.job))  # A round trip on its own has no job, and no state.
        self.finding.set_runs([Run(stage.finding)])
        old, self.body = self.body, QWidget()
        self._sides = QBoxLayout(self._sides.direction(), self.body)
        self._sides.setContentsMargins(0, 8, 0, 0)
        for sections in (list(self._sections(stage)), list(self._measures(stage))):
            if sections:
                self._sides.addLayout(column(*sections, None, spacing=12))
        self._arrange()
        self._layout.replaceWidget(old, self.body)
        old.setParent(None)
        old.deleteLater()
        self.body.show()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        is_wide, ways = self.width() >= TWO_COLUMNS, QBoxLayout.Direction
        self._sides.setDirection(ways.LeftToRight if is_wide else ways.TopToBottom)
        self._sides.setSpacing(24 if is_wide else 12)
        for index, stretch in enumerate((3, 2) if is_wide else (0, 1)):
            self._sides.setStretch(index, stretch)

    def _sections(self, stage: Stage) -> Iterator[QWidget]:
        for missing in stage.missing:
            lack = Lack(self._theme, missing, self._can_try)
            lack.accepted.connect(self.training_requested)
            yield lack
        if stage.words:
            words = Chips(self._theme)
            words.show_chips([_word(word) for word in stage.words])
            yield _section("The words, in the model's pieces", words)
        if stage.carried:
            spans = sorted(dict.fromkeys(stage.carried), key=lambda own: not own.unknown)
            more: list[Sentence] = [("", [Run(f"And {len(spans) - MOST_SPANS:,} more.", "muted")], None)]
            listed = [*map(_carried, spans[:MOST_SPANS]), *more * (len(spans) > MOST_SPANS)]
            yield self._sentences("Carried past the model", listed)
        for echo in stage.echoes:
            yield self._sentences(echo.title, _echo(echo))
        if stage.neighbours:
            known: list[Sentence] = [
                (f"{own.similarity:.2f}", [Run(own.text)], ("source", own.text)) for own in stage.neighbours
            ]
            yield self._sentences("The nearest known thoughts (1 is identical)", known)
        if stage.tokens:
            tokens = Tokens(self._theme, stage.tokens, self._can_try)
            tokens.tried.connect(self.tried)
            yield _section("How sure the decoder was of each piece", tokens)
        if stage.alternatives:
            yield self._sentences("Candidates, by the mean probability of their pieces", _candidates(stage))

    def _measures(self, stage: Stage) -> Iterator[QWidget]:
        if stage.measures:
            rows = [MeasureRow(self._theme, measure) for measure in stage.measures]
            yield _section("Against good translations: left is better", *rows)

    def _sentences(self, title: str, sentences: list[Sentence]) -> QWidget:
        table = QWidget()
        grid = QGridLayout(table)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        top = Qt.AlignmentFlag.AlignTop
        for line, (lead, runs, experiment) in enumerate(sentences):
            grid.addWidget(label(lead, "muted"), line, 0, top)
            grid.addWidget(Prose(self._theme, runs), line, 1)
            if experiment and self._can_try:
                edit = action(table, "Try", partial(self.tried.emit, *experiment))
                edit.setToolTip("Edit this sentence, and trace it beside the original")
                offer = button(edit, role="inline")
                offer.setFixedHeight(self.fontMetrics().height() + 1)
                grid.addWidget(offer, line, 2, top)
        return _section(title, table)


def _section(title: str, *widgets: QWidget) -> QWidget:
    section, heading = QWidget(), paragraph(title, "heading")
    section.setLayout(column(heading, *widgets, spacing=5))
    return section


def _word(word: ReadWord) -> Chip:
    tint = "doubt" if word.mark == "shattered" else "accent"
    return Chip(in_pieces(word), word.mark, _MARKS[word.mark], tint, 0.5 * bool(word.mark))


def _carried(span: Carried) -> Sentence:
    read = f"  read as “{span.stand_in}”" if span.stand_in else "  not read at all"
    return "Unknown" if span.unknown else "Protected", [Run(span.text, bold=True), Run(read, "muted")], None


def _echo(echo: Echo) -> list[Sentence]:
    change: Change = "source" if echo.name in ("echo", "carried back") else "meaning"
    same = [Run("  (the same)", "muted")] * (echo.sent == echo.returned)
    return [
        ("Before", compared(echo.sent, echo.returned), None),
        ("After", compared(echo.returned, echo.sent) + same, (change, echo.returned)),
    ]


def _candidates(stage: Stage) -> list[Sentence]:
    output = next((own.text for own in stage.alternatives if own.role == "output"), None)
    return [
        (
            percent(math.exp(min(own.score, 0))),
            [
                *compared(own.text, output, "accent"),
                *[Run(f"  ← {_ROLES[own.role]}", "muted", bold=True)] * (own.role != "beam"),
            ],
            None if own.role == "output" else ("translation", own.text),
        )
        for own in stage.alternatives
    ]
