"""Hybrids as format version 1 wrote them. They are never made again, and every release must open them."""

import json
import shutil
import subprocess
import sys

import pytest

import balm_core
from balm_cli.main import main
from balm_core import BalmError
from balm_core.evaluation.job import Job
from balm_core.hybrid import is_hybrid, read_hybrid_manifest
from tests import toys
from tests.core.hybrid.parts import FROZEN

SOURCES, REFERENCES = map(list, zip(*toys.PAIRS[:8:4], strict=True))


@pytest.fixture(scope="module")
def model():
    return balm_core.load(FROZEN / "marian", device="cpu")


@pytest.mark.parametrize("kind", ["marian", "t5"])
def test_a_frozen_hybrid_opens_without_its_pretrained_models_and_translates_as_it_did(kind):
    model, manifest = balm_core.load(FROZEN / kind, device="cpu"), read_hybrid_manifest(FROZEN / kind)
    assert (manifest.name, manifest.method, manifest.encoder) == (kind, "M3", "toy-bert")
    assert manifest.translator == f"toy-{kind}"
    assert [own.text for own in model.translate(SOURCES)] == REFERENCES
    expected = json.loads((FROZEN / "scores.json").read_text())[kind]
    assert [own.score for own in model.score(SOURCES, REFERENCES[::-1])] == pytest.approx(expected, abs=1e-3)


def test_a_hybrid_is_told_from_other_folders_without_torch(toy_folder, tmp_path):
    assert not any(map(is_hybrid, (toy_folder, tmp_path, tmp_path / "nowhere")))
    with pytest.raises(BalmError, match="is not a hybrid"):
        read_hybrid_manifest(toy_folder)
    script = (
        "import pathlib, sys, balm_core.hybrid as own; folder = pathlib.Path(sys.argv[1]);"
        "print(own.is_hybrid(folder), own.read_hybrid_manifest(folder).method, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, FROZEN / "t5"]).strip() == b"True M3 False"


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("manifest.json", b'"format_version": 1', b'"format_version": 2', "please update BALM"),
        ("manifest.json", b'"model_type": "t5"', b'"model_type": "gpt2"', "must be one of marian, t5"),
        ("manifest.json", b'"d_ff": 32', b'"d_ff": 9', "does not fit its configuration"),
        ("manifest.json", b'"d_ff": 32', b'"d_ff": "wide"', "architecture is not valid"),
        ("weights.safetensors", b"projection", b"Projection", "weights.safetensors cannot be read"),
    ],
)
def test_a_damaged_or_newer_hybrid_is_refused_by_name(tmp_path, name, old, new, message):
    path = shutil.copytree(FROZEN / "t5", tmp_path / "copy") / name
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(BalmError, match=message):
        balm_core.load(path.parent)


def test_what_needs_a_thought_or_the_other_direction_is_refused(model):
    for call in (
        lambda: model.encode(SOURCES, "cs"),
        lambda: model.diagnose(SOURCES),
        lambda: model.reconstruct(SOURCES, "cs"),
        lambda: model.decode([[0.0]], "en"),
    ):
        with pytest.raises(BalmError, match="is a hybrid, which has no single thought"):
            call()
    with pytest.raises(BalmError, match="from English to Czech"):
        model.translate(REFERENCES, reverse=True)
    with pytest.raises(BalmError, match="not in int8"):
        balm_core.load(model.folder, precision="int8")


def test_a_hybrid_is_scored_and_compared_but_not_diagnosed(model, toy_folder, tmp_path):
    corpus = toys.corpus(tmp_path / "pairs.tsv", toys.PAIRS[:8:4])
    found = Job(model, corpus).run()
    assert [row.translation for row in found.rows] == REFERENCES
    assert "no single thought" in found.notes[-1]
    first = balm_core.load(toy_folder, device="cpu", precision="float32")
    assert [
        row.other for row in Job(first, corpus, against=model.folder, diagnose=False).run().rows
    ] == REFERENCES


def test_the_command_translates_and_says_why_it_cannot_diagnose(model, capsys, tmp_path):
    assert main(["translate", SOURCES[0], "--model", str(model.folder)]) == 0
    assert capsys.readouterr().out == REFERENCES[0] + "\n"
    corpus = str(toys.corpus(tmp_path / "pairs.tsv"))
    for command in (["diagnose", SOURCES[0]], ["finetune", corpus, "--out", str(tmp_path / "out")]):
        assert main([*command, "--model", str(model.folder)]) == 2
        assert "is a hybrid, which has no single thought" in capsys.readouterr().err
