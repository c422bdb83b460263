"""Cased, detokenised sacreBLEU and chrF, with their default settings."""

from collections.abc import Sequence
from functools import cache

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

_BLEU, _CHRF = BLEU(force=True), CHRF()


def bleu(outputs: Sequence[str], references: Sequence[str]) -> float:
    return _BLEU.corpus_score(outputs, [references]).score


def chrf(outputs: Sequence[str], references: Sequence[str]) -> float:
    return _CHRF.corpus_score(outputs, [references]).score


@cache
def signatures() -> tuple[str, ...]:
    for metric in (_BLEU, _CHRF):
        metric.corpus_score([""], [[""]])  # A signature counts the references, so it needs to have seen one.
    return f"BLEU|{_BLEU.get_signature()}", f"chrF|{_CHRF.get_signature()}"
