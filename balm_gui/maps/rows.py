"""Lists of a map's sentences, beside the map."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView

from balm_core.maps.records import SOURCE
from balm_gui.maps.focus import Focus
from balm_gui.maps.mapper import Mapper
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Choices, blank_when_idle
from balm_gui.widgets.sentences import Cell, Sentences, SentenceTable


class RowList(SentenceTable):
    """Pointing at an entry rings its sentence on the maps. A click or Enter chooses it."""

    chosen = Signal(int)

    def __init__(
        self,
        mapper: Mapper,
        focus: Focus,
        theme: Theme,
        name: str,
        entry: Callable[[Any], tuple[int, str]],
        widest: str,
    ) -> None:
        """`entry` gives a record's row, and a remark no wider than `widest`."""
        super().__init__(theme, Sentences(("Sentence", "Remark"), self._cells), name)
        self._mapper, self._focus, self._entry = mapper, focus, entry
        header = self.horizontalHeader()
        header.hide()
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(1, self.fontMetrics().horizontalAdvance(widest) + 12)
        self.setColumnHidden(1, not widest)
        self.setSelectionMode(SentenceTable.SelectionMode.SingleSelection)
        self.setMinimumHeight(40)
        self.setMouseTracking(True)
        blank_when_idle(self.verticalScrollBar())
        self._side = focus.side
        focus.subject_changed.connect(self._turn)
        self.entered.connect(self._point)
        self.selectionModel().currentRowChanged.connect(self._point)
        self.clicked.connect(lambda index: self.chosen.emit(self._row(index)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.chosen.emit(self._row(self.currentIndex()))
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, _: QEvent) -> None:
        self._focus.hover(None)

    def _turn(self) -> None:
        if self._side != self._focus.side:
            self._side = self._focus.side
            self.sentences.show(self.sentences.records)

    def _row(self, index: QModelIndex) -> int:
        return self._entry(self.sentences.records[index.row()])[0]

    def _point(self, index: QModelIndex) -> None:
        self._focus.hover(self._row(index) if index.isValid() else None)

    def _cells(self, record: Any) -> tuple[Cell, Cell]:
        (row, remark), texts = self._entry(record), self._mapper.texts
        return Cell(texts[self._focus.side if len(texts) > 1 else SOURCE][row]), Cell(remark, color="muted")


class SideChoice(Choices):
    """Which of the two thought-spaces a list speaks of."""

    def __init__(self, mapper: Mapper, focus: Focus) -> None:
        super().__init__("Thought-space")
        self._mapper, self._focus = mapper, focus
        self.setMinimumContentsLength(6)
        self.activated.connect(focus.turn_to)
        for signal in (mapper.charted, focus.subject_changed):
            signal.connect(self._fill)

    def _fill(self) -> None:
        names = [side.name for side in self._mapper.chart.sides] if self._mapper.chart else []
        if names != [self.itemText(place) for place in range(self.count())]:
            self.clear()
            self.addItems(names)
        self.setCurrentIndex(self._focus.side)
