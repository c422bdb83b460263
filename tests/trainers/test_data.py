import sys
from collections import Counter

import numpy as np
import pytest

from balm_core import BalmError
from balm_core.samples import samples
from tests import toys
from trainers.data import stream as streams
from trainers.data.material import gather
from trainers.data.packed import Packed, pack
from trainers.data.stream import BUCKETS, Stream
from trainers.options import parse_settings

PAD = toys.VOCABULARY.pad


def numbered(count, batch=4, seed=1, length=lambda number: 1 + number % 7, **more):
    """Text n is the piece 10 + n, a few times. With a length of 0 it teaches nothing."""

    def teach(numbers, _):
        return [([10 + number] * length(number),) for number in numbers if length(number)]

    return Stream(count, teach, {"cs": toys.VOCABULARY}, batch, seed, **more)


def epoch(stream):
    batches, number = [], stream.place.epoch
    while (ids := next(stream)["cs"]) is not None and stream.place.epoch == number:
        batches.append(ids)
    return batches


def texts_in(batches):
    return [int(row[1]) - 10 for ids in batches for row in ids]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 8)


@pytest.mark.parametrize("count", [1, 3, 30, 101])
def test_an_epoch_shows_every_text_in_full_batches(small_blocks, count):
    batches = epoch(numbered(count))
    assert set(texts_in(batches)) == set(range(count))
    assert {len(ids) for ids in batches} == {min(4, count)}
    assert max(Counter(texts_in(batches)).values()) <= 2


def test_a_row_is_framed_and_padded():
    assert sorted(next(numbered(2))["cs"].tolist()) == [[0, 10, 2, PAD], [0, 11, 11, 2]]


def test_a_stream_goes_on_from_any_place_as_it_would_have(small_blocks):
    whole = numbered(70)
    for _ in range(45):
        again = numbered(70, place=whole.place)
        assert np.array_equal(next(again)["cs"], next(whole)["cs"])
    assert whole.place.epoch == 2


def test_epochs_and_seeds_differ_in_their_order():
    stream = numbered(40)
    orders = [texts_in(epoch(own))[-20:] for own in (stream, stream, numbered(40, seed=2))]
    assert len(set(map(tuple, orders))) == 3


def test_long_sentences_come_in_smaller_batches():
    assert next(numbered(40, batch=8, length=lambda _: 62))["cs"].shape == (4, 64)


def test_fixed_shapes_are_few_and_cut_nothing_off():
    batches = epoch(numbered(200, length=lambda number: 1 + number % 40, longest=44))
    assert {ids.shape[1] for ids in batches} <= {*BUCKETS, 44}
    assert all(((ids == toys.VOCABULARY.end).sum(axis=1) == 1).all() for ids in batches)


def test_one_usable_text_among_many_blocks_is_always_found(small_blocks):
    stream = numbered(80, batch=1, length=lambda number: int(number == 7))
    assert texts_in(next(stream)["cs"] for _ in range(30)) == [7] * 30


def test_a_corpus_that_teaches_nothing_is_refused():
    with pytest.raises(BalmError, match="no sentence that this model can read"):
        next(numbered(5, length=lambda _: 0))


def material(recipe="finetune", languages=("cs", "en"), **values):
    return gather(parse_settings(recipe, values), languages, lambda *_: None)


def test_a_large_corpus_gives_up_a_validation_set_that_shares_no_sentence_with_it(tmp_path):
    german, english = (samples(code, "learn")[:600] for code in ("de", "en"))
    pairs = [*zip(german, english, strict=True), *zip(german, (f"So: {own}" for own in english), strict=True)]
    (tmp_path / "text.txt").write_text("\n".join([*english, "It is new."]), encoding="utf-8")
    corpus = toys.corpus(tmp_path / "pairs.tsv", pairs, ("de", "en"))
    made = material("starter", ("de", "en"), corpus=corpus, target_text=tmp_path / "text.txt")
    assert made.is_held_out
    assert 50 <= len(made.validation["de"]) <= 60
    assert not any(set(made.validation[code]) & set(made.text(code)) for code in ("de", "en"))
    assert "It is new." in made.alone("en")


def test_duplicates_are_learnt_once_and_test_sentences_leave_monolingual_text_too(tmp_path):
    (tmp_path / "text.txt").write_text("The dog sleeps.\nThe dog waits.")
    made = material(
        "starter",
        corpus=toys.corpus(tmp_path / "pairs.tsv", toys.PAIRS[:3] * 2),
        test=toys.corpus(tmp_path / "test.tsv", toys.PAIRS[:1]),
        target_text=tmp_path / "text.txt",
    )
    assert list(made.text("en")) == ["The dog drinks.", "The dog waits here.", "The dog waits."]


def test_a_corpus_that_is_all_test_data_is_refused(tmp_path):
    corpus = toys.corpus(tmp_path / "pairs.tsv")
    with pytest.raises(BalmError, match="Nothing is left to train on"):
        material(corpus=corpus, test=corpus)


def test_without_a_corpus_a_bridge_learns_from_the_samples_if_there_are_any():
    assert not set(material("bridge", ("de", "en")).side("de")) & set(samples("de", "check"))
    with pytest.raises(BalmError, match="no sample pairs for cs and en"):
        material("bridge")


@pytest.mark.parametrize("texts", [[], [""], ["Bär\nÿ", "", "🎂 x"]])
def test_packed_texts_read_like_the_list_that_they_were(texts):
    packed, doubled = Packed([pack(texts), pack(texts)]), texts * 2
    assert (list(packed), packed[::2], packed[-1:]) == (doubled, doubled[::2], doubled[-1:])


def varied(**more):
    """Each text is a random piece, a random number of times."""

    def teach(numbers, random):
        return [([int(random.integers(10, 999))] * int(random.integers(1, 40)),) for _ in numbers]

    return Stream(300, teach, {"cs": toys.VOCABULARY}, 4, 1, longest=44, **more)


@pytest.mark.parametrize("is_varied", [False, True])
def test_varied_lessons_are_new_in_each_epoch(is_varied):
    stream = varied(is_varied=is_varied)
    first, second = (set(texts_in(epoch(stream))) for _ in range(2))
    assert (second <= first) != is_varied


def test_even_batches_hold_about_as_many_pieces_at_any_length_and_cut_nothing_off():
    batches = epoch(varied(is_even=True))
    assert {len(ids) == 4 * streams.USUAL_LENGTH // ids.shape[1] for ids in batches} == {True}
    assert all((ids == toys.VOCABULARY.end).any(axis=1).all() for ids in batches)


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux only")
@pytest.mark.filterwarnings("ignore:.*(fork|worker processes)")
def test_workers_prepare_the_very_same_batches_from_any_place(small_blocks):
    alone = varied(is_varied=True)
    for _ in range(50):
        next(alone)
    helped = varied(is_varied=True, workers=2, place=alone.place)
    assert all(np.array_equal(next(helped)["cs"], next(alone)["cs"]) for _ in range(400))
    assert alone.place.epoch > 1
