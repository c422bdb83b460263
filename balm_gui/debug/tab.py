"""The Debug tab as the window knows it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal

from balm_core.diagnosis.trace import Case, Trace
from balm_gui.widgets.lazy import LazyTab
from balm_gui.widgets.slices import smooth_imports

if TYPE_CHECKING:
    from balm_gui.debug.panel import DebugPanel


class DebugTab(LazyTab["DebugPanel"]):
    fix_requested = Signal(object, object)  # a Trace and its Correction
    training_requested = Signal(object)  # a Missing

    def explain(self, case: Case, reverse: bool, beam: int) -> None:
        self._order(lambda panel: panel.session.explain(case, reverse, beam))

    def show_trace(self, trace: Trace) -> None:
        self._order(lambda panel: panel.session.open(trace, is_saved=False))

    def ask_open(self) -> None:
        self._order(lambda panel: panel.files.ask_open())

    def may_close(self) -> bool:
        return self.panel is None or self.panel.may_close()

    def shut_down(self) -> None:
        super().shut_down()
        if self.panel:
            self.panel.session.close()

    def _build(self) -> Callable[[], DebugPanel]:
        with smooth_imports():
            from balm_gui.debug.panel import DebugPanel

        def make() -> DebugPanel:
            panel = DebugPanel(self._state, self._theme, self._banner)
            panel.announced.connect(self.announced)
            panel.fix_requested.connect(self.fix_requested)
            panel.training_requested.connect(self.training_requested)
            self.setFocusProxy(panel)
            QTimer.singleShot(0, panel, panel.setFocus)
            return panel

        return make
