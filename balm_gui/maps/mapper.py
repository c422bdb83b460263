"""The panel's state, without widgets: one map, as far as it has come."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from balm_core.engines.base import Floats
from balm_core.errors import BalmError
from balm_core.maps.records import Chart, Colouring, Layout, Points, Request, Rows, Scheme, Step, View
from balm_core.projection import tsne
from balm_gui.maps import calls
from balm_gui.maps.caller import Caller
from balm_gui.state import State
from balm_gui.worker import Errand, Worker

CHART, COLOUR, LAYOUT, TSNE, EXPORT = "chart", "colour", "layout", "t-SNE", "export"


class Mapper(QObject):
    cleared = Signal()  # the map is gone
    charted = Signal()  # `chart` and `texts` are there
    laid_out = Signal()
    coloured = Signal()
    chosen = Signal()  # `request`, `view` or `scheme` has changed
    failed = Signal(object)  # a BalmError that leaves the map as it is
    exported = Signal(object)  # a Path

    def __init__(self, state: State, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self.state, self.caller = state, Caller(worker, self)
        self.request, self.view = Request(), View()
        self.scheme: Scheme = "topic"
        self.chart: Chart | None = None
        self.texts: tuple[list[str], ...] = ()
        self.layout: Layout | None = None
        self.colouring: Colouring | None = None
        self.error: BalmError | None = None  # why there is no map
        self.is_wanted = False  # The panel is on show, so a new model is mapped at once.
        self._is_due, self._is_embedded = True, False
        self._errand: Errand | None = None
        self.caller.failed.connect(self._fail)
        worker.process.finished.connect(self._mourn)
        state.model_changed.connect(self._outdate)

    def want(self, is_wanted: bool) -> None:
        self.is_wanted = is_wanted
        if is_wanted and self._is_due:
            self.open(self.request)

    def open(self, request: Request) -> None:
        self.request, self._is_due = request, self.state.model is None
        self._clear(None)
        if model := self.state.model:
            self.caller.run(CHART, calls.start_chart, model, request, each=self._grow)

    def stop(self) -> None:
        """A map that is on show stays, with the colours that have been found."""
        if self.chart is None:
            self._clear(BalmError("Stopped."))
            return
        for name in (CHART, COLOUR):
            self.caller.cancel(name)
        if self.colouring and self.colouring.scheme != self.scheme:  # It is of the last scheme.
            self._paint(Step(""))
        if TSNE in self.caller.steps:
            self.look(self.view._replace(is_tsne=False))

    def look(self, view: View) -> None:
        self.view = view
        if not view.is_tsne:
            self._end_tsne()
        if self.chart and (self._is_embedded or not view.is_tsne):
            self.caller.ask(LAYOUT, calls.layout, view, done=self._lay_out)
        elif self.chart and TSNE not in self.caller.steps:
            self.caller.report(TSNE, Step("Running t-SNE", 0, len(self.chart.sides)))
            self.caller.ask(TSNE, calls.anchors, done=lambda anchors: self._run_tsne(anchors, []))
        self.chosen.emit()

    def colour(self, scheme: Scheme, first: Rows | None = None) -> None:
        self.scheme = scheme
        self.caller.run(COLOUR, calls.start_colouring, scheme, self.state.beam, first, each=self._paint)
        self.chosen.emit()

    def export(self, rows: Rows, path: Path) -> None:
        def saved(_: None) -> None:
            self.caller.report(EXPORT, None)
            self.exported.emit(path)

        self.caller.report(EXPORT, Step("Exporting"))
        self.caller.ask(EXPORT, calls.export, rows, path, done=saved)

    def close(self) -> None:
        """An export that has begun is finished first."""
        self.is_wanted = False
        while self.caller.is_asking(EXPORT) and self.caller.worker.process.waitForReadyRead(-1):
            pass
        self._clear(None)
        for errand in self.findChildren(Errand):
            errand.close()

    def _clear(self, error: BalmError | None) -> None:
        self.chart = self.layout = self.colouring = None
        self.texts, self.error, self._is_embedded = (), error, False
        self.view = self.view._replace(is_tsne=False)
        self._end_tsne()
        self.caller.give_up(EXPORT)
        self.cleared.emit()
        self.chosen.emit()

    def _outdate(self) -> None:
        self._is_due = True
        self._clear(None)
        self.want(self.is_wanted)

    def _mourn(self) -> None:
        if self.chart:
            self._clear(BalmError("The map's process stopped unexpectedly, perhaps for lack of memory."))

    def _fail(self, name: str, error: BalmError) -> None:
        if name == CHART:
            self._clear(error)
            return
        if name == TSNE:
            self.look(self.view._replace(is_tsne=False))
        if name == COLOUR:
            self._paint(Step(""))
        self.failed.emit(error)

    def _grow(self, step: Step) -> None:
        self.texts = self.texts or tuple([] for _ in step.texts)
        for side, texts in zip(self.texts, step.texts, strict=False):
            side.extend(texts)
        if isinstance(step.found, Chart):
            self.chart = step.found
            self.charted.emit()
            self.look(self.chart.view)
            # Diagnosing a large corpus takes long, so it is never begun unasked.
            is_kept = self.scheme == "length"
            self.colour(self.scheme if is_kept else self.chart.schemes[0])

    def _lay_out(self, layout: Layout) -> None:
        self.layout = layout
        self.laid_out.emit()

    def _paint(self, step: Step) -> None:
        found = step.found if isinstance(step.found, Colouring) else None
        if found or self.colouring:
            self.colouring = found
            self.coloured.emit()

    def _run_tsne(self, anchors: list[Floats], pictures: list[Points]) -> None:
        """In a process of its own, which can be ended without losing the map."""

        def embedded(_: None) -> None:
            self._is_embedded = True
            self._end_tsne()
            self.look(self.view)

        self.caller.report(TSNE, Step("Running t-SNE", len(pictures), len(anchors)))
        if len(pictures) == len(anchors):
            self.caller.ask(TSNE, calls.embed, pictures, done=embedded)
            return
        self._errand = self._errand or Errand(self)
        self._errand.job = self._errand.submit(
            tsne,
            anchors[len(pictures)],
            done=lambda picture: self._run_tsne(anchors, [*pictures, picture]),
            failed=lambda error: self._fail(TSNE, error),
        )

    def _end_tsne(self) -> None:
        self.caller.cancel(TSNE)
        if self._errand:
            self._errand.end()
            self._errand = None
