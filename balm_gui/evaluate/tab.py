"""The Evaluate tab as the window knows it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.banner import Banner


class EvaluateTab(QWidget):
    debug_requested = Signal(object)  # a Trace

    def __init__(self, state: State, theme: Theme, banner: Banner) -> None:
        super().__init__()
        self._state, self._theme, self._banner = state, theme, banner
        self._is_closed = False

    def shut_down(self) -> None:
        self._is_closed = True
