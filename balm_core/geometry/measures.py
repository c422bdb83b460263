"""AvgSim, SelfSim and IntraSim of one layer, from vectors that are seen once and not kept.

The cosines of all pairs among n unit vectors add up to |their sum|² − n, so a running sum gives the mean
over every pair exactly. `copies` says how often each vector or sentence occurs; by default, once.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize


def _mean_cosine(sums: Tensor, selves: Tensor, counts: Tensor) -> Tensor:
    """`selves` adds up each vector's product with itself: the count, less any vectors of zeros."""
    return ((sums.square().sum(dim=-1) - selves) / (counts * (counts - 1))).clamp(-1, 1)


def _weighted(vectors: Tensor, copies: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
    """Each vector's share of `_mean_cosine`'s three arguments."""
    counts = torch.ones(len(vectors)) if copies is None else copies.float()
    lengths = vectors.float().norm(dim=1)
    return vectors * (counts / lengths.clamp(min=1e-12))[:, None], counts * (lengths > 0), counts


class AvgSim:
    """The mean cosine between two words drawn at random."""

    def __init__(self) -> None:
        self._totals = [torch.zeros((), dtype=torch.float64)] * 3

    def add(self, vectors: Tensor, copies: Tensor | None = None) -> None:
        """`vectors` is [words, width], on the CPU."""
        shares = _weighted(vectors, copies)
        self._totals = [old + new.sum(dim=0).double() for old, new in zip(self._totals, shares, strict=True)]

    @property
    def value(self) -> float | None:
        """None for fewer than two words."""
        return float(_mean_cosine(*self._totals)) if self._totals[2] > 1 else None


class SelfSim:
    """For each of `words` words, the mean cosine between its occurrences. Each must occur at least twice."""

    def __init__(self, words: int, width: int) -> None:
        self._totals = torch.zeros(words, width), torch.zeros(words).double(), torch.zeros(words).double()

    def add(self, vectors: Tensor, words: Tensor, copies: Tensor | None = None) -> None:
        """`words` says which word each vector is an occurrence of."""
        for total, share in zip(self._totals, _weighted(vectors, copies), strict=True):
            total.index_add_(0, words, share.to(total.dtype))

    @property
    def values(self) -> Tensor:
        return _mean_cosine(*self._totals).float()

    @property
    def value(self) -> float | None:
        """The mean over the words, in which a rare one counts as much as a common one."""
        values = self.values
        return float(values.mean()) if len(values) else None


class IntraSim:
    """The mean cosine of a sentence's words to their mean, averaged over the sentences."""

    def __init__(self) -> None:
        self._sum = self._sentences = 0.0

    def add(self, vectors: Tensor, lengths: Tensor, copies: Tensor | None = None) -> None:
        """`vectors` holds whole sentences end to end; `lengths` and `copies` are [sentences]."""
        counts = torch.ones(len(lengths)) if copies is None else copies
        owners = torch.repeat_interleave(lengths)
        centres = normalize(vectors.new_zeros(len(lengths), vectors.shape[1]).index_add_(0, owners, vectors))
        cosines = (normalize(vectors) * centres[owners]).sum(dim=1).clamp(-1, 1)
        self._sum += float(cosines.double() @ (counts.double() / lengths)[owners])
        self._sentences += float(counts.sum())

    @property
    def value(self) -> float | None:
        return self._sum / self._sentences if self._sentences else None
