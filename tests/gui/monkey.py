"""Random actions on the real window, with checks in between. The same seed draws the same numbers, but
what they pick depends on what the window shows by then, so a failure lists the actions that led to it."""

import json
import random
import sys
import threading
import time
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from unittest.mock import patch

import psutil
from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer, qInstallMessageHandler
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QGraphicsView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QWidget,
)

from balm_core.maps.records import Request
from balm_core.samples import samples
from balm_core.text.layout import passages
from balm_gui import service
from balm_gui.app import open_window
from balm_gui.maps import mapper
from balm_gui.service import Choice
from balm_gui.translate.places import TARGET
from balm_gui.widgets.chips import Chips
from balm_gui.widgets.dialogs import Question
from balm_gui.worker import Worker
from tests.gui.conftest import drop

PATIENCE = 120  # seconds
CHECK_EVERY = 15  # actions
ODD = ["", " ", "\n\n", "🎂", "<b>&amp;</b>", "3", "-1", "Поезд", "z. B. am 3. Mai", "x" * 200]
KEYS = [getattr(Qt.Key, f"Key_{own}") for own in ("Backspace", "Delete", "Down", "End", "Escape", "Tab")]
ALARMS = "Something went wrong", "stopped unexpectedly"
NEVER = "Quit", "Paste"  # One has an action of its own, and the clipboard may be the user's.
TRAINING = "Start", "Resume", "Fine-tune", "Train a fresh bridge"
MEASURING = "Geometry"
_CONTROLS = QAbstractButton, QComboBox, QTabBar, QSlider, QLineEdit, QPlainTextEdit, QAbstractItemView
_HARMLESS = "This plugin does not support"  # what Qt says off screen


