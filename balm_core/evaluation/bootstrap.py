"""Corpus scores, their intervals and the paired test, from counts that are taken once for each sentence.

sacreBLEU's own bootstrap holds every resample in memory at once, and wants the whole corpus in one call.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.base import Metric

from balm_core.evaluation.records import RESAMPLES, SEED, Difference, Interval
from balm_core.scoring import BLEU_METRIC, CHRF_METRIC

Numbers = NDArray[np.float64]


class Measured:
    """One metric on one model's translations, which arrive a block at a time."""

    def __init__(self, metric: Metric) -> None:
        self._metric = metric
        self._blocks: list[NDArray[np.int32]] = []
        self.value = 0.0
        self._resampled: Numbers = np.zeros(RESAMPLES)

    def add(self, outputs: Sequence[str], references: Sequence[str]) -> list[float]:
        """Returns each sentence's own score."""
        counts = self._metric._extract_corpus_statistics(outputs, [references])
        self._blocks.append(np.array(counts, np.int32))
        return list(map(self._score, counts))

    def finish(self) -> None:
        """The seed is fixed, so every model and metric gets the same resamples, which pairs them."""
        counts = np.concatenate(self._blocks, dtype=np.float64)  # [sentences, statistics]
        self.value = self._total(counts.sum(0))
        random, size = np.random.default_rng(SEED), len(counts)
        draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(RESAMPLES))
        self._resampled = np.array([self._total(times @ counts) for times in draws])

    @property
    def interval(self) -> Interval:
        return _interval(self._resampled)

    def minus(self, other: "Measured") -> Difference:
        """`p` is twice the share of resamples that the loser wins or ties, so it agrees with the interval."""
        resampled = self._resampled - other._resampled
        upsets = int(min((resampled <= 0).sum(), (resampled >= 0).sum()))
        p = min(1.0, 2 * (upsets + 1) / (RESAMPLES + 1))
        return Difference(self.value - other.value, _interval(resampled), p)

    def _total(self, counts: Numbers) -> float:
        return self._score(counts.astype(np.int64).tolist())

    def _score(self, counts: list[int]) -> float:
        return min(100.0, float(self._metric._compute_score_from_stats(counts).score))


class Scorer:
    """BLEU and chrF, with the settings that `balm_core.scoring.signatures` names."""

    def __init__(self) -> None:
        self.bleu, self.chrf = Measured(BLEU_METRIC), Measured(CHRF_METRIC)

    def add(self, outputs: Sequence[str], references: Sequence[str]) -> list[float]:
        """Returns each sentence's chrF."""
        self.bleu.add(outputs, references)
        return self.chrf.add(outputs, references)

    def finish(self) -> tuple[float, float, Interval, Interval]:
        self.bleu.finish()
        self.chrf.finish()
        return self.bleu.value, self.chrf.value, self.bleu.interval, self.chrf.interval


def _interval(resampled: Numbers) -> Interval:
    ordered, tail = np.sort(resampled), RESAMPLES // 40
    return float(ordered[tail]), float(ordered[-tail - 1])
