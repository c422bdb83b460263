"""The pinned sentences at any validation, with the words marked that the one before did not have."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker

from balm_gui.theme import Theme
from balm_gui.train.history import History
from balm_gui.widgets.basics import Card, blank_when_idle, label, slider
from balm_gui.widgets.sentences import Cell, Sentences, SentenceTable
from trainers.events import Pinned, Validation

_REFERENCE = 2  # the column


class PinnedTable(SentenceTable):
    def __init__(self, theme: Theme, has_references: bool = True) -> None:
        super().__init__(theme, Sentences(("Source", "Translation", "Reference"), _cells), "Pinned sentences")
        self._has_references = has_references
        self.hint = "A few sentences are translated again at each validation."
        blank_when_idle(self.verticalScrollBar())

    def show_validation(self, validations: Sequence[Validation], place: int) -> None:
        records = []
        if place < len(validations):
            earlier = {own.source: own.output for own in validations[max(place - 1, 0)].pinned}
            records = [(own, earlier.get(own.source)) for own in validations[place].pinned]
        if records != self.sentences.records:
            self.show_in_place(records)
        self.horizontalHeader().setVisible(bool(records))
        self.setColumnHidden(
            _REFERENCE, not (self._has_references and any(own.reference for own, _ in records))
        )


class PinnedCard(Card):
    def __init__(self, theme: Theme) -> None:
        self.table = PinnedTable(theme)
        self.when = label(role="muted")
        self.when.setContentsMargins(0, 0, 8, 0)
        self.slider = slider("Validation", 0)
        self.slider.setPageStep(1)
        self.slider.setToolTip("Go back through the validations")
        super().__init__("Pinned sentences", self.table, self.when, self.slider)
        self._history: History | None = None
        self.slider.valueChanged.connect(self._show)

    def show_history(self, history: History) -> None:
        self._history = history
        history.changed.connect(self._follow)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(0)
        self._follow()

    @property
    def _validations(self) -> list[Validation]:
        return self._history.validations if self._history else []

    def _follow(self) -> None:
        """The latest is shown, unless the user has gone back."""
        is_latest = self.slider.value() == self.slider.maximum()
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(len(self._validations) - 1, 0))
            if is_latest:
                self.slider.setValue(self.slider.maximum())
        self.slider.setVisible(len(self._validations) > 1)
        self._show()

    def _show(self) -> None:
        place = self.slider.value()
        self.table.show_validation(self._validations, place)
        self.when.clear()
        for shown in self._validations[place : place + 1]:
            self.when.setText(f"Step {shown.step:,} · BLEU {shown.bleu:.1f}" + " · best so far" * shown.best)


def _cells(record: tuple[Pinned, str | None]) -> list[Cell]:
    pinned, before = record
    color = "accent" if pinned.output == pinned.reference else "text"
    return [
        Cell(pinned.source),
        Cell(pinned.output, before, color=color),
        Cell(pinned.reference, color="muted"),
    ]
