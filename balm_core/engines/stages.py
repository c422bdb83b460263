"""Inference as five modules with flat tensor arguments, which torch runs and the exporter traces."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from balm_core.engines.base import Stage
from balm_core.network.balm import Balm, Language
from balm_core.network.decoder import Decoder
from balm_core.network.layers import Seating

BLOCK = 64
RIVALS = 3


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


class _Decoding(nn.Module):
    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.decoder = decoder


class Start(_Decoding):
    def forward(self, thoughts: Tensor) -> list[Tensor]:
        """How many tensors the memory has, then the memory, then the state."""
        memory, state = self.decoder.start(thoughts)
        return [torch.tensor(len(memory)), *memory, *state]


class Step(_Decoding):
    def forward(
        self, parents: Tensor, pieces: Tensor, seats: Tensor, rows: Tensor, ranks: Tensor, *cache: Tensor
    ) -> list[Tensor]:
        """The best pieces, their log-probabilities, the next state. The length of `ranks` is how many."""
        split = self.decoder.memory_count
        state = [tensor.index_select(0, parents) for tensor in cache[split:]]
        hidden, state = self.decoder.advance(
            pieces[:, None], list(cache[:split]), state, Seating(seats, rows)
        )
        log_probs, ids = best(self.decoder.output(hidden).log_softmax(dim=2).flatten(1), ranks.shape[0])
        return [ids, log_probs, *state]


class Score(_Decoding):
    def forward(self, thoughts: Tensor, ids: Tensor, following: Tensor) -> list[Tensor]:
        return scored(self.decoder(thoughts, ids), following)


def scored(logits: Tensor, following: Tensor) -> list[Tensor]:
    """The log-probability of each of `following`, then each place's best pieces, and theirs."""
    log_probs = logits.log_softmax(dim=2)
    values, pieces = best(log_probs.flatten(0, 1), min(RIVALS + 1, log_probs.shape[2]))
    return [log_probs.gather(2, following[..., None]).flatten(1), pieces, values]


def build_stage(network: Balm, stage: Stage, code: str) -> nn.Module:
    if stage is Stage.BRIDGE:
        return Bridge(network.bridges[code])
    language = network.language(code)
    if stage is Stage.ENCODE:
        return Encode(language)
    assert language.decoder is not None
    return {Stage.START: Start, Stage.STEP: Step, Stage.SCORE: Score}[stage](language.decoder)
