"""What the model's process does for the debugger. No Qt."""

import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from balm_core.diagnosis.trace import Case, Influence, RoundTrip, Trace
from balm_gui import service
from balm_gui.service import Choice

if TYPE_CHECKING:
    from balm_core import Model

LONG = 1_000  # characters
GRACE = 0.05  # seconds that a call waits for the preparation, which is enough if it is cached


class Preparing(NamedTuple):
    """The answer while the debugger is not ready: ask again."""

    share: float


class _Unwanted(Exception):
    pass


class _Preparation(threading.Thread):
    """A debugger's one-time work. On the calls' own thread it would hold up translating for seconds."""

    def __init__(self, model: Model, reverse: bool) -> None:
        super().__init__(daemon=True)
        self.key, self._debugger = (_Preparation, reverse), model.debugger(reverse)
        self.share = 0.0
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            self._debugger.prepare(self._report)
            self._debugger.trace([Case("Hm, so und so.")])  # Opens what a first trace would have to wait for.
        except Exception as error:
            self.error = error
        service.return_memory()

    def _report(self, _: str, done: int, total: int) -> None:
        self.share = done / max(1, total)
        service.idle.wait()
        if service.attached.get(self.key) is not self:  # Another model was loaded.
            raise _Unwanted


@dataclass(frozen=True)
class Question:
    """A call on the debugger of one direction."""

    reverse: bool

    @property
    def is_long(self) -> bool:
        """Whether the answer may take longer than starting the process again."""
        raise NotImplementedError

    def answer(self, model: Model) -> object:
        raise NotImplementedError


@dataclass(frozen=True)
class _AboutCase(Question):
    case: Case
    beam: int

    @property
    def is_long(self) -> bool:
        return len(self.case.source) > LONG


class Tracing(_AboutCase):
    def answer(self, model: Model) -> Trace:
        """The trace's case keeps a translation only if the model would not have chosen it."""
        case, debugger = self.case, model.debugger(self.reverse)
        [trace] = debugger.trace([replace(case, translation="")], self.beam)
        if case.translation not in ("", trace.translation):
            [trace] = debugger.trace([case], self.beam)
        return trace


class Weighing(_AboutCase):
    def answer(self, model: Model) -> Influence:
        return model.debugger(self.reverse).influence(self.case, self.beam)


@dataclass(frozen=True)
class Echoing(Question):
    text: str

    @property
    def is_long(self) -> bool:
        return len(self.text) > LONG

    def answer(self, model: Model) -> RoundTrip:
        return model.debugger(self.reverse).round_trip(self.text)


def ask(choice: Choice, question: Question) -> object:
    model = service.model_for(choice)
    fresh = _Preparation(model, question.reverse)
    if (preparation := service.attached.setdefault(fresh.key, fresh)) is fresh:
        preparation.start()
    service.idle.set()
    preparation.join(GRACE)
    service.idle.clear()
    if preparation.is_alive():
        return Preparing(preparation.share)
    if preparation.error:
        del service.attached[preparation.key]
        raise preparation.error
    return question.answer(model)
