"""Runs that another process wrote, or is writing."""

import shutil
import time

from balm_gui.train import words
from balm_gui.train.run_page import CURVES, NOTES
from trainers.events import Note, Pinned, Status, Step, Validation
from trainers.runs import RECORD, STATUS


def test_a_run_from_the_command_line_is_followed_controlled_and_left_alone(desk, record):
    run = record(Step(1, {"translation": 2.0}, 0.1))
    with run.locked():
        going = {"activity": "Tuning", "steps": 8, "pieces_per_second": 1200, "updated": time.time()}
        record(run=run, state="running", step=2, seconds=65, seconds_left=600, **going)
        page = desk.open(run)
        assert desk.controls.figures.text() == "Step 2 of 8 · 1,200 pieces/s · 1:05 spent · about 10 min left"
        assert desk.window.status.training.text() == "Training 25% · about 10 min left"
        record(Step(2, {"translation": 1.0}, 0.1), Note("<b>Mind</b> this."), run=run)
        desk.until(lambda: page.notes.toPlainText() == "<b>Mind</b> this.")
        assert page.history.last_step == 2

        desk.answer("Finish now", desk.controls.finish.click)
        assert (run.request(), desk.state) == ("finish", "Finishing")
        page.watched.ask(None)
        desk.press(desk.controls.stop)
        assert (run.request(), desk.state) == ("stop", "Stopping")
        run.ask(None)  # as a process does that has only just started
        desk.until(lambda: run.request() == "stop")
        page.watched.ask(None)
        assert not desk.controls.delete_action.isEnabled()
        assert desk.window.close()
        assert (run.request(), run.status().state) == (None, "running")


def test_the_list_tells_the_truth(sit_down, record):
    dead, damaged, unreadable = (record(state="running", step=1, steps=4) for _ in range(3))
    (damaged.folder / STATUS).write_text("{")
    (unreadable.folder / RECORD).write_text("[]")
    desk = sit_down()
    desk.open(damaged)
    assert [words.brief(own) for own in desk.panel.list.shown] == ["Failed", "Interrupted 25%"]
    assert "status.json is damaged" in desk.controls.activity.text()
    assert "run.json is damaged" in desk.panel.list.note.toolTip()
    shutil.rmtree(damaged.folder)
    desk.until(lambda: desk.panel.current.folder == dead.folder)


def test_nothing_is_discarded_or_deleted_unasked(desk, record, toy_folder):
    waiting, kept = record(), record(state="finished", model=str(toy_folder))
    shutil.copytree(toy_folder, waiting.model_folder)
    record(run=waiting, state="finished", model=str(waiting.model_folder))
    desk.open(waiting)
    assert "has not been kept" in desk.answer("Cancel", desk.controls.delete_action.trigger)
    desk.answer("Cancel", desk.controls.discard.click)
    assert not desk.runs.is_busy
    desk.answer("Discard", desk.controls.discard.click)
    desk.until(lambda: "discarded" in desk.controls.activity.text())
    assert not waiting.model_folder.exists()
    desk.answer("Delete", desk.controls.delete_action.trigger)
    desk.until(lambda: len(desk.panel.list.shown) == 1)
    assert not waiting.folder.exists()

    desk.open(kept)
    desk.press(desk.controls.use)
    assert desk.window.state.choice.folder == toy_folder
    desk.controls.copy_action.trigger()
    assert desk.draft.settings == kept.settings


def test_pinned_sentences_follow_the_run_unless_the_user_went_back(desk, record):
    def validation(step, output):
        return Validation(step, 1.0, 10.0, False, (Pinned("Hund <b>", output),))

    def shown():
        cell = pinned.table.sentences.cell(pinned.table.sentences.index(0, 1))
        return cell.against, cell.text

    run = record(validation(0, "a cat"), validation(5, "a fox"))
    with run.locked():
        record(run=run, state="running")
        pinned = desk.open(run).pinned
        assert (shown(), pinned.when.text()) == (("a cat", "a fox"), "Step 5 · BLEU 10.0")
        record(validation(10, "a dog"), run=run)
        desk.until(lambda: shown() == ("a fox", "a dog"))
        pinned.slider.setValue(0)
        record(validation(15, "the dog"), run=run)
        desk.until(lambda: pinned.slider.maximum() == 3)
        assert shown() == ("a cat", "a cat")


def test_a_live_run_opens_on_its_curves_and_leaves_the_window_its_size(desk, record):
    desk.window.resize(800, 600)
    page = desk.open(record(state="stopped"))
    assert desk.window.size().toTuple() == (800, 600)
    page.tabs.setCurrentIndex(NOTES)
    run = record()
    with run.locked():
        record(run=run, state="running", step=4, steps=4, updated=time.time())
        assert desk.open(run).tabs.currentIndex() == CURVES
        assert not (desk.controls.pause.isEnabled() or desk.controls.finish.isEnabled())


def test_the_bar_shows_steps_while_there_are_some_and_else_the_work_at_hand():
    assert words.share(Status("running")) is None
    assert words.share(Status("running", done=1, total=4, steps=10)) == 0.25
    assert words.share(Status("running", done=1, total=4, step=5, steps=10)) == 0.5
    assert words.share(Status("running", done=3, total=4, step=10, steps=10)) == 0.75
    assert words.activity(Status("running", "Downloading", 1, 4)) == "Downloading… 25%"
    assert words.activity(Status("running", "Matching", 1, 4, step=5, steps=10)) == "Matching… 1 of 4"
    assert words.activity(Status("paused", "Saving a checkpoint", step=7)) == "Paused at step 7, and saved."
