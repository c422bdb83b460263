"""Texts in, translations out: find the sentences, plan their parts, run the model, check, reassemble."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import ClassVar

from balm_core.results import Candidate, Flag, Sentence, Translation, Trouble, Word
from balm_core.runner import Runner
from balm_core.search import Hypothesis
from balm_core.text.layout import sentence_spans
from balm_core.text.parts import LONGEST_PART, Part, Plan, Planner, fit_in
from balm_core.text.placeholders import restore
from balm_core.text.review import Output, Review
from balm_core.threads import side_by_side

SHARE = 2  # batches that one thread takes all the way from text to text
LONG_LINE = 2000  # characters; a longer text may be work enough for every core


@dataclass(frozen=True, slots=True)
class Layout:
    """A text, with where each of its sentences lies and how it goes through the model."""

    text: str
    spans: list[tuple[int, int]]
    plans: list[Plan]

    @property
    def parts(self) -> list[Part]:
        return [part for plan in self.plans for part in plan.parts]

    @property
    def read(self) -> list[Part]:
        """The parts that become a thought."""
        return [part for part in self.parts if part.ids]

    @property
    def names(self) -> list[str]:
        """Those that have stand-ins because the first reading lost one."""
        return [name for part in self.parts for name in part.protected.names]


class Pipeline:
    """One direction of one model. With `source` equal to `target` it is that language's autoencoder."""

    review: ClassVar[type[Review]] = Review
    longest_part: ClassVar[int] = LONGEST_PART
    mends_names: ClassVar[bool] = True

    def __init__(self, runner: Runner, source: str, target: str) -> None:
        config, self._runner = runner.config, runner
        self._source, self._target = source, target
        self._planner = Planner(
            config.language(source), runner.pieces[source], config.language(target).writing, self.longest_part
        )
        mends = self.mends_names and source != target  # An echo is left as it is.
        self._review = self.review(runner, source, target, mends)
        self._carrying = self._review.carrying

    def __call__(self, texts: Sequence[str], beam: int, alternatives: int) -> list[Translation]:
        """Lines go in shares of similar length, so that one core handles text while another computes."""

        def work(share: list[int]) -> list[Translation]:
            layouts = [self._lay_out(texts[index]) for index in share]
            parts = [part for layout in layouts for part in layout.parts]
            outputs = self._read(parts, beam, alternatives + 1)
            return [translation for translation, _ in self._finished(layouts, outputs)]

        engine = self._runner.engine
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]), reverse=True)
        size = SHARE * engine.batch_sentences
        if engine.workers == 1 or len(texts) < 2 * size or len(texts[order[0]]) > LONG_LINE:
            return work(list(range(len(texts))))
        return side_by_side(work, list(map(list, batched(order, size))), engine.workers)

    def lay_out(self, texts: Sequence[str], beam: int, count: int) -> list[Layout]:
        """As the model reads them in the end, with stand-ins for the names that it would lose."""
        layouts = list(map(self._lay_out, texts))
        parts = [part for layout in layouts for part in layout.read]
        named = [part for part in parts if self._carrying and self._carrying.candidates(part)]
        final = {
            id(part): own[0].part for part, own in zip(named, self._read(named, beam, count), strict=True)
        }
        for plan in (plan for layout in layouts for plan in layout.plans):
            plan.parts[:] = [final.get(id(part), part) for part in plan.parts]
        return layouts

    def finish(
        self, layouts: list[Layout], found: list[list[Hypothesis]], count: int
    ) -> Iterator[tuple[Translation, list[list[Hypothesis]]]]:
        """`found` has the hypotheses of each part that is read. Each comes back in the pipeline's order."""
        outputs = self._review.ranked([part for layout in layouts for part in layout.parts], found, count)
        self._review.check(outputs)
        return self._finished(layouts, outputs)

    def _lay_out(self, text: str) -> Layout:
        spans = list(sentence_spans(text, self._source))
        return Layout(text, spans, [self._planner.plan(text[start:end]) for start, end in spans])

    def _read(self, parts: list[Part], beam: int, count: int) -> list[list[Output]]:
        """A part that loses a name is read again."""
        outputs = self._searched(parts, beam, count)
        if not self._carrying:
            return outputs
        again = []
        for own in outputs:
            if own[0].names:
                part = self._planner.part(own[0].part.source, own[0].part.mark, own[0].names)
                again += [(own, part)] * bool(part.ids and part.ids != own[0].part.ids)
        seconds = self._searched([part for _, part in again], beam, count) if again else []
        for (first, _), second in zip(again, seconds, strict=True):
            if not self._carrying.was_translated(first[0].words, second[0].words):
                first[:] = second
        return outputs

    def _searched(self, parts: list[Part], beam: int, count: int) -> list[list[Output]]:
        """The search is wide only where more than its first hypothesis is needed."""

        def search(parts: list[Part], is_wide: bool) -> list[list[Output]]:
            read = [part.ids for part in parts if part.ids]
            found = self._runner.translate(read, self._source, self._target, beam, is_wide)
            return self._review.ranked(parts, found, count)

        outputs = search(parts, count > 1)
        if count == 1 < beam and (faulty := [own for own in outputs if own[0].flags]):
            for own, again in zip(faulty, search([own[0].part for own in faulty], True), strict=True):
                own[:] = again
        self._review.check(outputs)
        return outputs

    def _finished(
        self, layouts: list[Layout], ranked_outputs: list[list[Output]]
    ) -> Iterator[tuple[Translation, list[list[Hypothesis]]]]:
        outputs = iter(ranked_outputs)
        for layout in layouts:
            own = [[next(outputs) for _ in plan.parts] for plan in layout.plans]
            sentences = (
                Sentence(layout.text[start:end], start, self._candidates(plan, parts))
                for (start, end), plan, parts in zip(layout.spans, layout.plans, own, strict=True)
            )
            ranked = [[o.hypothesis for o in part] for parts in own for part in parts if part[0].part.ids]
            yield Translation(layout.text, tuple(sentences)), ranked

    def _candidates(self, plan: Plan, outputs: list[list[Output]]) -> tuple[Candidate, ...]:
        """The first candidate has every part's best output, the second every part's second, and so on."""
        distinct: dict[str, Candidate] = {}
        for rank in range(max(map(len, outputs))):
            candidate = self._assemble(plan, [own[min(rank, len(own) - 1)] for own in outputs])
            distinct.setdefault(candidate.text, candidate)
        return tuple(distinct.values())

    def _assemble(self, plan: Plan, outputs: list[Output]) -> Candidate:
        words: list[Word] = []
        flags = [flag for output in outputs for flag in output.flags]
        for output in outputs:
            part, own, mark = output.part, output.words, output.part.mark
            if not output.is_copied:
                if len(outputs) > 1 or part.mark:
                    own, mark = fit_in(own, part, not words, self._runner.pieces[self._target])
                if part.protected.placeholders:
                    own = restore(own, part.protected.placeholders)
            words += own
            if mark:
                words[-1:] = [Word(w.text + mark, w.confidence) for w in words[-1:] or [Word("", 1.0)]]
        if plan.opening or plan.closing:
            words[0] = words[0]._replace(text=plan.opening + words[0].text)
            words[-1] = words[-1]._replace(text=words[-1].text + plan.closing)
        if len(outputs) > 1:
            message = f"This sentence holds too much at once, so it was translated in {len(outputs)} parts."
            flags = [Flag(Trouble.LENGTH, message), *dict.fromkeys(flags)]
        log_probs = [p for output in outputs for p in output.hypothesis.log_probs]
        return Candidate.from_words(words, sum(log_probs) / max(1, len(log_probs)), tuple(flags))
