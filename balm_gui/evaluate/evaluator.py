"""The panel's state, without widgets: one evaluation, as far as it has come."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from balm_core.diagnosis.trace import Case, Trace
from balm_core.errors import BalmError
from balm_core.evaluation.records import Evaluation, Row, Step
from balm_gui.debug.calls import Tracing, ask
from balm_gui.evaluate import calls
from balm_gui.evaluate.calls import Request
from balm_gui.service import Loaded
from balm_gui.state import State
from balm_gui.worker import Errand, Job

SENT_AT_ONCE = 2000  # rows; pickling more would be a stall
ASK_AGAIN = 100  # milliseconds, while the debugger is being prepared


class Evaluator(QObject):
    progressed = Signal()  # anything that the status line shows
    found = Signal()  # `summary` is new, or gone
    ended = Signal()
    failed = Signal(object)  # a BalmError
    traced = Signal(object)  # a Trace
    exported = Signal(object)  # a Path

    def __init__(self, state: State, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._state = state
        self.request = Request()
        self.model: Loaded | None = None  # the one that is evaluated, which need not be the one that is open
        self.step: Step | None = None  # the latest, while it runs
        self.summary: Evaluation | None = None
        self.rows: list[Row] = []
        self.is_complete = False
        self._running: Errand | None = None
        self._exporting: Errand | None = None
        self._tracing: Errand | None = None
        self._trace_job: Job | None = None
        self._question: Tracing | None = None
        self._asking = QTimer(self, singleShot=True, interval=ASK_AGAIN)
        self._asking.timeout.connect(self._ask)

    @property
    def is_running(self) -> bool:
        return self._running is not None

    @property
    def is_exporting(self) -> bool:
        return self._exporting is not None

    @property
    def is_tracing(self) -> bool:
        return self._question is not None

    @property
    def is_stale(self) -> bool:
        """Whether the window has opened another model since the evaluation began."""
        return self.model is not None and _identity(self.model) != _identity(self._state.model)

    def start(self, request: Request) -> None:
        self.stop()
        self._end_tracing()
        self.request, self.model, self.step = request, self._state.model, Step("Starting")
        self.summary, self.rows, self.is_complete = None, [], False
        self._running = Errand(self)
        self._advance()
        self.found.emit()
        self.progressed.emit()

    def stop(self) -> None:
        """What has been found stays."""
        if self._running:
            self._running.end()
            self._running = self.step = None
            self.ended.emit()
            self.progressed.emit()

    def trace(self, row: Row) -> None:
        """With the model that was evaluated, so that the trace explains the row that the user saw."""
        self._end_tracing()
        case = Case(row.source, row.reference, translation=row.translation)
        self._question = Tracing(self.request.reverse, case, self.request.beam)
        self._ask()
        self.progressed.emit()

    def export(self, path: Path) -> None:
        summary, rows, inputs = self.summary, self.rows.copy(), self.request.corpus
        errand = self._exporting = Errand(self)

        def send(start: int) -> None:
            if part := rows[start : start + SENT_AT_ONCE]:
                errand.submit(calls.receive, part, done=lambda _: send(start + len(part)), failed=finish)
            else:
                errand.submit(calls.export, summary, path, inputs, done=finish, failed=finish)

        def finish(error: BalmError | None) -> None:
            errand.end()
            self._exporting = None
            self.progressed.emit()
            self.failed.emit(error) if error else self.exported.emit(path)

        send(0)
        self.progressed.emit()

    def close(self) -> None:
        """An export that has begun is finished first."""
        self.stop()
        self._end_tracing()
        while self._exporting and self._exporting.process.waitForReadyRead(-1):
            pass
        for errand in self.findChildren(Errand):
            errand.close()

    def _advance(self) -> None:
        assert self._running and self.model
        arguments = self.model.choice, self.request
        self._running.job = self._running.submit(
            calls.advance, *arguments, done=self._stepped, failed=self._failure(self.stop)
        )

    def _stepped(self, step: Step | None) -> None:
        if step is None:
            self.is_complete = True
            self.stop()
            return
        self._advance()
        self.step = step
        step.update(self.rows)
        if step.summary:
            self.summary = step.summary
            self.found.emit()
        self.progressed.emit()

    def _failure(self, end: Callable[[], None]) -> Callable[[BalmError], None]:
        def fail(error: BalmError) -> None:
            end()
            self.failed.emit(error)

        return fail

    def _ask(self) -> None:
        assert self.model
        # The window's process holds one model, which must stay the open one.
        if self._tracing is None and (self.is_stale or self.model.choice != self._state.choice):
            self._tracing = Errand(self)
        self._trace_job = (self._tracing or self._state.worker).submit(
            ask,
            self.model.choice,
            self._question,
            done=self._answered,
            failed=self._failure(self._end_tracing),
        )

    def _answered(self, answer: object) -> None:
        if isinstance(answer, Trace):
            self._end_tracing()
            self.traced.emit(answer)
        else:
            self._asking.start()

    def _end_tracing(self) -> None:
        self._asking.stop()
        if self._trace_job:
            self._trace_job.cancel()
        if self._tracing:
            self._tracing.end()
        self._tracing = self._trace_job = self._question = None
        self.progressed.emit()


def _identity(model: Loaded | None) -> object:
    return model and (model.choice.folder, model.manifest, model.device, model.precision)
