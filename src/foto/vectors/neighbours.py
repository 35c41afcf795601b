"""Texts as points: their meaning, their telling words, and the graph of their nearest neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from foto.geometry import unit
from foto.progress import Progress
from foto.vectors import tuning
from foto.vectors.search import nearest

PAIRS = 50_000
"""Of texts whose words are compared at once."""


@dataclass(frozen=True)
class Features:
    meaning: np.ndarray
    """Texts by dimensions: unit sentence vectors."""
    words: sparse.csr_array
    """Texts by terms: weighted, of unit length."""

    def __len__(self) -> int:
        return len(self.meaning)

    def __getitem__(self, rows: np.ndarray) -> "Features":
        return Features(self.meaning[rows], self.words[rows])

    def followed_by(self, other: "Features") -> "Features":
        return Features(np.vstack([self.meaning, other.meaning]), sparse.vstack([self.words, other.words], "csr"))

    @cached_property
    def centre(self) -> np.ndarray:
        return self.meaning.mean(axis=0)

    @cached_property
    def centred(self) -> np.ndarray:
        """Without what all texts of the corpus share."""
        return unit(self.meaning - self.centre)


def weighted_words(counts: sparse.csr_array, term_weights: np.ndarray) -> sparse.csr_array:
    weighted = sparse.csr_array((counts[:, : len(term_weights)] > 0) * term_weights[None])
    lengths = np.sqrt((weighted * weighted).sum(axis=1)).clip(1e-12)
    return sparse.csr_array(weighted * (1 / lengths)[:, None], dtype=np.float32)


def neighbour_weights(k: int) -> np.ndarray:
    """What the first to the k-th neighbour count for. They sum to 1."""
    weights = (np.arange(k) + 2.0) ** -0.5
    return (weights / weights.sum()).astype(np.float32)


def as_graph(neighbours: np.ndarray, n_texts: int | None = None) -> sparse.csr_array:
    """Row i averages over text i's neighbours."""
    n, k = neighbours.shape
    entries = np.tile(neighbour_weights(k), n), neighbours.flatten(), np.arange(n + 1) * k
    return sparse.csr_array(entries, shape=(n, n_texts or n))


def build_neighbours(
    meaning: np.ndarray, counts: sparse.csr_array, language: str | None, fast: bool, progress: Progress
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """The weighted words, each text's neighbours, nearest first, and the weights of the terms."""
    n = len(meaning)
    most = tuning.FAST_NEIGHBOURS if fast else tuning.NEIGHBOURS
    k = min(int(np.clip(round(n**0.5 / 2.5), 4, most)), max(n - 1, 1))
    centred = unit(meaning - meaning.mean(axis=0))
    if fast:
        centred = unit(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -tuning.FAST_AXES :])
    candidates, cosines = nearest(centred, None, tuning.CANDIDATES // 2 if fast else tuning.CANDIDATES, progress)

    # A term is telling if the texts near its holders hold it too: "excel" is, and an equally rare "weird" is not.
    holds = sparse.csr_array(counts > 0, dtype=np.float32)
    holders = holds.sum(axis=0)
    shared = (as_graph(candidates[:, : max(k // 2, 1)]) @ holds).multiply(holds).sum(axis=0)
    telling = ((shared - holders**2 / n) / (holders + 2)).clip(0)
    term_weights = ((1 + np.log(n / holders.clip(1))) * np.sqrt(telling)).astype(np.float32)
    words = weighted_words(counts, term_weights)
    return words, rerank(candidates, cosines, words, words, k, language), term_weights


def rerank(
    candidates: np.ndarray,
    cosines: np.ndarray,
    query_words: sparse.csr_array,
    words: sparse.csr_array,
    k: int,
    language: str | None,
) -> np.ndarray:
    """The k best of each query's candidates, once shared words count too."""
    # In several languages at once, words would only keep them apart.
    weight = (
        tuning.LEXICAL_WEIGHT if language in (None, "en") or "," in str(language) else tuning.FOREIGN_LEXICAL_WEIGHT
    )
    similarity, (n, width) = cosines.copy(), candidates.shape
    rows = np.arange(n)
    for block in np.array_split(rows, 1 + n * width // PAIRS) if n else ():
        shared = query_words[np.repeat(block, width)].multiply(words[candidates[block].ravel()]).sum(axis=1)
        similarity[block] += weight * shared.reshape(-1, width)
    return candidates[rows[:, None], np.argsort(-similarity, axis=1, kind="stable")[:, :k]]
