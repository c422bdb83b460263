"""The parts put together: two languages, and a bridge each way."""

from pathlib import Path
from typing import Self

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from balm_core.config import LanguageConfig, ModelConfig
from balm_core.network.bridge import build_bridge
from balm_core.network.decoder import Decoder, build_decoder
from balm_core.network.encoder import BertEncoder
from balm_core.network.pooling import build_pooling
from balm_core.storage.folder import StoredModel, write_model
from balm_core.storage.manifest import Card
from balm_core.storage.weights import Weights


class Language(nn.Module):
    """What a model knows of one language. Alone, it is that language's autoencoder."""

    def __init__(self, encoder: BertEncoder, pooling: nn.Module, decoder: Decoder | None) -> None:
        super().__init__()
        self.encoder = encoder
        self.pooling = pooling
        self.decoder = decoder

    @classmethod
    def from_config(cls, config: LanguageConfig) -> Self:
        encoder = BertEncoder(config.encoder, config.vocabulary.size)
        decoder = None
        if config.decoder is not None:
            decoder = build_decoder(config.decoder, config.thought_size, encoder.embedding)
        return cls(encoder, build_pooling(config.pooling, config.encoder.width), decoder)

    def encode(self, ids: Tensor, real: Tensor) -> Tensor:
        return self.pooling(self.encoder(ids, real), real)

    def decode(self, thoughts: Tensor, ids: Tensor) -> Tensor:
        if self.decoder is None:
            raise ValueError("this language has no decoder")
        return self.decoder(thoughts, ids)


class Balm(nn.Module):
    """A model with random weights, until `from_stored` or training gives it better ones."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.languages = nn.ModuleDict({c: Language.from_config(own) for c, own in config.languages.items()})
        size = {code: language.thought_size for code, language in config.languages.items()}
        self.bridges = nn.ModuleDict(
            {c: build_bridge(own, size[c], size[config.other(c)]) for c, own in config.bridges.items()}
        )

    def language(self, code: str) -> Language:
        language = self.languages[code]
        assert isinstance(language, Language)
        return language

    def forward(self, source: str, ids: Tensor, real: Tensor, target_ids: Tensor) -> Tensor:
        """The BALM equation: logits of the piece that follows each of `target_ids`."""
        reader, writer = self.language(source), self.language(self.config.other(source))
        return writer.decode(self.bridges[source](reader.encode(ids, real)), target_ids)

    @classmethod
    def from_stored(cls, stored: StoredModel) -> Self:
        network = cls(stored.manifest.config)
        parameters = dict(network.named_parameters())  # A shared matrix is listed, and stored, once.
        stored.check_shapes({name: tuple(parameter.shape) for name, parameter in parameters.items()})
        for name, parameter in parameters.items():
            parameter.detach().numpy()[...] = stored.weights.float32(name)
        return network.eval()

    def weights(self) -> Weights:
        return Weights({n: p.detach().to("cpu", torch.float32).numpy() for n, p in self.named_parameters()})

    def save(self, folder: Path, card: Card, tokenizers: dict[str, Tokenizer]) -> None:
        write_model(folder, card, self.config, self.weights(), tokenizers)
