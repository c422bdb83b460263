"""The card beside the maps, with a page for each way of looking closer."""

from PySide6.QtWidgets import QFrame, QStackedWidget, QTabBar

from balm_gui.maps.axes import AxesPage
from balm_gui.maps.between import BetweenPage
from balm_gui.maps.board import Board
from balm_gui.maps.focus import Focus
from balm_gui.maps.group import GroupPage
from balm_gui.maps.mapper import Mapper
from balm_gui.maps.subject import SubjectPage
from balm_gui.theme import Theme
from balm_gui.widgets.basics import column


class Inspector(QFrame):
    def __init__(self, mapper: Mapper, focus: Focus, board: Board, theme: Theme) -> None:
        super().__init__()
        self._focus = focus
        self.setProperty("role", "card")
        self.subject, self.group = SubjectPage(mapper, focus, theme), GroupPage(mapper, focus, theme)
        self.axes, self.between = AxesPage(mapper, focus, theme), BetweenPage(mapper, focus)
        self.tabs, self.pages = QTabBar(drawBase=False, usesScrollButtons=False), QStackedWidget()
        self.tabs.setAccessibleName("Look closer")
        self.tabs.setProperty("role", "tight")
        pages = {"Sentence": self.subject, "Group": self.group, "Axes": self.axes, "Between": self.between}
        for title, page in pages.items():
            self.pages.addWidget(page)
            self.tabs.addTab(title)
        layout = column(self.tabs, self.pages, spacing=8)
        layout.setContentsMargins(10, 4, 10, 10)
        self.setLayout(layout)
        self.tabs.currentChanged.connect(self.pages.setCurrentIndex)
        self.tabs.currentChanged.connect(
            lambda _: board.show_walk(self.pages.currentWidget() is self.between)
        )
        for own in (self.subject, self.group, self.axes):
            own.list.chosen.connect(board.reveal)
        self.group.list.doubleClicked.connect(lambda _: self.show_subject())
        board.picked.connect(self.show_subject)
        board.spanned.connect(self._span)
        board.gathered.connect(self.show_group)
        mapper.cleared.connect(lambda: self.tabs.setCurrentIndex(0))

    def show_subject(self) -> None:
        """Between stays, because it takes its ends from the selection."""
        if self.pages.currentWidget() is not self.between:
            self.tabs.setCurrentIndex(self.pages.indexOf(self.subject))

    def show_group(self) -> None:
        self.tabs.setCurrentIndex(self.pages.indexOf(self.group))

    def _span(self, row: int) -> None:
        assert self._focus.selected is not None
        self.between.span(self._focus.selected, row)
        self.tabs.setCurrentIndex(self.pages.indexOf(self.between))
