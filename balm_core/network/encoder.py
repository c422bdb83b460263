"""Pieces in, one state for each piece out."""

import torch
from torch import Tensor, nn

from balm_core.config import BertEncoderConfig
from balm_core.network.layers import FeedForward, SelfAttention


class BertLayer(nn.Module):
    def __init__(self, config: BertEncoderConfig) -> None:
        super().__init__()
        self.attention = SelfAttention(config.width, config.heads)
        self.attention_norm = nn.LayerNorm(config.width, config.epsilon)
        self.feed_forward = FeedForward(config.width, config.feed_forward)
        self.feed_forward_norm = nn.LayerNorm(config.width, config.epsilon)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = self.attention_norm(x + self.attention(*self.attention.project(x), mask))
        return self.feed_forward_norm(x + self.feed_forward(x))


class BertEncoder(nn.Module):
    """BERT for one segment. It is not transformers' class, whose import alone takes seconds."""

    def __init__(self, config: BertEncoderConfig, vocabulary_size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, config.width)
        nn.init.normal_(self.embedding.weight, std=0.02)
        self.positions = nn.Parameter(torch.randn(config.positions, config.width) * 0.02)
        self.norm = nn.LayerNorm(config.width, config.epsilon)
        self.layers = nn.ModuleList(BertLayer(config) for _ in range(config.layers))

    def forward(self, ids: Tensor, real: Tensor) -> Tensor:
        """`ids` and `real` (false on padding) are [n, length]; the states are [n, length, width]."""
        x = self.norm(self.embedding(ids) + self.positions[: ids.shape[1]])
        for layer in self.layers:
            x = layer(x, real[:, None, None, :])
        return x
