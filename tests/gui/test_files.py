from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtWidgets import QInputDialog

from balm_core.limits import LONGEST_TEXT
from tests.gui.conftest import without_process


def test_a_file_is_opened_translated_and_saved(qtbot, window, panel, choose, settle, tmp_path):
    (tmp_path / "in.txt").write_bytes("Guten Morgen!\r\n\r\n  Der Hund schläft.\r\n".encode("utf-16"))
    choose(tmp_path / "in.txt")
    with qtbot.waitSignal(panel.files.opened):
        panel.open_action.trigger()
    settle(window)
    choose(tmp_path / "out.txt")
    panel.save_action.trigger()
    assert (tmp_path / "out.txt").read_text() == "Good morning!\n\n  The dog is sleeping.\n"


def test_a_long_file_shows_progress_cancels_and_goes_on(
    qtbot, window, panel, choose, settle, enter, tmp_path, monkeypatch
):
    for name, size in (
        ("panes.SLICE", 500),
        ("document.FIRST_REQUEST", 100),
        ("document.LATER_REQUESTS", 100),
    ):
        monkeypatch.setattr(f"balm_gui.translate.{name}", size)
    window.status._patience.setInterval(0)
    enter("Guten Morgen!")
    (tmp_path / "in.txt").write_text("Der Hund schläft.\n" * 80, encoding="utf-8")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(tmp_path / "in.txt")])
    panel.source.insertFromMimeData(dropped)
    qtbot.waitUntil(
        lambda: window.status.cancel.isVisible() and window.status.bar.value() > 0, timeout=30_000
    )
    window.status.cancel.click()
    part = panel.target.text()
    assert 0 < part.count("\n") < 80
    assert window.banner.message.text().startswith("Cancelled at")

    choose(tmp_path / "out.txt")
    panel.save_action.trigger()
    assert not (tmp_path / "out.txt").exists()
    assert panel.target.text() == part

    window.banner.remedy.click()
    settle(window)
    assert panel.target.text() == "The dog is sleeping.\n" * 80
    panel.source.undo()
    assert panel.source.text() == "Guten Morgen!"


@without_process
def test_another_encoding_is_named_and_can_be_chosen(qtbot, window, panel, monkeypatch, tmp_path):
    (tmp_path / "old.txt").write_bytes("Die Tür".encode("cp1252"))
    panel.files.open(tmp_path / "old.txt")
    qtbot.waitUntil(window.banner.isVisible)
    assert "utf-8 encoding" in window.banner.message.text()
    monkeypatch.setattr(QInputDialog, "getItem", lambda *arguments: (arguments[3][0], True))
    window.banner.remedy.click()
    qtbot.waitUntil(lambda: panel.source.text() == "Die Tür")


@without_process
def test_what_cannot_be_read_saved_or_pasted_costs_no_text(qtbot, window, panel, choose, enter, tmp_path):
    enter("Guten Morgen!")
    panel.files.open(tmp_path / "<b>nowhere.txt")
    qtbot.waitUntil(window.banner.isVisible)
    assert window.banner.message.text().startswith(f"Cannot read {tmp_path / '<b>nowhere.txt'}")
    choose(tmp_path / "no folder" / "out.txt")
    panel.save_action.trigger()
    assert window.banner.message.text().startswith("Cannot save")
    panel.source.set_text("x" * (LONGEST_TEXT + 1))
    assert "limit" in window.banner.message.text()
    assert (panel.source.text(), panel.target.text()) == ("Guten Morgen!", "Good morning!")
