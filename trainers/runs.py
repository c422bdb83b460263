"""A run's folder, as anyone may read it. One process at a time trains in it, and holds its lock."""

import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal, Self

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct
from msgspec.structs import replace

from balm_core import paths
from balm_core.errors import BalmError, explained, first_line
from balm_core.storage.folder import check_new_folder, staged_folder
from balm_core.text.files import indented_json, write_text
from trainers.events import Event, Status
from trainers.options import parse_settings, with_whole_paths
from trainers.report import Report
from trainers.settings import AnySettings

FORMAT_VERSION = 1
RECORD, STATUS, METRICS, REPORT, REQUEST = (
    "run.json",
    "status.json",
    "metrics.jsonl",
    "report.json",
    "request",
)
WORK = "work"  # checkpoints and prepared data, which go when the run has finished
Request = Literal["pause", "stop", "finish"]


class _Header(Struct, frozen=True):
    format_version: int


class Record(_Header, frozen=True):
    created: float  # seconds since 1970
    settings: AnySettings


def runs_home() -> Path:
    return paths.data_home() / "runs"


def run_folders() -> list[Path]:
    """Newest first."""
    return sorted((record.parent for record in runs_home().glob(f"[!.]*/{RECORD}")), reverse=True)


@dataclass(frozen=True)
class Run:
    folder: Path
    record: Record

    @classmethod
    def create(cls, settings: AnySettings, folder: Path | None = None) -> Self:
        """A run that has yet to start. Without `settings.out`, its model will wait in the run's folder."""
        if folder is None:
            name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{settings.recipe}"
            folder = _unused(runs_home(), name)
        run = cls(folder.absolute(), Record(FORMAT_VERSION, time.time(), with_whole_paths(settings)))
        run.check_model_folder()
        with explained(f"create the run in {folder}"):
            check_new_folder(run.folder)
            if run.folder.resolve().is_relative_to(run.model_folder.resolve()):
                raise BalmError(f"The run cannot lie in {run.model_folder}, which is for the model alone.")
            with staged_folder(run.folder) as staging:
                write_text(staging / RECORD, indented_json(run.record))
        return run

    @classmethod
    def open(cls, folder: Path) -> Self:
        """`folder` may also be the bare name of one of the user's runs."""
        folder = (folder if (folder / RECORD).exists() else runs_home() / folder).absolute()
        header = _read(folder / RECORD, _Header)
        if header and header.format_version > FORMAT_VERSION:
            raise BalmError(f"The run in {folder} was made by a newer BALM, so please update BALM.")
        if (record := _read(folder / RECORD, Record)) is None:
            raise BalmError(f"There is no run called {folder.name}; 'balm runs' lists them.")
        return cls(folder, record)

    @property
    def name(self) -> str:
        """What `open` finds it by."""
        return self.folder.name if self.folder.parent == runs_home().absolute() else str(self.folder)

    @property
    def settings(self) -> AnySettings:
        return self.record.settings

    @property
    def model_folder(self) -> Path:
        """Where the model is written."""
        return Path(self.settings.out) if self.settings.out else self.folder / "model"

    def check_model_folder(self) -> None:
        """Before hours of training rather than after them."""
        with explained(f"write the model to {self.model_folder}"):
            check_new_folder(self.model_folder)
            nearest = next(own for own in self.model_folder.parents if own.exists())
            tempfile.TemporaryFile(dir=nearest).close()

    def on(self, device: str | None, precision: str | None) -> Self:
        """This run with another device or precision, for one attempt. The folder keeps its settings."""
        given = msgspec.structs.asdict(self.settings)
        given |= {"device": device or given["device"], "precision": precision or given["precision"]}
        settings = parse_settings(self.settings.recipe, given)
        return type(self)(self.folder, replace(self.record, settings=settings))

    def status(self) -> Status:
        """The true status: a run whose process is gone is not running, whatever it wrote last."""
        status = _read(self.folder / STATUS, Status) or Status()
        if status.is_alive and not self._is_locked():
            status = _read(self.folder / STATUS, Status) or status  # It may have ended just now.
            if status.is_alive:
                activity = "The training process was killed, perhaps for lack of memory or by a restart."
                return replace(status, state="interrupted", activity=activity, seconds_left=None)
        return status

    def write_status(self, status: Status) -> None:
        write_text(self.folder / STATUS, msgspec.json.encode(status).decode())

    def report(self) -> Report | None:
        return _read(self.folder / REPORT, Report)

    def ask(self, request: Request | None) -> None:
        """Ask the training process to pause, to stop, or to finish with the best weights so far.

        None takes a request back, and so ends a pause. A request is a file's name, so it fits on a full disk.
        """
        with explained(f"write to {self.folder}"):
            if request:
                (self.folder / f"{REQUEST}.{request}").touch()
            for path in self.folder.glob(f"{REQUEST}.*"):
                if path.suffix != f".{request}":
                    path.unlink(missing_ok=True)

    def request(self) -> str | None:
        return next((path.suffix[1:] for path in self.folder.glob(f"{REQUEST}.*")), None)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with explained(f"write to {self.folder}"):
            try:
                held = self._lock().acquire(timeout=1)  # Others take it for an instant, to see if it is free.
            except Timeout:
                raise BalmError(f"The run {self.folder.name} is still training.") from None
        with held:
            yield

    def is_undecided(self, status: Status) -> bool:
        """Whether the trained model still waits in the run's folder, to be kept or discarded."""
        return bool(status.model) and not self.settings.out and self.model_folder.is_dir()

    def keep(self, name: str) -> Path:
        """Move the model to the user's own models. It replaces none of them."""
        status = self.status()
        if not self.is_undecided(status):
            raise BalmError(f"The run {self.folder.name} has no model that waits to be kept.")
        home = paths.data_home() / "models"
        folder = _unused(home, re.sub(r"[^\w ()+,.-]+", "-", name).strip(" .-")[:80] or self.settings.recipe)
        with explained(f"move the model to {folder}"):
            home.mkdir(exist_ok=True)
            shutil.move(self.model_folder, folder)
        self.write_status(replace(status, model=str(folder)))
        return folder

    def discard(self) -> None:
        """Delete the waiting model. The curves and the report stay."""
        if self.is_undecided(status := self.status()):
            with explained(f"delete {self.model_folder}"):
                shutil.rmtree(self.model_folder)
            self.write_status(replace(status, model=""))

    def delete(self) -> None:
        """A model that was kept, or written elsewhere, stays."""
        if self._is_locked():
            raise BalmError(f"The run {self.folder.name} is still training.")
        with explained(f"delete {self.folder}"):
            shutil.rmtree(self.folder)

    def _lock(self) -> FileLock:
        return FileLock(self.folder / "lock", thread_local=False)

    def _is_locked(self) -> bool:
        try:
            with self._lock().acquire(blocking=False):
                return False
        except Timeout:
            return True
        except OSError:  # Nobody trains in a folder that cannot be written.
            return False


