"""What the panel's four views have in common."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from balm_core.geometry.records import Geometry, Measure
from balm_core.geometry.tables import Chosen
from balm_gui.theme import Theme
from balm_gui.widgets.basics import tooltip
from balm_gui.widgets.plots import Graph, Style
from balm_gui.widgets.ticks import short, ticks

NAMES: dict[Measure, str] = {"avg_sim": "AvgSim", "self_sim": "SelfSim", "intra_sim": "IntraSim"}


class Series(NamedTuple):
    found: Geometry  # under the name that the panel gives it
    style: Style
    layer: int  # the chosen one

    @property
    def title(self) -> str:
        return self.found.encoder

    def layer_name(self, layer: int | None = None) -> str:
        own = self.found.layers[self.layer if layer is None else layer]
        return "the projection" if own.is_projection else f"layer {own.layer}"


def figure(value: float | None) -> str:
    return "–" if value is None else f"{value:z.3f}"


class Page(QWidget):
    """`picture` is the part that is exported."""

    readied = Signal()  # `is_ready` became true, some time after `present`
    title = ""
    can_correct = False

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.picture = QWidget()
        self.series: Sequence[Series] = ()
        self.is_corrected = self.is_stretched = False

    @property
    def chosen(self) -> Chosen:
        return [(own.found, own.layer) for own in self.series]

    @property
    def is_ready(self) -> bool:
        return bool(self.series)

    def present(self, series: Sequence[Series], is_corrected: bool, is_stretched: bool) -> None:
        self.series, self.is_corrected, self.is_stretched = series, is_corrected, is_stretched
        self.draw()

    def draw(self) -> None:
        raise NotImplementedError

    def csv(self) -> str:
        raise NotImplementedError

    def shut_down(self) -> None:
        """End any work of its own."""


class Chart(Graph):
    """A graph whose tooltip is whatever `describe` says of a point in its coordinates."""

    def __init__(self, name: str, describe: Callable[[QPointF], list[str]]) -> None:
        super().__init__(name)
        self._describe = describe
        self._curves: list[tuple[pg.PlotCurveItem, pg.ScatterPlotItem]] = []
        self._frame = (0.0, 1.0), (0.0, 1.0), 0.0, ""
        self.box.setMouseEnabled(x=False, y=False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(70)
        self.viewport().installEventFilter(self)
        self.box.sigResized.connect(self._mark_axes)

    def curves(self, count: int) -> list[tuple[pg.PlotCurveItem, pg.ScatterPlotItem]]:
        """That many lines, each with its symbols. They are kept, because making them is slow."""
        while len(self._curves) < count:
            line, marks = pg.PlotCurveItem(antialias=True), pg.ScatterPlotItem(pen=None)
            line.setSegmentedLineMode("off")  # Short segments would each restart the dashes.
            self._curves.append((line, marks))
            for item in (line, marks):
                self.box.addItem(item, ignoreBounds=True)
        for number, items in enumerate(self._curves):
            for item in items:
                item.setVisible(number < count)
        return self._curves[:count]

    def frame(self, x: tuple[float, float], y: tuple[float, float], step: float = 0, sign: str = "") -> None:
        """`step` is the least distance between ticks along x, and `sign` follows their numbers."""
        self._frame = x, y, step, sign
        self.box.setRange(xRange=x, yRange=y, padding=0)
        self._mark_axes()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseMove and isinstance(event, QMouseEvent) and not event.buttons():
            lines = self._describe(self.box.mapSceneToView(self.mapToScene(event.position().toPoint())))
            QToolTip.showText(event.globalPosition().toPoint(), tooltip(*lines) if lines else "", self)
        return False

    def _mark_axes(self) -> None:
        x, y, step, sign = self._frame
        bottom = [(own, short(own) + sign) for own in ticks(*x, max(3, self.width() // 45), step)]
        self.set_ticks(bottom, [(own, short(own)) for own in ticks(*y, min(12, max(3, self.height() // 30)))])
