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

    @cached_property
    def place_of_row(self) -> np.ndarray:
        """-1 for a row that is not shown, and for row -1."""
        places = np.full(self.total + 1, -1, np.int32)
        places[self.rows] = np.arange(len(self.rows))
        return places


def choose_texts(result: Result, limit: int | None) -> Shown:
    """All texts, or a sample by topic and matched aspects, whose weights add up to the true count of each."""
    total = len(result.corpus)
    if limit is None or total <= limit:
        return Shown(np.arange(total), total)
    cells = pd.DataFrame(np.column_stack([result.topic_index, np.packbits(result.matches, axis=1)]))
    strata = cells.groupby(list(cells.columns)).ngroup().to_numpy()
    sizes, matching = np.bincount(strata), np.bincount(strata, result.matches.any(axis=1)) > 0
    # The matches are what the page is about, so they get up to half of it.
    matches = sizes[matching].sum()
    room = min(matches, max(limit // 2, limit * matches // total))
    rates = np.where(matching, room / max(matches, 1), (limit - room) / max(total - matches, 1))
    counts = np.floor(sizes * rates).astype(int).clip(1, sizes)

    priority = np.random.default_rng(0).random(total)
    priority[[row for topic in result.topics for row in topic.examples]] = -1
    order = np.lexsort((priority, strata))
    turn = np.arange(total) - (np.cumsum(sizes) - sizes)[strata[order]]
    rows = np.sort(order[turn < counts[strata[order]]])
    return Shown(rows, total, (sizes / counts)[strata[rows]])
