"""What the panels' plots share: their look, ways to tell series apart, and saving them as pictures."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QPoint, Qt
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter, QPen, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsView, QWidget

from balm_core.text.files import write_bytes
from balm_gui.theme import Colors
from balm_gui.widgets.slices import smooth_imports

OVERHANG = 8  # pixels, half a label
HUES = ("#e0702a", "#7c6cf0", "#d6488f", "#3b8fe0", "#a39420")  # legible on light and on dark
PICTURES = {"PNG image (*.png)": ".png", "SVG drawing (*.svg)": ".svg"}
PNG_SCALE = 2
_SYMBOLS = ("o", "s", "t1", "d", "t", "star", "+", "x")
_DASHES = ((), (4, 2), (1, 2), (6, 2, 1, 2))
STYLES = len(_SYMBOLS)


class Style(NamedTuple):
    color: str
    symbol: str  # pyqtgraph's name
    dashes: tuple[int, ...]

    def pen(self, width: float = 1.7) -> QPen:
        return pg.mkPen(self.color, width=width, dash=list(self.dashes) or None)


def series_style(number: int, colors: Colors) -> Style:
    """The first STYLES differ in their symbols, so that none is told by its colour alone."""
    hues = (colors.accent, *HUES, colors.muted, colors.text)
    return Style(hues[number % STYLES], _SYMBOLS[number % STYLES], _DASHES[number % len(_DASHES)])


class _Axis(pg.AxisItem):  # type: ignore[misc]
    def boundingRect(self) -> Any:
        """pyqtgraph drops a label that reaches past the plot, as the outer ones of a small plot do."""
        return super().boundingRect().adjusted(-OVERHANG, -OVERHANG, OVERHANG, OVERHANG)


class Graph(pg.PlotWidget):  # type: ignore[misc]
    """A plot with quiet axes and no menu, whose range is set by its owner."""

    def __init__(self, name: str) -> None:
        axes = {side: _Axis(side) for side in ("bottom", "left")}
        super().__init__(background=None, enableMenu=False, axisItems=axes)
        self.bottom, self.left = axes.values()
        self.box = self.getViewBox()
        self._colors: Colors | None = None
        self.getPlotItem().layout.setContentsMargins(0, OVERHANG // 2, OVERHANG, 0)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hideButtons()
        self.box.disableAutoRange()
        font = self.font()
        font.setPointSizeF(max(font.pointSizeF() - 1.5, 7))
        for axis in axes.values():
            axis.setStyle(tickFont=font, tickLength=0, tickAlpha=255)
            axis.setZValue(-1000)
        self.left.setGrid(255)

    def set_colors(self, colors: Colors) -> None:
        if colors != self._colors:
            self._colors = colors
            self.setBackground(colors.card)
            for axis in (self.bottom, self.left):
                axis.setPen(colors.hover)
                axis.setTextPen(colors.muted)

    def set_ticks(self, bottom: list[tuple[float, str]], left: list[tuple[float, str]]) -> None:
        self.bottom.setTicks([bottom])
        self.left.setTicks([left])
        longest = max([3, *(len(text) for _, text in left)])
        self.left.setWidth(self.fontMetrics().horizontalAdvance("0") * longest + 8)


def save_picture(widget: QWidget, path: Path, background: str) -> None:
    """A widget and the plots in it, as they are on screen: an SVG drawing if the suffix says so, else PNG."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if path.suffix.lower() == ".svg":
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setResolution(widget.logicalDpiX())
        drawing.setSize(widget.size())
        drawing.setViewBox(widget.rect())
        drawing.setTitle("BALM")
        drawing.setDescription("")
        _paint(widget, drawing, background)
    else:
        image = QImage(widget.size() * PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PNG_SCALE)
        _paint(widget, image, background)
        # Compressing it would be a stall. The cycle collector is off meanwhile, so a thread is safe.
        with smooth_imports() as breathe:
            thread = threading.Thread(target=image.save, args=(buffer, "PNG"))
            thread.start()
            while thread.is_alive():
                thread.join(0.002)
                breathe()
    write_bytes(path, bytes(buffer.data().data()))


def _paint(widget: QWidget, device: QPaintDevice, background: str) -> None:
    with _as_shapes(widget), QPainter(device) as painter:
        painter.fillRect(widget.rect(), QColor(background))
        widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)


@contextmanager
def _as_shapes(widget: QWidget) -> Iterator[None]:
    """On screen, pyqtgraph stamps its symbols from small pictures, which would blur when enlarged."""
    views = [own for own in (widget, *widget.findChildren(QGraphicsView)) if isinstance(own, QGraphicsView)]
    items = [own for view in views for own in view.items() if isinstance(own, pg.ScatterPlotItem)]
    for view in views:
        view.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)  # Its background is such a picture too.
    for item in items:
        item.setExportMode(True, {"antialias": True})
    try:
        yield
    finally:
        for item in items:
            item.setExportMode(False)
