"""What can go wrong with one part's output, each as a warning in plain words."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

import regex

from balm_core.config import ModelConfig
from balm_core.results import Flag, Trouble, Word
from balm_core.search import Hypothesis
from balm_core.text.numbers import is_spelled_out
from balm_core.text.parts import Part, words_of
from balm_core.text.patterns import WORD
from balm_core.text.placeholders import find
from balm_core.text.tokenizer import Pieces

# Set on the starter's validation sets; docs/results.md says what they catch.
UNSURE = 0.5  # mean probability of a piece below which an output is flagged
SHAKY_NAME = 0.7  # probability below which a name that the source does not have may be a garbled one
SHAKY_PIECE = 0.04  # The more pieces a source word has, the less doubt in the output makes it a suspect.
LOST = 1e-3  # probability, given the output, below which a source word counts as lost
FEW_WORDS = 3  # Without a sentence around them, so few words are often misread with confidence.

_NUMBER = regex.compile(r"\d+")
_NUMBER_OR_ACRONYM = regex.compile(r"\d|\p{Lu}{2}")
_UNIT = regex.compile(r"(?<=\d)(?<!\b1|\d{4}) (\p{Lu}\p{L}{2,})")
_PUNCTUATION = """.,;:!?"'„“”’()"""
_LONGEST_LOOP = 6  # words


def quoted(texts: Iterable[str]) -> str:
    shown = [f"“{text[:40]}…”" if len(text) > 60 else f"“{text}”" for text in dict.fromkeys(texts)]
    return ", ".join(shown[:8]) + (f" and {len(shown) - 8} more" if len(shown) > 8 else "")


def longest_repeat(words: list[str]) -> tuple[int, int, int]:
    """The phrase that is said most often in a row: (times, its first word, its length)."""
    keys = [word.strip(_PUNCTUATION).lower() for word in words]
    best = (1, 0, 0)
    if len(keys) - len(set(keys)) < 2:
        return best
    for length in range(1, min(_LONGEST_LOOP, len(keys) // 2) + 1):
        run = 0
        for index in range(length, len(keys)):
            run = run + 1 if keys[index] == keys[index - length] else 0
            times = run // length + 1
            # A word or two said twice is ordinary language.
            if times > best[0] and (times > 2 or length > 2):
                best = (times, index + 1 - times * length, length)
    return best


@dataclass(frozen=True)
class Checks:
    """The checks of one direction. They read what the model read and wrote, stand-ins and all."""

    config: ModelConfig
    pieces: dict[str, Pieces]
    source: str
    target: str

    def faults(self, part: Part, hypothesis: Hypothesis, words: list[Word]) -> tuple[list[Word], list[Flag]]:
        """What is certainly wrong, so that another hypothesis is preferred. A loop is also cut out."""
        flags = []
        if not hypothesis.ended:
            flags.append(Flag(Trouble.LENGTH, "The translation reached its length limit and may be cut off."))
        texts = [word.text for word in words]
        times, start, length = longest_repeat(texts)
        wanted = longest_repeat(part.protected.text.split())[0]
        if times > wanted:
            phrase = " ".join(texts[start : start + length]).strip(_PUNCTUATION)
            flags.append(Flag(Trouble.LOOP, f"The model got stuck on “{phrase}”; the repeats were removed."))
            words = words[:start] + words[start + (times - wanted) * length :]
        elif times < wanted > 2:
            flags.append(
                Flag(Trouble.LOOP, f"The source says something {wanted} times; the translation does not.")
            )
        output = " ".join([word.text for word in words])
        return words, flags + self._placeholder_faults(part, output) + self._number_faults(part, output)

    def _placeholder_faults(self, part: Part, output: str) -> list[Flag]:
        flags = []
        for placeholder in part.protected.placeholders:
            if placeholder.stand_in and (times := len(find(placeholder, output))) != 1:
                kind = Trouble.NUMBER if placeholder.stand_in[0].isdigit() else Trouble.PLACED
                what = "repeated" if times else "lost"
                ending = "." if times else "; it was put back, perhaps in the wrong place."
                flags.append(Flag(kind, f"The model {what} {quoted([placeholder.original])}{ending}"))
        return flags

    def _number_faults(self, part: Part, output: str) -> list[Flag]:
        source = part.protected.text
        if not (_NUMBER.search(source) or _NUMBER.search(output)):
            return []
        # A word after a number that the target language has too is a unit or a currency.
        count, lower = self.pieces[self.target].count, output.lower()
        units = [u for u in _UNIT.findall(source) if count(u.lower()) == 1 and u.lower()[:4] not in lower]
        for placeholder in part.protected.placeholders:
            for match in reversed(find(placeholder, output)):
                output = f"{output[: match.start()]} {output[match.end() :]}"
            source = source.replace(placeholder.stand_in, " ") if placeholder.stand_in else source
        read, written = (Counter(str(int(n)) for n in _NUMBER.findall(text)) for text in (source, output))
        lost = [n for n in read - written if not is_spelled_out(n, output, self.target)]
        added = [n for n in written - read if int(n) and not is_spelled_out(n, source, self.source)]
        return [
            Flag(Trouble.NUMBER, message.format(quoted(numbers)))
            for numbers, message in (
                (lost, "The translation lacks the number {}."),
                (added, "The source does not have the number {}."),
                (units, "The translation lacks the unit {}."),
            )
            if numbers
        ]

    def doubts(self, part: Part, hypothesis: Hypothesis, words: list[Word]) -> list[Flag]:
        """What holds for the part whichever hypothesis is chosen, and the model's own doubt."""
        flags = []
        placeholders = part.protected.placeholders
        if unknown := [p.original for p in placeholders if p.unknown]:
            flags.append(
                Flag(Trouble.UNKNOWN, f"Copied, because the model cannot read it: {quoted(unknown)}.")
            )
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
        extra = len(part.ids) - sum(map(self.pieces[self.config.other(self.source)].count, read))
        if len(read) <= FEW_WORDS or extra < 0:
            return False
        copied = (text for text, _ in words if text in read and text.islower() and len(text) > 3)
        return extra > 0 or (self.source != self.target and any(copied))

    def suspects(self, part: Part, words: list[Word]) -> set[str]:
        """Source words that may be lost names, or are otherwise worth the cost of translating back."""
        source = part.protected.text
        read = WORD.findall(source)
        written = set(WORD.findall(" ".join([word.text for word in words]).lower()))
        written.update(placeholder.stand_in.lower() for placeholder in part.protected.placeholders)
        absent = {word for word in read if word.lower() not in written}
        if len(read) <= FEW_WORDS:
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

    def lost_words(
        self, part: Part, suspects: set[str], words: list[Word], way_back: Hypothesis | None
    ) -> list[Flag]:
        """`way_back` is the source as scored from the output, if the model can translate back."""
        if way_back is None:
            lost = sorted(word for word in suspects if self.pieces[self.source].count(word) > 1)
        else:
            scored = words_of(self.pieces[self.source].spell(way_back.ids), way_back.log_probs)
            lost = [w for text, p in scored if p < LOST for w in WORD.findall(text) if w in suspects]
        # A name that is only misspelt does come back.
        for name, confidence in self._new_names(words, part.protected.text):
            if confidence < SHAKY_NAME:
                lost += get_close_matches(name, suspects, n=1, cutoff=0.65)
        return (
            [Flag(Trouble.LOST, f"{quoted(lost)} may be lost or changed in the translation.")] if lost else []
        )
