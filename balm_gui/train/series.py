"""A curve of any length, and the few points of it that a plot can show. No Qt."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

LARGEST = 1e9  # in a running sum; one wilder value would drown all that come after it


class Points(NamedTuple):
    steps: NDArray[np.float64]
    values: NDArray[np.float64]


class Series:
    """Stored in `array`s, which grow without being copied; numpy looks into them for one call at a time."""

    def __init__(self) -> None:
        self.steps, self.values = array("d"), array("d")
        self._sums = array("d", [0])  # of all values before each, so that any mean is one subtraction

    def __len__(self) -> int:
        return len(self.steps)

    def extend(self, points: Sequence[tuple[int, float]]) -> None:
        """Values that are not finite are left out."""
        steps, values = np.array(points, dtype=np.float64).reshape(-1, 2).T
        finite = np.isfinite(values)
        self.steps.frombytes(steps[finite].tobytes())
        self.values.frombytes(values[finite].tobytes())
        self._sums.frombytes((self._sums[-1] + values[finite].clip(-LARGEST, LARGEST).cumsum()).tobytes())

    def nearest(self, step: float) -> tuple[int, float]:
        after = min(bisect_left(self.steps, step), len(self) - 1)
        place = min(max(after - 1, 0), after, key=lambda own: abs(self.steps[own] - step))
        return int(self.steps[place]), self.values[place]

    def outline(self, low: float, high: float, pixels: int) -> Points:
        """The points between two steps; or, if they are many, each pixel's extremes, so no spike is lost."""
        first, last = self._between(low, high)
        steps, values = np.frombuffer(self.steps)[first:last], np.frombuffer(self.values)[first:last]
        if last - first <= 2 * pixels:
            return Points(steps.copy(), values.copy())
        starts = np.linspace(0, last - first, pixels, endpoint=False).astype(int)
        extremes = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        return Points(steps[starts].repeat(2), np.column_stack(extremes).ravel())

    def smoothed(
        self, low: float, high: float, pixels: int, reach: int, breaks: Sequence[int] = ()
    ) -> Points:
        """Means of `reach` points to either side, but never across a step after which a phase begins."""
        first, last = self._between(low, high)
        steps, sums = np.frombuffer(self.steps), np.frombuffer(self._sums)
        places = np.linspace(first, last - 1, min(pixels, last - first)).round().astype(int)
        reach = max(reach, (last - first) // (2 * pixels))
        borders = np.array([0, *np.searchsorted(steps, sorted(breaks), "right"), len(self)])
        phases = np.searchsorted(borders, places, "right")
        starts, ends = (
            np.maximum(places - reach, borders[phases - 1]),
            np.minimum(places + reach + 1, borders[phases]),
        )
        return Points(steps[places], (sums[ends] - sums[starts]) / (ends - starts))

    def _between(self, low: float, high: float) -> tuple[int, int]:
        """With one more point on each side, so that a line runs to the plot's edges."""
        return max(bisect_left(self.steps, low) - 1, 0), min(bisect_left(self.steps, high) + 1, len(self))
