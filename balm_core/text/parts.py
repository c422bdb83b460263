"""From a sentence as typed to the parts that the model reads, and from their outputs back to words."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from statistics import median

import regex

from balm_core.config import LanguageConfig, Writing
from balm_core.results import Word
from balm_core.text.patterns import LITERAL, TAG, WORD
from balm_core.text.placeholders import Protected, protect
from balm_core.text.tokenizer import Pieces

LONGEST_PART = 40  # pieces; past this, one thought loses more than a cut does
MOST_PLACEHOLDERS = 4  # stand-ins in one part
LIST_ITEMS = 6  # A list this long is translated item by item: one thought would muddle it.
CLOSING_MARKS = ".,;:!?"
AS_WRITTEN = "..."  # A model is taught to end a part so where the source's mark must not follow.

_HYPHENATED = regex.compile(r"\b(\p{L}++)[-\u00ad] *\r?\n *(\p{Ll}+)")
_CAPITALS = regex.compile(r"\p{Lu}{2}")
QUOTES = '"„“”«»'
_OPENING = regex.compile(rf"[{QUOTES}(\[\s]*")
_CLOSING = regex.compile(rf"[{QUOTES})\]\s]*$", regex.REVERSE)
_STRAIGHT = str.maketrans(dict.fromkeys(QUOTES, '"'))
_SKIP = rf"(?:{TAG}|{LITERAL})(*SKIP)(*FAIL)"
_COMMA = regex.compile(rf"{_SKIP}|[,;](?:\s+|(?=\p{{L}}))")
# Where to cut, best first.
_CUTS = (
    regex.compile(rf"{_SKIP}|[;:]\s+|(?<!\s)\s++[–—-]\s+"),
    _COMMA,
    regex.compile(rf"{_SKIP}|(?<!\d)\s+|\s+(?!\d)"),
    regex.compile(r"\s+"),
)


@dataclass(frozen=True, slots=True)
class Part:
    source: str
    protected: Protected
    ids: list[int]  # empty if there is nothing for the model to read
    mark: str | None  # the punctuation that follows it; None if the model is to choose


@dataclass(frozen=True, slots=True)
class Plan:
    """A sentence, ready for the model. Quotes and brackets around it wait outside."""

    opening: str
    parts: list[Part]
    closing: str


class Planner:
    def __init__(
        self, source: LanguageConfig, pieces: Pieces, target: Writing, longest: int = LONGEST_PART
    ) -> None:
        self._pieces = pieces
        self._writings = source.writing, target
        self._longest = min(longest, source.longest_input)

    def plan(self, sentence: str) -> Plan:
        if "\n" in sentence:
            sentence = _HYPHENATED.sub(self._rejoined, sentence)
        opening, body, closing = _peel(sentence)
        # A greeting or a lead-in ends in a mark that the model would turn into a full stop.
        body, mark = (body[:-1], body[-1]) if body[-1] in ",;:" else (body, None)
        return Plan(opening, [part for item in _items(body, mark) for part in self._parts(*item)], closing)

    def part(self, text: str, mark: str | None, names: Collection[str] = ()) -> Part:
        """The text as one part, with stand-ins for these names too."""
        protected = protect(text, self._pieces, *self._writings, names)
        if _CAPITALS.search(protected.text):
            protected = replace(protected, text=usual_case(protected.text, self._pieces))
        return Part(text, protected, self._pieces.split(protected.text) if protected.has_words else [], mark)

    def _rejoined(self, halves: regex.Match[str]) -> str:
        """A word broken at the end of a line, unless its second half is a common word by itself."""
        count, (left, right) = self._pieces.count, halves.groups()
        return left + right if count(right) > 1 or count(left + right) <= count(left) else halves[0]

    def _parts(self, text: str, mark: str | None) -> list[Part]:
        """Halve the text until each part fits into a thought."""
        if len(text) < 40 * self._longest or not (cut := _best_cut(text)):
            part = self.part(text, mark)
            stand_ins = sum(bool(placeholder.stand_in) for placeholder in part.protected.placeholders)
            if len(part.ids) <= self._longest and (stand_ins <= MOST_PLACEHOLDERS or not part.ids):
                return [part]
            if not (cut := _best_cut(text)):  # One enormous word, which is no word.
                return [Part(text, Protected("", has_words=False), [], mark)]
        return self._parts(text[: cut.start()], cut[0].rstrip()) + self._parts(text[cut.end() :], mark)


def usual_case(text: str, pieces: Pieces) -> str:
    """Words in capitals, in the form that the tokenizer knows best. Acronyms stay as they are."""
    all_capitals = text.isupper() and " " in text

    def usual(match: regex.Match[str]) -> str:
        word, lower = match[0], match[0].lower()
        if not word.isupper():
            return word
        forms = [form for own in (lower, lower.replace("ss", "ß")) for form in (own, own.capitalize())]
        form = min([*forms, word], key=pieces.rarity)
        if not (all_capitals or (len(word) > 3 and 2 * pieces.count(form) <= pieces.count(word))):
            return word
        return form[0].upper() + form[1:] if match.start() == 0 else form

    return WORD.sub(usual, text)


def _items(text: str, mark: str | None) -> list[tuple[str, str | None]]:
    """The items of a long list, each with the mark after it; any other text is one item."""
    if text.count(",") + text.count(";") >= LIST_ITEMS - 1:
        cuts = list(_COMMA.finditer(text))
        starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
        items = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        if len(items) >= LIST_ITEMS and median(len(item.split()) for item in items) <= 2:
            return list(zip(items, [*(cut[0].rstrip() for cut in cuts), mark], strict=True))
    return [(text, mark)]


def _peel(sentence: str) -> tuple[str, str, str]:
    """Take off the quotes and brackets at the ends that have no partner in between."""
    if sentence[0].isalnum() and sentence[-1] in ".!?":
        return "", sentence, ""
    opening, closing = _OPENING.match(sentence), _CLOSING.search(sentence)
    assert opening and closing
    inner = sentence[opening.end() : closing.start()]
    if sum(map(inner.count, QUOTES)) % 2 or any(inner.count(a) != inner.count(b) for a, b in ("()", "[]")):
        return "", sentence, ""
    first, last = ("".join(end[0].split()).translate(_STRAIGHT) for end in (opening, closing))
    return first, inner, last


def _best_cut(text: str) -> regex.Match[str] | None:
    """The best kind of cut that is not too near an end, and of those the one nearest the middle."""

    def off_centre(cut: regex.Match[str]) -> float:
        return abs(cut.start() / len(text) - 0.5)

    for pattern in _CUTS:
        cut = min(pattern.finditer(text), key=off_centre, default=None)
        if cut and (off_centre(cut) < 0.35 or pattern is _CUTS[-1]):
            return cut
    return None


def words_of(spelled: list[str], log_probs: list[float]) -> list[Word]:
    """Group spelled pieces into words."""
    texts: list[str] = []
    least: list[float] = []
    for piece, log_prob in zip(spelled, log_probs, strict=False):
        if piece[:1] == " " or not texts:
            texts.append(piece)
            least.append(log_prob)
        else:
            texts[-1] += piece
            least[-1] = min(least[-1], log_prob)
    return [Word(text.strip(), math.exp(low)) for text, low in zip(texts, least, strict=True) if text.strip()]


def fit_in(words: list[Word], part: Part, is_first: bool, target: Pieces) -> tuple[list[Word], str | None]:
    """The model writes each part as a whole sentence. Undo its capital and its full stop at the cuts.

    Returns the words, and the mark that is to follow them.
    """
    words = list(words)
    first = WORD.match(words[0].text) if words and part.ids and not is_first else None
    capital = first[0] if first and len(first[0]) > 1 and first[0].istitle() else ""
    if capital not in part.protected.text and target.rarity(capital.lower()) < target.rarity(capital):
        words[0] = words[0]._replace(text=words[0].text[0].lower() + words[0].text[1:])
    if words and part.ids and part.mark is not None:
        last = words[-1].text
        as_written = last.endswith(AS_WRITTEN) and not part.source.endswith((AS_WRITTEN, "…"))
        bare = last.removesuffix(AS_WRITTEN) if as_written else last.rstrip(CLOSING_MARKS)
        words[-1] = words[-1]._replace(text=bare or last)
        if as_written:
            return words, None
    return words, part.mark
