"""An evaluation's findings in plain words, the same on the command line, in the window and in a report."""

from balm_core.diagnosis.trace import Verdict
from balm_core.evaluation.records import (
    FEWEST_TO_TRUST,
    RESAMPLES,
    SEED,
    SIGNIFICANT,
    Difference,
    Evaluation,
    Interval,
)
from balm_core.phrases import counted

INTERVALS = f"95% intervals, from {RESAMPLES:,} bootstrap resamples with seed {SEED}."
BLAME = (
    "An error is a sentence with a stage at fault, and each stage's figure is its share of the errors. "
    "Inconclusive sentences, which may be valid paraphrases, are counted apart. "
    "The rarer a word, the more pieces the model cuts it into."
)


def signed(value: float) -> str:
    return f"{value:+.1f}".replace("-", "−") if round(value, 1) else "0.0"


def span(interval: Interval) -> str:
    return f"{interval[0]:.1f} to {interval[1]:.1f}"


def tested(difference: Difference) -> str:
    low, high = map(signed, difference.interval)
    return f"{low} to {high}, p = {difference.p:.3f}"


def marked(verdict: Verdict | None) -> str:
    """With a sign, so that no colour is needed."""
    return f"{ {'ok': '✓', 'inconclusive': '?'}.get(verdict, '✕') } {verdict}" if verdict else ""


def subject(evaluation: Evaluation) -> str:
    origin, corpora = evaluation.origin, ", ".join(own.name for own in evaluation.corpora)
    return (
        f"{evaluation.model} on {corpora}: {counted(evaluation.pairs, 'pair')}, {' to '.join(origin.names)}, "
        f"beam {origin.beam}, {evaluation.precision} on {evaluation.device}"
    )


def blamed(evaluation: Evaluation) -> str:
    if not evaluation.groups:
        return "No sentence has been diagnosed."
    overall = evaluation.groups[0]
    whole = counted(overall.sentences, "sentence")
    if overall.sentences < evaluation.pairs:
        whole = f"the {whole} diagnosed, out of {evaluation.pairs:,}"
    text = (
        f"Of {whole}: {overall.verdicts['ok']:,} ok, {overall.errors:,} with a stage at fault, "
        f"{overall.verdicts['inconclusive']:,} inconclusive."
    )
    if not (stages := overall.culprits):
        return text
    share = f"{overall.shares[stages[0]]:.0%}{' each' * (len(stages) > 1)}"
    names = " and the ".join(filter(None, (", the ".join(stages[:-1]), stages[-1])))
    return f"{text} The most errors come from the {names} ({share})."


def compared(evaluation: Evaluation) -> str:
    other = evaluation.against
    if other is None:
        return ""
    differences = {"BLEU": other.bleu_difference, "chrF": other.chrf_difference}
    if not (other.wins or other.losses or other.bleu_difference.value):
        return "The two models score the same on every sentence."
    winners = {
        metric: evaluation.model if own.value > 0 else other.model
        for metric, own in differences.items()
        if own.p < SIGNIFICANT
    }
    if evaluation.pairs < FEWEST_TO_TRUST:
        text = "There are too few pairs to tell which model is better."
    elif not winners:
        text = "Neither model is clearly better: differences of this size could be chance."
    elif len(set(winners.values())) > 1:
        text = f"The measures disagree: BLEU prefers {winners['BLEU']}, and chrF {winners['chrF']}."
    elif len(winners) > 1:
        text = f"{winners['BLEU']} is better, by more than chance would explain."
    else:
        [(metric, winner)], [unsure] = winners.items(), differences.keys() - winners.keys()
        text = f"{winner} is better in {metric}, but the difference in {unsure} could be chance."
    return (
        f"{text} By chrF, {evaluation.model} wins {counted(other.wins, 'sentence')}, {other.model} wins "
        f"{other.losses:,}, and they tie on {evaluation.pairs - other.wins - other.losses:,}."
    )
