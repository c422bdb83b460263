"""Turning thoughts into pieces: beam search, of which greedy search is the case with one beam."""

from typing import NamedTuple

import numpy as np

from balm_core.config import Vocabulary
from balm_core.engines.base import Decoding, Ids


class Hypothesis(NamedTuple):
    ids: list[int]  # without control tokens
    log_probs: list[float]  # one for each id, and one for the end token if it was reached
    score: float  # their mean

    @property
    def ended(self) -> bool:
        return len(self.log_probs) > len(self.ids)


def beam_search(decoding: Decoding, vocabulary: Vocabulary, limits: Ids, beam: int) -> list[list[Hypothesis]]:
    """Up to `beam` hypotheses for each thought, best first, of at least 1 and at most `limits` pieces.

    A hypothesis that has ended keeps its place in the beam for as long as its probability earns it. A
    thought leaves the batch when all of its hypotheses have ended.
    """
    end = vocabulary.end
    banned = np.zeros(vocabulary.size, np.float32)
    banned[[vocabulary.start, vocabulary.pad, vocabulary.unknown, end]] = -np.inf
    count = min(beam + 4, vocabulary.size)  # Enough choices, even if each banned piece is among them.
    ending = np.full(count, -np.inf, np.float32)  # An ended hypothesis goes on in one way, for free.
    ending[0] = 0

    results: list[list[Hypothesis]] = [[] for _ in limits]
    alive = np.arange(len(limits))  # [n]: the thoughts still in the batch
    totals = np.zeros((len(limits), 1), np.float32)  # [n, beams]
    parents = alive  # [n * beams]
    pieces = np.full(len(limits), vocabulary.start)  # [n * beams]
    history = np.zeros((len(limits), 0), np.int64)  # [n * beams, steps]
    log_probs = np.zeros((len(limits), 0), np.float32)  # [n * beams, steps]
    while len(alive):
        ids, gains, _ = decoding.step(parents, pieces, pieces, count)
        gains = gains + banned[ids]
        banned[end] = 0  # It is only banned as the first piece.
        ended = pieces == end
        gains[ended], ids[ended] = ending, end

        candidates = (totals.reshape(-1, 1) + gains).reshape(len(alive), -1)  # [n, beams * count]
        chosen = np.argsort(-candidates, axis=1, kind="stable")[:, :beam]
        chosen += np.arange(0, candidates.size, candidates.shape[1])[:, None]
        totals, chosen = candidates.take(chosen), chosen.ravel()
        parents, pieces = chosen // count, ids.take(chosen)
        history = np.column_stack([history[parents], pieces])
        log_probs = np.column_stack([log_probs[parents], gains.take(chosen)])

        done = (pieces == end).reshape(totals.shape).all(axis=1) | (limits[alive] <= history.shape[1])
        if done.any():
            leaving = done.repeat(totals.shape[1])
            found = map(
                _hypothesis, history[leaving].tolist(), log_probs[leaving].tolist(), [end] * len(leaving)
            )
            for thought, hypothesis in zip(alive[done].repeat(totals.shape[1]).tolist(), found, strict=True):
                if hypothesis.score > -np.inf:
                    results[thought].append(hypothesis)
            alive, totals = alive[~done], totals[~done]
            parents, pieces, history, log_probs = (x[~leaving] for x in (parents, pieces, history, log_probs))
            decoding.keep(np.flatnonzero(~done))
    return [sorted(found, key=lambda h: (h.ended, h.score), reverse=True) for found in results]


def _hypothesis(ids: list[int], log_probs: list[float], end: int) -> Hypothesis:
    length = ids.index(end) if ids[-1] == end else len(ids)
    log_probs = log_probs[: length + 1]
    return Hypothesis(ids[:length], log_probs, sum(log_probs) / len(log_probs))


def force(decoding: Decoding, vocabulary: Vocabulary, sentences: list[list[int]]) -> list[Hypothesis]:
    """How likely the decoder finds one given sentence for each thought, piece by piece."""
    steps = max(map(len, sentences)) + 1
    ids = np.array([[vocabulary.start, *s, *[vocabulary.end] * (steps - len(s))] for s in sentences]).T.copy()
    rows = np.arange(len(sentences))
    log_probs = np.column_stack(
        [decoding.step(rows, ids[i], ids[i + 1], 1).wanted_log_probs for i in range(steps)]
    )
    return list(map(_hypothesis, ids[1:].T.tolist(), log_probs.tolist(), [vocabulary.end] * len(rows)))
