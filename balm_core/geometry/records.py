"""What is measured, and what was found. The window unpickles these, so torch is not imported here."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Unit = Literal["word", "piece"]
Measure = Literal["avg_sim", "self_sim", "intra_sim"]
# Of a BALM model or a hybrid: its encoder as it is, as it was before training, or the MT model's.
Part = Literal["own", "before", "mt"]

STARTER = "starter"
FEWEST_OCCURRENCES = 5  # of a word that has a SelfSim
COSINE_EDGES = np.linspace(-1, 1, 101)


class Source(NamedTuple):
    name: str  # a hub name, a folder or STARTER
    part: Part = "own"


@dataclass(frozen=True)
class Layer:
    """The raw measures, each None where the text is too short to define it."""

    layer: int  # 0 is the embeddings
    avg_sim: float | None
    self_sim: float | None
    intra_sim: float | None
    is_projection: bool = False

    def value(self, measure: Measure, corrected: bool = False) -> float | None:
        """AvgSim is the correction, so it has no corrected form."""
        raw: float | None = getattr(self, measure)
        if not corrected or measure == "avg_sim":
            return raw
        return None if raw is None or self.avg_sim is None else raw - self.avg_sim


class Word(NamedTuple):
    text: str
    occurrences: int
    self_sim: float


@dataclass(frozen=True, eq=False)
class Geometry:
    encoder: str
    unit: Unit
    sentences: int
    occurrences: int  # of words or pieces
    precision: str
    layers: tuple[Layer, ...]
    words: dict[str, int]  # those that have a SelfSim, and how often they occur
    self_sims: NDArray[np.float32]  # [layers, words]
    cosines: NDArray[np.float64]  # [layers, bins]: the share of random pairs between two COSINE_EDGES
    sample: tuple[tuple[str, str], ...]  # random occurrences, in random order: the word and its sentence
    vectors: tuple[NDArray[np.float16], ...]  # for each layer, the sample's directions: [sample, width]
    notes: tuple[str, ...] = ()

    def contextual(self, layer: int = -1, count: int = 10) -> tuple[list[Word], list[Word]]:
        """The words that context changes most, and least, the most extreme first. None is in both."""
        words, values = list(self.words.items()), self.self_sims[layer]
        order = np.argsort(values, kind="stable")
        halves = order[: len(order) // 2], order[len(order) // 2 :][::-1]
        most, least = ([Word(*words[own], float(values[own])) for own in half[:count]] for half in halves)
        return most, least
