"""What search and the model ask of an engine."""

from abc import ABC, abstractmethod
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.float32]

IN_USE = 0.7  # Until no more than this share of a batch's memory is, copying it costs more than keeping it.


class Stage(StrEnum):
    """The calls that inference is made of; `stages.py` defines them."""

    ENCODE = "encode"
    BRIDGE = "bridge"
    START = "start"
    STEP = "step"
    SCORE = "score"


class Engine(ABC):
    """Runs stages. Any number of threads may call it at once."""

    device: str
    precision: str
    batch_sentences: int  # sentences that are best decoded together
    batch_pieces: int  # pieces that are best encoded, or scored, together
    workers: int  # batches that are best run side by side

    @abstractmethod
    def run(self, stage: Stage, language: str, inputs: list[Any]) -> list[Any]:
        """Inputs are numpy arrays or earlier outputs. Outputs stay where the engine keeps its tensors."""

    @abstractmethod
    def fetch(self, tensor: Any) -> NDArray[Any]:
        """An output as a numpy array."""

    def encode(self, language: str, ids: Ids, real: NDArray[np.bool_]) -> Floats:
        return self.fetch(self.run(Stage.ENCODE, language, [ids, real])[0])

    def bridge(self, source: str, thoughts: Floats) -> Floats:
        return self.fetch(self.run(Stage.BRIDGE, source, [thoughts])[0])

    def score(self, language: str, thoughts: Floats, ids: Ids) -> tuple[Floats, Ids, Floats]:
        """The log-probability of each of `ids` but the first: [n, length - 1].

        Then the likeliest pieces in each of those places, and their log-probabilities: [n, length - 1, few].
        """
        inputs = [thoughts, ids[:, :-1].copy(), ids[:, 1:].copy()]
        own, pieces, theirs = map(self.fetch, self.run(Stage.SCORE, language, inputs))
        return own, pieces.reshape(*own.shape, -1), theirs.reshape(*own.shape, -1)


class Decoding:
    """A batch of thoughts on their way to sentences, with the decoder's cached keys and values."""

    def __init__(self, engine: Engine, language: str, thoughts: Floats) -> None:
        self._engine = engine
        self._language = language
        count, *tensors = engine.run(Stage.START, language, [thoughts])
        self._memory, self._state = tensors[: int(count)], tensors[int(count) :]
        self._held = len(thoughts)  # in the memory
        self._kept: Ids = np.arange(self._held)

    def step(self, parents: Ids, pieces: Ids, seats: Ids, rows: Ids, count: int) -> tuple[Ids, Floats]:
        """Row `i` continues row `parents[i]` of the step before with `pieces[i]`.

        `seats` and `rows` say which thought each row belongs to, as `network.layers.Seating` describes.
        Returns each row's likeliest next pieces, best first, and their log-probabilities: [rows, count].
        """
        if len(self._kept) < self._held:
            width = rows.shape[1]
            every = np.zeros((self._held, width), np.int64)
            every[self._kept] = rows
            seats, rows = self._kept[seats // width] * width + seats % width, every
        inputs = [parents, pieces, seats, rows, np.arange(count), *self._memory, *self._state]
        ids, log_probs, *self._state = self._engine.run(Stage.STEP, self._language, inputs)
        return self._engine.fetch(ids), self._engine.fetch(log_probs)

    def keep(self, thoughts: Ids) -> None:
        """Forget every other thought. Their hypotheses go by not being named as parents."""
        self._kept = self._kept[thoughts]
        if 0 < len(self._kept) <= IN_USE * self._held:
            self._memory = [tensor[self._kept] for tensor in self._memory]
            self._held, self._kept = len(self._kept), np.arange(len(self._kept))
