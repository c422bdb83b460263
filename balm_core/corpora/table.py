"""What every format is turned into: numbered rows of cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from balm_core.errors import BalmError

Row = tuple[int, Sequence[str]]  # line number, cells
SAMPLE = 100  # rows that columns are chosen by


class NoCorpusError(BalmError):
    """The table is something else, such as the sheet of notes in a workbook."""


@dataclass(frozen=True)
class Table:
    name: str
    format: str
    rows: Iterator[Row]
    labels: Sequence[str] | None = None  # of the columns, where the format has them outside its rows
    languages: Sequence[str | None] | None = None  # of the columns, where their labels need no reading
    part: str = "column"  # what the format calls one
