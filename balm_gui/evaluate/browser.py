"""An evaluation's sentences as a table that can be searched, filtered and sorted."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QHeaderView, QLineEdit, QMenu, QPushButton, QVBoxLayout

from balm_core.evaluation import words
from balm_core.evaluation.records import Group, Row
from balm_core.evaluation.selection import FILTERS, Query, select
from balm_core.phrases import counted
from balm_gui.theme import Theme
from balm_gui.widgets.basics import (
    Choices,
    Line,
    action,
    add_choices,
    button,
    label,
    menu_button,
    row,
    tooltip,
)
from balm_gui.widgets.sentences import Cell, Sentences, SentenceTable
from balm_gui.widgets.slices import SLICE

_DOWN, _UP = Qt.SortOrder.DescendingOrder, Qt.SortOrder.AscendingOrder
_DIAGNOSIS = {"verdict", "risk"}  # the columns and the filters that need it


class Column(NamedTuple):
    title: str
    order: str  # a key of ORDERS
    cell: Callable[[Row], Cell]
    widest: str = ""  # Without it, the column shares the room that is left.


def _verdict(own: Row) -> Cell:
    color = {"ok": "accent", "inconclusive": "muted"}.get(own.verdict or "", "danger")
    return Cell(words.marked(own.verdict), color=color)


def _shade(is_worse: bool) -> str:
    return "notice" if is_worse else "match"


_LINE = Column("Line", "line", lambda own: Cell(str(own.line), color="muted"), "000000")
_SOURCE = Column("Source", "source", lambda own: Cell(own.source))
SENTENCES = (
    _LINE,
    _SOURCE,
    Column("Translation", "translation", lambda own: Cell(own.translation, own.reference, "notice")),
    Column("Reference", "reference", lambda own: Cell(own.reference, own.translation)),
    Column("Verdict", "verdict", _verdict, "? inconclusive"),
    Column("Risk", "risk", lambda own: Cell("" if own.risk is None else f"{own.risk:.0%}"), "100%0"),
    Column("chrF", "chrf", lambda own: Cell(f"{own.chrf:.1f}"), "100.00"),
)
DIFFERENCES = (
    _LINE,
    _SOURCE,
    Column("First", "translation", lambda own: Cell(own.translation, own.other, _shade(own.lead < 0))),
    Column("Second", "other", lambda own: Cell(own.other or "", own.translation, _shade(own.lead > 0))),
    Column("Reference", "reference", lambda own: Cell(own.reference)),
    Column("chrF gap", "lead", lambda own: Cell(words.signed(own.lead)), "chrF gap 0"),
)


class Browser(QFrame):
    """It starts sorted by its last column."""

    opened = Signal(object)  # a Row

    def __init__(
        self, theme: Theme, columns: Sequence[Column], filters: Sequence[str], descending: bool
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._columns, self._titles = columns, [column.title for column in columns]
        self._rows: Sequence[Row] = ()
        self._group: Group | None = None
        self._selecting: Iterator[None] = iter(())
        self._chosen: list[int] = []
        self._stays = False  # whether the next selection keeps the user's place
        self._slices = QTimer(self)
        self._slices.timeout.connect(self._select_slice)
        self.sentences = Sentences(self._titles, self._cells)
        self.table = SentenceTable(theme, self.sentences, "Sentences")
        self.search = QLineEdit(placeholderText="Search")
        self.search.setAccessibleName("Search the sentences")
        self.search.setAcceptDrops(False)
        self.filters = {kind: Choices(f"Filter by {kind}") for kind in filters}
        for kind, choices in self.filters.items():
            choices.setSizeAdjustPolicy(Choices.SizeAdjustPolicy.AdjustToContents)
            choices.setMinimumContentsLength(0)
            choices.addItems(list(FILTERS[kind]))
            choices.currentIndexChanged.connect(self._select)
        self.search.textChanged.connect(self._select)
        self.ungroup_action = action(self, "Show every length and rarity", lambda: self._set_group(None))
        theme.give_icon(self.ungroup_action, "close")
        self._ungroup = button(self.ungroup_action, role="link")
        self._orders = QMenu(self)
        self._orders.aboutToShow.connect(self._offer_orders)
        self.total, self.why = label(role="muted"), Line(role="plain")
        self.open_button = QPushButton("Open in Debug", autoDefault=True)
        self.open_button.clicked.connect(self._open)
        self._set_up_table(descending)
        self._lay_out()

    @property
    def is_settled(self) -> bool:
        return not self._slices.isActive()

    @property
    def current(self) -> Row | None:
        index = self.table.currentIndex()
        return self._rows[self.sentences.records[index.row()]] if index.isValid() else None

    def show_rows(self, rows: Sequence[Row], has_diagnosis: bool = True) -> None:
        """The same list again means that some of its rows have changed."""
        for number, column in enumerate(self._columns):
            self.table.setColumnHidden(number, column.order in _DIAGNOSIS and not has_diagnosis)
        for kind, choices in self.filters.items():
            choices.setVisible(has_diagnosis or kind not in _DIAGNOSIS)
        if rows is not self._rows:
            self.sentences.show(())
            self._rows = rows
            self.show_only(None, "")
        self.table.viewport().update()
        self._explain()

    def show_only(self, group: Group | None, verdict: str) -> None:
        """Exactly the sentences that a figure of the chart counts."""
        for kind, choices in self.filters.items():
            with QSignalBlocker(choices):
                choices.setCurrentIndex(max(0, choices.findText(verdict)) if kind == "verdict" else 0)
        with QSignalBlocker(self.search):
            self.search.clear()
        self._set_group(group if group and group.by != "overall" else None)

    def reselect(self) -> None:
        """For rows that have changed. The user keeps their place."""
        stays = self.is_settled
        self._select()
        self._stays = stays

    def set_title(self, order: str, title: str) -> None:
        self._titles[[column.order for column in self._columns].index(order)] = title
        self.table.horizontalHeader().viewport().update()

    def _set_up_table(self, descending: bool) -> None:
        self.table.setSelectionMode(SentenceTable.SelectionMode.SingleSelection)
        self.table.activated.connect(self._open)
        self.table.selectionModel().currentChanged.connect(self._explain)
        header = self.table.horizontalHeader()
        for number, column in enumerate(self._columns):
            if column.widest:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Fixed)
                header.resizeSection(number, self.fontMetrics().horizontalAdvance(column.widest) + 14)
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header.setSectionsClickable(True)
        header.sectionPressed.disconnect()  # The table would select the whole column.
        header.setSortIndicatorShown(True)
        header.setSortIndicator(len(self._columns) - 1, _DOWN if descending else _UP)
        header.sortIndicatorChanged.connect(self._select)

    def _lay_out(self) -> None:
        above = row(self.search, self._ungroup, *self.filters.values(), menu_button("Sort", self._orders))
        below = row(self.total, self.why, self.open_button)
        above.setStretch(0, 1)
        below.setStretch(1, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 8, 8)
        layout.addLayout(above)
        layout.addWidget(self.table, 1)
        layout.addLayout(below)

    def _offer_orders(self) -> None:
        """What the header does for the mouse."""
        header = self.table.horizontalHeader()
        column, direction = header.sortIndicatorSection(), header.sortIndicatorOrder()
        shown = {
            own.title: number
            for number, own in enumerate(self._columns)
            if not self.table.isColumnHidden(number)
        }
        self._orders.clear()
        add_choices(self._orders, shown, column, lambda number: header.setSortIndicator(number, direction))
        self._orders.addSeparator()
        directions = {"Lowest first": _UP, "Highest first": _DOWN}
        add_choices(self._orders, directions, direction, lambda own: header.setSortIndicator(column, own))

    def _set_group(self, group: Group | None) -> None:
        self._group = group
        self.ungroup_action.setIconText(group.name if group else "")
        self._ungroup.setVisible(group is not None)
        self._select()

    def _select(self, *_: object) -> None:
        header = self.table.horizontalHeader()
        query = Query(
            self._columns[header.sortIndicatorSection()].order,
            header.sortIndicatorOrder() == _DOWN,
            self.search.text(),
            tuple(FILTERS[kind][choices.currentText()] for kind, choices in self.filters.items()),
            self._group,
        )
        self._chosen, self._stays = [], False
        self._selecting = select(self._rows, query, self._chosen)
        self._slices.start()

    def _select_slice(self) -> None:
        due = time.perf_counter() + SLICE
        if any(time.perf_counter() > due for _ in self._selecting):
            return
        self._slices.stop()
        self.table.hint = "No sentence matches."
        if not self._stays:
            self.sentences.show(self._chosen)
            self.table.setCurrentIndex(self.sentences.index(0, 0))
            self.table.scrollToTop()
        elif self._chosen != self.sentences.records:
            self.table.show_in_place(self._chosen)
        shown, whole = len(self._chosen), counted(len(self._rows), "sentence")
        self.total.setText(whole if shown == len(self._rows) else f"{shown:,} of {whole}")
        self._explain()

    def _cells(self, index: int) -> list[Cell]:
        return [column.cell(self._rows[index]) for column in self._columns]

    def _explain(self, *_: object) -> None:
        own = self.current
        self.open_button.setEnabled(own is not None)
        self.why.setText(own.explanation if own else "")
        self.why.setToolTip(tooltip(f"{own.corpus}, line {own.line}", own.explanation) if own else "")

    def _open(self, *_: object) -> None:
        if own := self.current:
            self.opened.emit(own)
