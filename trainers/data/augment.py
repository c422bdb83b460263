"""More text from the same: other names and numbers, rare words, and the source as typed in a hurry."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import regex

from trainers.data.material import Sides
from trainers.data.names import NAME, Names, pick

Row = tuple[str, ...]
_NUMBER = regex.compile(r"(?<![\w.,:])\d\d(?![\w:]|[.,]\d|\. \w)")  # Longer ones are carried by stand-ins.
_WORD = regex.compile(r"\w[\w'’-]*")
_UMLAUT = "\u0308"
COUNTED = 200_000  # texts in which names and words are looked for
SHARED = 0.7  # the share of a name's pairs that have it on both sides
COMMON = 100  # pairs; a name in so many is one, even if it is also a word
COPIES, UNVARIED = 2, 0.3  # of a pair with a name: how many have other names, and how often it is kept too
MOST_SALT = 0.2  # the greatest share of a sentence's words that is changed
HARD = 12  # words; a shorter sentence is easy to echo, and is seldom practised


def _some(texts: Sequence[str]) -> Sequence[str]:
    return texts[:: 1 + len(texts) // COUNTED]


def word_list(texts: Sequence[str]) -> list[str]:
    """Each word once, so that a draw from it is mostly a rare word."""
    return sorted(set(_WORD.findall(" ".join(_some(texts)))))


@dataclass(frozen=True)
class Varier:
    """A corpus with one Tom in every fourth line would teach a model that all names are Tom."""

    swapped: frozenset[str]
    names: Names

    @classmethod
    def of(cls, pairs: Sides, names: Names) -> Self:
        """A name is a capitalised word that mostly stands on both sides, and is no word in small letters."""
        either: Counter[str] = Counter()
        both: Counter[str] = Counter()
        sides = [_some(side) for side in pairs.values()]
        for row in zip(*sides, strict=True):
            one, other = (set(NAME.findall(text)) for text in row)
            either.update(one | other)
            both.update(one & other)
        plain = {word for side in sides for word in word_list(side)}
        found = (word for word, count in both.items() if count >= SHARED * either[word])
        return cls(frozenset(w for w in found if both[w] > COMMON or w.lower() not in plain), names)

    def __call__(self, row: Row, random: np.random.Generator) -> Iterator[Row]:
        names, numbers = (
            set.intersection(*(set(own.findall(text)) for text in row)) for own in (NAME, _NUMBER)
        )
        names &= self.swapped
        if not (names or numbers) or random.random() < UNVARIED:
            yield row
        for _ in range(COPIES if names else bool(numbers)):
            swaps = {old: self.names(random) for old in sorted(names)}
            swaps |= {old: str(random.integers(10, 100)) for old in sorted(numbers)}
            yield tuple(_swapped(text, swaps) for text in row)


def _swapped(text: str, swaps: dict[str, str]) -> str:
    return regex.sub(r"\w+", lambda word: swaps.get(word[0], word[0]), text)


@dataclass(frozen=True)
class Salter:
    """An autoencoder that can guess its text learns to guess. Salted text has to be read."""

    words: list[str]
    names: Names
    is_choosy: bool = False  # whether there is text to spare

    def __call__(self, row: Row, random: np.random.Generator) -> Iterator[Row]:
        words = row[0].split()
        if len(words) < random.uniform(0, HARD) and self.is_choosy:
            return
        for _ in range(random.binomial(len(words), MOST_SALT * random.random())):
            place, kind = random.integers(len(words)), random.random()
            if kind < 0.2:
                words.insert(random.integers(len(words)), words.pop(place))
                continue
            new = self.names(random) if kind > 0.85 or not self.words else pick(self.words, random)
            if random.random() < 0.3:
                words.insert(place, new)
            else:
                words[place] = _WORD.sub(new, words[place], 1)
        yield (" ".join(words),)


def casual(row: Row, random: np.random.Generator) -> Iterator[Row]:
    """The source in small letters, without its punctuation, or without its diacritics: ue for ü."""
    source, (lower, bare, plain) = row[0], random.random(3) < 0.5
    if plain:
        source = regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", source).replace(_UMLAUT, "e")).replace(
            "ß", "ss"
        )
    if bare:
        source = regex.sub(r",(?= )|\.$", "", source)
    yield source.lower() if lower or source == row[0] else source, *row[1:]
