import pickle
from contextlib import suppress
from functools import cache

import pytest
from PySide6.QtCore import QMimeData, QPointF, QProcess, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog

import balm_core
from balm_core.errors import BalmError
from balm_gui import service
from balm_gui.app import open_window
from balm_gui.worker import Job, Worker
from tests.gui.models import with_a_bad_bridge

PATIENCE = 60_000  # milliseconds; a GPU machine imports torch first
without_process = pytest.mark.usefixtures("in_process")
_load = balm_core.load
_load_starter = cache(_load)


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    widget.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *keys))


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    """Make a data folder's debugger share its cache with the others', so that a model is prepared once."""
    shared = tmp_path_factory.mktemp("debugger")

    def link(home):
        (home / "cache").mkdir(parents=True)
        with suppress(OSError):  # Windows may not allow it, which only takes longer.
            (home / "cache/debugger").symlink_to(shared)

    return link


@pytest.fixture(scope="session")
def broken(tmp_path_factory):
    return with_a_bad_bridge(tmp_path_factory.mktemp("models") / "Broken")


@pytest.fixture
def in_process(monkeypatch):
    """The real calls run in later turns of the event loop, without a process that would take seconds."""

    def load(folder=None, **options):
        return _load(folder, **options) if folder else _load_starter(**options)

    def submit(worker, function, *arguments, done, failed):
        def run():
            if not job.cancelled:
                try:
                    answer = pickle.loads(pickle.dumps(function(*arguments)))
                except BalmError as error:
                    failed(error)
                else:
                    done(answer)

        job = Job((function, arguments), done, failed)
        QTimer.singleShot(0, worker, run)
        return job

    monkeypatch.setattr(Worker, "submit", submit)
    monkeypatch.setattr(balm_core, "load", load)
    for name, value in (("give_way", lambda: None), ("_models", {}), ("attached", {})):
        monkeypatch.setattr(service, name, value)


@pytest.fixture
def choose(monkeypatch):
    """Answer the next file dialog."""

    def answer(path, chosen=""):
        for dialog in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), chosen))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    return answer


@pytest.fixture
def settle(qtbot):
    """Wait until the window shows the whole translation of what it holds."""

    def wait(window):
        qtbot.waitUntil(lambda: not window.state.is_loading and window.translate.is_settled, timeout=PATIENCE)
        qtbot.wait(1)

    return wait


@pytest.fixture
def launch(qtbot):
    windows = []

    def start(folder=None, device="cpu", precision=None):
        window = open_window(folder, device, precision)
        windows.append(window)
        qtbot.waitUntil(lambda: not window.state.is_loading, timeout=PATIENCE)
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return window

    yield start
    for window in windows:
        window.train.shut_down()  # or else closing would ask about a run that a test left training
        window.close()
        assert window.state.worker.process.state() == QProcess.ProcessState.NotRunning
        window.deleteLater()
    qtbot.wait(1)


@pytest.fixture
def window(launch):
    """Without risk marks, for which the debugger would prepare in the background."""
    window = launch()
    window.translate.risks.is_on = False
    return window


@pytest.fixture
def panel(window):
    return window.translate


@pytest.fixture
def enter(window, settle):
    """Replace the source, and return the translation on screen."""

    def replace(text):
        window.translate.source.set_text(text)
        settle(window)
        return window.translate.target.text()

    return replace
