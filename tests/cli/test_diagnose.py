import gzip
import json

import pytest

import balm_core
from balm_core.diagnosis.saved import open_trace
from tests import toys

DOG = "Der Hund schläft."


@pytest.fixture(autouse=True)
def loaded_once(starter, monkeypatch):
    load = balm_core.load
    monkeypatch.setattr(balm_core, "load", lambda folder, **how: load(folder, **how) if folder else starter)


def records(out):
    return [json.loads(line) for line in out.splitlines()]


def test_each_line_gets_one_object_however_it_was_typed(balm):
    lines = f"\ufeff{DOG}\r\n\r\n\t{DOG}\t\tThe dog is sleeping.\t\nThe train is late."
    status, out, err = balm("diagnose", "--json", stdin=lines.encode())
    plain, empty, referenced, foreign = records(out)
    assert (status, err) == (0, "")
    assert (plain["translation"], plain["verdict"], plain["chrf"]) == ("The dog is sleeping.", "ok", None)
    assert list(plain["stages"]) == ["input", "encoder", "bridge", "decoder", "search"]
    assert (empty["translation"], empty["risk"], referenced["chrf"], foreign["verdict"]) == (
        "",
        0,
        100,
        "input",
    )


def test_a_person_reads_the_verdict_the_stages_and_the_dependence(balm, tmp_path):
    arguments = DOG, "--reference", "A dog is sleeping.", "--start", "A", "--influence"
    status, out, _ = balm("diagnose", *arguments, "--export", tmp_path / "trace.json")
    assert status == 0
    for expected in ("Translation  A dog is sleeping.", "Verdict      ok", "✓ German encoder", "dog: Hund"):
        assert expected in out
    assert open_trace(tmp_path / "trace.json").case.start == "A"


@pytest.mark.parametrize(("name", "packed"), [("pairs.CSV", bytes), ("pairs.csv.gz", gzip.compress)])
def test_a_spreadsheet_is_read_as_a_corpus(balm, tmp_path, name, packed):
    (tmp_path / name).write_bytes(packed(f"Test\n\nEnglish;German\nThe dog is sleeping.;{DOG}\n".encode()))
    [trace] = records(balm("diagnose", "--json", "--input", tmp_path / name)[1])
    assert (trace["source"], trace["chrf"]) == (DOG, 100)


@pytest.mark.parametrize(
    ("line", "cause"), [("a\tb\tc", "two columns"), ("a" * 20_001, "20,000")], ids=[0, 1]
)
def test_a_bad_line_is_named_after_the_good_ones_are_given(balm, line, cause):
    status, out, err = balm("diagnose", "--json", stdin=f"{DOG}\n{line}\n".encode())
    assert (status, len(records(out))) == (2, 1)
    assert err.startswith("balm: Line 2 ") and cause in err


def test_a_reference_without_its_text_is_refused(balm):
    status, _, err = balm("diagnose", "--reference", "A dog.", stdin=DOG.encode())
    assert status == 2 and "--reference goes with TEXT" in err


def test_calibrating_copies_the_model_and_leaves_it_as_it_was(balm, toy_folder, tmp_path):
    corpus, before = toys.corpus(tmp_path / "pairs.tsv"), (toy_folder / "manifest.json").read_bytes()
    arguments = (
        "calibrate",
        corpus,
        "--model",
        toy_folder,
        "--precision",
        "float32",
        "--out",
        tmp_path / "new",
    )
    assert balm(*arguments)[0] == 0
    old, new = (json.loads((own / "manifest.json").read_bytes()) for own in (toy_folder, tmp_path / "new"))
    assert new["files"] == old["files"] and new["card"]["calibration"]["cs"]["pairs"] == len(toys.PAIRS)
    assert (toy_folder / "manifest.json").read_bytes() == before
    status, _, err = balm(*arguments)
    assert status == 2 and "already holds files" in err
