import json

import pytest

from balm_core import Model
from tests import toys
from tests.core.evaluation.records import PAIRS, Debugger


@pytest.fixture(autouse=True)
def loaded_once(monkeypatch, starter):
    monkeypatch.setattr("balm_cli.evaluate.load_model", lambda arguments: starter)
    monkeypatch.setattr("balm_core.evaluation.systems.load", lambda folder, **where: starter)


@pytest.fixture
def perfect(tmp_path, starter):
    """The references are the model's own translations, and stand first."""
    results = starter.translate([source for source, _ in PAIRS])
    rows = [*((own.text, own.source) for own in results), ("", "Ja.")]
    return toys.corpus(tmp_path / "pairs.tsv", rows, ("English", "German"))


def test_json_is_one_object_and_findings_go_to_standard_error(balm, perfect, tmp_path):
    status, out, err = balm("evaluate", perfect, "--json", "--scores-only", "--export", tmp_path / "all.json")
    [found] = map(json.loads, out.splitlines())
    assert (status, found["bleu"], found["chrf"], found["pairs"]) == (0, 100, 100, 4)
    assert (found["chrf_interval"], found["diagnosed"]) == ([100, 100], 0)
    assert "balm: 1 line was skipped for an empty text (line 6).\n" in err
    exported = json.loads((tmp_path / "all.json").read_bytes())
    assert len(exported.pop("rows")) == 4 and exported == found


def test_the_text_has_the_scores_the_comparison_and_the_shares(balm, perfect, monkeypatch):
    verdicts = {PAIRS[0][0]: "encoder", PAIRS[1][0]: "search", PAIRS[2][0]: "inconclusive"}
    monkeypatch.setattr(Model, "debugger", lambda self, reverse: Debugger(verdicts))
    status, out, err = balm("evaluate", perfect, "--against", "starter")
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert status == 0 and err.count("skipped") == 1
    assert lines[3].startswith("BLEU 100.0 (100.0 to 100.0) BLEU|nrefs:1|case:mixed")
    assert "The two models score the same on every sentence." in lines
    assert "All sentences 4 2 - 50% (1) - - 50% (1) 1" in lines


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.tsv"], "no file or corpus called 'absent.tsv'"),
        (["absent.tsv", "--export", "report.pdf"], "must end in .json, .csv or .html"),
        (["latin.csv", "--export", "latin.csv"], "overwrite"),
        (["latin.csv"], "utf-8 encoding; name the right one with --encoding, such as cp1252.\n"),
        (["samples", "--beam", "0"], "beam must be from 1"),
    ],
)
def test_a_mistake_is_one_sentence(balm, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "latin.csv").write_bytes("de,en\nDie Tür.,The door.\n".encode("cp1252"))
    status, out, err = balm("evaluate", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err
