"""Names that the model loses outright. Such a part is read a second time, with stand-ins for its names.

A word's looks are weighed in nats, to which is added how much its spelling surprises the source's decoder.
The weights were set on the validation sets.
"""

from collections.abc import Iterator
from itertools import accumulate
from statistics import fmean

import regex

from balm_core.results import Word, joined
from balm_core.search import Hypothesis
from balm_core.text.checks.base import LEARNT, Check
from balm_core.text.parts import Part
from balm_core.text.patterns import TITLE, WORD

POSSIBLE, LIKELY = -6.0, -3.0  # by its looks alone
NAME = 3.0  # with the surprise
A_PIECE, A_LETTER, SPELT_OUT = 3.0, -1 / 3, -6.0
AFTER_ARTICLE, AFTER_CAPITAL, AFTER_TITLE = -2.0, 4.0, 7.0

_CAPITALISED = regex.compile(rf"(?<![\p{{L}}\p{{M}}])(?!{TITLE.pattern})\p{{Lu}}[\p{{L}}\p{{M}}]+")
_UMLAUTS = {"ae": "ä", "oe": "ö", "ue": "ü", "Ae": "Ä", "Oe": "Ö", "Ue": "Ü", "ss": "ß"}
_SPELT_OUT = regex.compile("|".join(_UMLAUTS))
_ARTICLE = r"(?i:die|das|de[mnrs]|[kmsd]?ein|ihr|unser|[ia]m|zu[mr]|vom|beim)"
_INFLECTED = r"(?:\p{Ll}|Ein|Dies)\p{Ll}*e[mnrs]?"
# By the languages in which every noun has a capital.
_BEFORE_NOUN = {"de": regex.compile(rf"\b(?:{_ARTICLE}|{_INFLECTED}) $", regex.REVERSE)}
_CAPITAL = regex.compile(r"\S \p{Lu}\p{L}+ $", regex.REVERSE)
_TITLE = regex.compile(rf"{TITLE.pattern} $", regex.REVERSE)


class Carrying(Check):
    def candidates(self, part: Part, least: float = POSSIBLE) -> set[str]:
        return {word[0] for word, looks in self._looks(part.protected.text) if looks >= least}

    def suspects(self, part: Part, words: list[Word]) -> set[str]:
        """Likely names that the output lacks, which are worth the cost of translating back."""
        return (
            self.candidates(part, LIKELY) - set(WORD.findall(joined(words))) if _is_unsure(words) else set()
        )

    def names(self, part: Part, words: list[Word], lost: list[str], way_back: Hypothesis) -> set[str]:
        """If a name is lost: that one, and those that came through, which a second reading might lose."""
        if not _is_unsure(words):
            return set()
        spelled = self.pieces[self.source].spell(way_back.ids)
        starts = list(zip(accumulate(map(len, spelled), initial=0), way_back.log_probs, strict=False))
        names = set()
        for word, looks in self._looks("".join(spelled)):
            inside = [log_prob for start, log_prob in starts if word.start() < start < word.end()]
            if word[0] in lost and inside and looks >= POSSIBLE and looks - fmean(inside) >= NAME:
                names.add(word[0])
        return names and names | self.candidates(part) & set(WORD.findall(joined(words)))

    def was_translated(self, first: list[Word], second: list[Word]) -> bool:
        """Whether the stand-ins only took the place of words that the model was sure of."""
        kept = set(WORD.findall(joined(second).lower()))
        gone = [word for word in first if not kept.issuperset(WORD.findall(word.text.lower()))]
        return bool(gone) and not _is_unsure(gone)

    def _looks(self, text: str) -> Iterator[tuple[regex.Match[str], float]]:
        """A language's own words take fewer pieces in its vocabulary than in the other's. Names do not."""
        own, other = self.pieces[self.source].count, self.pieces[self.target].count
        for word in _CAPITALISED.finditer(text):
            pieces = own(word[0]) if word.start() else min(own(word[0]), own(word[0].lower()))
            if pieces > 1:
                # "Gepaeck" is in many pieces for another reason.
                usual = _SPELT_OUT.sub(lambda pair: _UMLAUTS[pair[0]], word[0])
                looks = SPELT_OUT * (usual != word[0] and own(usual) <= pieces) + A_LETTER * len(word[0])
                yield word, looks + A_PIECE * (pieces - other(word[0])) + self._after(text[: word.start()])

    def _after(self, before: str) -> float:
        if self.source in _BEFORE_NOUN and _BEFORE_NOUN[self.source].match(before):
            return AFTER_ARTICLE
        return AFTER_TITLE if _TITLE.match(before) else AFTER_CAPITAL if _CAPITAL.match(before) else 0.0


def _is_unsure(words: list[Word]) -> bool:
    return min(word.confidence for word in words) < LEARNT
