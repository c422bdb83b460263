"""Names for a model to practise copying: real ones, and more invented ones than it could learn by heart."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import regex
from faker import Faker
from faker.config import AVAILABLE_LOCALES

NAME = regex.compile(r"\b(?=\p{Latin})\p{Lu}\p{Ll}{2,}\b")
DRAWN = 400  # first names, last names and towns from each locale
SPLICED, DOUBLE, HYPHENATED, ACRONYM = 0.4, 0.15, 0.03, 0.04  # shares of the names


@lru_cache(1)
def real_names(seed: int) -> list[str]:
    found: set[str] = set()
    for locale in AVAILABLE_LOCALES:
        with warnings.catch_warnings(action="ignore"):  # Some locales are deprecated.
            faker = Faker(locale)
        faker.seed_instance(seed)
        towns = [] if locale == "it_IT" else [faker.city]  # Italy's come from a set, in no fixed order.
        for make in (faker.first_name, faker.last_name, *towns):
            found.update(NAME.findall(" ".join(make() for _ in range(DRAWN))))
    return sorted(found)


@dataclass(frozen=True)
class Names:
    real: list[str]
    words: list[str]  # of the target language, since many names are made of them

    @classmethod
    def of(cls, words: Iterable[str], seed: int) -> Self:
        return cls(real_names(seed), sorted({word.title() for word in words if word.isalpha()}))

    def __call__(self, random: np.random.Generator) -> str:
        name, kind = self._word(random), random.random()
        if kind < ACRONYM:
            return name[: random.integers(2, 5)].upper()
        if kind > 1 - DOUBLE - HYPHENATED:
            return f"{name}{'-' if kind > 1 - HYPHENATED else ' '}{self._word(random)}"
        return name

    def _word(self, random: np.random.Generator) -> str:
        if random.random() > SPLICED:
            return pick(self.real, random)
        head, tail = (
            pick(self.words if self.words and random.random() < 0.4 else self.real, random) for _ in "12"
        )
        return head[: random.integers(2, 6)] + tail[-random.integers(2, 6) :].lower()


def pick(texts: list[str], random: np.random.Generator) -> str:
    return texts[random.integers(len(texts))]
