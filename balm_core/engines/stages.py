"""Inference as four modules with flat tensor arguments, which torch runs and the exporter traces."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from balm_core.engines.base import Stage
from balm_core.network.balm import Balm, Language
from balm_core.network.decoder import Decoder

BLOCK = 64


def best(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk` along rows, in two rounds: the best scores all lie in the blocks with the best maxima.

    A CPU takes maxima with vector instructions and a top-k without, so this is several times faster.
    """
    if scores.shape[1] % BLOCK or scores.shape[1] < BLOCK * BLOCK:
        return scores.topk(count)
    blocks = scores.unflatten(1, (-1, BLOCK))
    chosen = blocks.amax(dim=2).topk(count).indices
    rows = torch.arange(scores.shape[0], device=scores.device)[:, None]
    shortlist = functional.embedding(rows * blocks.shape[1] + chosen, blocks.flatten(0, 1))
    values, places = shortlist.flatten(1).topk(count)
    ids = chosen[:, :, None] * BLOCK + torch.arange(BLOCK, device=scores.device)
    return values, ids.flatten(1).gather(1, places)


class Encode(nn.Module):
    def __init__(self, language: Language) -> None:
        super().__init__()
        self.language = language

    def forward(self, ids: Tensor, real: Tensor) -> list[Tensor]:
        return [self.language.encode(ids, real)]


class Bridge(nn.Module):
    def __init__(self, bridge: nn.Module) -> None:
        super().__init__()
        self.bridge = bridge

    def forward(self, thoughts: Tensor) -> list[Tensor]:
        return [self.bridge(thoughts)]


class Start(nn.Module):
    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(self, thoughts: Tensor) -> list[Tensor]:
        """How many tensors the memory has, then the memory, then the state."""
        memory, state = self.decoder.start(thoughts)
        return [torch.tensor(len(memory)), *memory, *state]


class Step(nn.Module):
    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(
        self, parents: Tensor, pieces: Tensor, wanted: Tensor, ranks: Tensor, *cache: Tensor
    ) -> list[Tensor]:
        """The fields of `Choices`, then the next state. The length of `ranks` says how many choices."""
        split = self.decoder.memory_count
        state = [tensor.index_select(0, parents) for tensor in cache[split:]]
        hidden, state = self.decoder.advance(pieces[:, None], list(cache[:split]), state)
        log_probs = self.decoder.output(hidden.flatten(1)).log_softmax(dim=1)
        values, ids = best(log_probs, ranks.shape[0])
        return [ids, values, log_probs.gather(1, wanted[:, None]).flatten(), *state]


def build_stage(network: Balm, stage: Stage, code: str) -> nn.Module:
    if stage is Stage.BRIDGE:
        return Bridge(network.bridges[code])
    language = network.language(code)
    if stage is Stage.ENCODE:
        return Encode(language)
    assert language.decoder is not None
    return Start(language.decoder) if stage is Stage.START else Step(language.decoder)
