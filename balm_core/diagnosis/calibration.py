"""What is usual for one direction of one model: statistics of held-out text, and none of the text."""

import math
from bisect import bisect_left
from typing import Any

import msgspec
from msgspec import Struct

from balm_core.diagnosis.familiarity import Space
from balm_core.diagnosis.measures import GAUGES, Values

# Raise this when a measure changes its meaning. A calibration of another version is made again.
VERSION = 1
LEVELS = tuple(step / 4 for step in range(-10, 11))  # in standard deviations of a normal distribution

# The risk's weights before any data, each with its measure's typical value. They are from the starter.
PRIOR = {
    "agreement": (-3.0, 0.7),
    "misses": (1.3, 0.2),
    "disagreement": (0.5, 0.15),
    "carried back": (-1.8, 0.6),
    "margin": (-1.9, 0.7),
    "length": (-1.1, 3.8),
    "growth": (-1.8, -0.15),
}
PRIOR_BIAS = -1.8


class Calibration(Struct, frozen=True):
    """Without `usual`, the model could not be calibrated, and only the risk's prior is left."""

    version: int = VERSION
    data: str = ""  # what it was made from
    pairs: int = 0
    usual: dict[str, tuple[float, ...]] = {}  # each measure at LEVELS among good translations, best first
    spaces: dict[str, Space] = {}
    weights: dict[str, float] = msgspec.field(default_factory=lambda: {n: w for n, (w, _) in PRIOR.items()})
    bias: float = PRIOR_BIAS

    def strains(self, values: Values) -> Values:
        """How much worse than usual each measure is, in standard deviations."""
        return {name: self._strain(name, value) for name, value in values.items() if name in self.usual}

    def median(self, name: str) -> float:
        return self.usual[name][LEVELS.index(0)]

    def risk(self, values: Values) -> float:
        logit = self.bias + sum(self.weights[name] * own for name, own in features(values).items())
        return 0.5 + 0.5 * math.tanh(logit / 2)

    def stored(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)

    def _strain(self, name: str, value: float) -> float:
        """Between the levels by rank, so that the shape of the distribution does not matter."""
        badness, usual = GAUGES[name].badness, self.usual[name]
        own, above = badness(value), bisect_left(usual, badness(value), key=badness)
        if above == 0:
            return LEVELS[0]
        low, high = (above - 1, above) if above < len(usual) else (len(usual) // 2, -1)
        width = max(badness(usual[high]) - badness(usual[low]), 1e-6 if above < len(usual) else 0.1)
        return LEVELS[high] + (own - badness(usual[high])) / width * (LEVELS[high] - LEVELS[low])


def features(values: Values) -> Values:
    """What the risk is weighed from. A measure that the model cannot take counts as typical."""
    return {name: values.get(name, typical) - typical for name, (_, typical) in PRIOR.items()}


def from_stored(stored: object) -> Calibration | None:
    """None if there is none that this BALM can use."""
    try:
        found = msgspec.convert(stored, Calibration)
    except msgspec.ValidationError:
        return None
    is_whole = found.weights.keys() == PRIOR.keys() and all(
        name in GAUGES and len(levels) == len(LEVELS) for name, levels in found.usual.items()
    )
    return found if found.version == VERSION and found.usual and is_whole else None
