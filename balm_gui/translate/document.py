"""A text and its translation, kept in step passage by passage. No widget is involved."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, compress, count
from operator import ne

from PySide6.QtCore import QObject, Signal

from balm_core.errors import BalmError
from balm_core.limits import DEFAULT_BEAM
from balm_core.results import Sentence, Translation, Trouble
from balm_core.text.layout import passages
from balm_gui import service
from balm_gui.state import State
from balm_gui.translate.carry import Carry
from balm_gui.translate.places import TARGET, Place, cut, places_in, units
from balm_gui.worker import Job

# Characters in one request. The first is small, so that something appears at once.
FIRST_REQUEST, LATER_REQUESTS = 1_000, 8_000


class Document(QObject):
    """An edit retranslates only the passages it touched, and the newest edit wins.

    `_wanted[_next:_end]` is still to be translated. `_shown[_next:_stale_end]` is what stood there before
    the edit; it stays until the first new result replaces it, so that typing does not flicker.
    """

    replaced = Signal(int, int, str)  # the span of the target text, and what stands there now
    progressed = Signal()
    renewed = Signal()  # another model or an empty source: the user's wording is not carried over
    failed = Signal(str)

    def __init__(self, state: State, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.reverse = False
        self.beam = DEFAULT_BEAM
        self.review: Callable[[Translation], Translation] = lambda translation: translation
        self._state = state
        self._job: Job | None = None
        self._wanted: list[str] = []
        self._wanted_starts = [0]
        self._shown: list[Translation] = []
        self._shown_sources: list[str | None] = []  # None: made by another model or with other settings
        self._shown_units: list[int] = []
        self._shown_warnings: list[int] = []
        self._first = self._next = self._end = self._stale_end = 0
        self._carry = Carry()
        self._model: object = None  # which model translates, on whichever device
        self._outdated = False  # `_shown` is by an earlier one
        state.model_changed.connect(self._model_changed)
        state.problem.connect(self.resume)  # What waited for a model that failed to load goes to the old one.

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    @property
    def is_complete(self) -> bool:
        return self._next == self._end

    @property
    def is_empty(self) -> bool:
        return not self._shown

    @property
    def progress(self) -> float:
        first, done, end = (self._wanted_starts[index] for index in (self._first, self._next, self._end))
        return (done - first) / (end - first) if end > first else 1.0

    @property
    def text(self) -> str:
        return "".join(translation.text for translation in self._shown)

    @property
    def warned(self) -> int:
        """How many sentences have a warning."""
        return sum(self._shown_warnings)

    @property
    def looks_reversed(self) -> bool:
        """Whether most of the text's opening is flagged as being in the target language."""
        opening = [sentence for translation in self._shown[:20] for sentence in translation.sentences]
        return 2 * sum(any(f.kind is Trouble.LANGUAGE for f in s.warnings) for s in opening) > len(opening)

    def set_source(self, text: str) -> None:
        self._wanted = passages(text)
        self._wanted_starts = [0, *accumulate(map(units, self._wanted))]
        self._carry.set_source(text)
        if not text:
            self.renewed.emit()
        self.resume()

    def retranslate(self) -> None:
        """After a change of model, direction or beam."""
        self._shown_sources = [None] * len(self._shown)
        self.resume()

    def resume(self) -> None:
        self._drop_job()
        wanted, shown = self._wanted, self._shown_sources
        shorter = min(len(wanted), len(shown))
        head = next(compress(count(), map(ne, wanted, shown, strict=False)), shorter)
        tail = min(
            shorter - head,
            next(compress(count(), map(ne, reversed(wanted), reversed(shown), strict=False)), shorter),
        )
        self._first = self._next = head
        self._end, self._stale_end = len(wanted) - tail, len(shown) - tail
        if self.is_complete:
            self._show([])
        self._request(FIRST_REQUEST)

    def stop(self) -> None:
        self._drop_job()
        self._show([])
        self.progressed.emit()

    def reword(self, place: Place, sentence: Sentence, on_screen: bool) -> None:
        """`on_screen`: the user typed it, so the pane needs no telling."""
        translation = self._shown[place.passage].with_sentence(place.index, sentence)
        self._splice(place.passage, place.passage + 1, [translation])
        if not on_screen:
            self.replaced.emit(place.start, place.end, sentence.text)
        self.progressed.emit()

    def between(self, start: int, end: int) -> str:
        """A span of the target text."""
        starts = [0, *accumulate(self._shown_units)]
        first, last = (bisect_right(starts, position) - 1 for position in (start, end))
        text = "".join(translation.text for translation in self._shown[first : last + 1])
        return cut(text, start - starts[first], end - starts[first])

    def find(self, source: str, corrected: bool) -> Iterator[Place]:
        """The up-to-date occurrences of a sentence in which the user has typed, or else has not."""

        def fits(sentence: Sentence) -> bool:
            return sentence.source == source and (sentence.correction is not None) == corrected

        return (place for place in self.places(TARGET, having=fits) if fits(place.sentence))

    def places(
        self,
        side: int,
        start: int = 0,
        end: int = 1 << 62,
        having: Callable[[Sentence], object] | None = None,
    ) -> Iterator[Place]:
        """The up-to-date sentences of the passages that touch a span of one side, in order.

        With `having`, passages without such a sentence are skipped, at little cost.
        """
        target_starts = [0, *accumulate(self._shown_units)]
        # After the passages that are still due, the two lists are out of step by this many.
        shift = self._end - self._stale_end
        if side == TARGET:
            first = bisect_right(target_starts, start) - 1
        else:
            first = bisect_right(self._wanted_starts, start) - 1
            first = first if first < self._next else max(self._next, first - shift)
        for passage in range(max(0, min(first, len(self._shown) - 1)), len(self._shown)):
            if having and not any(map(having, self._shown[passage].sentences)):
                continue
            if not self._next <= passage < self._stale_end:
                starts = (
                    self._wanted_starts[passage + shift * (passage >= self._next)],
                    target_starts[passage],
                )
                if starts[side] > end:
                    return
                yield from places_in(self._shown[passage], passage, starts)

    def place_at(self, side: int, position: int) -> Place | None:
        """The sentence at a position, or else the one before it in the same passage, or after it."""
        nearby = list(self.places(side, position, position))
        before = [place for place in nearby if place.spans[side][0] <= position]
        return before[-1] if before else next(iter(nearby), None)

    def next_warning(self, after: int) -> Place | None:
        """The first sentence with a warning that begins after a target position, going round at the end."""
        if not self.warned:
            return None
        later = (place for place in self.places(TARGET, after) if place.start > after)
        return next((p for own in (later, self.places(TARGET)) for p in own if p.sentence.warnings), None)

    def _model_changed(self) -> None:
        assert self._state.model is not None
        model = self._state.model.choice.folder, self._state.model.manifest
        if model != self._model:  # The user has to see what this one says.
            self._model, self._outdated = model, True
            self._carry.forget()
            self.renewed.emit()
        self.retranslate()

    def _drop_job(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = None

    def _request(self, size: int) -> None:
        self._job = None
        if not (self.is_complete or self._state.is_loading) and (model := self._state.model):
            end = bisect_right(self._wanted_starts, self._wanted_starts[self._next] + size) - 1
            batch = self._wanted[self._next : min(self._end, max(self._next + 1, end))]
            self._job = self._state.worker.submit(
                service.translate,
                model.choice,
                batch,
                self.reverse,
                self.beam,
                done=self._arrived,
                failed=self._failed,
            )
        self.progressed.emit()

    def _arrived(self, results: list[Translation]) -> None:
        self._show(results)
        self._request(LATER_REQUESTS)

    def _failed(self, error: BalmError) -> None:
        self.stop()
        self.failed.emit(str(error))

    def _show(self, results: list[Translation]) -> None:
        start, end = self._next, self._stale_end
        self._next = self._stale_end = start + len(results)
        if not self._outdated:
            self._carry.take(self._shown[start:end])
        self._outdated = False
        position, length = sum(self._shown_units[:start]), sum(self._shown_units[start:end])
        text = self._splice(start, end, [self._carry.give(self.review(own)) for own in results])
        if start < end or results:
            self.replaced.emit(position, position + length, text)

    def _splice(self, start: int, end: int, results: list[Translation]) -> str:
        texts = [result.text for result in results]
        self._shown[start:end] = results
        self._shown_sources[start:end] = [result.source for result in results]
        self._shown_units[start:end] = map(units, texts)
        self._shown_warnings[start:end] = [
            sum(bool(s.warnings) for s in result.sentences) for result in results
        ]
        return "".join(texts)