class Monkey:
    """`models` are folders; None is the starter. Without `is_heavy`, nothing trains or measures geometry."""

    def __init__(self, seed, folder, models, is_heavy):
        self.random = random.Random(seed)
        self._folder, self._models, self._is_heavy = folder, models, is_heavy
        self.log, self.faults, self.compared = [], [], 0
        self._texts = [samples(code, "learn")[:40] for code in ("de", "en")]
        self._corpora = [folder / f"{size}.tsv" for size in (0, 12, 40)]
        lines = [f"{de}\t{en}\n" for de, en in zip(*self._texts, strict=True)]
        for path in self._corpora:
            path.write_text("".join(lines[: int(path.stem)]), "utf-8")
        self._threads, self._processes = set(threading.enumerate()), set(psutil.Process().children())
        self._dialogs = QTimer(interval=5)
        self._dialogs.timeout.connect(self._answer)
        self._is_closing, self._mapped = False, None
        self._oracles = defaultdict(Worker)  # Each translates afresh with one model, in a process of its own.
        self._actions = {
            self._use_a_control: 50,
            self._write: 12,
            self._switch_panel: 12,
            self._use_the_menus: 8,
            self._drop_a_corpus: 4,
            self._switch_model: 1.5,
            self._switch_device: 0.2 * is_heavy,
            self._resize: 1,
            self._reopen: 0.2,
        }

    def __enter__(self):
        pick = self.random.choice
        small_map = partial(Request, (str(self._corpora[-1]),))  # The samples would take seconds.
        self._patches = ExitStack()
        for owner, name, value in (
            (QFileDialog, "getOpenFileName", lambda *_: (str(pick(self._corpora)), "")),
            (QFileDialog, "getOpenFileNames", lambda *_: ([str(pick(self._corpora))], "")),
            (
                QFileDialog,
                "getSaveFileName",
                lambda *own: (str(self._folder / "out"), pick(own[3].split(";;"))),
            ),
            (QFileDialog, "getExistingDirectory", lambda *_: str(pick(self._models) or "")),
            (mapper, "Request", small_map),
            (QDesktopServices, "openUrl", lambda _: True),
            (sys, "excepthook", lambda _, error, __: self.faults.append(error)),
        ):
            self._patches.enter_context(patch.object(owner, name, value))
        self._patches.callback(qInstallMessageHandler, qInstallMessageHandler(self._hear))
        self._dialogs.start()
        self._open()
        small = {"corpus": [str(self._corpora[1])]}
        setup = {"entries": [{"name": "starter", "language": "de"}], "text": small}
        for key, value in (("evaluate/request", small), ("geometry/setup", setup)):
            self.window.state.settings.setValue(key, json.dumps(value))
        return self

    def __exit__(self, kind, error, _):
        if error:
            error.add_note("After:\n  " + "\n  ".join(self.log[-2 * CHECK_EVERY :]))
        with self._patches:
            for oracle in self._oracles.values():
                oracle.close()
            self._close()
            self._dialogs.stop()

    @property
    def processes(self):
        """The window's."""
        oracles = {own.process.processId() for own in self._oracles.values()}
        return [
            own
            for own in psutil.Process().children()
            if own not in self._processes and own.pid not in oracles
        ]

    def act(self, count):
        for _ in range(count):
            [action] = self.random.choices(list(self._actions), self._actions.values())
            self.log.append(f"{len(self.log)} {action.__name__[1:]}")
            action()
            _pause(self.random.choice((0, 0, 5, 20, 100)))
            self._raise_faults()
            if len(self.log) % CHECK_EVERY == 0:
                self.check()

    def check(self):
        """Once the window has caught up, all that it shows is of its present input and model."""
        window = self.window
        state, translate, debug = window.state, window.translate, window.debug.panel
        self._until(lambda: not state.is_loading)
        if state.model is None:  # A missing one was asked for before any had loaded.
            return
        if not translate.document.is_complete:  # It may have been cancelled.
            translate.document.resume()
        self._until(lambda: translate.is_settled and (debug is None or debug.session.is_settled))
        assert window.model_picker.currentData() == str(state.model.choice.folder or "")
        self._check_translation()
        if debug and (trace := debug.session.trace) and debug.view.isVisibleTo(debug):
            assert debug.inputs.source.text() == trace.case.source
            assert debug.view.summaries[0].translation.text()[:500] == trace.translation[:500]
            assert debug.session.is_record or trace.origin.fingerprint == state.model.manifest.fingerprint
        if (panel := window.evaluate.panel) and panel.evaluator.summary:
            assert panel.stale.isVisibleTo(panel) or panel.evaluator.model.manifest == state.model.manifest
        if (panel := window.maps.panel) and (chart := panel.mapper.chart):
            if self._mapped is None or self._mapped[0] is not chart:
                self._mapped = chart, state.model.manifest
            assert self._mapped[1] == state.model.manifest
        for label in window.findChildren(QLabel):
            assert not any(alarm in label.text() for alarm in ALARMS), label.text()
        for watched in window.train.runs.own if window.train.runs else ():
            watched.ask("stop")

    def _check_translation(self):
        translate, loaded = self.window.translate, self.window.state.model
        document = translate.document
        assert translate.target.text() == document.text
        choice, answers = Choice(loaded.choice.folder, "cpu", loaded.precision), []
        question = choice, passages(translate.source.text()), document.reverse, document.beam
        self._oracles[choice].submit(
            service.translate, *question, done=answers.append, failed=self.faults.append
        )
        self._until(lambda: answers)
        shown = [place.sentence for place in document.places(TARGET)]
        expected = [(own.source, own.text) for result in answers[0] for own in result.sentences]
        assert [(own.source, own.candidates[0].text) for own in shown] == expected
        self.compared += len(shown)

    def _use_a_control(self):
        window = self.window
        controls = [
            own
            for own in window.findChildren(QWidget)
            if isinstance(own, (*_CONTROLS, QGraphicsView, Chips)) and own.isVisible() and own.isEnabled()
            if own not in (window.model_picker, window.device_picker, window.tabs)
        ]
        if not controls:  # A panel is still opening.
            return
        own, pick = self.random.choice(controls), self.random.randrange
        self.log[-1] += f" {type(own).__name__} {own.accessibleName()!r}"
        if isinstance(own, QAbstractButton):
            if menu := hasattr(own, "menu") and own.menu():
                self._trigger(menu)
            elif self._is_allowed(own.text()):
                own.click()
        elif isinstance(own, QComboBox):
            if own.count() and own.itemText(index := pick(own.count())):
                own.setCurrentIndex(index)
                own.activated.emit(index)
                own.textActivated.emit(own.currentText())
        elif isinstance(own, QSlider):
            own.setValue(pick(own.maximum() + 1))
        else:
            area = own.viewport() if hasattr(own, "viewport") else own
            spot = QPoint(pick(max(1, area.width())), pick(max(1, area.height())))
            QTest.mouseClick(area, Qt.MouseButton.LeftButton, pos=spot)
            if isinstance(own, QLineEdit | QPlainTextEdit):
                self._type(own)

    def _write(self):
        debug = self.window.debug.panel
        if not (debug and debug.isVisible()):
            self.window.show_panel(self.window.translate)
        self._type(debug.inputs.source if debug and debug.isVisible() else self.window.translate.source)

    def _type(self, field):
        if len(field.toPlainText() if isinstance(field, QPlainTextEdit) else field.text()) > 300:
            field.selectAll()
        text = self.random.choice(self.random.choice((*self._texts, self._texts[0], ODD)))
        self.log[-1] += f" {text[:40]!r}"
        QTest.sendKeyEvent(
            QTest.KeyAction.Click, field, Qt.Key.Key_A, text + " ", Qt.KeyboardModifier.NoModifier
        )
        if self.random.random() < 0.3:
            QTest.keyClick(field, self.random.choice(KEYS))

    def _switch_panel(self):
        tabs = self.window.tabs
        if self._is_allowed(tabs.tabText(index := self.random.randrange(tabs.count()))):
            tabs.setCurrentIndex(index)

    def _use_the_menus(self):
        self._trigger(self.window.menuBar())

    def _trigger(self, menu):
        if hasattr(menu, "aboutToShow"):
            menu.aboutToShow.emit()
        # Entries with a remark after a tab are the public corpora and encoders, which would be downloaded.
        entries = [own for own in menu.actions() if own.text() and own.isEnabled() and "\t" not in own.text()]
        if entries and self._is_allowed((entry := self.random.choice(entries)).text()):
            self._trigger(entry.menu()) if entry.menu() else entry.trigger()

    def _is_allowed(self, text):
        self.log[-1] += f" {(text := text.replace('&', ''))!r}"
        if text not in TRAINING:
            return text not in NEVER and (self._is_heavy or text != MEASURING)
        runs, panel = self.window.train.runs, self.window.train.panel
        if text == "Start" and panel.current is None:  # Only once it is known to download nothing.
            checked = None if panel.draft.is_checking else panel.draft.checked
            if checked is None or checked.downloads or checked.encoders:
                return False
        return self._is_heavy and not (runs and runs.is_busy)

    def _drop_a_corpus(self):
        window = self.window
        panels = [own.panel for own in (window.evaluate, window.maps, window.geometry_tab)]
        panels.append(self._is_heavy and window.train.panel and window.train.panel.new_run)
        for panel in panels:
            if panel and panel.isVisible():
                drop(panel, self.random.choice(self._corpora))

    def _switch_model(self):
        self.window.state.pick_model(folder := self.random.choice(self._models))
        self.log[-1] += f" {folder}"

    def _switch_device(self):
        self.window.state.pick_device("cpu", self.random.choice(("auto", "auto", "float32")))

    def _resize(self):
        self.window.resize(self.random.randrange(600, 1600), self.random.randrange(400, 1000))

    def _reopen(self):
        self._close()
        self._open()

    def _open(self):
        self.window = open_window(device="cpu")
        self.window.activateWindow()

    def _close(self):
        self._is_closing = True
        assert self.window.close()
        self._is_closing = False
        _pause(300)  # A timer that was left running would start a process.
        assert not self.processes, [own.cmdline() for own in self.processes]
        self.window.deleteLater()
        self._until(lambda: set(threading.enumerate()) <= self._threads)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self._raise_faults()

    def _answer(self):
        """Not from this timer, which would be silent during a dialog that the click opens."""
        if dialog := QApplication.activeModalWidget():
            QTimer.singleShot(0, dialog, lambda: self._press_any(dialog))

    def _press_any(self, dialog):
        buttons = [own for own in dialog.findChildren(QAbstractButton) if own.isVisible() and own.isEnabled()]
        if isinstance(dialog, Question) and self._is_closing:
            buttons = [own for own in buttons if own.text() in ("Save and quit", "Close anyway")]
        if self.faults:  # It is raised once the action has returned.
            dialog.reject()
        elif buttons:
            self.random.choice(buttons).click()

    def _hear(self, _, __, message):
        if not message.startswith(_HARMLESS):
            self.faults.append(AssertionError(f"Qt says: {message}"))

    def _raise_faults(self):
        if self.faults:
            faults, self.faults = self.faults, []
            raise faults[0]

    def _until(self, condition):
        end = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < end, "The window does not catch up"
            _pause(10)
            self._raise_faults()


def _pause(milliseconds):
    """In an event loop, which also deletes what is due. QTest.qWait would keep Python's lock."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
