"""The studies at toy size: what they compare, what they keep, and how they go on."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional

import balm_core
from balm_cli.main import main
from balm_core.errors import BalmError
from balm_core.network.pretrained import load_encoder
from balm_core.text.tokenizer import Pieces
from tests import toys
from trainers.events import Step
from trainers.journal import StopRequested
from trainers.loop.student import Pupil, Student
from trainers.runs import Run
from trainers.studies import bridges, data, lexicon, priors, thesis
from trainers.studies.lab import Lab
from trainers.studies.records import Conditions
from trainers.studies.small import Shape, learn_pieces, small_transformer, some_pairs
from trainers.studies.thoughts import Archive, StudentEngine
from trainers.studies.transformer import AttendingRunner

CPU = torch.device("cpu")
TRAINING, HELD_OUT, ALONE = toys.PAIRS[:6], toys.PAIRS[6:10], toys.PAIRS[9:]
REGIMEN = data.Regimen(4, 100, 2e-3, 0.3, 0.1, width=8, layers=1, batch=4)


@pytest.fixture(scope="module")
def conditions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    parts = {"corpus": TRAINING, "validation": HELD_OUT[:2], "test": HELD_OUT[2:], "monolingual": ALONE}
    files = {name: str(toys.corpus(folder / f"{name}.tsv", own, ("de", "en"))) for name, own in parts.items()}
    encoder = str(toys.pretrained(folder / "bert"))
    return Conditions(**files, sizes=(3,), source_encoders=(encoder,), target_encoder=encoder)


def lab_in(folder, conditions, listener=lambda trial, event: None):
    return Lab(folder, conditions, {"device": "cpu", "precision": "float32"}, listener)


def study(name, folder, conditions, *more):
    given = {key: getattr(conditions, key) for key in ("corpus", "validation", "test", "monolingual")}
    encoder = conditions.target_encoder
    given |= {"source-encoders": encoder, "target-encoder": encoder, "sizes": 3, "scale": 1e-4, "out": folder}
    words = [str(own) for key, value in given.items() for own in (f"--{key}", value)]
    return main(["study", name, *words, "--device", "cpu", "--precision", "float32", *more])


def stored(trial):
    return json.loads((trial / "result.json").read_text(encoding="utf-8"))


def rows(output):
    return {line.split("|")[1].strip(): line.split("|")[2:-1] for line in output.splitlines() if "|" in line}


def test_the_bridges_reuse_the_thesis_study_and_nothing_is_trained_twice(
    tmp_path, conditions, capsys, monkeypatch
):
    monkeypatch.setattr(thesis, "MANNERS", (thesis.Manner(1e-2, 0.5, True),))
    monkeypatch.setattr(thesis, "samples", lambda code, part: [pair[code == "en"] for pair in ALONE])
    monkeypatch.setattr(bridges, "KINDS", ("thesis", "residual"))
    monkeypatch.setattr(bridges, "OPTIMIZERS", {"sgd": "SGD"})
    monkeypatch.setattr(bridges, "MATCHING_RATES", {"sgd": (rates := (0.001, 0.1))})
    monkeypatch.setattr(bridges, "POLISHING_RATES", {"sgd": (0.01,)})
    assert study("thesis", tmp_path, conditions) == 0
    first = capsys.readouterr()
    assert {"autoencoder", "autoencoder-tuned", "translator-bert", "translator-bert-tuned"} <= rows(
        first.out
    ).keys()
    assert (tmp_path / "thesis.md").read_text(encoding="utf-8") == first.out
    assert (tmp_path / "thesis.png").read_bytes().startswith(b"\x89PNG")

    # The thoughts that the decoder learnt from are those that the kept model makes, and are standardised.
    model = balm_core.load(tmp_path / "thesis/autoencoder/model", device="cpu", precision="float32")
    thoughts = model.encode([english for _, english in TRAINING], "en")
    np.testing.assert_allclose([thoughts.mean(axis=0), thoughts.std(axis=0) - 1], 0, atol=0.02)

    assert study("bridges", tmp_path, conditions) == 0
    second = capsys.readouterr()
    assert "thesis/" in first.err and "thesis/" not in second.err
    for kind in bridges.KINDS:
        distances = {
            rate: stored(tmp_path / f"bridges/probe-{kind}-sgd-{rate}")["best"]["loss"] for rate in rates
        }
        assert rows(second.out)[f"{kind}-sgd"][-1] == f" {min(rates, key=distances.get)}, 0.01 "


def test_the_data_study_chooses_by_validation_alone(tmp_path, conditions, capsys, monkeypatch):
    regimens = replace(REGIMEN, rate=1e-9), replace(REGIMEN, rate=1e-2)
    monkeypatch.setattr(data, "REGIMENS", {system: {3: regimens} for system in data.SYSTEMS})
    monkeypatch.setattr(data, "DIETS", {3: {"toy": (priors.Round(1, 1e-3, (40, 40), (2, 0)),)}})
    monkeypatch.setattr(priors, "SHAPE", Shape(100, 8, 1))
    assert study("data", tmp_path, conditions) == 0
    assert {"3", "priors", "priors-3-toy", f"balm-3-{regimens[0]}"} <= rows(capsys.readouterr().out).keys()

    # The trial that validates worse gets the better test score.
    for regimen, scores in zip(regimens, ((10.0, 90.0), (20.0, 7.0)), strict=True):
        found = stored(trial := tmp_path / f"data/transformer-3-{regimen}")
        found["best"]["bleu"], found["test"]["bleu"] = scores
        (trial / "result.json").write_text(json.dumps(found))
    assert study("data", tmp_path, conditions) == 0
    assert float(rows(capsys.readouterr().out)["3"][2]) == 7


def test_a_stopped_trial_goes_on_to_the_same_result(tmp_path, conditions):
    steps = []

    def stop_once(trial, event):
        if isinstance(event, Step):
            steps.append(event.step)
            if steps == [1, 2]:
                Run(tmp_path / "stopped" / trial, None).ask("stop")

    def result(lab):
        found = lab.run(data.DataStudy(lab).from_scratch("transformer", 3, REGIMEN))
        return found.curve, found.test

    with pytest.raises(StopRequested):
        result(lab_in(tmp_path / "stopped", conditions, stop_once))
    resumed = result(lab_in(tmp_path / "stopped", conditions, stop_once))
    assert steps == [1, 2, 3, 4]
    assert resumed == result(lab_in(tmp_path / "whole", conditions))


def test_a_folder_keeps_to_its_conditions(tmp_path, conditions, capsys):
    lab_in(tmp_path / "begun", conditions)
    assert study("data", tmp_path / "begun", conditions) == 2
    assert "began with --scale 1.0" in capsys.readouterr().err
    assert study("data", tmp_path / "new", conditions, "--scale", "0") == 2
    assert "(--scale) cannot be" in capsys.readouterr().err
    with pytest.raises(BalmError, match="already holds files"):
        lab_in(tmp_path, conditions)


def test_priors_learn_from_no_pair_and_no_held_out_line(tmp_path, conditions):
    material = priors.Priors(lab_in(tmp_path, conditions)).alone().material
    assert [list(material.text(code)) for code in ("de", "en")] == [
        list(own) for own in zip(*ALONE[1:], strict=True)
    ]


def test_a_larger_size_holds_the_pairs_of_a_smaller(tmp_path, conditions):
    material = lab_in(tmp_path, conditions).material
    few, more = (set(zip(*some_pairs(material, size, 1).pairs().values(), strict=True)) for size in (2, 4))
    assert (len(few), len(more)) == (2, 4)
    assert few < more < set(TRAINING)


def test_the_baseline_attends_to_each_piece_and_to_no_padding(tmp_path, conditions):
    draft = small_transformer(lab_in(tmp_path, conditions).material, Shape(100, 8, 1))
    config = draft.network.config
    pieces = {code: Pieces(draft.tokenizers[code], own.vocabulary) for code, own in config.languages.items()}
    runner = AttendingRunner(config, pieces, StudentEngine(Student(draft.network, CPU, "float32"), {}))
    short, other, long = [5, 6], [5, 7], list(range(5, 25))
    [[alone]] = runner.translate([short], "de", "en", 1)
    [batched], _ = runner.translate([short, long], "de", "en", 1)
    scored, changed, _ = runner.score([(own, alone.ids) for own in (short, other, long)], "de", "en")
    for found in (batched, scored):
        assert found.log_probs[: len(alone.ids)] == pytest.approx(alone.log_probs[: len(alone.ids)], abs=1e-5)
    assert changed.log_probs != pytest.approx(scored.log_probs, abs=1e-5)


def test_archived_thoughts_last_only_as_long_as_the_weights(tmp_path):
    network, ids = toys.thesis_like(), toys.ids(["Pes.", "Kocka spi."]).numpy()
    language, archive, real = network.language("cs"), Archive(tmp_path), ids != toys.VOCABULARY.pad
    student = Student(network, CPU, "float32")
    thoughts = StudentEngine(student, {"cs": archive.table(language)}).encode("cs", ids, real)
    np.testing.assert_allclose(thoughts, StudentEngine(student, {}).encode("cs", ids, real), atol=2e-3)
    archive.save()
    assert len(Archive(tmp_path).table(language)) == 2
    language.encoder.norm.bias.data += 1
    assert not Archive(tmp_path).table(language)


def test_a_pieces_meaning_is_the_encoders_state_where_it_stands(conditions):
    reader, text = load_encoder(conditions.target_encoder), "The dog waits here"
    pieces = learn_pieces([text] * 2, 100)
    vectors = lexicon.meanings(reader, Pupil(reader.encoder, CPU, "float32"), pieces, [text])
    ids = torch.tensor([reader.tokenizer.encode(text).ids])
    states = functional.normalize(reader.encoder(ids, ids >= 0)[0, 1:-1])
    torch.testing.assert_close(
        vectors[pieces.encode(text).ids], functional.normalize(states - states.mean(dim=0))
    )
    assert vectors.any(dim=1).sum() == 4


def test_company_finds_the_translations_that_the_encoder_missed():
    """The second language is the first, turned. The encoder knows nothing of a fifth of its pieces."""
    random = torch.Generator().manual_seed(0)
    meant, kept, noise = functional.normalize(torch.randn(3, 100, 12, generator=random), dim=2)
    turn, theirs = torch.linalg.qr(noise[:12]).Q, torch.cat([meant[:80], noise[80:]])

    def found(ours, theirs):
        return (lexicon.affinities(ours, theirs).argmax(dim=1) == torch.arange(100))[80:].sum()

    assert found(meant, theirs) <= 2
    assert found(*lexicon.joined([meant, theirs], [kept, kept @ turn], 24)) >= 6
