import time
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QFileDialog
from pytest import approx

from balm_core.maps.snapshots import SNAPSHOTS, Cast, Snapshot, lines
from balm_gui.maps import reel
from balm_gui.maps.header import JOINT, TRAINING
from trainers.events import Status
from trainers.options import parse_settings
from trainers.runs import Run

REFERENCES = np.array([[3, 0, 1], [-3, 0, 1], [0, 1, 1], [0, -1, 1]], np.float32)
RELEASED = Path(__file__).parents[2] / "formats" / "runs" / "1" / "finished"


def test_the_joint_view_follows_a_run_and_then_replays_it(maps, qtbot, monkeypatch):
    monkeypatch.setattr(reel, "PACE", 100)
    run, cast = (
        Run.create(parse_settings("bridge", {})),
        Cast(("Czech", "English"), tuple("abcd"), tuple("ABCD"), 4),
    )
    first = Snapshot.of(0, "Matching", -REFERENCES, REFERENCES, 4, None)
    last = Snapshot.of(8, "Matching", REFERENCES, REFERENCES, 4, first)
    (run.folder / SNAPSHOTS).write_bytes(lines([cast, first]))
    maps.header.views.setCurrentIndex(JOINT)
    with run.locked():
        run.write_status(Status("running", updated=time.time()))
        qtbot.waitUntil(lambda: maps.header.views.currentIndex() == TRAINING)
        replay = maps.replay
        [canvas], [title] = replay.figure.canvases, replay.figure.titles
        assert canvas.tails == approx(-canvas.points, abs=1e-5)
        (run.folder / SNAPSHOTS).write_bytes(lines([cast, first, last]))
        qtbot.waitUntil(lambda: replay.reel.place == 1)
        assert canvas.tails == approx(canvas.points)
        assert (title.text()[:6], replay.figure.numbers.text()[:16]) == ("Step 8", "Retrieval 100.0%")
        run.write_status(Status("finished", updated=time.time()))
    qtbot.waitUntil(lambda: not replay.reel.is_playing)
    replay.slider.setValue(replay.slider.maximum() // 2)
    assert canvas.tails == approx(np.zeros((4, 2)), abs=1e-5)

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(RELEASED))
    replay.choices.setCurrentIndex(replay.choices.count() - 1)
    replay.choices.activated.emit(0)
    assert not canvas.isVisible()
    assert "no snapshots" in replay.notice.message.text()
