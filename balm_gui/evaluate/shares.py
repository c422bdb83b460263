"""The chart of each stage's share of the errors: a table of bars, each with its figures."""

from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from balm_core.diagnosis.trace import STAGES, Verdict
from balm_core.evaluation.blame import TITLES
from balm_core.evaluation.records import Group
from balm_core.evaluation.selection import ERRORS
from balm_gui.theme import Theme
from balm_gui.widgets.sentences import ROOT, Index

_VERDICTS: tuple[Verdict, ...] = (*STAGES, "inconclusive")
_HEADERS = ("", "Sentences", "Errors", *map(str.capitalize, _VERDICTS))
_FILTERS = ("", "", ERRORS, *_VERDICTS)  # what each column's cells count
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class _Figure(NamedTuple):
    text: str
    aside: str = ""
    bar: float | None = None
    color: str = "accent"  # of the bar
    is_bold: bool = False


def _figures(group: Group) -> list[_Figure]:
    def share(count: int, whole: int, color: str, is_bold: bool = False) -> _Figure:
        if not count:
            return _Figure("", "–", 0)
        return _Figure(f"{count / whole:.0%}", f"({count:,})", count / whole, color, is_bold)

    blamed = ((group.verdicts[stage], stage in group.culprits) for stage in STAGES)
    return [
        _Figure(group.name, is_bold=group.by == "overall"),
        _Figure(f"{group.sentences:,}"),
        _Figure(f"{group.errors:,}", f"({group.errors / group.sentences:.0%})"),
        *(share(count, group.errors, "danger" if most else "accent", most) for count, most in blamed),
        _Figure(f"{group.verdicts['inconclusive']:,}"),
    ]


class _Groups(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Group | str] = []  # A string is a heading.
        self.figures: list[list[_Figure]] = []

    def show(self, groups: tuple[Group, ...]) -> None:
        self.beginResetModel()
        self.lines = list[Group | str](groups[:1])
        for by, title in TITLES.items():
            if title and groups:
                self.lines += [title, *(group for group in groups if group.by == by)]
        blank = [_Figure("")] * (len(_HEADERS) - 1)
        self.figures = [
            [_Figure(own, is_bold=True), *blank] if isinstance(own, str) else _figures(own)
            for own in self.lines
        ]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADERS)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        figure = self.figures[index.row()][index.column()]
        text = f"{figure.text} {figure.aside}".strip()
        if role == Qt.ItemDataRole.ToolTipRole and figure.text and index.column():
            return f"{text}. Click to see these sentences."
        return text if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        is_title = (role, orientation) == (Qt.ItemDataRole.DisplayRole, Qt.Orientation.Horizontal)
        return _HEADERS[section] if is_title else None


class _Bars(QStyledItemDelegate):
    def __init__(self, chart: Shares, theme: Theme) -> None:
        super().__init__(chart)
        self._groups, self._theme = chart.groups, theme

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        figure, color = self._groups.figures[index.row()][index.column()], self._theme.color
        room, font = option.rect.adjusted(5, 0, -5, 0), QFont(option.font)
        is_heading = isinstance(self._groups.lines[index.row()], str)
        painter.save()
        if not is_heading and option.state & (
            QStyle.StateFlag.State_HasFocus | QStyle.StateFlag.State_MouseOver
        ):
            painter.fillRect(option.rect, color("match"))
        if index.column() == len(_HEADERS) - 1:  # The inconclusive sentences stand apart.
            painter.setPen(color("border"))
            painter.drawLine(option.rect.topLeft(), option.rect.bottomLeft())
        if figure.bar is not None:
            bar = QRect(room.left(), room.bottom() - 6, room.width(), 5)
            painter.fillRect(bar, color("hover"))
            if figure.bar:
                bar.setWidth(max(2, round(figure.bar * room.width())))
                painter.fillRect(bar, color(figure.color))
        room.adjust(0, 0, 5, -6)
        for text, pen, is_bold in ((figure.text, "text", figure.is_bold), (figure.aside, "muted", False)):
            font.setWeight(QFont.Weight.DemiBold if is_bold else QFont.Weight.Normal)
            painter.setFont(font)
            painter.setPen(color(pen))
            # A figure that does not fit is left out, since part of a number is another number.
            if text and (width := painter.fontMetrics().horizontalAdvance(text)) <= room.width():
                painter.drawText(room, _LEFT, text)
                room.setLeft(room.left() + width + 4)
        painter.restore()


class Shares(QTableView):
    picked = Signal(object, str)  # a Group, and the name of a verdict filter or none

    def __init__(self, theme: Theme) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.groups = _Groups()
        self.setAccessibleName("Each stage's share of the errors")
        self.setModel(self.groups)
        self.setItemDelegate(_Bars(self, theme))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        header, width = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        header.setDefaultAlignment(_LEFT)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for column, widest in (
            (0, "Uncommon (2 pieces)"),
            (1, _HEADERS[1]),
            (len(_HEADERS) - 1, _HEADERS[-1]),
        ):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
            header.resizeSection(column, width(widest) + 16)
        for signal in (self.clicked, self.activated):
            signal.connect(self._pick)

    def show_groups(self, groups: tuple[Group, ...]) -> None:
        current = self.currentIndex()
        place = current.row(), current.column()
        self.groups.show(groups)
        self.setCurrentIndex(self.groups.index(*place))
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 4)

    def _pick(self, index: QModelIndex) -> None:
        if isinstance(group := self.groups.lines[index.row()], Group):
            self.picked.emit(group, _FILTERS[index.column()])
