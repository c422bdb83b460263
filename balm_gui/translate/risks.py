"""The debugger's opinion of the sentences in view, asked for one at a time while nothing else goes on."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from balm_core.diagnosis.trace import Case, Trace
from balm_core.results import Sentence
from balm_gui.debug.asker import Asker
from balm_gui.debug.calls import Tracing
from balm_gui.state import State
from balm_gui.translate.document import Document

PAUSE = 400  # milliseconds without an edit before the first question
LONGEST = 300  # characters; a longer sentence would keep the next keystroke waiting
REMEMBERED = 5_000


class Opinion(NamedTuple):
    risk: float
    is_risky: bool
    foreign: bool
    is_fault: bool
    explanation: str

    @property
    def icon(self) -> str:
        """Empty if the sentence is not marked. One lost word is a fault, though the risk may be low."""
        return "question" if self.foreign else "flag" if self.is_risky or self.is_fault else ""

    def __str__(self) -> str:
        lead = "Unfamiliar input: risk" if self.foreign else "High risk" if self.is_risky else "Risk"
        return f"{lead} {self.risk:.0%}. {self.explanation}"


class Risks(QObject):
    changed = Signal()

    def __init__(self, state: State, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.is_on = True
        self._document = document
        self._known: dict[Tracing, Opinion | None] = {}  # None: the debugger failed on it
        self._wanted: list[Tracing] = []
        self._asked: Tracing | None = None
        self._asker = Asker(state, self)
        self._asker.failed.connect(self._give_up)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE)
        self._pause.timeout.connect(self._ask)
        document.progressed.connect(self.hold)
        state.model_changed.connect(self._known.clear)

    @property
    def is_settled(self) -> bool:
        return all(question in self._known for question in self._wanted)

    def of(self, sentence: Sentence) -> Opinion | None:
        return self._known.get(self._question(sentence)) if self._is_judged(sentence) else None

    def want(self, sentences: Iterable[Sentence]) -> None:
        """These and no others, in this order."""
        self._wanted = [self._question(own) for own in sentences if self._is_judged(own)]
        if not (self._pause.isActive() or self._asker.is_busy):
            self._ask()

    def hold(self) -> None:
        """The text is changing, and translating it comes first."""
        self._asker.cancel()
        self._pause.start()

    def close(self) -> None:
        self.is_on, self._wanted = False, []
        self._asker.cancel()

    def _is_judged(self, sentence: Sentence) -> bool:
        return self.is_on and not sentence.is_corrected and len(sentence.source) <= LONGEST

    def _question(self, sentence: Sentence) -> Tracing:
        case = Case(sentence.source, translation=sentence.chosen.text)
        return Tracing(self._document.reverse, case, self._document.beam)

    def _ask(self) -> None:
        self._asked = next((question for question in self._wanted if question not in self._known), None)
        if self._asked and not self._document.is_busy:
            self._asker.ask(self._asked, self._learn)

    def _give_up(self) -> None:
        """The other sentences would fail alike. The Debug panel says why, to a user who asks."""
        for question in self._wanted:
            self._known.setdefault(question, None)

    def _learn(self, trace: Trace) -> None:
        assert self._asked is not None
        if len(self._known) >= REMEMBERED:
            del self._known[next(iter(self._known))]
        self._known[self._asked] = Opinion(
            trace.risk, trace.is_risky, trace.foreign, trace.is_fault, trace.explanation
        )
        self._ask()
        self.changed.emit()
