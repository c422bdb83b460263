"""What is measured, and what was found. The window unpickles these, so torch is not imported here."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from balm_core.phrases import counted

Unit = Literal["word", "piece"]
Measure = Literal["avg_sim", "self_sim", "intra_sim"]
# Of a BALM model or a hybrid: its encoder as it is, as it was before training, or the MT model's.
Part = Literal["own", "before", "mt"]

FEWEST_OCCURRENCES = 5  # of a word that has a SelfSim
COSINE_EDGES = np.linspace(-1, 1, 101)


class Source(NamedTuple):
    name: str  # a hub name, a folder or "starter"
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

    @property
    def extent(self) -> str:
        return f"{counted(self.sentences, 'sentence')}, {counted(self.occurrences, self.unit)}"

    def layer_at(self, depth: float) -> int:
        """`depth` runs from 0, the embeddings, to 1, the last layer."""
        return round(depth * (len(self.layers) - 1))

    def ranked(self, layer: int = -1, part: slice = slice(None)) -> list[Word]:
        """By SelfSim, the lowest first."""
        words, values = list(self.words), self.self_sims[layer]
        order = np.argsort(values, kind="stable")[part]
        return [Word(words[own], self.words[words[own]], float(values[own])) for own in order]

    def contextual(self, layer: int = -1, count: int = 10) -> tuple[list[Word], list[Word]]:
        """The words that context changes most, and least, the most extreme first. None is in both."""
        total = len(self.words)
        most, least = min(count, total // 2), min(count, total - total // 2)
        return self.ranked(layer, slice(most)), self.ranked(layer, slice(total - least, None))[::-1]
