import threading
from contextlib import contextmanager

import pytest
import torch

import balm_core
import trainers
from balm_core import BalmError
from tests import toys
from tests.trainers import child
from tests.trainers.bench import (
    ask_at,
    checkpoints,
    ending,
    events,
    finish,
    model,
    notes,
    outcome,
    stop_at,
)
from trainers.events import Ending, Note, Phase, Step, Validation
from trainers.job import work_on
from trainers.runs import Run
from trainers.settings import RECIPES

pytestmark = pytest.mark.usefixtures("few_supplies")


@pytest.fixture(scope="module")
def halves(bench, tmp_path_factory):
    """Of each recipe, a run of 8 steps, and one of 4 that a new process has finished."""
    folder, runs = tmp_path_factory.mktemp("halves"), {}
    for recipe in RECIPES:
        settings = bench.settings(recipe, validate_every=3)
        whole, cut = (Run.create(settings, folder / f"{recipe} {name}") for name in ("whole", "cut"))
        runs[recipe] = finish(whole), stop_at(cut, 4)
    assert child.ended(child.forked(child.resume, *(cut.folder for _, cut in runs.values()))) == 0
    return runs


@pytest.mark.parametrize("recipe", RECIPES)
def test_four_steps_a_new_process_and_four_more_are_eight_steps(halves, recipe):
    whole, cut = halves[recipe]
    assert [step.step for step in events(cut, Step)] == [1, 2, 3, 4, 5, 6, 7, 8]
    assert outcome(cut) == outcome(whole)
    assert events(cut, Phase) == events(whole, Phase)
    assert (len(events(cut, Note)), len(events(cut, Ending))) == (len(events(whole, Note)), 1)


@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
def test_a_run_may_stop_after_every_step_of_every_phase(bench, optimizer):
    settings = {
        "optimizer": optimizer,
        "steps": 6,
        "epochs": 1,
        "validation": bench.pairs,
        "validate_every": 2,
    }
    settings["corpus"] = [bench.czech, bench.english]
    whole, cut = bench.finished("bridge", **settings), bench.create("bridge", **settings)
    for step in range(1, 7):
        stop_at(cut, step)
    assert outcome(finish(cut)) == outcome(whole)


@contextmanager
def disturbed(folder):
    """Another thread loads a model, translates, and draws from torch's global generator."""
    done, loaded = threading.Event(), balm_core.load(folder, device="cpu", precision="float32")

    def disturb():
        while not done.wait(0.0005):
            if torch.rand(()) < 0.01:
                loaded.translate(["Pes"], beam=1)

    thread = threading.Thread(target=disturb)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize("recipe", ["thesis", "starter", "language"])
def test_another_thread_that_draws_and_translates_changes_nothing(bench, halves, recipe):
    whole, _ = halves[recipe]
    with disturbed(bench.base):
        run = finish(stop_at(Run.create(whole.settings), 4))
    assert outcome(run) == outcome(whole)


@pytest.mark.parametrize("recipe", ["thesis", "bridge", "language"])
def test_new_weights_and_steps_do_not_draw_from_the_global_generator(bench, recipe):
    before = torch.get_rng_state()
    stop_at(bench.create(recipe), 1)
    assert torch.equal(torch.get_rng_state(), before)


def test_another_seed_gives_another_run(bench, halves):
    (losses, weights), (others, other_weights) = (
        outcome(run) for run in (halves["bridge"][0], bench.finished("bridge", seed=2, validate_every=3))
    )
    assert losses != others
    assert weights != other_weights


def test_a_resumed_run_keeps_its_corpus_though_the_file_is_gone(bench, halves, tmp_path):
    corpus = toys.corpus(tmp_path / "pairs.tsv")
    run = stop_at(bench.create("bridge", corpus=corpus, validate_every=3), 2)
    corpus.unlink()
    assert outcome(finish(run)) == outcome(halves["bridge"][0])


def test_a_run_resumes_on_its_own_starter_after_an_update(bench, toy_folder, monkeypatch):
    monkeypatch.setattr("balm_core.paths.starter", lambda: toy_folder)
    whole = bench.finished("bridge", model="", validate_every=3)
    run = stop_at(bench.create("bridge", model="", validate_every=3), 2)
    toy_folder.rename(toy_folder.with_name("old"))
    toys.save(toys.starter_like(width=12), toy_folder)
    assert outcome(finish(run)) == outcome(whole)


def test_a_run_does_not_resume_on_another_base(bench, toy_folder):
    run = stop_at(bench.create("bridge", model=toy_folder), 2)
    toy_folder.rename(toy_folder.with_name("old"))
    toys.save(toys.starter_like(width=12), toy_folder)
    assert "no longer the one that this run started from" in ending(run).message


def test_a_finished_run_does_not_resume(halves):
    with pytest.raises(BalmError, match="has finished"):
        next(trainers.resume(halves["bridge"][0].folder))


def test_a_request_to_stop_saves_that_step(bench):
    run = bench.create("bridge")
    assert ask_at(run, 3, "stop") == Ending("stopped", "Stopped at step 3.")
    assert [path.name for path in checkpoints(run)] == ["step-000000003.checkpoint"]
    assert (run.status().state, run.status().can_resume, run.request()) == ("stopped", True, None)


def test_a_request_to_finish_writes_the_model_now(bench):
    run = bench.create("bridge", steps=1000)
    assert ask_at(run, 3, "finish") == Ending("finished", "Finished after 3 steps.")
    assert len(model(run).translate(["Pes spi."])) == 1


def test_a_pause_saves_waits_and_changes_nothing(bench, halves):
    run, seen = bench.create("bridge", validate_every=3), []

    def wake():
        while (status := run.status()).state == "running":
            threading.Event().wait(0.02)
        seen.append((status.state, status.step, status.activity, len(checkpoints(run))))
        run.ask(None)

    thread = threading.Thread(target=wake)
    for event in work_on(run):
        if isinstance(event, Step) and event.step == 2:
            run.ask("pause")
            thread.start()
    thread.join()
    assert seen == [("paused", 2, "Matching thoughts (phase 1 of 2)", 1)]
    assert outcome(run) == outcome(halves["bridge"][0])


def test_training_ends_early_and_keeps_the_best_weights_not_the_last(bench, tmp_path):
    """The corpus leads away from the validation sentence, which the base half knows."""
    held_out = tmp_path / "held out.txt"
    held_out.write_text("The dog waits.")
    corpus = toys.corpus(tmp_path / "other.tsv", [("Zzz qq.", "Zzz qq xx.")])
    settings = {"corpus": corpus, "language": "en", "validation": held_out, "rate": 0.5}
    run = bench.finished("autoencoder", **settings, steps=200, validate_every=2, patience=2)
    validations = events(run, Validation)
    best = [own for own in validations if own.best][-1]
    assert best.step < validations[-1].step < 200
    assert "ended early" in notes(run)
    assert best.pinned[0].output != validations[-1].pinned[0].output
    assert model(run).reconstruct(["The dog waits."], "en")[0].text == best.pinned[0].output
