"""Batches of sentences through an encoder, and each layer's states into the measures."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from balm_core.errors import BalmError
from balm_core.geometry.census import Census
from balm_core.geometry.encoders import Encoder
from balm_core.geometry.measures import AvgSim, IntraSim, SelfSim
from balm_core.geometry.records import COSINE_EDGES, Layer, Unit
from balm_core.geometry.splitting import Sentence, Splitter

BATCH_PIECES = 1024


class Entry(NamedTuple):
    text: str
    copies: int
    sentence: Sentence


def batches(texts: Counter[str], split: Splitter, unit: Unit) -> Iterator[list[Entry]]:
    """A batch's sentences have the same number of pieces, so nothing is padded or masked."""
    waiting: dict[int, list[Entry]] = defaultdict(list)
    for text, copies in texts.items():
        sentence = split(text, unit)
        if sentence.units:
            length = len(sentence.ids)
            waiting[length].append(Entry(text, copies, sentence))
            if len(waiting[length]) * (length + 2) >= BATCH_PIECES:
                yield waiting.pop(length)
    yield from waiting.values()


class Tally:
    """Holds a sum for each of `words` and the census's sample, for each layer, and nothing else."""

    def __init__(self, encoder: Encoder, census: Census, words: list[str]) -> None:
        self._encoder, self._places = encoder, census.places
        self._rows = {word: row for row, word in enumerate(words)}
        self._measures = [(AvgSim(), SelfSim(len(words), width), IntraSim()) for width in encoder.widths]
        self.samples = [torch.zeros(len(census.sample), width) for width in encoder.widths]

    def add(self, batch: list[Entry]) -> None:
        sentences = [entry.sentence for entry in batch]
        sizes = torch.tensor([size for own in sentences for size in own.sizes])
        lengths = torch.tensor([len(own.units) for own in sentences])
        copies = torch.tensor([entry.copies for entry in batch])
        word_copies, owners = copies.repeat_interleave(lengths), torch.repeat_interleave(sizes)
        rows = torch.tensor([self._rows.get(word, -1) for own in sentences for word in own.units])
        followed = rows >= 0
        sampled, slots = self._sampled(batch)
        states = self._encoder.states([own.ids for own in sentences])
        for vectors, (avg, own, intra), sample in zip(states, self._measures, self.samples, strict=True):
            if len(sizes) < len(vectors):  # A word is the mean of its pieces.
                vectors = vectors.new_zeros(len(sizes), vectors.shape[1]).index_add_(0, owners, vectors)
                vectors /= sizes[:, None]
            if not vectors.sum().isfinite():
                raise BalmError(f"{self._encoder.name} gives numbers that are not finite for this text.")
            avg.add(vectors, word_copies)
            own.add(vectors[followed], rows[followed], word_copies[followed])
            intra.add(vectors, lengths, copies)
            sample[slots] = normalize(vectors[sampled])

    def layers(self) -> tuple[Layer, ...]:
        last = len(self._measures) - 1
        return tuple(
            Layer(number, avg.value, own.value, intra.value, self._encoder.is_projected and number == last)
            for number, (avg, own, intra) in enumerate(self._measures)
        )

    def self_sims(self) -> NDArray[np.float32]:
        return torch.stack([own.values for _, own, _ in self._measures]).numpy()

    def _sampled(self, batch: list[Entry]) -> tuple[list[int], list[int]]:
        """The words of this batch that are in the sample, and where."""
        sampled, slots, start = [], [], 0
        for entry in batch:
            for place, slot in self._places.get(entry.text, ()):
                sampled.append(start + place)
                slots.append(slot)
            start += len(entry.sentence.units)
        return sampled, slots


def cosine_shares(directions: Tensor) -> NDArray[np.float64]:
    """How the cosines of all pairs of unit vectors are spread over the bins; zeros if there is no pair."""
    first, second = torch.triu_indices(len(directions), len(directions), 1)
    cosines = (directions @ directions.T)[first, second].clamp(-1, 1)
    return torch.histc(cosines, len(COSINE_EDGES) - 1, -1, 1).double().numpy() / max(1, len(cosines))
