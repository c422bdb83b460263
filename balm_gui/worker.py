"""The window's side of the model's process. Everything here runs on the GUI thread, and never waits."""

import pickle
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QProcess

from balm_core.errors import BalmError
from balm_gui.service import HEADER, pack


@dataclass(eq=False)
class Job:
    call: tuple[Callable[..., Any], tuple[Any, ...]]
    done: Callable[[Any], None]
    failed: Callable[[BalmError], None]
    cancelled: bool = False

    def cancel(self) -> None:
        """Neither callback will be called. If the job has not begun, it never does."""
        self.cancelled = True


class Worker(QObject):
    """Runs functions in a child process, in order. It starts when needed, and again after a crash."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._waiting: deque[Job] = deque()
        self._running: Job | None = None
        self._received = bytearray()
        self.process = QProcess(self)
        self.process.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        self.process.readyReadStandardOutput.connect(self._read)
        self.process.finished.connect(self._died)
        self.process.errorOccurred.connect(self._check_start)

    def submit(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        done: Callable[[Any], None],
        failed: Callable[[BalmError], None],
    ) -> Job:
        job = Job((function, arguments), done, failed)
        self._waiting.append(job)
        self._start_next()
        return job

    def close(self) -> None:
        self._waiting.clear()
        self._running = None
        self.process.kill()
        self.process.waitForFinished()

    def _start_next(self) -> None:
        while self._waiting and self._running is None:
            job = self._waiting.popleft()
            if not job.cancelled:
                self._running = job
                if self.process.state() == QProcess.ProcessState.NotRunning:
                    self.process.start(
                        sys.executable, ["-P", "-c", "from balm_gui.service import serve; serve()"]
                    )
                self.process.write(pack(job.call))

    def _read(self) -> None:
        self._received += self.process.readAllStandardOutput().data()
        size = len(self._received) - HEADER.size
        if size >= 0 and size == HEADER.unpack_from(self._received)[0]:
            self._finish(pickle.loads(self._received[HEADER.size :]))

    def _check_start(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._died()

    def _died(self) -> None:
        self._finish(BalmError("The model's process stopped unexpectedly, perhaps for lack of memory."))

    def _finish(self, answer: object) -> None:
        job, self._running = self._running, None
        self._received.clear()
        self._start_next()
        if job and not job.cancelled:
            (job.failed if isinstance(answer, BalmError) else job.done)(answer)  # type: ignore[arg-type]
