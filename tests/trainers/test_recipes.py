from collections import defaultdict
from statistics import mean

import numpy as np
import pytest

from balm_core.config import FeedForwardBridgeConfig, ResidualBridgeConfig
from balm_core.network.pretrained import load_encoder
from balm_core.storage.folder import read_model
from balm_core.storage.manifest import read_manifest
from tests import toys
from tests.trainers.bench import changed, ending, events, model, notes
from trainers.events import Phase, Step, Validation
from trainers.settings import RECIPES

pytestmark = pytest.mark.usefixtures("few_supplies")


def phases(run):
    return [phase.name for phase in events(run, Phase)]


def curves(run):
    found = defaultdict(list)
    for step in events(run, Step):
        for name, value in step.losses.items():
            found[name].append(value)
    return found


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def translates(run, reverse=False):
    [result] = model(run).translate(["Pes spi."], beam=1, reverse=reverse)
    return result.source == "Pes spi."


def encoder_moved(run, bench, code):
    trained = read_model(run.model_folder).weights.float32(f"languages.{code}.encoder.norm.bias")
    return not np.array_equal(trained, load_encoder(str(bench.encoder)).encoder.norm.bias.detach())


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_learns_and_writes_a_model_that_translates_and_leaves_its_base_alone(bench, recipe):
    before = files(bench.base)
    rate = 0.1 if recipe == "finetune" else 0.02  # There it is the length of a natural gradient's step.
    run = bench.finished(recipe, steps=16, batch=12, rate=rate)
    losses = {name: own for name, own in curves(run).items() if name.startswith(("translation", "autoenc"))}
    losses = losses if recipe != "bridge" else {"distance": curves(run)["distance cs-en"]}
    losses = losses if recipe != "align" else {"alignment": curves(run)["alignment"]}
    left = [mean(own[-2:]) / own[0] for own in losses.values()]
    assert max(left) < 1, losses
    assert min(left) < 0.85, losses
    assert translates(run)
    assert run.report().comparisons[0].kind == "taught"
    assert files(bench.base) == before
    assert {path.name for path in run.folder.iterdir()} - {"lock", "thoughts.jsonl"} == {
        *("run.json", "status.json", "metrics.jsonl", "report.json", "model")
    }


def test_a_toy_learns_its_corpus_by_heart(bench, tmp_path):
    pairs = toys.PAIRS[::4]
    corpus = toys.corpus(tmp_path / "three.tsv", pairs)
    run = bench.finished("thesis", corpus=corpus, steps=150, rate=0.03, teacher_forcing=1)
    sources, references = map(list, zip(*pairs, strict=True))
    assert [result.text for result in model(run).translate(sources)] == references
    assert run.report().comparisons[0].after.exact == 3


@pytest.mark.parametrize(
    ("encoders", "optimizer", "count"), [("frozen", "adam", 3), ("tuned", "sgd", 3), ("later", "adam", 5)]
)
def test_the_thesis_tunes_its_encoders_only_if_asked(bench, encoders, optimizer, count):
    run = bench.finished("thesis", encoders=encoders, optimizer=optimizer, steps=5, source_text=bench.czech)
    assert len(phases(run)) == count
    assert [encoder_moved(run, bench, code) for code in ("cs", "en")] == [encoders != "frozen"] * 2
    assert len(model(run).reconstruct(["Pes spi."], "cs")) == 1
    assert read_manifest(run.model_folder).card.training == "separate"
    if encoders == "later":
        first, second, *_ = (step.rate for step in events(run, Step))
        assert second < first


def test_the_starter_grows_from_an_encoder_and_back_translates(bench):
    run = bench.finished("starter", model="", encoder=bench.encoder, layers=1, vocabulary=140, steps=2)
    manifest = read_manifest(run.model_folder)
    assert phases(run) == ["Sentence pairs", "With back-translations"]
    assert [(own.encoder.layers, own.vocabulary.size) for own in manifest.config.languages.values()] == [
        (1, 140)
    ] * 2
    assert (manifest.card.training, manifest.card.parent) == ("joint", str(bench.encoder))
    assert [own.name for own in manifest.card.data] == ["pairs.tsv", "english.txt"]
    assert translates(run)
    assert translates(run, reverse=True)


def test_the_starter_goes_on_from_a_model_and_learns_from_both_back_translations(bench):
    run = bench.finished("starter", source_text=bench.czech, steps=2)
    assert {"back-translation cs-en", "back-translation en-cs"} <= curves(run).keys()
    assert len(changed(bench.base, run.model_folder)) == 8
    assert read_manifest(run.model_folder).card.parent.startswith("Toy (")


def test_an_autoencoder_changes_one_decoder_only(bench):
    run = bench.finished("autoencoder", corpus=bench.english, language="en", steps=2)
    assert changed(bench.base, run.model_folder) == {"en.decoder"}


