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


def members(counts: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The items of some groups, where all groups lie end to end and have so many items each."""
    starts, counts = (np.cumsum(counts, dtype=np.intp) - counts)[groups], counts[groups]
    return np.repeat(starts - (np.cumsum(counts, dtype=np.intp) - counts), counts) + np.arange(counts.sum())
