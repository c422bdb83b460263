"""Turning thoughts into pieces: beam search, of which greedy search is the case with one beam; sampling."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from balm_core.config import Vocabulary
from balm_core.engines.base import Decoding, Floats, Ids

PATIENCE = 8  # steps over which a hypothesis is given less and less room behind the leader
FAR = 10_000  # in log-probability
SAMPLED_FROM = 12  # Beyond the likeliest pieces lies mostly what label smoothing put there.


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


class Reading(NamedTuple):
    """What a decoder makes of a given sentence, place by place. The last place is the end token's."""

    ids: list[int]
    log_probs: Floats  # [places]
    best: Ids  # [places, few]: the likeliest pieces
    best_log_probs: Floats

    @property
    def hypothesis(self) -> Hypothesis:
        return Hypothesis.of(self.ids, self.log_probs.tolist())

    @property
    def is_greedy(self) -> bool:
        """Whether greedy search would write exactly this."""
        return bool((self.log_probs >= self.best_log_probs[:, 0]).all())


class _Field:
    """Which hypotheses still contend for the first place, and which are kept at all.

    One that parted from the leader's way long ago, and has not caught up since, seldom does. So the lead that
    puts it out of contention shrinks with each step. A wide search keeps it, behind all the contenders,
    whose course it therefore never changes.
    """

    def __init__(self, thoughts: int, beam: int, is_wide: bool) -> None:
        self._margin = 2 + beam / 2  # in log-probability: with four beams, 55 times less likely than the best
        self._is_wide = is_wide
        # By the steps since a hypothesis was the leader. The last entry is for one that is out.
        self._leads = np.append(self._margin * np.arange(PATIENCE, 0, -1) / (2 * PATIENCE), -np.inf)
        self.behind = np.zeros((thoughts, 1), np.int64)  # [n, seats]: an index of `_leads`

    def choose(self, candidates: Floats, live: NDArray[np.bool_], beam: int) -> tuple[Ids, Floats]:
        """Of `candidates` [n, seats, count], the flat indices and totals [n, beam] of those seated."""
        is_out = self.behind == PATIENCE
        best = candidates.max(axis=(1, 2), keepdims=True, where=~is_out[..., None], initial=-np.inf)
        # One that has ended costs nothing more, so it keeps the whole margin.
        leads = np.where(live.reshape(is_out.shape) | is_out, self._leads[self.behind], self._margin)
        are_out = candidates < best - leads[..., None]
        chosen = _first(np.where(are_out, candidates - FAR, candidates), beam)
        totals, are_out = candidates.take(chosen), are_out.take(chosen)
        self.behind = np.minimum(self.behind.take(chosen // candidates.shape[2]) + 1, PATIENCE - 1)
        self.behind[:, 0], self.behind[are_out] = 0, PATIENCE
        totals[totals < best[:, 0] - self._margin if self._is_wide else are_out] = -np.inf
        return chosen, totals


def beam_search(
    decoding: Decoding, vocabulary: Vocabulary, limits: Ids, beam: int, after: Sequence[int] = (),
    is_wide: bool = True,
) -> list[list[Hypothesis]]:  # fmt: skip
    """Up to `beam` hypotheses for each thought, best first, of at least 1 and at most `limits` pieces.

    Each thought has `beam` seats. A hypothesis that has ended keeps its seat for as long as its
    probability earns it, and one that falls far behind the best loses it. Only the others are rows of the
    decoder, and a thought leaves the batch when it has none.

    A search that is not wide is faster, and finds the same first hypotheses but fewer after them.
    With `after`, the hypotheses are what follows those pieces, which may be nothing.
    """
    end, banned = vocabulary.end, _banned(vocabulary)
    count = min(beam + 4, vocabulary.size)  # Enough choices, even if each banned piece is among them.
    ending = np.full(count, -np.inf, np.float32)  # An ended hypothesis goes on in one way, for free.
    ending[0] = 0

    results: list[list[tuple[bool, Hypothesis]]] = [[] for _ in limits]
    field = _Field(len(limits), beam, is_wide)
    alive: Ids = np.arange(len(limits))  # [n]: the thoughts still in the batch
    totals: Floats = np.zeros((len(limits), 1), np.float32)  # [n, seats]; minus infinity for an empty seat
    # These have an entry for each seat, thought after thought.
    parents, pieces = alive, np.full(len(limits), vocabulary.start)
    for piece in after:
        decoding.step(parents, pieces, alive, alive[:, None], count)
        pieces, banned[end] = np.full(len(limits), piece), 0
    history = np.zeros((len(limits), limits.max(), 2), np.float32)  # each step's id and log-probability
    live = pieces != end
    shortest, step = limits.min(), 0
    while len(alive):
        seats = live.nonzero()[0]
        is_full = len(seats) == len(live)
        # A seat without a row borrows one, and is not listened to.
        rows = seats if is_full else np.maximum(live.cumsum() - 1, 0)
        ids, gains = decoding.step(parents[seats], pieces[seats], seats, rows.reshape(totals.shape), count)
        gains = gains + banned[ids]
        banned[end] = 0  # It is only banned as the first piece.
        if not is_full:
            ids, gains = np.where(live[:, None], ids[rows], end), np.where(live[:, None], gains[rows], ending)

        if beam == 1:
            chosen = gains.argmax(axis=1) + seats * count
            parents, pieces = rows, ids.take(chosen)
        else:
            chosen, totals = field.choose(totals[..., None] + gains.reshape(*totals.shape, count), live, beam)
            origins, pieces = (
                chosen.ravel() // count,
                np.where(totals > -np.inf, ids.take(chosen), end).ravel(),
            )
            parents, history = rows[origins], history.take(origins, axis=0)
        history[:, step, 0], history[:, step, 1] = pieces, gains.take(chosen.ravel())
        live, step = pieces != end, step + 1
        if step < shortest and np.count_nonzero(live) == len(live):
            continue

        staying = live.reshape(totals.shape).any(axis=1) & (limits[alive] > step)
        if not staying.all():
            for index, seat in np.argwhere(~staying[:, None] & (totals > -np.inf)).tolist():
                found = _hypothesis(history[index * totals.shape[1] + seat, :step], end)
                results[alive[index]].append((field.behind[index, seat] < PATIENCE, found))
            kept = staying.repeat(totals.shape[1])
            parents, pieces, live, history = parents[kept], pieces[kept], live[kept], history[kept]
            alive, totals, field.behind = alive[staying], totals[staying], field.behind[staying]
            decoding.keep(staying.nonzero()[0])
    ranked = (
        sorted(own, key=lambda one: (one[0], one[1].ended, one[1].score), reverse=True) for own in results
    )
    return [[hypothesis for _, hypothesis in own] for own in ranked]


def _first(scores: Floats, count: int) -> Ids:
    """For each thought, the flat indices of its best scores."""
    rows = scores.reshape(len(scores), -1)
    return (-rows).argsort(kind="stable")[:, :count] + np.arange(0, rows.size, rows.shape[1])[:, None]


def sample(decoding: Decoding, vocabulary: Vocabulary, limits: Ids, count: int) -> list[list[list[int]]]:
    """`count` sentences for each thought, drawn piece by piece from the likeliest few.

    Every thought gets the same random numbers, so its sentences do not depend on the batch. Draws share a
    row of the decoder for as long as they agree.
    """
    end, banned, width = vocabulary.end, _banned(vocabulary), min(SAMPLED_FROM, vocabulary.size)
    random = np.random.default_rng(0)
    parents, pieces = np.arange(len(limits)), np.full(len(limits), vocabulary.start)
    seats, rows = parents * count, parents[:, None].repeat(count, axis=1)
    drawn = np.full((*rows.shape, limits.max() + 1), end)  # [n, count, steps]
    live, step = np.ones(rows.shape, np.bool_), 0
    while len(seats):
        ids, gains = decoding.step(parents, pieces, seats, rows, width)
        # The draws are spread evenly over the probabilities, which steadies any mean over them.
        points = (random.permutation(count) + 0.5) / count
        shares = np.exp(gains + banned[ids]).cumsum(axis=1)[rows]  # [n, count, width]
        ranks = (shares < points[:, None] * shares[..., -1:]).sum(axis=2)
        drawn[..., step] = np.where(live, ids[rows, ranks], end)
        banned[end], step = 0, step + 1
        live &= (drawn[..., step - 1] != end) & (step < limits[:, None])
        choices, first, inverse = np.unique((rows * width + ranks)[live], True, True)
        parents, pieces, seats = choices // width, ids.take(choices), np.flatnonzero(live)[first]
        rows = np.zeros_like(rows)
        rows[live] = inverse
    return [[own[: own.index(end)] for own in draws] for draws in drawn.tolist()]


def _banned(vocabulary: Vocabulary) -> Floats:
    """What to add to each piece's log-probability at the first step."""
    banned = np.zeros(vocabulary.size, np.float32)
    banned[[vocabulary.start, vocabulary.pad, vocabulary.unknown, vocabulary.end]] = -np.inf
    return banned


def _hypothesis(history: Floats, end: int) -> Hypothesis:
    ids = history[:, 0].astype(int).tolist()
    return Hypothesis.of(ids[: ids.index(end)] if end in ids else ids, history[:, 1].tolist())
