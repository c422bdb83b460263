"""A table's rows into a corpus."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from unicodedata import normalize

from balm_core.corpora.columns import Columns, advice, choose_columns
from balm_core.corpora.corpus import LINES_KEPT, Corpus, Finding, Progress
from balm_core.corpora.labels import language_name
from balm_core.corpora.languages import CERTAIN, lead, other_language
from balm_core.corpora.table import SAMPLE, NoCorpusError, Row, Table
from balm_core.errors import BalmError
from balm_core.limits import LARGEST_CORPUS, LONGEST_TEXT, MOST_LINES, check_length

BATCH = 20_000  # rows between two reports of progress
BASES = {
    "user": "as chosen with --columns",
    "labels": "going by the labels",
    "text": "going by the text",
    "order": "assumed, as there is too little text to tell",
}


def gather(table: Table, languages: tuple[str, ...], override: str, progress: Progress) -> Corpus:
    rows = _watched(table, progress)
    head: list[Row] = []
    sample: list[Row] = []
    for row in rows:
        head.append(row)
        sample += [row] if any(map(str.strip, row[1])) else []
        if len(sample) == SAMPLE:
            break
    if not sample:
        raise NoCorpusError(f"{table.name} has no text.")
    columns = choose_columns(table, sample, languages, override)
    sides, lines, skipped = _collect(table.name, chain(head, rows), columns)
    if not lines:
        wanted = " and ".join(map(language_name, languages))
        raise NoCorpusError(f"{table.name} has no line with {wanted} text.")
    titles = [columns.title(place, table.part) for place in columns.places]
    said = " and ".join(
        f"{title} is {language_name(code)}" for title, code in zip(titles, languages, strict=True)
    )
    header = f" with a header on line {columns.header}" if columns.header else ""
    layout = f"{table.format}{header}: {said}, {BASES[columns.basis]}."
    corpus = Corpus(table.name, languages, sides, lines, skipped, layout, assumed=columns.basis == "order")
    if columns.basis != "user":
        _verify(corpus, titles, columns.basis == "labels")
    return corpus


def _watched(table: Table, progress: Progress) -> Iterator[Row]:
    for count, row in enumerate(table.rows):
        if count % BATCH == 0:
            progress(f"Reading {table.name}", count, 0)
        if count == MOST_LINES:
            raise BalmError(f"{table.name} has more than {MOST_LINES:,} lines, which is the limit.")
        yield row


def _collect(
    name: str, rows: Iterable[Row], columns: Columns
) -> tuple[tuple[list[str], ...], "array[int]", tuple[Finding, ...]]:
    places, width, header = columns.places, columns.width, columns.header
    needed = max(places) + 1
    labels = [label.strip() for place in places for label in columns.labels[place : place + 1] if header]
    kept: list[str] = []  # the sides, interleaved
    lines = array("I")
    skipped: dict[str, array[int]] = defaultdict(lambda: array("I"))
    characters = 0
    for line, cells in rows:
        texts = [normalize("NFC", cells[p].strip()) for p in places] if len(cells) >= needed else [""]
        if line <= header or texts == labels:
            if line != header and any(map(str.strip, cells)):
                skipped["heading"].append(line)
        elif len(cells) > width and any(map(str.strip, cells[width:])):
            skipped["ragged"].append(line)
        elif "" in texts:
            skipped["empty"].append(line)
        else:
            kept += texts
            lines.append(line)
            characters += (size := sum(map(len, texts)))
            if size > LONGEST_TEXT:  # in a format whose texts are not lines
                check_length(max(map(len, texts)), f"Line {line} of {name}")
            if characters > LARGEST_CORPUS:
                raise BalmError(f"{name} has more than {LARGEST_CORPUS:,} characters, which is the limit.")
    findings = tuple(Finding(kind, len(found), tuple(found[:LINES_KEPT])) for kind, found in skipped.items())
    return tuple(kept[side :: len(places)] for side in range(len(places))), lines, findings


def spread(count: int, most: int) -> range:
    """At most `most` rows, evenly spaced."""
    return range(0, count, -(-count // most))


def _verify(corpus: Corpus, titles: list[str], is_labelled: bool) -> None:
    """Refuse a corpus whose text, from first line to last, is not what its columns were taken for."""
    rows = spread(len(corpus), SAMPLE)
    fix = advice(corpus.languages)
    if len(corpus.sides) == 2:
        leads = {row: lead(corpus.sides[0][row], corpus.sides[1][row], corpus.languages) for row in rows}
        right = sum(value > CERTAIN for value in leads.values())
        wrong = [row for row, value in leads.items() if value < -CERTAIN]
        if not right and sum(leads.values()) < -CERTAIN:
            raise BalmError(
                f"In {corpus.name}, {titles[0]} should be {language_name(corpus.languages[0])} but reads as "
                f"{language_name(corpus.languages[1])}; {fix}."
            )
        if right and len(wrong) > max(1, len(rows) / 5):
            raise BalmError(
                f"{corpus.name} mixes both directions (line {corpus.lines[wrong[0]]} is the other way "
                f"round); put each language in one column, or {fix}."
            )
    for title, language, side in zip(titles, corpus.languages, corpus.sides, strict=True):
        if other := other_language([side[row] for row in rows], language):
            raise (BalmError if is_labelled else NoCorpusError)(
                f"In {corpus.name}, {title} should be {language_name(language)} but reads as "
                f"{language_name(other)}; to use it all the same, {fix}."
            )
