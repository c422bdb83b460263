"""From a part's hypotheses to its outputs: choose among them, mend them, and warn."""

from dataclasses import dataclass, field
from typing import ClassVar

from balm_core.phrases import quoted
from balm_core.results import Flag, Trouble, Word
from balm_core.runner import Runner
from balm_core.search import Hypothesis
from balm_core.text.checks.carrying import Carrying
from balm_core.text.checks.doubts import Doubts
from balm_core.text.checks.faults import Faults
from balm_core.text.checks.lost import LostWords
from balm_core.text.checks.names import Names
from balm_core.text.parts import Part, words_of

_COPIED = Hypothesis([], [], 0.0)


@dataclass(slots=True)
class Output:
    """One hypothesis for one part, with its stand-ins still in it."""

    part: Part
    hypothesis: Hypothesis
    words: list[Word]
    flags: list[Flag]
    names: set[str] = field(default_factory=set)  # of the source, if it is worth reading again without them

    @property
    def is_copied(self) -> bool:
        return self.hypothesis is _COPIED


def _copy(part: Part, *flags: Flag) -> Output:
    return Output(part, _COPIED, [Word(text, 1.0) for text in part.source.split()], list(flags))


class Review:
    doubts: ClassVar[type[Doubts]] = Doubts

    def __init__(self, runner: Runner, source: str, target: str, mends_names: bool) -> None:
        self._runner, self._source, self._target = runner, source, target
        direction = runner.config, runner.pieces, source, target
        self._faults, self._lost = Faults(*direction), LostWords(*direction)
        self._doubts, self._names = self.doubts(*direction), Names(*direction) if mends_names else None
        can_carry = mends_names and runner.config.translates_from(target)
        self.carrying = Carrying(*direction) if can_carry else None

    def ranked(self, parts: list[Part], found: list[list[Hypothesis]], count: int) -> list[list[Output]]:
        """`found` has the hypotheses of each part that is read."""
        searched = iter(found)
        return [self._best(part, next(searched), count) if part.ids else [_copy(part)] for part in parts]

    def check(self, ranked: list[list[Output]]) -> None:
        """Puts garbled names right, and adds the warnings that no other hypothesis would have cured."""
        suspected = []
        for output in (output for own in ranked for output in own):
            part, hypothesis = output.part, output.hypothesis
            if not output.is_copied:
                if self._names:
                    output.words, flags = self._names(part, hypothesis, output.words)
                    output.flags += flags
                suspects = self._lost.suspects(part, output.words)
                if self.carrying and not suspects:
                    suspects = self.carrying.suspects(part, output.words)
                if suspects:
                    suspected.append((output, suspects))
            if not (output.is_copied and part.ids):
                output.flags += self._doubts(part, hypothesis, output.words)
        pairs = [(own.hypothesis.ids, own.part.ids) for own, _ in suspected if self._has_way_back(own)]
        ways_back = iter(self._runner.score(pairs, self._target, self._source))
        for output, suspects in suspected:
            way_back = next(ways_back) if self._has_way_back(output) else None
            if lost := self._lost.confirm(output.part, suspects, output.words, way_back):
                message = f"{quoted(lost)} may be lost or changed in the translation."
                output.flags.append(Flag(Trouble.LOST, message))
                if self.carrying and way_back:
                    output.names = self.carrying.names(output.part, output.words, lost, way_back)

    def _has_way_back(self, output: Output) -> bool:
        config = self._runner.config
        return (
            (self._source == self._target or config.translates_from(self._target))
            and len(output.hypothesis.ids) <= config.language(self._target).longest_input
            and len(output.part.ids) <= config.longest_scored(self._source)
        )

    def _best(self, part: Part, hypotheses: list[Hypothesis], count: int) -> list[Output]:
        """The likeliest hypotheses among those with the fewest faults."""
        outputs: list[Output] = []
        for hypothesis in hypotheses:
            words = words_of(self._runner.pieces[self._target].spell(hypothesis.ids), hypothesis.log_probs)
            if words:
                outputs.append(Output(part, hypothesis, *self._faults(part, hypothesis, words)))
            if sum(not output.flags for output in outputs) == count:
                break
        if not outputs:
            return [_copy(part, Flag(Trouble.LOST, "The model wrote nothing, so the source was copied."))]
        return sorted(outputs, key=lambda output: len(output.flags))[:count]
