"""Encoders that transformers runs: BERT and its kin, those of translation models, and hybrids."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from balm_core import hub
from balm_core.corpora.corpus import Progress
from balm_core.corpora.labels import language_name
from balm_core.errors import BalmError
from balm_core.geometry.encoders import Encoder, HubLayers
from balm_core.geometry.records import Part
from balm_core.geometry.splitting import Splitter, cutter
from balm_core.hybrid import read_hybrid_manifest


def hub_encoder(name: str, title: str, language: str, progress: Progress) -> Encoder:
    tokenizer, model = hub.load(name, progress)
    if hasattr(tokenizer, "src_lang"):
        tokenizer.src_lang = hub.language_token(tokenizer, language, hub.title(name)).strip("_")
    return _wrapped(title, tokenizer, model)


def hybrid_encoder(folder: Path, part: Part, title: str, language: str, progress: Progress) -> Encoder:
    from balm_core.hybrid.folder import read_hybrid
    from balm_core.hybrid.pretrained import load_translator

    manifest = read_hybrid_manifest(folder)
    source, target = manifest.config.encoder.language, manifest.config.translator.language
    if language != source:
        raise BalmError(f"{manifest.name} reads {language_name(source)}, not {language_name(language)}.")
    if part == "own":
        stored = read_hybrid(folder)
        return _wrapped(title, stored.tokenizer, stored.encoder, stored.projection)
    if part == "mt":  # As alignment saw it, after the pieces that tell it its task.
        own = load_translator(manifest.translator, (source, target), progress)
        return _wrapped(title, own.tokenizer, own.model, task=tuple(own.task))
    # A random projection nearly keeps BERT's cosines, and puts its words on one map with the MT encoder's.
    tokenizer, bert = hub.load(manifest.encoder, progress)
    width = manifest.config.translator.architecture["d_model"]
    projection = nn.Linear(bert.config.hidden_size, width, bias=False)
    nn.init.orthogonal_(projection.weight, generator=torch.Generator().manual_seed(0))
    return _wrapped(title, tokenizer, bert, projection)


def _wrapped(
    title: str, tokenizer: Any, model: Any, projection: nn.Module | None = None, task: tuple[int, ...] = ()
) -> Encoder:
    encoder = model.get_encoder() if model.config.is_encoder_decoder else model
    probe = tokenizer("a", return_special_tokens_mask=True)
    start, end = probe.special_tokens_mask.index(0), probe.special_tokens_mask[::-1].index(0)
    before, after = probe.input_ids[:start], probe.input_ids[len(probe.input_ids) - end :]
    if not (before or after) and tokenizer.cls_token and tokenizer.sep_token:  # A hybrid's adds none itself.
        before, after = [tokenizer.cls_token_id], [tokenizer.sep_token_id]
    positions = min(
        hub.longest(tokenizer, model.config), hub.positions(model.config) - hub.first_position(encoder)
    )
    split = Splitter(cutter(tokenizer), [*before, *task], after, positions, tokenizer.unk_token_id)
    return Encoder(title, split, HubLayers(encoder, projection), projection is not None)
