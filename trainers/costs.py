"""Roughly how large a run's model is, and how many multiply-adds a sentence takes in each part of it."""

from dataclasses import dataclass

from balm_core import paths
from balm_core.config import (
    BertEncoderConfig,
    GruDecoderConfig,
    LanguageConfig,
    QueryPoolingConfig,
)
from balm_core.storage.manifest import read_manifest
from trainers.options import base_folder
from trainers.settings import AnyHybrid, AnySettings, Thesis

_BERT_BASE = BertEncoderConfig(width=768, layers=12, heads=12, feed_forward=3072, positions=512)
_BERT_EMBEDDING = 29_000 * 768
_MT_DECODER, _MT_EMBEDDING = 6 * 512 * (8 * 512 + 2 * 2048), 32_000 * 512  # as T5-small; Marian is alike
MT_ENCODER = 6 * 512 * (4 * 512 + 2 * 2048)


@dataclass(frozen=True)
class Costs:
    """Of a forward pass over one sentence; a backward pass takes twice as much again."""

    encode: float
    bridge: float
    decode: float
    encoder_weights: float
    decoder_weights: float
    embedding_weights: float

    @property
    def language_weights(self) -> float:
        return self.encoder_weights + self.decoder_weights + self.embedding_weights

    def validation(self, sentences: int) -> float:
        """Search goes a piece at a time, and so makes poor use of the processor. Setting it up counts too."""
        return (sentences + 120) * 3 * (self.encode + self.decode)


def costs_of(settings: AnySettings, pieces: float) -> Costs:
    """An encoder that has yet to be loaded is taken to be the base's, or BERT-base where there is no base."""
    if isinstance(settings, AnyHybrid):
        bert, writing = _costs(_BERT_BASE, 0, None, pieces), 1.3 * pieces * (_MT_DECODER + _MT_EMBEDDING)
        embeddings = _BERT_EMBEDDING + _MT_EMBEDDING
        return Costs(bert.encode, 0, writing, bert.encoder_weights, _MT_DECODER, embeddings)
    if isinstance(settings, Thesis):
        return _costs(_BERT_BASE, settings.vocabulary, None, pieces)
    config = read_manifest(base_folder(settings) or paths.starter()).config
    like = config.language(config.target)
    return _costs(like.encoder, like.vocabulary.size, like, pieces)


def _costs(encoder: BertEncoderConfig, vocabulary: int, like: LanguageConfig | None, pieces: float) -> Costs:
    width, embedding = encoder.width, vocabulary * encoder.width
    layers = encoder.layers * width * (4 * width + 2 * encoder.feed_forward)
    pooling, slots, size = 0, 0, like.thought_size if like else width
    if like and isinstance(like.pooling, QueryPoolingConfig):
        pooling, slots = width * (3 * width + 2 * like.pooling.feed_forward), like.pooling.slots
    decoder = like.decoder if like else None
    if decoder is None or isinstance(decoder, GruDecoderConfig):
        body, own = 6 * size * size, 2 * embedding
    else:
        body, own = decoder.layers * width * (8 * width + 2 * decoder.feed_forward), 0
    encode, decode = pieces * layers + slots * pooling, pieces * (body + embedding)
    return Costs(encode, 3 * size * size, decode, layers + pooling, body + own, embedding)
