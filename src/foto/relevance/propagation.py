"""FocusMap's relevance: a direction learned from an aspect's evidence, smoothed over the neighbour graph."""

import numpy as np
from scipy.special import expit, logit

from foto.records import Record
from foto.relevance.cutoff import Sweep, as_if_even
from foto.relevance.protocol import Labels, Query, Texts
from foto.relevance.seeds import Seeds, gather
from foto.relevance.teaching import correction
from foto.vectors.neighbours import Features

FEWEST_CORE = 10
LEXICAL_WEIGHT = 0.3
HIT_BONUS = 1.0
"""In standard deviations of the score, before smoothing."""
DOUBT_WEIGHT = 0.5
LEAST_SMOOTHING, MOST_SMOOTHING, SMOOTHING_ROUNDS = 0.4, 0.85, 8
FEEDBACK_ROUNDS, FEEDBACK_WEIGHT = 2, 0.6
AGREEMENT, FULL_AGREEMENT = 0.43, 0.62
"""The share of the evidence that the texts found beyond it must find again; below the second, neighbours count less."""
DOUBTFUL_SMOOTHING = 0.7
LAST_RESORT = 0.1
"""Where no attempt comes near agreeing, only so many texts for each one of the evidence match beyond it."""
SOFTNESS = 0.15
"""The width of relevance's rise from 0 to 1, as a share of the span from the background to the core texts."""


class GraphScorer(Record, frozen=True, tag="graph"):
    direction: np.ndarray
    """Weights for the dimensions of meaning, then for the terms, then a constant."""
    scores: np.ndarray
    """Of the training texts."""
    smoothing: float
    bonus: float
    cutoff: float
    softness: float
    correction: np.ndarray = np.empty(0)
    """What the user's judgements add to each training text's logit; empty without any."""

    def screen(self, features: Features) -> np.ndarray:
        return _project(features, self.direction)

    def predict(self, texts: Texts, labels: Labels) -> np.ndarray:
        own, known, added = self.screen(texts.features) + self.bonus * _sign(labels), texts.known, self.correction
        scores = (1 - self.smoothing) * own + self.smoothing * (texts.graph @ self.scores)
        added = np.where(known >= 0, added[known], texts.graph @ added) if len(added) else added
        return self._relevance(np.where(known >= 0, self.scores[known], scores), labels, added)

    def _relevance(self, scores: np.ndarray, labels: Labels, added: np.ndarray) -> np.ndarray:
        """Between 0 and 1, with the cut-off at ½. Only judgements can bring a keyword hit below that."""
        relevance = _raised(
            expit((scores.astype(float) - self.cutoff) / self.softness), labels.accepted & (labels.keyword >= 0)
        )
        relevance = expit(logit(relevance) + added) if len(added) else relevance
        return np.where(labels.rejected, 0.0, _raised(relevance, labels.judged > 0))


