"""Blocks that several parts share. Every tensor is [n, length, width]."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional


class Seating(NamedTuple):
    """In a search, each of n thoughts has a few seats, and each row of one piece has one of those seats."""

    seats: Tensor  # [rows]: each row's seat, counted through all thoughts
    rows: Tensor  # [n, seats]: the row in each seat; any row, if the seat is empty


def unit(thoughts: Tensor) -> Tensor:
    """Zero mean and unit variance over the whole vector."""
    return functional.layer_norm(thoughts, thoughts.shape[-1:])


class FeedForward(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.up = nn.Linear(width, hidden)
        self.down = nn.Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.down(functional.gelu(self.up(x)))


class Attend(nn.Module):
    """Scaled dot-product attention. It is a module so that the exporter can make it one operation."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
        """`mask` broadcasts to [n, heads, queries, keys], and is true where a query may look."""
        q, k, v = (self.split_heads(x) for x in (queries, keys, values))
        return functional.scaled_dot_product_attention(q, k, v, mask).transpose(1, 2).flatten(2)

    def split_heads(self, x: Tensor) -> Tensor:
        return x.unflatten(2, (self.heads, -1)).transpose(1, 2)


class SelfAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.qkv = nn.Linear(width, 3 * width)
        self.attend = Attend(heads)
        self.out = nn.Linear(width, width)

    def project(self, x: Tensor) -> tuple[Tensor, ...]:
        """Queries, keys and values."""
        return self.qkv(x).chunk(3, dim=2)

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
        return self.out(self.attend(queries, keys, values, mask))


class CrossAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.q = nn.Linear(width, width)
        self.kv = nn.Linear(width, 2 * width)
        self.attend = Attend(heads)
        self.out = nn.Linear(width, width)

    def project(self, memory: Tensor) -> tuple[Tensor, ...]:
        """Keys and values, computed once however often they are attended to."""
        return self.kv(memory).chunk(2, dim=2)

    def forward(self, x: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None) -> Tensor:
        """`x` may be [1, length, width], when every sentence asks the same questions."""
        return self.out(self.attend(self.q(x).expand(keys.shape[0], -1, -1), keys, values, mask))

    def seated(
        self, x: Tensor, seating: Seating, keys: Tensor, values: Tensor, mask: Tensor | None = None
    ) -> Tensor:
        """All rows of a thought ask together, so its keys and values are never copied for the beam."""
        answers = self.attend(functional.embedding(seating.rows, self.q(x).flatten(1)), keys, values, mask)
        return self.out(answers.reshape(-1, 1, x.shape[2]).index_select(0, seating.seats))
