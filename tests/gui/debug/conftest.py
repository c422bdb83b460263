"""One window for each file, because a debugger takes seconds to prepare."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from balm_core.diagnosis.trace import Case, Origin
from balm_gui.app import open_window
from tests.gui.conftest import PATIENCE

_PAUSES = {"debug.session.TYPING_DELAY": 10, "debug.asker.POLL": 20, "translate.risks.PAUSE": 20}


class Bench:
    """The Debug panel, and what a user does there."""

    def __init__(self, qtbot, window):
        self._qtbot, self.window = qtbot, window
        self.until(lambda: not window.state.is_loading)
        window.activateWindow()
        window.debug.explain(Case(""), False, 4)
        self.until(lambda: window.debug.panel and not window.debug.panel.session.case.source)
        self.panel = window.debug.panel
        self.session, self.inputs, self.view = self.panel.session, self.panel.inputs, self.panel.view
        self.settle()
        self.session.notebook.shelf.clear()
        self.session.retrace()

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        self._qtbot.wait(1)
        self.until(lambda: self.session.is_settled)
        return self.session.trace

    def trace(self, source, reference=""):
        self.session.explain(Case(source, reference), False, 4)
        return self.settle()

    def type(self, field, text):
        field.selectAll()
        field.insertPlainText(text)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(QApplication.focusWidget(), key, modifier)

    def click_chip(self, chips, index):
        self._qtbot.wait(1)
        QTest.mouseClick(chips, Qt.MouseButton.LeftButton, pos=chips.boxes(chips.width())[index].center())

    def origin(self, reverse=False):
        """Makes a trace the open model's."""
        manifest, step = self.window.state.model.manifest, -1 if reverse else 1
        return Origin(
            "Starter", manifest.fingerprint, ("de", "en")[::step], ("German", "English")[::step], reverse, 4
        )


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory, prepared):
    prepared(home := tmp_path_factory.mktemp("debugging"))
    return home


@pytest.fixture(autouse=True)
def home(shared_home, monkeypatch):
    monkeypatch.setenv("BALM_HOME", str(shared_home))
    return shared_home


@pytest.fixture(scope="module")
def window(qapp, shared_home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BALM_HOME", str(shared_home))
        for name, milliseconds in _PAUSES.items():
            patch.setattr(f"balm_gui.{name}", milliseconds)
        window = open_window(device="cpu")
        yield window
        window.debug.panel = None  # or else closing would ask about an annotation that a test left
        window.debug.shut_down()
        window.close()
        window.deleteLater()
        QTest.qWait(1)


@pytest.fixture
def bench(qtbot, window):
    return Bench(qtbot, window)
