import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from balm_core.maps.records import Request
from balm_gui.maps import calls
from balm_gui.maps.panel import MapsPanel
from balm_gui.service import Choice, Loaded
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.train.runs import Runs
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.basics import column
from balm_gui.worker import Worker
from tests import toys
from tests.core.maps import conftest as core

PATIENCE = 60_000  # milliseconds
MARKUP = "<b>Preis</b> hoch & fair", "<b>Price</b> high & fair"
PAIRS = [MARKUP, *core.PAIRS[::3]]


@pytest.fixture
def corpus(tmp_path):
    return str(toys.corpus(tmp_path / "pairs.tsv", PAIRS, ("de", "en")))


@pytest.fixture
def maps(qapp, qtbot, in_process, starter, corpus, monkeypatch):
    """The panel in a small window, showing PAIRS."""
    monkeypatch.setattr(calls, "_model", lambda _: starter)
    for pause in ("train.runs.SCAN", "train.runs.POLL", "maps.reel.POLL"):
        monkeypatch.setattr(f"balm_gui.{pause}", 20)
    qtbot.addWidget(owner := QWidget())
    state, theme, runs = State(owner), Theme(qapp, "light", owner), Runs(owner)
    state.model = Loaded(Choice(), starter.manifest, "cpu", "int8", (), ())
    banner = Banner(theme)
    panel = MapsPanel(state, theme, banner, Worker(owner), runs, lambda: None)
    panel.mapper.request, panel.banner, panel.runs = Request((corpus,)), banner, runs
    panel.settle = lambda: qtbot.waitUntil(lambda: not panel.mapper.caller.is_busy, timeout=PATIENCE)
    owner.setLayout(column(banner, panel))
    owner.resize(780, 460)
    owner.show()
    qtbot.waitUntil(lambda: panel.mapper.layout is not None, timeout=PATIENCE)
    panel.settle()
    yield panel
    panel.mapper.close()
    runs.close()


def pixel(canvas, point):
    """Where a place of the map is in the canvas's viewport."""
    return canvas.mapFromScene(canvas.box.mapViewToScene(QPointF(*map(float, point))))
