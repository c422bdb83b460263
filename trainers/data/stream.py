"""An endless, seeded series of batches, whose place is three numbers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from balm_core.config import Vocabulary
from balm_core.errors import BalmError
from balm_core.text.lessons import Lesson
from trainers.data.ahead import ahead

BLOCK = 2048  # texts that are tokenized, and sorted by length, together
BLOCKS_KEPT = 1024
BLOCKS_OF_THOUGHTS_KEPT = 128
FULL_LENGTH = 32  # A batch of longer sentences has fewer of them.
USUAL_LENGTH = 16
BUCKETS = (8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 64, 80)  # lengths, where shapes must repeat

Rows = NDArray[np.int64]
Arrays = dict[str, NDArray[Any]]  # each language's ids [n, length] under its code, and cached thoughts


def thoughts_key(code: str) -> str:
    return f"{code} thoughts"


class Place(NamedTuple):
    epoch: int = 0
    block: int = 0
    batch: int = 0


class Padding(NamedTuple):
    """In place of a vocabulary, for a side that gets no control tokens."""

    pad: int


class Side:
    """Sentences of one language, end to end."""

    def __init__(self, sentences: Sequence[list[int]], vocabulary: Vocabulary | Padding) -> None:
        framed = sentences
        if isinstance(vocabulary, Vocabulary):
            framed = [[vocabulary.start, *ids, vocabulary.end] for ids in sentences]
        self.lengths = np.array(list(map(len, framed)), np.int64)
        self._starts = self.lengths.cumsum() - self.lengths
        self._ids, self._pad = np.fromiter(chain.from_iterable(framed), np.int32), vocabulary.pad

    def padded(self, rows: Rows, length: int = 0) -> Rows:
        places = np.arange(length or self.lengths[rows].max())
        ids = self._ids.take(self._starts[rows, None] + places, mode="clip")
        return np.where(places < self.lengths[rows, None], ids, self._pad).astype(np.int64)


Think = Callable[[dict[str, Side]], Arrays]  # a block's thoughts, from frozen encoders
Block = tuple[dict[str, Side], Arrays]


@dataclass
class Stream:
    """Text is tokenized a block at a time, when its turn comes, so a large corpus starts at once.

    A block's texts are fixed; the order of the blocks, and the batches in each, are new in every epoch.
    So are the lessons, if they are varied.
    """

    count: int
    teach: Callable[[Iterable[int], np.random.Generator], list[Lesson]]  # the lessons of these texts
    vocabularies: Mapping[str, Vocabulary | Padding]  # of a lesson's sides, in order
    batch: int
    seed: int
    longest: int = 0  # If not 0, lengths are rounded up to a few buckets, but no further than this.
    think: Think | None = None
    is_varied: bool = False
    is_even: bool = False  # whether each batch has as many pieces as `batch` sentences of the usual length
    workers: int = 0  # processes that prepare blocks ahead
    place: Place = field(default_factory=Place)

    def __post_init__(self) -> None:
        order = np.random.default_rng([self.seed, 0]).permutation(self.count)
        self.blocks = np.array_split(
            order, -(-self.count // max(BLOCK, (24 if self.is_even else 8) * self.batch))
        )
        self._kept = (BLOCKS_OF_THOUGHTS_KEPT if self.think else BLOCKS_KEPT) * BLOCK // len(self.blocks[0])
        self._block = lru_cache(max(1, self._kept))(self._prepare)
        self._batches = lru_cache(1)(self._cut)
        self._coming: Iterator[Block] | None = None

    def rebatched(self, batch: int) -> "Stream":
        """From the beginning, in batches of another size, with the blocks that are already prepared."""
        other = copy(self)
        other.batch, other.place, other._batches = batch, Place(), lru_cache(1)(other._cut)
        return other

    def warm(self, progress: Callable[[int, int], None]) -> None:
        """Compute the thoughts now, if they fit in memory."""
        if self.think and len(self.blocks) <= self._kept:
            for index in range(len(self.blocks)):
                progress(sum(map(len, self.blocks[:index])), self.count)
                self._block(index)

    def __next__(self) -> Arrays:
        for _ in range(2 * len(self.blocks)):  # the rest of this epoch, and all of the next
            epoch, position, number = self.place
            (sides, thoughts), batches = self._batches(epoch, position)
            if number < len(batches):
                self.place = Place(epoch, position, number + 1)
                rows, length = batches[number]
                ids = {code: side.padded(rows, length) for code, side in sides.items()}
                return ids | {key: cached[rows] for key, cached in thoughts.items()}
            self.place = Place(epoch + (position + 1) // len(self.blocks), (position + 1) % len(self.blocks))
        raise BalmError("The corpus holds no sentence that this model can read and write.")

    def _prepare(self, index: int, epoch: int = 0) -> Block:
        lessons = self.teach(self.blocks[index].tolist(), np.random.default_rng([self.seed, 1, index, epoch]))
        sides = {
            code: Side([lesson[number] for lesson in lessons], vocabulary)
            for number, (code, vocabulary) in enumerate(self.vocabularies.items())
        }
        return sides, self.think(sides) if self.think and lessons else {}

    def _numbered(self, number: int) -> Block:
        """The blocks are counted through all epochs."""
        epoch, position = divmod(number, len(self.blocks))
        index = int(np.random.default_rng([self.seed, 2, epoch]).permutation(len(self.blocks))[position])
        return self._prepare(index, epoch) if self.is_varied else self._block(index)

    def _cut(self, epoch: int, position: int) -> tuple[Block, list[tuple[Rows, int]]]:
        """The block at a position, and its batches: their rows, and their length if it is fixed."""
        number = epoch * len(self.blocks) + position
        if self.workers and self._coming is None:
            self._coming = ahead(self.workers, self._numbered, number)
        block = self._numbered(number) if self._coming is None else next(self._coming)
        random = np.random.default_rng([self.seed, 3, epoch, position])
        lengths = np.max([side.lengths for side in block[0].values()], axis=0)
        blur = 0.001 if self.is_even else 0.1
        order = np.argsort(-lengths * random.uniform(1 - blur, 1 + blur, len(lengths)))
        batches, start, most = [], 0, self._size(BUCKETS[0])
        while start < len(order):
            # The last batch is filled up from the one before it.
            longest = int(lengths[order[min(start, max(0, len(order) - most)) :]].max())
            length = min(self.longest, next((own for own in BUCKETS if own >= longest), self.longest))
            size = self._size(length or longest)
            batches.append((order[max(0, min(start, len(order) - size)) :][:size], length))
            start += size
        return block, [batches[own] for own in random.permutation(len(batches))]

    def _size(self, length: int) -> int:
        if self.is_even:
            return max(1, self.batch * USUAL_LENGTH // max(length, BUCKETS[0]))
        return max(1, min(self.batch, self.batch * FULL_LENGTH // length))
