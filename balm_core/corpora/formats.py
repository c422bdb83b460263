"""Any file of a corpus as tables."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from balm_core.corpora.delimited import delimited_table, is_delimited
from balm_core.corpora.files import File, file_language, lines_of, read_whole, suffix
from balm_core.corpora.keyed import json_table, tmx_table
from balm_core.corpora.table import Row, Table
from balm_core.errors import BalmError, first_line

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
KEYED = {
    ".jsonl": json_table,
    ".ndjson": json_table,
    ".json": json_table,
    ".tmx": tmx_table,
    ".xml": tmx_table,
}
UNREAD = (".parquet", ".arrow", ".docx", ".pdf", ".po", ".xlf", ".xliff", ".bz2", ".xz", ".tar", ".tgz")


def is_plain(file: File, encoding: str, languages: tuple[str, ...]) -> bool:
    """Whether a file holds one text a line."""
    if suffix(file) in UNREAD:
        raise BalmError(
            f"{file} is a {suffix(file)} file; a corpus is plain text, TSV, CSV, xlsx, JSON Lines or TMX."
        )
    if suffix(file) in (*WORKBOOKS, *KEYED):
        return False
    return suffix(file)[1:] in languages or not is_delimited(file, encoding)


def tables_of(file: File, encoding: str, languages: tuple[str, ...]) -> list[Table]:
    if suffix(file) in WORKBOOKS:
        return _sheets(file)
    return [KEYED.get(suffix(file), delimited_table)(file, encoding, languages)]


def plain_table(files: Sequence[File], encoding: str, languages: tuple[str, ...]) -> Table:
    """One column for each file."""

    def rows() -> Iterator[Row]:
        together = enumerate(zip_longest(*(lines_of(file, encoding) for file in files)), 1)
        for number, cells in together:
            if None not in cells:
                yield number, cells
            elif any(cell and cell.strip() for cell in cells):  # Blank lines past the end mean nothing.
                raise unequal()

    def unequal() -> BalmError:
        first, second = (sum(1 for _ in lines_of(file, encoding)) for file in files)
        return BalmError(
            f"Aligned files must have the same number of lines, but {files[0]} has {first:,} "
            f"and {files[1]} has {second:,}."
        )

    names = [file.name for file in files]
    named = [file_language(file, languages) for file in files]
    kind = "Aligned files" if len(files) > 1 else "Plain text"
    return Table(" + ".join(names), kind, rows(), names, named, "file")


def _sheets(file: File) -> list[Table]:
    def rows(sheet: CalamineSheet) -> Iterator[Row]:
        for number, cells in enumerate(sheet.to_python(skip_empty_area=False), 1):
            yield number, [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells]

    try:
        book = CalamineWorkbook.from_filelike(read_whole(file))
        read_sheet = partial(book.get_sheet_by_name, load_merged_cells=False)
        sheets = [sheet for sheet in map(read_sheet, book.sheet_names) if sheet.height]
    except CalamineError as error:
        raise BalmError(f"{file} is not a spreadsheet that can be read ({first_line(error)}).") from error
    if not sheets:
        raise BalmError(f"{file} is empty.")
    return [
        Table(
            f"{file.name}, sheet {sheet.name}" if len(sheets) > 1 else file.name, "Spreadsheet", rows(sheet)
        )
        for sheet in sheets
    ]
