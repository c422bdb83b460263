"""The five stages of a trace, as a person reads them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal

from balm_core.diagnosis.calibration import Calibration
from balm_core.diagnosis.evidence import EXTREME, UNUSUAL, Evidence, read_words
from balm_core.diagnosis.measures import GAUGES, Values
from balm_core.diagnosis.probe import Joints, Observation, Trip, mean_score
from balm_core.diagnosis.trace import (
    Alternative,
    Carried,
    Echo,
    Measure,
    Missing,
    Neighbour,
    Stage,
    StageName,
    Token,
    Verdict,
)
from balm_core.phrases import quoted
from balm_core.search import Reading
from balm_core.text.tokenizer import Pieces

_HEADINGS: dict[StageName, tuple[str, str]] = {
    "input": ("Text", "Cuts the sentence into pieces that the model knows"),
    "encoder": ("{source} encoder", "Turns the pieces into one vector, the thought"),
    "bridge": ("Bridge", "Carries the {source} thought into {target}"),
    "decoder": ("{target} decoder", "Puts the thought into words, piece by piece"),
    "search": ("Search", "Picks one of the sentences that the decoder offers"),
}
_ECHOES = {
    "echo": "The thought, read back in {source}",
    "carried back": "The translation, carried back into {source}",
    "round trip": "The translation, through its own thought",
    "swap test": "The reference, through its own thought",
}
_NORMAL = NormalDist()


class Cards:
    """For one direction of one model."""

    def __init__(
        self,
        names: tuple[str, str],
        pieces: tuple[Pieces, Pieces],
        calibration: Calibration,
        missing: dict[StageName, tuple[Missing, ...]],
    ) -> None:
        def named(*texts: str) -> tuple[str, ...]:
            return tuple(text.format(source=names[0], target=names[1]) for text in texts)

        self.source, self.target = pieces
        self._calibration, self._missing = calibration, missing
        self._headings = {stage: named(*own) for stage, own in _HEADINGS.items()}
        self._gauges = {name: named(own.title, own.description) for name, own in GAUGES.items()}
        self._echoes = dict(zip(_ECHOES, named(*_ECHOES.values()), strict=True))

    def stages(
        self,
        seen: Observation,
        evidence: list[Evidence],
        verdict: Verdict,
        explanation: str,
        nearest: tuple[Neighbour, ...],
    ) -> dict[StageName, Stage]:
        """Sentences are of the whole text. Measures are of the first evidence, which decided the verdict."""
        measures = self.measures(evidence[0].values if evidence else {})
        drafts = _Drafts(self, seen, evidence)
        stages: dict[StageName, Stage] = {}
        for name, (finding, is_doubtful, details) in zip(
            _HEADINGS,
            (drafts.text(), drafts.encoder(nearest), drafts.bridge(), drafts.decoder(), drafts.search()),
            strict=True,
        ):
            own = tuple(measure for measure in measures if GAUGES[measure.name].stage == name)
            # After a fault, the later stages' measures are off through no fault of theirs.
            is_odd = verdict not in stages and any(measure.grade == "extreme" for measure in own)
            missing = self._missing.get(name, ())
            state: Literal["fine", "doubtful", "faulty", "unchecked"] = "fine"
            if name == verdict:
                state, finding = "faulty", finding if is_doubtful and name != "input" else explanation
            elif missing or not finding:
                state = "unchecked"
            elif is_doubtful or is_odd:
                state = "doubtful"
            finding = finding or (missing[0].message if missing else "Nothing went through this stage.")
            title, job = self._headings[name]
            stages[name] = Stage(title, job, state, finding, own, missing=missing, **details)
        return stages

    def measures(self, values: Values) -> tuple[Measure, ...]:
        strains = self._calibration.strains(values)
        return tuple(
            Measure(
                name,
                title,
                description,
                float(f"{values[name]:.4g}"),
                self._calibration.median(name),
                round(_NORMAL.cdf(strains[name]), 4),
                "extreme" if strains[name] >= EXTREME else "unusual" if strains[name] >= UNUSUAL else "usual",
            )
            for name, (title, description) in self._gauges.items()
            if name in strains
        )

    def echoes(self, name: Any, trips: Iterable[Trip | None]) -> tuple[Echo, ...]:
        """One echo of all the trips, if any was made."""
        pieces = self.source if name in ("echo", "carried back") else self.target
        texts = [(pieces.join(own.reading.ids), pieces.join(own.returned)) for own in trips if own]
        sides = [" ".join(map(str.strip, side)) for side in zip(*texts, strict=True)]
        return (Echo(name, self._echoes[name], *sides),) if texts else ()

    def tokens(self, readings: Sequence[Reading]) -> tuple[Token, ...]:
        tokens: list[Token] = []
        end, alone = self.target.vocabulary.end, self.target.spell_alone
        for reading in readings:
            texts = [*self.target.spell(reading.ids), ""]
            texts[0] = " " + texts[0].lstrip()
            lists = reading.log_probs.tolist(), reading.best.tolist(), reading.best_log_probs.tolist()
            for text, piece, own, best, theirs in zip(texts, [*reading.ids, end], *lists, strict=True):
                others = [(alone(i), _rounded(p)) for i, p in zip(best, theirs, strict=True) if i != piece]
                tokens.append(Token(text, _rounded(own), tuple(others[: len(best) - 1])))
        return tuple(tokens)


Draft = tuple[str, bool, dict[str, Any]]  # a finding (empty if unchecked), whether it is bad, and the details


@dataclass(frozen=True)
class _Drafts:
    cards: Cards
    seen: Observation
    evidence: list[Evidence]

    def text(self) -> Draft:
        words = tuple(word for part in self.seen.layout.read for word in read_words(part, self.cards.source))
        spans = (own for part in self.seen.layout.parts for own in part.protected.placeholders)
        carried = tuple(Carried(own.original, own.stand_in, own.unknown) for own in spans)
        unknown, shattered = (
            [own.text for own in carried if own.unknown],
            self._all(lambda own: own.shattered),
        )
        finding = "Every word is made of familiar pieces." if words else "There are no words to translate."
        if unknown:
            finding = f"The model has no pieces for {quoted(unknown)}."
        elif names := self.seen.layout.names:
            finding = f"The model lost a word, and read the text again with a stand-in for {quoted(names)}."
        elif shattered:
            finding = f"The model knows {quoted(shattered)} only in fragments."
        if len(self.seen.joints) > 1:
            finding += f" The text becomes {len(self.seen.joints)} thoughts."
        lost = self._all(lambda own: own.lost)
        return finding, bool(unknown or set(shattered) & set(lost)), {"words": words, "carried": carried}

    def encoder(self, nearest: tuple[Neighbour, ...]) -> Draft:
        echoes = self._echoes("echo", lambda own: own.echo)
        unechoed = self._all(lambda own: own.unechoed)
        return (
            came_back(echoes, unechoed, "The input"),
            bool(unechoed),
            {"echoes": echoes, "neighbours": nearest},
        )

    def bridge(self) -> Draft:
        echoes, lost = (
            self._echoes("carried back", lambda own: own.carried_back),
            self._all(lambda own: own.lost),
        )
        finding = "No word is lost when the translation is carried back." * bool(echoes)
        if lost:
            finding = f"{quoted(lost)} cannot be had back from the translation."
        if self.seen.case.meaning:
            finding, lost = "", ()
        # What the encoder has lost is not the bridge's to carry.
        return finding, bool(set(lost) - set(self._all(lambda own: own.unechoed))), {"echoes": echoes}

    def decoder(self) -> Draft:
        trip, swap = (
            self._echoes("round trip", lambda own: own.round_trip),
            self._echoes("swap test", lambda own: own.swap),
        )
        gone = self._all(lambda own: own.unrepeated)
        finding = came_back(swap or trip, gone, "The reference" if swap else "The translation")
        tokens = self.cards.tokens([own.output for own in self.seen.joints])
        return finding, bool(gone), {"echoes": trip + swap, "tokens": tokens}

    def search(self) -> Draft:
        seen = self.seen
        if not seen.joints:
            return "", False, {}
        output = Alternative(
            seen.text, round(mean_score([own.output.hypothesis for own in seen.joints]), 4), "output"
        )
        beam = [
            Alternative(text, round(score, 4), "beam") for text, score in seen.candidates if text != seen.text
        ]
        finding = "The beam holds no other sentence."
        if beam:
            is_best = all(own.score <= output.score for own in beam)
            finding = (
                "No other sentence in the beam scores higher."
                if is_best
                else "Another sentence in the beam scores higher."
            )
        readings = [own.reference.hypothesis for own in seen.joints if own.reference]
        wins = False
        if len(readings) == len(seen.joints) and seen.case.reference.split() != seen.text.split():
            beam = [own for own in beam if own.text != seen.case.reference]
            beam.append(Alternative(seen.case.reference, round(mean_score(readings), 4), "reference"))
            wins = beam[-1].score > output.score
            finding = f"The model rates the reference {'above' if wins else 'below'} its output."
        return finding, wins, {"alternatives": tuple(sorted([output, *beam], key=lambda own: -own.score))}

    def _all(self, words: Callable[[Evidence], tuple[str, ...]]) -> tuple[str, ...]:
        return tuple(word for own in self.evidence for word in words(own))

    def _echoes(self, name: str, trip: Callable[[Joints], Trip | None]) -> tuple[Echo, ...]:
        return self.cards.echoes(name, map(trip, self.seen.joints))


def came_back(echoes: tuple[Echo, ...], gone: tuple[str, ...], what: str) -> str:
    if not echoes:
        return ""
    how = (
        f"without {quoted(gone)}"
        if gone
        else "whole"
        if echoes[0].sent == echoes[0].returned
        else "nearly whole"
    )
    return f"{what} comes back from its thought {how}."


def _rounded(log_prob: float) -> float:
    return round(math.exp(log_prob), 4)
