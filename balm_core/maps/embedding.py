"""A t-SNE picture that other thoughts can be placed on without moving it."""

import numpy as np

from balm_core.engines.base import Floats
from balm_core.maps.records import Points, Rows
from balm_core.maps.sentences import evenly
from balm_core.maps.space import Space, blocks

MOST_ANCHORS = 3_000
GUIDES = 5  # anchors that place a thought
SHARPNESS = 20  # of their weights, for each unit of cosine


def anchor_rows(count: int) -> Rows:
    """The sentences that t-SNE lays out itself."""
    return evenly(count, MOST_ANCHORS)


class Embedding:
    def __init__(self, space: Space, anchors: Points) -> None:
        rows = anchor_rows(len(space.thoughts))
        self._space, self._anchors, self._gists = space, anchors, space.gist(space.thoughts[rows])
        self.points = anchors
        if len(rows) < len(space.thoughts):
            self.points = np.concatenate([self.place(own) for own in blocks(space.thoughts)])
            self.points[rows] = anchors

    def place(self, thoughts: Floats) -> Points:
        """Among the most similar anchors, and near the best of them."""
        cosines, count = self._space.gist(thoughts) @ self._gists.T, min(GUIDES, len(self._gists))
        best = cosines.argpartition(-count, axis=1)[:, -count:]
        weights = np.exp(SHARPNESS * np.take_along_axis(cosines, best, axis=1))
        return np.einsum("ng,ngd->nd", weights / weights.sum(axis=1, keepdims=True), self._anchors[best])
