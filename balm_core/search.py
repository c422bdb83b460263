"""Turning thoughts into pieces: beam search, of which greedy search is the case with one beam."""

from typing import NamedTuple, Self

import numpy as np

from balm_core.config import Vocabulary
from balm_core.engines.base import Decoding, Ids


class Hypothesis(NamedTuple):
    ids: list[int]  # without control tokens
    log_probs: list[float]  # one for each id, and one for the end token if it was reached
    score: float  # their mean

    @classmethod
    def of(cls, ids: list[int], log_probs: list[float]) -> Self:
        """`log_probs` may go on past the end token."""
        log_probs = log_probs[: len(ids) + 1]
        return cls(ids, log_probs, sum(log_probs) / len(log_probs))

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
    ended = pieces == end
    history = np.zeros(
        (len(limits), limits.max(), 2), np.float32
    )  # [n * beams, step, id and log-probability]
    shortest, step = limits.min(), 0
    while len(alive):
        ids, gains = decoding.step(parents, pieces, count)
        gains = gains + banned[ids]
        banned[end] = 0  # It is only banned as the first piece.
        if np.count_nonzero(ended):
            gains[ended], ids[ended] = ending, end

        candidates = (totals.reshape(-1, 1) + gains).reshape(len(alive), -1)  # [n, beams * count]
        chosen = (-candidates).argsort(kind="stable")[:, :beam]
        if len(alive) > 1:
            chosen += np.arange(0, candidates.size, candidates.shape[1])[:, None]
        totals, chosen = candidates.take(chosen), chosen.ravel()
        parents, pieces = chosen // count, ids.take(chosen)
        history = history.take(parents, axis=0)
        history[:, step, 0], history[:, step, 1] = pieces, gains.take(chosen)
        ended, step = pieces == end, step + 1
        if step < shortest and not np.count_nonzero(ended):
            continue

        done = ended.reshape(totals.shape).all(axis=1) | (limits[alive] <= step)
        if done.any():
            leaving = done.repeat(totals.shape[1])
            for thought, row in zip(
                alive[done].repeat(totals.shape[1]), history[leaving, :step], strict=True
            ):
                written = row[:, 0].astype(int).tolist()
                hypothesis = Hypothesis.of(
                    written[: written.index(end)] if end in written else written, row[:, 1].tolist()
                )
                if hypothesis.score > -np.inf:
                    results[thought].append(hypothesis)
            alive, totals = alive[~done], totals[~done]
            parents, pieces, ended, history = (x[~leaving] for x in (parents, pieces, ended, history))
            decoding.keep(np.flatnonzero(~done))
    return [sorted(found, key=lambda h: (h.ended, h.score), reverse=True) for found in results]
