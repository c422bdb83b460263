import sys

import psutil

from balm_gui.train import watched
from balm_gui.train.run_page import REPORT
from balm_gui.translate.places import TARGET
from tests.gui.jobs import halfway
from tests.gui.train.desk import Desk

PAIRS = {
    f"{kdo} {dela}.": f"{who} {does}."
    for kdo, who in (("Pes", "Dog"), ("Ptak", "Bird"), ("Dite", "Kid"), ("Kun", "Mare"), ("Lev", "Lion"))
    for dela, does in (("spi", "naps"), ("pije", "sips"), ("ceka", "waits"), ("bezi", "runs"))
}


def test_correct_fine_tune_quit_halfway_resume_and_keep(
    qtbot, open_toy, taught, train_here, shorten, settle, until, monkeypatch
):
    window = open_toy(taught)
    translate = window.translate
    translate.source.set_text("\n".join(PAIRS))
    settle(window)
    for number, text in enumerate(PAIRS.values()):
        place = list(translate.document.places(TARGET))[number]
        translate.target.setTextCursor(translate.target.span(place.start, place.end))
        qtbot.keyClicks(translate.target, text)
    assert translate.corrections.count.text() == "20 corrections"

    monkeypatch.setattr(watched, "COMMAND", (sys.executable, halfway.__file__))
    shorten("train", steps=2 * halfway.HALFWAY, validate_every=halfway.HALFWAY)
    translate.corrections.finetune.click()
    until(lambda: window.train.panel and window.train.panel.current)
    desk = Desk(qtbot, window)
    run = desk.page().watched
    until(lambda: run.status.step >= halfway.HALFWAY or not run.is_busy)
    assert "Training is under way" in desk.answer("Cancel", window.close)
    assert (window.isVisible(), run.run.status().state) == (True, "running")
    process = psutil.Process(run.process.processId())
    desk.answer("Save and quit", window.close)
    assert (window.isVisible(), process.is_running(), run.run.status().state) == (False, False, "stopped")

    window = open_toy(taught)
    until(window.status.training.isVisible)
    assert window.status.training.text() == "Training stopped · It can be resumed"
    desk = Desk(qtbot, window)
    page = desk.page()
    window.show_panel(window.translate)
    window.translate.source.set_text("\n".join(PAIRS))
    settle(window)
    before = window.translate.target.text().split("\n")
    train_here()
    desk.controls.resume.click()
    assert window.status.training.text() == "Training finished", desk.controls.activity.text()
    window.status.training.click()
    until(lambda: page.report and page.report.isVisible() and not window.status.training.isVisible())
    assert (desk.state, page.tabs.currentIndex()) == ("Finished", REPORT)
    steps = list(page.history.series["Translation loss"].steps)
    assert steps == list(range(1, 2 * halfway.HALFWAY + 1))
    assert {pinned.source for pinned, _ in page.pinned.table.sentences.records} <= set(PAIRS)
    changes = {own.source: own for _, own in page.report.sentences.records}
    assert [(changes[own].before, changes[own].reference) for own in PAIRS] == [
        *zip(before, PAIRS.values(), strict=True)
    ]

    desk.press(desk.controls.keep)
    until(lambda: window.model_picker.currentText().startswith("Corrections cs-en ("))
    settle(window)
    assert window.translate.target.text().split("\n") == [changes[own].after for own in PAIRS] != before
    assert "which is open" in desk.controls.activity.text()
    assert not (desk.controls.keep.isVisible() or desk.controls.discard.isVisible())
