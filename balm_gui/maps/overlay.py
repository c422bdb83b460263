"""What is drawn over a map's points: the sentences that matter now."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from balm_core.maps.plane import Frame
from balm_core.maps.records import Points
from balm_gui.maps.cloud import draw_arrows, draw_lines, to_pixels
from balm_gui.theme import Colors

EDGE = 9  # pixels; a typed sentence outside the view stays this far inside it
LONGEST_TAG = 300  # characters


@dataclass
class Overlay:
    hovered: int | None = None
    selected: int | None = None
    near: Sequence[int] = ()  # the neighbours of the selected sentence, or else of the typed one
    trail: Points | None = None  # of the typed sentence
    typed: str = ""
    path: Points | None = None  # of a walk
    stride: int = 0
    lasso: Points | None = None
    has_sight: bool = False  # a cross at the centre, which is where the keyboard points


class Easel:
    """One painting of an overlay."""

    def __init__(self, painter: QPainter, view: Frame, room: QRectF, colors: Colors) -> None:
        self._painter, self._view, self._room, self._colors = painter, view, room, colors

    def paint(self, own: Overlay, points: Points, tails: Points | None) -> None:
        colors, typed = self._colors, self._typed(own)
        if own.trail is not None and typed is not None:
            self._line(self._pixels(own.trail), colors.accent, Qt.PenStyle.DotLine)
        centre = typed if own.selected is None else self._pixels(points[[own.selected]])[0]
        if centre is not None and own.near:
            near = self._pixels(points[list(own.near)])
            self._pen(colors.muted, 1)
            draw_lines(self._painter, np.tile(centre, (len(near), 1)), near)
            for pixel in near:
                self._ring(pixel, 6, colors.text, 1, colors.card)
        if own.path is not None and len(own.path):
            self._walk(self._pixels(own.path), own.stride)
        for row, radius in ((own.selected, 8), (own.hovered, 7)):
            if row is not None:
                pixel = self._pixels(points[[row]])
                if tails is not None:
                    self._pen(colors.text, 1.6)
                    draw_arrows(self._painter, self._pixels(tails[[row]]), pixel, radius)
                    self._ring(self._pixels(tails[[row]])[0], 2, colors.text, 2)
                self._ring(pixel[0], radius, colors.text, 2.2 if row == own.selected else 1.4, colors.card)
        if own.lasso is not None:
            tint = QColor(colors.accent)
            tint.setAlphaF(0.12)
            self._pen(colors.accent, 1)
            self._painter.setBrush(tint)
            self._painter.drawPolygon(_polygon(self._pixels(own.lasso)))
        if own.has_sight:
            middle, arms = (
                np.array([self._room.center().toTuple()]),
                np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]),
            )
            self._pen(colors.text, 1)
            draw_lines(self._painter, middle + 4 * arms, middle + 12 * arms)

    def paint_typed(self, own: Overlay) -> None:
        if (typed := self._typed(own)) is not None:
            self._ring(typed, 6, self._colors.text, 1.4, self._colors.accent)
            self._tag(own.typed)

    def remark(self, text: str) -> None:
        if text:
            size = self._painter.fontMetrics().size(0, text)
            box = QRectF(0, 0, size.width() + 8, size.height() + 2)
            box.moveBottomRight(self._room.bottomRight() - QPointF(2, 2))
            self._label(box, text, self._colors.card, self._colors.muted)

    def _typed(self, own: Overlay) -> Points | None:
        if own.trail is None or not len(own.trail):
            return None
        return self._pixels(own.trail)[-1].clip(EDGE, (self._room.width() - EDGE, self._room.height() - EDGE))

    def _pixels(self, points: Points) -> Points:
        return to_pixels(points, self._view, self._room)

    def _pen(self, colour: str, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> None:
        self._painter.setPen(QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap))
        self._painter.setBrush(Qt.BrushStyle.NoBrush)

    def _line(self, pixels: Points, colour: str, style: Qt.PenStyle) -> None:
        # Dashes are worked out along all of a line, and zooming in makes it very long.
        is_long = np.abs(pixels).max() > 10 * self._room.width()
        solid = Qt.PenStyle.SolidLine
        for pen in ((self._colors.card, 4, solid), (colour, 2, solid if is_long else style)):
            self._pen(*pen)
            self._painter.drawPolyline(_polygon(pixels))

    def _ring(self, pixel: Points, radius: float, colour: str, width: float, fill: str = "") -> None:
        for ink, extra in ((self._colors.card, 2), (colour, 0)):
            self._pen(ink, width + extra)
            if fill:
                self._painter.setBrush(QColor(fill))
            self._painter.drawEllipse(QPointF(*pixel.tolist()), radius, radius)

    def _walk(self, pixels: Points, stride: int) -> None:
        colors = self._colors
        self._line(pixels, colors.text, Qt.PenStyle.SolidLine)
        self._ring(pixels[stride], 6, colors.text, 1.4, colors.warning)
        for pixel, name in ((pixels[0], "A"), (pixels[-1], "B")):
            x, y = pixel.tolist()
            self._label(QRectF(x - 9, y - 27 if y > 27 else y - 9, 18, 18), name, colors.text, colors.card)

    def _tag(self, text: str) -> None:
        """In a corner, where it hides no neighbour. Its end is kept, since that is what is being typed."""
        metrics = self._painter.fontMetrics()
        text = metrics.elidedText(
            text[-LONGEST_TAG:], Qt.TextElideMode.ElideLeft, int(self._room.width()) - 34
        )
        box = QRectF(20, 2, metrics.horizontalAdvance(text) + 8, metrics.height() + 2)
        self._label(box, text, self._colors.card, self._colors.accent)
        self._ring(
            np.array([12, box.center().y()], np.float32), 5, self._colors.text, 1.4, self._colors.accent
        )

    def _label(self, box: QRectF, text: str, paper: str, ink: str) -> None:
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(QColor(paper))
        self._painter.drawRoundedRect(box, 4, 4)
        self._pen(ink, 1)
        self._painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def _polygon(pixels: Points) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in pixels.tolist()])
