"""Search over a decoder whose probabilities are written down, so that the answers can be worked out."""

import math
from itertools import product

import numpy as np
import pytest

from balm_core.config import Vocabulary
from balm_core.search import beam_search, sample

START, PAD, END, UNKNOWN, A, B = range(6)
VOCABULARY = Vocabulary(6, START, PAD, END, UNKNOWN)
# Greedy takes A and ends with 0.6 * 0.4 = 0.24. B is worse at first, but ends with 0.4 * 0.9 = 0.36.
GARDEN_PATH = {(): {A: 0.6, B: 0.4}, (A,): {END: 0.4, A: 0.35, B: 0.25}, (B,): {END: 0.9, A: 0.1}}


class Written:
    """For each thought, a table from what has been written to the next piece's probabilities."""

    def __init__(self, tables, otherwise):
        self.tables, self.otherwise = tables, otherwise
        self.rows = [(index, ()) for index in range(len(tables))]
        self.widths = []

    def step(self, parents, pieces, seats, rows, count):
        self.rows = [
            (self.rows[p][0], (*self.rows[p][1], int(piece)))
            for p, piece in zip(parents, pieces, strict=True)
        ]
        self.widths.append(len(self.rows))
        known = [self.tables[thought].get(prefix[1:], self.otherwise) for thought, prefix in self.rows]
        log_probs = np.log([[row.get(piece, 1e-9) for piece in range(6)] for row in known]).astype(np.float32)
        ids = np.argsort(-log_probs, axis=1)[:, :count]
        return ids, np.take_along_axis(log_probs, ids, axis=1)

    def keep(self, thoughts):
        pass


def search(tables, beam, limit=9, otherwise=None):
    decoding = Written(tables, otherwise or {END: 1.0})
    return beam_search(decoding, VOCABULARY, np.full(len(tables), limit), beam), decoding.widths


def test_greedy_takes_the_likeliest_piece_each_time():
    [[found]], _ = search([GARDEN_PATH], beam=1)
    assert found.ids == [A]
    assert found.log_probs == pytest.approx([math.log(0.6), math.log(0.4)])


def test_a_beam_finds_what_greedy_misses_and_counts_the_end_token():
    [found], _ = search([GARDEN_PATH], beam=2)
    assert [hypothesis.ids for hypothesis in found] == [[B], [A]]
    assert [hypothesis.score for hypothesis in found] == pytest.approx(
        [math.log(0.36) / 2, math.log(0.24) / 2]
    )


def test_the_best_is_chosen_by_log_probability_over_length():
    # A A has 0.21 over three pieces, a mean of -0.52; B has 0.36 over two, -0.51; A has -0.71.
    [found], _ = search([GARDEN_PATH], beam=3)
    assert [hypothesis.ids for hypothesis in found] == [[B], [A, A], [A]]


def test_control_tokens_and_empty_outputs_are_never_chosen():
    [[found]], _ = search([{(): {END: 0.4, UNKNOWN: 0.3, PAD: 0.15, START: 0.1, B: 0.05}}], beam=1)
    assert found.ids == [B]


def test_a_hypothesis_that_hits_the_limit_says_so():
    [[found]], _ = search([{}], beam=1, limit=3, otherwise={A: 1.0})
    assert (found.ids, found.ended) == ([A, A, A], False)


def test_a_finished_thought_leaves_the_batch():
    slow = {(): {B: 1.0}, (B,): {B: 1.0}, (B, B): {A: 1.0}}
    found, widths = search([GARDEN_PATH, slow], beam=1)
    assert [own[0].ids for own in found] == [[A], [B, B, A]]
    assert widths == [2, 2, 1, 1]


def test_a_beam_wider_than_the_vocabulary_gives_only_possible_hypotheses():
    [found], _ = search([GARDEN_PATH], beam=20, limit=1)
    assert [hypothesis.ids for hypothesis in found] == [[A], [B]]


def test_ended_and_hopeless_hypotheses_cost_the_decoder_nothing():
    # With two beams the margin is 3, and 0.01 is 4.6 behind 0.99.
    [found], widths = search([{(): {A: 0.99, B: 0.01}}], beam=2)
    assert ([hypothesis.ids for hypothesis in found], widths) == ([[A]], [1, 1])
    _, widths = search([GARDEN_PATH], beam=3)
    assert widths == [1, 2, 1]


def test_a_forced_start_is_followed_by_what_is_likeliest_after_it():
    table = GARDEN_PATH | {(B,): {A: 0.9, END: 0.1}}
    [[found]] = beam_search(Written([table], {END: 1.0}), VOCABULARY, np.array([9]), 1, after=[B])
    assert found.ids == [A]
    [[found]] = beam_search(Written([GARDEN_PATH], {END: 1.0}), VOCABULARY, np.array([9]), 1, after=[B])
    assert (found.ids, found.ended) == ([], True)


def test_draws_follow_the_probabilities_share_rows_and_do_not_depend_on_the_batch():
    table = {(): {A: 0.75, B: 0.25}}
    alone = Written([table], {END: 1.0})
    [draws] = sample(alone, VOCABULARY, np.array([9]), 8)
    assert sorted(draws) == [[A]] * 6 + [[B]] * 2
    assert alone.widths == [1, 2]
    assert sample(Written([GARDEN_PATH, table], {END: 1.0}), VOCABULARY, np.array([9, 9]), 8)[1] == draws


def test_a_draw_that_never_ends_stops_at_its_limit():
    assert sample(Written([{}], {A: 1.0}), VOCABULARY, np.array([3]), 2) == [[[A, A, A]] * 2]


def test_a_hypothesis_that_stays_behind_is_out_but_a_wide_search_keeps_it_last():
    # B is 0.4 behind, which is allowed for six steps. In the end it would have won.
    late = {(): {A: 0.6, B: 0.4}, (A,) * 10: {END: 0.5, PAD: 0.5}, (B, *(A,) * 9): {END: 1.0}}

    def run(is_wide):
        decoding = Written([late], {A: 1.0})
        [found] = beam_search(decoding, VOCABULARY, np.array([11]), 2, is_wide=is_wide)
        return [own.ids[0] for own in found if own.ended], decoding.widths

    assert run(False) == ([A], [1] + [2] * 6 + [1] * 4)
    assert run(True) == ([A, B], [1] + [2] * 10)


@pytest.mark.parametrize("seed", range(12))
def test_a_narrow_search_finds_the_first_hypotheses_of_a_wide_one(seed):
    random = np.random.default_rng(seed)
    prefixes = [prefix for length in range(10) for prefix in product((A, B), repeat=length)]
    tables = [
        {own: dict(zip((A, B, END), random.dirichlet([1, 1, 0.1]) + 1e-6, strict=True)) for own in prefixes}
        for _ in range(2)
    ]
    narrow, wide = (
        beam_search(Written(tables, {END: 1.0}), VOCABULARY, np.array([12, 12]), 4, is_wide=is_wide)
        for is_wide in (False, True)
    )
    assert all(few and few == many[: len(few)] for few, many in zip(narrow, wide, strict=True))
