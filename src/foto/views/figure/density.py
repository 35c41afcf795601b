"""Relevance density: the mean relevance of the texts around each spot (FoTo's Figure 1)."""

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

CELLS = {2: 320, 3: 64}
BANDWIDTH = {2: 0.016, 3: 0.03}
"""The kernel's standard deviation, as a share of the map's width."""
PRIOR_TEXTS = 2.0
"""Irrelevant texts imagined at every spot, so that one stray text does not light up an empty region. A
large corpus has more strays, and gets as many for each 10,000 texts."""


def relevance_grid(points: np.ndarray, relevance: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The density on a grid of cells from `low` to `high`."""
    dims, width = points.shape[1], (high - low).max()
    shape = np.maximum((CELLS[dims] * (high - low) / width).astype(int), 2)
    sigma = BANDWIDTH[dims] * CELLS[dims] * max(1.0, (3000 / len(points)) ** 0.2)

    def smooth(weights: np.ndarray) -> np.ndarray:
        totals = np.histogramdd(points, shape, list(zip(low, high, strict=True)), weights=weights)[0]
        return gaussian_filter(totals, sigma, mode="constant") * (2 * np.pi * sigma**2) ** (dims / 2)

    return smooth(relevance) / (smooth(np.ones(len(points))) + PRIOR_TEXTS * max(len(points) / 10_000, 1))


def density_at_texts(points: np.ndarray, relevance: np.ndarray) -> np.ndarray:
    low, high = points.min(axis=0) - 1, points.max(axis=0) + 1
    grid = relevance_grid(points, relevance, low, high)
    return map_coordinates(grid, ((points - low) / (high - low) * grid.shape - 0.5).T, order=1, mode="nearest")
