"""A text and its translation, kept in step passage by passage. No widget is involved."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, compress, count
from operator import ne

from PySide6.QtCore import QObject, Signal

from balm_core.errors import BalmError
from balm_core.limits import DEFAULT_BEAM
from balm_core.results import Sentence, Translation, Trouble
from balm_core.text.layout import passages
from balm_gui import service
from balm_gui.state import State
from balm_gui.worker import Job

# Characters in one request. The first is small, so that something appears at once.
FIRST_REQUEST, LATER_REQUESTS = 1_000, 8_000
SOURCE, TARGET = 0, 1


def units(text: str) -> int:
    """A text's length as Qt counts it, in UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


@dataclass(frozen=True)
class Place:
    """A translated sentence, and its span on each side in Qt's units."""

    passage: int
    index: int
    sentence: Sentence
    spans: tuple[tuple[int, int], tuple[int, int]]


class Document(QObject):
    """An edit retranslates only the passages it touched, and the newest edit wins.

    `_wanted[_next:_end]` is still to be translated. `_shown[_next:_stale_end]` is what stood there before
    the edit; it stays until the first new result replaces it, so that typing does not flicker.
    """

    replaced = Signal(int, int, str)  # the span of the target text, and what stands there now
    progressed = Signal()
    failed = Signal(str)

    def __init__(self, state: State, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.reverse = False
        self.beam = DEFAULT_BEAM
        self._state = state
        self._job: Job | None = None
        self._wanted: list[str] = []
        self._wanted_starts = [0]
        self._shown: list[Translation] = []
        self._shown_sources: list[str | None] = []  # None: made by another model or with other settings
        self._shown_units: list[int] = []
        self._shown_warnings: list[int] = []
        self._first = self._next = self._end = self._stale_end = 0
        self._chosen: dict[str, str] = {}  # the user's pick among a sentence's alternatives
        state.model_changed.connect(self.retranslate)
        state.problem.connect(self.resume)  # What waited for a model that failed to load goes to the old one.

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    @property
    def is_complete(self) -> bool:
        return self._next == self._end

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
        if not text:
            self._chosen.clear()
        self.resume()

    def retranslate(self) -> None:
        """After a change of model, direction or beam."""
        self._shown_sources = [None] * len(self._shown)
        self._chosen.clear()
        self.resume()

    def resume(self) -> None:
        self._drop_job()
        wanted, shown = self._wanted, self._shown_sources
        shorter = min(len(wanted), len(shown))
        head = next(compress(count(), map(ne, wanted, shown)), shorter)
        tail = min(
            shorter - head, next(compress(count(), map(ne, reversed(wanted), reversed(shown))), shorter)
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

    def choose(self, place: Place, candidate: int) -> None:
        if place not in self.places(TARGET, *place.spans[TARGET]):
            return  # The sentence has been edited since.
        self._chosen[place.sentence.source] = place.sentence.candidates[candidate].text
        self._splice(
            place.passage, place.passage + 1, [self._shown[place.passage].choose(place.index, candidate)]
        )
        self.progressed.emit()

    def places(self, side: int, start: int = 0, end: int = 1 << 62) -> Iterator[Place]:
        """The up-to-date sentences of the passages that touch a span of one side, in order."""
        target_starts = [0, *accumulate(self._shown_units)]
        # After the passages that are still due, the two lists are out of step by this many.
        shift = self._end - self._stale_end
        if side == TARGET:
            first = bisect_right(target_starts, start) - 1
        else:
            first = bisect_right(self._wanted_starts, start) - 1
            first = first if first < self._next else max(self._next, first - shift)
        for passage in range(max(0, min(first, len(self._shown) - 1)), len(self._shown)):
            if not self._next <= passage < self._stale_end:
                starts = (
                    self._wanted_starts[passage + shift * (passage >= self._next)],
                    target_starts[passage],
                )
                if starts[side] > end:
                    return
                yield from _places(self._shown[passage], passage, starts)

    def place_at(self, side: int, position: int) -> Place | None:
        """The sentence at a position, or else the one before it in the same passage, or after it."""
        nearby = list(self.places(side, position, position))
        before = [place for place in nearby if place.spans[side][0] <= position]
        return before[-1] if before else next(iter(nearby), None)

    def next_warning(self, after: int) -> Place | None:
        """The first sentence with a warning that begins after a target position, going round at the end."""
        if not self.warned:
            return None
        later = (place for place in self.places(TARGET, after) if place.spans[TARGET][0] > after)
        return next((p for own in (later, self.places(TARGET)) for p in own if p.sentence.warnings), None)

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
        self._show([self._with_choices(result) for result in results])
        self._request(LATER_REQUESTS)

    def _failed(self, error: BalmError) -> None:
        self.stop()
        self.failed.emit(str(error))

    def _with_choices(self, result: Translation) -> Translation:
        for index, sentence in enumerate(result.sentences):
            texts = [candidate.text for candidate in sentence.candidates]
            if (chosen := self._chosen.get(sentence.source)) in texts:
                result = result.choose(index, texts.index(str(chosen)))
        return result

    def _show(self, results: list[Translation]) -> None:
        start, end = self._next, self._stale_end
        self._next = self._stale_end = start + len(results)
        self._splice(start, end, results)

    def _splice(self, start: int, end: int, results: list[Translation]) -> None:
        texts = [result.text for result in results]
        position, length = sum(self._shown_units[:start]), sum(self._shown_units[start:end])
        self._shown[start:end] = results
        self._shown_sources[start:end] = [result.source for result in results]
        self._shown_units[start:end] = map(units, texts)
        self._shown_warnings[start:end] = [
            sum(bool(s.warnings) for s in result.sentences) for result in results
        ]
        if length or texts:
            self.replaced.emit(position, position + length, "".join(texts))


def _places(translation: Translation, passage: int, starts: tuple[int, int]) -> Iterator[Place]:
    (source_end, target_end), seen = starts, 0
    for index, sentence in enumerate(translation.sentences):
        gap = units(translation.source[seen : sentence.start])
        source_start, target_start = source_end + gap, target_end + gap
        source_end, target_end = source_start + units(sentence.source), target_start + units(sentence.text)
        seen = sentence.end
        yield Place(passage, index, sentence, ((source_start, source_end), (target_start, target_end)))
