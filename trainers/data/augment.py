"""More pairs from the same ones: other names and numbers, and the source as people type it in a hurry."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import regex
from faker import Faker
from faker.config import AVAILABLE_LOCALES

from trainers.data.material import Sides

Row = tuple[str, ...]
_NAME = regex.compile(r"\b\p{Lu}\p{Ll}{2,}\b")
_NUMBER = regex.compile(r"(?<![\w.,:])\d\d(?![\w:]|[.,]\d|\. \w)")  # Longer ones are carried by stand-ins.
_UMLAUT = "\u0308"
COUNTED = 50_000  # pairs in which common names are looked for
INVENTED = 3000


@dataclass(frozen=True)
class Varier:
    """A corpus with one Tom in every fourth line would teach a model that all names are Tom."""

    common: frozenset[str]
    names: list[str]

    @classmethod
    def of(cls, pairs: Sides, seed: int) -> Self:
        """A name is a capitalised word that nearly always stands on both sides."""
        sides = [side[:: 1 + len(side) // COUNTED] for side in pairs.values()]
        first, second = ([set(_NAME.findall(text)) for text in side] for side in sides)
        either = Counter(word for one, other in zip(first, second, strict=True) for word in one | other)
        both = Counter(word for one, other in zip(first, second, strict=True) for word in one & other)
        common = [word for word, count in both.most_common(20) if count >= max(5, 0.8 * either[word])]
        locales = [own for own in sorted(AVAILABLE_LOCALES) if own.partition("_")[0] in pairs] or ["en_US"]
        fakers = [Faker(locale) for locale in locales]
        for faker in fakers:
            faker.seed_instance(seed)
        made = (
            make()
            for faker in fakers
            for make in (faker.first_name, faker.last_name)
            for _ in range(INVENTED // len(fakers))
        )
        return cls(frozenset(common), sorted({name for name in made if _NAME.fullmatch(name)}))

    def __call__(self, row: Row, random: np.random.Generator) -> Iterator[Row]:
        """The row, and a varied one if it has a common name or a number."""
        yield row
        names, numbers = (
            set.intersection(*(set(own.findall(text)) for text in row)) for own in (_NAME, _NUMBER)
        )
        swaps = {
            old: self.names[random.integers(len(self.names))]
            for old in sorted(names & self.common)
            if self.names
        }
        swaps |= {old: str(random.integers(10, 100)) for old in sorted(numbers)}
        if swaps:
            yield tuple(regex.sub(r"\w+", lambda word: swaps.get(word[0], word[0]), text) for text in row)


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
