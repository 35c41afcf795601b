"""Corrects an aspect's relevance by the texts that the user has coded.

Bayesian logistic regression whose prior mean is the untaught log-odds. It can shift the cut-off, change the trust in
the ranking and in the keywords, and raise or lower the passages that are like a coded one. Its mode is unique, so the
order of the examples does not matter, and an example that the model expected hardly moves it.

People mark what is wrong, and pass over what is right. Taken for a fair sample, twenty corrections would say that the
ranking is worthless. So some unmarked texts stand for those that were passed over, with the model's own verdicts.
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
        return cls(log_odds, hits, unit(weights @ texts.parts.meaning), texts.whole.words)

    def of_texts(self, texts: np.ndarray) -> "Inputs":
        return Inputs(self.log_odds[texts], self.hits[texts], self.vectors[texts], self.words[texts])

    def followed_by(self, other: "Inputs") -> "Inputs":
        log_odds, hits, vectors = map(np.concatenate, zip(self[:3], other[:3], strict=True))
        return Inputs(log_odds, hits, vectors, sparse.vstack([self.words, other.words], "csr"))

    def centre(self) -> np.ndarray:
        """Of the aspect. Seen from there its texts differ, so a mark on one does not speak for all."""
        return normalised(expit(self.log_odds) ** 2) @ self.vectors

    def traits(self) -> np.ndarray:
        shift = np.full(len(self.hits), tuning.SHIFT)
        return np.column_stack([shift, tuning.SLOPE * self.prior(), tuning.KEYWORD * self.hits])

    def prior(self) -> np.ndarray:
        """A coder can overrule even what the model is surest of."""
        return tuning.SUREST * np.tanh(self.log_odds / tuning.SUREST)


def passed_over(examples: Inputs, relevant: np.ndarray, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Texts that stand for those which the coder saw and left, and for how many each stands.

    On either side of the cut-off, there are as many as it takes to come upon the examples' unexpected errors. So rows
    that were drawn at random, or for being doubtful, get next to none. `log_odds` are of the unmarked texts, shuffled.
    """
    said, chosen, counts = examples.log_odds >= 0, [], []
    # A fair sample shows itself by examples that agree, and may hold as many errors as matches.
    excused = (said == relevant).sum() * (tuning.EXCUSED + (log_odds >= 0).sum() / max((log_odds < 0).sum(), 1))
    for matching in (False, True):
        own, others = said == matching, np.flatnonzero((log_odds >= 0) == matching)
        expected = _error_chances(examples.log_odds[own]).sum() + excused
        rate = max(_error_chances(log_odds[others]).sum() / max(len(others), 1), tuning.LEAST_ERROR_RATE)
        seen = max((relevant[own] != matching).sum() - expected, 0) / rate
        chosen.append(others := others[: min(int(np.ceil(seen)), tuning.MOST_PASSED_OVER)])
        counts.append(np.full(len(others), seen / max(len(others), 1)))
    return np.concatenate(chosen), np.concatenate(counts)


def _error_chances(log_odds: np.ndarray) -> np.ndarray:
    return tuning.ERRORS_ALLOWED * expit(-abs(log_odds))


class Correction(Record, frozen=True):
    centre: np.ndarray
    trait_weights: np.ndarray
    direction: np.ndarray
    examples: np.ndarray
    example_weights: np.ndarray
    word_weights: np.ndarray
    lean: float

    @classmethod
    def of(cls, examples: Inputs, relevant: np.ndarray, corpus: Inputs, unmarked: np.ndarray) -> "Correction":
        """`unmarked` are the corpus's other texts, in a random order."""
        chosen, counts = passed_over(examples, relevant, corpus.log_odds[unmarked])
        both, n = examples.followed_by(corpus.of_texts(unmarked[chosen])), len(relevant)
        trust, centre, traits, prior = _trust(n), corpus.centre(), both.traits(), both.prior()
        cosines = (vectors := unit(both.vectors - centre)) @ vectors.T
        covariance = trust * (traits @ traits.T + tuning.DIRECTION**2 * cosines)
        covariance += tuning.WORDS**2 * (both.words @ both.words.T).toarray()
        covariance[:n, :n] += _nearby(cosines[:n, :n])  # a text that stands for many says nothing of its neighbours
        weights = _mode(prior, covariance, np.r_[relevant, prior[n:] >= 0], np.r_[np.ones(n), counts])
        return cls(
            centre,
            trait_weights=trust * weights @ traits,
            direction=trust * tuning.DIRECTION**2 * weights @ vectors,
            examples=vectors[:n],
            example_weights=weights[:n],
            word_weights=tuning.WORDS**2 * weights @ both.words,
            # The verdicts of those passed over have the untaught model's lean already.
            lean=float(trust * tuning.TAUGHT_LEAN * n / (n + counts.sum())),
        )

    def relevance(self, inputs: Inputs) -> np.ndarray:
        directions = np.vstack([self.direction, self.examples])
        blocks = np.array_split(inputs.vectors, 1 + len(inputs.vectors) * len(directions) // 4_000_000)
        products = (along_from(self.centre, block, directions) for block in blocks)
        near = np.concatenate([own[0] + self.example_weights @ _nearby(own[1:]) for own in products])
        near += inputs.words @ self.word_weights + self.lean
        return expit(inputs.prior() + inputs.traits() @ self.trait_weights + near)

    def attention(self, texts: Texts, untaught: np.ndarray) -> np.ndarray:
        """The same directions show which passage a taught match owes its place to."""
        scores = (
            along_from(self.centre, texts.parts.meaning, self.direction[None])[0]
            + texts.parts.words @ self.word_weights
        )
        scores += np.log(untaught + 1e-30)
        return np.exp(texts.passages.below_best(scores))


def _trust(examples: int) -> float:
    return (examples / (examples + tuning.HALF_TRUST)) ** 2


def _nearby(cosines: np.ndarray) -> np.ndarray:
    return tuning.NEARBY**2 * np.exp((cosines - 1) / tuning.NEARBY_REACH)


def _mode(prior: np.ndarray, covariance: np.ndarray, targets: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Laplace's method in the dual: Newton's steps to the mode, where the correction is covariance @ weights."""
    weights = np.zeros(len(prior))
    for _ in range(tuning.NEWTON_STEPS):
        chance = expit(prior + covariance @ weights)
        curvature = counts * (chance * (1 - chance)).clip(0.02)
        slope = counts * (targets - chance) - weights
        step = np.linalg.solve(np.eye(len(weights)) + curvature[:, None] * covariance, slope)
        weights += 0.7 * step
        if np.abs(step).max() < 1e-4:
            break
    return weights
