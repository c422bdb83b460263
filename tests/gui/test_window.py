import os
import subprocess
import sys
import time

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QTextDocumentFragment
from PySide6.QtWidgets import QFileDialog, QMessageBox

from balm_gui import theme
from balm_gui.worker import Worker
from tests import toys
from tests.gui.conftest import PATIENCE, without_process


def pick(picker, text):
    picker.setCurrentText(text)
    picker.activated.emit(picker.currentIndex())


def test_another_model_brings_its_languages_and_its_limits(
    window, panel, enter, settle, monkeypatch, tmp_path
):
    enter("Guten Morgen!")
    pick(window.device_picker, "CPU, float32")
    folder = toys.save(toys.thesis_like(), tmp_path / "one way", "<i>Toy</i>")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    pick(window.model_picker, "Open a model folder…")
    settle(window)
    assert (window.model_picker.currentText(), window.status.device.text()) == ("one way", "CPU · float32")
    assert (panel.source.accessibleName(), panel.swap_action.isEnabled()) == ("Czech", False)
    assert panel.target.text() != "Good morning!"
    window.model_action.trigger()
    box = window.findChild(QMessageBox)
    assert "<i>Toy</i>" in QTextDocumentFragment.fromHtml(box.text()).toPlainText()
    box.close()

    pick(window.model_picker, "Starter")
    settle(window)
    assert panel.target.text() == "Good morning!"
    assert window.model_picker.findText("one way") > 0


def test_a_damaged_model_is_named_and_the_old_one_goes_on(window, enter, settle, toy_folder):
    (toy_folder / "en/weights.safetensors").write_bytes(b"junk")
    window.state.pick_model(toy_folder)
    window.translate.document.set_source("Es schneit.")
    settle(window)
    assert window.translate.target.text() == "It's snowing."
    assert "en/weights.safetensors" in window.banner.message.text()
    assert window.model_picker.currentText() == "Starter"
    assert enter("Guten Morgen!") == "Good morning!"


def test_a_missing_model_at_start_offers_the_starter(launch, settle, tmp_path):
    window = launch(tmp_path / "gone")
    window.translate.source.set_text("Guten Morgen!")
    assert "There is no model in" in window.banner.message.text()
    window.banner.remedy.click()
    settle(window)
    assert (window.translate.target.text(), window.banner.isVisible()) == ("Good morning!", False)


def test_the_window_outlives_its_worker(qtbot, window, panel, enter, settle):
    window.state.worker.submit(os._exit, 1, done=print, failed=lambda error: window.banner.say(str(error)))
    qtbot.waitUntil(window.banner.isVisible)
    assert "stopped unexpectedly" in window.banner.message.text()
    assert enter("Guten Morgen!") == "Good morning!"


def test_an_unforeseen_error_arrives_in_words(qtbot, window):
    errors = []
    window.state.worker.submit(divmod, 1, 0, done=print, failed=errors.append)
    qtbot.waitUntil(lambda: bool(errors))
    assert str(errors[0]).startswith("Something went wrong (ZeroDivisionError")


@without_process
def test_layout_and_choices_are_remembered(launch, settle):
    first = launch()
    first.resize(720, 500)
    first.translate.texts.setSizes([400, 280])
    first.set_theme("dark")
    first.translate.zoom(3)
    first.translate.set_beam(1)
    pick(first.device_picker, "CPU, fast")
    settle(first)
    sizes, font = first.translate.texts.sizes(), first.translate.source.font()
    first.close()

    second = launch(device=None)
    assert (second.width(), second.height(), second.translate.texts.sizes()) == (720, 500, sizes)
    assert (second.theme.colors, second.translate.document.beam) == (theme.DARK, 1)
    assert second.translate.source.font().pointSizeF() == font.pointSizeF()
    assert second.device_picker.currentText() == "CPU, fast"


@without_process
def test_spoilt_settings_are_ignored(launch, home):
    home.mkdir()
    (home / "settings.ini").write_text("[translate]\nbeam=wide\nzoom=999\n[window]\ngeometry=7\ntheme=pink\n")
    assert launch().translate.document.beam == 4


@without_process
def test_the_theme_follows_the_system(qapp, window, monkeypatch):
    hints = qapp.styleHints()
    for scheme, colors in ((Qt.ColorScheme.Dark, theme.DARK), (Qt.ColorScheme.Light, theme.LIGHT)):
        monkeypatch.setattr(type(hints), "colorScheme", lambda _, scheme=scheme: scheme)
        hints.colorSchemeChanged.emit(scheme)
        assert window.grab().toImage().pixelColor(3, 200).name() == colors.window


@without_process
def test_the_translate_panels_keys_do_nothing_while_it_is_hidden(qtbot, window, panel, enter):
    def press(key):
        qtbot.keyClick(window, key, Qt.KeyboardModifier.ControlModifier)

    enter("Guten Morgen!")
    press(Qt.Key.Key_5)
    assert (window.train.isVisible(), panel.isVisible()) == (True, False)
    enter("Es schneit.")  # The panel enables its actions anew with each translation.
    press(Qt.Key.Key_L)
    assert panel.source.text() == "Es schneit."
    press(Qt.Key.Key_1)
    assert (panel.source.hasFocus(), panel.stop_action.isEnabled()) == (True, False)
    press(Qt.Key.Key_L)
    assert panel.source.text() == ""


def test_an_abandoned_job_does_not_keep_the_next_one_waiting(qtbot, window):
    worker, answers = window.state.worker, []
    worker.abandon(worker.submit(time.sleep, 3600, done=answers.append, failed=answers.append))
    worker.submit(abs, -7, done=answers.append, failed=answers.append)
    qtbot.waitUntil(lambda: answers == [7], timeout=PATIENCE)


def test_a_resting_worker_starts_again_and_a_closed_one_does_not(qtbot, monkeypatch):
    monkeypatch.setattr("balm_gui.worker.LINGER", 0)
    worker, answers = Worker(frees_memory=True), []
    with qtbot.waitSignal(worker.process.finished, timeout=PATIENCE):
        worker.submit(abs, -1, done=answers.append, failed=answers.append)
    worker.submit(abs, -2, done=answers.append, failed=answers.append)
    worker.rest()
    qtbot.waitUntil(lambda: answers == [1, 2], timeout=PATIENCE)
    worker.close()
    assert worker.submit(abs, -3, done=print, failed=print).cancelled and not worker.process.processId()


def test_opening_the_window_imports_nothing_slow():
    script = (
        "import sys; from balm_gui.app import *; app = create_application(); open_window().close();"
        "print(*{'numpy', 'pyqtgraph', 'torch', 'filelock'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@without_process
def test_no_two_actions_share_a_shortcut(window):
    keys = [key.toString() for action in window.findChildren(QAction) for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 10
