"""Corrects an aspect's relevance by the texts that the user has coded.

Bayesian logistic regression whose prior mean is the untaught log-odds. It can shift the cut-off, change the trust in
the ranking and in the keywords, and raise or lower the passages that are like a coded one. Its mode is unique, so the
order of the examples does not matter, and an example that the model expected hardly moves it.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from foto.geometry import along_from, unit
from foto.records import Record
from foto.relevance import tuning
from foto.relevance.corpus import normalised
from foto.relevance.protocol import Labels, Prediction, Texts


class Inputs(NamedTuple):
    """What is known of each text before teaching."""

    log_odds: np.ndarray
    hits: np.ndarray
    vectors: np.ndarray
    """The mean of its passages, by how relevant each is."""
    words: sparse.csr_array

    @classmethod
    def of(cls, texts: Texts, labels: Labels, untaught: Prediction) -> "Inputs":
        shares = (untaught.attention**tuning.TAUGHT_ATTENTION).astype(np.float32)
        weights = sparse.csr_array((shares, np.arange(len(shares)), np.r_[texts.passages.starts, len(shares)]))
        log_odds = logit(untaught.relevance.clip(1e-9, 1 - 1e-9))
        hits = labels.keyword >= 0
        log_odds = np.where(hits & (log_odds >= 0), log_odds.clip(tuning.LEAST_HIT), log_odds)
        vectors = weights @ texts.parts.meaning
        vectors /= np.sqrt(np.vecdot(vectors, vectors)).clip(1e-12)[:, None]
        return cls(log_odds, hits, vectors, texts.whole.words)

    def centre(self) -> np.ndarray:
        """Of the aspect. Seen from there its texts differ, so a mark on one does not speak for all."""
        return normalised(expit(self.log_odds) ** 2) @ self.vectors

    def traits(self) -> np.ndarray:
        shift = np.full(len(self.hits), tuning.SHIFT)
        return np.column_stack([shift, tuning.SLOPE * self.prior(), tuning.KEYWORD * self.hits])

    def prior(self) -> np.ndarray:
        """A coder can overrule even what the model is surest of."""
        return tuning.SUREST * np.tanh(self.log_odds / tuning.SUREST)


class Correction(Record, frozen=True):
    centre: np.ndarray
    trait_weights: np.ndarray
    examples: np.ndarray
    example_weights: np.ndarray
    word_weights: np.ndarray

    @classmethod
    def of(cls, examples: Inputs, relevant: np.ndarray, centre: np.ndarray) -> "Correction":
        """Laplace's method in the dual: Newton's steps to the mode, where the correction is covariance @ weights."""
        trust = _trust(len(relevant))
        traits, vectors, prior = examples.traits(), unit(examples.vectors - centre), examples.prior()
        covariance, weights = trust * traits @ traits.T + _kernel(vectors @ vectors.T, trust), np.zeros(len(relevant))
        covariance += tuning.WORDS**2 * (examples.words @ examples.words.T).toarray()
        for _ in range(tuning.NEWTON_STEPS):
            chance = expit(prior + covariance @ weights)
            curvature = (chance * (1 - chance)).clip(0.02)
            step = np.linalg.solve(np.eye(len(weights)) + curvature[:, None] * covariance, relevant - chance - weights)
            weights += 0.7 * step
            if np.abs(step).max() < 1e-4:
                break
        return cls(centre, trust * traits.T @ weights, vectors, weights, tuning.WORDS**2 * weights @ examples.words)

    def relevance(self, inputs: Inputs) -> np.ndarray:
        trust, blocks = _trust(len(self.examples)), 1 + len(inputs.vectors) * len(self.examples) // 4_000_000
        cosines = (along_from(self.centre, block, self.examples) for block in np.array_split(inputs.vectors, blocks))
        near = np.concatenate([self.example_weights @ _kernel(own, trust) for own in cosines])
        near += inputs.words @ self.word_weights
        return expit(inputs.prior() + inputs.traits() @ self.trait_weights + near + trust * tuning.TAUGHT_LEAN)

    def attention(self, texts: Texts, untaught: np.ndarray) -> np.ndarray:
        """The same directions show which passage a taught match owes its place to."""
        direction = _trust(len(self.examples)) * tuning.DIRECTION**2 * self.example_weights @ self.examples
        scores = (
            along_from(self.centre, texts.parts.meaning, direction[None])[0] + texts.parts.words @ self.word_weights
        )
        scores += np.log(untaught + 1e-30)
        return np.exp(texts.passages.below_best(scores))


def _trust(examples: int) -> float:
    return (examples / (examples + tuning.HALF_TRUST)) ** 2


def _kernel(cosines: np.ndarray, trust: float) -> np.ndarray:
    return trust * tuning.DIRECTION**2 * cosines + tuning.NEARBY**2 * np.exp((cosines - 1) / tuning.NEARBY_REACH)
