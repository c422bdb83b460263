"""A thought in, the next piece's logits out. A decoder sees the thought and nothing else of the source."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from balm_core.config import DecoderConfig, GruDecoderConfig, TransformerDecoderConfig
from balm_core.network.layers import CrossAttention, FeedForward, Seating, SelfAttention


class Decoder(nn.Module, ABC):
    """Training and search share `advance`: one gives it whole sentences, the other a piece at a time.

    `memory` is fixed and has a row for each thought. `state` grows and has a row for each hypothesis.
    Without a `seating` the two have the same rows.
    """

    output: nn.Linear
    memory_count = 0  # how many tensors the memory has

    @abstractmethod
    def start(self, thoughts: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """The memory and the first state."""

    @abstractmethod
    def advance(
        self, ids: Tensor, memory: list[Tensor], state: list[Tensor], seating: Seating | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        """Read `ids` [rows, length]; give the input of `output` [rows, length, width] and the next state."""

    def forward(self, thoughts: Tensor, ids: Tensor) -> Tensor:
        """Logits [n, length, vocabulary] of the piece that follows each of `ids`."""
        hidden, _ = self.advance(ids, *self.start(thoughts))
        return self.output(hidden)


class GruDecoder(Decoder):
    def __init__(self, config: GruDecoderConfig, thought_size: int, vocabulary_size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, config.embedding)
        self.gru = nn.GRU(config.embedding, thought_size, batch_first=True)
        self.output = nn.Linear(thought_size, vocabulary_size)

    def start(self, thoughts: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        return [], [thoughts]

    def advance(
        self, ids: Tensor, memory: list[Tensor], state: list[Tensor], seating: Seating | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        hidden, last = self.gru(self.embedding(ids), state[0][None].contiguous())
        return hidden.contiguous(), [last[0]]  # Else the output matrix is copied for each sentence.


class TransformerLayer(nn.Module):
    def __init__(self, config: TransformerDecoderConfig, width: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.attention = SelfAttention(width, config.heads)
        self.cross_norm = nn.LayerNorm(width)
        self.cross = CrossAttention(width, config.heads)
        self.feed_forward_norm = nn.LayerNorm(width)
        self.feed_forward = FeedForward(width, config.feed_forward)

    def forward(
        self,
        x: Tensor,
        memory: list[Tensor],
        past: list[Tensor],
        causal: Tensor | None,
        seating: Seating | None,
    ) -> tuple[Tensor, list[Tensor]]:
        queries, *new = self.attention.project(self.attention_norm(x))
        cache = [torch.cat(pair, dim=1) for pair in zip(past, new, strict=True)]
        x = x + self.attention(queries, *cache, causal)
        asking = self.cross_norm(x)
        x = x + (self.cross.seated(asking, seating, *memory) if seating else self.cross(asking, *memory))
        return x + self.feed_forward(self.feed_forward_norm(x)), cache


class TransformerDecoder(Decoder):
    """Memory and state each hold keys, then values, for layer after layer: [rows, length, width]."""

    def __init__(self, config: TransformerDecoderConfig, thought_size: int, embedding: nn.Embedding) -> None:
        super().__init__()
        width = embedding.embedding_dim
        self.memory_count = 2 * config.layers
        self.embedding = embedding
        self.expand = nn.Linear(thought_size // config.slots, width)
        self.slots = nn.Parameter(torch.randn(config.slots, width) * 0.02)
        self.memory_norm = nn.LayerNorm(width)
        self.positions = nn.Parameter(torch.randn(config.positions, width) * 0.02)
        self.input_norm = nn.LayerNorm(width)
        self.layers = nn.ModuleList(TransformerLayer(config, width) for _ in range(config.layers))
        self.final_norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, width)
        self.output = nn.Linear(width, embedding.num_embeddings)
        self.output.weight = embedding.weight

    def start(self, thoughts: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        slots = self.expand(thoughts.unflatten(1, (self.slots.shape[0], -1))) + self.slots
        return self.remember(self.memory_norm(slots))

    def remember(self, slots: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        memory = [
            part
            for layer in self.layers
            if isinstance(layer, TransformerLayer)
            for part in layer.cross.project(slots)
        ]
        return memory, [part[:, :0] for part in memory]

    def advance(
        self, ids: Tensor, memory: list[Tensor], state: list[Tensor], seating: Seating | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        seen, length = state[0].shape[1], ids.shape[1]
        places = torch.arange(seen, seen + length, device=ids.device)
        x = self.input_norm(self.embedding(ids) + self.positions.index_select(0, places))
        causal = torch.arange(seen + length, device=ids.device) <= places[:, None] if length > 1 else None
        following: list[Tensor] = []
        mask = memory[2 * len(self.layers) :]  # A thought has no padding, and so needs none.
        for index, layer in enumerate(self.layers):
            own = slice(2 * index, 2 * index + 2)
            x, cache = layer(x, memory[own] + mask, state[own], causal, seating)
            following += cache
        return self.head(self.final_norm(x)), following


def build_decoder(config: DecoderConfig, thought_size: int, embedding: nn.Embedding) -> Decoder:
    if isinstance(config, GruDecoderConfig):
        return GruDecoder(config, thought_size, embedding.num_embeddings)
    return TransformerDecoder(config, thought_size, embedding)
