"""The numbers that are taken from a thought's joints, and what each means."""

import math
from collections.abc import Mapping
from functools import lru_cache
from statistics import fmean, median
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from balm_core.diagnosis.familiarity import Space
from balm_core.diagnosis.probe import Joints, Trip
from balm_core.diagnosis.trace import WRONG, StageName
from balm_core.engines.base import Floats
from balm_core.search import Reading
from balm_core.text.tokenizer import Pieces

Values = dict[str, float]

SOFTNESS = 6  # in chrF


class Gauge(NamedTuple):
    """Its texts name the two languages as {source} and {target}."""

    stage: StageName
    title: str
    description: str
    best: Literal["one", "low", "high"] = "one"  # With the other two, values span orders of magnitude.

    def badness(self, value: float) -> float:
        """On a scale where the values of good translations lie about evenly around their median."""
        distance = math.log(max(1.001 - value if self.best == "one" else value, 1e-30))
        return -distance if self.best == "high" else distance


GAUGES = {
    "shattering": Gauge(
        "input", "Pieces per letter", "Text that the model knows well is cut into few, long pieces.", "low"
    ),
    "echo": Gauge(
        "encoder", "Echo", "How much of the input comes back when its thought is decoded into {source}."
    ),
    "echo firmness": Gauge("encoder", "Firmness", "The probability of a typical piece of the echo."),
    "unfamiliarity": Gauge(
        "encoder", "Unfamiliarity",
        "How far the thought strays into directions that this model's {source} thoughts do not use.", "low",
    ),
    "arrival": Gauge(
        "bridge", "Nearness to the output",
        "The cosine between the bridge's output and the translation's own {target} thought.",
    ),
    "reference arrival": Gauge(
        "bridge", "Nearness to the reference",
        "The cosine between the bridge's output and the reference's own {target} thought.",
    ),
    "carried back": Gauge(
        "bridge", "Carried back",
        "How likely the pieces of the input are, when the translation is carried back into {source}.",
    ),
    "weakest word": Gauge(
        "bridge", "Weakest word carried back",
        "How likely the least likely piece of the input is, when the translation is carried back.", "high",
    ),
    "bridged unfamiliarity": Gauge(
        "bridge", "Unfamiliarity",
        "How far the bridge's output strays into directions that it does not use otherwise.", "low",
    ),
    "round trip": Gauge(
        "decoder", "Round trip", "How much of the translation comes back from its own {target} thought."
    ),
    "swap test": Gauge(
        "decoder", "Swap test", "How much of the reference comes back from its own {target} thought."
    ),
    "firmness": Gauge(
        "decoder", "Firmness",
        "The probability of a typical piece, when the decoder repeats a sentence from its own thought.",
    ),
    "confidence": Gauge("decoder", "Confidence", "The mean probability of a piece of the translation."),
    "agreement": Gauge(
        "search", "Agreement", "How alike the translation is to others drawn at random from its thought."
    ),
}  # fmt: skip
SPACES = {"unfamiliarity": "thought", "bridged unfamiliarity": "bridged"}  # with the field of `Joints`


def measure(joints: Joints, source: Pieces, target: Pieces, spaces: Mapping[str, Space]) -> Values:
    """Each of GAUGES that the joints allow, and a few more numbers that only the risk uses."""
    read, written = joints.part.protected.text, target.join(joints.written)
    likenesses = [likeness(written, target.join(ids)) for ids in joints.draws]
    best = np.exp(joints.output.best_log_probs)
    values = trip_values(joints.round_trip, target, joints.swap) | {
        "shattering": len(joints.part.ids) / len(read),
        "arrival": cosine(joints.bridged, joints.round_trip.thought),
        "confidence": float(np.exp(joints.output.log_probs).mean()),
        "agreement": fmean(likenesses),
        "misses": float(wrongness(100 * np.array(likenesses)).mean()),
        "disagreement": float(np.std(likenesses)),
        "margin": float((best[:, 0] - best[:, 1]).mean()),
        "length": math.log(len(read)),
        "growth": math.log((len(written) + 3) / (len(read) + 3)),
    }
    values |= {name: space.distance(getattr(joints, SPACES[name])) for name, space in spaces.items()}
    if joints.echo:
        values["echo"] = _returned(joints.echo, source)
        values["echo firmness"] = firmness(joints.echo)
    if back := joints.carried_back:
        values["carried back"] = _probability(back.reading)
        values["weakest word"] = math.exp(back.reading.log_probs.min())
    if joints.swap:
        values["reference arrival"] = cosine(joints.bridged, joints.swap.thought)
        values["swap test"] = _returned(joints.swap, target)
    return values


def trip_values(round_trip: Trip, target: Pieces, swap: Trip | None = None) -> Values:
    return {"round trip": _returned(round_trip, target), "firmness": firmness(round_trip, swap)}


def wrongness(chrf: NDArray[np.float64]) -> NDArray[np.float64]:
    """From 0 to 1. A translation near WRONG counts as partly wrong, which steadies what is fitted to it."""
    return 0.5 + 0.5 * np.tanh((WRONG - chrf) / SOFTNESS / 2)


def cosine(one: Floats, other: Floats) -> float:
    return float(one @ other / max(math.sqrt((one @ one) * (other @ other)), 1e-12))


def likeness(text: str, reference: str) -> float:
    """Much as chrF, from 0 to 1, on sets of 2, 4 and 6 characters. It is some twenty times faster."""
    if text == reference:
        return 1.0
    own, theirs = _grams(text), _grams(reference)
    return 5 * len(own & theirs) / max(1, len(own) + 4 * len(theirs))


@lru_cache(maxsize=64)
def _grams(text: str) -> set[str]:
    text = text.replace(" ", "")
    return {text[start : start + size] for size in (2, 4, 6) for start in range(len(text) - size + 1)}


def _returned(trip: Trip, pieces: Pieces) -> float:
    return likeness(pieces.join(trip.returned), pieces.join(trip.reading.ids))


def _probability(reading: Reading) -> float:
    """The geometric mean, in which no one piece counts as less likely than about 2%."""
    return math.exp(reading.log_probs.clip(min=-4).mean())


def firmness(*trips: Trip | None) -> float:
    # Rare words lower a mean, whatever state the decoder is in. They leave a median alone.
    return math.exp(median(own for trip in trips if trip for own in trip.reading.log_probs.tolist()))
