"""Texts in, translations out: find the sentences, plan their parts, run the model, check, reassemble."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched

from balm_core.results import Candidate, Flag, Sentence, Translation, Trouble, Word
from balm_core.runner import Runner
from balm_core.search import Hypothesis
from balm_core.text.checks.doubts import Doubts
from balm_core.text.checks.faults import Faults
from balm_core.text.checks.lost import LostWords
from balm_core.text.checks.names import Names
from balm_core.text.layout import sentence_spans
from balm_core.text.parts import Part, Plan, Planner, fit_in, words_of
from balm_core.text.placeholders import restore
from balm_core.threads import side_by_side

SHARE = 2  # batches that one thread takes all the way from text to text
LONG_LINE = 2000  # characters; a longer text may be work enough for every core
_COPIED = Hypothesis([], [], 0.0)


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


@dataclass(slots=True)
class _Output:
    """One hypothesis for one part, with its stand-ins still in it."""

    part: Part
    hypothesis: Hypothesis
    words: list[Word]
    flags: list[Flag]
    suspects: set[str] = field(default_factory=set)


def _copy(part: Part, *flags: Flag) -> _Output:
    return _Output(part, _COPIED, [Word(text, 1.0) for text in part.source.split()], list(flags))


class Pipeline:
    """One direction of one model. With `source` equal to `target` it is that language's autoencoder."""

    def __init__(self, runner: Runner, source: str, target: str) -> None:
        config = runner.config
        self._runner = runner
        self._source, self._target = source, target
        self._planner = Planner(
            config.language(source), runner.pieces[source], config.language(target).writing
        )
        direction = config, runner.pieces, source, target
        self._faults, self._doubts, self._lost = Faults(*direction), Doubts(*direction), LostWords(*direction)
        self._names: Names | None = (
            Names(*direction) if source != target else None
        )  # An echo is left as it is.

    def __call__(self, texts: Sequence[str], beam: int, alternatives: int) -> list[Translation]:
        """Lines go in shares of similar length, so that one core handles text while another computes."""

        def work(share: list[int]) -> list[Translation]:
            layouts = [self.lay_out(texts[index]) for index in share]
            parts = [part for layout in layouts for part in layout.parts]
            outputs = self._searched(parts, beam, alternatives + 1)
            return [translation for translation, _ in self._finished(layouts, outputs)]

        engine = self._runner.engine
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]), reverse=True)
        size = SHARE * engine.batch_sentences
        if engine.workers == 1 or len(texts) < 2 * size or len(texts[order[0]]) > LONG_LINE:
            return work(list(range(len(texts))))
        return side_by_side(work, list(map(list, batched(order, size))), engine.workers)

    def lay_out(self, text: str) -> Layout:
        spans = list(sentence_spans(text, self._source))
        return Layout(text, spans, [self._planner.plan(text[start:end]) for start, end in spans])

    def finish(
        self, layouts: list[Layout], found: list[list[Hypothesis]], count: int
    ) -> Iterator[tuple[Translation, list[list[Hypothesis]]]]:
        """`found` has the hypotheses of each part that is read. Each comes back in the pipeline's order."""
        parts = [part for layout in layouts for part in layout.parts]
        return self._finished(layouts, self._ranked(parts, found, count))

    def _searched(self, parts: list[Part], beam: int, count: int) -> list[list[_Output]]:
        """The search is wide only where more than its first hypothesis is needed."""

        def search(parts: list[Part], is_wide: bool) -> list[list[_Output]]:
            read = [part.ids for part in parts if part.ids]
            found = self._runner.translate(read, self._source, self._target, beam, is_wide)
            return self._ranked(parts, found, count)

        outputs = search(parts, count > 1)
        if count == 1 < beam and (faulty := [own for own in outputs if own[0].flags]):
            for own, again in zip(faulty, search([own[0].part for own in faulty], True), strict=True):
                own[:] = again
        return outputs

    def _ranked(self, parts: list[Part], found: list[list[Hypothesis]], count: int) -> list[list[_Output]]:
        searched = iter(found)
        return [self._best(part, next(searched), count) if part.ids else [_copy(part)] for part in parts]

    def _finished(
        self, layouts: list[Layout], ranked_outputs: list[list[_Output]]
    ) -> Iterator[tuple[Translation, list[list[Hypothesis]]]]:
        self._check([output for own in ranked_outputs for output in own])
        outputs = iter(ranked_outputs)
        for layout in layouts:
            own = [[next(outputs) for _ in plan.parts] for plan in layout.plans]
            sentences = (
                Sentence(layout.text[start:end], start, self._candidates(plan, parts))
                for (start, end), plan, parts in zip(layout.spans, layout.plans, own, strict=True)
            )
            ranked = [[o.hypothesis for o in part] for parts in own for part in parts if part[0].part.ids]
            yield Translation(layout.text, tuple(sentences)), ranked

    def _check(self, outputs: list[_Output]) -> None:
        """Puts garbled names right, and adds the warnings that no other hypothesis would have cured."""
        for output in outputs:
            part, hypothesis = output.part, output.hypothesis
            if hypothesis is not _COPIED:
                if self._names:
                    output.words, flags = self._names(part, hypothesis, output.words)
                    output.flags += flags
                output.suspects = self._lost.suspects(part, output.words)
            if hypothesis is not _COPIED or not part.ids:
                output.flags += self._doubts(part, hypothesis, output.words)
        suspected = [output for output in outputs if output.suspects]
        pairs = [(own.hypothesis.ids, own.part.ids) for own in suspected if self._has_way_back(own)]
        ways_back = iter(self._runner.score(pairs, self._target, self._source))
        for output in suspected:
            way_back = next(ways_back) if self._has_way_back(output) else None
            output.flags += self._lost.confirm(output.part, output.suspects, output.words, way_back)

    def _has_way_back(self, output: _Output) -> bool:
        config = self._runner.config
        return (
            (self._source == self._target or config.translates_from(self._target))
            and len(output.hypothesis.ids) <= config.language(self._target).longest_input
            and len(output.part.ids) <= config.longest_scored(self._source)
        )

    def _best(self, part: Part, hypotheses: list[Hypothesis], count: int) -> list[_Output]:
        """The likeliest hypotheses among those with the fewest faults."""
        outputs: list[_Output] = []
        for hypothesis in hypotheses:
            words = words_of(self._runner.pieces[self._target].spell(hypothesis.ids), hypothesis.log_probs)
            if words:
                outputs.append(_Output(part, hypothesis, *self._faults(part, hypothesis, words)))
            if sum(not output.flags for output in outputs) == count:
                break
        if not outputs:
            return [_copy(part, Flag(Trouble.LOST, "The model wrote nothing, so the source was copied."))]
        return sorted(outputs, key=lambda output: len(output.flags))[:count]

    def _candidates(self, plan: Plan, outputs: list[list[_Output]]) -> tuple[Candidate, ...]:
        """The first candidate has every part's best output, the second every part's second, and so on."""
        distinct: dict[str, Candidate] = {}
        for rank in range(max(map(len, outputs))):
            candidate = self._assemble(plan, [own[min(rank, len(own) - 1)] for own in outputs])
            distinct.setdefault(candidate.text, candidate)
        return tuple(distinct.values())

    def _assemble(self, plan: Plan, outputs: list[_Output]) -> Candidate:
        words: list[Word] = []
        flags = [flag for output in outputs for flag in output.flags]
        for output in outputs:
            part, own, mark = output.part, output.words, output.part.mark
            if output.hypothesis is not _COPIED:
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
