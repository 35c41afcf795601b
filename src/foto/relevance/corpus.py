"""What is worked out once for the training texts, whatever the aspect."""

from typing import Any

import numpy as np
from scipy import sparse

from foto.records import Record
from foto.relevance import tuning
from foto.relevance.protocol import Embed, Texts
from foto.vectors.sentences.calibration import related_cosine
from foto.words.vocabulary import Vocabulary

BLOCK = 8192


class Moments(Record, frozen=True):
    """Weighted vectors' mean, covariance, and its inverse with a ridge."""

    mean: np.ndarray
    covariance: np.ndarray
    precision: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, shares: np.ndarray) -> "Moments":
        mean, blocks = shares @ vectors, (slice(start, start + BLOCK) for start in range(0, len(vectors), BLOCK))
        centred = ((vectors[rows] - mean) * np.sqrt(shares[rows, None]) for rows in blocks)
        covariance = np.sum([block.T @ block for block in centred], axis=0)
        ridge = (tuning.RIDGE * covariance.diagonal().mean() + 1e-6) * np.eye(len(mean))
        return cls(mean, covariance, np.linalg.inv(covariance + ridge).astype(np.float32))

    def standardised(self, direction: np.ndarray) -> np.ndarray:
        return direction / np.sqrt(direction @ self.covariance @ direction + 1e-12)


class Study(Record, frozen=True):
    """The costly part, which an analysis saves for its next question."""

    whole: Moments
    parts: Moments
    related: float
    """The unit of all cosines, so that one calibrator serves every encoder."""
    terms: np.ndarray
    """The vectors of the commonest; none without an encoder."""


class Corpus:
    def __init__(
        self,
        texts: Texts,
        vocabulary: Vocabulary,
        embed: Embed | None,
        weights: np.ndarray | None,
        known: Study | None = None,
    ) -> None:
        """`weights` is the number of rows that each text stands for, where the corpus was sampled unevenly.

        What is `known` is of these texts or, with weights, of the even sample among them, which estimates the same.
        """
        rows = np.ones(len(texts.whole), np.float32) if weights is None else weights.astype(np.float32)
        self.texts, self.vocabulary, self.embed, self.shares = texts, vocabulary, embed, rows / rows.sum()
        self.passage_shares = normalised(self.shares[texts.passages.owners])
        self.known = known or self._studied()
        self.whole, self.parts, self.related = self.known.whole, self.known.parts, self.known.related
        self.term_vectors = self.known.terms.astype(np.float32)
        self.holds = texts.parts.words.sign()
        self.term_rates = self.passage_shares @ self.holds
        # Where a sample is dense its texts are neighbours for that reason alone, and any aspect would look cohesive.
        self.links = links = texts.graph.copy()
        links.data *= rows[links.indices]
        links.data *= np.repeat(self.shares / (texts.graph @ rows), np.diff(links.indptr))
        self.incoming = self.links.sum(axis=0)

    def _studied(self) -> Study:
        whole = Moments.of(self.texts.whole.meaning, self.shares)
        parts = Moments.of(self.texts.parts.meaning, self.passage_shares)
        if not self.embed:
            return Study(whole, parts, 1.0, np.empty((0, len(parts.mean)), np.float16))
        terms = self.embed(self.vocabulary.labels[: tuning.KNOWN_TERMS]).astype(np.float16)
        return Study(whole, parts, related_cosine(self.embed), terms)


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
    held, counts = np.r_[values, np.float32(0)].take(words.indices, mode="clip"), np.diff(words.indptr)
    highest = np.where(counts > 0, held.dtype.type(-np.inf), held.dtype.type(0))
    np.maximum.at(highest, np.repeat(np.arange(len(counts)), counts), held)
    return highest
