"""What the Debug panel has been asked, and the answers. No widget is involved."""

from typing import Literal

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from balm_core.diagnosis.missing import missing_parts
from balm_core.diagnosis.trace import Case, Influence, Missing, RoundTrip, Trace
from balm_gui.debug.asker import Asker
from balm_gui.debug.calls import Echoing, Tracing, Weighing
from balm_gui.debug.notebook import Notebook, Page
from balm_gui.state import State

TYPING_DELAY = 150  # milliseconds
LONGEST = 3_000  # characters; more would be unreadable here, and keep translating waiting for seconds

Change = Literal["source", "meaning", "translation", "start"]  # the field of `Case` that an experiment sets


class Session(QObject):
    """An edit cancels every question in flight, so no answer is ever shown for a newer input."""

    filled = Signal()  # the input changed, and not by typing
    changed = Signal()

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self._state = state
        self.case, self.reverse, self.beam = Case(""), False, state.beam
        self.is_echoing = False  # the text is in the target language, and makes a round trip
        self.notebook = Notebook()
        self.round_trip: RoundTrip | None = None
        self.influence: Influence | None = None
        self.experiment: tuple[Change, str] | None = None
        self.trial: Trace | None = None  # the experiment's trace
        self.error = self.trial_error = self.influence_error = ""
        self.main, self.trying, self.weighing = (Asker(state, self) for _ in range(3))
        self.main.failed.connect(self._failed)
        self.trying.failed.connect(self._trial_failed)
        self.weighing.failed.connect(self._weighing_failed)
        self._fingerprint = state.model.manifest.fingerprint if state.model else ""
        state.model_changed.connect(self._model_changed)

    @property
    def trace(self) -> Trace | None:
        return self.notebook.page.trace if self.notebook.page else None

    @property
    def is_record(self) -> bool:
        return self.notebook.page is not None and self.notebook.page.is_record

    @property
    def is_live(self) -> bool:
        """Whether the trace is up to date and the open model's, so that it can be taken further."""
        return bool(self.trace and self.is_own(self.trace) and not self.main.is_busy)

    @property
    def is_settled(self) -> bool:
        return not (self.main.is_busy or self.trying.is_busy or self.weighing.is_busy)

    @property
    def obstacles(self) -> list[Missing]:
        """The parts without which the open model cannot translate in this direction."""
        if self._state.model is None:
            return []
        config = self._state.model.manifest.config
        source = config.direction(self.reverse)[0]
        if config.translates_from(source):
            return []
        return list(dict.fromkeys(own for stage in missing_parts(config, source).values() for own in stage))

    def is_own(self, trace: Trace) -> bool:
        return trace.origin.fingerprint == self._fingerprint

    def explain(self, case: Case, reverse: bool, beam: int, is_echoing: bool = False) -> None:
        self.case, self.reverse, self.beam, self.is_echoing = case, reverse, beam, is_echoing
        self.notebook.turn_to(None)
        self._restart()

    def set_direction(self, reverse: bool, is_echoing: bool) -> None:
        """The text that is in the new source language takes the source's place."""
        case, other = self.case, self.case.reference or (self.trace.translation if self.trace else "")
        if (reverse != is_echoing) != (self.reverse != self.is_echoing) and other:
            case = Case(other, "" if is_echoing else case.source)
        self.explain(Case(case.source, case.reference), reverse, self.beam, is_echoing)

    def type_source(self, text: str) -> None:
        self.case, self.beam = Case(text, self.case.reference), self._state.beam
        self._ask(TYPING_DELAY)

    def type_reference(self, text: str) -> None:
        self.case = replace(self.case, reference=text)
        self._ask(TYPING_DELAY)

    def retry(self) -> None:
        self._ask(0)

    def retrace(self) -> None:
        """With the open model, and with nothing forced on it."""
        self.case = Case(self.case.source, self.case.reference)
        self._restart()

    def open(self, trace: Trace, is_saved: bool) -> None:
        self.turn_to(Page.of(trace, is_record=is_saved))

    def turn_to(self, page: Page) -> None:
        self._drop_questions()
        self.notebook.turn_to(page)
        page.is_record |= not self.is_own(page.trace)
        self.case, self.beam, self.is_echoing = page.trace.case, page.trace.origin.beam, False
        self._face(page.trace)
        self.filled.emit()
        self.changed.emit()

    def try_out(self, change: Change, text: str, typed: bool = False) -> None:
        self.experiment, self.trial_error = (change, text), ""
        self.trying.cancel()
        if text.strip():
            reference = "" if change == "source" else self.case.reference  # It need not fit another source.
            case = replace(Case(self.case.source, reference), **{change: text})
            self.trying.ask(Tracing(self.reverse, case, self.beam), self._tried, TYPING_DELAY * typed)
        if not (typed and text.strip()):
            self.trial = None
        if not typed:
            self.filled.emit()
        self.changed.emit()

    def end_experiment(self) -> None:
        self.trying.cancel()
        self.experiment, self.trial, self.trial_error = None, None, ""
        self.changed.emit()

    def keep_experiment(self) -> None:
        if self.trial and not self.trying.is_busy:
            self.open(self.trial, is_saved=False)

    def weigh_words(self) -> None:
        case, self.influence_error = self.case, ""
        if self.trace and not (case.start or case.meaning):  # A saved trace may be from another device.
            case = replace(case, translation=self.trace.translation)
        self.weighing.ask(Weighing(self.reverse, case, self.beam), self._weighed)
        self.changed.emit()

    def close(self) -> None:
        self._drop_questions()

    def _face(self, trace: Trace) -> None:
        """Take the open model's direction that is most like the trace's."""
        if model := self._state.model:
            config, (source, target) = model.manifest.config, trace.origin.languages
            self.reverse = source == config.target or target == config.source

    def _drop_questions(self) -> None:
        for asker in (self.main, self.trying, self.weighing):
            asker.cancel()
        self.experiment = self.trial = self.influence = None
        self.error = self.trial_error = self.influence_error = ""

    def _restart(self) -> None:
        self.round_trip = None
        self._ask(0)
        self.filled.emit()

    def _ask(self, delay: int) -> None:
        self._drop_questions()
        if len(self.case.source) > LONGEST:
            self.error = (
                f"This panel traces up to {LONGEST:,} characters. 'balm diagnose' takes longer texts."
            )
        if self.error or self.obstacles or not self.case.source.strip():
            self._clear()
        elif self.is_echoing:
            self.main.ask(Echoing(self.reverse, self.case.source), self._echoed, delay)
        else:
            self.main.ask(Tracing(self.reverse, self.case, self.beam), self._traced, delay)
        self.changed.emit()

    def _clear(self) -> None:
        self.round_trip = None
        self.notebook.turn_to(None)

    def _model_changed(self) -> None:
        assert self._state.model is not None
        known, self._fingerprint = self._fingerprint, self._state.model.manifest.fingerprint
        if (page := self.notebook.page) and page.is_record and not self.main.is_busy:
            self.turn_to(page)
        elif known in ("", self._fingerprint):
            self._restart()
        else:  # The user has to see what this one says.
            self._clear()
            self.retrace()

    def _traced(self, trace: Trace) -> None:
        self.notebook.renew(trace)
        self.changed.emit()

    def _echoed(self, round_trip: RoundTrip) -> None:
        self.round_trip = round_trip
        self.changed.emit()

    def _tried(self, trace: Trace) -> None:
        self.trial = trace
        self.changed.emit()

    def _weighed(self, influence: Influence) -> None:
        self.influence = influence
        self.changed.emit()

    def _failed(self, message: str) -> None:
        self.error = message
        self._clear()
        self.changed.emit()

    def _trial_failed(self, message: str) -> None:
        self.trial, self.trial_error = None, message
        self.changed.emit()

    def _weighing_failed(self, message: str) -> None:
        self.influence_error = message
        self.changed.emit()
