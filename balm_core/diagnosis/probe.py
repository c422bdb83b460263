"""Running the model for a trace: the translation, then every trip that reads a joint back. No judging."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from balm_core.diagnosis.trace import Case
from balm_core.engines.base import Floats
from balm_core.errors import BalmError
from balm_core.results import Translation
from balm_core.runner import Runner
from balm_core.search import Hypothesis, Reading
from balm_core.text.lessons import Lessons
from balm_core.text.parts import Part
from balm_core.text.pipeline import Layout, Pipeline

DRAWS = 16
BLOCK = 256  # cases that are best probed together


class Trip(NamedTuple):
    """A sentence, and a thought that ought to give it back."""

    thought: Floats
    reading: Reading  # of the sentence
    returned: list[int]  # what greedy search writes


@dataclass(slots=True)
class Joints:
    """What was seen of one thought. None stands for a check that the model or the case does not allow."""

    part: Part
    thought: Floats
    bridged: Floats  # what the decoder is given
    beam: list[Hypothesis] = field(default_factory=list)
    written: list[int] = field(default_factory=list)  # the output that is explained
    meant: list[int] | None = None  # this part's share of the reference
    output: Reading = field(init=False)
    draws: list[list[int]] = field(init=False)  # other outputs, by chance
    round_trip: Trip = field(init=False)  # the output, from its own thought
    echo: Trip | None = None  # the source, from its own thought
    carried_back: Trip | None = None  # the source, from the output's thought over the reverse bridge
    reference: Reading | None = None  # from `bridged`
    swap: Trip | None = None  # the reference, from its own thought


@dataclass(slots=True)
class Observation:
    case: Case
    layout: Layout
    joints: list[Joints]
    translation: Translation = field(init=False)  # with the candidate that is explained chosen
    candidates: list[tuple[str, float]] = field(default_factory=list)  # the beam's texts and scores

    @property
    def text(self) -> str:
        return self.case.translation or self.translation.text

    @property
    def is_altered(self) -> bool:
        """Whether the user had a hand in the output, beyond picking it from the beam."""
        offered = (text.split() for text, _ in self.candidates)
        return bool(self.case.start or self.case.meaning) or self.text.split() not in offered


class Probe:
    """One direction of one model."""

    def __init__(self, runner: Runner, source: str) -> None:
        self.runner, self.source, self.target = runner, source, runner.config.other(source)
        self._pipeline = Pipeline(runner, source, self.target)
        self._lessons = Lessons(runner.config, runner.pieces, source, self.target)

    def __call__(self, cases: Sequence[Case], beam: int, alternatives: bool = True) -> list[Observation]:
        observations = self.translate(cases, beam, alternatives)
        for own in observations:
            if own.case.reference:
                for joints, ids in zip(own.joints, self._cut(own, own.case.reference), strict=True):
                    joints.meant = ids
        if joints_list := [joints for own in observations for joints in own.joints]:
            self._read_target(joints_list)
            self._read_reference([own for own in joints_list if own.meant])
            self._read_source(joints_list)
        return observations

    def translate(self, cases: Sequence[Case], beam: int, alternatives: bool = True) -> list[Observation]:
        """As far as each part's `written`. A case's translation is looked for in the whole beam."""
        count = beam if alternatives or any(case.translation for case in cases) else 1
        layouts = self._pipeline.lay_out([case.source for case in cases], beam, count)
        parts = [part for layout in layouts for part in layout.read]
        thoughts = self.runner.encode([part.ids for part in parts], self.source)
        every = list(map(Joints, parts, thoughts, self.runner.bridge(thoughts, self.source)))
        waiting = iter(every)
        observations = [
            Observation(case, layout, list(islice(waiting, len(layout.read))))
            for case, layout in zip(cases, layouts, strict=True)
        ]
        for own in observations:
            if own.case.meaning:
                meant = self.runner.encode(self._cut_whole(own, own.case.meaning), self.target)
                for joints, thought in zip(own.joints, meant, strict=True):
                    joints.bridged = thought
        for joints, found in zip(every, self._search(every, beam), strict=True):
            joints.beam = found
        for own in observations:
            if own.case.start and own.joints:
                self._force(own, beam)
        finished = self._pipeline.finish(layouts, [joints.beam for joints in every], count)
        for own, (translation, ranked) in zip(observations, finished, strict=True):
            self._choose(own, translation, ranked)
        return observations

    def trips(self, thoughts: Floats, sentences: list[list[int]], language: str) -> list[Trip]:
        readings = self.runner.read(thoughts, sentences, language)
        # Most come back whole, which the reading shows without a search.
        changed = [index for index, reading in enumerate(readings) if not reading.is_greedy]
        found = self.runner.decode(thoughts[changed], language, 1, [len(sentences[i]) for i in changed])
        returned = {index: hypotheses[0].ids for index, hypotheses in zip(changed, found, strict=True)}
        return [Trip(thoughts[i], own, returned.get(i, own.ids)) for i, own in enumerate(readings)]

    def round_trips(self, sentences: list[list[int]]) -> list[Trip]:
        return self.trips(self.runner.encode(sentences, self.target), sentences, self.target)

    def _search(self, every: list[Joints], beam: int) -> list[list[Hypothesis]]:
        thoughts = np.array([own.bridged for own in every])
        return self.runner.decode(thoughts, self.target, beam, [len(own.part.ids) for own in every])

    def _force(self, observation: Observation, beam: int) -> None:
        """A start that goes on past the first part's output is the next part's."""
        start, pieces = observation.case.start.strip(), self.runner.pieces[self.target]
        for joints in observation.joints:
            said = pieces.join(joints.beam[0].ids).strip() + " "
            if not start.startswith(said) or joints is observation.joints[-1]:
                break
            start = start.removeprefix(said)
        ids = self._lessons.written(joints.part, start)
        if len(ids) >= self.runner.config.longest_scored(self.target):
            raise BalmError("The forced start is longer than the decoder can write.")
        joints.beam = self.runner.complete(joints.bridged, ids, self.target, beam, len(joints.part.ids))

    def _choose(self, own: Observation, translation: Translation, ranked: list[list[Hypothesis]]) -> None:
        """Find the case's translation in the beam, or else cut it into parts and score it."""
        wanted = own.case.translation.split()
        found: dict[str, tuple[Translation, list[Hypothesis]]] = {}
        for rank in range(max(map(len, ranked), default=1)):
            hypotheses = [part[min(rank, len(part) - 1)] for part in ranked]
            for index, sentence in enumerate(translation.sentences):
                translation = translation.choose(index, min(rank, len(sentence.candidates) - 1))
            found.setdefault(translation.text, (translation, hypotheses))
        own.candidates = [(text, mean_score(hypotheses)) for text, (_, hypotheses) in found.items()]
        chosen = next((pair for text, pair in found.items() if not wanted or text.split() == wanted), None)
        if chosen is None:
            thoughts = np.array([joints.bridged for joints in own.joints])
            readings = self.runner.read(thoughts, self._cut_whole(own, own.case.translation), self.target)
            hypotheses = [reading.hypothesis for reading in readings]
            [(translation, _)] = self._pipeline.finish([own.layout], [[h] for h in hypotheses], 1)
            chosen = translation, hypotheses
        own.translation, hypotheses = chosen
        longest = self.runner.config.language(self.target).longest_lesson
        for joints, hypothesis in zip(own.joints, hypotheses, strict=True):
            joints.written = hypothesis.ids[:longest]

    def _cut(self, own: Observation, text: str) -> list[list[int] | None]:
        """Each part's share of a translation, where it has one that the decoder can take."""
        shares: list[list[int] | None] = [None] * len(own.joints)
        sources, place = [joints.part.source for joints in own.joints], 0
        for part, stretch in self._lessons.stretches(own.case.source, text):
            place = sources.index(part.source, place) + 1
            shares[place - 1] = self._lessons.taught(own.joints[place - 1].part, stretch) or None
        return shares

    def _cut_whole(self, own: Observation, text: str) -> list[list[int]]:
        shares = [ids for ids in self._cut(own, text) if ids]
        if len(shares) < len(own.joints):
            raise BalmError("That text is too long or too short to be lined up with the source's thoughts.")
        return shares

    def _read_target(self, every: list[Joints]) -> None:
        bridged, written = np.array([own.bridged for own in every]), [own.written for own in every]
        outputs = self.runner.read(bridged, written, self.target)
        draws = self.runner.sample(bridged, self.target, DRAWS, [len(own.part.ids) for own in every])
        for own, output, drawn, trip in zip(every, outputs, draws, self.round_trips(written), strict=True):
            own.output, own.draws, own.round_trip = output, drawn, trip

    def _read_reference(self, every: list[Joints]) -> None:
        meant = [own.meant or [] for own in every]
        readings = self.runner.read(np.array([own.bridged for own in every]), meant, self.target)
        for own, reading, trip in zip(every, readings, self.round_trips(meant), strict=True):
            own.reference, own.swap = reading, trip

    def _read_source(self, every: list[Joints]) -> None:
        config, runner = self.runner.config, self.runner
        if config.language(self.source).decoder is None:
            return
        every = [own for own in every if len(own.part.ids) <= config.longest_scored(self.source)]
        read = [own.part.ids for own in every]
        echoes = self.trips(np.array([own.thought for own in every]), read, self.source)
        for own, echo in zip(every, echoes, strict=True):
            own.echo = echo
        if self.target in config.bridges and every:
            said = runner.bridge(np.array([own.round_trip.thought for own in every]), self.target)
            for own, trip in zip(every, self.trips(said, read, self.source), strict=True):
                own.carried_back = trip


def mean_score(hypotheses: Sequence[Hypothesis]) -> float:
    log_probs = [own for hypothesis in hypotheses for own in hypothesis.log_probs]
    return sum(log_probs) / max(1, len(log_probs))
