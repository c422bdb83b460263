"""Points on a plane: framing, picking, lassoing and turning them."""

from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from balm_core.maps.records import Points, Rows

MARGIN = 0.06  # of a frame, on each side
SPLIT = 0.95  # of an axis's variance
FEWEST_TO_SPLIT = 20  # points; a few always look like two groups


class Frame(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float

    def holds(self, points: Points) -> NDArray[np.bool_]:
        x, y = points.T
        return (self.left <= x) & (x <= self.right) & (self.bottom <= y) & (y <= self.top)

    def carried(self, old: "Frame", new: "Frame") -> "Frame":
        """The part of `new` that this is of `old`."""
        x = (
            new.left + (own - old.left) * (new.right - new.left) / (old.right - old.left) for own in self[:2]
        )
        y = (
            new.bottom + (own - old.bottom) * (new.top - new.bottom) / (old.top - old.bottom)
            for own in self[2:]
        )
        return Frame(*x, *y)


def frame(*clouds: Points) -> Frame:
    """Around all the points, and never flat."""
    ends = []
    for axis in (0, 1):
        low = min(float(own[:, axis].min()) for own in clouds)
        high = max(float(own[:, axis].max()) for own in clouds)
        margin = MARGIN * (high - low) if high - low > 1e-9 else 1.0
        ends += [low - margin, high + margin]
    return Frame(*ends)


def nearest(points: Points, at: tuple[float, float], reach: tuple[float, float]) -> int | None:
    """The nearest point within the ellipse that has the radii `reach`."""
    squares = np.square((points[:, 0] - at[0]) / reach[0]) + np.square((points[:, 1] - at[1]) / reach[1])
    row = int(squares.argmin())
    return row if squares[row] <= 1 else None


def inside(points: Points, polygon: Points) -> Rows:
    """By the even-odd rule. With the points sorted by height, an edge meets only those level with it."""
    rows = np.flatnonzero(frame(polygon).holds(points))
    rows = rows[points[rows, 1].argsort()]
    x, y = np.ascontiguousarray(points[rows].T)
    is_inside = np.zeros(len(rows), bool)
    levels = np.searchsorted(y, polygon[:, 1]).tolist()
    corners = list(zip(polygon.tolist(), levels, strict=True))
    for ((x0, y0), first), ((x1, y1), second) in zip(corners, [*corners[1:], corners[0]], strict=True):
        if first != second:
            level = slice(min(first, second), max(first, second))
            is_inside[level] ^= x[level] < x0 + (y[level] - y0) * ((x1 - x0) / (y1 - y0))
    return np.sort(rows[is_inside])


def is_split(values: NDArray[np.floating]) -> bool:
    """Whether an axis does little but tell two tight groups apart, such as questions and statements."""
    if len(values) < FEWEST_TO_SPLIT:
        return False
    spread = np.sort(values - values.mean(dtype=np.float64))
    count, below = len(spread), np.arange(1, len(spread))
    between = np.square(spread.cumsum()[:-1]) * count / (below * (count - below))  # for each place of the cut
    return bool(between.max() > SPLIT * np.square(spread).sum())


def best_axes(coordinates: NDArray[np.floating]) -> tuple[int, int]:
    """The first two that spread the points out. On one that splits them, a map is two thin stripes."""
    spreading = (axis for axis, own in enumerate(coordinates.T) if own.any() and not is_split(own))
    found = list(islice(spreading, 2))
    return (found[0], found[1]) if len(found) == 2 else (0, 1)


def turn(points: Points, like: Points) -> NDArray[np.float32]:
    """The rotation or reflection [2, 2] that brings `points` nearest to `like`, their centres aside."""
    left, _, right = np.linalg.svd((points - points.mean(axis=0)).T @ (like - like.mean(axis=0)))
    return (left @ right).astype(np.float32)
