"""Which texts a page holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from foto.analysis.result import Result


@dataclass(frozen=True)
class Shown:
    rows: np.ndarray
    total: int
    weights: np.ndarray | None = None
    """In a sample, how many texts each one stands for."""

    parts: np.ndarray | None = None
    """Each one's weight in a share, where that is not 1 for all."""

    @cached_property
    def place_of_row(self) -> np.ndarray:
        """-1 for a row that is not shown, and for row -1."""
        places = np.full(self.total + 1, -1, np.int32)
        places[self.rows] = np.arange(len(self.rows))
        return places


def choose_texts(result: Result, limit: int | None) -> Shown:
    """All texts, or a sample by topic and matched aspects, whose weights add up to the true count of each."""
    chosen, total = np.flatnonzero(result.chosen), int(result.chosen.sum())
    weights, matched = result.weights[chosen], result.matches[chosen]
    if limit is None or total <= limit:
        return Shown(chosen, len(result.corpus), parts=None if (weights == 1).all() else weights)
    cells = pd.DataFrame(np.column_stack([result.topic_index[chosen], weights > 0, np.packbits(matched, axis=1)]))
    strata = cells.groupby(list(cells.columns)).ngroup().to_numpy()
    sizes, matching = np.bincount(strata), np.bincount(strata, matched.any(axis=1)) > 0
    # The matches are what the page is about, so they get up to half of it.
    matches = sizes[matching].sum()
    room = min(matches, max(limit // 2, limit * matches // total))
    rates = np.where(matching, room / max(matches, 1), (limit - room) / max(total - matches, 1))
    counts = np.floor(sizes * rates).astype(int).clip(1, sizes)

    priority = np.random.default_rng(0).random(len(result.corpus))
    priority[[row for topic in result.topics for row in topic.examples]] = -1
    order = np.lexsort((priority[chosen], strata))
    turn = np.arange(total) - (np.cumsum(sizes) - sizes)[strata[order]]
    rows = np.sort(order[turn < counts[strata[order]]])
    scale = np.bincount(strata, weights) / np.bincount(strata[rows], weights[rows]).clip(1e-300)
    return Shown(chosen[rows], len(result.corpus), (sizes / counts)[strata[rows]], weights[rows] * scale[strata[rows]])
