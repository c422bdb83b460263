"""A tab whose panel is imported and built when it is first needed, so that the window opens without it."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.basics import label


class LazyTab[Panel: QWidget](QWidget):
    """A subclass gives `_build`, and reaches its panel through `_order`."""

    wanted = Signal()  # it asks to be shown
    announced = Signal(str)  # a passing message for the status bar
    _is_any_loading = False

    def __init__(self, state: State, theme: Theme, banner: Banner) -> None:
        super().__init__()
        self._state, self._theme, self._banner = state, theme, banner
        self.panel: Panel | None = None
        self._orders: list[Callable[[Panel], None]] = []
        self._is_loading = self._is_closed = False
        self._waiting = label("Opening…", "muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(self._waiting)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._load)

    def reset_layout(self) -> None:
        """Put its splitters back, if it has any."""

    def may_close(self) -> bool:
        """It asks the user if work would be lost."""
        return True

    def shut_down(self) -> None:
        self._is_closed = True
        self._timer.stop()

    def showEvent(self, _: QShowEvent) -> None:
        self._timer.start(0)

    def _build(self) -> Callable[[], Panel]:
        """Import the panel under `smooth_imports`, and return what makes it.

        The window may close during those imports, and the panel is then not made.
        """
        raise NotImplementedError

    def _prepare(self) -> None:
        """What is loaded even while the tab is not shown, whenever the timer fires."""

    def _order(self, order: Callable[[Panel], None]) -> None:
        """Show the tab, and call `order` once there is a panel."""
        self._orders.append(order)
        self.wanted.emit()
        self._timer.start(0)

    def _load(self) -> None:
        if self._is_loading:  # This call came from inside an import, and the outer one sees to it.
            return
        if LazyTab._is_any_loading:  # Another tab's imports are half done, and this one may need them.
            self._timer.start(10)
            return
        self._is_loading = LazyTab._is_any_loading = True
        try:
            self._prepare()
            if not (self.panel or self._is_closed) and (self.isVisible() or self._orders):
                make = self._build()
                if not self._is_closed:
                    self.panel = make()
                    self._waiting.hide()
                    self._layout.addWidget(self.panel)
        finally:
            self._is_loading = LazyTab._is_any_loading = False
        while self.panel and self._orders and not self._is_closed:
            self._orders.pop(0)(self.panel)
