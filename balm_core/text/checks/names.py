"""Names that the model garbles. Its attempt at a name stands in for the name, which is put back as typed.

Only the model can tell a name from a noun: for a name it spells out a capitalised word, and is unsure how
that goes on. Of a word that it knows, such as "Commissioner", only the first piece can be in doubt.
"""

import math
from difflib import SequenceMatcher

import regex

from balm_core.results import Flag, Word, joined
from balm_core.search import Hypothesis
from balm_core.text.checks.base import FEW_WORDS, LEARNT, Check, copied_as_names
from balm_core.text.parts import Part
from balm_core.text.patterns import TITLE, WORD

SHAKY = math.log(LEARNT)  # of a piece inside a word
ALIKE = 0.3  # the share of their letters that an attempt and its name have in common, in order

_OWNING = regex.compile(rf"(?P<word>{WORD.pattern})(?P<mark>['’]s\b)?")


class Names(Check):
    def __call__(
        self, part: Part, hypothesis: Hypothesis, words: list[Word]
    ) -> tuple[list[Word], list[Flag]]:
        """The words with each garbled name put right, and a warning if anything may be no name after all."""
        source, names = part.protected.text, []
        for attempt in self._attempts(hypothesis):
            if name := self._meant(attempt, part, words):
                words = [word._replace(text=_put_back(name, attempt, word.text, source)) for word in words]
                names.append(name)
        if len(words) <= FEW_WORDS and (read := WORD.findall(source)) == WORD.findall(joined(words)):
            names += [word for word in read if self.pieces[self.source].count(word) > 1]
        return words, copied_as_names(names)

    def _attempts(self, hypothesis: Hypothesis) -> list[str]:
        spell = self.pieces[self.target].spell_alone
        shaky = [
            place
            for place, log_prob in enumerate(hypothesis.log_probs[1 : len(hypothesis.ids)], 1)
            if log_prob < SHAKY and spell(hypothesis.ids[place]).isalpha()
        ]
        if not shaky:
            return []
        spelled = self.pieces[self.target].spell(hypothesis.ids)
        starts = [len("".join(spelled[:place])) for place in shaky]
        return [
            word[0]
            for word in WORD.finditer("".join(spelled))
            if word[0][0].isupper() and any(word.start() < start < word.end() for start in starts)
        ]

    def _meant(self, attempt: str, part: Part, words: list[Word]) -> str:
        """The likest of the source's capitalised words that are missing, and are not one common piece."""
        read, written = WORD.findall(TITLE.sub("", part.protected.text)), WORD.findall(joined(words))
        if attempt in read or attempt not in written or self.pieces[self.target].count(attempt) < 2:
            return ""
        there, count = set(map(str.lower, written)), self.pieces[self.source].count
        there.update(own.stand_in.lower() for own in part.protected.placeholders)
        missing = [own for own in read if own[0].isupper() and own.lower() not in there and count(own) > 1]
        alike = {own: SequenceMatcher(None, attempt.lower(), own.lower()).ratio() for own in missing}
        return max((own for own in alike if alike[own] >= ALIKE), key=alike.__getitem__, default="")


def _put_back(name: str, attempt: str, text: str, source: str) -> str:
    """Where the output has a possessive ending, the name's own last s was one: "Olafs", but not "Klaus'"."""

    def written(match: regex.Match[str]) -> str:
        if match["word"] != attempt:
            return match[0]
        is_ending = match["mark"] and f"{name}'" not in source and f"{name}’" not in source
        return (name.removesuffix("s") if is_ending else name) + (match["mark"] or "")

    return _OWNING.sub(written, text) if attempt in text else text
