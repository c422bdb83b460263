"""Whatever was saved comes back, and whatever is damaged is read or refused in one sentence."""

import csv
import io
import json
from unicodedata import normalize
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from balm_core import BalmError
from balm_core.corpora.check import check
from balm_core.corpora.corpus import Reading
from balm_core.corpora.reader import read_pairs
from tests.core.corpora.samples import PAIRS, pairs, read
from tests.properties import damaged, seeded

AWKWARD = [
    '"',
    '""',
    ",",
    ",\u00a0",
    ";",
    "|",
    "\\",
    "<b>",
    "&amp;",
    "=1+1",
    "\u2028",
    "\x85",
    "a\u0308",
    "🎂",
    "7",
]
LETTERS = st.characters(categories=("L", "N", "P", "S"))
FILLING = st.lists(st.sampled_from(AWKWARD) | LETTERS, max_size=4).map("".join)


@st.composite
def corpora(draw):
    """Ordinary pairs, with awkward characters after the first word and at the end."""

    def filled(text):
        return text.replace(" ", f" {draw(FILLING)}x ", 1) + draw(FILLING)

    return [
        tuple(map(filled, pair)) for pair in draw(st.lists(st.sampled_from(PAIRS), min_size=1, max_size=5))
    ]


def as_csv(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([("de", "en"), *rows])
    return text.getvalue()


def as_tmx(rows):
    unit = '<tu><tuv xml:lang="de"><seg>{}</seg></tuv><tuv xml:lang="en"><seg>{}</seg></tuv></tu>\n'
    return f"<tmx><body>\n{''.join(unit.format(*map(escape, row)) for row in rows)}</body></tmx>"


def as_json(row):
    return json.dumps({"de": row[0], "en": row[1]}, ensure_ascii=False)


FORMATS = {  # each gives its files by name
    "aligned": lambda rows: {
        f"a.{code}": "\n".join(side) for code, side in zip(("de", "en"), zip(*rows, strict=True), strict=True)
    },
    "tabs": lambda rows: {"a.tsv": "".join(f"{de}\t{en}\n" for de, en in [("de", "en"), *rows])},
    "commas": lambda rows: {"a.csv": as_csv(rows, ",")},
    "semicolons": lambda rows: {"a.csv": as_csv(rows, ";")},
    "JSON Lines": lambda rows: {"a.jsonl": "\n".join(map(as_json, rows))},
    "JSON": lambda rows: {"a.json": f"[{','.join(map(as_json, rows))}]"},
    "TMX": lambda rows: {"a.tmx": as_tmx(rows)},
}


@pytest.mark.parametrize("kind", FORMATS)
@seeded(12)
@given(
    rows=corpora(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    end=st.sampled_from(["\n", "\r\n"]),
    packed=st.sampled_from(["", ".gz"]),
)
def test_pairs_come_back_as_they_were_saved(write, kind, rows, encoding, end, packed):
    files = FORMATS[kind](rows).items()
    names = [write(name + packed, text.replace("\n", end), encoding) for name, text in files]
    assert pairs(read(*names)) == [tuple(normalize("NFC", text.strip()) for text in row) for row in rows]


@seeded(20)
@given(
    rows=st.lists(st.sampled_from([*PAIRS, ("", ""), ("Ja.", " "), ("", "No."), ("a", "b", "c")]), max_size=5)
)
def test_every_line_is_a_pair_or_is_reported(write, rows):
    rows = [("de", "en"), *PAIRS, *rows]
    corpus = read(write("a.tsv", "".join("\t".join(row) + "\n" for row in rows)))
    assert [rows[line - 1] for line in corpus.lines] == pairs(corpus) == [row for row in rows if row in PAIRS]
    reported = [line for finding in corpus.skipped for line in finding.lines]
    assert sorted([*corpus.lines, *reported]) == list(range(2, len(rows) + 1))


@pytest.mark.parametrize("kind", FORMATS)
@seeded(10)
@given(data=st.data())
def test_a_damaged_file_gives_whole_pairs_or_one_sentence(write, kind, data):
    names = [write(name, data.draw(damaged(text.encode()))) for name, text in FORMATS[kind](PAIRS).items()]
    try:
        found = read_pairs(names, ("de", "en"), Reading())
    except BalmError as error:
        assert "\n" not in str(error)
        return
    for corpus in found:
        assert len(corpus.lines) == len(pairs(corpus)) > 0
        assert all(text == text.strip() != "" for side in corpus.sides for text in side)
        assert all(set(finding.rows) <= set(range(len(corpus))) for finding in check(corpus))
