"""Starting a model from pretrained encoders of the BERT family, by hub name or folder."""

import re
from dataclasses import dataclass
from typing import Any

import torch
from tokenizers import Tokenizer

from balm_core import hub
from balm_core.config import (
    BertEncoderConfig,
    FeedForwardBridgeConfig,
    GruDecoderConfig,
    LanguageConfig,
    MeanPoolingConfig,
    ModelConfig,
    Vocabulary,
    Writing,
)
from balm_core.corpora.corpus import Progress, silently
from balm_core.errors import BalmError
from balm_core.network.balm import Balm
from balm_core.network.encoder import BertEncoder

# transformers' names, for BERT and for DistilBERT, as ours. Queries, keys and values are joined afterwards.
_NAMES = {
    r"embeddings\.word_embeddings": "embedding",
    r"embeddings\.LayerNorm": "norm",
    r"(encoder|transformer)\.layer": "layers",
    r"attention\.(self\.query|q_lin)": "attention.q",
    r"attention\.(self\.key|k_lin)": "attention.k",
    r"attention\.(self\.value|v_lin)": "attention.v",
    r"attention\.(output\.dense|out_lin)": "attention.out",
    r"attention\.output\.LayerNorm|sa_layer_norm": "attention_norm",
    r"intermediate\.dense|ffn\.lin1": "feed_forward.up",
    r"output\.dense|ffn\.lin2": "feed_forward.down",
    r"output\.LayerNorm|output_layer_norm": "feed_forward_norm",
}


@dataclass(frozen=True)
class PretrainedEncoder:
    config: BertEncoderConfig
    vocabulary: Vocabulary
    encoder: BertEncoder
    tokenizer: Tokenizer


def unlike_bert(name: str, original: Any) -> BalmError:
    return BalmError(f"'{name}' is a {original.config.model_type} model, which is not built like BERT.")


def vocabulary_of(original: Any, tokenizer: Any) -> Vocabulary:
    controls = (getattr(tokenizer, f"{name}_token_id") for name in ("cls", "pad", "sep", "unk"))
    return Vocabulary(original.config.vocab_size, *controls)


def load_encoder(name: str, progress: Progress = silently) -> PretrainedEncoder:
    """Read a BERT, DistilBERT, RoBERTa or XLM-R model into our own class."""
    tokenizer, original = hub.load(name, progress)
    unsupported = unlike_bert(name, original)
    try:
        weights = _renamed(original)
        config = BertEncoderConfig(
            width=original.config.hidden_size,
            layers=original.config.num_hidden_layers,
            heads=original.config.num_attention_heads,
            feed_forward=len(weights["layers.0.feed_forward.up.bias"]),
            positions=len(weights["positions"]),
            epsilon=original.embeddings.LayerNorm.eps,
        )
        vocabulary = vocabulary_of(original, tokenizer)
        encoder = BertEncoder(config, vocabulary.size).eval()
        encoder.load_state_dict({key: weights[key] for key in encoder.state_dict()})
    except (AttributeError, KeyError, RuntimeError, TypeError) as error:
        raise unsupported from error
    # Equal names do not prove equal arithmetic, so the two are compared.
    ids = torch.tensor([[vocabulary.start, vocabulary.size - 1, vocabulary.size // 2, vocabulary.end]])
    with torch.no_grad():
        if not torch.allclose(encoder(ids, ids >= 0), original(ids).last_hidden_state, atol=1e-3):
            raise unsupported
    return PretrainedEncoder(config, vocabulary, encoder, tokenizer.backend_tokenizer)


def _renamed(original: torch.nn.Module) -> dict[str, torch.Tensor]:
    weights = {}
    for key, tensor in original.state_dict().items():
        for theirs, ours in _NAMES.items():
            key = re.sub(theirs, ours, key)
        weights[key] = tensor
    for key in [key for key in weights if ".attention.q." in key]:
        joined = [weights[key.replace(".q.", f".{part}.")] for part in "qkv"]
        weights[key.replace(".q.", ".qkv.")] = torch.cat(joined)
    first = hub.first_position(original)
    # A sentence is always segment 0.
    segment = weights.get("embeddings.token_type_embeddings.weight", torch.zeros(1))[0]
    weights["positions"] = weights["embeddings.position_embeddings.weight"][first:] + segment
    return weights


def thesis_model(languages: dict[str, tuple[Writing, PretrainedEncoder]]) -> Balm:
    """Cheng's model, from the source language to the target: BERT, masked mean, two ReLU layers, GRU.

    The encoders are pretrained; the bridge and the decoders have yet to learn.
    """
    source, target = languages
    configs = {
        code: LanguageConfig(
            writing, own.vocabulary, own.config, MeanPoolingConfig(), GruDecoderConfig(own.config.width)
        )
        for code, (writing, own) in languages.items()
    }
    bridge = FeedForwardBridgeConfig(hidden=(configs[target].thought_size,) * 2)
    network = Balm(ModelConfig(source, target, configs, {source: bridge}))
    for code, (_, own) in languages.items():
        network.language(code).encoder.load_state_dict(own.encoder.state_dict())
    return network
