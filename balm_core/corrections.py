"""The user's corrections: one JSON Lines file for each direction, which is also a corpus to train on."""

import html
import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from balm_core import __version__, paths
from balm_core.errors import BalmError, explained
from balm_core.text.files import write_text

FORMAT_VERSION = 1
LOCK_PATIENCE = 5.0  # seconds to wait while another window saves

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def tidy(text: str) -> str:
    """A sentence as it is stored and looked up: on one line, single-spaced, with composed letters."""
    return unicodedata.normalize("NFC", " ".join(text.replace("\xad", "").split()))


class Correction(Struct, frozen=True, gc=False):
    source: str
    text: str
    was: str = ""  # what the model had written


Changes = Mapping[str, Correction | None]  # by tidy source; None removes the pair


class Contents(NamedTuple):
    pairs: dict[str, Correction]  # by tidy source, oldest first
    damage: str = ""  # a message, if some lines could not be read


class _Versioned(Struct, gc=False):
    format_version: int = FORMAT_VERSION


class _Record(_Versioned, gc=False):
    translation: dict[str, str] = {}
    was: str = ""


class _Line(Struct, frozen=True, gc=False):
    """Written back as it was read, so that neither damage nor keys that others added are lost."""

    text: str
    pair: Correction | None


class CorrectionFile:
    """One direction's file. One thread uses it at a time; any number of processes may."""

    def __init__(self, source: str, target: str) -> None:
        self.source, self.target = source, target
        self.path = paths.corrections() / f"{source}-{target}.jsonl"
        self._parsed: dict[str, _Line] = {}  # so that only new lines are parsed again

    def read(self) -> Contents:
        return self._contents(self._lines())

    def update(self, changes: Changes) -> Contents:
        """Apply changes to what the file holds now. If that fails, the file is left as it was."""
        if not changes:
            return self.read()
        import filelock  # It imports asyncio, which the window's start can do without.

        with explained(f"save {self.path}"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with filelock.FileLock(self.path.with_suffix(".lock"), timeout=LOCK_PATIENCE):
                    lines = self._changed(self._lines(), changes)
                    write_text(self.path, "".join([line.text + "\n" for line in lines]))
            except filelock.Timeout as error:
                raise BalmError(f"Cannot save {self.path}: another window keeps it locked.") from error
        return self._contents(lines)

    def export(self, pairs: Iterable[Correction], path: Path) -> None:
        """A translation memory if the name ends in .tmx, or else the layout of the file itself."""
        if path.suffix.lower() == ".tmx":
            write_text(path, self._tmx(pairs))
        else:
            write_text(path, "".join([self._line(pair).text + "\n" for pair in pairs]))

    def _lines(self) -> list[_Line]:
        with explained(f"read {self.path}"):
            try:
                text = self.path.read_text(encoding="utf-8-sig")
            except (FileNotFoundError, NotADirectoryError):
                return []
            except UnicodeError as error:
                raise BalmError(f"{self.path} is not UTF-8 text, so it is left as it is.") from error
        texts = text.removesuffix("\n").split("\n") if text else []
        lines = [self._parsed.get(own) or self._parse(own) for own in texts]
        self._parsed = dict(zip(texts, lines, strict=True))
        return lines

    def _parse(self, text: str) -> _Line:
        try:
            if msgspec.json.decode(text, type=_Versioned).format_version > FORMAT_VERSION:
                raise BalmError(f"{self.path} was written by a newer BALM, so it is left as it is.")
            record = msgspec.json.decode(text, type=_Record)
        except (msgspec.DecodeError, RecursionError):
            return _Line(text, None)
        source, target = (tidy(record.translation.get(code, "")) for code in (self.source, self.target))
        return _Line(text, Correction(source, target, record.was) if source and target else None)

    def _line(self, pair: Correction) -> _Line:
        record = _Record(FORMAT_VERSION, {self.source: pair.source, self.target: pair.text}, pair.was)
        return _Line(msgspec.json.encode(record).decode(), pair)

    def _changed(self, lines: list[_Line], changes: Changes) -> list[_Line]:
        """A pair that is replaced keeps its place."""
        new = {source: self._line(pair) for source, pair in changes.items() if pair}
        kept = [
            new.pop(line.pair.source, None) if line.pair and line.pair.source in changes else line
            for line in lines
        ]
        return [*filter(None, kept), *new.values()]

    def _contents(self, lines: list[_Line]) -> Contents:
        pairs = {line.pair.source: line.pair for line in lines if line.pair}
        bad = [number for number, line in enumerate(lines, 1) if not line.pair and line.text.strip()]
        if not bad:
            return Contents(pairs)
        others = f", like {len(bad) - 1:,} more," if bad[1:] else ""
        remedy = "Mend or delete it in a text editor before you fine-tune."
        return Contents(pairs, f"Line {bad[0]:,} of {self.path}{others} is damaged. {remedy}")

    def _tmx(self, pairs: Iterable[Correction]) -> str:
        def variant(code: str, text: str) -> str:
            return f'<tuv xml:lang="{code}"><seg>{html.escape(_NOT_XML.sub("", text), False)}</seg></tuv>'

        units = [f"<tu>{variant(self.source, p.source)}{variant(self.target, p.text)}</tu>\n" for p in pairs]
        return (
            '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
            f'<header creationtool="BALM" creationtoolversion="{__version__}" segtype="sentence" '
            f'o-tmf="BALM" adminlang="en" srclang="{self.source}" datatype="plaintext"/>\n'
            f"<body>\n{''.join(units)}</body>\n</tmx>\n"
        )
