"""A model folder comes back whole or is refused, whatever its shape and whatever has happened to it."""

import json
import tempfile
from pathlib import Path

import torch
from hypothesis import given
from hypothesis import strategies as st

import balm_core
from balm_core import config as c
from balm_core.network.balm import Balm
from balm_core.storage.folder import read_model
from balm_core.storage.manifest import Card
from tests import toys
from tests.properties import damaged, seeded

SMALL, WIDTHS = st.integers(1, 2), st.sampled_from([4, 6])
VALUES = st.sampled_from([None, True, -1, 0, 1, 3, 0.5, "", "cs", "gru", "mean", "../x", [], {}])


@st.composite
def configs(draw):
    languages = {}
    for code in ("cs", "en"):
        encoder = c.BertEncoderConfig(draw(WIDTHS), draw(SMALL), draw(SMALL), draw(WIDTHS), 16)
        pooling = draw(
            st.just(c.MeanPoolingConfig()) | st.builds(c.QueryPoolingConfig, SMALL, WIDTHS, SMALL, WIDTHS)
        )
        decoders = st.builds(c.GruDecoderConfig, WIDTHS) | st.builds(
            c.TransformerDecoderConfig, SMALL, SMALL, SMALL, WIDTHS, st.just(16)
        )
        decoder = draw(st.none() | decoders)
        languages[code] = c.LanguageConfig(c.Writing(code), toys.VOCABULARY, encoder, pooling, decoder)
    bridge = st.builds(c.FeedForwardBridgeConfig, st.lists(WIDTHS, max_size=2).map(tuple))
    return c.ModelConfig("cs", "en", languages, draw(st.dictionaries(st.sampled_from(["cs", "en"]), bridge)))


def places(value):
    """Every place in a JSON value, as its container and its key."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def score_or_refusal(folder):
    try:
        return balm_core.load(folder, device="cpu", precision="float32").score(["Pes."], ["A dog."])[0].score
    except balm_core.BalmError as error:
        assert "\n" not in str(error)
        return None


@seeded(10)
@given(config=configs(), name=st.text(), description=st.text())
def test_any_model_comes_back_as_it_was_saved(tmp_path, config, name, description):
    network, card, folder = Balm(config), Card(name, description), Path(tempfile.mkdtemp(dir=tmp_path))
    network.save(folder, card, dict.fromkeys(config.languages, toys.tokenizer()))
    stored = read_model(folder)
    assert (stored.manifest.card, stored.manifest.config) == (card, config)
    torch.testing.assert_close(Balm.from_stored(stored).state_dict(), network.state_dict(), rtol=0, atol=0)


@seeded(30)
@given(data=st.data())
def test_any_change_to_weights_or_tokenizers_is_refused(toy_folder, data):
    path = toy_folder / data.draw(st.sampled_from(sorted(read_model(toy_folder).manifest.files)))
    whole = path.read_bytes()
    path.write_bytes(changed := data.draw(damaged(whole)))
    try:
        assert (score_or_refusal(toy_folder) is None) == (changed != whole)
    finally:
        path.write_bytes(whole)


@seeded(50)
@given(data=st.data())
def test_an_edited_manifest_gives_a_working_model_or_one_sentence(toy_folder, data):
    path = toy_folder / "manifest.json"
    whole = path.read_bytes()
    manifest = json.loads(whole)
    every = list(places(manifest))
    container, key = every[data.draw(st.integers(0, len(every) - 1))]
    if data.draw(st.booleans()):
        container[key] = data.draw(VALUES)
    else:
        del container[key]
    path.write_text(json.dumps(manifest))
    try:
        score = score_or_refusal(toy_folder)
        assert score is None or score < 0
    finally:
        path.write_bytes(whole)
