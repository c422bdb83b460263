"""One language's thoughts in, the other's out."""

from itertools import pairwise

from torch import Tensor, nn

from balm_core.config import BridgeConfig, FeedForwardBridgeConfig, ResidualBridgeConfig
from balm_core.network.layers import FeedForward, unit


class FeedForwardBridge(nn.Module):
    """Unlike the thesis's, it ends in a linear layer: thoughts are signed, and a ReLU's output is not."""

    def __init__(self, config: FeedForwardBridgeConfig, source_size: int, target_size: int) -> None:
        super().__init__()
        sizes = (source_size, *config.hidden)
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.out = nn.Linear(sizes[-1], target_size)

    def forward(self, thoughts: Tensor) -> Tensor:
        for layer in self.layers:
            thoughts = layer(thoughts).relu()
        return self.out(thoughts)


class ResidualBridge(nn.Module):
    def __init__(self, config: ResidualBridgeConfig, size: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(FeedForward(size, config.feed_forward) for _ in range(config.layers))

    def forward(self, thoughts: Tensor) -> Tensor:
        for layer in self.layers:
            thoughts = unit(thoughts + layer(thoughts))
        return thoughts


def build_bridge(config: BridgeConfig, source_size: int, target_size: int) -> nn.Module:
    if isinstance(config, ResidualBridgeConfig):
        return ResidualBridge(config, source_size)
    return FeedForwardBridge(config, source_size, target_size)
