"""Run folders as format version 1 wrote them. They are never made again, and every release must open them."""

import shutil

import pytest

from tests.trainers.bench import ROOT, changed, events, model
from trainers.events import Ending, Note, Phase, Step, Validation
from trainers.job import work_on
from trainers.runs import Run


@pytest.fixture
def frozen(tmp_path, monkeypatch):
    """The runs name their base by a relative path."""
    copy = shutil.copytree(ROOT / "tests/formats/runs/1", tmp_path / "runs")
    shutil.copytree(ROOT / "tests/formats/1/starter-like", copy / "base")
    monkeypatch.chdir(copy)
    return copy


def test_a_finished_run_shows_its_settings_curves_report_and_model(frozen):
    run = Run.open(frozen / "finished")
    assert (run.settings.recipe, run.settings.steps, run.settings.corpus) == (
        "autoencoder",
        6,
        ("pairs.tsv",),
    )
    assert (run.status().state, run.status().step, run.is_undecided(run.status())) == ("finished", 6, True)
    assert set(map(type, events(run))) == {Note, Phase, Step, Validation, Ending}
    assert [(own.kind, len(own.changes)) for own in run.report().comparisons] == [
        ("taught", 10),
        ("held-out", 2),
    ]
    assert len(model(run).reconstruct(["Pes spi."], "cs")) == 1


def test_a_stopped_run_goes_on_from_its_checkpoint_as_the_finished_one_did(frozen):
    run, finished = Run.open(frozen / "stopped"), Run.open(frozen / "finished")
    assert (run.status().state, run.status().step) == ("stopped", 3)
    assert [event.step for event in work_on(run) if isinstance(event, Step)] == [4, 5, 6]
    for ours, theirs in zip(events(run, Step), events(finished, Step), strict=True):
        assert ours.losses == pytest.approx(theirs.losses, rel=1e-3)
    assert changed(frozen / "base", run.model_folder) == {"cs.decoder"}
