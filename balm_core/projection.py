"""t-SNE, for the maps of thoughts and of words."""

import numpy as np
from numpy.typing import NDArray

FEWEST = 4  # distinct vectors; fewer are placed by their principal components
COMPONENTS = 50
PERPLEXITY = 30
ITERATIONS = 500


def tsne(vectors: NDArray[np.floating], seed: int = 0) -> NDArray[np.float32]:
    """Points [n, 2] for vectors [n, width], of any number. Equal vectors get the same point.

    Distances are Euclidean, so unit vectors are placed by their cosines.
    """
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    places: dict[bytes, int] = {}
    copies = np.array([places.setdefault(own.tobytes(), len(places)) for own in vectors], np.intp)
    distinct = np.asarray(vectors[np.unique(copies, return_index=True)[1]], np.float32)
    points = np.zeros((len(distinct), 2), np.float32)
    if len(distinct) > 1 and np.ptp(distinct, axis=0).any():
        reduced = PCA(min(COMPONENTS, *distinct.shape), random_state=seed).fit_transform(distinct)
        points[:, : reduced.shape[1]] = reduced[:, :2]
        if len(distinct) >= FEWEST:
            perplexity = min(PERPLEXITY, (len(distinct) - 1) / 3)
            start = points * (1e-4 / points[:, 0].std())  # scikit-learn's own scale for a start
            start += np.random.default_rng(seed).normal(0, 1e-7, start.shape)  # Equal starts never part.
            layout = TSNE(perplexity=perplexity, max_iter=ITERATIONS, init=start, random_state=seed)
            points = layout.fit_transform(reduced).astype(np.float32)
    return points[copies]
