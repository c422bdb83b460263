"""The real classes at toy size, with random weights."""

import string

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from balm_core import config as c
from balm_core.network.balm import Balm
from balm_core.storage.manifest import Card

PIECES = ["<s>", "<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *string.digits, *".,!?äöü"]
VOCABULARY = c.Vocabulary(len(PIECES), start=0, pad=1, end=2, unknown=3)


def tokenizer():
    made = Tokenizer(models.Unigram([(piece, -1.0) for piece in PIECES], unk_id=3))
    made.pre_tokenizer, made.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    made.add_special_tokens(PIECES[:4])
    return made


def _network(width, pooling, decoders, bridges):
    torch.manual_seed(0)
    encoder = c.BertEncoderConfig(width, layers=1, heads=2, feed_forward=width, positions=48)
    languages = {
        code: c.LanguageConfig(c.Writing(name), VOCABULARY, encoder, pooling, decoders.get(code))
        for code, name in (("cs", "Czech"), ("en", "English"))
    }
    return Balm(c.ModelConfig("cs", "en", languages, bridges)).eval()


def starter_like(width=8):
    decoder = c.TransformerDecoderConfig(slots=2, layers=2, heads=2, feed_forward=width, positions=24)
    pooling = c.QueryPoolingConfig(slots=2, slot_width=4, heads=2, feed_forward=width)
    bridge = c.ResidualBridgeConfig(feed_forward=width)
    return _network(width, pooling, {"cs": decoder, "en": decoder}, {"cs": bridge, "en": bridge})


def thesis_like(width=8):
    """One direction, and no decoder for the source language."""
    decoder, bridge = c.GruDecoderConfig(width, positions=24), c.FeedForwardBridgeConfig((width, width))
    return _network(width, c.MeanPoolingConfig(), {"en": decoder}, {"cs": bridge})


def save(network, folder, name="Toy"):
    network.save(
        folder, Card(name, description=name), {code: tokenizer() for code in network.config.languages}
    )
    return folder
