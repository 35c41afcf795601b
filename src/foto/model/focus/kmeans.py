"""k-means. Importing scikit-learn's, or SciPy's, takes as long as answering a whole question."""

import numpy as np

from foto.model.focus.communities import group_means, renumbered
from foto.model.mixture import nearest_topic, topic_logits

SAMPLE, ROUNDS = 5000, 10


def kmeans(points: np.ndarray, count: int, rng: np.random.Generator, starts: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The centres of the best of several starts, and each point's cluster. Repeated points may give fewer."""
    sample = np.ascontiguousarray(points[rng.permutation(len(points))[: max(SAMPLE, 20 * count)]], np.float32)
    mean = sample.mean(axis=0)
    centres = min((_lloyd(sample - mean, count, rng) for _ in range(starts)), key=lambda tried: tried[1])[0] + mean
    return centres, nearest_topic(points, centres)


def _lloyd(points: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """The centres, and their summed squared distances less a constant."""
    centres, labels = _seeds(points, count, rng), np.empty(0)
    for _ in range(ROUNDS):
        logits = topic_logits(points, centres)
        if np.array_equal(labels, labels := logits.argmax(axis=1)):
            break
        centres = group_means(points, renumbered(labels))
    return centres, -float(logits.max(axis=1).sum())


def _seeds(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Greedy k-means++."""
    lengths = (points**2).sum(axis=1)
    chosen = [int(rng.integers(len(points)))]
    squared = ((points - points[chosen[0]]) ** 2).sum(axis=1)
    while len(chosen) < count and squared.max() > 1e-6 * lengths.max():
        drawn = np.searchsorted(squared.cumsum(dtype=float), rng.random(4) * squared.sum()).clip(max=len(points) - 1)
        options = np.minimum(squared, (lengths[drawn, None] + lengths - 2 * points[drawn] @ points.T).clip(0))
        best = options.sum(axis=1).argmin()
        chosen.append(int(drawn[best]))
        squared = options[best]
    return points[chosen]
