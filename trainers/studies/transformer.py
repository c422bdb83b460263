"""The baseline: an ordinary Transformer, whose decoder attends to every piece of the source.

It is made of BALM's own layers, so that the fixed-length thought is all that the two differ in.
"""

import numpy as np
from torch import Tensor, nn

from balm_core.config import ModelConfig, TransformerDecoderConfig
from balm_core.engines.base import Floats
from balm_core.network.balm import Balm
from balm_core.network.decoder import TransformerDecoder
from balm_core.runner import Runner, Sentences


class Unpooled(nn.Module):
    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        """Zeros mark the padding."""
        return states * real[..., None]


class AttendingDecoder(TransformerDecoder):
    """Where BALM's is given thoughts, it is given the encoder's states [n, length, width]."""

    def __init__(self, config: TransformerDecoderConfig, embedding: nn.Embedding) -> None:
        super().__init__(config, config.slots, embedding)
        del self.expand, self.slots, self.memory_norm
        self.memory_count += 1

    def start(self, thoughts: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        memory, state = self.remember(thoughts)
        return [*memory, thoughts.ne(0).any(dim=2)[:, None, None, :]], state


class AttendingRunner(Runner):
    def _thoughts(self, sentences: Sentences, source: str, target: str) -> Floats:
        groups = [self.engine.encode(source, ids, real) for _, ids, real in self._padded(sentences, source)]
        longest = max(own.shape[1] for own in groups)
        return np.concatenate([np.pad(own, ((0, 0), (0, longest - own.shape[1]), (0, 0))) for own in groups])


def transformer(config: ModelConfig) -> Balm:
    """The source's encoder and the target's decoder, with neither pooling nor a bridge between them."""
    network, decoder = Balm(config), config.decoder(config.target)
    assert isinstance(decoder, TransformerDecoderConfig)
    writer = network.language(config.target)
    writer.decoder = AttendingDecoder(decoder, writer.encoder.embedding)
    network.language(config.source).pooling = Unpooled()
    network.bridges[config.source] = nn.Identity()
    return network
