"""What a model is made of. The thesis's model and the starter are two values of `ModelConfig`."""

from typing import Annotated

from msgspec import Meta, Struct

from balm_core.errors import BalmError

Size = Annotated[int, Meta(gt=0)]
TokenId = Annotated[int, Meta(ge=0)]
# A code names a folder inside the model, so it can hold no path.
LanguageCode = Annotated[str, Meta(pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*\Z")]


class PartConfig(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind"):
    """A part that can be swapped. In JSON, its `kind` says which one it is."""


def _check_heads(width: int, heads: int) -> None:
    if width % heads:
        raise ValueError(f"`heads` ({heads}) must divide the width ({width})")


class BertEncoderConfig(PartConfig, frozen=True, tag="bert"):
    width: Size
    layers: Size
    heads: Size
    feed_forward: Size
    positions: Size
    epsilon: float = 1e-12

    def __post_init__(self) -> None:
        _check_heads(self.width, self.heads)


class MeanPoolingConfig(PartConfig, frozen=True, tag="mean"):
    """The thought is the mean of the encoder's states, padding left out."""


class QueryPoolingConfig(PartConfig, frozen=True, tag="queries"):
    """Each learned query fills one slot, and the thought is the slots end to end."""

    slots: Size
    slot_width: Size
    heads: Size
    feed_forward: Size


class GruDecoderConfig(PartConfig, frozen=True, tag="gru"):
    """One GRU layer whose first state is the thought."""

    embedding: Size
    positions: Size = 128


class TransformerDecoderConfig(PartConfig, frozen=True, tag="transformer"):
    """A Transformer that attends to the thought cut into slots, and shares the encoder's embedding."""

    slots: Size
    layers: Size
    heads: Size
    feed_forward: Size
    positions: Size = 128


class FeedForwardBridgeConfig(PartConfig, frozen=True, tag="feed-forward"):
    """A ReLU layer for each hidden width, then a linear one. With none, the bridge is linear."""

    hidden: tuple[Size, ...] = ()


class ResidualBridgeConfig(PartConfig, frozen=True, tag="residual"):
    feed_forward: Size
    layers: Size = 1


PoolingConfig = MeanPoolingConfig | QueryPoolingConfig
DecoderConfig = GruDecoderConfig | TransformerDecoderConfig
BridgeConfig = FeedForwardBridgeConfig | ResidualBridgeConfig


class Vocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    """How many pieces a tokenizer has, and the ids of its control tokens."""

    size: Size
    start: TokenId
    pad: TokenId
    end: TokenId
    unknown: TokenId

    def __post_init__(self) -> None:
        if max(self.start, self.pad, self.end, self.unknown) >= self.size:
            raise ValueError(f"a control token's id must be below `size` ({self.size})")


class Writing(Struct, frozen=True, forbid_unknown_fields=True):
    """A language's name, and how it writes 1,234.5. Without the marks, numbers stay as typed."""

    name: str
    decimal_mark: str = ""
    group_mark: str = ""


class LanguageConfig(Struct, frozen=True, forbid_unknown_fields=True):
    writing: Writing
    vocabulary: Vocabulary
    encoder: BertEncoderConfig
    pooling: PoolingConfig
    decoder: DecoderConfig | None = None

    def __post_init__(self) -> None:
        if isinstance(self.pooling, QueryPoolingConfig):
            _check_heads(self.encoder.width, self.pooling.heads)
        if isinstance(self.decoder, TransformerDecoderConfig):
            _check_heads(self.encoder.width, self.decoder.heads)
            if self.thought_size % self.decoder.slots:
                raise ValueError(f"the decoder's `slots` must divide the thought's {self.thought_size}")

    @property
    def longest_input(self) -> int:
        """In pieces, leaving room for the start and end tokens."""
        return self.encoder.positions - 2

    @property
    def longest_lesson(self) -> int:
        """The most pieces that can be both read and written."""
        return min(self.longest_input, self.decoder.positions - 1) if self.decoder else self.longest_input

    @property
    def thought_size(self) -> int:
        if isinstance(self.pooling, QueryPoolingConfig):
            return self.pooling.slots * self.pooling.slot_width
        return self.encoder.width


class ModelConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """Two languages, and up to one bridge out of each."""

    source: LanguageCode
    target: LanguageCode
    languages: dict[LanguageCode, LanguageConfig]
    bridges: dict[LanguageCode, BridgeConfig]

    def __post_init__(self) -> None:
        if self.source == self.target or self.languages.keys() != {self.source, self.target}:
            raise ValueError("`languages` must hold `source` and `target`, and the two must differ")
        if not self.bridges.keys() <= self.languages.keys():
            raise ValueError("each key of `bridges` must be one of `languages`")
        sizes = {language.thought_size for language in self.languages.values()}
        if len(sizes) > 1 and any(isinstance(b, ResidualBridgeConfig) for b in self.bridges.values()):
            raise ValueError("a residual bridge needs thoughts of the same size on both sides")

    def language(self, code: str) -> LanguageConfig:
        if code not in self.languages:
            raise BalmError(f"This model knows '{self.source}' and '{self.target}', not '{code}'.")
        return self.languages[code]

    def other(self, code: str) -> str:
        return self.target if code == self.source else self.source

    def direction(self, reverse: bool) -> tuple[str, str]:
        return (self.target, self.source) if reverse else (self.source, self.target)

    def decoder(self, code: str) -> DecoderConfig:
        language = self.language(code)
        if language.decoder is None:
            name = language.writing.name
            raise BalmError(f"This model has no {name} decoder, so it cannot write {name}.")
        return language.decoder

    def longest_scored(self, code: str) -> int:
        """The most pieces that a decoder can score, leaving room for the start token."""
        return self.decoder(code).positions - 1

    def bridge(self, source: str) -> BridgeConfig:
        names = [self.language(code).writing.name for code in (source, self.other(source))]
        if source not in self.bridges:
            raise BalmError(f"This model has no bridge from {names[0]} to {names[1]}.")
        return self.bridges[source]

    def translates_from(self, source: str) -> bool:
        return source in self.bridges and self.languages[self.other(source)].decoder is not None
