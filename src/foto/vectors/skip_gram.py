"""Skip-gram with negative sampling (Mikolov et al., 2013), with the papers' window and negatives.

A step takes a run of consecutive words, which share one draw of negatives, so that it is three small matrix products.
"""

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from foto.progress import Progress

WINDOW, NEGATIVES = 4, 10
FIRST_RATE, LAST_RATE = 0.025, 0.0001
FREQUENT = 0.001
"""A word with a larger share of the corpus than about this is often skipped."""
RUN, DRAWN = 32, 50
"""A step's words, and the negatives that they share, weighted to count as NEGATIVES for each pair."""


def skip_gram(
    words: np.ndarray, texts: np.ndarray, width: int, passes: int, seed: int, progress: Progress
) -> np.ndarray:
    """A vector for each word number, from each token's word and text."""
    rng, counts = np.random.default_rng(seed), np.bincount(words)
    rarity, noise = FREQUENT * len(words) / counts, counts**0.75 / (counts**0.75).sum()
    vectors = (rng.uniform(-1, 1, (len(counts), width)) / width).astype(np.float32)
    contexts, rates = np.zeros_like(vectors), np.linspace(FIRST_RATE, LAST_RATE, passes + 1)
    # Files are often sorted by theme, and skip-gram remembers best what it saw last.
    order = np.argsort(rng.permutation(texts.max() + 1)[texts], kind="stable")
    apart = np.abs(np.arange(RUN)[:, None] - np.arange(-WINDOW, RUN + WINDOW))
    # Products this small gain nothing from threads, whose number could change their rounding.
    with threadpool_limits(1):
        for done in range(passes):
            progress("Training word vectors", done, passes)
            kept = order[rng.random(len(order)) < (np.sqrt(rarity) + rarity)[words[order]]]
            steps = -(-len(kept) // RUN)
            edges = WINDOW, WINDOW + -len(kept) % RUN
            stream, owners = np.pad(words[kept], edges), np.pad(texts[kept] + 1, edges)
            reaches = np.pad(rng.integers(1, WINDOW + 1, len(kept)), edges)[:, None]
            negatives = rng.choice(len(counts), (steps, DRAWN), p=noise)
            for step, rate in enumerate(np.linspace(rates[done], rates[done + 1], steps, dtype=np.float32)):
                around = slice(step * RUN, (step + 1) * RUN + 2 * WINDOW)
                own = slice(around.start + WINDOW, around.stop - WINDOW)
                pairs = (owners[own, None] == owners[around]) & (apart <= reaches[own]) & (apart > 0)
                _step(vectors, contexts, stream[own], np.concatenate([stream[around], negatives[step]]), pairs, rate)
    progress("Training word vectors", passes, passes)
    return vectors


def _step(
    vectors: np.ndarray, contexts: np.ndarray, rows: np.ndarray, columns: np.ndarray, pairs: np.ndarray, rate: float
) -> None:
    """The columns are the words that `pairs` marks as the rows' neighbours or not, and then the negatives."""
    left, right = vectors[rows], contexts[columns]
    slopes = -expit(left @ right.T)
    slopes[:, :-DRAWN] = (slopes[:, :-DRAWN] + 1) * pairs
    slopes[:, -DRAWN:] *= pairs.sum(axis=1, keepdims=True, dtype=np.float32) * (NEGATIVES / DRAWN)
    slopes *= rate
    vectors[rows] = left + _merged(slopes, rows) @ right
    contexts[columns] = right + _merged(slopes.T, columns) @ left


def _merged(slopes: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Each copy of a word gets all copies' slopes, so it does not matter which is written last.

    Beyond a total of 1, which only a word that fills much of a run reaches, steps overshoot and training diverges.
    """
    total = (words[:, None] == words).astype(np.float32) @ slopes
    return total / np.maximum(np.abs(total).sum(axis=1, keepdims=True), 1)
