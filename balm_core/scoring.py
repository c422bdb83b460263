"""Cased, detokenised sacreBLEU and chrF, with their default settings."""

from collections.abc import Sequence
from functools import cache

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

BLEU_METRIC, CHRF_METRIC = BLEU(force=True), CHRF()


def bleu(outputs: Sequence[str], references: Sequence[str]) -> float:
    return BLEU_METRIC.corpus_score(outputs, [references]).score


def chrf(outputs: Sequence[str], references: Sequence[str]) -> float:
    return CHRF_METRIC.corpus_score(outputs, [references]).score


@cache
def signatures() -> tuple[str, ...]:
    for metric in (BLEU_METRIC, CHRF_METRIC):
        metric.corpus_score([""], [[""]])  # A signature counts the references, so it needs to have seen one.
    return f"BLEU|{BLEU_METRIC.get_signature()}", f"chrF|{CHRF_METRIC.get_signature()}"
