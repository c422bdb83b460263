"""The training process's side of a run folder: its events, its status, its requests and its prepared data."""

import math
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from balm_core.errors import BalmError, explained
from balm_core.storage.manifest import MANIFEST
from trainers.events import Ending, Event, Note, Status, Validation
from trainers.runs import METRICS, WORK, Run
from trainers.sealed import read_sealed, write_sealed
from trainers.team import Team

HEARTBEAT = 0.3  # seconds
RESERVE = 1 << 16  # bytes set aside, so that a run can say why it failed on a full disk
HANDING_OVER = "handing-over"


class StopRequested(Exception):
    """Raised between two pieces of preparation, where there is nothing to save."""


class Journal:
    """In a team of processes, only the leader's journal writes."""

    def __init__(self, run: Run, team: Team) -> None:
        self.run, self.team = run, team
        self.work = run.folder / WORK
        self.status = run.status() if team.leads else Status()
        self.written = 0  # bytes of events
        self.is_preparing = True
        self._news: list[Event] = []
        self._notes: set[str] = set()
        self._seconds, self._since = self.status.seconds, time.monotonic()

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Hold the run's lock, and keep its status fresh however long a single call takes."""
        if not self.team.leads:
            yield
            return
        closing = threading.Event()

        def beat() -> None:
            while not closing.wait(HEARTBEAT):
                self._write_status()

        with self.run.locked():
            self.run.ask(None)
            self.update(state="running", activity="Starting", done=0, total=0, seconds_left=None)
            with explained(f"write to {self.run.folder}"):
                for left in self.run.folder.glob(".partial-*"):  # by a killed process
                    shutil.rmtree(left, ignore_errors=True)
                self.work.mkdir(exist_ok=True)
                (self.work / "reserve").write_bytes(bytes(RESERVE))
                (self.run.folder / METRICS).touch()
                self.written = (self.run.folder / METRICS).read_bytes().rfind(b"\n") + 1
            self._write_status()
            heart = threading.Thread(target=beat, name="balm-status", daemon=True)
            heart.start()
            try:
                yield
            finally:
                closing.set()
                heart.join()
                self._write_status()

    def rewind(self, written: int) -> None:
        """Take back the events after a checkpoint."""
        if self.team.leads:
            with explained(f"write to {self.run.folder}"), (self.run.folder / METRICS).open("r+b") as file:
                content = file.read(written)
                self.written = file.truncate(content.rfind(b"\n") + 1)
            notes = (line for line in content.split(b"\n")[:-1] if line.startswith(b'{"event":"note"'))
            self._notes = {msgspec.json.decode(line, type=Note).message for line in notes}

    def say(self, event: Event) -> None:
        if isinstance(event, Validation) and not math.isfinite(event.loss):  # JSON cannot hold it.
            raise BalmError(
                f"The validation loss became NaN or infinite at step {event.step:,}; "
                "start again with a lower learning rate."
            )
        if self.team.leads or isinstance(event, Ending):
            self._news.append(event)
        if self.team.leads:
            line = msgspec.json.encode(event) + b"\n"
            with explained(f"write to {self.run.folder}"), (self.run.folder / METRICS).open("r+b") as file:
                file.truncate(file.seek(self.written))  # What a failed write left goes.
                self.written += file.write(line)

    def note(self, message: str) -> None:
        """Said once, however often the run is resumed."""
        if message not in self._notes:
            self._notes.add(message)
            self.say(Note(message))

    def news(self) -> list[Event]:
        """The events since the last call."""
        news, self._news = self._news, []
        return news

    def update(self, **changes: Any) -> None:
        self._seconds, self._since = self._spent(), time.monotonic()
        self.status = replace(self.status, **changes)

    def progress(self, activity: str, done: int = 0, total: int = 0) -> None:
        """For work other than steps. Alone and outside a step, this is also where a stop takes effect."""
        self.update(activity=activity, done=done, total=total)
        if self.is_preparing and self.team.size == 1:
            while (request := self.run.request()) == "pause":
                self.rest()
            self.update(state="running")
            if request == "stop":
                raise StopRequested

    def rest(self) -> None:
        self.update(state="paused")
        time.sleep(HEARTBEAT / 2)

    def has_kept(self, name: str) -> bool:
        return (self.work / f"{name}.msgpack").exists()

    def kept[Kept](self, name: str, kind: type[Kept], make: Callable[[], Kept]) -> Kept:
        """Made once and stored, so that a resumed run sees the same data even if the user's files changed."""

        def fetch() -> Kept:
            path = self.work / f"{name}.msgpack"
            if not self.has_kept(name):
                write_sealed(path, msgspec.msgpack.encode(make()))
            # Read back even when new, because a few strings left from a corpus pin the memory of all.
            return msgspec.msgpack.decode(read_sealed(path), type=kind)

        return self.team.from_leader(fetch)

    def check_base(self, folder: Path, fingerprint: str) -> None:
        if self.kept("base", str, lambda: fingerprint) != fingerprint:
            raise BalmError(f"The model in {folder} is no longer the one that this run started from.")

    @contextmanager
    def handing_over(self) -> Iterator[None]:
        """Leaves a mark, by which a run that is killed just after writing its model knows it for its own."""
        self.run.check_model_folder()
        with explained(f"write to {self.work}"):
            (self.work / HANDING_OVER).touch()
        try:
            yield
        except BalmError:
            (self.work / HANDING_OVER).unlink()
            raise

    @property
    def has_handed_over(self) -> bool:
        return (self.work / HANDING_OVER).exists() and (self.run.model_folder / MANIFEST).exists()

    def end(self, ending: Ending) -> None:
        self.update(state=ending.state, activity=ending.message, seconds_left=None, pieces_per_second=0)
        if self.team.leads:
            with suppress(OSError, BalmError):
                (self.work / "reserve").unlink(missing_ok=True)
                self.run.ask(None)
        with suppress(BalmError):
            self.say(ending)
            if self.team.leads and ending.state == "finished":
                self.run.write_status(self.status)  # before the checkpoints go
                shutil.rmtree(self.work, ignore_errors=True)

    def _spent(self) -> float:
        return self._seconds + (time.monotonic() - self._since) * (self.status.state == "running")

    def _write_status(self) -> None:
        with suppress(BalmError):  # The run meets a full disk itself, with its next event.
            self.run.write_status(replace(self.status, seconds=self._spent(), updated=time.time()))
