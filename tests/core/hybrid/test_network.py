"""The hybrid against the transformers models that it is made of."""

import pytest
import torch
import transformers

import balm_core
from balm_core import BalmError
from balm_core.hybrid.engine import HybridEngine, HybridRunner
from balm_core.hybrid.folder import read_hybrid
from balm_core.hybrid.pretrained import load_translator
from balm_core.text.tokenizer import Pieces
from tests import toys
from tests.core.hybrid.parts import KINDS

TEXTS = ["Pes spi.", "Kocka tady ceka, Ptak pije vodu.", "Dite"]


def translator(parts, kind):
    return load_translator(parts.translator(kind), ("cs", "en"), lambda *_: None)


@pytest.mark.parametrize("kind", KINDS)
@torch.no_grad()
def test_a_saved_hybrid_computes_what_its_pretrained_parts_do(parts, kind):
    stored, theirs = read_hybrid(parts.hybrid(kind).folder), translator(parts, kind).model
    read = transformers.AutoTokenizer.from_pretrained(parts.encoder)(TEXTS, padding=True, return_tensors="pt")
    assert stored.tokenizer(TEXTS, padding=True).input_ids == read.input_ids.tolist()
    states = stored.projection(transformers.AutoModel.from_pretrained(parts.encoder)(**read)[0])
    task = stored.network.task.expand(len(TEXTS), -1, -1)
    assert task.shape[1] == len(translator(parts, kind).task) > 0
    written = torch.tensor([[theirs.config.decoder_start_token_id, 5, 6, 7]] * len(TEXTS))
    expected = theirs(
        encoder_outputs=(torch.cat([task, states], dim=1),),
        attention_mask=torch.cat([torch.ones(task.shape[:2]).long(), read.attention_mask], dim=1),
        decoder_input_ids=written,
    )
    torch.testing.assert_close(stored.network(read.input_ids, written), expected.logits, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("kind", ["marian", "t5"])
@pytest.mark.parametrize("beam", [1, 3])
def test_cached_search_in_a_batch_scores_as_a_plain_pass_over_one_sentence(parts, kind, beam):
    stored = parts.hybrid(kind)
    config = stored.manifest.config.outline
    pieces = {code: Pieces(stored.tokenizers[code], own.vocabulary) for code, own in config.languages.items()}
    runner = HybridRunner(config, pieces, HybridEngine(stored.network, "cpu"))
    sources = list(map(pieces["cs"].split, TEXTS))
    for source, found in zip(sources, runner.translate(sources, "cs", "en", beam), strict=True):
        assert found
        for own in found:
            [plain] = runner.score([(source, own.ids[:20])], "cs", "en")
            assert own.log_probs[:20] == pytest.approx(
                plain.log_probs[: min(20, len(own.log_probs))], abs=1e-3
            )


def test_marians_tokenizer_is_converted_piece_for_piece(parts):
    stored, theirs = parts.hybrid("marian"), translator(parts, "marian").tokenizer
    ours = Pieces(stored.tokenizers["en"], stored.manifest.config.translator.vocabulary)
    for _, text in toys.PAIRS:
        ids = theirs(text_target=text, add_special_tokens=False).input_ids
        assert (ours.split(text), ours.join(ids)) == (ids, text)
    assert len(ours.split("The")) < len(" The")


def test_a_translation_model_for_another_language_or_of_another_kind_is_refused(parts):
    with pytest.raises(BalmError, match="reads Czech"):
        load_translator(parts.translator("marian"), ("de", "en"), lambda *_: None)
    with pytest.raises(BalmError, match="does not translate"):
        load_translator(str(parts.encoder), ("cs", "en"), lambda *_: None)


def test_layout_and_addresses_are_kept_and_a_long_sentence_is_not_cut_silently(parts):
    model = balm_core.load(parts.hybrid("t5").folder, device="cpu")
    texts = ["Pes spi.\n\n  Kocka: https://example.org/a?b=1\n", "* * *", "", "Pes pije vodu " * 20]
    laid_out, stars, empty, long = model.translate(texts, beam=1)
    assert "\n\n  " in laid_out.text
    assert "https://example.org/a?b=1" in laid_out.text
    assert (stars.text, empty.text) == ("* * *", "")
    assert any("2 parts" in str(flag) for flag in long.warnings)
