"""Chooses the passages that speak for an aspect, and not for one of its neighbours."""

import numpy as np
from scipy.special import softmax

from foto.analysis.result import Result
from foto.sentiment.network import read_english
from foto.text import one_line
from foto.topics.describe import without_repeats

CANDIDATES, SHORTEST, LONGEST = 40, 25, 180
PLAIN = 0.8


def own_quotes(result: Result, s: int, rows: np.ndarray, count: int) -> list[str]:
    """The best hold a keyword, have the tone of their text and of most, serve no other aspect, and are short."""
    rivals = result.matches[rows] & ~(result.covers[s] | result.covers[:, s])
    if result.quotes is not None:
        spans = result.quotes[rows]
        rivals &= (spans[..., 0] < spans[:, [s], 1]) & (spans[..., 1] > spans[:, [s], 0])
    flaws = 2 * (result.keyword_hits[rows, s] < 0) + rivals.any(axis=1)
    if result.sentiments is not None and result.overall is not None:
        tones = result.sentiments[rows, s]
        flaws += 2 * (tones != result.overall[rows]) + 3 * (tones != np.bincount(tones, minlength=1).argmax())
    best = np.lexsort((-result.relevance[rows, s], flaws))[:CANDIDATES]
    passages = result.passages(rows[best], s)
    if result.sentiments is not None and result.tokenizer.language == "en" and len(best):
        # Read alone, a quote must not seem to say the opposite: "the app is much easier to use".
        alone = softmax(read_english(passages)[:, :3], axis=1)
        tones = result.sentiments[rows[best], s]
        flaws[best] += 3 * ((tones < 3) & (alone[np.arange(len(best)), tones.clip(max=2)] < PLAIN))
    order = sorted(range(len(best)), key=lambda i: (flaws[best[i]], not SHORTEST <= len(passages[i]) <= LONGEST))
    return [one_line(quote, LONGEST) for quote in without_repeats((passages[i] for i in order), str)][:count]
