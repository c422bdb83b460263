import numpy as np

from balm_gui.maps.header import TRAINING
from balm_gui.train.history import BLEU
from tests import toys
from tests.gui.train.desk import Desk


def test_show_a_bridge_learning_with_its_map_curves_and_sentences(
    qtbot, open_toy, taught, train_here, shorten, until, home, tmp_path, monkeypatch
):
    shorten("maps", corpus=toys.corpus(tmp_path / "pairs.tsv"), steps=12, validate_every=4)
    train_here()
    monkeypatch.setattr("balm_gui.maps.reel.PACE", 100)
    window = open_toy(taught)
    window.show_panel(window.maps)
    until(lambda: window.maps.panel)
    maps = window.maps.panel
    maps.header.views.setCurrentIndex(TRAINING)
    replay = maps.replay
    assert "offline" in replay.notice.message.text()
    replay.start.click()
    until(lambda: replay.watched and not replay.watched.is_busy)
    assert replay.watched.status.state == "finished", replay.watched.status.activity
    assert not (home / "cache/corpora").exists() and window.state.choice.folder == taught

    progress, [canvas] = replay.progress, replay.figure.canvases
    until(lambda: replay.reel.film and not replay.reel.is_playing and not progress.history.is_loading)
    history, tails = progress.history, []
    for place, validation in (
        (0, history.validations[0]),
        (replay.slider.maximum(), history.validations[-1]),
    ):
        replay.slider.setValue(place)
        loss = history.series[history.losses[0]].nearest(validation.step)[1]
        until(lambda loss=loss: progress.loss.latest.text() == f"{loss:.3g}")
        assert replay.figure.titles[0].text().startswith(f"Step {validation.step} ")
        assert [own for own, _ in progress.pinned.sentences.records] == list(validation.pinned) != []
        assert (progress.bleu.title, progress.bleu.latest.text()) == (BLEU, f"{validation.bleu:.1f}")
        tails.append(canvas.tails)
    assert not np.allclose(*tails) and all(
        own.isVisible() for own in (canvas, *progress.plots, progress.pinned)
    )

    maps.header.views.setCurrentIndex(0)
    desk = Desk(qtbot, window)
    desk.page().controls.map_action.trigger()
    until(replay.isVisible)
