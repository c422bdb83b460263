"""The Evaluate tab as the window knows it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from balm_gui.widgets.lazy import LazyTab
from balm_gui.widgets.slices import smooth_imports

if TYPE_CHECKING:
    from balm_gui.evaluate.panel import EvaluatePanel


class EvaluateTab(LazyTab["EvaluatePanel"]):
    debug_requested = Signal(object)  # a Trace

    def shut_down(self) -> None:
        super().shut_down()
        if self.panel:
            self.panel.evaluator.close()

    def _build(self) -> Callable[[], EvaluatePanel]:
        with smooth_imports():
            from balm_gui.evaluate.panel import EvaluatePanel

        def make() -> EvaluatePanel:
            panel = EvaluatePanel(self._state, self._theme)
            panel.evaluator.traced.connect(self.debug_requested)
            panel.announced.connect(self.announced)
            return panel

        return make
