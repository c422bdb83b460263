"""From one thought's evidence to a verdict, in words. The thresholds were set on validation data."""

from typing import NamedTuple

from balm_core.diagnosis.evidence import EXTREME, UNUSUAL, Evidence
from balm_core.diagnosis.probe import Observation
from balm_core.diagnosis.trace import RISKY, StageName, Verdict
from balm_core.results import Trouble
from balm_core.text.checks.base import quoted
from balm_core.text.patterns import TERM

SAFE = 0.25  # the risk below which nothing speaks against a translation
CLOSE = 80  # chrF from which a translation is as good as its reference
FLAWS = (Trouble.NUMBER, Trouble.LOOP)


class Ruling(NamedTuple):
    verdict: Verdict
    explanation: str  # It names the two languages as {source} and {target}, and `words` as {words}.
    words: tuple[str, ...] = ()

    def worded(self, source: str, target: str) -> str:
        return self.explanation.format(source=source, target=target, words=quoted(self.words))


def judge_text(
    seen: Observation, evidence: list[Evidence], chrf: float | None
) -> tuple[Ruling, list[Evidence]]:
    """The gravest of its thoughts' rulings, and the evidence with that thought's first."""
    if not evidence:
        return Ruling("ok", "There are no words here, so the model was not used."), evidence
    if (
        TERM.findall(seen.text.casefold()) == TERM.findall(seen.case.reference.casefold())
        and chrf is not None
    ):
        return Ruling("ok", "The translation has the words of the reference."), evidence
    is_flawed = any(flag.kind in FLAWS for flag in seen.translation.warnings)
    rulings = [(judge(own, chrf, is_flawed and own is evidence[0]), own) for own in evidence]
    rulings.sort(key=lambda pair: (pair[0].verdict == "ok", pair[0].verdict == "inconclusive"))
    return rulings[0][0], [own for _, own in rulings]


def judge(evidence: Evidence, chrf: float | None, is_flawed: bool) -> Ruling:
    """`is_flawed`: the text pipeline saw a wrong number, a loop or the like."""
    if not evidence.strains:
        return Ruling("inconclusive", "This model is not calibrated, so nothing says what is usual for it.")
    is_close = chrf is not None and chrf >= CLOSE
    is_wrong = is_flawed or (not is_close and (evidence.risk >= RISKY or bool(evidence.lost)))
    is_doubtful = is_wrong or (not is_close and (chrf is not None or evidence.risk >= SAFE))
    if ruling := _out_of_order(evidence, UNUSUAL if is_doubtful else EXTREME):
        return ruling
    if is_wrong and (ruling := _where_lost(evidence)):
        return ruling
    if is_doubtful:
        return _undecided(evidence, is_wrong)
    if is_close:
        return Ruling("ok", "The translation is close to the reference, and no stage lost anything.")
    return Ruling("ok", "No stage shows a sign of trouble.")


def _out_of_order(evidence: Evidence, threshold: float) -> Ruling | None:
    """A stage that behaves unlike itself on the whole sentence, and not just on a hard word."""
    strange = evidence.strain("unfamiliarity")
    strains: dict[StageName, float] = {
        "encoder": strange,
        # A strange thought is as strange on the other side, through no fault of the bridge.
        "bridge": evidence.strain("bridged unfamiliarity") - max(0.0, strange),
        "decoder": evidence.strain("firmness"),
    }
    stage = max(strains, key=strains.__getitem__)
    if strains[stage] < threshold:
        return None
    what = {
        "encoder": "The encoder made a thought unlike those that this model knows",
        "bridge": "The {source} thought is an ordinary one, but the bridge made a strange one of it",
        "decoder": "The decoder falters even when it has only to repeat a sentence from its own thought",
    }[stage]
    for words, ending in (
        (evidence.unechoed if stage == "encoder" else (), "; {words} cannot be read back from it."),
        (evidence.lost, "; {words} got lost."),
        (evidence.lacking, "; the translation lacks {words}."),
        (evidence.shaky, "; the least certain word is {words}."),
    ):
        if words:
            return Ruling(stage, what + ending, words)
    return Ruling(stage, what + ".")


def _where_lost(evidence: Evidence) -> Ruling | None:
    """The first stage after which the words are gone."""
    joints = evidence.joints
    # Two decoders must fail on the thought, or the fault could be the source language's decoder's.
    if words := tuple(word for word in evidence.unechoed if word in evidence.lost):
        message = "The encoder lost {words}: neither the {source} echo nor the translation has it."
        return Ruling("encoder", message, words)
    if evidence.reference_wins:
        message = "The model rates the reference above its own output, so search missed it"
        return Ruling("search", message + (" and {words}." if evidence.lacking else "."), evidence.lacking)
    if words := tuple(word for word in evidence.lacking if word in evidence.unrepeated):
        message = "The {target} side cannot say {words}, even from the reference's own thought."
        return Ruling("decoder", message, words)
    if (
        joints.echo
        and evidence.lost
        and evidence.strain("swap test" if joints.swap else "round trip") < UNUSUAL
    ):
        can = "can say the reference" if joints.swap else "works as usual"
        message = (
            f"The bridge lost {{words}}: the {{source}} thought holds it, and the {{target}} side {can}."
        )
        return Ruling("bridge", message, evidence.lost)
    return None


def _undecided(evidence: Evidence, is_wrong: bool) -> Ruling:
    if evidence.lost:
        return Ruling(
            "inconclusive", "{words} got lost, but the checks do not agree on where.", evidence.lost
        )
    if evidence.unechoed:
        message = "The {source} echo lacks {words}, but that may be the fault of the {source} decoder alone."
        return Ruling("inconclusive", message, evidence.unechoed)
    if evidence.joints.swap and not is_wrong:
        message = (
            "The translation differs from the reference, but no stage lost anything: it may be a paraphrase."
        )
        return Ruling("inconclusive", message)
    message = "The model is unsure, most of all of {words}, but no stage can be shown to have lost anything."
    return Ruling("inconclusive", message, evidence.shaky)
