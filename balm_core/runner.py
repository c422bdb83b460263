"""The model on piece ids: many sentences, in batches of similar length, a batch on each core."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from balm_core.config import ModelConfig
from balm_core.engines.base import Decoding, Engine, Floats, Ids
from balm_core.search import Hypothesis, Reading, beam_search, sample
from balm_core.text.tokenizer import Pieces
from balm_core.threads import free, side_by_side

Sentences = Sequence[list[int]]

CACHED_BATCHES = 8  # A batch's beams hold at most this many times the engine's `batch_pieces`.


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

    def bridge(self, thoughts: Floats, source: str) -> Floats:
        size = self.config.language(self.config.other(source)).thought_size
        return self.engine.bridge(source, thoughts) if len(thoughts) else np.zeros((0, size), np.float32)

    def decode(
        self, thoughts: Floats, language: str, beam: int, lengths: list[int] | None = None
    ) -> list[list[Hypothesis]]:
        """`lengths` are those of the sentences that the thoughts came from, where they are known."""
        limit = self.config.decoder(language).positions
        read = lengths or [limit] * len(thoughts)
        return self._map(
            lambda batch: self._search(thoughts[batch], language, [read[index] for index in batch], beam),
            lengths or [limit // 4] * len(thoughts),
            beam,
        )

    def translate(
        self, sentences: Sentences, source: str, target: str, beam: int, is_wide: bool = True
    ) -> list[list[Hypothesis]]:
        def work(batch: list[int]) -> list[list[Hypothesis]]:
            own = [sentences[index] for index in batch]
            thoughts = self._thoughts(own, source, target)
            return self._search(thoughts, target, list(map(len, own)), beam, is_wide)

        return self._map(work, list(map(len, sentences)), beam)

    def score(
        self, pairs: Sequence[tuple[list[int], list[int]]], source: str, target: str
    ) -> list[Hypothesis]:
        """How likely each pair's second sentence is, given its first."""

        def work(batch: list[int]) -> list[Hypothesis]:
            thoughts = self._thoughts([pairs[index][0] for index in batch], source, target)
            return [own.hypothesis for own in self._read(thoughts, [pairs[i][1] for i in batch], target)]

        return self._map(work, [len(sentence) for _, sentence in pairs])

    def read(self, thoughts: Floats, sentences: Sentences, language: str) -> list[Reading]:
        """How likely each sentence is, given its thought, and what the decoder would sooner have written."""
        return self._map(
            lambda batch: self._read(thoughts[batch], [sentences[index] for index in batch], language),
            list(map(len, sentences)),
        )

    def sample(
        self, thoughts: Floats, language: str, count: int, lengths: list[int]
    ) -> list[list[list[int]]]:
        def work(batch: list[int]) -> list[list[list[int]]]:
            limits = self._limits([lengths[index] for index in batch], language)
            decoding = Decoding(self.engine, language, thoughts[batch])
            return sample(decoding, self.pieces[language].vocabulary, limits, count)

        return self._map(work, lengths, count // 2)

    def complete(
        self, thought: Floats, start: list[int], language: str, beam: int, length: int
    ) -> list[Hypothesis]:
        """The likeliest sentences for one thought that begin with `start`, which leaves the decoder room."""
        room = self.config.longest_scored(language) - len(start)
        decoding, limits = Decoding(self.engine, language, thought[None]), self._limits([length], language)
        [rests] = beam_search(decoding, self.pieces[language].vocabulary, limits.clip(max=room), beam, start)
        [first] = self._read(thought[None], [start], language)
        forced = first.log_probs[:-1].tolist()
        found = (Hypothesis.of(start + rest.ids, forced + rest.log_probs) for rest in rests)
        return sorted(found, key=lambda own: (own.ended, own.score), reverse=True)

    def _read(self, thoughts: Floats, sentences: Sentences, language: str) -> list[Reading]:
        return [
            Reading(sentence, *(array[: len(sentence) + 1] for array in arrays))
            for rows, ids, _ in self._padded(sentences, language)
            for sentence, *arrays in zip(
                sentences[rows], *self.engine.score(language, thoughts[rows], ids), strict=True
            )
        ]

    def _search(
        self, thoughts: Floats, language: str, lengths: list[int], beam: int, is_wide: bool = True
    ) -> list[list[Hypothesis]]:
        decoding, limits = Decoding(self.engine, language, thoughts), self._limits(lengths, language)
        return beam_search(decoding, self.pieces[language].vocabulary, limits, beam, is_wide=is_wide)

    def _limits(self, lengths: list[int], language: str) -> Ids:
        return np.minimum(2 * np.array(lengths) + 10, self.config.decoder(language).positions)

    def _thoughts(self, sentences: Sentences, source: str, target: str) -> Floats:
        thoughts = np.concatenate(
            [self.engine.encode(source, ids, real) for _, ids, real in self._padded(sentences, source)]
        )
        return thoughts if source == target else self.engine.bridge(source, thoughts)

    def _padded(self, sentences: Sentences, language: str) -> Iterator[tuple[slice, Ids, NDArray[np.bool_]]]:
        """Groups of neighbours: their rows, their ids with control tokens, and which are not padding."""
        own = self.pieces[language].vocabulary
        rows = slice(0, 0)
        while rows.stop < len(sentences):
            rows = slice(
                rows.stop, rows.stop + max(1, self.engine.batch_pieces // (len(sentences[rows.stop]) + 2))
            )
            lengths = [len(sentence) + 2 for sentence in sentences[rows]]
            longest = max(lengths)
            ids = [[own.start, *s, own.end, *[own.pad] * (longest - 2 - len(s))] for s in sentences[rows]]
            yield rows, np.array(ids), np.arange(longest) < np.array(lengths)[:, None]

    def _map[Result](
        self, work: Callable[[list[int]], Iterable[Result]], lengths: list[int], beam: int = 1
    ) -> list[Result]:
        """Give `work` the indices of each batch, longest first, and return its results in the first order."""
        order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
        most = min(self.engine.batch_sentences, -(-len(order) // free(self.engine.workers)))
        batches, start = [], 0
        while start < len(order):
            fitting = self.engine.batch_pieces * CACHED_BATCHES // (beam * (lengths[order[start]] + 2))
            batches.append(order[start : start + max(1, min(most, fitting))])
            start += len(batches[-1])
        return side_by_side(work, batches, self.engine.workers)
