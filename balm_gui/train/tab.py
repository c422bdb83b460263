"""The Train tab as the window knows it. What is slow to import is loaded when it is needed, in slices."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.basics import label
from balm_gui.widgets.slices import smooth_imports

if TYPE_CHECKING:
    from balm_gui.train.panel import TrainPanel
    from balm_gui.train.runs import Runs
    from balm_gui.train.watch import Watch

HEAD_START = 1000  # milliseconds for the window and the model, before the runs are looked at


class TrainTab(QWidget):
    summarized = Signal(str)  # for the status bar; empty when there is nothing to say
    wanted = Signal()  # it asks to be shown

    def __init__(self, state: State, theme: Theme, banner: Banner) -> None:
        super().__init__()
        self._state, self._theme, self._banner = state, theme, banner
        self.runs: Runs | None = None
        self.panel: TrainPanel | None = None
        self._watch: Watch | None = None
        self._orders: list[Callable[[TrainPanel], None]] = []
        self._is_loading = self._is_closed = False
        self._waiting = label("Opening…", "muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(self._waiting)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._load)
        self._timer.start(HEAD_START)

    def finetune(self, corpus: str, reverse: bool) -> None:
        """Start at once, from the open model."""
        self._order(lambda panel: panel.finetune(corpus, reverse))

    def new_run(self) -> None:
        self._order(lambda panel: panel.show_run(None))

    def show_news(self) -> None:
        """Show the run that the status bar speaks of."""
        if news := self._watch and self._watch.subject:
            self._order(lambda panel: panel.show_run(news))

    def reset_layout(self) -> None:
        if self.panel and self.panel.page:
            self.panel.page.reset_layout()

    def may_close(self) -> bool:
        return self._watch is None or self._watch.may_close()

    def shut_down(self) -> None:
        self._is_closed = True
        self._timer.stop()
        if self.runs:
            self.runs.close()
        if self.panel:
            self.panel.draft.close()

    def showEvent(self, _: QShowEvent) -> None:
        self._timer.start(0)

    def _order(self, order: Callable[["TrainPanel"], None]) -> None:
        self._orders.append(order)
        self.wanted.emit()
        self._timer.start(0)

    def _load(self) -> None:
        if self._is_loading:  # This call came from inside an import, and the outer one sees to it.
            return
        self._is_loading = True
        try:
            self._load_runs()
            if not self.panel and (self.isVisible() or self._orders):
                self._load_panel()
        finally:
            self._is_loading = False
        while self.panel and self._orders and not self._is_closed:
            self._orders.pop(0)(self.panel)
        if self._watch:
            self._watch.refresh()

    def _load_runs(self) -> None:
        with smooth_imports():
            from balm_gui.train.runs import Runs
            from balm_gui.train.watch import Watch
        if not (self.runs or self._is_closed):
            self.runs = Runs(self)
            self.runs.problem.connect(self._banner.say)
            self._watch = Watch(self.runs, self)
            self._watch.summarized.connect(self.summarized)

    def _load_panel(self) -> None:
        with smooth_imports() as breathe:
            for module in (
                QtCore,
                QtGui,
                QtWidgets,
            ):  # pyqtgraph would have all their classes set up at once.
                for name in dir(module):
                    getattr(module, name)
                    breathe()
            from balm_gui.train.panel import TrainPanel
        if self.runs and not self._is_closed:
            self.panel = TrainPanel(self._state, self._theme, self.runs)
            self._waiting.hide()
            self._layout.addWidget(self.panel)
