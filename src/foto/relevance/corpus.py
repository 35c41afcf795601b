"""What is worked out once for the training texts, whatever the aspect."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from foto.relevance import tuning
from foto.relevance.protocol import Embed, Texts
from foto.vectors.sentences.calibration import related_cosine
from foto.words.vocabulary import Vocabulary

BLOCK = 8192


class Moments:
    """Weighted vectors' mean, covariance, and its inverse with a ridge."""

    def __init__(self, vectors: np.ndarray, shares: np.ndarray) -> None:
        self.mean = shares @ vectors
        blocks = (slice(start, start + BLOCK) for start in range(0, len(vectors), BLOCK))
        centred = ((vectors[rows] - self.mean) * np.sqrt(shares[rows, None]) for rows in blocks)
        self.covariance = np.sum([block.T @ block for block in centred], axis=0)
        ridge = (tuning.RIDGE * self.covariance.diagonal().mean() + 1e-6) * np.eye(len(self.mean))
        self.precision = np.linalg.inv(self.covariance + ridge).astype(np.float32)

    def standardised(self, direction: np.ndarray) -> np.ndarray:
        return direction / np.sqrt(direction @ self.covariance @ direction + 1e-12)


class Corpus:
    def __init__(self, texts: Texts, vocabulary: Vocabulary, embed: Embed | None, weights: np.ndarray | None) -> None:
        """`weights` is the number of rows that each text stands for, where the corpus was sampled unevenly."""
        rows = np.ones(len(texts.whole), np.float32) if weights is None else weights.astype(np.float32)
        self.texts, self.vocabulary, self.embed, self.shares = texts, vocabulary, embed, rows / rows.sum()
        self.passage_shares = normalised(self.shares[texts.passages.owners])
        self.whole, self.parts = (
            Moments(texts.whole.meaning, self.shares),
            Moments(texts.parts.meaning, self.passage_shares),
        )
        self.holds = texts.parts.words.sign()
        self.term_rates = self.passage_shares @ self.holds
        # Where a sample is dense its texts are neighbours for that reason alone, and any aspect would look cohesive.
        links = texts.graph * rows[None]
        self.links = sparse.csr_array(links * (self.shares / links.sum(axis=1))[:, None])
        self.incoming = self.links.sum(axis=0)
        # The unit of all cosines, so that one calibrator serves every encoder.
        self.related = related_cosine(embed) if embed else 1.0

    @cached_property
    def term_vectors(self) -> np.ndarray:
        """Of the commonest terms; none without an encoder."""
        labels = self.vocabulary.labels[: tuning.KNOWN_TERMS]
        return self.embed(labels) if self.embed else np.empty((0, len(self.parts.mean)), np.float32)


def ramp(values: Any, low: float, high: float) -> Any:
    """From 0 at `low` to 1 at `high`."""
    return np.clip((values - low) / (high - low), 0, 1)


def normalised(weights: np.ndarray) -> np.ndarray:
    return ((weights + 1e-30) / (weights + 1e-30).sum()).astype(np.float32)


def quantiles(values: np.ndarray, shares: np.ndarray, levels: list[float]) -> list[float]:
    order = np.argsort(values)
    return np.interp(levels, np.cumsum(shares[order]), values[order]).tolist()


def best_term(words: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """From a value for each of the first terms to each passage's highest; 0 for other terms, and for none."""
    held = np.r_[values, np.float32(0)][np.minimum(words.indices, len(values))]
    highest = np.maximum.reduceat(np.r_[held, np.float32(-np.inf)], words.indptr[:-1])
    return np.where(np.diff(words.indptr) > 0, highest, 0)
