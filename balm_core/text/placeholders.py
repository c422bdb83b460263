"""Carrying past the model what it would garble: addresses, long numbers, emoji, markup, unknown letters.

The model sees a stand-in that it copies well, a short name or a short number, and the original is put
where the stand-in comes out. What has no place in the grammar is hidden, and put back by position.
"""

import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

import regex

from balm_core.config import Writing
from balm_core.results import Word
from balm_core.text.numbers import localize
from balm_core.text.patterns import EMOJI, LETTER, LITERAL, SMILEY, TAG
from balm_core.text.tokenizer import Pieces

_NAMES = ("Peter", "David", "John", "Paul", "Lisa", "Anna")
_YEARS = ("1998", "1995", "1997", "1996", "2001", "1999", "2004", "2002")
_TIMES = ("2:30", "8:30", "7:30", "6:30", "9:30", "10:30")
_TENS = "85632497"

_PHONE = r"(?:(?<=\+)|\b0)\d+(?:[ /-]\d+)+"
_DIGITS = _PHONE + r"|\d{1,3}(?: \d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,:/–-]\d+)*"
_SIGN = r"(?:[≥≤≈±<>~§] ?|(?<![\w.])[-−+])"
_CODE = r"\b(?=\w*(?:_|\p{L}\d|\d\p{Lu}))\w+(?:[-/.]\d\w*)*"
_UNIT = r"(?:°[CF]|[kcm]?m(?:/[hs])?|[km]?g|m?l|[kMG]?(?:Wh?|Hz)|[kKMGT]B)(?![\w²³-])"  # the same everywhere
_NUMBER = rf"{_SIGN}?(?:\p{{Sc}} ?)?(?P<digits>{_DIGITS})(?: ?(?:\p{{Sc}}|{_UNIT}|°))?"
_FORMULA = r"\b\w++(?: ?[+=×÷^] ?\w++){2,}|\b\d++ ?[+=×÷^] ?\d++\b(?![.,]\d)"
_SYMBOLS = r"(?<!\p{L})\*+|\*+(?!\p{L})|[\p{Sm}\p{Sc}#|\\^]+"  # The model reads these, but drops them.
_SPAN = regex.compile(
    rf"(?P<emoji>{EMOJI}|{SMILEY})|(?P<tag>{TAG})|{LITERAL}|{_FORMULA}|{_CODE}|{_NUMBER}|(?P<tag>{_SYMBOLS})"
)
_BEFORE_MARK = regex.compile(r" (?=[.,!?](?: |$))")
_YEAR, _TIME = regex.compile(r"1[0-9]{3}|20[0-9]{2}"), regex.compile(r"\d\d?:\d\d")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cc}]")
_TOKEN = regex.compile(r"[\p{L}\p{M}\p{No}]+|\S")
_OWNED = regex.compile(r" (?:\p{Ll}{3,}e[mnrs]? )?\p{Lu}")  # a German noun, perhaps after its adjective
_ORDINARY = regex.compile(r"""[\p{L} ,;!?'’"„“”()-]*\.?""")


@dataclass(frozen=True, slots=True)
class Placeholder:
    original: str  # as it is to appear in the output
    stand_in: str  # empty if the model sees nothing of it
    place: float  # the share of the sentence that comes before it
    glue: tuple[bool, bool] = (False, False)  # whether it touches the text before it, and after it
    unknown: bool = False  # it is carried because the model has no pieces for it
    decoration: bool = False  # where exactly it stands does not matter
    is_name: bool = False  # it is carried because the model lost it at the first reading
    may_own: bool = False  # its last s may be a possessive ending, so the stand-in is shown with one


@dataclass(frozen=True, slots=True)
class Protected:
    text: str  # what the model reads
    placeholders: tuple[Placeholder, ...] = ()
    has_words: bool = True  # false if nothing but placeholders and punctuation is left

    @property
    def names(self) -> list[str]:
        return [own.original for own in self.placeholders if own.is_name]


