import json
import pickle
import random
import subprocess
import sys
from argparse import Namespace

import pytest

from balm_cli.corpus import show_corpus
from balm_core.corpora.check import check
from balm_core.corpora.corpus import Corpus, Finding, sentence_key
from balm_core.corpora.preview import preview
from tests import corpora
from tests.core.corpora.samples import ENGLISH, GERMAN, PAIRS, read, rows


def corpus_of(*sides):
    return Corpus("test", ("de", "en")[: len(sides)], sides, range(1, len(sides[0]) + 1))


def found(corpus, held_out=()):
    return {finding.kind: finding for finding in check(corpus, held_out)}


def invented(count):
    """Sentences of made-up words, which are translated word for word."""
    chance = random.Random(0)
    sentences = [chance.choices(range(100, 200), k=chance.randint(4, 16)) for _ in range(count)]
    spell = str.maketrans("0123456789", "abcdefghij")
    return ([" ".join(f"{mark}{n}" for n in words).translate(spell) for words in sentences] for mark in "xy")


def test_each_fault_is_reported_on_its_line(write):
    faults = [
        "Leer.\t",
        "der  OFEN ist kalt.\tThe oven is cold.",
        "und " * 101 + "\t" + "and " * 101,
        "Ja.\tThe committee will meet again next week to discuss the remaining amendments to the report.",
        "New York\tNew York",
        "Die TÃ¼r klemmt.\tThe door is stuck.",
        "We are going to the station.\tWir gehen jetzt zum Bahnhof.",
    ]
    findings = found(read(write("a.tsv", rows("{de}\t{en}") + "\n".join(faults))))
    kinds = ["empty", "duplicate", "overlong", "misaligned", "untranslated", "garbled", "swapped"]
    assert {kind: finding.lines for kind, finding in findings.items()} == {
        k: (n,) for n, k in enumerate(kinds, 6)
    }
    assert (list(findings["empty"].rows), list(findings["duplicate"].rows)) == ([], [5])


def test_a_clean_corpus_has_no_findings():
    assert check(corpus_of(GERMAN, ENGLISH)) == check(corpus_of(GERMAN)) == []


def test_overlap_counts_a_sentence_on_either_side():
    test = corpus_of(
        ["DIE KATZE  schla\u0308ft .", "Etwas anderes."], ["A cat sleeps.", "we are buying bread."]
    )
    overlap = found(corpus_of(GERMAN, ENGLISH), [test])["overlap"]
    assert str(overlap) == "2 lines share a sentence with the test data (lines 2, 4)."
    assert sentence_key("Die Tür") != sentence_key("Die Tur")


def test_a_finding_keeps_every_row_but_only_the_first_lines():
    duplicate = found(corpus_of(["Ja."] * 1500))["duplicate"]
    assert (duplicate.count, len(duplicate.rows), len(duplicate.lines)) == (1499, 1499, 100)
    assert str(duplicate) == "1,499 lines repeat an earlier one (lines 2, 3, 4, 5, 6 and 1,494 more)."
    assert str(Finding("duplicate", 1, (7,))) == "1 line repeats an earlier one (line 7)."


@pytest.mark.parametrize("side", [0, 1])
def test_a_slip_is_found_where_it_starts_and_ends(side):
    sides = list(invented(300))
    sides[side].insert(200, sides[side].pop(100))
    finding = found(corpus_of(*sides))["misaligned"]
    assert abs(finding.rows[0] - 100) <= 2 and abs(finding.rows[-1] - 200) <= 2
    assert "out of step from about line 10" in str(finding)


def test_a_wrong_pair_of_the_right_length_is_found_by_its_words():
    source, target = invented(400)
    other = next(row for row in range(400) if len(target[row]) == len(max(target, key=len)))
    row = next(row for row in range(other + 1, 400) if len(target[row]) == len(target[other]))
    target[row] = target[other]
    assert list(found(corpus_of(source, target))["misaligned"].rows) == [row]


@corpora.needed
@pytest.mark.parametrize("name", ["Multi30k val", "Tatoeba dev", "Europarl dev"])
def test_real_corpora_raise_few_false_alarms_and_show_a_slip(name):
    german, english = corpora.read(name)
    alarms = found(corpus_of(german, english)).get("misaligned", Finding("misaligned", 0))
    assert alarms.count <= len(german) / 50 and not alarms.detail
    slip = found(corpus_of(german[:-1], english[:300] + english[301:]))["misaligned"]
    assert len(set(slip.rows) & set(range(300, len(german)))) > 0.95 * (len(german) - 300)


def test_five_pairs_are_previewed_with_a_note(write):
    [shown] = pickle.loads(pickle.dumps(preview([write("a.tsv", rows("{en}\t{de}"))], ("de", "en"))))
    assert (shown.count, shown.characters, shown.rows) == (5, 183, tuple(enumerate(PAIRS, 1)))
    assert list(map(str, shown.findings)) == ["5 lines are too few for a validation set to be split off."]


def test_an_assumed_direction_is_pointed_out(write):
    [shown] = preview([write("a.tsv", "Hello\tHallo\n")], ("de", "en"))
    assert [finding.kind for finding in shown.findings] == ["direction", "small"]


def test_the_records_import_nothing_heavy():
    code = "import sys, balm_core.corpora.corpus, balm_core.corpora.public; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_command_prints_text_or_json(write, capsys):
    arguments = Namespace(
        corpus=[write("a.tsv", rows("{de}\t{en}"))],
        test=[write("b.tsv", "Wir kaufen Brot.\tWe buy bread.\n")],
        languages=("de", "en"),
        encoding="utf-8",
        columns="",
        data_folder=None,
        json=False,
    )
    show_corpus(arguments)
    lines = capsys.readouterr().out.splitlines()
    assert (lines[0], lines[3]) == ("a.tsv: 5 pairs", "     1  de  Der Ofen ist kalt.")
    assert lines[-1] == "1 line shares a sentence with the test data (line 4)."
    arguments.json = True
    show_corpus(arguments)
    record = json.loads(capsys.readouterr().out)
    assert record["rows"][1] == {"line": 2, "texts": list(PAIRS[1])}
    assert record["findings"] == [{"kind": "overlap", "count": 1, "lines": [4], "message": lines[-1]}]
