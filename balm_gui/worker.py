"""The window's side of a child process. Everything here runs on the GUI thread, and never waits."""

import pickle
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QProcess, QTimer

from balm_core.errors import BalmError
from balm_gui.service import HEADER, pack

PATIENCE = 1000  # milliseconds that an abandoned job may go on
LINGER = 120_000  # and that an idle process may keep its memory, where a worker is asked to free it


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

    def __init__(self, parent: QObject | None = None, frees_memory: bool = False) -> None:
        """`frees_memory` is for a process that holds nothing which a later call depends on."""
        super().__init__(parent)
        self._frees_memory = frees_memory
        self._waiting: deque[Job] = deque()
        self._running: Job | None = None
        self._is_dying = self._is_closed = False
        self._received = bytearray()
        self._patience = QTimer(self, singleShot=True)
        self._patience.timeout.connect(self.rest)
        self.process = QProcess(self)
        self.process.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        self.process.readyReadStandardOutput.connect(self._read)
        self.process.finished.connect(self._died)
        self.process.errorOccurred.connect(self._check_start)

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def submit(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        done: Callable[[Any], None],
        failed: Callable[[BalmError], None],
    ) -> Job:
        job = Job((function, arguments), done, failed, cancelled=self._is_closed)
        self._waiting.append(job)
        self._start_next()
        return job

    def abandon(self, job: Job) -> None:
        """Cancel it, and end the process if it keeps later jobs waiting for long."""
        job.cancel()
        if job is self._running:
            self._patience.start(PATIENCE)

    def rest(self) -> None:
        """End the process, unless it is at work on something that is wanted. The next job starts another."""
        is_wanted = self._running and not self._running.cancelled
        if not is_wanted and self.process.state() != QProcess.ProcessState.NotRunning:
            self._is_dying = True  # An answer that is on its way must not start the next job in this process.
            self.process.kill()

    def close(self) -> None:
        """For good: a timer that fires later must not start a process that nobody ends."""
        self._is_closed = True
        self._waiting.clear()
        self._running = None
        self.process.kill()
        self.process.waitForFinished()

    def _start_next(self) -> None:
        while self._waiting and not (self._running or self._is_dying):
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
        if not self._is_dying and size >= 0 and size == HEADER.unpack_from(self._received)[0]:
            self._finish(pickle.loads(self._received[HEADER.size :]))

    def _check_start(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._died()

    def _died(self) -> None:
        self._is_dying = False
        self._finish(BalmError("The background process stopped unexpectedly, perhaps for lack of memory."))

    def _finish(self, answer: object) -> None:
        job, self._running = self._running, None
        self._received.clear()
        self._patience.stop()
        self._start_next()
        if job and self._frees_memory:
            self._patience.start(LINGER)
        if job and not job.cancelled:
            (job.failed if isinstance(answer, BalmError) else job.done)(answer)  # type: ignore[arg-type]


class Errand(Worker):
    """A process for one piece of work. Ending it is the quickest way to cancel, and frees its memory."""

    job: Job | None = None

    def end(self) -> None:
        if self.job:
            self.job.cancel()
        if self.process.state() == QProcess.ProcessState.NotRunning:
            self.deleteLater()
        else:
            self.process.finished.connect(self.deleteLater)
            self.process.kill()
