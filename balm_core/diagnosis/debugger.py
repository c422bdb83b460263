"""The debugger, as scripts, the command line and the window use it."""

import threading
from collections.abc import Sequence

from msgspec.structs import astuple

from balm_core import scoring
from balm_core.corpora.corpus import Progress
from balm_core.diagnosis.calibration import Calibration
from balm_core.diagnosis.cards import Cards, came_back
from balm_core.diagnosis.derived import Known, calibration_of, known_sentences
from balm_core.diagnosis.evidence import Evidence, common_words, dropped
from balm_core.diagnosis.foreign import judge_input, other_language
from balm_core.diagnosis.influence import influence
from balm_core.diagnosis.measures import measure, trip_values
from balm_core.diagnosis.missing import missing_parts
from balm_core.diagnosis.probe import BLOCK, Observation, Probe
from balm_core.diagnosis.trace import FORMAT_VERSION, Case, Influence, Origin, RoundTrip, Trace
from balm_core.diagnosis.verdict import judge_text
from balm_core.errors import BalmError
from balm_core.limits import DEFAULT_BEAM, LONGEST_TRACED, check_beam, listed
from balm_core.results import Trouble
from balm_core.runner import Runner
from balm_core.storage.manifest import Manifest
from balm_core.text.lessons import Lessons
from balm_core.threads import side_by_side

DIAGNOSING = "Diagnosing"
SHARE = 32  # cases that are worth a thread of their own


class Debugger:
    """One direction of one model. Threads may share it."""

    _calibration: Calibration
    _cards: Cards
    _known: Known | None

    def __init__(self, runner: Runner, manifest: Manifest, reverse: bool) -> None:
        config = runner.config
        source, target = config.direction(reverse)
        config.bridge(source)
        config.decoder(target)
        self.probe = Probe(runner, source)
        self._manifest, self._reverse, self._lock = manifest, reverse, threading.Lock()
        self._pieces = runner.pieces[source], runner.pieces[target]
        self._names = config.language(source).writing.name, config.language(target).writing.name

    def prepare(self, progress: Progress | None = None) -> Calibration:
        """Do all that some trace would otherwise have to wait for."""
        self._open(progress)
        other_language("", self.probe.source)
        return self._calibration

    def trace(
        self,
        cases: Sequence[Case],
        beam: int = DEFAULT_BEAM,
        progress: Progress | None = None,
        *,
        alternatives: bool = True,
    ) -> list[Trace]:
        """`progress` is called between blocks of cases, and may raise to cancel.

        Without `alternatives` the search stage lists no other sentence, which saves checking them.
        """
        _check(cases, beam)
        self._open(progress)
        origin = Origin.of(self._manifest, self._reverse, beam)

        def work(share: list[int]) -> list[Trace]:
            own = [cases[len(traces) + index] for index in share]
            return [self._trace(seen, origin) for seen in self.probe(own, beam, alternatives)]

        traces: list[Trace] = []
        # Judging holds Python's lock and probing does not, so even one GPU is kept busier by two shares.
        workers = max(2, self.probe.runner.engine.workers)
        while size := min(BLOCK, len(cases) - len(traces)):
            if progress:
                progress(DIAGNOSING, len(traces), len(cases))
            count = min(workers, -(-size // SHARE))
            traces += side_by_side(work, [list(range(first, size, count)) for first in range(count)], workers)
        return traces

    def influence(self, case: Case, beam: int = DEFAULT_BEAM) -> Influence:
        _check([case], beam)
        return influence(self.probe, self.probe.translate([case], beam, alternatives=False)[0].joints)

    def round_trip(self, text: str) -> RoundTrip:
        """For text in the target language."""
        _check([Case(text)], DEFAULT_BEAM)
        self._open(None)
        runner, language, pieces = self.probe.runner, self.probe.target, self._pieces[1]
        read = [ids for (ids,) in Lessons(runner.config, runner.pieces, language, language).alone(text)]
        if not read:
            raise BalmError("There are no words here that the model could read.")
        trips = self.probe.round_trips(read)
        echoes = self._cards.echoes("round trip", trips)
        gone = tuple(word for trip in trips for word in dropped(trip, pieces))
        worst = min((trip_values(trip, pieces) for trip in trips), key=lambda own: own["round trip"])
        tokens = self._cards.tokens([trip.reading for trip in trips])
        return RoundTrip(echoes[0], came_back(echoes, gone, "The text"), self._cards.measures(worst), tokens)

    def _open(self, progress: Progress | None) -> None:
        with self._lock:
            if not hasattr(self, "_known"):
                self._calibration = calibration_of(self.probe, self._manifest, progress)
                missing = missing_parts(self._manifest.config, self.probe.source)
                self._cards = Cards(self._names, self._pieces, self._calibration, missing)
                self._known = known_sentences(self.probe, self._manifest)

    def _evidence(self, seen: Observation) -> list[Evidence]:
        """The riskiest thought first."""
        spaces, common = dict(self._calibration.spaces), common_words(self.probe.source)
        if seen.case.meaning:
            spaces.pop("bridged unfamiliarity", None)
        evidence = (
            Evidence(
                joints,
                *self._pieces,
                self._calibration,
                measure(joints, *self._pieces, spaces),
                common,
                seen.text,
            )
            for joints in seen.joints
        )
        return sorted(evidence, key=lambda own: -own.risk)

    def _trace(self, seen: Observation, origin: Origin) -> Trace:
        case, evidence = seen.case, self._evidence(seen)
        chrf = round(scoring.chrf([seen.text], [case.reference]), 2) if case.reference.strip() else None
        risk = evidence[0].risk if evidence else 0.0
        ruling, is_foreign = judge_input(seen.layout, evidence, self.probe.source)
        if ruling is None:
            ruling, evidence = judge_text(seen, evidence, chrf)
        explanation = ruling.worded(*self._names)
        nearest = self._known.nearest(evidence[0].joints.thought) if self._known and evidence else ()
        return Trace(
            FORMAT_VERSION,
            case.source,
            case.reference,
            seen.text,
            ruling.verdict,
            explanation,
            ruling.words,
            1.0 if is_foreign else round(risk, 4),
            chrf,
            is_foreign,
            tuple(
                str(own)
                for own in seen.translation.warnings
                if not is_foreign or own.kind != Trouble.LANGUAGE
            ),
            self._cards.stages(seen, evidence, ruling.verdict, explanation, nearest),
            case,
            origin,
        )


def _check(cases: Sequence[Case], beam: int) -> None:
    check_beam(beam)
    for case in cases:
        if max(map(len, listed(astuple(case)))) > LONGEST_TRACED:
            raise BalmError(f"The debugger takes at most {LONGEST_TRACED:,} characters at a time.")
        if sum(map(bool, (case.translation, case.start, case.meaning))) > 1:
            raise BalmError("Try one thing at a time: a translation, a forced start or a meaning.")
