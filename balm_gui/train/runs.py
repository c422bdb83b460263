"""All the user's runs, whoever started them, kept up to date."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from balm_core.errors import BalmError
from balm_gui.train.watched import Watched
from balm_gui.widgets.slices import SLICE
from balm_gui.worker import Worker
from trainers.runs import Run, run_folders
from trainers.settings import AnySettings

POLL = 250  # milliseconds between looks at the runs that are training
SCAN = 1500  # and at all the others


class Runs(QObject):
    listed = Signal()  # runs came or went
    changed = Signal(Watched)
    started = Signal(Watched)
    ended = Signal(Watched)
    settled = Signal()  # `is_busy` may have changed
    problem = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.unreadable: dict[Path, str] = {}
        self.starting = 0  # runs whose folder is being made
        # Writing and deleting wait for the disk, which a checkpoint keeps busy for seconds.
        self.worker = Worker(self, frees_memory=True)
        self._watched: dict[Path, Watched] = {}
        self._unseen: list[Path] = []
        self._is_relisted = False
        self._polling, self._scanning = QTimer(self, interval=POLL), QTimer(self, singleShot=True)
        self._polling.timeout.connect(self._poll)
        self._scanning.timeout.connect(self._scan)
        self._polling.start()
        self._scan()

    @property
    def all(self) -> list[Watched]:
        """Newest first."""
        return sorted(self._watched.values(), key=lambda own: -own.run.record.created)

    @property
    def training(self) -> list[Watched]:
        return [own for own in self.all if own.status.is_alive]

    @property
    def waiting(self) -> Watched | None:
        """The newest run, if it is to be resumed, or its model to be kept or discarded."""
        for newest in self.all[:1]:
            if newest.is_cut_short or newest.is_undecided:
                return newest
        return None

    @property
    def own(self) -> list[Watched]:
        """Those whose process belongs to this window."""
        return [own for own in self._watched.values() if own.process]

    @property
    def is_busy(self) -> bool:
        """Whether closing the window now would cut something short."""
        return bool(self.own) or self.worker.is_busy

    def start(self, settings: AnySettings) -> None:
        def created(run: Run) -> None:
            watched = self._watched.get(run.folder) or self._add(run)
            self.listed.emit()
            self.attempt(watched.launch)
            self.started.emit(watched)

        def counted() -> None:
            self.starting -= 1

        self.starting += 1
        self._chore(Run.create, settings, done=created, always=counted)
        self.settled.emit()

    def keep(self, watched: Watched, name: str, done: Callable[[Path], None]) -> None:
        self._change(watched, Run.keep, name, done=done)

    def discard(self, watched: Watched) -> None:
        self._change(watched, Run.discard, done=lambda _: None)

    def delete(self, watched: Watched) -> None:
        def deleted(_: None) -> None:
            self._watched.pop(watched.folder, None)
            self.listed.emit()

        self._change(watched, Run.delete, done=deleted)

    def attempt(self, function: Callable[..., None], *arguments: object) -> None:
        try:
            function(*arguments)
        except BalmError as error:
            self.problem.emit(str(error))

    def close(self) -> None:
        self._polling.stop()
        self._scanning.stop()
        self.worker.close()
        for watched in self.own:
            if process := watched.process:
                process.kill()
                process.waitForFinished()

    def _change(
        self, watched: Watched, function: Callable[..., Any], *arguments: object, done: Callable[[Any], None]
    ) -> None:
        def release() -> None:
            watched.is_occupied = False
            watched.poll()
            watched.changed.emit()

        watched.is_occupied = True
        watched.changed.emit()
        self._chore(function, watched.run, *arguments, done=done, always=release)

    def _chore(
        self,
        function: Callable[..., Any],
        *arguments: object,
        done: Callable[[Any], None],
        always: Callable[[], None],
    ) -> None:
        def finish(answer: object) -> None:
            always()
            if isinstance(answer, BalmError):
                self.problem.emit(str(answer))
            else:
                done(answer)
            self.settled.emit()

        self.worker.submit(function, *arguments, done=finish, failed=finish)

    def _add(self, run: Run) -> Watched:
        watched = self._watched[run.folder] = Watched(run, self)
        watched.changed.connect(lambda: self.changed.emit(watched))
        watched.ended.connect(lambda: self.ended.emit(watched))
        watched.ended.connect(self.settled)
        return watched

    def _poll(self) -> None:
        for watched in [own for own in self._watched.values() if own.is_busy]:
            with suppress(BalmError):  # A request that cannot be written was reported when it was made.
                watched.poll()

    def _scan(self) -> None:
        """One slice of a round through all the folders, newest first."""
        deadline = time.perf_counter() + SLICE
        if not self._unseen:
            self._unseen = [folder.absolute() for folder in reversed(run_folders())]
            for gone in {*self._watched, *self.unreadable} - {
                *self._unseen,
                *(own.folder for own in self.own),
            }:
                self._watched.pop(gone, None)
                self.unreadable.pop(gone, None)
                self._is_relisted = True
        while self._unseen:
            self._visit(self._unseen.pop())
            if time.perf_counter() > deadline:
                break
        self._scanning.start(0 if self._unseen else SCAN)
        if self._is_relisted and not self._unseen:
            self._is_relisted = False
            self.listed.emit()

    def _visit(self, folder: Path) -> None:
        if watched := self._watched.get(folder):
            if not (watched.is_busy or watched.is_occupied):
                watched.poll()
            return
        try:
            self._add(Run.open(folder))
        except BalmError as error:
            self._is_relisted |= folder not in self.unreadable
            self.unreadable[folder] = str(error)
        else:
            self._is_relisted = True
            self.unreadable.pop(folder, None)
