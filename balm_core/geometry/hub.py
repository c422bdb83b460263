"""Encoders from Hugging Face: a BERT-like model whole, and a translation model without its decoder."""

from collections.abc import Callable
from typing import Any

from torch import nn

from balm_core import hub
from balm_core.corpora.corpus import Progress
from balm_core.errors import BalmError
from balm_core.geometry.encoders import Encoder, HubLayers
from balm_core.geometry.splitting import Splitter, cutter


def hub_encoder(name: str, language: str, progress: Progress) -> Encoder:
    tokenizer, model = hub.load(name, whole, progress)
    title = hub.title(name)
    if hasattr(tokenizer, "src_lang"):
        tokenizer.src_lang = hub.language_token(tokenizer, language, title).strip("_")
    return wrapped(title, tokenizer, model.get_encoder() if model.config.is_encoder_decoder else model)


def wrapped(title: str, tokenizer: Any, encoder: Any, projection: nn.Module | None = None) -> Encoder:
    probe = tokenizer("a", add_special_tokens=False).input_ids
    whole = tokenizer("a").input_ids
    start = next(place for place in range(len(whole)) if whole[place : place + len(probe)] == probe)
    # RoBERTa counts positions from just after the padding id.
    unused = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    positions = min(hub.longest(tokenizer, encoder.config), hub.positions(encoder.config) - unused)
    around = whole[:start], whole[start + len(probe) :]
    split = Splitter(cutter(tokenizer), *around, positions, tokenizer.unk_token_id)
    return Encoder(title, split, HubLayers(encoder, projection), projection is not None)


def whole(config: Any) -> Callable[..., Any]:
    import transformers

    if not hasattr(config, "vocab_size"):
        raise BalmError(f"it is a {config.model_type} model, which does not read text")
    kind = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModel
    return kind.from_pretrained
