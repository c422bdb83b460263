"""Sorting a map's sentences into a few classes."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import regex

from balm_core.diagnosis.trace import RISKY, VERDICTS, Case
from balm_core.engines.base import Floats
from balm_core.limits import LONGEST_TRACED
from balm_core.maps.records import UNKNOWN, Colouring, Rows, Step
from balm_core.maps.sentences import Sentences, evenly
from balm_core.model import Model

CLUSTERS = 10
NAMING = 20_000  # sentences whose words name the clusters
LENGTHS = 5  # classes
RISKS = (0.1, 0.25, RISKY, 0.75)
JUDGED_AT_ONCE = 12  # few, because whatever else is asked waits for them


def by_topic(topics: Sequence[str]) -> Colouring:
    labels, classes = np.unique(topics, return_inverse=True)
    return Colouring("topic", tuple(labels.tolist()), classes.astype(np.int8))


def by_length(texts: Sequence[str]) -> Colouring:
    """Classes of about equal size."""
    words = np.array([len(text.split()) for text in texts])
    quantiles = np.quantile(words, np.arange(LENGTHS) / LENGTHS, method="higher").tolist()
    starts = sorted(set(quantiles))
    spans = ((low, high - 1) for low, high in pairwise([*starts, int(words.max()) + 1]))
    labels = (f"{low}{f'–{high}' * (high > low)} word{'s' * (high != 1)}" for low, high in spans)
    return Colouring("length", tuple(labels), (np.digitize(words, starts) - 1).astype(np.int8), True)


def by_cluster(gists: Floats, texts: Sequence[str]) -> Colouring:
    """k-means. The largest cluster comes first, and each is named by the words that set it apart."""
    from sklearn.cluster import KMeans

    rows = evenly(len(texts), NAMING)
    distinct = len(np.unique(gists[rows].round(4), axis=0))
    count = min(CLUSTERS, distinct, max(2, round(math.sqrt(len(texts) / 2))))
    found = KMeans(count, n_init=2, random_state=0).fit(gists[rows]).predict(gists)
    classes = (-np.bincount(found, minlength=count)).argsort(kind="stable").argsort()[found]
    words: list[Counter[str]] = [Counter() for _ in range(count)]
    for row in rows.tolist():
        words[classes[row]].update(set(regex.findall(r"\p{L}{2,20}", texts[row])))
    everywhere = sum(words, Counter())
    labels = (f"{number} {_telling(own, everywhere)}".strip() for number, own in enumerate(words, 1))
    return Colouring("cluster", tuple(labels), classes.astype(np.int8))


def _telling(own: Counter[str], everywhere: Counter[str]) -> str:
    """The two words that are both frequent here and rare elsewhere."""
    return ", ".join(sorted(own, key=lambda word: (-(own[word] ** 3) / everywhere[word] ** 2, word))[:2])


class Judgements:
    """The debugger's risks and verdicts, as far as they have been asked for."""

    def __init__(self, model: Model, sentences: Sentences, reverse: bool) -> None:
        self._model, self._sentences, self._reverse = model, sentences, reverse
        self.risks = np.full(len(sentences), np.nan)
        self.verdicts = np.full(len(sentences), UNKNOWN, np.int8)

    def colouring(self, scheme: str) -> Colouring:
        if scheme == "verdict":
            return Colouring(scheme, VERDICTS, self.verdicts.copy())
        labels = tuple(f"{100 * low:.0f}–{high:.0%}" for low, high in pairwise((0, *RISKS, 1)))
        classes = np.where(np.isnan(self.risks), UNKNOWN, np.digitize(self.risks, RISKS))
        return Colouring(scheme, labels, classes.astype(np.int8), True)

    def judge(self, scheme: str, beam: int, first: Rows | None) -> Iterator[Step]:
        """It goes on where it was left. After `first`, the order is shuffled, so a part is a fair sample."""
        total = len(self._sentences)
        order = np.random.default_rng(0).permutation(total)
        if first is not None:
            order = order[np.isin(order, first, invert=True).argsort(kind="stable")]
        waiting = order[self.verdicts[order] == UNKNOWN].tolist()
        done = total - len(waiting)
        yield Step("Diagnosing", done, total, found=self.colouring(scheme))
        for start in range(0, len(waiting), JUDGED_AT_ONCE):
            rows = waiting[start : start + JUDGED_AT_ONCE]
            cases = [Case(*(side[row][:LONGEST_TRACED] for side in self._sentences.sides)) for row in rows]
            traces = self._model.debugger(self._reverse).trace(cases, beam, alternatives=False)
            self.risks[rows] = [trace.risk for trace in traces]
            self.verdicts[rows] = [VERDICTS.index(trace.verdict) for trace in traces]
            done += len(rows)
            yield Step("Diagnosing", done, total, found=self.colouring(scheme))
