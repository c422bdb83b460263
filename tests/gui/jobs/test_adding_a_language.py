import shutil
from pathlib import Path

from PySide6.QtGui import QDesktopServices

from tests import toys
from tests.gui.conftest import drop
from tests.gui.train.desk import Desk


def test_add_a_language_and_open_its_folder_on_another_installation(
    qtbot, open_toy, taught, train_here, settle, until, choose, home, tmp_path, monkeypatch
):
    encoder, window = toys.pretrained(tmp_path / "encoder"), open_toy(taught)
    desk = Desk(qtbot, window)
    recipes = desk.form().form.recipes
    recipes.setCurrentText("New language")
    recipes.activated.emit(recipes.currentIndex())
    drop(desk.form(), toys.corpus(tmp_path / "pairs.tsv", header=("sk", "en")))
    form = desk.type(language="Slovak", encoder=encoder, steps=2, device="cpu")
    assert form.data.title.text() == "12 pairs" and form.verdict.text().startswith("Up to 2 steps")
    train_here()
    form.start.click()
    until(lambda: not desk.page().watched.is_busy)
    assert desk.state == "Finished", desk.controls.activity.text()

    desk.press(desk.controls.keep)
    until(lambda: window.translate.source.accessibleName() == "Slovak")
    window.translate.source.set_text("Pes spi.")
    settle(window)
    translation, shown = window.translate.target.text(), []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: shown.append(Path(url.toLocalFile())))
    for own in (window.folder_action, desk.controls.model_action):
        own.trigger()
    assert shown[0] == shown[1] and shown[0].name.startswith("Slovak (")
    window.close()

    copy = shutil.copytree(shown[0], tmp_path / "stick" / "Slovak")
    for folder in (home, encoder):
        shutil.rmtree(folder)
    monkeypatch.setenv("BALM_HOME", str(tmp_path / "elsewhere"))
    window = open_toy(taught)
    choose(copy)
    window.model_picker.browse()
    window.translate.source.set_text("Pes spi.")
    settle(window)
    assert (window.translate.source.accessibleName(), window.translate.target.text()) == (
        "Slovak",
        translation,
    )
    assert not window.banner.isVisible()
