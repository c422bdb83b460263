"""Painting a map's points and arrows. What it costs depends on the view, and hardly on the corpus."""

import math
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from numpy.random import default_rng
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPen

from balm_core.maps.plane import Frame
from balm_core.maps.records import Colouring, Points, Rows
from balm_gui.maps.marks import Mark, draw_marks, marks_for, sheet
from balm_gui.theme import Colors

MOST_MARKS = 4_000  # in view; more become dots in an image
MOST_ARROWS = 400
SVG_LAYER = 400  # marks that are sorted by class, so that pens change seldom and yet no class covers all
HEAD = 6  # pixels


def to_pixels(points: Points, view: Frame, room: QRectF) -> Points:
    pixels = np.empty_like(points, np.float32)
    pixels[:, 0] = (points[:, 0] - view.left) * (room.width() / (view.right - view.left))
    pixels[:, 1] = (view.top - points[:, 1]) * (room.height() / (view.top - view.bottom))
    return pixels


def draw_lines(painter: QPainter, starts: Points, ends: Points) -> None:
    if len(starts):
        lines = pg.Qt.internals.PrimitiveArray(pg.QtCore.QLineF, 4)
        lines.resize(len(starts))
        lines.ndarray()[:] = np.hstack([starts, ends])
        painter.drawLines(*lines.drawargs())


def draw_arrows(painter: QPainter, tails: Points, heads: Points, gap: float) -> None:
    """They stop `gap` pixels short. One that would be all head is left out."""
    lengths = np.linalg.norm(heads - tails, axis=1)
    kept = lengths > gap + 2
    tails, lengths = tails[kept], lengths[kept, None]
    along = (heads[kept] - tails) / lengths
    tips, size = heads[kept] - gap * along, np.minimum(HEAD, lengths - gap)
    back, aside = tips - size * along, 0.45 * size * along[:, ::-1] * (1, -1)
    draw_lines(painter, np.vstack([tails, back + aside, back - aside]), np.vstack([tips] * 3))


@lru_cache(maxsize=2)
def _shuffled(count: int) -> Rows:
    """A corpus is often sorted, and its last class would cover the others."""
    return default_rng(0).permutation(count)


