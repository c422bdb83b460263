"""One map: it paints what it is given, and says what the mouse and the keys point at."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QGraphicsItem, QSizePolicy, QToolTip

from balm_core.maps import plane
from balm_core.maps.plane import Frame
from balm_core.maps.records import Colouring, Points, Rows
from balm_core.phrases import shortened
from balm_gui.maps.cloud import Cloud
from balm_gui.maps.overlay import Easel, Overlay
from balm_gui.theme import Theme
from balm_gui.widgets.basics import tooltip
from balm_gui.widgets.plots import Graph

REACH = 9  # pixels within which a point is hit
VEILED = 0.65  # the points' opacity behind neighbours or a walk
DEEPEST_ZOOM = 2_000
_KEY = Qt.Key
_PANS: dict[int, tuple[int, int]] = {
    _KEY.Key_Left: (-1, 0),
    _KEY.Key_Right: (1, 0),
    _KEY.Key_Up: (0, 1),
    _KEY.Key_Down: (0, -1),
}
_ZOOMS: dict[int, float] = {_KEY.Key_Plus: 0.7, _KEY.Key_Equal: 0.7, _KEY.Key_Minus: 1 / 0.7}


class _Layer(pg.GraphicsObject):  # type: ignore[misc]
    """It covers the view box, and is painted in pixels."""

    def __init__(self, box: Any, paint: Callable[[QPainter, QRectF], None]) -> None:
        super().__init__()
        self._paint, self._room = paint, QRectF()
        self.setParentItem(box)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsToShape)
        box.sigResized.connect(self._resize)

    def boundingRect(self) -> QRectF:
        return self._room

    def paint(self, painter: QPainter, *_: object) -> None:
        if not self._room.isEmpty():
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint(painter, self._room)

    def _resize(self, box: Any) -> None:
        self.prepareGeometryChange()
        self._room = box.rect()


class Canvas(Graph):
    hovered = Signal(object)  # a row, or None
    clicked = Signal(object, bool)  # the same, and whether Shift was down
    lassoed = Signal(object)  # rows
    moved = Signal()  # by the user

    def __init__(self, theme: Theme, describe: Callable[[int], list[str]]) -> None:
        super().__init__("Map")
        self._theme, self._describe = theme, describe
        self.points: Points | None = None
        self.tails: Points | None = None
        self.home = Frame(0, 1, 0, 1)
        self.overlay, self.is_lassoing = Overlay(), False
        self._cloud: Cloud | None = None
        self._pressed: QPointF | None = None  # until the mouse has moved too far for a click
        self._layer = _Layer(self.box, self._paint)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.getPlotItem().layout.setContentsMargins(0, 1, 1, 0)
        self.left.setGrid(False)
        for axis in (self.bottom, self.left):
            axis.setTicks([[]])
            axis.setStyle(showValues=False)
            axis.enableAutoSIPrefix(False)
        self.box.sigRangeChangedManually.connect(lambda _: self.moved.emit())
        self.box.sigRangeChanged.connect(lambda *_: self.redraw())

    @property
    def view(self) -> Frame:
        (left, right), (bottom, top) = self.box.viewRange()
        return Frame(left, right, bottom, top)

    def show_points(
        self, points: Points | None, tails: Points | None, colouring: Colouring | None, group: Rows | None
    ) -> None:
        colors = self._theme.colors
        self.points, self.tails = points, tails
        self._cloud = None if points is None else Cloud(points, tails, colouring, group, colors)
        self.set_colors(colors)
        self.redraw()

    def name_axes(self, across: str, up: str) -> None:
        for axis, text in ((self.bottom, across), (self.left, up)):
            axis.setLabel(text)

    def set_home(self, home: Frame, is_shown: bool = True) -> None:
        """The frame that Fit goes back to. Far from it there is nothing to see."""
        self.home, (width, height) = home, (home.right - home.left, home.top - home.bottom)
        self.box.setLimits(
            xMin=home.left - 2 * width, xMax=home.right + 2 * width, minXRange=width / DEEPEST_ZOOM,
            yMin=home.bottom - 2 * height, yMax=home.top + 2 * height, minYRange=height / DEEPEST_ZOOM,
        )  # fmt: skip
        if is_shown:
            self.look_at(home)

    def look_at(self, view: Frame) -> None:
        self.box.setRange(xRange=view[:2], yRange=view[2:], padding=0)

    def fit(self) -> None:
        self.look_at(self.home)
        self.moved.emit()

    def reveal(self, row: int) -> None:
        """Pan to a sentence that is out of view."""
        view = self.view
        if self.points is not None and not view.holds(self.points[[row]])[0]:
            x, y = self.points[row].tolist()
            self.box.translateBy(x=x - (view.left + view.right) / 2, y=y - (view.bottom + view.top) / 2)

    def set_lassoing(self, is_on: bool) -> None:
        self.is_lassoing = is_on
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if is_on else Qt.CursorShape.ArrowCursor)

    def redraw(self) -> None:
        self._layer.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        self._pressed, self.overlay.has_sight = event.position() if is_left else None, False
        if is_left and (self.is_lassoing or _has_shift(event)):
            self.overlay.lasso = np.array([self._at(event.position())], np.float32)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if (
            self._pressed
            and (position - self._pressed).manhattanLength() > QApplication.startDragDistance() / 2
        ):
            self._pressed = None
        if self.overlay.lasso is not None:
            self.overlay.lasso = np.vstack([self.overlay.lasso, self._at(position)], dtype=np.float32)
            self.redraw()
        elif event.buttons():
            super().mouseMoveEvent(event)
        else:
            self._point_at(position, REACH)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        lasso, self.overlay.lasso, pressed, self._pressed = self.overlay.lasso, None, self._pressed, None
        if lasso is None:
            super().mouseReleaseEvent(event)
        if pressed:
            self.clicked.emit(self._row_at(pressed, REACH), _has_shift(event))
        elif lasso is not None and self.points is not None:
            self.lassoed.emit(plane.inside(self.points, lasso))
        self.redraw()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._row_at(event.position(), REACH) is None:
            self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.overlay.has_sight = event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        )
        self.redraw()

    def focusOutEvent(self, _: QFocusEvent) -> None:
        self.overlay.has_sight = False
        self.redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, view, centre = event.key(), self.view, self.box.sceneBoundingRect().center()
        if key in _PANS:
            self.box.translateBy(
                x=_PANS[key][0] * (view.right - view.left) / 20,
                y=_PANS[key][1] * (view.top - view.bottom) / 20,
            )
        elif key in _ZOOMS:
            self.box.scaleBy((_ZOOMS[key],) * 2)
        elif key == _KEY.Key_Home:
            self.look_at(self.home)
        elif key in (_KEY.Key_Return, _KEY.Key_Enter, _KEY.Key_Space):
            self.clicked.emit(self._row_at(centre, self.width()), _has_shift(event))
            return
        elif key == _KEY.Key_G and self.points is not None:
            self.lassoed.emit(np.flatnonzero(view.holds(self.points)))
            return
        else:
            event.ignore()
            return
        self.overlay.has_sight = True
        self.moved.emit()
        self._point_at(centre, self.width())

    def _at(self, position: QPointF) -> tuple[float, float]:
        view, room = self.view, self.box.mapRectToScene(self.box.rect())
        return (
            view.left + (position.x() - room.left()) / room.width() * (view.right - view.left),
            view.top - (position.y() - room.top()) / room.height() * (view.top - view.bottom),
        )

    def _row_at(self, position: QPointF, pixels: float) -> int | None:
        """An arrow can be hit at either end."""
        at, corner = self._at(position), self._at(position + QPointF(pixels, -pixels))
        reach = corner[0] - at[0], corner[1] - at[1]
        rows = (plane.nearest(own, at, reach) for own in (self.points, self.tails) if own is not None)
        return next((row for row in rows if row is not None), None)

    def _point_at(self, position: QPointF, pixels: float) -> None:
        row = self._row_at(position, pixels)
        text = "" if row is None else tooltip(*map(shortened, self._describe(row)))
        QToolTip.showText(self.mapToGlobal(position.toPoint()), text, self)
        self.hovered.emit(row)

    def _paint(self, painter: QPainter, room: QRectF) -> None:
        if self._cloud and self.points is not None:
            painter.setFont(self.font())
            own = self.overlay
            painter.setOpacity(VEILED if own.near or own.path is not None else 1)
            left_out = self._cloud.paint(painter, self.view, room)
            painter.setOpacity(1)
            easel = Easel(painter, self.view, room, self._theme.colors)
            easel.paint(own, self.points, self.tails)
            ringed = [*own.near, *(row for row in (own.selected, own.hovered) if row is not None)]
            self._cloud.emphasize(painter, np.array(ringed, np.intp), self.view, room, 7)
            easel.paint_typed(own)
            easel.remark(left_out)


def _has_shift(event: QMouseEvent | QKeyEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
