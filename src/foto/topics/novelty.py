"""Finds the new texts that fit nothing among the known ones, and the groups among them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import bdtrc

from foto.labels import at_most
from foto.topics import tuning
from foto.vectors.search import nearest


class Nearest(NamedTuple):
    """For each text, its neighbours and their cosines, nearest first."""

    indices: np.ndarray
    cosines: np.ndarray


class Outliers(NamedTuple):
    outlying: np.ndarray
    """For each row, whether it fits nothing."""
    groups: np.ndarray
    threshold: float
    """The likeness to the known texts below which a single text fits nothing."""


def outliers_among(known: np.ndarray, new: np.ndarray, of_row: np.ndarray) -> Outliers:
    """From unit vectors, and each row's new text or -1."""
    if not len(new) or len(known) < 2:
        return Outliers(np.zeros(len(of_row), bool), np.full(len(of_row), -1), -np.inf)
    k = tuning.NOVELTY_NEIGHBOURS
    usual = nearest(at_most(known, tuning.KNOWN_SAMPLE), known, k)[1][:, 1 : tuning.CLOSEST + 1].mean(axis=1)
    found = _outliers(Nearest(*nearest(new, known, k)), Nearest(*nearest(new, None, k)), usual, len(known))
    return Outliers(np.r_[found.outlying, False][of_row], np.r_[found.groups, -1][of_row], found.threshold)


def _outliers(to_known: Nearest, to_new: Nearest, usual: np.ndarray, n_known: int) -> Outliers:
    """`usual` is the known texts' likeness to each other."""
    from scipy.sparse.csgraph import connected_components

    n, k = to_new.indices.shape
    likeness, threshold = to_known.cosines[:, : tuning.CLOSEST].mean(axis=1), float(np.quantile(usual, tuning.OUTLYING))
    isolated, groups = likeness < threshold, np.full(n, -1)
    if n < tuning.FEWEST_IN_THEME:
        return Outliers(isolated, groups, threshold)

    # In an ordinary batch, a neighbour is new as often as the batch's share of all texts has it. Each text's circle
    # is widened to where its new neighbours are least likely by that chance.
    closer = (to_known.cosines[:, None] >= to_new.cosines[:, :, None]).sum(axis=2)
    counts = np.arange(1, k + 1)
    chances = bdtrc(counts - 1, counts + closer, n / (n + n_known))
    chances[(closer == to_known.cosines.shape[1]) | (counts < tuning.FEWEST_IN_THEME - 1)] = 1
    crowded, within = chances.min(axis=1) < tuning.FALSE_ALARM / n, counts <= chances.argmin(axis=1)[:, None] + 1
    linked = within & (counts <= tuning.NOVELTY_LINKS) & crowded[:, None] & crowded[to_new.indices]
    links = sparse.coo_array((np.ones(linked.sum()), (np.nonzero(linked)[0], to_new.indices[linked])), shape=(n, n))
    parts = np.where(crowded, connected_components(links.multiply(links.T), directed=False)[1], -1)

    own = to_new.cosines[:, : tuning.CLOSEST].mean(axis=1)
    for part in np.unique(parts[crowded]):
        # A text at the rim joins if it lies in many of the part's circles, and is no closer to the known texts.
        core = parts == part
        circles = np.bincount(to_new.indices[core][within[core]], minlength=n)
        members = core | ((circles >= min(0.3 * core.sum(), 3)) & ~crowded & (groups < 0) & (own > likeness))
        if (
            members.sum() >= tuning.FEWEST_IN_THEME
            and np.median(np.minimum(own, np.median(usual))[members] - likeness[members]) >= tuning.NOVELTY_GAP
        ):
            groups[members] = part
    return Outliers(isolated | (groups >= 0), groups, threshold)
