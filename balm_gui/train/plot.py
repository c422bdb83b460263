"""One quantity against the step, for one run or several. It draws no more points than it has pixels."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QVBoxLayout, QWidget

from balm_gui.theme import Colors
from balm_gui.train.history import BLEU, MEASURES, History, meaning
from balm_gui.train.series import Points, Series
from balm_gui.widgets.basics import Line, label, row, tooltip
from balm_gui.widgets.plots import OVERHANG, Graph
from balm_gui.widgets.ticks import log_ticks, short, ticks

MOST_MARKS = 40  # a line of fewer points shows each of them
WIDEST_MEAN = 0.1  # of a curve's points, to either side


class Shown(NamedTuple):
    name: str
    color: str
    history: History


class View(NamedTuple):
    low: float
    high: float
    smoothing: float  # from 0 to 1
    is_log: bool


def whole_span(last_step: int) -> tuple[float, float]:
    return -0.02 * last_step, 1.03 * last_step


class Plot(QWidget):
    moved = Signal(float, float)  # the user panned or zoomed to these steps
    reset = Signal()

    def __init__(self, title: str, colors: Colors) -> None:
        super().__init__()
        self.lines: list[tuple[Any, Any, Any]] = []  # for each run: the outline, the line, the marks
        self._borders: list[Any] = []
        self._shown: Sequence[Shown] = ()
        self._cursor: Any = None
        self.latest = label(role="title")
        self.graph = Graph(title)
        self.graph.set_colors(colors)  # It may be painted once before it is drawn.
        self.graph.set_ticks([], [])
        self.graph.viewport().installEventFilter(self)
        self.box = self.graph.box
        self.box.setMouseEnabled(x=True, y=False)
        self.box.setLimits(minXRange=1)
        self.box.sigRangeChangedManually.connect(lambda _: self.moved.emit(*self.box.viewRange()[0]))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        self._name = Line(cut=Qt.TextElideMode.ElideMiddle)  # Titles differ at both ends.
        self.set_title(title)
        head = row(self._name, self.latest)
        head.setContentsMargins(0, 0, OVERHANG, 0)
        head.setStretch(0, 1)
        layout.addLayout(head)
        layout.addWidget(self.graph, 1)

    def set_title(self, title: str) -> None:
        """It names the series that is drawn."""
        self.title = title
        self.graph.setAccessibleName(title)
        self._name.setText(title)
        self._name.setToolTip(tooltip(*filter(None, (title, meaning(title)))))

    def draw(self, shown: Sequence[Shown], view: View, colors: Colors) -> None:
        """The first run is the one in front."""
        self._shown = shown
        self.graph.set_colors(colors)
        while len(self.lines) < len(shown):
            items = pg.PlotCurveItem(), pg.PlotCurveItem(antialias=True), pg.ScatterPlotItem(size=5, pen=None)
            items[1].setSegmentedLineMode("on")  # A wide pen is slow on a path.
            for depth, item in zip((-100, 0, 0), items, strict=True):
                item.setZValue(depth - len(self.lines))
                self.box.addItem(item, ignoreBounds=True)
            self.lines.append(items)
        is_log = view.is_log and self.title != BLEU
        values = [
            self._draw_run(items, own, view, is_log) for items, own in zip(self.lines, shown, strict=False)
        ]
        for items in self.lines[len(shown) :]:
            for item in items:
                item.hide()
        self._draw_borders([phase.step for phase in shown[0].history.phases[1:]], colors)
        self._frame(view, np.concatenate(values), is_log)
        series = self._series(shown[0])
        self.latest.setText(self._figure(series.values[-1]) if series else "")

    def point_at(self, step: float, colors: Colors) -> None:
        """Draw a line at this step, and give the nearest value in place of the latest."""
        if self._cursor is None:
            self._cursor = pg.InfiniteLine()
            self.box.addItem(self._cursor, ignoreBounds=True)
        self._cursor.setPen(colors.text)
        self._cursor.setValue(step)
        series = self._series(self._shown[0])
        self.latest.setText(self._figure(series.nearest(step)[1]) if series else "")

    def describe(self, step: float) -> list[str]:
        lines = []
        for own in self._shown:
            if series := self._series(own):
                at, value = series.nearest(step)
                phase = f", {own.history.phase_at(at)}" * (len(own.history.phases) > 1)
                name = f"{own.name}: " * (len(self._shown) > 1)
                lines.append(f"{name}{self._figure(value)} at step {at:,}{phase}")
        return lines

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonDblClick:
            self.reset.emit()
        elif event.type() == QEvent.Type.MouseMove and isinstance(event, QMouseEvent) and not event.buttons():
            step = self.box.mapSceneToView(self.graph.mapToScene(event.position().toPoint())).x()
            lines = self.describe(step)
            QToolTip.showText(event.globalPosition().toPoint(), tooltip(*lines) if lines else "", self.graph)
        return False

    def _series(self, own: Shown) -> Series:
        return own.history.series.get(self.title) or Series()

    def _figure(self, value: float) -> str:
        return f"{value:.1f}" if self.title == BLEU else f"{value:.3g}"

    def _draw_run(self, items: tuple[Any, Any, Any], own: Shown, view: View, is_log: bool) -> Any:
        """Returns the values drawn."""
        series, pixels = self._series(own), max(self.graph.width() - 40, 50)
        outline = line = series.outline(view.low, view.high, pixels)
        is_smoothed = view.smoothing > 0 and self.title not in MEASURES
        if is_smoothed:
            reach = round(WIDEST_MEAN * view.smoothing**2 * len(series))
            breaks = [phase.step for phase in own.history.phases]
            line = series.smoothed(view.low, view.high, pixels // 2, reach, breaks)
        outline, line = _scaled(outline, is_log), _scaled(line, is_log)
        is_dense = len(line.steps) > pixels // 2
        color = QColor(own.color)
        color.setAlphaF(0.25 if is_smoothed else 1)
        items[0].setData(*outline, pen=pg.mkPen(color))
        items[1].setData(*line, pen=pg.mkPen(own.color, width=1.7))
        is_marked = len(line.steps) <= (1 if is_smoothed else MOST_MARKS)
        items[2].setData(*(line if is_marked else ([], [])), brush=own.color)
        for item, is_visible in zip(items, (is_smoothed or is_dense, not is_dense, is_marked), strict=True):
            item.setVisible(is_visible)
        return np.concatenate((outline.values, line.values))

    def _draw_borders(self, steps: list[int], colors: Colors) -> None:
        while len(self._borders) < len(steps):
            self._borders.append(pg.InfiniteLine())
            self.box.addItem(self._borders[-1], ignoreBounds=True)
        for place, border in enumerate(self._borders):
            border.setVisible(place < len(steps))
            if place < len(steps):
                border.setValue(steps[place])
                border.setPen(pg.mkPen(colors.faint, style=Qt.PenStyle.DashLine))

    def _frame(self, view: View, values: Any, is_log: bool) -> None:
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
        margin = max(0.08 * (high - low), 1e-3 * abs(high), 0.05 * (low == high) * (abs(high) or 1))
        low, high = low - margin, high + margin
        self.box.setRange(xRange=(view.low, view.high), yRange=(low, high), padding=0)
        most = max(2, self.graph.height() // 28)
        if is_log:
            left = [(math.log10(value), short(value)) for value in log_ticks(low, high, most)]
        else:
            left = [(value, short(value)) for value in ticks(low, high, most)]
        left = left[:: 1 + (len(left) > most)]  # In a low plot, three would overlap.
        steps = ticks(max(view.low, 0), view.high, max(3, self.graph.width() // 45), least=1)
        self.graph.set_ticks([(step, short(step)) for step in steps], left if len(values) else [])


def _scaled(points: Points, is_log: bool) -> Points:
    """A log scale leaves out what is not positive."""
    steps, values = points.steps, points.values.clip(-1e30, 1e30)
    return (
        Points(steps[values > 1e-30], np.log10(values[values > 1e-30])) if is_log else Points(steps, values)
    )
