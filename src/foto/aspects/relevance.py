"""FocusMap's relevance: a direction learned from an aspect's evidence, smoothed over the neighbour graph."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from foto.aspects.cutoff import Sweep, as_if_even
from foto.aspects.evidence import Evidence, Verdicts
from foto.aspects.judgements import correction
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


@dataclass(frozen=True)
class Scorer:
    """One aspect's relevance as a function of a text, which serves fitted and new texts alike."""

    direction: np.ndarray
    """Weights for the dimensions of meaning, then for the terms, then a constant."""
    fitted_scores: np.ndarray
    smoothing: float
    bonus: float
    cutoff: float
    softness: float
    correction: np.ndarray = field(default_factory=lambda: np.empty(0))
    """What the user's judgements add to each fitted text's logit; empty without any."""

    def of_fitted(self, verdicts: Verdicts) -> np.ndarray:
        """For the fitted texts, or for as many of the first as there are verdicts."""
        count = len(verdicts.accepted)
        return self._relevance(self.fitted_scores[:count], verdicts, self.correction[:count])

    def own_scores(self, features: Features) -> np.ndarray:
        """Before the neighbours and the keywords have their say."""
        return _project(features, self.direction)

    def of_new(
        self, features: Features, verdicts: Verdicts, to_fitted: sparse.csr_array, fitted: np.ndarray
    ) -> np.ndarray:
        """`fitted` is each text's index among the fitted ones, or -1 where it is really new."""
        own = self.own_scores(features) + self.bonus * _sign(verdicts)
        scores = (1 - self.smoothing) * own + self.smoothing * (to_fitted @ self.fitted_scores)
        added = self.correction
        added = np.where(fitted >= 0, added[fitted], to_fitted @ added) if len(added) else added
        return self._relevance(np.where(fitted >= 0, self.fitted_scores[fitted], scores), verdicts, added)

    def _relevance(self, scores: np.ndarray, verdicts: Verdicts, added: np.ndarray) -> np.ndarray:
        """Between 0 and 1, with the cut-off at ½. Only judgements can bring a keyword hit below that."""
        relevance = _raised(
            expit((scores.astype(float) - self.cutoff) / self.softness), verdicts.accepted & (verdicts.keyword >= 0)
        )
        relevance = expit(logit(relevance) + added) if len(added) else relevance
        return np.where(verdicts.rejected, 0.0, _raised(relevance, verdicts.judged > 0))


