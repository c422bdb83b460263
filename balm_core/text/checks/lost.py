"""Lost names. German capitalises every noun, so a name cannot be told by its looks.

Instead, a word is lost if the model cannot get it back from the output. Translating back costs most of
what translating did, so it is done only for outputs with a sign of trouble.
"""

from collections.abc import Iterator
from difflib import get_close_matches

import regex

from balm_core.results import Word, joined
from balm_core.search import Hypothesis
from balm_core.text.checks.base import FEW_WORDS, Check
from balm_core.text.parts import Part, words_of
from balm_core.text.patterns import WORD

SHAKY_NAME = 0.7  # probability below which a name that the source does not have may be a garbled one
SHAKY_PIECE = 0.04  # The more pieces a source word has, the less doubt in the output makes it a suspect.
LOST = 1e-3  # probability, given the output, below which a source word counts as lost

_NUMBER_OR_ACRONYM = regex.compile(r"\d|\p{Lu}{2}")


class LostWords(Check):
    def suspects(self, part: Part, words: list[Word]) -> set[str]:
        """Source words that may be lost names, or are otherwise worth the cost of translating back."""
        source = part.protected.text
        read = WORD.findall(source)
        output = joined(words)
        written = set(WORD.findall(output.lower()))
        written.update(placeholder.stand_in.lower() for placeholder in part.protected.placeholders)
        absent = {word for word in read if word.lower() not in written}
        if len(read) <= FEW_WORDS or source.count("(") > output.count("("):
            return {word for word in absent if len(word) > 3}
        absent = {word for word in absent if word[0].isupper()}
        if not absent or _NUMBER_OR_ACRONYM.search(source):
            return absent
        openings = {word[:2] for word in absent}
        if any(p < SHAKY_NAME or name[:2] in openings for name, p in self._new_names(words, source)):
            return absent
        weakest, count = min(word.confidence for word in words), self.pieces[self.source].count
        return absent if any(weakest < SHAKY_PIECE * min(count(word) - 1, 3) for word in absent) else set()

    def _new_names(self, words: list[Word], source: str) -> Iterator[Word]:
        """Output words that the source does not have, and that have no other reason for their capital."""
        rarity = self.pieces[self.target].rarity
        for index, (text, confidence) in enumerate(words):
            match = None if text.islower() else WORD.search(text)
            name = match[0] if match else ""
            if len(name) > 2 and name[0].isupper() and name not in WORD.findall(source):
                lower = rarity(name.lower())
                if index or lower[0] > 1 or rarity(name) < lower:
                    yield Word(name, confidence)

    def confirm(
        self, part: Part, suspects: set[str], words: list[Word], way_back: Hypothesis | None
    ) -> list[str]:
        """Those that are lost. `way_back` is the source as scored from the output, if there is a way back."""
        if way_back is None:
            lost = sorted(word for word in suspects if self.pieces[self.source].count(word) > 1)
        else:
            scored = words_of(self.pieces[self.source].spell(way_back.ids), way_back.log_probs)
            lost = [w for text, p in scored if p < LOST for w in WORD.findall(text) if w in suspects]
        # A name that is only misspelt does come back.
        for name, confidence in self._new_names(words, part.protected.text):
            if confidence < SHAKY_NAME:
                lost += get_close_matches(name, suspects, n=1, cutoff=0.65)
        return lost
