"""Places new texts among fitted ones, without moving those."""

import numpy as np

ROUNDS, BLOCK = 10, 2000


def densest(points: np.ndarray, weights: np.ndarray, unit: float) -> np.ndarray:
    """For each set of points (sets by points by dimensions), the one with the most weight around it."""
    squared = ((points[:, :, None] - points[:, None]) ** 2).sum(axis=3) / unit**2
    return points[np.arange(len(points)), (1 / (1 + squared) @ weights).argmax(axis=1)]


def place_among(positions: np.ndarray, neighbours: np.ndarray, weights: np.ndarray, unit: float) -> np.ndarray:
    """Minimises each text's own attraction Σ w log(1 + d²), starting where most of its neighbours lie.

    A plain mean would drop a text with neighbours in two topics into the gap between them.
    """
    placed = np.empty((len(neighbours), positions.shape[1]), np.float32)
    for start in range(0, len(neighbours), BLOCK):
        around = positions[neighbours[start : start + BLOCK]].astype(float)
        at = densest(around, weights, unit)
        for _ in range(ROUNDS):
            pull = weights / (1 + ((around - at[:, None]) ** 2).sum(axis=2) / (0.5 * unit) ** 2)
            at = (pull[:, :, None] * around).sum(axis=1) / pull.sum(axis=1, keepdims=True)
        placed[start : start + BLOCK] = at
    return placed
