"""Comparing thoughts by what they say.

A few directions of a thought-space carry a sentence's form, such as its length or its question mark, and hold
most of the variance. Whitening scales them down, so that the words count too.
"""

from typing import NamedTuple, Self

import numpy as np

from balm_core.engines.base import Floats


class Whitening(NamedTuple):
    centre: Floats
    matrix: Floats  # [thought size, directions], the direction of most variance last

    @classmethod
    def of(cls, thoughts: Floats) -> Self:
        count, size = thoughts.shape
        if 4 * count < size:  # The same, and much quicker for a few.
            _, roots, axes = np.linalg.svd(thoughts - thoughts.mean(axis=0))
            variances, directions = (
                np.pad(roots[::-1] ** 2 / (count - 1), (size - count, 0)),
                axes[::-1].T.copy(),
            )
        else:
            variances, directions = np.linalg.eigh(np.cov(thoughts.T, dtype=np.float32))
        # The mean of those that can be above zero. With less, a few thoughts would end up equally far apart.
        floor = variances.sum() / min(size, count - 1)
        return cls(thoughts.mean(axis=0), directions / np.sqrt(variances.clip(min=0) + floor + 1e-12))

    def strongest(self, directions: int) -> "Whitening":
        return Whitening(self.centre, self.matrix[:, -directions:].copy())

    def apply(self, thoughts: Floats) -> Floats:
        return (thoughts - self.centre) @ self.matrix


def unit(thoughts: Floats) -> Floats:
    return thoughts / np.linalg.norm(thoughts, axis=-1, keepdims=True).clip(min=1e-12)
