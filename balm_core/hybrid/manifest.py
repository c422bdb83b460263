"""A hybrid's `manifest.json`: what it is made of, and how it was trained."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from balm_core.config import (
    BertEncoderConfig,
    FeedForwardBridgeConfig,
    GruDecoderConfig,
    LanguageCode,
    LanguageConfig,
    MeanPoolingConfig,
    ModelConfig,
    Size,
    Vocabulary,
    Writing,
)
from balm_core.errors import BalmError
from balm_core.storage.manifest import HYBRID, MANIFEST, Card, is_hybrid, read_manifest, read_versioned

FORMAT_VERSION = 1
ENCODERS, TRANSLATORS = ("bert", "distilbert", "roberta", "xlm-roberta"), ("marian", "t5")
Method = Literal["unaligned", "M1", "M2", "M3"]


class Half(Struct, frozen=True, forbid_unknown_fields=True):
    """The side that reads, or the side that writes."""

    name: str  # of the pretrained model: on the hub, or its folder
    language: LanguageCode
    writing: Writing
    vocabulary: Vocabulary
    positions: Size
    architecture: dict[str, Any]  # transformers' configuration of the pretrained model


class HybridConfig(Struct, frozen=True, forbid_unknown_fields=True):
    encoder: Half
    translator: Half
    task_pieces: Annotated[int, Meta(ge=0)]  # in what tells the translation model its task
    shares_embedding: bool  # whether the decoder's output matrix is its embedding

    def __post_init__(self) -> None:
        if self.encoder.language == self.translator.language:
            raise ValueError("the two languages must differ")
        for half, kinds in ((self.encoder, ENCODERS), (self.translator, TRANSLATORS)):
            if half.architecture.get("model_type") not in kinds:
                raise ValueError(f"the `model_type` of {half.name} must be one of {', '.join(kinds)}")

    @property
    def outline(self) -> ModelConfig:
        """The hybrid as search and the text pipeline see a model: languages, vocabularies and lengths.

        They read no part's kind or width, so those are the least that a configuration allows.
        """
        source, target = self.encoder.language, self.translator.language
        languages = {
            half.language: LanguageConfig(
                half.writing,
                half.vocabulary,
                BertEncoderConfig(1, 1, 1, 1, half.positions),
                MeanPoolingConfig(),
                GruDecoderConfig(1, half.positions) if half is self.translator else None,
            )
            for half in (self.encoder, self.translator)
        }
        return ModelConfig(source, target, languages, {source: FeedForwardBridgeConfig()})


class HybridManifest(Struct, frozen=True, tag_field="kind", tag=HYBRID):
    format_version: int
    card: Card
    method: Method
    config: HybridConfig
    files: dict[str, str]  # path inside the folder -> SHA-256

    @property
    def name(self) -> str:
        return self.card.name

    @property
    def encoder(self) -> str:
        """The BERT that it came from, by hub name or folder."""
        return self.config.encoder.name

    @property
    def translator(self) -> str:
        """The translation model that it came from, by hub name or folder."""
        return self.config.translator.name


def outline_of(folder: Path) -> ModelConfig:
    """For the languages and directions of a BALM model or a hybrid."""
    return read_hybrid_manifest(folder).config.outline if is_hybrid(folder) else read_manifest(folder).config


def read_hybrid_manifest(folder: Path) -> HybridManifest:
    if not is_hybrid(folder) and (folder / MANIFEST).is_file():
        raise BalmError(f"The model in {folder} is not a hybrid, as 'balm train align' makes one.")
    return read_versioned(folder, HybridManifest, FORMAT_VERSION)
