"""The controls above the maps, and the field for a sentence below them."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from balm_core.limits import LONGEST_TRACED
from balm_gui.maps.board import Board
from balm_gui.maps.focus import Focus
from balm_gui.maps.mapper import Mapper
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Choices, action, button, row, tooltip

LONGEST_QUERY = 200  # characters


class Tools(QWidget):
    searched = Signal()

    def __init__(self, mapper: Mapper, focus: Focus, board: Board, theme: Theme) -> None:
        super().__init__()
        self._mapper, self._focus, self._board = mapper, focus, board
        self.scheme, self.method = Choices("Colour by"), Choices("Projection")
        self.scheme.setMinimumContentsLength(7)
        self.method.setMinimumContentsLength(3)
        self.method.addItems(["PCA", "t-SNE"])
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True, maxLength=LONGEST_QUERY)
        self.search.setAccessibleName("Search the sentences")
        self.lasso_action = action(self, "Lasso a group, or hold Shift", self._toggle)
        self.link_action = action(self, "Pan and zoom both maps together", self._toggle)
        self.fit_action = action(self, "Show the whole map", board.fit)
        actions = {"lasso": self.lasso_action, "link": self.link_action, "fit": self.fit_action}
        for name, own in actions.items():
            theme.give_icon(own, name)
            own.setCheckable(own is not self.fit_action)
        self.link_action.setChecked(True)
        layout = row(
            self.scheme,
            self.method,
            self.search,
            None,
            *(button(own, False, "toggle") for own in actions.values()),
        )
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.setStretch(2, 1)
        self.search.setMaximumWidth(320)
        self.setLayout(layout)
        self.scheme.activated.connect(lambda _: mapper.colour(self.scheme.currentData(), focus.group))
        self.method.activated.connect(lambda own: mapper.look(mapper.view._replace(is_tsne=bool(own))))
        self.search.textChanged.connect(self._search)
        board.gathered.connect(self._put_lasso_down)
        mapper.chosen.connect(self.refresh)
        focus.group_changed.connect(self._drop_query)

    def refresh(self) -> None:
        mapper = self._mapper
        self.scheme.clear()
        for own in mapper.chart.schemes if mapper.chart else ():
            self.scheme.addItem(f"By {own}", own)
        self.scheme.setCurrentIndex(self.scheme.findData(mapper.scheme))
        self.method.setCurrentIndex(mapper.view.is_tsne)
        self.method.setEnabled(not self._board.is_joint)
        self.method.setToolTip(tooltip("Arrows need a linear projection.") * self._board.is_joint)
        self.link_action.setEnabled(not self._board.is_joint)

    def _toggle(self) -> None:
        self._board.set_lassoing(self.lasso_action.isChecked())
        self._board.is_linked = self.link_action.isChecked()

    def _put_lasso_down(self) -> None:
        self.lasso_action.setChecked(False)
        self._toggle()

    def _search(self, query: str) -> None:
        self._focus.search(query)
        if query.strip():
            self.searched.emit()

    def _drop_query(self) -> None:
        if not self._focus.is_found and self.search.text().strip():
            with QSignalBlocker(self.search):
                self.search.clear()


class Typing(QWidget):
    edited = Signal()

    def __init__(self, mapper: Mapper, focus: Focus) -> None:
        super().__init__()
        self._mapper, self._focus = mapper, focus
        self.language, self.field = Choices("The sentence's language"), QLineEdit(clearButtonEnabled=True)
        self.language.setMinimumContentsLength(5)
        self.field.setAccessibleName("A sentence to place on the maps")
        self.field.setPlaceholderText("Type a sentence, and watch its thought move")
        self.field.setMaxLength(LONGEST_TRACED)
        layout = row(self.language, self.field)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        self.setLayout(layout)
        self.field.textEdited.connect(self._send)
        self.language.activated.connect(self._send)
        mapper.charted.connect(self._offer)

    def follow(self, text: str, language: str) -> None:
        """Take a sentence that was typed elsewhere."""
        self.field.setText(" ".join(text.split()))
        self._focus.type(self.field.text(), language)
        self._offer()

    def _offer(self) -> None:
        if chart := self._mapper.chart:
            self.language.clear()
            for side in chart.sides:
                self.language.addItem(side.name, side.language)
            if self._focus.typed_side is None:  # A sentence in another language has no place here.
                self.field.clear()
            self.language.setCurrentIndex(self._focus.typed_side or 0 if self.field.text() else 0)
            self._focus.type(self.field.text(), self.language.currentData(Qt.ItemDataRole.UserRole))

    def _send(self, _: object) -> None:
        self._focus.type(self.field.text(), self.language.currentData())
        self.edited.emit()
