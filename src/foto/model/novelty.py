"""Finds the new texts that fit nothing among the known ones, and the groups among them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtrc

NEIGHBOURS, LINKS, CLOSEST, FEWEST = 30, 15, 3, 5
LONELIEST = 0.01
"""A single text fits nothing if it is farther from the known texts than all but this share of them are."""
CHANCE = 0.1
"""The share of ordinary batches in which chance alone may crowd some text with new neighbours."""
GAP = 0.04
"""A theme's texts are this much less like the known texts than those are like each other, and than they are
themselves. That tells it from a surge in a known topic."""


class Nearest(NamedTuple):
    """For each text, its neighbours and their cosines, nearest first."""

    indices: np.ndarray
    cosines: np.ndarray


def loneliness(among_known: np.ndarray) -> float:
    return float(np.quantile(among_known[:, :CLOSEST].mean(axis=1), LONELIEST))


def unfamiliar(
    to_known: Nearest, to_new: Nearest, among_known: np.ndarray, n_known: int
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each new text fits nothing, and its group or -1. `among_known` is known texts' cosines to each other."""
    n, k = to_new.indices.shape
    likeness, usual = to_known.cosines[:, :CLOSEST].mean(axis=1), among_known[:, :CLOSEST].mean(axis=1)
    lonely, groups = likeness < loneliness(among_known), np.full(n, -1)
    if n < FEWEST:
        return lonely, groups

    # In an ordinary batch, a neighbour is new as often as the batch's share of all texts has it. Each text's circle
    # is widened to where its new neighbours are least likely by that chance.
    closer = (to_known.cosines[:, None] >= to_new.cosines[:, :, None]).sum(axis=2)
    counts = np.arange(1, k + 1)
    chances = bdtrc(counts - 1, counts + closer, n / (n + n_known))
    chances[(closer == to_known.cosines.shape[1]) | (counts < FEWEST - 1)] = 1
    crowded, within = chances.min(axis=1) < CHANCE / n, counts <= chances.argmin(axis=1)[:, None] + 1
    linked = within & (counts <= LINKS) & crowded[:, None] & crowded[to_new.indices]
    links = sparse.coo_array((np.ones(linked.sum()), (np.nonzero(linked)[0], to_new.indices[linked])), shape=(n, n))
    parts = np.where(crowded, connected_components(links.multiply(links.T), directed=False)[1], -1)

    own = to_new.cosines[:, :CLOSEST].mean(axis=1)
    for part in np.unique(parts[crowded]):
        # A text at the rim joins if it lies in many of the part's circles, and is no closer to the known texts.
        core = parts == part
        circles = np.bincount(to_new.indices[core][within[core]], minlength=n)
        members = core | ((circles >= min(0.3 * core.sum(), 3)) & ~crowded & (groups < 0) & (own > likeness))
        if members.sum() >= FEWEST and np.median(np.minimum(own, np.median(usual))[members] - likeness[members]) >= GAP:
            groups[members] = part
    return lonely | (groups >= 0), groups
