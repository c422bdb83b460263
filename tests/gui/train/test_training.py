"""Real training processes, on a toy model."""

import sys

import psutil

from balm_core import paths
from balm_gui.train import watched
from tests.gui.train.desk import Desk
from trainers.options import parse_settings
from trainers.runs import Run

ENDLESS = {"steps": 10**6, "validate_every": 10**5, "protection": 0, "optimizer": "adam"}


def toy_run(toy_folder, corpus, **values):
    settings = {"corpus": [str(corpus)], "model": str(toy_folder), "device": "cpu", **values}
    return Run.create(parse_settings("finetune", settings))


def test_pause_resume_and_a_killed_process(desk, corpus, toy_folder):
    run = toy_run(toy_folder, corpus, **ENDLESS)
    page = desk.open(run)
    assert desk.state == "Not started"
    desk.press(desk.controls.resume)
    desk.until(lambda: page.watched.status.step > 0)
    desk.press(desk.controls.pause)
    desk.until(lambda: desk.state == "Paused")
    paused = run.status().step
    desk.press(desk.controls.resume)
    desk.until(lambda: page.watched.status.step > paused)

    psutil.Process(page.watched.process.processId()).kill()
    desk.until(lambda: not page.watched.is_busy)
    assert (desk.state, desk.controls.resume.isEnabled()) == ("Interrupted", True)
    assert "killed" in desk.controls.activity.text()


def test_a_failure_shows_its_cause(desk, corpus, toy_folder):
    page = desk.open(toy_run(toy_folder, corpus))
    corpus.unlink()
    desk.press(desk.controls.resume)
    desk.until(lambda: not page.watched.is_busy)
    assert (desk.state, desk.controls.bar.isVisible()) == ("Failed", False)
    assert "There is no file or corpus called" in desk.controls.activity.text()
    desk.press(desk.controls.retry)
    assert (desk.panel.current, desk.draft.settings) == (None, page.watched.run.settings)


def test_a_process_that_writes_no_status_is_still_heard(desk, record, monkeypatch):
    page = desk.open(record(state="stopped", activity="Stopped at step 3.", updated=1))
    for command, state, cause in (
        (
            (sys.executable, "-c", "exit('A warning\\nThe <b>disk</b> is full.')"),
            "Failed",
            "The <b>disk</b> is",
        ),
        ((sys.executable, "-c", ""), "Failed", "left without a word"),
        (("no such program",), "Failed", "could not start"),
    ):
        monkeypatch.setattr(watched, "COMMAND", command)
        desk.press(desk.controls.resume)
        desk.until(lambda: not page.watched.is_busy)
        assert desk.state == state
        assert cause in desk.controls.activity.text()


def test_one_click_tunes_the_open_model_and_a_hanging_process_can_be_ended(
    qtbot, launch, corpus, monkeypatch
):
    monkeypatch.setattr(watched, "COMMAND", (sys.executable, "-c", "import time; time.sleep(3600)"))
    monkeypatch.setattr(watched, "SILENCE", 0)
    window = launch(paths.starter())
    window.translate.finetune_requested.emit(str(corpus), True)
    assert window.train.isVisible()
    desk = Desk(qtbot, window)
    settings = desk.page().watched.run.settings
    assert (settings.corpus, settings.model, settings.reverse) == ((str(corpus),), str(paths.starter()), True)
    desk.until(lambda: "has not said a word" in desk.controls.activity.text())
    desk.answer("End the process", desk.controls.kill.click)
    desk.until(lambda: desk.state == "Interrupted")
