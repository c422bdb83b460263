"""The window's side of the panel's process. Calls have names, and of one name only the newest counts."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from balm_core.errors import BalmError
from balm_core.maps.records import Step
from balm_gui.maps import calls
from balm_gui.worker import Job, Worker


class Caller(QObject):
    progressed = Signal()
    failed = Signal(str, object)  # the call's name and a BalmError

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = worker
        self.steps: dict[str, Step] = {}  # the latest of each long job
        self._jobs: dict[str, Job] = {}

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs or self.steps)

    def is_asking(self, name: str) -> bool:
        return name in self._jobs

    def ask(
        self, name: str, function: Callable[..., Any], *arguments: Any, done: Callable[[Any], None]
    ) -> None:
        def answer(value: object) -> None:
            del self._jobs[name]
            done(value)

        def fail(error: BalmError) -> None:
            self.cancel(name)
            self.failed.emit(name, error)

        if old := self._jobs.get(name):
            old.cancel()
        self._jobs[name] = self.worker.submit(function, *arguments, done=answer, failed=fail)

    def run(
        self, name: str, start: Callable[..., Any], *arguments: Any, each: Callable[[Step], None]
    ) -> None:
        """A long job. Other calls get their turn between its steps."""

        def stepped(step: Step | None) -> None:
            self.report(name, step)
            if step:
                each(step)
                self.ask(name, calls.advance, name, done=stepped)

        self.ask(name, start, name, *arguments, done=stepped)
        self.report(name, Step("Starting"))

    def report(self, name: str, step: Step | None) -> None:
        """None ends the job."""
        self.steps.pop(name, None) if step is None else self.steps.update({name: step})
        self.progressed.emit()

    def cancel(self, name: str) -> None:
        if job := self._jobs.pop(name, None):
            job.cancel()
        if name in self.steps:
            self.report(name, None)

    def give_up(self, *spared: str) -> None:
        """Cancel everything else, at the cost of the process and its atlas if a call goes on for long."""
        for name in self._jobs.keys() - spared:
            self.worker.abandon(self._jobs.pop(name))
        self.steps = {name: step for name, step in self.steps.items() if name in spared}
        self.progressed.emit()
