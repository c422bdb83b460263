"""One run as the window sees it: its true status, and its process if this window started one."""

import sys
import time
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, QProcess, Signal

from balm_core.errors import BalmError
from trainers.events import State, Status
from trainers.runs import Request, Run

COMMAND = (sys.executable, "-P", "-m", "trainers")
ERRORS_KEPT = 4096  # bytes at the end of the process's standard error
SILENCE = 10  # seconds without a status, which comes several times a second
STANDSTILL = 30  # seconds with a status that shows no progress


class Watched(QObject):
    changed = Signal()
    ended = Signal()  # it was training, and no longer is

    def __init__(self, run: Run, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.run = run
        self.status = Status()
        self.process: QProcess | None = None
        self.request: Request | None = None  # what was asked of it and has not happened yet
        self.is_occupied = False  # its folder is being changed
        self._errors = b""
        # What the folder cannot say, which holds for as long as its status has this time stamp.
        self._known: tuple[float, State, str] | None = None
        self._moved = time.monotonic()
        self._was_busy = False
        self.poll()

    @property
    def folder(self) -> Path:
        return self.run.folder

    @property
    def is_busy(self) -> bool:
        """A process outlives its last status by a moment."""
        return self.status.is_alive or self.process is not None

    @property
    def is_undecided(self) -> bool:
        return self.run.is_undecided(self.status)

    @property
    def has_gone_wrong(self) -> bool:
        return self.status.state in ("failed", "interrupted")

    @property
    def is_cut_short(self) -> bool:
        """Resuming it takes no change of settings."""
        return self.status.state in ("stopped", "interrupted")

    @property
    def worry(self) -> str:
        """A sentence, if the run may be hanging."""
        still = time.monotonic() - self._moved
        if self.status.state != "running" or still < SILENCE:
            return ""
        if time.time() - self.status.updated >= SILENCE:
            return f"The training process has not said a word for {still:.0f} s."
        return f"The training process is alive, but has not moved on for {still:.0f} s." * (
            still >= STANDSTILL
        )

    def launch(self) -> None:
        """Start it, or resume it."""
        self.poll()
        if self.is_busy:
            return
        self.ask(None)
        self._known, self._errors = (self.status.updated, "running", "Starting"), b""
        process = self.process = QProcess(self)
        process.setStandardInputFile(QProcess.nullDevice())
        process.setStandardOutputFile(QProcess.nullDevice())
        process.readyReadStandardError.connect(self._read_errors)
        process.finished.connect(self._exited)
        process.errorOccurred.connect(self._check_start)
        process.start(COMMAND[0], [*COMMAND[1:], str(self.folder)])
        self.poll()

    def ask(self, request: Request | None) -> None:
        self.run.ask(request)
        self.request = request
        self.changed.emit()

    def kill(self) -> None:
        if self.process:
            self.process.kill()

    def poll(self) -> None:
        before, status = self.status, self._written()
        if self._known and self._known[0] == status.updated:
            _, state, activity = self._known
            status = replace(status, state=state, activity=activity, done=0, total=0, seconds_left=None)
        self.status = status
        if _progress(status) != _progress(before):
            self._moved = time.monotonic()
        if not status.is_alive or (self.request, status.state) == ("pause", "paused"):
            self.request = None
        elif self.request and self.run.request() is None:  # A process clears old requests as it starts.
            self.run.ask(self.request)
        was_busy, self._was_busy = self._was_busy, self.is_busy
        if was_busy or self.is_busy or status != before:
            self.changed.emit()
        if was_busy and not self.is_busy:
            self.ended.emit()

    def _written(self) -> Status:
        try:
            return self.run.status()
        except BalmError as error:
            return Status("failed", str(error))

    def _read_errors(self) -> None:
        if self.process:
            self._errors = (self._errors + self.process.readAllStandardError().data())[-ERRORS_KEPT:]

    def _check_start(self, error: QProcess.ProcessError) -> None:
        if self.process and error == QProcess.ProcessError.FailedToStart:
            self._end("failed", f"The training process could not start: {self.process.errorString()}.")

    def _exited(self, code: int, how: QProcess.ExitStatus) -> None:
        self._read_errors()
        if how == QProcess.ExitStatus.CrashExit:
            self._end(
                "interrupted", "The training process was killed or crashed, perhaps for lack of memory."
            )
        else:
            last = self._errors.decode(errors="replace").strip().rpartition("\n")[2].removeprefix("balm: ")
            self._end("failed", last or f"The training process left without a word, with status {code}.")

    def _end(self, state: State, cause: str) -> None:
        """`cause` is shown unless the process wrote down its own ending, or another one has the run."""
        assert self.process is not None
        assert self._known is not None
        self.process.deleteLater()
        self.process, written = None, self._written()
        is_untold = written.updated == self._known[0] or written.state == "interrupted"
        self._known = (written.updated, state, cause) if is_untold and not written.is_alive else None
        self.poll()


def _progress(status: Status) -> tuple[object, ...]:
    return status.state, status.activity, status.done, status.step
