"""The panel's state, without widgets: the encoders, the text, and what has been measured so far."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import msgspec
from PySide6.QtCore import QObject, Signal

from balm_core.errors import BalmError
from balm_core.evaluation.records import STARTER
from balm_core.geometry.lineage import before_and_after, languages_of, title_of
from balm_core.geometry.records import Geometry, Unit
from balm_core.hub import title
from balm_gui.geometry import calls
from balm_gui.geometry.calls import Entry, Failure, Step, Task, Text
from balm_gui.state import State
from balm_gui.widgets.plots import STYLES
from balm_gui.worker import Errand

_REMEMBERED = "geometry/setup"


class Setup(msgspec.Struct, frozen=True):
    entries: tuple[Entry, ...]
    text: Text = Text()
    unit: Unit = "word"


@dataclass(eq=False)
class Member:
    entry: Entry
    title: str
    style: int
    is_shown: bool = True
    failure: Failure | None = None


class Study(QObject):
    """Measures the encoders that are shown, one after another, in a process of its own."""

    changed = Signal()  # the members or their results
    edited = Signal()  # by the user
    progressed = Signal()
    failed = Signal(object)  # a BalmError

    def __init__(self, state: State, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._state = state
        first = Setup(tuple(Entry(STARTER, code) for code in languages_of(STARTER)))
        try:
            setup = msgspec.json.decode(state.text(_REMEMBERED), type=Setup)
        except msgspec.DecodeError:
            setup = first
        self.is_as_shipped = setup == first
        self.text, self.unit = setup.text, setup.unit
        self.members: list[Member] = []
        self.current: Member | None = None  # the one being measured
        self.step = Step("")
        self._results: dict[tuple[Entry, Unit], Geometry] = {}
        self._errand: Errand | None = None
        self._enlist(setup.entries[:STYLES])

    def result(self, member: Member) -> Geometry | None:
        return self._results.get((member.entry, self.unit))

    def shown(self) -> list[tuple[Member, Geometry]]:
        return [(own, found) for own in self.members if own.is_shown and (found := self.result(own))]

    def add(self, *entries: Entry) -> None:
        if len({*entries, *(own.entry for own in self.members)}) > STYLES:
            self.failed.emit(BalmError(f"The panel holds {STYLES} encoders; remove some to add more."))
            return
        self._enlist(entries)
        for member in self.members:
            if member.entry in entries:
                member.is_shown, member.failure = True, None
        self._edited()

    def add_before_and_after(self, member: Member) -> None:
        name, language = member.entry.name, member.entry.language
        try:
            self.add(*(Entry(name, language, own.part) for own in before_and_after(name)))
        except BalmError as error:
            self.failed.emit(error)

    def remove(self, member: Member) -> None:
        self.members.remove(member)
        self._results = {key: own for key, own in self._results.items() if key[0] != member.entry}
        self._edited(member, goes_on=self.current is not None)

    def show(self, member: Member, is_shown: bool) -> None:
        member.is_shown = is_shown
        self._edited(None if is_shown else member, goes_on=is_shown or self.current is not None)

    def set_unit(self, unit: Unit) -> None:
        self.unit = unit
        self._edited(self.current)

    def set_text(self, text: Text) -> None:
        self.text = text
        self._results.clear()
        for member in self.members:
            member.failure = None
        self._edited(self.current)

    def measure(self) -> None:
        """What is missing; or if nothing is, everything afresh, because a file may have changed."""
        if all(self.result(own) for own in self.members if own.is_shown):
            self._results.clear()
        for member in self.members:
            member.failure = None
        self._edited()

    def stop(self) -> None:
        """What has been measured stays."""
        if self.current:
            self._end_process()
            self.current = None
            self.changed.emit()
            self.progressed.emit()

    def close(self) -> None:
        self._end_process()
        for errand in self.findChildren(Errand):
            errand.close()

    def _enlist(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if all(own.entry != entry for own in self.members):
                try:
                    name = title_of(entry.source, entry.language)
                except BalmError:  # Measuring it will say what is wrong.
                    name = title(entry.name)
                titles = (name + f" #{number}" * (number > 1) for number in count(1))
                unused = next(own for own in titles if own not in {other.title for other in self.members})
                style = min(set(range(STYLES)) - {own.style for own in self.members})
                self.members.append(Member(entry, unused, style))

    def _edited(self, unwanted: Member | None = None, goes_on: bool = True) -> None:
        setup = Setup(tuple(own.entry for own in self.members), self.text, self.unit)
        self._state.settings.setValue(_REMEMBERED, msgspec.json.encode(setup).decode())
        self.edited.emit()
        if unwanted is self.current:
            self.stop()
        if goes_on and not self.current:
            self._begin_next()
        self.changed.emit()

    def _begin_next(self) -> None:
        waiting = (own for own in self.members if own.is_shown and not (own.failure or self.result(own)))
        self.current, self.step = next(waiting, None), Step("Starting")
        if self.current:
            choice = self._state.choice
            precision = "float32" if choice.precision == "float32" else "auto"
            self._ask(Task(self.current.entry, self.text, self.unit, choice.device, precision))
        self.progressed.emit()

    def _ask(self, task: Task) -> None:
        self._errand = self._errand or Errand(self, frees_memory=True)
        self._errand.job = self._errand.submit(
            calls.advance,
            task,
            done=lambda answer: self._answered(task, answer),
            failed=lambda error: self._answered(task, Failure(error)),
        )

    def _answered(self, task: Task, answer: Step | Geometry | Failure) -> None:
        assert self.current
        if isinstance(answer, Step):
            self.step = answer
            self._ask(task)
            self.progressed.emit()
            return
        if isinstance(answer, Geometry):
            self._results[task.entry, task.unit] = answer
        else:
            self.current.failure = answer
        self._begin_next()
        self.changed.emit()
        # A corpus in one language is no fault while some encoder reads that language.
        if isinstance(answer, Failure) and not (answer.is_of_text and (self.current or self.shown())):
            self.failed.emit(answer.error)

    def _end_process(self) -> None:
        if self._errand:
            self._errand.end()
            self._errand = None
