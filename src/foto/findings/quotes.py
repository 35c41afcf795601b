"""Chooses the passages that speak for an aspect, and not for one of its neighbours."""

import numpy as np

from foto.analysis.result import Result
from foto.text import one_line
from foto.topics.describe import without_repeats

CANDIDATES, SHORTEST, LONGEST = 40, 25, 180


def own_quotes(result: Result, s: int, rows: np.ndarray, count: int) -> list[str]:
    """The best hold a keyword, have the tone of their text and of most, serve no other aspect, and are short."""
    rivals = result.matches[rows] & (np.arange(len(result.aspects)) != s)
    if result.quotes is not None:
        spans = result.quotes[rows]
        rivals &= (spans[..., 0] < spans[:, [s], 1]) & (spans[..., 1] > spans[:, [s], 0])
    flaws = 2 * (result.keyword_hits[rows, s] < 0) + rivals.any(axis=1)
    if result.sentiments is not None and result.overall is not None:
        tones = result.sentiments[rows, s]
        flaws += 2 * (tones != result.overall[rows]) + 3 * (tones != np.bincount(tones, minlength=1).argmax())
    best = np.lexsort((-result.relevance[rows, s], flaws))[:CANDIDATES]
    passages = result.passages(rows[best], s)
    order = sorted(range(len(best)), key=lambda i: (flaws[best[i]], not SHORTEST <= len(passages[i]) <= LONGEST))
    return [one_line(quote, LONGEST) for quote in without_repeats((passages[i] for i in order), str)][:count]
