"""JSON Lines and TMX, in which every text carries its own label."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from typing import Any
from xml.parsers import expat

import msgspec

from balm_core.corpora.files import File, lines_of, opened, read_whole, reporting
from balm_core.corpora.labels import named_language
from balm_core.corpora.table import SAMPLE, Row, Table
from balm_core.errors import BalmError, first_line
from balm_core.text.files import BLOCK, decoded

Record = tuple[int, dict[str, str]]  # line number, texts by label
MARKUP = ("bpt", "ept", "it", "ph", "ut")  # TMX elements that hold the original document's codes


def _table(file: File, kind: str, part: str, records: Iterator[Record], languages: tuple[str, ...]) -> Table:
    head = list(islice(records, SAMPLE))
    language = cache(lambda key: named_language(key, languages))
    keys = list(dict.fromkeys(key.casefold() for _, record in head for key in record))
    if any(language(key) in languages for _, record in head for key in record):
        # A language may be de-AT in one record and de-DE in the next, or first appear far down.
        keys += [code for code in languages if code not in keys]
    named = {key.casefold(): language(key) for _, record in head for key in record}

    def rows() -> Iterator[Row]:
        for line, record in chain(head, records):
            texts = {language(key): text for key, text in reversed(record.items()) if text}
            texts |= {key.casefold(): text for key, text in record.items() if text}
            yield line, [texts.get(key, "") for key in keys]

    return Table(file.name, kind, rows(), keys, [named.get(key, key) for key in keys], part)


def _texts(value: dict[str, Any] | list[Any]) -> dict[str, str]:
    if isinstance(value, list):
        value = {str(number): text for number, text in enumerate(value, 1)}
    nested = next((inner for key, inner in value.items() if key.casefold() == "translation"), None)
    found = nested if isinstance(nested, dict) else value
    return {key: str(text) for key, text in found.items() if type(text) in (str, int, float)}


def _json_records(lines: Iterator[str], name: str) -> Iterator[Record]:
    decoder = msgspec.json.Decoder(dict[str, Any] | list[str])
    for number, line in enumerate(lines, 1):
        try:
            yield number, _texts(decoder.decode(line)) if line.strip() else {}
        except msgspec.DecodeError as error:
            raise BalmError(
                f"Line {number} of {name} is not one JSON object, as each line of JSON Lines must be "
                f"({first_line(error)})."
            ) from error


def _array_records(file: File, encoding: str) -> Iterator[Record]:
    """Numbered by their place in the array. Like a workbook, it is read whole."""
    with reporting(file):
        text = "".join(decoded(read_whole(file), str(file), encoding))
    try:
        return enumerate(map(_texts, msgspec.json.decode(text, type=list[dict[str, Any] | list[str]])), 1)
    except msgspec.DecodeError as error:
        raise BalmError(f"{file} is not a JSON array of objects ({first_line(error)}).") from error


def json_table(file: File, encoding: str, languages: tuple[str, ...]) -> Table:
    with opened(file) as stream:
        start = next(filter(None, decoded(stream, str(file), encoding)), "")
    if re.match(r"\s*\[\s*[\[{]", start):
        return _table(file, "JSON array", "key", _array_records(file, encoding), languages)
    return _table(file, "JSON Lines", "key", _json_records(lines_of(file, encoding), str(file)), languages)


class _Units:
    """Collects a TMX file's translation units while expat reads it."""

    def __init__(self, encoding: str | None) -> None:
        self.finished: list[Record] = []
        self.unit: Record = (0, {})
        self.language = ""
        self.pieces: list[str] | None = None  # of the segment, while inside one
        self.markup = 0  # depth
        self.parser = expat.ParserCreate(encoding)
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.CharacterDataHandler = self.text

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "tu":
            self.unit = (self.parser.CurrentLineNumber, {})
        elif tag == "tuv":
            self.language = attributes.get("xml:lang") or attributes.get("lang", "")
        elif tag == "seg":
            self.pieces = []
        self.markup += tag in MARKUP

    def text(self, piece: str) -> None:
        if self.pieces is not None and not self.markup:
            self.pieces.append(piece)

    def end(self, tag: str) -> None:
        if tag == "seg":
            text = re.sub(r"[ \t\r\n]{2,}|[\t\r\n]", " ", "".join(self.pieces or ()))
            self.unit[1].setdefault(self.language, text)
            self.pieces = None
        elif tag == "tu":
            self.finished.append(self.unit)
        self.markup -= tag in MARKUP


def tmx_table(file: File, encoding: str, languages: tuple[str, ...]) -> Table:
    def records() -> Iterator[Record]:
        # XML declares its own encoding, which only the user's choice overrules.
        units = _Units(None if encoding == "utf-8" else encoding)
        with opened(file) as stream:
            for block in chain(iter(lambda: stream.read(BLOCK), b""), [b""]):
                try:
                    units.parser.Parse(block, not block)
                except (expat.ExpatError, LookupError, ValueError) as error:
                    raise BalmError(
                        f"{file} is not valid XML, or not in the encoding it declares ({first_line(error)})."
                    ) from error
                yield from units.finished
                units.finished.clear()

    return _table(file, "TMX", "language", records(), languages)
