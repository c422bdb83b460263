"""The bridge's quality in numbers."""

import numpy as np

from balm_core.engines.base import Floats
from balm_core.maps.records import Quality, Rows
from balm_core.whitening import unit

TIE = 1e-5  # Cosines this close are the same, as those of a reference that comes twice are.


def retrieve(bridged: Floats, references: Floats) -> tuple[Quality, Rows]:
    """Also, for each output, how many other references are nearer than its own. It takes at least two."""
    cosines, count = unit(bridged) @ unit(references).T, len(bridged)
    own = cosines.diagonal()
    ranks = (cosines > own[:, None] + TIE).sum(axis=1)
    # A thought of zeros is as near to one reference as to any other.
    ranks[~bridged.any(axis=1)] = count - 1
    others = (cosines.sum(dtype=np.float64) - own.sum(dtype=np.float64)) / (count * (count - 1))
    first, top_five = float((ranks < 1).mean()), float((ranks < 5).mean())
    return Quality(count, first, top_five, float(own.mean()), float(others)), ranks


def in_words(quality: Quality) -> str:
    return (
        f"Retrieval {quality.first:.1%} of {quality.pairs:,} (top 5: {quality.top_five:.1%}) · "
        f"mean cosine {quality.cosine:.3f} (others {quality.background:.3f})"
    )
