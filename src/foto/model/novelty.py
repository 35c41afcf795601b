"""Finds the new texts that fit nothing among the known ones, and the groups among them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtrc

NEIGHBOURS, CLOSEST, FEWEST = 10, 3, 5
LONELIEST = 0.01
"""A single text fits nothing if it is farther from the known texts than all but this share of them are."""
CHANCE = 0.02
"""A text is among its own kind if so many new neighbours would come by chance in this share of batches."""
GAP = 0.05
"""A theme's texts are this much less like the known texts than those are like each other, and than they are
themselves. That tells it from a surge in a known topic."""


class Nearest(NamedTuple):
    """For each text, its neighbours and their cosines, nearest first."""

    indices: np.ndarray
    cosines: np.ndarray


def unfamiliar(
    to_known: Nearest, to_new: Nearest, among_known: np.ndarray, n_known: int
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each new text fits nothing, and its group or -1. `among_known` is known texts' cosines to each other."""
    n, k = to_new.indices.shape
    likeness, usual = to_known.cosines[:, :CLOSEST].mean(axis=1), among_known[:, :CLOSEST].mean(axis=1)
    lonely, groups = likeness < np.quantile(usual, LONELIEST), np.full(n, -1)
    if n < FEWEST:
        return lonely, groups

    # In an ordinary batch, a text's nearest neighbours are new as often as the new texts' share would have it.
    both = np.sort(np.hstack([to_known.cosines, to_new.cosines]), axis=1)
    new = to_new.cosines > both[:, -min(NEIGHBOURS, both.shape[1] - 1) - 1, None]
    counts = new.sum(axis=1)
    crowded = (counts >= min(FEWEST - 1, k)) & (counts > NEIGHBOURS * n / (n + n_known))
    crowded &= (bdtrc(counts - 1, NEIGHBOURS, n / (n + n_known)) < max(CHANCE / n, 1e-4)) | (counts >= NEIGHBOURS - 1)
    linked = new & crowded[:, None] & crowded[to_new.indices]
    links = sparse.coo_array((np.ones(linked.sum()), (np.nonzero(linked)[0], to_new.indices[linked])), shape=(n, n))
    parts = connected_components(links.multiply(links.T), directed=False)[1]

    gap = np.minimum(to_new.cosines[:, :CLOSEST].mean(axis=1), np.median(usual)) - likeness
    for part in np.flatnonzero(np.bincount(parts) >= FEWEST):
        if np.median(gap[parts == part]) >= GAP:
            groups[parts == part] = part
    # A text at the rim joins the group that holds many of its neighbours.
    for _ in range(3):
        around = np.where(new, groups[to_new.indices], -1)
        for text in np.flatnonzero((groups < 0) & ((around >= 0).sum(axis=1) >= 0.4 * NEIGHBOURS)):
            groups[text] = np.bincount(around[text][around[text] >= 0]).argmax()
    return lonely | (groups >= 0), groups