def test_an_autoencoder_gives_a_language_its_first_decoder(bench, tmp_path):
    base = toys.save(toys.thesis_like(), tmp_path / "one way")
    run = bench.finished("autoencoder", model=base, steps=2)
    assert changed(base, run.model_folder) == {"cs.decoder"}
    assert run.report().comparisons[0].before is None


def test_an_autoencoder_on_a_new_encoder_drops_the_bridges_that_no_longer_fit(bench):
    run = bench.finished("autoencoder", encoder=bench.encoder, steps=2)
    assert changed(bench.base, run.model_folder) == {"cs.encoder", "cs.pooling", "cs.decoder"}
    assert model(run).config.bridges == {}
    assert len(model(run).reconstruct(["Pes spi."], "cs")) == 1


@pytest.mark.parametrize("build", [toys.starter_like, toys.thesis_like])
def test_a_new_language_leaves_the_target_half_as_it_is(bench, tmp_path, build):
    base = toys.save(build(), tmp_path / "base")
    run = bench.finished("language", model=base, source_text=bench.czech, steps=2)
    assert model(run).config.direction(False) == ("sk", "en")
    assert not any(part.startswith("en.") for part in changed(base, run.model_folder))
    assert translates(run, reverse=True)


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        ("linear", FeedForwardBridgeConfig(())),
        ("thesis", FeedForwardBridgeConfig((8, 8))),
        ("deep", FeedForwardBridgeConfig((8, 8, 8, 8))),
        ("residual", ResidualBridgeConfig(8)),
    ],
)
def test_a_bridge_of_each_kind_changes_nothing_else(bench, kind, config):
    run = bench.finished("bridge", bridge=kind, steps=2)
    assert model(run).config.bridges == {"cs": config, "en": config}
    assert changed(bench.base, run.model_folder) == {"bridge cs", "bridge en"}


@pytest.mark.parametrize(
    ("settings", "parts"),
    [
        ({"stages": ["encoder"]}, {"cs.encoder", "cs.pooling"}),
        ({"stages": ["bridge"], "protection": 0}, {"bridge cs"}),
        ({"stages": ["decoder"], "protection": 0}, {"en.decoder"}),
        ({"stages": ["bridge", "decoder"], "reverse": True}, {"bridge en", "cs.decoder"}),
    ],
)
def test_fine_tuning_changes_only_the_chosen_stages(bench, settings, parts):
    run = bench.finished("finetune", steps=2, **settings)
    assert changed(bench.base, run.model_folder) == parts


def test_a_model_that_cannot_read_the_samples_is_not_held_to_its_old_translations(bench, tmp_path):
    run = bench.finished("finetune", model=toys.save(toys.thesis_like(), tmp_path / "one-way"))
    assert "it rehearses nothing" in notes(run)
    assert "forgetting" not in curves(run)


def test_five_pairs_are_enough_and_get_a_note(bench, tmp_path):
    run = bench.finished("finetune", corpus=toys.corpus(tmp_path / "five.tsv", toys.PAIRS[:5]), steps=2)
    assert "five.tsv: 5 pairs." in notes(run)
    assert "No validation set is split off" in notes(run)
    assert len(run.report().comparisons[0].changes) == 5


def test_sentences_of_the_test_set_are_reported_and_left_out(bench, tmp_path):
    run = bench.finished("bridge", test=toys.corpus(tmp_path / "test.tsv", toys.PAIRS[2:4]), steps=2)
    [note] = [own for own in notes(run).split("\n") if own.endswith("Left out of training.")]
    assert "4 and 5" in note or "4, 5" in note
    taught, tested = ({change.source for change in own.changes} for own in run.report().comparisons)
    assert (len(taught), len(tested), taught & tested) == (10, 2, set())


def test_pinned_sentences_are_translated_at_each_validation(bench):
    run = bench.finished("autoencoder", pinned=["Pes ceka."], steps=4, validate_every=2)
    shown = [(own.step, [pinned.source for pinned in own.pinned]) for own in events(run, Validation)]
    assert shown == [(step, ["Pes ceka."]) for step in (0, 2, 4)]


@pytest.mark.parametrize(
    ("recipe", "settings", "cause"),
    [
        ("finetune", {"reverse": True}, "no bridge from English to Czech"),
        ("starter", {}, "no Czech decoder"),
        ("autoencoder", {"language": "fr"}, "not 'fr'"),
        ("language", {"language": "en"}, "both 'en'"),
    ],
)
def test_a_model_that_lacks_a_part_is_refused_by_that_part(bench, tmp_path, recipe, settings, cause):
    last = ending(bench.create(recipe, model=toys.save(toys.thesis_like(), tmp_path / "one way"), **settings))
    assert last.state == "failed"
    assert cause in last.message
