"""The Geometry tab as the window knows it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from balm_gui.widgets.lazy import LazyTab
from balm_gui.widgets.slices import smooth_plot_imports

if TYPE_CHECKING:
    from balm_gui.geometry.panel import GeometryPanel


class GeometryTab(LazyTab["GeometryPanel"]):
    def shut_down(self) -> None:
        super().shut_down()
        if self.panel:
            self.panel.shut_down()

    def _build(self) -> Callable[[], GeometryPanel]:
        with smooth_plot_imports():
            from balm_gui.geometry.panel import GeometryPanel

        def make() -> GeometryPanel:
            panel = GeometryPanel(self._state, self._theme)
            panel.announced.connect(self.announced)
            return panel

        return make
