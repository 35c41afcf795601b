"""Places new texts among fitted ones, without moving those."""

import numpy as np

ROUNDS, BLOCK = 10, 500


def densest(points: np.ndarray, weights: np.ndarray, unit: float) -> np.ndarray:
    """For each set of points (sets by points by dimensions), the one with the most weight around it."""
    spread = 1 + sum((axis[:, :, None] - axis[:, None]) ** 2 for axis in np.moveaxis(points / unit, 2, 0).copy())
    return points[np.arange(len(points)), (1 / spread @ weights).argmax(axis=1)]


def place_among(positions: np.ndarray, neighbours: np.ndarray, weights: np.ndarray, unit: float) -> np.ndarray:
    """Minimises each text's own attraction Σ w log(1 + d²), starting where most of its neighbours lie.

    A plain mean would drop a text with neighbours in two topics into the gap between them.
    """
    placed = np.empty((len(neighbours), positions.shape[1]), np.float32)
    for start in range(0, len(neighbours), BLOCK):
        around = positions[neighbours[start : start + BLOCK]]
        at, axes = densest(around, weights, unit).T, np.moveaxis(around, 2, 0).astype(float, order="C")
        for _ in range(ROUNDS):
            pull = weights / (1 + ((axes - at[:, :, None]) ** 2).sum(axis=0) / (0.5 * unit) ** 2)
            at = (pull * axes).sum(axis=2) / pull.sum(axis=1)
        placed[start : start + BLOCK] = at.T
    return placed
