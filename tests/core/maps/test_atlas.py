import csv
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import balm_core
from balm_core.corpora.reader import read_pairs
from balm_core.diagnosis.trace import VERDICTS
from balm_core.errors import BalmError
from balm_core.maps import embedding, export, sentences
from balm_core.maps.atlas import Atlas
from balm_core.maps.records import STRIDES, UNKNOWN, Request, View
from balm_core.projection import tsne
from tests import toys
from tests.core.maps.conftest import PAIRS, mapped

GERMAN = ("de", "en")


def test_the_starter_bridges_sentences_to_their_references(atlas):
    quality, layout = atlas.chart.quality, atlas.layout(View(1, 2))
    assert quality.first > 0.9
    assert quality.cosine > quality.background + 0.3
    arrows = np.linalg.norm(layout.bridged - layout.points[1], axis=1)
    assert arrows.mean() < 0.5 * np.linalg.norm(layout.points[1], axis=1).mean()


def test_a_typed_sentence_lands_on_its_twin_and_moves_nothing(atlas):
    view, (german, english) = View(1, 2), PAIRS[7]
    before, placed = atlas.layout(view), atlas.place(german, "de", view)
    assert len(placed.trails[0]) == len(german.split())
    assert placed.trails[0][-1] == approx(before.points[0][7], abs=0.1)
    assert placed.trails[1][-1] == approx(before.bridged[7], abs=0.1)
    assert [own[0].row for own in placed.neighbours] == [7, 7]
    assert atlas.place(english, "en", view).trails[1][-1] == approx(before.points[1][7], abs=0.1)
    assert np.array_equal(atlas.layout(view).points, before.points)
    assert 7 not in [near.row for side in atlas.neighbours(7) for near in side]


def test_a_walk_decodes_its_ends_in_both_languages(atlas):
    walk = atlas.walk("Der Hund schläft.", "Ich trinke Tee.", View(), 1)
    assert (walk.texts[0][0], walk.texts[0][STRIDES]) == ("Der Hund schläft.", "Ich trinke Tee.")
    assert "dog" in walk.texts[1][0]
    assert "tea" in walk.texts[1][STRIDES]
    assert walk.paths[0][STRIDES // 2] == approx(walk.paths[0][[0, -1]].mean(axis=0), abs=1e-3)


def test_tsne_places_the_other_sentences_among_its_anchors(atlas, monkeypatch):
    monkeypatch.setattr(embedding, "MOST_ANCHORS", 20)
    own, view = Atlas(atlas.model, atlas.sentences, atlas.spaces), View(is_tsne=True)
    picture = tsne(own.anchors()[0])
    own.embed([picture, picture[:, ::-1]])
    source, target = own.layout(view).points
    rows = embedding.anchor_rows(len(PAIRS))
    assert target[rows] == approx(picture, abs=1e-2)
    assert len(source) == len(PAIRS)
    assert np.abs(source).max() <= np.abs(picture).max() + 1e-2
    assert own.place(PAIRS[0][0], "de", view).trails[0][-1] == approx(source[0], abs=0.5)


def test_diagnosing_goes_on_where_it_was_left_and_agrees_with_the_debugger(tmp_path, monkeypatch):
    model = balm_core.load(
        toys.save(toys.starter_like(), tmp_path / "toy"), device="cpu", precision="float32"
    )
    monkeypatch.setattr("balm_core.maps.colourings.JUDGED_AT_ONCE", 2)
    atlas = mapped(model, toys.corpus(tmp_path / "pairs.tsv", toys.PAIRS[:3]))
    steps = atlas.colour("risk", 1, first=np.array([1, 2]))
    assert [next(steps).found.counts()[UNKNOWN] for _ in range(2)] == [3, 1]
    assert np.isnan(atlas.judgements.risks).tolist() == [True, False, False]
    rest = list(atlas.colour("verdict", 1))
    assert [step.done for step in rest] == [2, 3]
    traces = model.diagnose(*zip(*toys.PAIRS[:3], strict=True), beam=1)
    assert [VERDICTS[own] for own in rest[-1].found.classes] == [trace.verdict for trace in traces]
    assert atlas.judgements.risks == approx([trace.risk for trace in traces], abs=1e-3)


@pytest.mark.parametrize("side", [0, 1])
def test_text_in_one_language_is_mapped_with_the_bridges_outputs(starter, tmp_path, side):
    path = tmp_path / "text.txt"
    path.write_text("\n".join(pair[side] for pair in PAIRS[:8]) + "\n" + PAIRS[9][side] * 40, "utf-8")
    atlas = mapped(starter, path)
    chart = atlas.chart
    assert [own.language for own in chart.sides] == [GERMAN[side], GERMAN[1 - side]]
    assert (chart.size, chart.reverse, chart.is_paired, chart.quality) == (9, bool(side), False, None)
    assert atlas.spaces[1].thoughts == approx(starter.bridge(atlas.spaces[0].thoughts, reverse=bool(side)))


def test_a_model_without_a_way_back_maps_what_it_can(tmp_path):
    model = balm_core.load(toys.save(toys.thesis_like(), tmp_path / "toy"), device="cpu", precision="float32")
    path = toys.corpus(tmp_path / "pairs.tsv")
    forward, backward = mapped(model, path), mapped(model, path, reverse=True)
    assert [len(own) for own in forward.walk("Pes", "Ptak", View(), 1).texts] == [0, STRIDES + 1]
    assert [len(own) for own in forward.place("The dog", "en", View()).trails] == [0, 2]
    assert (backward.chart.quality, backward.chart.schemes) == (None, ("cluster", "length"))


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([], "no German or English sentences"),
        ([("Der Hund schläft.", "The dog sleeps.")], "only one sentence"),
        ([("Der Hund schläft.", "The dog sleeps.")] * 30, "All 30 sentences"),
        (
            [("Der Hund schläft.", "The dog sleeps."), ("Der  Hund schläft.", "A dog is asleep.")],
            "same to the model",
        ),
    ],
)
def test_too_little_to_map_is_a_message(starter, tmp_path, pairs, message):
    with pytest.raises(BalmError, match=message):
        mapped(starter, toys.corpus(tmp_path / "pairs.tsv", pairs, GERMAN if pairs else ()))


