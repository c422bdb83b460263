"""A sentence as an encoder reads it: its pieces, and the word that each belongs to."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import regex
from tokenizers import Tokenizer

from balm_core.geometry.records import Unit
from balm_core.text.patterns import TERM
from balm_core.text.tokenizer import literal

# A word is the same for every tokenizer, so that encoders can be compared. A punctuation mark is one too.
_WORD = regex.compile(rf"\p{{Han}}|{TERM.pattern}|(?=\S)\X")
_CHARACTERS_A_PIECE = 32  # more than any text averages


class Cut(NamedTuple):
    text: str
    ids: list[int]
    pieces: list[str]
    spans: list[tuple[int, int]]  # of each piece, in `text`


class Sentence(NamedTuple):
    ids: list[int]  # without special tokens
    units: list[str]  # its words or pieces
    sizes: list[int]  # how many of `ids` each unit takes
    is_shortened: bool


Cutter = Callable[[str], Cut]


def fast_cutter(stored: Tokenizer) -> Cutter:
    tokenizer = literal(stored)

    def cut(text: str) -> Cut:
        found = tokenizer.encode(text, add_special_tokens=False)
        return Cut(text, found.ids, found.tokens, found.offsets)

    return cut


def cutter(tokenizer: Any) -> Cutter:
    """For one of transformers' tokenizers. Some, such as Marian's, do not say where a piece stands."""
    if isinstance(backend := getattr(tokenizer, "backend_tokenizer", None), Tokenizer):
        return fast_cutter(backend)

    def cut(text: str) -> Cut:
        pieces = tokenizer.tokenize(text, split_special_tokens=True)
        spelled, spans = "", []
        for piece in pieces:
            start, spelled = len(spelled), spelled + piece.replace("▁", " ").replace("</w>", " ")
            spans.append((start, len(spelled)))
        return Cut(spelled, tokenizer.convert_tokens_to_ids(pieces), pieces, spans)

    return cut


@dataclass(frozen=True)
class Splitter:
    cut: Cutter
    before: list[int]  # the special tokens around a sentence, which are read but not measured
    after: list[int]
    positions: int
    unknown: int | None

    @property
    def longest(self) -> int:
        return self.positions - len(self.before) - len(self.after)

    def __call__(self, text: str, unit: Unit) -> Sentence:
        kept = text[: self.longest * _CHARACTERS_A_PIECE]
        whole = self.cut(kept)
        read = slice(self.longest)
        ids, pieces, spans = whole.ids[read], whole.pieces[read], whole.spans[read]
        is_shortened = len(kept) < len(text) or len(ids) < len(whole.ids)
        units, sizes = (pieces, [1] * len(ids)) if unit == "piece" else _words(whole.text, spans)
        return Sentence(ids, units, sizes, is_shortened)


def _words(text: str, spans: list[tuple[int, int]]) -> tuple[list[str], list[int]]:
    """A piece belongs to the first word that ends after its start; one that spans two words joins them."""
    found = [word.span() for word in _WORD.finditer(text)]
    ends = [end for _, end in found]
    groups: list[list[int]] = []  # the first word, the last word, the number of pieces
    for start, end in spans if found else ():
        first = min(bisect_right(ends, start), len(found) - 1)
        last = first
        while last + 1 < len(found) and found[last + 1][0] < end:
            last += 1
        if groups and first <= groups[-1][1]:
            groups[-1][1:] = max(last, groups[-1][1]), groups[-1][2] + 1
        else:
            groups.append([first, last, 1])
    return [text[found[first][0] : ends[last]] for first, last, _ in groups], [size for *_, size in groups]
