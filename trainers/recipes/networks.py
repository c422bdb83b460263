"""Putting a network together from pretrained encoders, new parts, and parts of an earlier model."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import torch
from babel import Locale, UnknownLocaleError, numbers
from msgspec.structs import replace
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from balm_core.config import (
    BridgeConfig,
    FeedForwardBridgeConfig,
    LanguageConfig,
    ModelConfig,
    QueryPoolingConfig,
    ResidualBridgeConfig,
    TransformerDecoderConfig,
    Writing,
)
from balm_core.corpora.corpus import Progress
from balm_core.errors import BalmError
from balm_core.network.balm import Balm
from balm_core.network.pretrained import PretrainedEncoder, load_encoder
from balm_core.network.pruning import pruned
from balm_core.storage.folder import StoredModel
from trainers.data.material import Material

_DRAWS = (
    *(torch.rand, torch.randn, Tensor.uniform_, Tensor.normal_),
    *(nn.init.uniform_, nn.init.normal_, nn.init.kaiming_uniform_),
)


class Seeded(TorchFunctionMode):
    """Inside, this thread's new weights come from a generator of their own. torch's serves all threads."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._random = torch.Generator().manual_seed(seed)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if func in _DRAWS and kwargs.get("generator") is None:
            kwargs = kwargs | {"generator": self._random}
        return func(*args, **kwargs)


@dataclass
class Parts:
    """What a network is to be made of. A part without a module starts from random weights."""

    languages: dict[str, LanguageConfig] = field(default_factory=dict)
    bridges: dict[str, BridgeConfig] = field(default_factory=dict)
    tokenizers: dict[str, Tokenizer] = field(default_factory=dict)
    modules: dict[str, nn.Module] = field(default_factory=dict)  # by their names in the network

    def reuse(self, base: StoredModel, *codes: str) -> Balm:
        """Take over these languages. Returns the whole base."""
        network = Balm.from_stored(base)
        for code in codes:
            self.languages[code], self.tokenizers[code] = network.config.language(code), base.tokenizers[code]
            self.modules |= {
                f"languages.{code}.{n}": part for n, part in network.language(code).named_children()
            }
        return network

    def add(self, code: str, own: PretrainedEncoder, like: LanguageConfig) -> None:
        """A language on a pretrained encoder, whose other parts are of the same kinds as those of `like`."""
        self.languages[code] = fitted(
            like, writing=writing(code), vocabulary=own.vocabulary, encoder=own.config
        )
        self.modules = {name: part for name, part in self.modules.items() if name.split(".")[1] != code}
        self.tokenizers[code], self.modules[f"languages.{code}.encoder"] = own.tokenizer, own.encoder

    def assemble(self, source: str, target: str) -> "Draft":
        network = Balm(ModelConfig(source, target, self.languages, self.bridges))
        for name, module in self.modules.items():
            network.get_submodule(name).load_state_dict(module.state_dict())
        return Draft(network, self.tokenizers)


@dataclass(frozen=True)
class Draft:
    """A network before this run has trained it."""

    network: Balm
    tokenizers: dict[str, Tokenizer]


@dataclass(frozen=True)
class Supplies:
    """What a draft is made from."""

    material: Material
    stored: StoredModel | None
    progress: Progress

    @property
    def base(self) -> StoredModel:
        assert self.stored is not None
        return self.stored

    def whole_base(self) -> Draft:
        return Draft(Balm.from_stored(self.base), self.base.tokenizers)

    def encoder(self, name: str, code: str, pieces: int, layers: int | None = None) -> PretrainedEncoder:
        self.progress(f"Loading {name}", 0, 0)
        whole = load_encoder(name, self.progress)
        self.progress(f"Choosing the {writing(code).name} vocabulary", 0, 0)
        return pruned(whole, self.material.text(code), pieces, layers)


def fitted(like: LanguageConfig, **changes: Any) -> LanguageConfig:
    """`like` with these changes, and with numbers of heads that divide its encoder's width."""
    fields = {name: getattr(like, name) for name in like.__struct_fields__} | changes
    for name, part in fields.items():
        if isinstance(part, QueryPoolingConfig | TransformerDecoderConfig):
            width = fields["encoder"].width
            fields[name] = replace(part, heads=math.gcd(width, part.heads) if width % 64 else width // 64)
    try:
        return LanguageConfig(**fields)
    except ValueError as error:
        raise BalmError(f"These parts do not fit together: {error}.") from error


def new_bridge(kind: str, source: LanguageConfig, target: LanguageConfig) -> BridgeConfig:
    size = target.thought_size
    if kind != "residual":
        return FeedForwardBridgeConfig((size,) * {"linear": 0, "thesis": 2, "deep": 4}[kind])
    if source.thought_size != size:
        raise BalmError("A residual bridge needs thoughts of the same size in both languages.")
    return ResidualBridgeConfig(size)


def writing(code: str) -> Writing:
    with suppress(UnknownLocaleError, ValueError):
        locale = Locale.parse(code, sep="-")
        group = numbers.get_group_symbol(locale)
        return Writing(locale.english_name or code, numbers.get_decimal_symbol(locale), group.strip() or " ")
    return Writing(code)
