"""Where an aspect ends: at the score above which texts keep their neighbours among themselves."""

import numpy as np
from scipy import sparse

LOOSE, TIGHT = 0.57, 0.77
"""Cohesion up to which an aspect is a word scattered over other subjects, and from which it is a subject of its own."""
CAUTIOUS, GENEROUS = 0.9, 0.45
"""The level near which the cut-off is sought, for those two cases."""
SMALL_CORPUS_MARGIN = 0.04
"""Added to GENEROUS below 1,500 texts, and fading out by 10,000: a small corpus shows no parts within a subject."""
REACH = 0.25
LEAK = 0.1


def as_if_even(graph: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """The links of a corpus that was sampled unevenly, weighted by the rows that each text stands for.

    Where the sample is dense, its texts are each other's neighbours for that reason alone, and any aspect would pass
    for a subject of its own.
    """
    towards = graph * weights[None]
    return sparse.csr_array(towards * (weights / towards.sum(axis=1))[:, None])


class Sweep:
    """Every possible cut of one score.

    A text's level is 0 at the corpus's background and 1 at the median of the `core` best texts.
    """

    def __init__(self, scores: np.ndarray, graph: sparse.csr_array, core: int) -> None:
        n, order = len(scores), np.argsort(-scores, kind="stable")
        self.order, self.scores = order, scores[order]
        self.generous = GENEROUS + float(np.interp(n, [1500, 10_000], [SMALL_CORPUS_MARGIN, 0]))
        background = np.median(self.scores[min(core, n - 1) :])
        self.span = max(float(np.median(self.scores[:core]) - background), 1e-6)
        self.levels = (self.scores - background) / self.span

        # The share of the top texts' links that stay among them, beyond what their number would give by chance.
        rank, sizes = np.empty(n, np.intp), np.cumsum(graph.sum(axis=1)[order], dtype=float)
        rank[order] = np.arange(n)
        targets, weights = rank.take(graph.indices), graph.data.astype(float)
        inside = np.cumsum(np.bincount(np.maximum(np.repeat(rank, np.diff(graph.indptr)), targets), weights, n))
        incoming = np.cumsum(np.bincount(targets, weights, n))
        share = sizes / sizes[-1]
        self.cohesion = (2 * inside / (sizes + incoming) - share) / (1 - share + 1e-3)

    def tightness(self) -> float:
        """From 0 for a scattered word to 1 for a subject of its own."""
        best = self.cohesion[self.levels > self.generous - 0.15].max(initial=0)
        return float(np.clip((best - LOOSE) / (TIGHT - LOOSE), 0, 1))

    def cutoff(self, tightness: float, below: np.ndarray) -> float:
        """`below` marks texts of which most must fall below the cut-off."""
        expected = CAUTIOUS + (self.generous - CAUTIOUS) * tightness
        merit = self.cohesion - (0.4 + 3 * (1 - tightness)) * (self.levels - expected) ** 2
        allowed = self.levels >= expected - REACH
        if below.any():
            allowed &= (np.cumsum(below[self.order]) <= LEAK * below.sum()) | (self.levels >= CAUTIOUS)
        last = int(np.argmax(np.where(allowed, merit, -np.inf)))
        return float(self.scores[last : last + 2].mean())
