"""An evaluation as a generator of steps. The scores come first, then the comparison, then the diagnosis."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike, fspath

from msgspec.structs import replace

from balm_core.corpora.corpus import Progress, Reading, silently
from balm_core.corpora.reader import AS_FOUND
from balm_core.diagnosis.trace import Case, Origin, Trace
from balm_core.evaluation.blame import Tally, rarity
from balm_core.evaluation.bootstrap import Scorer
from balm_core.evaluation.pairs import Pair, described, pairs_of, read_corpora
from balm_core.evaluation.records import FEWEST_TO_TRUST, Comparison, Evaluation, Row, Step
from balm_core.evaluation.systems import BalmSystem, System, second_system
from balm_core.limits import DEFAULT_BEAM, LONGEST_TRACED
from balm_core.model import Model
from balm_core.scoring import signatures
from balm_core.storage.manifest import HYBRID, without_thoughts

Name = str | PathLike[str]

TRACED_AT_ONCE = 128
BLOCK_CHARACTERS = 200  # for each sentence that a block may hold, so that long ones make smaller blocks
MOST_DIFFERENT = 20


class Job:
    """Iterate over it for its steps, or call `run`. It stops when it is no longer iterated.

    `progress` hears of the work inside a step that can be long, and may raise to cancel.
    """

    def __init__(
        self,
        model: Model,
        corpus: Name | Sequence[Name],
        *,
        against: Model | Name | None = None,
        diagnose: bool = True,
        reverse: bool = False,
        beam: int = DEFAULT_BEAM,
        reading: Reading = AS_FOUND,
        progress: Progress | None = None,
    ) -> None:
        self._model, self._against, self._diagnose = model, against, diagnose
        self._names = [fspath(own) for own in ([corpus] if isinstance(corpus, str | PathLike) else corpus)]
        self._reverse, self._beam, self._reading = reverse, beam, reading
        self._progress = progress or silently
        self._rows: list[Row] = []
        self._summary: Evaluation

    @property
    def result(self) -> Evaluation:
        """So far, once a step has brought the scores."""
        return replace(self._summary, rows=tuple(self._rows))

    def run(self) -> Evaluation:
        for _ in self:
            pass
        return self.result

    def __iter__(self) -> Iterator[Step]:
        self._rows = []
        for step in self._steps():
            step.update(self._rows)
            if step.summary:
                self._summary = step.summary
            self._progress(step.activity, step.done, step.total)
            yield step

    def _steps(self) -> Iterator[Step]:
        model, origin = self._model, Origin.of(self._model.manifest, self._reverse, self._beam)
        first, second = BalmSystem(model, self._reverse, self._beam), None
        yield Step("Reading the corpus")
        corpora = read_corpora(self._names, origin.languages, self._reading, self._progress)
        pairs, read = pairs_of(corpora), tuple(described(own, model.manifest.card) for own in corpora)
        if self._against:  # Now, so that a mistake in its name costs no waiting.
            yield Step("Loading the second model")
            second = second_system(self._against, model, self._reverse, self._beam, self._progress)
            if second.name == first.name:
                second.name += " (second)"
        scorer = Scorer()
        yield from self._translated(first, pairs, scorer)
        few = f"With fewer than {FEWEST_TO_TRUST} pairs, the scores and their intervals say little."
        notes = (few,) * (len(pairs) < FEWEST_TO_TRUST)
        is_hybrid = model.manifest.card.training == HYBRID
        notes += (str(without_thoughts(model.folder)),) * (is_hybrid and self._diagnose)
        scores = scorer.finish()
        summary = Evaluation(
            first.name, *scores, len(pairs), signatures(), origin, model.device, model.precision, read, notes
        )
        yield Step("Scoring", summary=summary)
        if second:
            yield from self._compared(second, scorer)
        if self._diagnose and not is_hybrid:
            yield from self._diagnosed()

    def _translated(self, system: System, pairs: list[Pair], scorer: Scorer) -> Iterator[Step]:
        yield Step("Translating", 0, len(pairs))
        for done, block in _blocks(pairs, system.block):
            rows = (
                Row(*pair, text, chrf, len(pair.source.split()))
                for pair, text, chrf in _scored(system, block, scorer)
            )
            yield Step("Translating", done, len(pairs), tuple(rows))

    def _compared(self, system: System, first: Scorer) -> Iterator[Step]:
        activity, total, scorer = f"Translating with {system.name}", len(self._rows), Scorer()
        yield Step(activity, 0, total)
        for done, block in _blocks(self._rows, system.block):
            rows = (
                replace(row, other=text, other_chrf=chrf)
                for row, text, chrf in _scored(system, block, scorer)
            )
            yield Step(activity, done, total, tuple(rows))
        scores = scorer.finish()
        differing = [row for row in self._rows if row.lead]
        wins = sum(row.lead > 0 for row in differing)
        comparison = Comparison(
            system.name,
            *scores,
            first.bleu.minus(scorer.bleu),
            first.chrf.minus(scorer.chrf),
            wins,
            len(differing) - wins,
            tuple(heapq.nlargest(MOST_DIFFERENT, differing, key=lambda row: abs(row.lead))),
        )
        notes = (*self._summary.notes, *system.notes())
        yield Step("Comparing", summary=replace(self._summary, against=comparison, notes=notes))

    def _diagnosed(self) -> Iterator[Step]:
        yield Step("Preparing the debugger")
        debugger, tally, total = self._model.debugger(reverse=self._reverse), Tally(), len(self._rows)
        debugger.prepare(self._progress)
        summary = self._summary
        if skipped := [row for row in self._rows if not _is_traceable(row)]:
            note = (
                f"Pairs of more than {LONGEST_TRACED:,} characters are scored but not diagnosed: "
                f"{len(skipped):,} here, the first on line {skipped[0].line}."
            )
            summary = replace(summary, notes=(*summary.notes, note))
        yield Step("Diagnosing", 0, total)
        for done, block in _blocks(self._rows, TRACED_AT_ONCE):
            cases = [Case(row.source, row.reference) for row in block if _is_traceable(row)]
            traces = iter(debugger.trace(cases, self._beam, alternatives=False))
            rows = tuple(_with_verdict(row, next(traces)) if _is_traceable(row) else row for row in block)
            tally.add(rows)
            summary = replace(summary, diagnosed=summary.diagnosed + len(cases), groups=tally.groups())
            yield Step("Diagnosing", done, total, rows, summary)


def _blocks[Item: (Pair, Row)](items: list[Item], most: int) -> Iterator[tuple[int, list[Item]]]:
    """Each with the place where it ends."""
    start = characters = 0
    for end, item in enumerate(items, 1):
        characters += len(item.source)
        if end - start == most or characters > most * BLOCK_CHARACTERS or end == len(items):
            yield end, items[start:end]
            start, characters = end, 0


def _scored[Item: (Pair, Row)](
    system: System, block: list[Item], scorer: Scorer
) -> Iterable[tuple[Item, str, float]]:
    texts = system.translate([item.source for item in block])
    return zip(block, texts, scorer.add(texts, [item.reference for item in block]), strict=True)


def _is_traceable(row: Row) -> bool:
    return max(len(row.source), len(row.reference)) <= LONGEST_TRACED


def _with_verdict(row: Row, trace: Trace) -> Row:
    """A whole trace is many times a row's size, and can be made again in a moment."""
    return replace(
        row, verdict=trace.verdict, risk=trace.risk, explanation=trace.explanation, rarity=rarity(trace)
    )
