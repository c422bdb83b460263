"""Telling a table's header from a title above it and from the first pair."""

from collections.abc import Sequence

from balm_core.corpora.labels import named_language, role
from balm_core.corpora.table import Row

DEEPEST = 20  # rows of title


def find_header(sample: Sequence[Row], languages: tuple[str, ...], chosen: Sequence[str]) -> int | None:
    """The header's place in `sample`. `chosen` holds the user's names or numbers of columns."""
    wanted = {name.casefold() for name in chosen if not name.isdecimal()}
    rows = [[cell.strip() for cell in cells] for _, cells in sample]
    filled = [sum(map(bool, cells)) for cells in rows]
    needed = min(2, max(filled))
    for place, cells in enumerate(rows[: DEEPEST if needed > 1 else 1]):
        kinds = {named_language(cell, languages) or role(cell) for cell in cells} - {None}
        # "Deutsch", "German" is one kind of label twice, and "Es", "It" two languages that nobody asked for.
        is_header = len(kinds) >= needed and (kinds & set(languages) or any(map(role, cells)))
        if is_header or (wanted and wanted <= set(map(str.casefold, cells))):
            return place
    first = next(place for place, count in enumerate(filled) if count >= needed)
    return first if _heads_numbers(rows[first], rows[first + 1 :]) else None


def _heads_numbers(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a word stands above a column of numbers."""
    for column, cell in enumerate(cells):
        values = [row[column] for row in below if column < len(row) and row[column]]
        is_numbered = len(values) > max(1, len(below) / 2) and all(map(str.isdecimal, values))
        if is_numbered and cell and not any(map(str.isdigit, cell)):
            return True
    return False
