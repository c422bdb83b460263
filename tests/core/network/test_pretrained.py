import numpy as np
import pytest
import torch
import transformers

import balm_core
from balm_core.config import Writing
from balm_core.network.pretrained import load_encoder, thesis_model
from balm_core.storage.manifest import Card

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "der", "hund", "##e", "schlaft", "."]
BERT = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 12}
SHAPES = {
    "bert": BERT,
    "xlm-roberta": BERT,
    "distilbert": {"dim": 8, "n_layers": 2, "n_heads": 2, "hidden_dim": 12},
}


def pretrained(folder, kind, **shape):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(WORDS), initializer_range=0.5, pad_token_id=0, **shape
    )
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(folder)
    transformers.BertTokenizer(vocab={word: index for index, word in enumerate(WORDS)}).save_pretrained(
        folder
    )
    return model


@pytest.mark.parametrize("kind", SHAPES)
def test_the_thesis_thought_is_the_masked_mean_of_the_pretrained_states(tmp_path, kind):
    original = pretrained(tmp_path / kind, kind, **SHAPES[kind])
    own = load_encoder(str(tmp_path / kind))
    network = thesis_model({"de": (Writing("German"), own), "en": (Writing("English"), own)})
    network.save(tmp_path / "model", Card("Thesis"), {"de": own.tokenizer, "en": own.tokenizer})

    model = balm_core.load(tmp_path / "model", device="cpu", precision="float32")
    thought = model.encode(["der hund", "der hunde schlaft ."], "de")[0]
    expected = original(torch.tensor([[2, 5, 6, 3]])).last_hidden_state[0].mean(dim=0)
    np.testing.assert_allclose(thought, expected.detach(), atol=1e-4)
    assert model.translate(["der hund"])[0].text


def test_an_encoder_with_other_arithmetic_is_refused(tmp_path):
    pretrained(tmp_path, "bert", **BERT, hidden_act="relu")
    with pytest.raises(balm_core.BalmError, match="not built like BERT"):
        load_encoder(str(tmp_path))


def test_a_folder_without_an_encoder_is_refused(tmp_path):
    with pytest.raises(balm_core.BalmError, match="is not a model"):
        load_encoder(str(tmp_path))
