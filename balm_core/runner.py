"""The model on piece ids: many sentences, in batches of similar length, a batch on each core."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from balm_core.config import ModelConfig
from balm_core.engines.base import Decoding, Engine, Floats
from balm_core.search import Hypothesis, beam_search, force
from balm_core.text.tokenizer import Pieces

Result = TypeVar("Result")
Sentences = Sequence[list[int]]

PIECES_A_ROW = 6  # The encoder takes the engine's `batch_rows` times this many pieces at once.


@dataclass(frozen=True)
class Runner:
    """Where `source` and `target` are the same language, no bridge is crossed."""

    config: ModelConfig
    pieces: dict[str, Pieces]
    engine: Engine

    def encode(self, sentences: Sentences, language: str) -> Floats:
        def work(batch: list[int]) -> Floats:
            return self._thoughts([sentences[index] for index in batch], language, language)

        size = self.config.language(language).thought_size
        return np.array(self._map(work, list(map(len, sentences))), np.float32).reshape(-1, size)

    def decode(self, thoughts: Floats, language: str, beam: int) -> list[list[Hypothesis]]:
        limit = self.config.decoder(language).positions
        return self._map(
            lambda batch: self._search(thoughts[batch], language, [limit] * len(batch), beam),
            [0] * len(thoughts),
            beam,
        )

    def translate(self, sentences: Sentences, source: str, target: str, beam: int) -> list[list[Hypothesis]]:
        limit = self.config.decoder(target).positions

        def work(batch: list[int]) -> list[list[Hypothesis]]:
            own = [sentences[index] for index in batch]
            limits = [min(limit, 2 * len(sentence) + 10) for sentence in own]
            return self._search(self._thoughts(own, source, target), target, limits, beam)

        return self._map(work, list(map(len, sentences)), beam)

    def score(
        self, pairs: Sequence[tuple[list[int], list[int]]], source: str, target: str
    ) -> list[Hypothesis]:
        """How likely each pair's second sentence is, given its first."""

        def work(batch: list[int]) -> list[Hypothesis]:
            thoughts = self._thoughts([pairs[index][0] for index in batch], source, target)
            decoding = Decoding(self.engine, target, thoughts)
            return force(decoding, self.pieces[target].vocabulary, [pairs[index][1] for index in batch])

        return self._map(work, [len(sentence) for _, sentence in pairs])

    def _search(
        self, thoughts: Floats, language: str, limits: list[int], beam: int
    ) -> list[list[Hypothesis]]:
        decoding = Decoding(self.engine, language, thoughts)
        return beam_search(decoding, self.pieces[language].vocabulary, np.array(limits), beam)

    def _thoughts(self, sentences: Sentences, source: str, target: str) -> Floats:
        vocabulary = self.pieces[source].vocabulary
        encoded = []
        for group in _groups(sentences, self.engine.batch_rows * PIECES_A_ROW):
            longest = max(map(len, group))
            ids = [
                [vocabulary.start, *s, vocabulary.end, *[vocabulary.pad] * (longest - len(s))] for s in group
            ]
            real = np.arange(longest + 2) < np.array([[len(s) + 2] for s in group])
            encoded.append(self.engine.encode(source, np.array(ids), real))
        thoughts = np.concatenate(encoded)
        return thoughts if source == target else self.engine.bridge(source, thoughts)

    def _map(
        self, work: Callable[[list[int]], Sequence[Result] | Floats], lengths: list[int], beam: int = 1
    ) -> list[Result]:
        """Give `work` the indices of each batch, longest first, and return its results in the first order."""
        order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
        size = max(1, min(self.engine.batch_rows // beam, -(-len(order) // self.engine.workers)))
        batches = [order[start : start + size] for start in range(0, len(order), size)]
        if len(batches) > 1 and self.engine.workers > 1:
            with ThreadPoolExecutor(self.engine.workers) as pool:
                outputs = list(pool.map(work, batches))
        else:
            outputs = [work(batch) for batch in batches]
        placed = dict(zip(order, (result for output in outputs for result in output), strict=True))
        return [placed[index] for index in range(len(order))]


def _groups(sentences: Sentences, pieces: int) -> Iterator[Sentences]:
    start = 0
    while start < len(sentences):
        size = max(1, pieces // (len(sentences[start]) + 2))
        yield sentences[start : start + size]
        start += size