def _raised(relevance: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """Puts these texts above the cut-off, and keeps their order."""
    return np.where(texts, np.maximum(relevance, 0.5 + 0.05 * relevance), relevance)


def learn_by_propagation(texts: Texts, query: Query, weights: np.ndarray | None) -> GraphScorer:
    scorer = _Propagation(texts, query.related, weights).learn(seeds := gather(texts, query))
    if not (judged := seeds.labels.judged).any():
        return scorer
    hits = seeds.labels.keyword >= 0
    logits = logit(
        scorer.predict(texts, Labels(seeds.labels.keyword, hits, hits & False, 0 * judged)).clip(1e-6, 1 - 1e-6)
    )
    return scorer.replace(correction=correction(logits, hits, judged, texts.features.centred, texts.graph))


class _Propagation:
    def __init__(self, texts: Texts, related: float, weights: np.ndarray | None) -> None:
        self.features, self.graph, self.related = texts.features, texts.graph, related
        self._even = texts.graph if weights is None else as_if_even(texts.graph, weights)

    def learn(self, evidence: Seeds) -> GraphScorer:
        if not evidence.support.any():
            return self._absent(evidence)
        first, bonus = self._direction(evidence.support, evidence.against), HIT_BONUS * _sign(evidence.labels)
        tightness = self._sweep(self._smoothed(first, bonus, MOST_SMOOTHING), evidence).tightness()
        for attempt in (tightness, tightness / 2):
            scorer = self._with_feedback(first, bonus, attempt, evidence)
            agreement = self._agreement(scorer.scores >= scorer.cutoff, evidence) if attempt else 1
            if agreement >= FULL_AGREEMENT:
                return scorer
            if agreement >= AGREEMENT:
                return self._with_feedback(first, bonus, attempt, evidence, DOUBTFUL_SMOOTHING)
        scorer = self._with_feedback(first, bonus, 0.0, evidence)
        if self._agreement(scorer.scores >= scorer.cutoff, evidence) >= AGREEMENT / 2:
            return scorer
        # Another subject outscores the evidence itself, as PHP does a name that the encoder does not know.
        beyond = np.sort(scorer.scores[evidence.support == 0])[::-1]
        return scorer.replace(cutoff=float(beyond[int(LAST_RESORT * np.count_nonzero(evidence.support))]))

    def _with_feedback(
        self, first: np.ndarray, bonus: np.ndarray, tightness: float, evidence: Seeds, most: float = MOST_SMOOTHING
    ) -> GraphScorer:
        # Neighbours are good guides for a subject of its own, and poor ones for a word that turns up anywhere.
        smoothing = LEAST_SMOOTHING + (most - LEAST_SMOOTHING) * tightness
        direction = first
        for remaining in range(FEEDBACK_ROUNDS, -1, -1):
            scores = self._smoothed(direction, bonus, smoothing)
            sweep = self._sweep(scores, evidence)
            cutoff = sweep.cutoff(tightness, evidence.broader)
            found = (scores >= cutoff) & (evidence.against == 0)
            if remaining and found.any():
                learned = self._direction(found.astype(np.float32), evidence.against)
                direction = self._standardised((1 - FEEDBACK_WEIGHT) * first + FEEDBACK_WEIGHT * learned)
        return GraphScorer(direction, scores, smoothing, HIT_BONUS, cutoff, SOFTNESS * sweep.span)

    def _agreement(self, found: np.ndarray, evidence: Seeds) -> float:
        """How much of the evidence the texts found beyond it would, on their own, find again.

        If little, a rare aspect has slid into a large subject next to it, as "fraud" into the refunds.
        """
        beyond = found & (evidence.support == 0)
        if beyond.sum() <= np.count_nonzero(evidence.support):
            return 1.0
        scores = self._smoothed(self._direction(beyond.astype(np.float32), 0 * evidence.against), 0.0, MOST_SMOOTHING)
        refound = np.argsort(-scores, kind="stable")[: found.sum()]
        return float(evidence.support[refound].sum() / evidence.support.sum())

    def _smoothed(self, direction: np.ndarray, bonus: np.ndarray | float, smoothing: float) -> np.ndarray:
        scores = own = (_project(self.features, direction) + bonus).astype(np.float32)
        for _ in range(SMOOTHING_ROUNDS):
            scores = (1 - smoothing) * own + smoothing * (self.graph @ scores)
        return scores

    def _sweep(self, scores: np.ndarray, evidence: Seeds) -> Sweep:
        core = max(int(evidence.labels.accepted.sum()), min(FEWEST_CORE, int((evidence.support > 0).sum())))
        return Sweep(scores, self._even, core)

    def _direction(self, support: np.ndarray, against: np.ndarray) -> np.ndarray:
        """The sum of three views of the supporting texts: their centroid, a ridge discriminant, and their words."""
        weights = support / support.sum()
        if against.any():
            weights = weights + DOUBT_WEIGHT * min(1, against.sum() / 15) * (weights - against / against.sum())
        meaning = weights.astype(np.float32) @ self.features.meaning - self.features.centre
        words = weights @ self.features.words
        centroid, discriminant, lexical = (
            self._standardised(np.concatenate([*parts, [0]]))
            for parts in ((meaning, 0 * words), (self.features.precision @ meaning, 0 * words), (0 * meaning, words))
        )
        return self._standardised(centroid + discriminant + LEXICAL_WEIGHT * lexical)

    def _standardised(self, direction: np.ndarray) -> np.ndarray:
        scores = _project(self.features, direction)
        return (
            np.r_[direction[:-1], direction[-1] - scores.mean()] / scores.std()
            if scores.std() > 1e-7
            else 0 * direction
        )

    def _absent(self, evidence: Seeds) -> GraphScorer:
        """Plain cosine, with the cut-off above every fitted text: only a keyword hit matches."""
        direction = np.zeros(self.features.meaning.shape[1] + self.features.words.shape[1] + 1)
        if evidence.query is not None:
            direction[: len(evidence.query)] = evidence.query
        scores = _project(self.features, direction)
        highest = scores[~evidence.labels.accepted].max(initial=0)
        return GraphScorer(direction, scores, 0.0, 0.0, max(self.related, float(highest)) + 0.05, 0.05)


def _project(features: Features, direction: np.ndarray) -> np.ndarray:
    width = features.meaning.shape[1]
    meaning = features.meaning @ direction[:width].astype(np.float32)
    return meaning + features.words @ direction[width:-1] + direction[-1]


def _sign(labels: Labels) -> np.ndarray:
    return labels.accepted.astype(float) - labels.rejected