class Follower:
    """Reads a run's events as they are written."""

    def __init__(self, run: Run) -> None:
        self._path = run.folder / METRICS
        self._decode = msgspec.json.Decoder(Event).decode_lines
        self._offset, self._seen = 0, b""

    def read(self, size: int = 1 << 18) -> tuple[bool, list[Event]]:
        """The events in the next `size` bytes or so, and whether they replace all that came before.

        A resumed run goes back to its checkpoint, and takes back the events after it.
        """
        if not self._path.exists():
            return False, []
        with explained(f"read {self._path}"), self._path.open("rb") as file:
            file.seek(self._offset - len(self._seen))
            if rewound := file.read(len(self._seen)) != self._seen:
                self._offset, self._seen = file.seek(0), b""
            content = file.read(size) + file.readline()
        content = content[: content.rfind(b"\n") + 1]
        try:
            events = self._decode(content)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise BalmError(f"{self._path} is damaged ({first_line(error)}).") from error
        self._offset, self._seen = self._offset + len(content), (self._seen + content)[-256:]
        return rewound, events


def _unused(home: Path, name: str) -> Path:
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(home / own for own in names if not (home / own).exists())


def _read[Stored](path: Path, kind: type[Stored]) -> Stored | None:
    with explained(f"read {path}"):
        try:
            return msgspec.json.decode(path.read_bytes(), type=kind)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise BalmError(f"{path} is damaged ({first_line(error)}).") from error
