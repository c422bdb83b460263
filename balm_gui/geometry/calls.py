"""What the panel's measuring process does. No Qt."""

import threading
from typing import NamedTuple

import msgspec

from balm_core.corpora.corpus import Reading
from balm_core.errors import BalmError, unforeseen
from balm_core.geometry.records import Geometry, Part, Source, Unit
from balm_core.samples import SAMPLES
from balm_gui import service

REPORT_EVERY = 0.15  # seconds


class Entry(msgspec.Struct, frozen=True):
    """An encoder, and the language in which it reads the corpus."""

    name: str
    language: str
    part: Part = "own"

    @property
    def source(self) -> Source:
        return Source(self.name, self.part)


class Text(msgspec.Struct, frozen=True):
    corpus: tuple[str, ...] = (SAMPLES,)
    most: int = 5000  # sentences; 0 is all
    reading: Reading = Reading()


class Task(NamedTuple):
    entry: Entry
    text: Text
    unit: Unit
    device: str
    precision: str


class Step(NamedTuple):
    activity: str
    done: int = 0
    total: int = 0


class Failure(NamedTuple):
    error: BalmError
    is_of_text: bool = False


class _Measuring(threading.Thread):
    """A call has one answer, so the work goes on beside the calls that ask how far it is."""

    def __init__(self, task: Task) -> None:
        super().__init__(daemon=True)
        self._task = task
        self.latest: Step | Geometry | Failure = Step("Starting")

    def run(self) -> None:
        from balm_core.geometry.texts import read_sentences

        (entry, text, unit, device, precision), texts = self._task, None
        try:
            texts = read_sentences(text.corpus, entry.language, text.reading, text.most, self._report)
            self._report("Starting", 0, 0)
            from balm_core.geometry.job import measure

            self.latest = measure(
                entry.source,
                texts,
                unit=unit,
                language=entry.language,
                device=device,
                precision=precision,
                progress=self._report,
            )
        except Exception as error:
            told = error if isinstance(error, BalmError) else unforeseen(error)
            self.latest = Failure(told, is_of_text=texts is None)

    def _report(self, activity: str, done: int, total: int) -> None:
        self.latest = Step(activity, done, total)


_running: dict[Task, _Measuring] = {}


def advance(task: Task) -> Step | Geometry | Failure:
    """Begin the task unless it has begun, and say after a moment where it stands."""
    if task not in _running:
        service.give_way()
        _running[task] = _Measuring(task)
        _running[task].start()
    _running[task].join(REPORT_EVERY)
    latest = _running[task].latest
    if not isinstance(latest, Step):
        del _running[task]
    return latest
