"""States [n, length, width] in, one thought [n, size] for each sentence out."""

import torch
from torch import Tensor, nn

from balm_core.config import PoolingConfig, QueryPoolingConfig
from balm_core.network.layers import CrossAttention, FeedForward, unit


class MeanPooling(nn.Module):
    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        # Unlike in the thesis's code, padding is not counted.
        return states.masked_fill(~real[..., None], 0).sum(dim=1) / real.sum(dim=1, keepdim=True)


class QueryPooling(nn.Module):
    def __init__(self, config: QueryPoolingConfig, width: int) -> None:
        super().__init__()
        self.queries = nn.Parameter(torch.randn(config.slots, width))
        self.attention = CrossAttention(width, config.heads)
        self.norm = nn.LayerNorm(width)
        self.feed_forward = FeedForward(width, config.feed_forward)
        self.project = nn.Linear(width, config.slot_width)

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        slots = self.attention(self.queries[None], *self.attention.project(states), real[:, None, None, :])
        slots = slots + self.feed_forward(self.norm(slots))
        return unit(self.project(slots).flatten(1))


def build_pooling(config: PoolingConfig, width: int) -> nn.Module:
    return QueryPooling(config, width) if isinstance(config, QueryPoolingConfig) else MeanPooling()