def tidy(text: str) -> str:
    """Composed letters, and no soft hyphens or other invisible characters."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def spaced(text: str) -> str:
    """With one space between words, and none before a mark that ends one."""
    return _BEFORE_MARK.sub("", " ".join(text.split()))


def protect(
    sentence: str, pieces: Pieces, source: Writing, target: Writing, names: Collection[str] = ()
) -> Protected:
    sentence = " ".join(sentence.split())
    if not names and _ORDINARY.fullmatch(sentence) and pieces.knows_all(sentence):
        return Protected(unicodedata.normalize("NFC", sentence), has_words=bool(LETTER.search(sentence)))
    shown: list[str] = []
    placeholders: list[Placeholder] = []
    has_words, seen = False, 0
    for text, kind, digits in _spans(sentence, pieces, names):
        if kind == "text":
            shown.append(text)
            has_words = has_words or bool(LETTER.search(text))
        else:
            taken = {placeholder.stand_in for placeholder in placeholders}
            stand_in = next(
                (s for s in _stand_ins(text, kind, digits) if s not in taken and s not in sentence), ""
            )
            end = seen + len(text)
            before, after = sentence[:seen], sentence[end:]
            glue = (kind != "name" and before[-1:].strip() != "", after[:1].isalnum())
            original = text.replace(digits, localize(digits, source, target)) if digits else text
            place = len(before) / max(1, len(before) + len(after.rstrip(" .!?")))
            unknown = kind in ("letters", "symbol")
            may_own = kind == "name" and bool(stand_in and text.endswith("s") and _OWNED.match(after))
            placeholders.append(
                Placeholder(
                    original, stand_in, place, glue, unknown, kind == "emoji", kind == "name", may_own
                )
            )
            stand_in += "s" * may_own
            shown.append(stand_in if digits else f"{' ' * before[-1:].isalnum()}{stand_in}{' ' * glue[1]}")
        seen += len(text)
    text = spaced("".join(shown))
    return Protected(text, tuple(placeholders), has_words)


def _spans(sentence: str, pieces: Pieces, names: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """The sentence as (text, kind, digits), in order. Only the kind "text" is for the model to read."""
    end = 0
    for match in _SPAN.finditer(sentence):
        if match["digits"] and len(match[0]) <= 2 and match[0].isascii() and match[0].isdigit():
            continue  # The model needs these for its grammar, and copies them well.
        yield from _known_and_unknown(tidy(sentence[end : match.start()]), pieces, names)
        kind = "emoji" if match["emoji"] else "tag" if match["tag"] else "literal"
        yield match[0], kind, match["digits"] or ""
        end = match.end()
    yield from _known_and_unknown(tidy(sentence[end:]), pieces, names)


def _known_and_unknown(text: str, pieces: Pieces, names: Collection[str]) -> Iterator[tuple[str, str, str]]:
    runs: list[list[int]] = []
    for token in _TOKEN.finditer(text):
        if token[0] in names or not pieces.knows_all(token[0]):
            if runs and not text[runs[-1][1] : token.start()].strip():
                runs[-1][1] = token.end()
            else:
                runs.append(list(token.span()))
    seen = 0
    for start, end in runs:
        yield text[seen:start], "text", ""
        run = text[start:end]
        kind = "letters" if any(map(str.isalnum, run)) else "symbol"
        yield run, "name" if all(word in names for word in run.split()) else kind, ""
        seen = end
    yield text[seen:], "text", ""


def _stand_ins(text: str, kind: str, digits: str) -> tuple[str, ...]:
    if not digits:
        return _NAMES if kind in ("literal", "letters", "name") else ()
    if _YEAR.fullmatch(text):
        return _YEARS
    if _TIME.fullmatch(text):
        return _TIMES
    # The last digit is kept because an ordinal's ending depends on it.
    return tuple(f"{tens}{int(digits[-1])}" for tens in _TENS)


def find(placeholder: Placeholder, text: str) -> list[regex.Match[str]]:
    """Where the placeholder's stand-in came out."""
    if not placeholder.stand_in or placeholder.stand_in not in text:
        return []
    return list(_as_written(placeholder.stand_in).finditer(text))


@cache
def _as_written(stand_in: str) -> regex.Pattern[str]:
    if stand_in[0].isdigit():
        return regex.compile(rf"(?<!\d[.,:]?){stand_in}(?![.,:]?\d)")
    return regex.compile(rf"{stand_in}\p{{Ll}}*")  # Peter may become Peterson.


def restore(words: list[Word], placeholders: tuple[Placeholder, ...]) -> list[Word]:
    """Put every original back: where its stand-in came out, or else as far along as it was."""
    restored, missing = [], dict.fromkeys(range(len(placeholders)))
    for text, confidence in words:
        found = [(*m.span(), index) for index, own in enumerate(placeholders) for m in find(own, text)]
        for start, end, index in sorted(found, reverse=True):
            own = placeholders[index]
            is_owner = own.may_own and text.startswith(("'s", "’s"), end)
            text = text[:start] + own.original.removesuffix("s" * is_owner) + text[end:]
            missing.pop(index, None)
        restored.append(Word(text, confidence))
    for placeholder in (placeholders[index] for index in reversed(missing)):
        at = round(placeholder.place * len(words))
        if placeholder.glue[1] and at < len(restored):
            restored[at] = restored[at]._replace(text=placeholder.original + restored[at].text)
        elif placeholder.glue[0] and at:
            restored[at - 1] = restored[at - 1]._replace(text=restored[at - 1].text + placeholder.original)
        else:
            restored.insert(at, Word(placeholder.original, 1.0))
    return restored
