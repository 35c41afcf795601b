"""Finds what passages are about: the centres that k-means arrives at again and again, on different samples."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from foto.geometry import unit
from foto.labels import group_means, renumbered
from foto.proposals import tuning
from foto.topics.kmeans import centres_of


def recurring_clusters(vectors: np.ndarray) -> np.ndarray:
    """Each passage's cluster, or -1, from centred unit vectors. The same passages always give the same clusters."""
    if len(vectors) < tuning.FEWEST_CLUSTERS:
        return np.full(len(vectors), -1)
    rng = np.random.default_rng(0)
    count = np.clip(len(vectors) // tuning.PASSAGES_PER_CLUSTER, tuning.FEWEST_CLUSTERS, tuning.MOST_CLUSTERS)
    # Coarse runs find the broad subjects whole, and fine ones the small.
    counts = np.linspace(count / 2, count, tuning.RUNS).round().astype(int)
    samples = (vectors[rng.permutation(len(vectors))[: tuning.RUN_PASSAGES]] for _ in counts)
    found = unit(np.vstack([centres_of(own, k, rng, spherical=True) for own, k in zip(samples, counts, strict=True)]))
    same = fcluster(linkage(found + 1e-6, "average", "cosine"), 1 - tuning.SAME_CENTRE, "distance") - 1
    recurring = np.bincount(same) >= min(tuning.RECURRING * tuning.RUNS, np.bincount(same).max())
    cosines = vectors @ unit(group_means(found, same)[recurring]).astype(np.float32).T
    labels = np.where(cosines.max(axis=1) >= tuning.BELONGING, cosines.argmax(axis=1), -1)
    return renumbered(np.r_[labels, -1])[:-1] - 1
