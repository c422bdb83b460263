"""Reasons to distrust an output that no other hypothesis would cure."""

import math

from balm_core.phrases import quoted
from balm_core.results import Flag, Trouble, Word
from balm_core.search import Hypothesis
from balm_core.text.checks.base import FEW_WORDS, Check, copied_as_names
from balm_core.text.parts import Part

UNSURE = 0.5  # mean probability of a piece below which an output is flagged


class Doubts(Check):
    def __call__(self, part: Part, hypothesis: Hypothesis, words: list[Word]) -> list[Flag]:
        flags = []
        placeholders = part.protected.placeholders
        if unknown := [p.original for p in placeholders if p.unknown]:
            flags.append(
                Flag(Trouble.UNKNOWN, f"Copied, because the model cannot read it: {quoted(unknown)}.")
            )
        flags += copied_as_names(part.protected.names)
        if not part.ids:
            if not part.protected.text and not placeholders and part.source:
                flags.append(
                    Flag(Trouble.LENGTH, f"{quoted([part.source])} is too long for a word; it was copied.")
                )
            return flags
        if placed := [
            p.original
            for p in placeholders
            if not (p.stand_in or p.decoration or p.unknown) and 0 < p.place < 1
        ]:
            flags.append(Flag(Trouble.PLACED, f"Copied, perhaps to the wrong place: {quoted(placed)}."))
        if self._looks_foreign(part, words):
            codes = (self.source, self.config.other(self.source))
            own, other = (self.config.languages[code].writing.name for code in codes)
            flags.append(Flag(Trouble.LANGUAGE, f"This does not look like {own}; it may be {other}."))
        elif math.exp(hypothesis.score) < UNSURE:
            flags.append(Flag(Trouble.UNSURE, "The model is unsure of this translation."))
        return flags

    def _looks_foreign(self, part: Part, words: list[Word]) -> bool:
        """Text takes fewest pieces in its own language's vocabulary. In a tie, copied words decide."""
        read = part.protected.text.split()
        if len(read) <= FEW_WORDS:
            return False
        extra = len(part.ids) - sum(map(self.pieces[self.config.other(self.source)].count, read))
        if extra < 0:
            return False
        copied = (text for text, _ in words if text in read and text.islower() and len(text) > 3)
        return extra > 0 or (self.source != self.target and any(copied))
