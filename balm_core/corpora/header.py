"""Telling a table's header from a title above it and from the first pair."""

from collections.abc import Sequence

from balm_core.corpora.languages import named_language, words
from balm_core.corpora.table import Row

DEEPEST = 20  # rows of title
# A header that names no language is known by these. They say nothing of direction: a source may be English.
SOURCE = {"source", "src", "original", "input", "msgid", "front", "quelle", "quelltext", "ausgangstext"}
TARGET = {
    "target",
    "tgt",
    "trg",
    "translation",
    "output",
    "msgstr",
    "back",
    "ziel",
    "zieltext",
    "übersetzung",
}
TEXT = {"text", "sentence", "segment", "satz"}


def role(label: str) -> str | None:
    """ "source", "target" or "text", for a label made of nothing but the words of headers."""
    found = set(words(label))
    if not found or not found <= SOURCE | TARGET | TEXT or label.endswith((".", "?", "!")):
        return None
    return "source" if found & SOURCE else "target" if found & TARGET else "text"


def _is_number(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and not any(map(str.isalpha, cell))


def find_header(sample: Sequence[Row], languages: tuple[str, ...], chosen: Sequence[str]) -> int | None:
    """The header's place in `sample`. `chosen` holds the user's names or numbers of columns."""
    wanted = {name.casefold() for name in chosen if not name.isdecimal()}
    rows = [[cell.strip() for cell in cells] for _, cells in sample]
    for place, cells in enumerate(rows[:DEEPEST]):
        named = {named_language(cell, languages) for cell in cells} - {None}
        # The pair "Deutsch", "German" names one language twice, and "Es", "It" two that are not asked for.
        if (len(named) > 1 and named & set(languages)) or (
            wanted and wanted <= set(map(str.casefold, cells))
        ):
            return place
    fullest = min(2, max(sum(map(bool, cells)) for cells in rows))
    for place, cells in enumerate(rows[:DEEPEST]):
        roles = set(map(role, cells))
        if {"source", "target"} <= roles:
            return place
    first = next(place for place, cells in enumerate(rows) if sum(map(bool, cells)) >= fullest)
    cells, below = rows[first], rows[first + 1 :]
    is_label = [bool(role(cell)) or named_language(cell, languages) in languages for cell in cells]
    if below and (len(languages) == 1 or sum(is_label) == 1) and any(is_label) and _are_alone(cells, fullest):
        return first
    for column, cell in enumerate(cells):  # a word above a column of numbers
        values = [row[column] for row in below if column < len(row) and row[column]]
        is_numbered = len(values) > len(below) / 2 and all(map(_is_number, values))
        if (
            is_numbered
            and cell
            and not _is_number(cell)
            and not any(c.endswith(".") for c in cells if c != cell)
        ):
            return first
    return None


def _are_alone(cells: list[str], fullest: int) -> bool:
    """Whether a label stands by itself or beside `id`, rather than beside its translation."""
    return fullest == 1 or any(cell.casefold() in ("id", "key", "#") for cell in cells)