def test_misaligned_files_are_not_passed_off_as_one_language(starter, tmp_path):
    for code, count in zip(GERMAN, (3, 2), strict=True):
        (tmp_path / f"a.{code}").write_text("Hallo\n" * count)
    with pytest.raises(BalmError, match=r"3 .*2"):
        mapped(starter, tmp_path / "a.de", tmp_path / "a.en")


def test_a_large_corpus_is_thinned_and_says_so(starter, tmp_path, monkeypatch):
    monkeypatch.setattr(sentences, "MOST_SENTENCES", 3)
    path = toys.corpus(tmp_path / "pairs.tsv", PAIRS[:5], GERMAN)
    read = sentences.read_sentences(Request((str(path),)), starter.config)
    assert list(zip(*read.sides, strict=True)) == PAIRS[:5:2]
    assert read.notes == ("Of 5 lines, 3 are mapped, evenly spaced.",)


def test_exported_text_stays_text(starter, tmp_path):
    pairs = [("=1+1 ist zwei", "=1+1 is two"), ('Er sagt "ja", <b>gern</b>.', "He says yes.")]
    atlas = mapped(starter, toys.corpus(tmp_path / "pairs.tsv", pairs, GERMAN))
    export.write_rows(atlas, np.arange(2), tmp_path / "out.csv")
    first, second = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (first["de"], second["de"]) == ("'=1+1 ist zwei", pairs[1][0])
    assert float(second["bridged PC1"]) == approx(atlas.bridged[1, 0], abs=1e-4)


def test_a_group_is_a_corpus_without_the_samples_kept_for_checking(atlas):
    read = sentences.read_sentences(Request(), atlas.model.config)
    assert (len(read.topics), len(read.checks)) == (len(read), 280)
    own = Atlas(atlas.model, replace(atlas.sentences, checks=range(5, 9)), atlas.spaces)
    path, held_back = export.write_lessons(own, np.array([1, 2, 6]))
    [corpus] = read_pairs([str(path)], GERMAN)
    assert (list(zip(*corpus.sides, strict=True)), held_back) == (PAIRS[1:3], 1)
    with pytest.raises(BalmError, match="kept for checking"):
        export.write_lessons(own, np.array([6]))
