import math

import numpy as np
import pytest
import torch

from balm_core.geometry.measures import AvgSim, IntraSim, SelfSim
from balm_core.geometry.records import COSINE_EDGES, Layer
from balm_core.geometry.tally import cosine_shares
from balm_core.geometry.word_map import borders, word_map
from balm_core.projection import tsne

EAST, NORTH, WEST, NORTH_EAST = [2.0, 0], [0, 5.0], [-1.0, 0], [3.0, 3]
ROOT = math.sqrt(0.5)


def avg_sim(vectors):
    measure = AvgSim()
    measure.add(vectors)
    return measure.value


@pytest.mark.parametrize(
    ("vectors", "expected"),
    [
        ([EAST, NORTH], 0),
        ([EAST, WEST], -1),
        ([EAST, EAST, EAST], 1),
        ([EAST, NORTH, NORTH_EAST], (0 + ROOT + ROOT) / 3),
        ([EAST, EAST, [0.0, 0]], (1 + 0 + 0) / 3),
    ],
)
def test_avg_sim_is_the_mean_cosine_of_all_pairs(vectors, expected):
    assert avg_sim(torch.tensor(vectors)) == pytest.approx(expected, abs=1e-6)


def test_avg_sim_streams_and_counts_copies():
    measure = AvgSim()
    measure.add(torch.tensor([EAST]), torch.tensor([2]))
    measure.add(torch.tensor([NORTH, WEST]))
    assert measure.value == pytest.approx((1 + 0 + 0 - 1 - 1 + 0) / 6)


def test_self_sim_weighs_each_word_alike():
    measure = SelfSim(words=2, width=2)
    measure.add(torch.tensor([EAST, EAST, NORTH]), torch.tensor([0, 1, 1]), torch.tensor([1, 2, 1]))
    measure.add(torch.tensor([NORTH_EAST]), torch.tensor([0]))
    assert measure.values.tolist() == pytest.approx([ROOT, 1 / 3])
    assert measure.value == pytest.approx((ROOT + 1 / 3) / 2)


def test_intra_sim_takes_the_mean_of_the_vectors_as_they_are_and_weighs_each_sentence_alike():
    measure = IntraSim()
    # The first sentence's mean points along (3, 4), at cosines 0.6 and 0.8. The second's words agree.
    vectors = torch.tensor([[3.0, 0], [0, 4], EAST, EAST, EAST])
    measure.add(vectors, torch.tensor([2, 3]), torch.tensor([3, 1]))
    assert measure.value == pytest.approx((3 * 0.7 + 1) / 4)


def test_too_little_defines_nothing():
    assert avg_sim(torch.tensor([EAST])) is None
    assert (AvgSim().value, SelfSim(0, 2).value, IntraSim().value) == (None, None, None)


def test_correcting_subtracts_avg_sim_from_the_other_two():
    layer = Layer(0, avg_sim=0.25, self_sim=None, intra_sim=0.75)
    assert [layer.value(own, True) for own in ("avg_sim", "self_sim", "intra_sim")] == [0.25, None, 0.5]
    assert layer.value("intra_sim") == 0.75


def test_the_distribution_has_each_pair_once():
    shares = cosine_shares(torch.tensor([[1.0, 0], [1, 0], [ROOT, ROOT]]))
    assert COSINE_EDGES[shares.nonzero()].tolist() == pytest.approx([0.70, 0.98])
    assert shares[shares.nonzero()].tolist() == pytest.approx([2 / 3, 1 / 3])
    assert not cosine_shares(torch.ones(1, 1)).any()


@pytest.mark.parametrize(
    "vectors", [np.zeros((0, 3)), np.ones((1, 3)), np.ones((9, 3)), np.eye(3), np.eye(4)]
)
def test_tsne_places_any_number_of_vectors_and_equal_ones_together(vectors):
    points = tsne(vectors)
    assert points.shape == (len(vectors), 2) and np.isfinite(points).all()
    assert len(np.unique(points, axis=0)) == len(np.unique(vectors, axis=0))


def test_encoders_of_one_width_share_a_map_and_another_width_lies_beside_it():
    noise = np.random.default_rng(0).normal(0, 0.01, (4, 8, 3))
    samples = [noise[0] + 1, noise[1, :, :2], noise[2] + 1, noise[3] - 1]
    teacher, narrow, aligned, unaligned = word_map(samples)

    def distance(points):
        return np.linalg.norm(points.mean(axis=0) - teacher.mean(axis=0))

    assert distance(aligned) < distance(unaligned) / 3
    [border] = borders(samples)
    assert np.concatenate([teacher, aligned, unaligned])[:, 0].max() < border < narrow[:, 0].min()
