"""Arrays that give each item the number of its group."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse


def membership(labels: np.ndarray, count: int) -> sparse.csr_array:
    """Items by groups. An item labelled -1 is in none."""
    rows = np.flatnonzero(labels >= 0)
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, labels[rows])), shape=(len(labels), count))


def group_means(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    members = membership(labels, labels.max() + 1)
    return members.T @ values / members.sum(axis=0)[:, None]


def renumbered(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]


def first_copies(keys: Sequence[object]) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct key first occurs, and each item's index among those."""
    index: dict[object, int] = {}
    inverse = np.array([index.setdefault(key, len(index)) for key in keys], int)
    return np.unique(inverse, return_index=True)[1], inverse


def at_most(items: np.ndarray, count: int) -> np.ndarray:
    """Evenly spaced ones."""
    return items[:: 1 + len(items) // count]
