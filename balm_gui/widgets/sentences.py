"""A table of sentences that wrap, with the words that differ marked. Only rows in view cost anything."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from balm_core.phrases import shortened
from balm_core.results import differences
from balm_gui.theme import Theme

Index = QModelIndex | QPersistentModelIndex

KEPT_LAYOUTS = 400  # cells; more than a screen holds
ROOT = QModelIndex()


def paint_hint(table: QTableView, hint: str) -> None:
    """What a table says while it has no rows."""
    if not table.model().rowCount():
        with QPainter(table.viewport()) as painter:
            painter.setPen(table.palette().placeholderText().color())
            painter.drawText(table.viewport().rect().adjusted(4, 4, -4, 0), Qt.TextFlag.TextWordWrap, hint)


class Cell(NamedTuple):
    text: str
    against: str | None = None  # the words that this other text lacks are marked
    shade: str = "match"  # behind those words; this and `color` name fields of `Colors`
    color: str = "text"


class Sentences(QAbstractTableModel):
    """Any records, a row each. `cells` lays one out when it comes into view."""

    def __init__(self, headers: Sequence[str], cells: Callable[[Any], Sequence[Cell]]) -> None:
        super().__init__()
        self.records: Sequence[Any] = ()
        self._headers, self._cells = headers, cells

    def show(self, records: Sequence[Any]) -> None:
        self.beginResetModel()
        self.records = records
        self.endResetModel()

    def cell(self, index: Index) -> Cell:
        return self._cells(self.records[index.row()])[index.column()]

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.records)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._headers)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        wanted = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole)
        return self.cell(index).text if wanted else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        wanted = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._headers[section] if wanted else None


class _Painter(QStyledItemDelegate):
    def __init__(self, table: SentenceTable, theme: Theme) -> None:
        super().__init__(table)
        self._table, self._theme = table, theme
        self._layouts: dict[Cell, QTextDocument] = {}
        theme.changed.connect(self._forget)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colors, room = self._theme.colors, option.rect
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(room, QColor(colors.hover))
        painter.setPen(QColor(colors.border))
        painter.drawLine(room.bottomLeft(), room.bottomRight())
        painter.translate(room.topLeft())
        self._laid_out(index).drawContents(painter, room.translated(-room.topLeft()))
        painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._laid_out(index).size().toSize()

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(option.rect)

    def _forget(self) -> None:
        self._layouts.clear()

    def _laid_out(self, index: Index) -> QTextDocument:
        cell, width = self._table.sentences.cell(index), self._table.columnWidth(index.column())
        if len(self._layouts) > KEPT_LAYOUTS:
            self._forget()
        if (document := self._layouts.get(cell)) is None:
            document = self._layouts[cell] = self._written(cell)
        if document.textWidth() != width:
            document.setTextWidth(width)
        return document

    def _written(self, cell: Cell) -> QTextDocument:
        colors = self._theme.colors
        plain = QTextCharFormat()
        plain.setForeground(QColor(getattr(colors, cell.color)))
        marked = QTextCharFormat(plain)
        marked.setFontWeight(QFont.Weight.DemiBold)
        marked.setBackground(QColor(getattr(colors, cell.shade)))
        document = QTextDocument(defaultFont=self._table.font(), documentMargin=5, undoRedoEnabled=False)
        cursor, text = QTextCursor(document), shortened(cell.text)
        runs = [(text, False)] if cell.against is None else differences(text, shortened(cell.against))
        for run, differs in runs:
            cursor.insertText(run, marked if differs else plain)
        return document


class SentenceTable(QTableView):
    def __init__(self, theme: Theme, sentences: Sentences, name: str) -> None:
        super().__init__()
        self.sentences, self.hint = sentences, ""
        self._fitted: set[int] = set()
        self.setAccessibleName(name)
        self.setModel(sentences)
        self.setItemDelegate(_Painter(self, theme))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setMinimumHeight(70)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A bar that came and went would change the rows' heights, on which it depends.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        # With the table's own, the header would ask every selected row whether its column is selected.
        header.setSelectionModel(QItemSelectionModel(sentences, header))
        header.setSectionsClickable(False)
        header.sectionResized.connect(self._forget_heights)
        sentences.modelReset.connect(self._forget_heights)
        sentences.dataChanged.connect(self._forget_heights)

    def show_in_place(self, records: Sequence[Any]) -> None:
        """Other records, at the same row of the list."""
        top, current = self.rowAt(0), self.currentIndex()
        row, column = min(current.row(), len(records) - 1), current.column()
        self.sentences.show(records)
        self.updateGeometries()
        self.setCurrentIndex(self.sentences.index(row, column))
        self.scrollTo(self.sentences.index(top, 0), QTableView.ScrollHint.PositionAtTop)

    def paintEvent(self, event: QPaintEvent) -> None:
        bar = self.verticalScrollBar()
        at_end = 0 < bar.maximum() == bar.value()
        while self._fit_rows() and at_end:  # Rows that grow would push the last one out of view.
            self.updateGeometries()
            self.scrollToBottom()
        super().paintEvent(event)
        paint_hint(self, self.hint)

    def _fit_rows(self) -> bool:
        """Give the rows in view their height, and say whether any lacked it."""
        row, rows, known = max(0, self.rowAt(0)), self.sentences.rowCount(), len(self._fitted)
        while row < rows and self.rowViewportPosition(row) < self.viewport().height():
            if row not in self._fitted:
                self._fitted.add(row)
                self.resizeRowToContents(row)
            row += 1
        return len(self._fitted) > known

    def _forget_heights(self) -> None:
        self._fitted.clear()
        self.viewport().update()
