import json
import subprocess
import sys

import pytest

from tests import toys

TEXT = "".join(f"{english}\n" for _, english in toys.PAIRS)


@pytest.fixture
def text(tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    return tmp_path / "text.txt"


def records(output):
    return [json.loads(line, parse_constant=pytest.fail) for line in output.splitlines()]


def test_json_has_a_line_for_each_layer_of_each_encoder(balm, text, tmp_path):
    bert, marian = (
        toys.pretrained(tmp_path / "bert"),
        toys.marian(tmp_path / "opus", source="en", target="cs"),
    )
    status, out, err = balm("geometry", "--encoder", bert, "--encoder", marian, "--input", text, "--json")
    found = records(out)
    assert (status, err) == (0, "")
    expected = [("bert (en)", 0), ("bert (en)", 1), ("bert (en)", 2), ("opus (en)", 0), ("opus (en)", 1)]
    assert [(own["encoder"], own["layer"]) for own in found] == expected
    for own in found:
        assert own["self_sim_corrected"] == own["self_sim"] - own["avg_sim"] and -1 < own["intra_sim"] < 1


def test_the_table_is_of_the_model_in_the_language_that_the_text_is_in(balm, tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("Die Bären schlafen schon seit Wochen in ihrer Höhle hinter dem großen Berg.\n", "cp1252")
    status, out, err = balm("geometry", "--input", path, "--encoding", "cp1252")
    title, _, *rows = out.splitlines()
    assert (status, title) == (0, "Starter (de): 1 sentence, 14 words")
    assert [(row.split()[0], row.split()[2]) for row in rows] == [(str(layer), "-") for layer in range(5)]
    assert "SelfSim is not defined" in err


def test_one_side_of_a_parallel_corpus_and_a_part_of_it(balm, toy_folder, tmp_path):
    corpus = toys.corpus(tmp_path / "pairs.tsv")
    options = "--language", "cs", "--sentences", 5, "--unit", "piece", "--json"
    _, out, _ = balm("geometry", "--model", toy_folder, "--input", corpus, *options)
    assert {(own["encoder"], own["sentences"], own["unit"]) for own in records(out)} == {
        ("Toy (cs)", 5, "piece")
    }


@pytest.mark.parametrize(("content", "expected"), [("a\n", [None, 1]), ("a\n" * 7, [1, 1])])
def test_one_or_identical_sentences_give_numbers_or_null(balm, toy_folder, text, content, expected):
    text.write_text(content)
    status, out, _ = balm("geometry", "--encoder", toy_folder, "--input", text, "--json")
    last = records(out)[-1]
    assert status == 0 and [last["avg_sim"], last["intra_sim"]] == pytest.approx(expected)


def test_a_mistake_is_one_sentence(balm, text, toy_folder, tmp_path):
    (tmp_path / "empty.txt").write_text("\n")
    causes = {
        ("--input", tmp_path / "empty.txt"): "no text",
        ("--input", tmp_path / "absent"): "no file or corpus",
        ("--encoder", tmp_path / "absent"): "no model folder",
        ("--encoder", tmp_path): "is not a model",
        ("--encoder", "nobody/nothing"): "Cannot load 'nobody/nothing'",
        ("--model", tmp_path): "no model in",
        ("--model", toy_folder, "--before-and-after"): "does not say what it was trained from",
        ("--unit", "letter"): "invalid choice",
        ("--language", "fr", "--columns", "1"): "not 'fr'",
        ("--device", "abacus"): "device must be",
        ("--precision", "int8"): "auto or float32",
        ("--sentences", "-1"): "negative",
    }
    for options, cause in causes.items():
        status, out, err = balm("geometry", "--input", text, *options)
        assert (status, out, err.count("\n")) == (2, "", 1) and cause in err


def test_a_missing_file_is_reported_without_waiting_for_torch(tmp_path):
    code = "import sys, balm_cli.main as m; m.main(['geometry', '--input', 'absent'])"
    code += "; print('torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "False\n" and "absent" in done.stderr
