"""The jobs of docs/tour.md, from an empty data folder, at toy size."""

import pytest
from PySide6.QtWidgets import QInputDialog

from balm_gui.train import runs
from balm_gui.train.watched import Watched
from tests import toys
from tests.gui.conftest import PATIENCE
from trainers.job import work_on
from trainers.options import parse_settings


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    return toys.save(
        toys.taught(toys.starter_like(), toys.PAIRS[:3], 20), tmp_path_factory.mktemp("models") / "Toy"
    )


@pytest.fixture
def train_here(monkeypatch):
    """From then on, Start and Resume train at once in this process, which spares a new one's imports."""

    def launch(watched):
        for _ in work_on(watched.run):
            watched.poll()
        watched.poll()

    return lambda: monkeypatch.setattr(Watched, "launch", launch)


@pytest.fixture
def shorten(monkeypatch):
    """Add settings to the run that a panel starts without its form."""

    def add(panel, **values):
        name = f"balm_gui.{panel}.panel.parse_settings"
        monkeypatch.setattr(
            name, lambda recipe, own: parse_settings(recipe, own | values | {"device": "cpu"})
        )

    return add


@pytest.fixture
def open_toy(in_process, launch, monkeypatch):
    """The toy translates in this process, which has torch already."""
    monkeypatch.setattr(runs, "POLL", 30)
    monkeypatch.setattr("balm_gui.train.tab.HEAD_START", 0)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, text: (text, True))

    def start(folder=None):
        window = launch(folder, "cpu", "float32")
        window.translate.risks.is_on = False
        return window

    return start
