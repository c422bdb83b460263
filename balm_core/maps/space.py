"""One language's thoughts: their principal components, and who is near whom."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from sklearn.decomposition import PCA

from balm_core.engines.base import Floats
from balm_core.maps.plane import is_split
from balm_core.maps.records import COMPONENTS, Component, Near
from balm_core.maps.sentences import evenly
from balm_core.whitening import Whitening, unit

FITTED = 5_000  # thoughts from which the axes and the whitening are taken
BLOCK = 5_000  # thoughts that are copied at a time
NEIGHBOURS = 12
ENDS = 3  # sentences at each end of an axis
GIST = 64  # whitened directions, for clusters and t-SNE
NOISE = 1e-9  # of the thoughts' mean square: a variance below this is rounding


def blocks(thoughts: Floats) -> Iterator[Floats]:
    return (thoughts[start : start + BLOCK] for start in range(0, len(thoughts), BLOCK))


class Space:
    """Components that the thoughts have no room for are zero."""

    def __init__(self, thoughts: Floats) -> None:
        self.thoughts = thoughts
        fitted = self._fitted()
        self._centre = fitted.mean(axis=0, dtype=np.float64).astype(np.float32)
        self._axes = np.zeros((fitted.shape[1], COMPONENTS), np.float32)
        self.shares = np.zeros(COMPONENTS)
        if np.square(fitted - self._centre).mean() > NOISE * np.square(fitted).mean():
            count = min(COMPONENTS, len(fitted) - 1, fitted.shape[1])
            solver = "arpack" if min(fitted.shape) > 10 * COMPONENTS else "full"
            pca = PCA(count, svd_solver=solver, random_state=0).fit(fitted)
            count = int((pca.explained_variance_ratio_ > NOISE).sum())
            self._axes[:, :count] = pca.components_[:count].T
            self.shares[:count] = pca.explained_variance_ratio_[:count]
        self.coordinates = np.concatenate([self.project(own) for own in blocks(thoughts)])

    def project(self, thoughts: Floats) -> Floats:
        """[n, COMPONENTS]"""
        return (thoughts - self._centre) @ self._axes

    def face(self, other: "Space") -> None:
        """A component's sign is arbitrary. Choose it so that the same sentences lie on the same side."""
        signs = np.where((self.coordinates * other.coordinates).sum(axis=0) < 0, -1, 1).astype(np.float32)
        self._axes *= signs
        self.coordinates *= signs

    def components(self) -> tuple[Component, ...]:
        orders = (own.argsort().tolist() for own in self.coordinates.T)
        ends = min(ENDS, len(self.thoughts) // 2)
        return tuple(
            Component(float(share), tuple(order[:ends]), tuple(order[: -ends - 1 : -1]), is_split(own))
            for share, order, own in zip(self.shares, orders, self.coordinates.T, strict=True)
        )

    def nearest(self, thought: Floats, but: int | None = None) -> tuple[Near, ...]:
        """By the cosine of the whitened thoughts, in every direction of the space."""
        centre, matrix = self.whitening
        # Whitening the query twice saves keeping a whitened copy of all thoughts.
        query = matrix @ unit(self.whitening.apply(thought))
        cosines = (self.thoughts @ query - centre @ query) / self.lengths
        rows = [row for row in (-cosines).argsort()[: NEIGHBOURS + 1].tolist() if row != but]
        return tuple(Near(row, float(cosines[row].clip(-1, 1))) for row in rows[:NEIGHBOURS])

    def gist(self, thoughts: Floats) -> Floats:
        """[n, at most GIST], at unit length."""
        whitening = self.whitening.strongest(GIST)
        return np.concatenate([unit(whitening.apply(own)) for own in blocks(thoughts)])

    @cached_property
    def whitening(self) -> Whitening:
        return Whitening.of(self._fitted())

    @cached_property
    def lengths(self) -> Floats:
        """Of the whitened thoughts."""
        lengths = [np.linalg.norm(self.whitening.apply(own), axis=1) for own in blocks(self.thoughts)]
        return np.concatenate(lengths).clip(min=1e-6)

    def _fitted(self) -> Floats:
        return self.thoughts[evenly(len(self.thoughts), FITTED)]
