"""The selected sentence, or else the typed one, with its neighbours."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from balm_core.phrases import shortened
from balm_gui.maps.focus import Focus
from balm_gui.maps.mapper import Mapper
from balm_gui.maps.rows import RowList, SideChoice
from balm_gui.theme import Theme
from balm_gui.widgets.basics import column, label, paragraph, row, tooltip

LONGEST_SHOWN = 160  # characters
_HINT = (
    "Each mark is one sentence's thought. Sentences that the model finds alike lie close together.\n\n"
    "Click one, or type your own below the maps, to list its neighbours.\n\n"
    "Drag to pan and scroll to zoom. Hold Shift and drag to lasso a group."
)
_NEAREST = (
    "By the cosine of the whitened thoughts, in all their dimensions. A map shows only two, so a true "
    "neighbour may seem far away."
)


class SubjectPage(QWidget):
    debug_requested = Signal(object, bool, int)  # a Case; whether it is in reverse; the beam

    def __init__(self, mapper: Mapper, focus: Focus, theme: Theme) -> None:
        super().__init__()
        self._mapper, self._focus = mapper, focus
        self.text, self.reference, self._hint = (
            paragraph(role="title"),
            paragraph(),
            paragraph(_HINT, "muted"),
        )
        self.list = RowList(
            mapper, focus, theme, "Neighbours", lambda near: (near.row, f"{near.cosine:.2f}"), "-0.00"
        )
        self.debug = QPushButton("Open in Debug")
        self.debug.clicked.connect(self._debug)
        heading = label("Neighbours in", "heading")
        heading.setToolTip(tooltip(_NEAREST))
        layout = column(self.text, self.reference, self.list, self.debug, spacing=6)
        layout.insertLayout(2, row(heading, SideChoice(mapper, focus), None))
        self._body = QWidget()
        self._body.setLayout(layout)
        outer = column(self._body, self._hint, None)
        outer.setStretch(0, 1)
        self.setLayout(outer)
        focus.subject_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        focus = self._focus
        texts = [focus.placed.text] if focus.placed else []
        if focus.selected is not None:
            texts = [side[focus.selected] for side in self._mapper.texts]
        self._body.setVisible(bool(texts))
        self._hint.setVisible(not texts)
        for widget, text in zip((self.text, self.reference), [*texts, "", ""], strict=False):
            widget.setText(shortened(text, LONGEST_SHOWN))
            widget.setVisible(bool(text))
        self.list.sentences.show(focus.near(focus.side))
        self.list.scrollToTop()
        self.debug.setEnabled(focus.question() is not None)

    def _debug(self) -> None:
        if question := self._focus.question():
            self.debug_requested.emit(*question, self._mapper.state.beam)
