"""k-means by Faiss, which is imported in a twentieth of the time that scikit-learn takes."""

import numpy as np

from foto.topics.mixture import nearest_topic
from foto.topics.tuning import KMEANS_ROUNDS, KMEANS_SAMPLE


def kmeans(points: np.ndarray, count: int, rng: np.random.Generator, starts: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The centres of the best of several starts, and each point's cluster. Repeated points may give fewer."""
    return (centres := centres_of(points, count, rng, starts)), nearest_topic(points, centres)


def centres_of(
    points: np.ndarray, count: int, rng: np.random.Generator, starts: int = 1, spherical: bool = False
) -> np.ndarray:
    import faiss

    sample = np.ascontiguousarray(points[rng.permutation(len(points))[: max(KMEANS_SAMPLE, 20 * count)]], np.float32)
    model = faiss.Kmeans(
        sample.shape[1],
        min(int(count), len({point.tobytes() for point in sample})),
        niter=KMEANS_ROUNDS,
        nredo=starts,
        spherical=spherical,
        seed=int(rng.integers(2**31)),
        min_points_per_centroid=1,
        max_points_per_centroid=len(sample),
    )
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)  # on so few points, threads would only wait for each other
    model.train(sample)
    faiss.omp_set_num_threads(threads)
    return np.asarray(model.centroids)
