"""From one thought's evidence to a verdict, in words. The thresholds were set on validation data."""

from typing import NamedTuple

from balm_core.diagnosis.evidence import UNUSUAL, Evidence
from balm_core.diagnosis.probe import Observation
from balm_core.diagnosis.trace import StageName, Verdict
from balm_core.phrases import quoted
from balm_core.results import Trouble
from balm_core.text.patterns import TERM

SAFE, LIKELY = 0.3, 0.4  # risks: below the first a translation passes, from the second a lost word convicts
CLOSE = 80  # chrF from which a translation is as good as its reference
ODD, GLARING = 3.0, 4.0  # strains from which a whole stage is out of order: given a doubt, and in any case
SURE = 0.0  # the strain of the confidence below which a strange thought has done no harm
FLAWS = (Trouble.NUMBER, Trouble.LOOP, Trouble.LOST)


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
    rulings = [(judge(own, chrf, is_flawed and own is evidence[0], seen.is_altered), own) for own in evidence]
    rulings.sort(key=lambda pair: (pair[0].verdict == "ok", pair[0].verdict == "inconclusive"))
    return _given_names(rulings[0][0], seen), [own for _, own in rulings]


def _given_names(ruling: Ruling, seen: Observation) -> Ruling:
    """The checks see only a stand-in where a lost word was taken for a name, and that may be the fault."""
    reference = seen.case.reference.strip()
    words = tuple(own for own in seen.layout.names if own.removesuffix("s") not in reference)
    if words and reference and ruling.verdict in ("ok", "inconclusive"):
        message = "The model lost {words}. Names are then copied, but here the reference has other words."
        return Ruling("inconclusive", message, words)
    if words and ruling.verdict == "ok":
        return Ruling("ok", "The translation is probably right, if it was right to copy {words}.", words)
    return ruling


def judge(evidence: Evidence, chrf: float | None, is_flawed: bool, is_altered: bool) -> Ruling:
    """`is_flawed`: the text pipeline warns of one of FLAWS. `is_altered`: it is an experiment."""
    if not evidence.strains:
        return Ruling("inconclusive", "This model is not calibrated, so nothing says what is usual for it.")
    stage, strain = _most_strained(evidence)
    # A correction is learnt by way of an unusual thought, which the decoder is sure of all the same.
    is_settled = evidence.strain("confidence") < SURE and (chrf is None or chrf >= CLOSE)
    if strain >= GLARING and not is_settled:
        return _out_of_order(evidence, stage)
    is_wrong = is_flawed or _has_lost_words(evidence, chrf)
    is_doubtful = is_wrong or (evidence.risk >= SAFE if chrf is None else chrf < CLOSE)
    if is_doubtful and evidence.is_feeble and (stage == "decoder" or strain < ODD):
        return _out_of_order(evidence, "decoder")
    if is_doubtful and evidence.reference_wins and not is_altered:
        message = "The model rates the reference above its own output, so search missed the better sentence"
        return Ruling("search", message + (", with {words}." if evidence.lacking else "."), evidence.lacking)
    if is_wrong and is_altered and evidence.lost:
        message = "{words} cannot be had back from this translation, which the model did not choose itself."
        return Ruling("inconclusive", message, evidence.lost)
    if is_wrong and (ruling := _where_lost(evidence)):
        return ruling
    if is_doubtful:
        return _out_of_order(evidence, stage) if strain >= ODD else _undecided(evidence, is_wrong)
    if chrf is not None:
        return Ruling("ok", "The translation is close to the reference.")
    return Ruling("ok", "The translation is probably right: nothing clearly speaks against it.")


def _has_lost_words(evidence: Evidence, chrf: float | None) -> bool:
    """A synonym does not come back either, so a lost word needs a second sign."""
    if not evidence.lost:
        return bool(not evidence.joints.carried_back and evidence.unreached and evidence.risk >= LIKELY)
    if chrf is not None:
        return bool(evidence.unreached) or (chrf < CLOSE and evidence.risk >= LIKELY)
    return evidence.risk >= (SAFE / 2 if evidence.gone else LIKELY)


def _most_strained(evidence: Evidence) -> tuple[StageName, float]:
    """A sentence that is hard in itself strains each side alike. What counts is the strain beyond that."""
    strange, hard = (max(0.0, evidence.strain(name) - 1) for name in ("unfamiliarity", "echo firmness"))
    strains: dict[StageName, float] = {
        "encoder": evidence.strain("unfamiliarity"),
        "bridge": evidence.strain("bridged unfamiliarity") - strange,
        "decoder": evidence.strain("firmness") - hard,
    }
    # What a broken stage hands on strains the later ones too, so the first that is glaring wins.
    return max(strains.items(), key=lambda pair: min(pair[1], GLARING))


def _out_of_order(evidence: Evidence, stage: StageName) -> Ruling:
    """A stage that behaves unlike itself on the whole sentence, and not just on a hard word."""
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
    """The first stage that accounts for the lost words."""
    joints = evidence.joints
    # Two decoders must fail on the thought, or the fault could be the source language's decoder's.
    if words := _explained(evidence.lost, evidence.unechoed):
        message = "The encoder lost {words}: missing from the {source} echo, and from the translation."
        return Ruling("encoder", message, words)
    if words := _explained(evidence.unreached, evidence.unsaid):
        message = "The decoder cannot say {words}, even when it is given the reference's own thought."
        return Ruling("decoder", message, words)
    # The bridge is blamed because nothing else is, so the loss itself must be beyond doubt.
    is_sure = evidence.unreached if joints.swap else evidence.far_lost
    words = tuple(word for word in evidence.lost if word not in evidence.unechoed)
    if words and is_sure and evidence.strain("swap test" if joints.swap else "round trip") < UNUSUAL:
        cleared = "can say the reference" if joints.swap else "works as usual"
        message = "The bridge lost {words}: the {source} echo is right there, and the {target} side "
        return Ruling("bridge", f"{message}{cleared}.", words)
    return None


def _explained(lost: tuple[str, ...], failed: tuple[str, ...]) -> tuple[str, ...]:
    """The lost words that a stage fails on, if they are the worst one or at least half."""
    words = tuple(word for word in lost if word in failed)
    return words if words[:1] == lost[:1] or 2 * len(words) >= len(lost) else ()


def _undecided(evidence: Evidence, is_wrong: bool) -> Ruling:
    if is_wrong and evidence.gone:
        return Ruling(
            "inconclusive", "{words} got lost, but the checks do not agree on where.", evidence.gone
        )
    maybe = "{words} cannot be had back from the translation, which may be an error or a paraphrase."
    if evidence.lost:
        return Ruling("inconclusive", maybe, evidence.lost)
    if evidence.unechoed:
        message = "The {source} echo lacks {words}, but that may be the fault of the {source} decoder alone."
        return Ruling("inconclusive", message, evidence.unechoed)
    if evidence.joints.swap and not is_wrong:
        message = "The translation differs from the reference, but no stage is seen to lose anything"
        return Ruling("inconclusive", message + ": it may be a paraphrase.")
    if evidence.reworded:
        return Ruling("inconclusive", maybe, evidence.reworded)
    message = "No stage is seen to lose anything, but the model is unsure"
    return Ruling(
        "inconclusive", message + (", most of all of {words}." if evidence.shaky else "."), evidence.shaky
    )
