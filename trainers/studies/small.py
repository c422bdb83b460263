"""Networks small enough to learn from scratch in minutes, with vocabularies of their own."""

import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from msgspec.structs import replace
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from balm_core import config as c
from balm_core.network.balm import Balm
from balm_core.network.pooling import QueryPooling
from trainers.data.material import Material
from trainers.data.packed import pack
from trainers.recipes.networks import Draft, writing
from trainers.studies.records import SOURCE, TARGET
from trainers.studies.transformer import transformer

CONTROLS = ["<s>", "<pad>", "</s>", "<unk>"]
HEADS, SLOTS, POSITIONS = 4, 16, 128


@dataclass(frozen=True)
class Shape:
    pieces: int  # at most, in each language
    width: int = 256
    layers: int = 2  # of the encoder, and of the decoder


def some_pairs(material: Material, size: int, seed: int) -> Material:
    """Each size holds the pairs of the smaller ones."""
    sides = material.pairs()
    rows = np.random.default_rng(seed).permutation(len(sides[SOURCE]))[:size].tolist()
    return replace(
        material, corpora=[{code: pack(side[row] for row in rows) for code, side in sides.items()}]
    )


def learn_pieces(texts: Sequence[str], size: int) -> Tokenizer:
    """Byte-pair encoding. A piece that the text has only once is not worth a row."""
    tokenizer = Tokenizer(models.BPE(unk_token=CONTROLS[3]))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()]
    )
    tokenizer.decoder = decoders.Metaspace()
    trainer = trainers.BpeTrainer(
        vocab_size=size, min_frequency=2, special_tokens=CONTROLS, show_progress=False,
        initial_alphabet=list(string.ascii_letters + string.digits),
    )  # fmt: skip
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def small_transformer(material: Material, shape: Shape) -> Draft:
    config, tokenizers = _outline(material, shape, (SOURCE,))
    return Draft(_embedded(transformer(config)), tokenizers)


def small_balm(material: Material, shape: Shape, is_two_way: bool = False) -> Draft:
    """The starter's kinds of parts."""
    config, tokenizers = _outline(material, shape, (SOURCE, TARGET) if is_two_way else (SOURCE,))
    network = _embedded(Balm(config))
    for code in config.languages:
        language = network.language(code)
        assert isinstance(language.pooling, QueryPooling)
        _look_by_position(language.pooling, language.encoder.positions)
    return Draft(network, tokenizers)


def share_layers(draft: Draft) -> Draft:
    """The source language takes the target's own weights, all but those that belong to a piece."""
    source, target = draft.network.language(SOURCE), draft.network.language(TARGET)
    for name, weight in target.named_parameters():
        if name not in ("encoder.embedding.weight", "decoder.output.bias"):
            module, _, own = name.rpartition(".")
            setattr(source.get_submodule(module), own, weight)
    return draft


def _outline(
    material: Material, shape: Shape, sources: tuple[str, ...]
) -> tuple[c.ModelConfig, dict[str, Tokenizer]]:
    tokenizers = {code: learn_pieces(material.text(code), shape.pieces) for code in (SOURCE, TARGET)}
    width, hidden = shape.width, 2 * shape.width
    languages = {
        code: c.LanguageConfig(
            writing(code),
            c.Vocabulary(own.get_vocab_size(), *range(len(CONTROLS))),
            c.BertEncoderConfig(width, shape.layers, HEADS, hidden, POSITIONS),
            c.QueryPoolingConfig(SLOTS, width // 2, HEADS, width),
            c.TransformerDecoderConfig(SLOTS, shape.layers, HEADS, hidden, POSITIONS),
        )
        for code, own in tokenizers.items()
    }
    bridges: dict[str, c.BridgeConfig] = dict.fromkeys(sources, c.ResidualBridgeConfig(width // 4))
    return c.ModelConfig(SOURCE, TARGET, languages, bridges), tokenizers


@torch.no_grad()
def _embedded(network: Balm) -> Balm:
    """Pieces and places start as vectors of length 1. BERT's are shorter, and suit a far lower rate."""
    for name, weight in network.named_parameters():
        if name.endswith(("embedding.weight", "positions")):
            weight.div_(weight.norm(dim=1, keepdim=True))
    return network


@torch.no_grad()
def _look_by_position(pooling: QueryPooling, positions: torch.Tensor) -> None:
    """At first slot i looks at places i, i + 16 and so on. Random queries would all take the same mean."""
    width, places = positions.shape[1], positions[: 3 * SLOTS] / positions.std()
    pooling.queries.copy_(places.unflatten(0, (-1, SLOTS)).mean(dim=0))
    attention, same = pooling.attention, torch.eye(width)
    attention.q.weight.copy_(3 * same)
    attention.kv.weight.copy_(same.repeat(2, 1))
