"""Vectors whose answers were worked out by hand."""

import numpy as np
import pytest
from pytest import approx

from balm_core.maps import colourings, plane
from balm_core.maps.quality import retrieve
from balm_core.maps.search import Index
from balm_core.maps.snapshots import SNAPSHOTS, Cast, Snapshot, lines, read_film
from balm_core.maps.space import Space
from balm_core.whitening import Whitening


def floats(*rows):
    return np.array(rows, np.float32)


CROSS = floats([3, 0, 5], [-3, 0, 5], [0, 1, 5], [0, -1, 5])


def test_components_have_their_share_of_the_variance_and_their_ends():
    space = Space(CROSS)
    first, second, third, *_ = space.components()
    assert (first.share, second.share, third.share) == approx((0.9, 0.1, 0))
    assert {first.low[0], first.high[0]} == {0, 1}
    assert np.abs(space.project(floats([6, 2, 9]))[0, :3]) == approx([6, 2, 0])


def test_a_space_turns_its_axes_to_face_another():
    one, other = Space(CROSS), Space(-CROSS)
    other.face(one)
    assert other.coordinates == approx(one.coordinates)
    assert other.project(-CROSS) == approx(one.coordinates)


def test_neighbours_come_from_all_dimensions_and_not_from_the_loudest():
    random = np.random.default_rng(0)
    thoughts = random.normal(size=(300, 30)).astype(np.float32)
    thoughts[:, 0] = 10 * random.choice([-1, 1], 300)
    thoughts[1] = thoughts[0] * ([-1] + [1] * 29)  # the same content in the other form
    space = Space(thoughts)
    assert space.nearest(thoughts[0])[0] == (0, approx(1, abs=1e-4))
    assert space.nearest(thoughts[0], but=0)[0].row == 1
    assert space.components()[0].is_split
    assert plane.best_axes(space.coordinates) == (1, 2)


@pytest.mark.parametrize("size", [3, 20])
def test_whitening_divides_each_direction_by_its_deviation_over_a_floor(size):
    thoughts = np.pad(CROSS, ((0, 0), (0, size - 3)))
    lengths = np.linalg.norm(Whitening.of(thoughts).strongest(2).apply(thoughts), axis=1)
    floor = (6 + 2 / 3) / 3
    assert lengths[[0, 2]] == approx([3 / np.sqrt(6 + floor), 1 / np.sqrt(2 / 3 + floor)])


def test_retrieval_counts_the_references_that_are_nearer_than_the_own():
    quality, ranks = retrieve(floats([2, 0], [4, 3], [-1, 0]), floats([1, 0], [0, 1], [-5, 0]))
    assert ranks.tolist() == [0, 1, 0]
    assert (quality.first, quality.top_five) == approx((2 / 3, 1))
    assert (quality.cosine, quality.background) == approx((2.6 / 3, -2 / 6))


def test_a_repeated_reference_is_no_miss_and_a_dead_bridge_is_no_hit():
    references = floats([1, 0], [1, 0], [0, 1])
    assert retrieve(references, references)[0].first == 1
    assert retrieve(0 * references, references)[0].first == 0


def test_a_lasso_takes_what_is_inside_a_concave_shape():
    u_shape = floats([0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3])
    points = floats([0.5, 2], [1.5, 2], [2.5, 1], [1.5, 0.5], [4, 1], [1.5, -1])
    assert plane.inside(points, u_shape).tolist() == [0, 2, 3]
    assert plane.inside(points, u_shape[:1]).tolist() == []


def test_picking_measures_in_pixels_and_frames_carry_over():
    points = floats([0, 1], [5, 0])
    assert plane.nearest(points, (0, 0), reach=(10, 1.1)) == 1
    assert plane.nearest(points, (0, 0), reach=(1, 0.5)) is None
    assert plane.frame(floats([2, 0], [2, 100])) == approx((1, 3, -6, 106))
    assert plane.Frame(0, 5, 5, 10).carried(plane.Frame(0, 10, 0, 10), plane.Frame(2, 4, -1, 1)) == (
        2,
        3,
        0,
        1,
    )


def test_lengths_fall_into_named_classes():
    colouring = colourings.by_length(["a", "a", "a", "a b", "a b c", "a b c d e f"])
    assert colouring.labels == ("1 word", "2 words", "3–6 words")
    assert colouring.counts() == [3, 1, 2, 0]


def test_clusters_come_largest_first_and_are_named_by_their_own_words():
    texts = ["the red cat"] * 2 + ["the big dog"] * 4
    colouring = colourings.by_cluster(floats(*[[1, 0]] * 2, *[[0, 1]] * 4), texts)
    assert colouring.labels == ("1 big, dog", "2 cat, red")
    assert colouring.classes.tolist() == [1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("query", "rows"), [("STRASSE", [0]), ("ba\u0308r bear", [1]), (".*", [2]), ("bear street", [])]
)
def test_search_is_literal_and_reads_both_sides(query, rows):
    index = Index([["Die Straße", "Ein Bär", "a.*b"], ["The street", "A bear", "c"]])
    assert index.find(query).tolist() == rows


def test_snapshots_keep_their_axes_and_a_film_ends_before_a_torn_line(tmp_path):
    first = Snapshot.of(0, "Phase", CROSS[::-1], CROSS, 4, None)
    second = Snapshot.of(5, "Phase", -CROSS[:, ::-1], -CROSS[:, ::-1], 2, first)
    assert np.abs(first.planes()[1]) == approx(np.abs(CROSS[:, :2]), abs=1e-5)
    assert second.planes()[1] == approx(first.planes()[1], abs=1e-5)
    assert (first.quality.pairs, second.quality.pairs) == (4, 2)
    assert read_film(tmp_path) is None
    cast = Cast(("Czech", "English"), tuple("abcd"), tuple("ABCD"), 4)
    (tmp_path / SNAPSHOTS).write_bytes(lines([cast, first, second, second])[:-20])
    film = read_film(tmp_path)
    assert film == (cast, [first, second])
    assert film.between(0.5)[0] == approx((first.planes()[0] + second.planes()[0]) / 2)
    assert (first.colouring().counts(), second.colouring().counts()) == ([0, 4, 0, 0], [4, 0, 0, 0])
