"""Several encoders' samples of words, on a plane."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from balm_core.projection import tsne

GAP = 0.2  # between two maps, each of which is 1 wide


def borders(samples: Sequence[NDArray[np.floating]]) -> list[float]:
    """Along x, between one width's map and the next."""
    return [(column - 0.5) * (1 + GAP) for column in range(1, len({own.shape[1] for own in samples}))]


def word_map(samples: Sequence[NDArray[np.floating]]) -> list[NDArray[np.float32]]:
    """Points [n, 2] for each sample [n, width].

    Samples of one width share a t-SNE. No distance joins different widths, so their maps lie side by side.
    """
    placed: dict[int, NDArray[np.float32]] = {}
    for column, width in enumerate(dict.fromkeys(own.shape[1] for own in samples)):
        members = [number for number, own in enumerate(samples) if own.shape[1] == width]
        points = tsne(np.concatenate([samples[number] for number in members]))
        points -= (points.min(axis=0) + points.max(axis=0)) / 2
        points /= np.ptp(points, axis=0).max() or 1
        points[:, 0] += column * (1 + GAP)
        ends = np.cumsum([len(samples[number]) for number in members])
        placed.update(zip(members, np.split(points, ends[:-1]), strict=True))
    return [placed[number] for number in range(len(samples))]
