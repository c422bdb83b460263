"""The words that context changes most and least, a column for each encoder."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHeaderView, QTableView

from balm_core.geometry.records import FEWEST_OCCURRENCES, Word
from balm_core.geometry.tables import words_csv
from balm_gui.geometry.legend import swatch
from balm_gui.geometry.page import Page, Series, figure
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Line, column, paragraph, tooltip
from balm_gui.widgets.sentences import ROOT, Index
from balm_gui.widgets.slices import smooth_imports

_MEANING = (
    f"Each word that occurs {FEWEST_OCCURRENCES} times or more, with its SelfSim. "
    "The lower that is, the more the word takes from the sentence around it."
)
_NONE = f"No word occurs {FEWEST_OCCURRENCES} times in this text, so none can be ranked."
_HALVES = "Most contextual", "Least contextual"
LISTED = 50
COLUMN = 130  # pixels, at least


class _Words(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.columns: list[list[Word]] = []
        self._heads: list[tuple[Series, QIcon]] = []

    def show(self, series: Sequence[Series], columns: list[list[Word]]) -> None:
        self.beginResetModel()
        self.columns, self._heads = columns, [(own, swatch(own.style)) for own in series]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else max(map(len, self.columns), default=0)

    def columnCount(self, _: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        words = self.columns[index.column()]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole) and index.row() < len(words):
            word = words[index.row()]
            if role == Qt.ItemDataRole.DisplayRole:
                return f"{figure(word.self_sim)}   {word.text}"
            return tooltip(word.text, f"{word.occurrences:,} occurrences")
        return None

    def headerData(self, place: int, side: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if side != Qt.Orientation.Horizontal or place >= len(self._heads):
            return None
        own, icon = self._heads[place]
        roles = Qt.ItemDataRole
        if role == roles.ToolTipRole:
            return tooltip(own.title, own.layer_name())
        return own.title if role == roles.DisplayRole else icon if role == roles.DecorationRole else None


class WordsPage(Page):
    title = "Words"
    can_correct = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.meaning, self._headings = paragraph(role="muted"), [Line(role="title") for _ in _HALVES]
        self.most, self.least = _Words(), _Words()
        self._halves = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._halves.setSpacing(8)
        self._halves.setContentsMargins(0, 0, 0, 0)
        for name, heading, model in zip(_HALVES, self._headings, (self.most, self.least), strict=True):
            self._halves.addLayout(column(heading, self._table(name, model)), 1)
        self.picture.setLayout(self._halves)
        layout = column(spacing=4)
        layout.addWidget(self.picture, 1)
        layout.addWidget(self.meaning)
        self.setLayout(layout)

    def draw(self) -> None:
        layers = " or ".join(dict.fromkeys(own.layer_name() for own in self.series))
        for name, heading in zip(_HALVES, self._headings, strict=True):
            heading.setText(f"{name} in {layers}")
        found = [own.found.contextual(own.layer, LISTED) for own in self.series]
        less = [(own.found.layers[own.layer].avg_sim or 0) * self.is_corrected for own in self.series]
        for half, model in enumerate((self.most, self.least)):
            columns = [
                [word._replace(self_sim=word.self_sim - shift) for word in own[half]]
                for own, shift in zip(found, less, strict=True)
            ]
            model.show(self.series, columns)
        self.meaning.setText(_MEANING if self.least.rowCount() else _NONE)
        self._arrange()

    def csv(self) -> str:
        with smooth_imports() as breathe:  # A large vocabulary would be a stall.
            return words_csv(self.chosen, breathe)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        fits = self.width() >= 2 * COLUMN * len(self.series) + 40
        direction = QBoxLayout.Direction
        self._halves.setDirection(direction.LeftToRight if fits else direction.TopToBottom)

    def _table(self, name: str, model: _Words) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName(name)
        table.setProperty("role", "choices")
        table.setModel(model)
        table.setSelectionMode(QTableView.SelectionMode.NoSelection)
        table.setMinimumHeight(60)
        table.verticalHeader().hide()
        table.verticalHeader().setMinimumSectionSize(1)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setMinimumSectionSize(COLUMN)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        return table
