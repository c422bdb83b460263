"""A first pass over the text, without the encoder: which words to follow, and which occurrences to keep."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from balm_core.geometry.records import FEWEST_OCCURRENCES, Unit
from balm_core.geometry.splitting import Splitter

SAMPLED = 1000
REPORT_EVERY = 500  # sentences


@dataclass
class Census:
    """Every count but `work` counts a repeated sentence as often as it occurs."""

    sentences: int = 0
    pieces: int = 0
    unknown: int = 0
    shortened: int = 0
    work: int = 0  # pieces to encode
    counts: Counter[str] = field(default_factory=Counter)
    sample: list[tuple[str, str]] = field(default_factory=list)  # the word and its sentence
    # For a sentence that has some of the sample: which of its words, and their places in the sample.
    places: dict[str, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))

    def frequent(self) -> list[str]:
        return [word for word, count in self.counts.items() if count >= FEWEST_OCCURRENCES]


def take_census(texts: Counter[str], split: Splitter, unit: Unit, report: Callable[[int], None]) -> Census:
    census = Census()
    drawn: list[tuple[float, int, str, str]] = []  # a heap of the occurrences with the highest lots
    for number, (text, copies) in enumerate(texts.items()):
        if number % REPORT_EVERY == 0:
            report(number)
        sentence = split(text, unit)
        if not sentence.units:
            continue
        census.sentences += copies
        census.pieces += copies * len(sentence.ids)
        census.unknown += copies * sum(own == split.unknown for own in sentence.ids)
        census.shortened += copies * sentence.is_shortened
        census.work += len(sentence.ids)
        for word in sentence.units:
            census.counts[word] += copies
        # Each sentence has its own seed, so that by words every encoder is sampled at the same places.
        lots = np.random.default_rng(number).random((len(sentence.units), copies))
        lowest = drawn[0][0] if len(drawn) == SAMPLED else -1
        for place, copy in np.argwhere(lots > lowest).tolist():
            entry = float(lots[place, copy]), place, sentence.units[place], text
            (heapq.heappushpop if len(drawn) == SAMPLED else heapq.heappush)(drawn, entry)
    for slot, (_, place, word, text) in enumerate(sorted(drawn, reverse=True)):
        census.sample.append((word, text))
        census.places[text].append((place, slot))
    return census
