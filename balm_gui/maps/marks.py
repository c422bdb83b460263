"""The mark of each class of sentences. No two have the same shape, so none depends on its colour."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPixmap, QPolygonF

from balm_core.maps.records import Colouring
from balm_gui.theme import DARK, Colors

# For the light theme, and for the dark one.
_HUES = (
    ("#2563c9", "#e07b00", "#1a9150", "#d02f44", "#8a4fd0", "#8c5a3c", "#d1439f",
     "#0d9bb0", "#8f9400", "#566070"),
    ("#6ea4ff", "#ffab45", "#52d18a", "#ff7585", "#bd93ff", "#d0a183", "#ff8fd4",
     "#45d0e3", "#d0d64a", "#b5bdca"),
)  # fmt: skip
_RAMP = (
    ("#2b57b8", "#1c9cb3", "#b79b00", "#e8700c", "#bd1738"),
    ("#6c9bff", "#4cd0dd", "#e6d455", "#ffa04d", "#ff6680"),
)
_VERDICTS = (2, 5, 3, 1, 4, 0, 9)  # hues: green for ok, and grey for inconclusive
# Corners, how far every second one is drawn in, and the turn in degrees.
_SHAPES = (
    (24, 1, 0), (4, 1, 45), (3, 1, 0), (4, 1, 0), (3, 1, 180), (8, 0.38, 0), (10, 0.48, 0), (8, 0.38, 45),
    (3, 1, 90), (3, 1, 270),
)  # fmt: skip


class Mark(NamedTuple):
    colour: str
    shape: int = 0
    is_hollow: bool = False
    size: float = 1


def marks_for(colouring: Colouring | None, colors: Colors) -> tuple[Mark, ...]:
    """For each label, then for sentences outside the group, and last for those of an unknown class."""
    is_dark, count = colors == DARK, len(colouring.labels) if colouring else 0
    hues, ramp = _HUES[is_dark], _RAMP[is_dark]
    if colouring and colouring.is_ordered:
        tints = [ramp[round(own * (len(ramp) - 1) / max(1, count - 1))] for own in range(count)]
    elif colouring and colouring.scheme == "verdict":
        tints = [hues[own] for own in _VERDICTS]
    else:
        tints = [hues[(own + 3 * (own // len(hues))) % len(hues)] for own in range(count)]
    marks = (Mark(tint, own % len(_SHAPES), own >= len(_SHAPES)) for own, tint in enumerate(tints))
    return *marks, Mark(colors.border, size=0.6), Mark(colors.faint if colouring else colors.muted, size=0.6)


@cache
def _outline(shape: int, width: float) -> QPainterPath:
    corners, dent, degrees = _SHAPES[shape]
    # A pointed shape reaches further, so that all look equally large.
    radius = width / 2 * (1 if corners > 10 else 1.2 if corners == 4 else 1.32)
    places = (
        (math.radians(degrees + 360 * own / corners), radius * (dent if own % 2 else 1))
        for own in range(corners)
    )
    path = QPainterPath()
    if shape:
        path.addPolygon(
            QPolygonF([QPointF(r * math.sin(angle), -r * math.cos(angle)) for angle, r in places])
        )
        path.closeSubpath()
    else:
        path.addEllipse(QPointF(), radius, radius)
    return path


def draw_marks(painter: QPainter, mark: Mark, places: Iterable[Sequence[float]], width: float) -> None:
    painter.setPen(QPen(QColor(mark.colour), 1.1) if mark.is_hollow else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(Qt.BrushStyle.NoBrush if mark.is_hollow else QColor(mark.colour))
    outline = _outline(mark.shape, width * mark.size - 0.6 * mark.is_hollow)
    for x, y in places:
        painter.drawPath(outline.translated(x, y))


@lru_cache(maxsize=128)
def sheet(marks: Sequence[Mark], width: int, scale: float) -> QPixmap:
    """The marks side by side in squares, with `scale` of its pixels to one of the window's."""
    side = math.ceil((1.4 * width + 2) * scale)
    pixmap = QPixmap(side * len(marks), side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        for place, mark in enumerate(marks):
            draw_marks(painter, mark, [((place + 0.5) * side / scale, 0.5 * side / scale)], width)
    return pixmap
