"""What is certainly wrong with an output, so that another hypothesis is to be preferred."""

from collections import Counter
from difflib import get_close_matches
from operator import ne

import regex

from balm_core.phrases import quoted
from balm_core.results import Flag, Trouble, Word, joined
from balm_core.search import Hypothesis
from balm_core.text.checks.base import Check
from balm_core.text.numbers import is_spelled_out
from balm_core.text.parts import Part
from balm_core.text.patterns import WORD
from balm_core.text.placeholders import find

_NUMBER = regex.compile(r"\d+")
_UNIT = regex.compile(r"(?<=\d)(?<!\b1|\d{4}) (\p{Lu}\p{L}{2,})")
_PUNCTUATION = """.,;:!?"'„“”’()"""
_LONGEST_LOOP = 6  # words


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


def _with_number_mended(part: Part, words: list[Word]) -> list[Word]:
    """If the only number lost is a stand-in, and the only one invented is a digit off, they are the same."""
    if not part.protected.placeholders:
        return words
    read = Counter(_NUMBER.findall(part.protected.text))
    written = Counter(number for word in words for number in _NUMBER.findall(word.text))
    match list((read - written).elements()), list((written - read).elements()):
        case [lost], [added] if (
            len(lost) == len(added) and sum(map(ne, lost, added)) == 1 and added not in read
        ):
            if any(placeholder.stand_in == lost for placeholder in part.protected.placeholders):
                return [
                    word._replace(text=regex.sub(rf"(?<!\d){added}(?!\d)", lost, word.text)) for word in words
                ]
    return words


def _with_name_mended(part: Part, words: list[Word]) -> list[Word]:
    """A new word that is much like a lost stand-in is that stand-in: "Davy" for "David"."""
    for placeholder in part.protected.placeholders:
        if placeholder.stand_in.isalpha() and not find(placeholder, output := joined(words)):
            known = part.protected.text
            new = [
                own for own in WORD.findall(output) if own[0] == placeholder.stand_in[0] and own not in known
            ]
            for attempt in get_close_matches(placeholder.stand_in, new, n=1):
                whole = regex.compile(rf"\b{attempt}\b")
                words = [word._replace(text=whole.sub(placeholder.stand_in, word.text)) for word in words]
    return words


class Faults(Check):
    def __call__(
        self, part: Part, hypothesis: Hypothesis, words: list[Word]
    ) -> tuple[list[Word], list[Flag]]:
        """The words with any loop cut out, and the faults."""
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
        words = _with_name_mended(part, _with_number_mended(part, words))
        output = joined(words)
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
        read, written = (
            Counter(n.lstrip("0") or n for n in _NUMBER.findall(text)) for text in (source, output)
        )
        lost = [n for n in read - written if not is_spelled_out(n, output, self.target)]
        added = [n for n in written - read if n != "00" and not is_spelled_out(n, source, self.source)]
        return [
            Flag(Trouble.NUMBER, message.format(quoted(numbers)))
            for numbers, message in (
                (lost, "The translation lacks the number {}."),
                (added, "The source does not have the number {}."),
                (units, "The translation lacks the unit {}."),
            )
            if numbers
        ]
