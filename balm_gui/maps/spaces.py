"""The maps with their controls, and the inspector beside them."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QSplitter

from balm_gui.maps.board import Board
from balm_gui.maps.focus import Focus
from balm_gui.maps.inspector import Inspector
from balm_gui.maps.mapper import Mapper
from balm_gui.maps.tools import Tools, Typing
from balm_gui.theme import Theme
from balm_gui.widgets.basics import column, order_tabs


class Spaces(QSplitter):
    def __init__(self, mapper: Mapper, focus: Focus, theme: Theme, breathe: Callable[[], None]) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=10)
        self.setObjectName("maps")
        self._mapper = mapper
        self.board = Board(mapper, focus, theme, breathe)
        breathe()
        self.tools, self.typing = Tools(mapper, focus, self.board, theme), Typing(mapper, focus)
        breathe()
        self.inspector = Inspector(mapper, focus, self.board, theme)
        breathe()
        layout = column(self.tools, self.board, self.typing, spacing=6)
        layout.setContentsMargins(10, 10, 10, 10)
        layout.setStretch(1, 1)
        card = QFrame()
        card.setProperty("role", "card")
        card.setLayout(layout)
        self.addWidget(card)
        self.addWidget(self.inspector)
        order_tabs(card)
        self.reset_layout()
        self.restoreState(mapper.state.stored(f"splitters/{self.objectName()}"))
        self.tools.searched.connect(self.inspector.show_group)
        self.typing.edited.connect(self.inspector.show_subject)

    def reset_layout(self) -> None:
        self.setSizes([7_700, 2_300])

    def set_joint(self, is_joint: bool) -> None:
        if is_joint and self._mapper.view.is_tsne:
            self._mapper.look(self._mapper.view._replace(is_tsne=False))
        self.board.set_joint(is_joint)
        self.tools.refresh()

    def start_search(self) -> None:
        self.tools.search.setFocus()
        self.tools.search.selectAll()
