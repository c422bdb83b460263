import errno
import os
import random
import signal
import sys
from itertools import islice

import pytest
import torch

import balm_core
from balm_core import BalmError
from tests import toys
from tests.trainers import child
from tests.trainers.bench import checkpoints, ending, events, finish, notes, outcome, stop_at
from tests.trainers.killing import killed_runs
from trainers import journal
from trainers.events import Ending, Step
from trainers.job import work_on
from trainers.loop.student import Student
from trainers.runs import Run

pytestmark = pytest.mark.usefixtures("few_supplies")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and resource limits")


@pytest.fixture(scope="module")
def settings(bench):
    return bench.settings("autoencoder", save_every=2)


@pytest.fixture(scope="module")
def undisturbed(settings, tmp_path_factory):
    return outcome(finish(Run.create(settings, tmp_path_factory.mktemp("undisturbed"))))


@pytest.fixture
def run(settings):
    return Run.create(settings)


def steps_taken_to_finish(run):
    return [event.step for event in work_on(run) if isinstance(event, Step)]


@posix
def test_a_kill_while_saving_leaves_the_previous_checkpoint(run, undisturbed):
    assert child.ended(child.forked(child.kill_at, run.folder, "step-*6.checkpoint")) == -signal.SIGKILL
    assert (run.folder / "work/.partial").exists()
    assert (run.status().state, run.status().can_resume) == ("interrupted", True)
    assert steps_taken_to_finish(run) == [5, 6, 7, 8]
    assert outcome(run) == undisturbed


@posix
def test_kills_at_random_moments_lose_nothing(settings, tmp_path):
    assert len(list(islice(killed_runs(settings, tmp_path, random.Random(0)), 3))) == 3


@posix
def test_a_write_error_while_saving_fails_with_its_cause_and_leaves_the_previous_checkpoint(run, undisturbed):
    assert child.ended(child.forked(child.limit_files_at, run.folder, 5)) == 0
    cause = f"Cannot save {run.folder / 'work/step-000000006.checkpoint'}: {os.strerror(errno.EFBIG)}."
    assert (run.status().state, run.status().activity) == ("failed", cause)
    assert not (run.folder / "work/.partial").exists()
    assert steps_taken_to_finish(run) == [5, 6, 7, 8]
    assert outcome(run) == undisturbed


def test_a_write_error_while_stopping_is_the_ending(run):
    news = work_on(run)
    next(event for event in news if isinstance(event, Step))
    (run.folder / "work/step-000000001.checkpoint/in the way").mkdir(parents=True)
    news.close()
    assert run.status().state == "failed"
    assert run.status().activity.startswith("Cannot save")


def test_a_run_that_died_just_after_writing_its_model_finishes(run, undisturbed, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(journal.Journal, "end", lambda *_: None)
        list(work_on(run))
    assert run.status().state == "interrupted"
    assert outcome(finish(run)) == undisturbed


@pytest.mark.parametrize(
    "damage",
    [lambda own: own[:-40], lambda own: b"", lambda own: own[:900] + bytes([own[900] ^ 1]) + own[901:]],
)
def test_a_damaged_checkpoint_is_refused_by_name_and_the_one_before_serves(run, undisturbed, damage):
    _, newest = checkpoints(stop_at(run, 5))
    newest.write_bytes(damage(newest.read_bytes()))
    assert steps_taken_to_finish(run) == [5, 6, 7, 8]
    assert f"{newest} is damaged" in notes(run)
    assert outcome(run) == undisturbed


@pytest.mark.parametrize("name", ["step-000000001.checkpoint", "material.msgpack"])
def test_damage_with_nothing_to_fall_back_on_fails_by_name(run, undisturbed, name):
    path = stop_at(run, 1).folder / "work" / name
    path.write_bytes(path.read_bytes()[1:])
    last = ending(run)
    assert last.state == "failed"
    assert f"{path} is damaged" in last.message
    path.unlink()
    assert outcome(finish(run)) == undisturbed


class Panic(BaseException):
    """As a library in Rust raises it."""


def throw(error):
    raise error


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda: torch.empty(1 << 60, dtype=torch.uint8), "ran out of memory"),
        (lambda: bytearray(1 << 60), "ran out of memory"),
        (lambda: throw(torch.OutOfMemoryError("CUDA out of memory. Tried to")), "ran out of memory"),
        (lambda: torch.tensor(torch.nan, requires_grad=True), "NaN or infinite at step 4"),
        (lambda: {}["piece"], "KeyError: 'piece'"),
        (lambda: throw(Panic("index out of bounds")), "Panic: index out of bounds"),
    ],
)
def test_a_fault_in_a_step_ends_the_run_as_failed_with_its_cause(run, undisturbed, monkeypatch, fault, cause):
    with monkeypatch.context() as patch:
        for event in work_on(run):
            if isinstance(event, Step) and event.step == 3:
                patch.setattr(Student, "cross_entropy", lambda *_: fault())
    assert event.state == run.status().state == "failed"
    assert cause in event.message
    assert (run.status().activity, events(run, Ending)) == (event.message, [event])
    assert outcome(finish(run)) == undisturbed


@pytest.mark.parametrize("recipe", ["autoencoder", "bridge", "starter"])
@pytest.mark.parametrize("validate_every", [1, 100])
def test_a_rate_that_blows_the_weights_up_fails_as_nan_and_the_curves_stay_readable(
    bench, recipe, validate_every
):
    run = bench.create(recipe, rate=1e6, steps=40, validate_every=validate_every, patience=100)
    last = ending(run)
    assert last.state == "failed"
    assert "NaN or infinite" in last.message
    assert events(run)[-1] == last


def test_a_model_folder_that_filled_up_meanwhile_costs_no_training(bench, undisturbed, tmp_path):
    run = bench.create("autoencoder", out=tmp_path / "out")
    for event in work_on(run):
        if isinstance(event, Step) and event.step == 1:
            toys.save(toys.thesis_like(), tmp_path / "out")
    assert "already holds files" in event.message
    assert "already holds files" in ending(run).message
    (tmp_path / "out").rename(tmp_path / "other")
    assert steps_taken_to_finish(run) == []
    assert outcome(run) == undisturbed


def test_one_run_has_one_trainer(run, undisturbed):
    news = work_on(run)
    next(news)
    assert run.status().state == "running"
    for meddle in (lambda: next(work_on(run)), run.delete):
        with pytest.raises(BalmError, match="still training"):
            meddle()
    list(news)
    assert outcome(run) == undisturbed


def test_a_model_that_is_open_is_trained_saved_and_moved(bench, run):
    base = balm_core.load(bench.base, device="cpu", precision="float32")
    before = base.translate(["Pes spi."])[0].text
    trained = balm_core.load(finish(run).model_folder, device="cpu", precision="float32")
    again = bench.finished("bridge", model=run.model_folder, steps=1)
    assert run.keep("Mine").is_dir()
    assert again.model_folder.is_dir()
    assert [own.translate(["Pes spi."])[0].text for own in (base, trained)] == [before] * 2
