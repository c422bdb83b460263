"""Finding the sentences in a text. Everything between them is layout."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

import regex

from balm_core.text.patterns import EMOJI, LETTER, LITERAL, SMILEY, TAG

Span = tuple[int, int]

_CLOSERS = r"""["'“”‘’«»‹›)\]]*"""
_STOP = rf"[.!?…:]{_CLOSERS}"
# After a blank line, or a line that ends a sentence.
_PASSAGE_END = regex.compile(rf"\n(?<=(?:{_STOP}|\n)[^\S\n]*\n)(?:[^\S\n]*\n)*")
_LONG_PASSAGE = 4000  # characters
# Where a longer one is cut: after a full stop that follows too long a word for an abbreviation, or a line.
_LONG_PASSAGE_ENDS = (regex.compile(r"\p{Ll}{5}[.!?] +(?=\p{Lu})"), regex.compile(r"\n"))
# A line, or one cell of a line with tabs.
_CELL = regex.compile(r"\S(?:[^\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]*\S)?")
_WRAP = regex.compile(r"[ ]*\r?\n[ ]*")
_MARKER = regex.compile(
    r"(?:(?:[-–—*+•·‣◦▪>]+|#{1,6}|\d{1,2}(?:\.\d{1,2})*[.)]|\(?\p{Ll}\)|\(\d+\)|\[[ xX]\])\s+)+"
)
_ENDS_SENTENCE = regex.compile(rf"(?<={_STOP})")
_FULL_LINE = 60  # Lines this long that reach the margin are wrapped prose, however they end.

# Most lines are one plain sentence, and need neither masking nor the splitter.
_PLAIN = regex.compile(r"""\p{L}[\p{Latin}\d ,'’-]*[.!?]?""")
_MASKED = regex.compile(rf"(?P<blank>{EMOJI}|{SMILEY}|\s)|(?P<tag>{TAG})|{LITERAL}")
_UNSEEN = regex.compile(r'[\0"„“”«»]')
_CLOSING = regex.compile(rf"(?<=\S){_CLOSERS}")
_GOES_ON = regex.compile(r'(?<=.)[,;]|(?<=[!?]["“”«»)]) +\p{Ll}')  # as after a quoted question
_INNER_STOP = regex.compile(r"[\p{Sentence_Terminal}…].")
_AFTER_STOP = regex.compile(r"(?<=[.!?] +)\p{Ll}")
# Ends that the splitter misses: before a small letter, and where the space was forgotten.
_SURE_END = regex.compile(r"(?<=\w[!?]+)(?= +\p{L})|(?<=\p{Ll}{4}[.!?])(?=\p{Lu}\p{Ll})")
_AFTER_NUMBER = regex.compile(r"(?<=\d\.)(?= +(\p{Lu}\p{L}*))")


def passages(text: str) -> list[str]:
    """Cut a text where no sentence can go on. The passages add up to it, and translate independently."""
    found, start = [], 0
    for end in [*(match.end() for match in _PASSAGE_END.finditer(text)), len(text)]:
        while end - start > _LONG_PASSAGE and (cut := _long_passage_end(text, start, end)):
            found.append(text[start:cut])
            start = cut
        if start < end:
            found.append(text[start:end])
        start = end
    return found


def _long_passage_end(text: str, start: int, end: int) -> int | None:
    middle = start + _LONG_PASSAGE // 2
    for stop in (start + _LONG_PASSAGE, end):
        if cut := next(
            filter(None, (pattern.search(text, middle, stop) for pattern in _LONG_PASSAGE_ENDS)), None
        ):
            return cut.end()
    return None


def sentence_spans(text: str, language: str) -> Iterator[Span]:
    """Where the sentences of `text` begin and end. A span without a word is not a sentence."""
    if _PLAIN.fullmatch(text):
        yield 0, len(text.rstrip())
        return
    offset = 0
    for passage in passages(text):
        for start, end in _unwrapped(passage):
            marker = _MARKER.match(passage, start, end)
            start = marker.end() if marker else start
            for left, right in _split(passage[start:end], language):
                yield offset + start + left, offset + start + right
        offset += len(passage)


def _unwrapped(passage: str) -> Iterator[Span]:
    """The lines of a passage, with those joined that are only wrapped."""
    cells = list(_CELL.finditer(passage))
    if not cells:
        return
    margin = max(len(cell[0]) for cell in cells)
    is_prose = "\t" not in passage.strip() and bool(
        _ENDS_SENTENCE.match(passage, cells[-1].end()) or margin >= _FULL_LINE
    )
    start = cells[0].start()
    for above, below in pairwise(cells):
        one_break = _WRAP.fullmatch(passage, above.end(), below.start())
        if not (is_prose and one_break and _continues(above[0], below[0], margin)):
            yield start, above.end()
            start = below.start()
    yield start, cells[-1].end()


def _continues(above: str, below: str, margin: int) -> bool:
    words = above.split()
    if len(words) < 2 or _MARKER.match(below) or not (LETTER.search(above) and LETTER.search(below)):
        return False
    if above.endswith(",") and len(words) <= 4:  # a letter's greeting or farewell
        return False
    if below[0].islower():
        return True
    # A capital may open a new line or a noun. The line was wrapped if that word had no room on it.
    no_room = len(above) + 1 + len(below.split(maxsplit=1)[0]) > margin
    return no_room and len(words) > 2 and (margin >= _FULL_LINE // 2 or words[-1].islower())


def _mask(match: regex.Match[str]) -> str:
    length = len(match[0])
    return " " * length if match["blank"] else "\0" * length if match["tag"] else "X".ljust(length, "x")


def _split(line: str, language: str) -> Iterator[Span]:
    # The splitter sees a copy of equal length, without the dots of addresses and the joins of emoji.
    masked = _MASKED.sub(_mask, line)
    if masked.islower():
        masked = _AFTER_STOP.sub(lambda match: match[0].upper()[0], masked)
    ends = {0, len(masked), *_inner_ends(masked, language)}
    ends = {_after_closers(masked, end) for end in ends}
    for start, end in pairwise(sorted(end for end in ends if not _GOES_ON.match(masked, end))):
        sentence = masked[start:end]
        if LETTER.search(sentence):
            yield end - len(sentence.lstrip(" \0")), start + len(sentence.rstrip(" \0"))


def _inner_ends(masked: str, language: str) -> Iterator[int]:
    # Quotation marks are hidden, because one thought holds one sentence, quoted or not.
    bare = _UNSEEN.sub(" ", masked)
    # The splitter's time can grow with the square of its input, so it gets a passage's length at most.
    for start in range(0, len(bare), _LONG_PASSAGE):
        window = bare[start : start + _LONG_PASSAGE].rstrip()
        if _INNER_STOP.search(window):
            detector, starters = _splitter(language)
            yield from (start + end for end in detector.detect(window) if end < len(window))
            # It takes "25." for an ordinal, even before a word that only ever starts a sentence.
            yield from (
                start + match.start() for match in _AFTER_NUMBER.finditer(window) if match[1] in starters
            )
    yield from (match.start() for match in _SURE_END.finditer(masked))


def _after_closers(text: str, end: int) -> int:
    closers = _CLOSING.match(text, end)
    return closers.end() if closers else end


@cache
def _splitter(language: str) -> tuple[Any, frozenset[str]]:
    from yasbd import BoundaryDetector
    from yasbd.rules import get_supported_langs, load_rule

    base = language.partition("-")[0]
    rules = base if base in get_supported_langs() else "en"
    detector = BoundaryDetector(rules, preserve_quote_and_paren=False)
    return detector, frozenset(load_rule(rules, ext_registry={}).COMMON_SENT_STARTERS)
