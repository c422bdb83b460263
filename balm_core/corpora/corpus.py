"""The records that describe a corpus. The window unpickles them, so nothing heavy is imported here."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec

from balm_core.storage.manifest import TrainingData

Progress = Callable[[str, int, int], None]  # what, done, total (0 if unknown); it may raise to cancel

LINES_KEPT = 100
LINES_SHOWN = 5
LONGEST_WORDS = 100
LONGEST_CHARACTERS = 1000

KINDS = {  # the verb for one line and for several, and the rest of the sentence
    "empty": ("was", "were", "skipped for an empty text"),
    "heading": ("was", "were", "skipped as a title or a repeated header"),
    "ragged": ("was", "were", "skipped for having more columns than the rest"),
    "duplicate": ("repeats", "repeat", "an earlier one"),
    "overlong": ("has", "have", f"more than {LONGEST_WORDS} words or {LONGEST_CHARACTERS:,} characters"),
    "misaligned": ("is", "are", "probably misaligned"),
    "untranslated": ("is", "are", "the same on both sides"),
    "swapped": ("is", "are", "probably the wrong way round"),
    "garbled": ("is", "are", "garbled, as if once saved in the wrong encoding"),
    "overlap": ("shares", "share", "a sentence with the test data"),
    "direction": ("is", "are", "too little to tell the languages apart; if they are swapped, give --columns"),
    "small": ("is", "are", "too few for a validation set to be split off"),
}


def silently(what: str, done: int, total: int) -> None:
    """The `Progress` of a caller who wants none."""


class Reading(msgspec.Struct, frozen=True):
    """What the user says about how their corpora are to be read."""

    encoding: str = "utf-8"
    columns: str = ""  # source, then target, as numbers from 1 or header names: "2,1"
    data_folder: str = ""  # where the named corpora lie, instead of downloading


@dataclass(frozen=True)
class Finding:
    kind: str  # a key of KINDS
    count: int
    lines: tuple[int, ...] = ()  # the first LINES_KEPT
    rows: Sequence[int] = ()  # every index into `sides`; none for lines that were skipped
    detail: str = ""

    def __str__(self) -> str:
        one, several, rest = KINDS[self.kind]
        noun, verb = ("line", one) if self.count == 1 else ("lines", several)
        text = f"{self.count:,} {noun} {verb} {rest}"
        if shown := self.lines[:LINES_SHOWN]:
            more = f" and {self.count - len(shown):,} more" if self.count > len(shown) else ""
            text += f" ({noun} {', '.join(map(str, shown))}{more})"
        return f"{text}; {self.detail}." if self.detail else f"{text}."


@dataclass(frozen=True)
class Corpus:
    name: str
    languages: tuple[str, ...]
    sides: tuple[list[str], ...]  # one for each language; of equal length, stripped, never empty
    lines: Sequence[int]  # where each row stands in its file
    skipped: tuple[Finding, ...] = ()
    layout: str = ""  # the format, which column is which language, and how that was decided
    credit: TrainingData | None = None
    assumed: bool = False  # neither labels nor text told the direction, so the file's order was taken

    def __len__(self) -> int:
        return len(self.sides[0])


@dataclass(frozen=True)
class Preview:
    name: str
    languages: tuple[str, ...]
    layout: str
    count: int
    characters: int
    rows: tuple[tuple[int, tuple[str, ...]], ...]  # the first few: line number and texts
    findings: tuple[Finding, ...]


def sentence_key(text: str) -> str:
    """Equal for two texts that are the same sentence, whatever their case and spacing."""
    return "".join(unicodedata.normalize("NFC", text).casefold().split())
