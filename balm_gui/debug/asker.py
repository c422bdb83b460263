"""The window's side of a question to the debugger."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from balm_core.errors import BalmError
from balm_gui.debug import calls
from balm_gui.state import State
from balm_gui.worker import Job

POLL = 100  # milliseconds between two tries while the debugger prepares


class Asker(QObject):
    """One question at a time: a new one cancels the last. It waits for a model that is loading."""

    preparing = Signal(float)  # the share that is done
    failed = Signal(str)

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self._state = state
        self._open: tuple[calls.Question, Callable[[Any], None]] | None = None
        self._job: Job | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._send)

    @property
    def is_busy(self) -> bool:
        return self._open is not None

    def ask(self, question: calls.Question, done: Callable[[Any], None], delay: int = 0) -> None:
        """`delay` is in milliseconds."""
        self.cancel()
        self._open = question, done
        self._timer.start(delay)

    def cancel(self) -> None:
        if self._job and self._open and self._open[0].is_long:
            self._state.worker.abandon(self._job)
        elif self._job:
            self._job.cancel()
        self._job = self._open = None
        self._timer.stop()

    def _send(self) -> None:
        assert self._open is not None
        if self._state.is_loading:
            self._timer.start(POLL)
        elif model := self._state.model:
            self._job = self._state.worker.submit(
                calls.ask, model.choice, self._open[0], done=self._answered, failed=self._fail
            )
        else:
            self._fail(BalmError("No model is loaded."))

    def _answered(self, answer: object) -> None:
        assert self._open is not None
        if isinstance(answer, calls.Preparing):
            self._timer.start(POLL)
            self.preparing.emit(answer.share)
        else:
            done = self._open[1]
            self.cancel()
            done(answer)

    def _fail(self, error: BalmError) -> None:
        self.cancel()
        self.failed.emit(str(error))
