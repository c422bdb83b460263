import pytest
from PySide6.QtCore import QProcess

from balm_gui.app import open_window

PATIENCE = 60_000  # milliseconds; a GPU machine imports torch first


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
    return launch()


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