class Cloud:
    """`tails` are where the bridge put the sentences. Sentences outside a `group` fade."""

    def __init__(
        self,
        points: Points,
        tails: Points | None,
        colouring: Colouring | None,
        group: Rows | None,
        colors: Colors,
    ) -> None:
        self._marks, order = marks_for(colouring, colors), _shuffled(len(points))
        self._faded, unknown = len(self._marks) - 2, len(self._marks) - 1
        kinds = colouring.classes % len(self._marks) if colouring else np.full(len(points), unknown, np.int8)
        if group is not None:
            kinds, chosen = np.full_like(kinds, self._faded), kinds[group]
            kinds[group] = chosen
            self._marks = *self._marks[:unknown], Mark(colors.muted)  # to stand out from the faded ones
        depths = ((kinds != self._faded).astype(np.int8) + (kinds < self._faded))[order]
        self._given, self._order = (points, kinds), order[depths.argsort(kind="stable")]
        order = self._order
        self._kinds, self._points = kinds[order], np.asfortranarray(points.take(order, axis=0))
        self._tails = None if tails is None else np.asfortranarray(tails.take(order, axis=0))
        self._inks = np.array([QColor(mark.colour).rgba() for mark in self._marks], np.uint32)
        self._painted: object = None
        self._image, self._left_out = QImage(), ""

    def paint(self, painter: QPainter, view: Frame, room: QRectF) -> str:
        """Returns what is left out, in words. The picture is kept, for when only the overlay changes."""
        if _is_drawing(painter):
            return self._paint(painter, view, room)
        scale = painter.deviceTransform().m11()
        if (view, room, scale) != self._painted:
            self._painted = view, room, scale
            self._image = QImage((room.size() * scale).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
            self._image.setDevicePixelRatio(scale)
            self._image.fill(0)
            with QPainter(self._image) as own:
                own.setRenderHints(painter.renderHints())
                self._left_out = self._paint(own, view, room)
        painter.drawImage(0, 0, self._image)
        return self._left_out

    def _paint(self, painter: QPainter, view: Frame, room: QRectF) -> str:
        is_in_view = view.holds(self._points)
        rows, arrows = np.flatnonzero(is_in_view), np.zeros(0, np.intp)
        if self._tails is not None:
            arrows = np.flatnonzero((is_in_view | view.holds(self._tails)) & (self._kinds != self._faded))
        width = round(min(max(0.55 * math.sqrt(room.width() * room.height() / max(1, len(rows))), 5), 9))
        x, y = self._points.T
        pixels, kinds = to_pixels(np.stack([x[rows], y[rows]]).T, view, room), self._kinds[rows]
        # Faded sentences come first, and need no marks.
        dotted = 0 if len(rows) <= MOST_MARKS else int((kinds == self._faded).sum())
        dotted = dotted if len(rows) - dotted <= MOST_MARKS else len(rows)
        is_thinned, opacity = len(arrows) > MOST_ARROWS, painter.opacity()
        painter.setOpacity(opacity * (0.25 if is_thinned else 1))
        if dotted:
            self._dot(painter, pixels[:dotted], kinds[:dotted], room)
        _stamp(painter, pixels[dotted:], kinds[dotted:], self._marks, width)
        painter.setOpacity(opacity)
        if len(arrows):
            self._point(painter, arrows[-MOST_ARROWS:], view, room, width)
        if is_thinned:
            self.emphasize(painter, self._order[arrows[-MOST_ARROWS:]], view, room, width)
            return f"{MOST_ARROWS} of {len(arrows):,} arrows; zoom in for the rest"
        return "Zoom in for shapes" * (dotted == len(rows) > 0)

    def emphasize(self, painter: QPainter, rows: Rows, view: Frame, room: QRectF, width: int) -> None:
        """Paint these sentences again, in front."""
        points, kinds = self._given
        _stamp(painter, to_pixels(points[rows], view, room), kinds[rows], self._marks, width)

    def _dot(self, painter: QPainter, pixels: Points, kinds: NDArray[np.int8], room: QRectF) -> None:
        width, height = int(room.width()) + 3, int(room.height()) + 3
        places = pixels[:, 1].astype(np.intp).clip(0, height - 2) * width
        places += pixels[:, 0].astype(np.intp).clip(0, width - 2)
        inks = np.zeros(width * height, np.uint32)
        inks[np.add.outer(places, (0, 1, width, width + 1)).ravel()] = self._inks[kinds].repeat(4)
        painter.drawImage(-1, -1, QImage(inks.data, width, height, QImage.Format.Format_ARGB32_Premultiplied))

    def _point(self, painter: QPainter, rows: Rows, view: Frame, room: QRectF, width: int) -> None:
        assert self._tails is not None
        tails, heads = (to_pixels(own[rows], view, room) for own in (self._tails, self._points))
        kinds = self._kinds[rows]
        for kind in sorted(set(kinds.tolist())):
            colour = QColor(self._marks[kind].colour)
            colour.setAlphaF(0.75)
            painter.setPen(QPen(colour, 1))
            draw_arrows(painter, tails[kinds == kind], heads[kinds == kind], width / 2 + 1)
        _stamp(painter, tails, kinds, tuple(Mark(own.colour, size=0.5) for own in self._marks), width)


def _is_drawing(painter: QPainter) -> bool:
    return painter.paintEngine().type() == QPaintEngine.Type.SVG


def _stamp(
    painter: QPainter, pixels: Points, kinds: NDArray[np.int8], marks: tuple[Mark, ...], width: int
) -> None:
    if _is_drawing(painter):
        for start in range(0, len(pixels), SVG_LAYER):
            layer = slice(start, start + SVG_LAYER)
            for kind in sorted(set(kinds[layer].tolist()), reverse=True):
                draw_marks(painter, marks[kind], pixels[layer][kinds[layer] == kind].tolist(), width)
    elif len(pixels):
        scale = painter.deviceTransform().m11()
        pixmap = sheet(marks, width, scale)
        side = pixmap.height()
        stamps = pg.Qt.internals.PrimitiveArray(QPainter.PixmapFragment, 10)
        stamps.resize(len(pixels))
        # The centre, the part of the sheet, the scales, the rotation and the opacity.
        stamps.ndarray()[:] = (0, 0, 0, 0, side, side, 1 / scale, 1 / scale, 0, 0.9)
        stamps.ndarray()[:, :3] = np.column_stack([pixels, side * kinds.astype(float)])
        painter.drawPixmapFragments(*stamps.drawargs(), pixmap)  # type: ignore[call-arg]