def _raised(relevance: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """Puts these texts above the cut-off, and keeps their order."""
    return np.where(texts, np.maximum(relevance, 0.5 + 0.05 * relevance), relevance)


class Learner:
    """Learns scorers on one corpus. Each aspect is learned alone, so none changes another's score."""

    def __init__(
        self, features: Features, graph: sparse.csr_array, related: float, stands_for: np.ndarray | None = None
    ) -> None:
        """`stands_for` is each text's number of rows, where the corpus was sampled unevenly."""
        self.features, self.graph, self.related = features, graph, related
        self._even = graph if stands_for is None else as_if_even(graph, stands_for)

    def learn(self, evidence: Evidence) -> Scorer:
        scorer, decided = self._from_evidence(evidence), evidence.verdicts
        if not decided.judged.any():
            return scorer
        hits = decided.keyword >= 0
        unjudged = scorer.of_fitted(Verdicts(decided.keyword, hits, hits & False, 0 * decided.judged))
        logits = logit(unjudged.clip(1e-6, 1 - 1e-6))
        return replace(scorer, correction=correction(logits, hits, decided.judged, self.features.centred, self.graph))

    def _from_evidence(self, evidence: Evidence) -> Scorer:
        if not evidence.support.any():
            return self._absent(evidence)
        first, bonus = self._direction(evidence.support, evidence.doubt), HIT_BONUS * _sign(evidence.verdicts)
        tightness = self._sweep(self._smoothed(first, bonus, MOST_SMOOTHING), evidence).tightness()
        for attempt in (tightness, tightness / 2):
            scorer = self._with_feedback(first, bonus, attempt, evidence)
            agreement = self._agreement(scorer.fitted_scores >= scorer.cutoff, evidence) if attempt else 1
            if agreement >= FULL_AGREEMENT:
                return scorer
            if agreement >= AGREEMENT:
                return self._with_feedback(first, bonus, attempt, evidence, DOUBTFUL_SMOOTHING)
        scorer = self._with_feedback(first, bonus, 0.0, evidence)
        if self._agreement(scorer.fitted_scores >= scorer.cutoff, evidence) >= AGREEMENT / 2:
            return scorer
        # Another subject outscores the evidence itself, as PHP does a name that the encoder does not know.
        beyond = np.sort(scorer.fitted_scores[evidence.support == 0])[::-1]
        return replace(scorer, cutoff=float(beyond[int(LAST_RESORT * np.count_nonzero(evidence.support))]))

    def _with_feedback(
        self, first: np.ndarray, bonus: np.ndarray, tightness: float, evidence: Evidence, most: float = MOST_SMOOTHING
    ) -> Scorer:
        # Neighbours are good witnesses for a subject of its own, and poor ones for a word that turns up anywhere.
        smoothing = LEAST_SMOOTHING + (most - LEAST_SMOOTHING) * tightness
        direction = first
        for remaining in range(FEEDBACK_ROUNDS, -1, -1):
            scores = self._smoothed(direction, bonus, smoothing)
            sweep = self._sweep(scores, evidence)
            cutoff = sweep.cutoff(tightness, evidence.broader)
            found = (scores >= cutoff) & (evidence.doubt == 0)
            if remaining and found.any():
                learned = self._direction(found.astype(np.float32), evidence.doubt)
                direction = self._standardised((1 - FEEDBACK_WEIGHT) * first + FEEDBACK_WEIGHT * learned)
        return Scorer(direction, scores, smoothing, HIT_BONUS, cutoff, SOFTNESS * sweep.span)

    def _agreement(self, found: np.ndarray, evidence: Evidence) -> float:
        """How much of the evidence the texts found beyond it would, on their own, find again.

        If little, a rare aspect has slid into a large subject next to it, as "fraud" into the refunds.
        """
        beyond = found & (evidence.support == 0)
        if beyond.sum() <= np.count_nonzero(evidence.support):
            return 1.0
        scores = self._smoothed(self._direction(beyond.astype(np.float32), 0 * evidence.doubt), 0.0, MOST_SMOOTHING)
        refound = np.argsort(-scores, kind="stable")[: found.sum()]
        return float(evidence.support[refound].sum() / evidence.support.sum())

    def _smoothed(self, direction: np.ndarray, bonus: np.ndarray | float, smoothing: float) -> np.ndarray:
        scores = own = (_project(self.features, direction) + bonus).astype(np.float32)
        for _ in range(SMOOTHING_ROUNDS):
            scores = (1 - smoothing) * own + smoothing * (self.graph @ scores)
        return scores

    def _sweep(self, scores: np.ndarray, evidence: Evidence) -> Sweep:
        core = max(int(evidence.verdicts.accepted.sum()), min(FEWEST_CORE, int((evidence.support > 0).sum())))
        return Sweep(scores, self._even, core)

    def _direction(self, support: np.ndarray, doubt: np.ndarray) -> np.ndarray:
        """The sum of three views of the supporting texts: their centroid, a ridge discriminant, and their words."""
        weights = support / support.sum()
        if doubt.any():
            weights = weights + DOUBT_WEIGHT * min(1, doubt.sum() / 15) * (weights - doubt / doubt.sum())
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

    def _absent(self, evidence: Evidence) -> Scorer:
        """Plain cosine, with the cut-off above every fitted text: only a keyword hit matches."""
        direction = np.zeros(self.features.meaning.shape[1] + self.features.words.shape[1] + 1)
        if evidence.query is not None:
            direction[: len(evidence.query)] = evidence.query
        scores = _project(self.features, direction)
        highest = scores[~evidence.verdicts.accepted].max(initial=0)
        return Scorer(direction, scores, 0.0, 0.0, max(self.related, float(highest)) + 0.05, 0.05)


def _project(features: Features, direction: np.ndarray) -> np.ndarray:
    width = features.meaning.shape[1]
    meaning = features.meaning @ direction[:width].astype(np.float32)
    return meaning + features.words @ direction[width:-1] + direction[-1]


def _sign(verdicts: Verdicts) -> np.ndarray:
    return verdicts.accepted.astype(float) - verdicts.rejected
