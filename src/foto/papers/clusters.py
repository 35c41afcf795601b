"""k-means on unit vectors, and a layout of the clusters."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_limits

SAMPLE = 5000
CLEAR_SILHOUETTE = 0.5


def cluster(vectors: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The centres, and each vector's cluster."""
    sample = vectors[rng.permutation(len(vectors))[: max(SAMPLE, 20 * count)]]
    # With several threads the order of the sums varies, and so would the result.
    with threadpool_limits(1, "openmp"), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        means = KMeans(count, n_init=1, max_iter=15, random_state=rng.integers(2**31)).fit(sample)
        return means.cluster_centers_, means.predict(vectors)


def natural_count(vectors: np.ndarray, most: int, rng: np.random.Generator) -> int:
    """The number of groups where the vectors fall into a few clearly separate ones, and otherwise `most`."""
    sample = vectors[rng.permutation(len(vectors))[:600]]
    best, count = CLEAR_SILHOUETTE, most
    for candidate in range(2, min(most, 20, len(sample) - 1) + 1):
        labels = cluster(sample, candidate, rng)[1]
        if len(set(labels)) == candidate and (score := silhouette_score(sample, labels, metric="cosine")) > best:
            best, count = score, candidate
    return count


def lay_out(centres: np.ndarray, dims: int, rng: np.random.Generator) -> np.ndarray:
    """Positions of unit spread that keep similar centres together."""
    layout = rng.normal(size=(len(centres), dims))
    if len(centres) > 4 and np.ptp(centres, axis=0).max() > 1e-4:
        start = "pca" if centres.shape[1] >= dims else layout * 1e-4
        perplexity = min(8, (len(centres) - 1) / 2)
        tsne = TSNE(dims, perplexity=perplexity, learning_rate=20, method="exact", metric="cosine", init=start)
        layout = tsne.set_params(max_iter=500, random_state=0).fit_transform(centres)
    return (layout - layout.mean(axis=0)) / (layout.std(axis=0) + 1e-9)
