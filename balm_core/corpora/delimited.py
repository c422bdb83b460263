"""TSV and CSV: which separator a file uses, and whether its quotes are quoting or text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice, product

from balm_core.corpora.files import File, lines_of, suffix
from balm_core.corpora.header import DEEPEST
from balm_core.corpora.labels import named_language
from balm_core.corpora.table import SAMPLE, Row, Table
from balm_core.errors import BalmError, first_line
from balm_core.limits import LONGEST_TEXT

SUFFIXES = (".tsv", ".csv", ".tab")
SEPARATORS = {"\t": "Tab", "|||": "Bar", ";": "Semicolon", "|": "Bar", ",": "Comma"}
DECLARED = re.compile(r'"?sep=([\t;|,])"?[\t;,]*', re.IGNORECASE)  # Excel's first line
QUOTED = r'"(?:[^"]|"")*+"'
MOST = 0.8  # of the lines
HEAD = 10_000  # lines that tell whether quotes are quoting


def _separator(head: list[str], is_csv: bool = False, languages: tuple[str, ...] = ()) -> tuple[str, float]:
    """The likeliest separator, and the share of lines that have it."""
    text = "\n".join(islice((line for line in head if line.strip(" \t,;|")), SAMPLE))
    # Only a quote that starts a cell hides separators, and a stray one never hides a tab.
    bare = re.sub(r'(?<![^\n\t;|,]) ?"(?:[^"\t]|"")*+"(?![^\n\t;|,])', "x", text)
    lines = bare.split("\n")
    shares = {mark: sum(mark in line for line in lines) / len(lines) for mark in SEPARATORS}
    [(_, alike)] = Counter(line.count(",") for line in lines).most_common(1)
    if not (is_csv and alike >= MOST * len(lines)):  # The commas of prose have a space after them.
        shares[","] = sum("," in line.replace(", ", "").rstrip(", ") for line in lines) / len(lines)
    for mark, line in product(SEPARATORS, lines[:DEEPEST] if len(languages) > 1 else ()):
        is_header = {named_language(cell, languages) for cell in line.split(mark)} >= set(languages)
        if is_header and shares[mark] > MOST:  # however many of the texts hold another mark
            return mark, shares[mark]
    # Sentences are full of commas, so any other mark counts for more.
    best = max(shares, key=lambda mark: shares[mark] * (1 if mark == "," else 2))
    return best, shares[best]


def is_delimited(file: File, encoding: str) -> bool:
    """Whether a text file holds columns, rather than one text a line."""
    if suffix(file) in SUFFIXES:
        return True
    with closing(lines_of(file, encoding)) as lines:
        head = list(islice(lines, SAMPLE))
    mark, share = _separator(head)
    return share > (0.5 if mark == "\t" else MOST)


def _is_quoted(head: list[str], mark: str) -> bool:
    """Whether every quote stands where a spreadsheet would have put it. In most TSV, quotes are text."""
    edge = rf"[^\n{re.escape(mark)}]"
    text = "\n".join(head)
    cell = re.compile(rf"(?<!{edge}){QUOTED}(?!{edge})")
    cells, rest = cell.findall(text), cell.sub("", text)
    if len(head) == HEAD:  # The last cell may be cut short.
        rest = re.sub(rf'(?<!{edge})"(?:[^"{re.escape(mark)}]|"")*+\Z', "", rest)
    if not cells or '"' in rest or any(mark in cell and "\n" in cell for cell in cells):
        return False
    had_to_be = all(re.search(rf'[",;\n{re.escape(mark)}]', cell[1:-1]) for cell in cells)
    return had_to_be or sum(map(str.isalpha, rest)) < sum(map(len, cells)) / 2


def _parsed(lines: Iterator[str], mark: str, name: str, done: int) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_TEXT))
    whole = (line.replace("\r", " ") + "\n" for line in lines)
    reader = csv.reader(whole, delimiter=mark, skipinitialspace=True, strict=True)
    start = done + 1
    try:
        for cells in reader:
            yield start, cells
            start = done + reader.line_num + 1
    except csv.Error as error:
        raise BalmError(
            f"Line {start} of {name} has a quote that does not close its cell ({first_line(error)}); "
            "double the quotes inside a cell, or separate the columns with tabs."
        ) from error


def delimited_table(file: File, encoding: str, languages: tuple[str, ...]) -> Table:
    lines = lines_of(file, encoding)
    head = list(islice(lines, HEAD))
    declared = DECLARED.fullmatch(head[0]) if head else None
    done = int(bool(declared))
    mark, share = (declared[1], 1.0) if declared else _separator(head, suffix(file) == ".csv", languages)
    if share < (0.5 if mark == "," else 0.25):  # one column, with the punctuation that sentences have
        mark = "\t"
    rest = chain(head[done:], lines)
    if mark in ",;" or (len(mark) == 1 and _is_quoted(head, mark)):
        rows = _parsed(rest, mark, str(file), done)
    else:
        rows = enumerate((line.split(mark) for line in rest), done + 1)
    return Table(file.name, f"{SEPARATORS[mark]}-separated text", rows)
