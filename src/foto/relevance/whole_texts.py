"""The scorer that analyses of format 1 were saved with. Texts placed on one are still scored as its own were."""

import numpy as np
from scipy.special import expit, logit

from foto.records import Record
from foto.relevance.protocol import Labels, Prediction, Texts
from foto.vectors.neighbours import Features


class GraphScorer(Record, frozen=True, tag="graph"):
    direction: np.ndarray
    """Weights for the dimensions of meaning, then for the terms, then a constant."""
    scores: np.ndarray
    correction: np.ndarray
    """Both of the training texts. The second is what judgements add to the logit, or empty."""
    smoothing: float
    bonus: float
    cutoff: float
    softness: float

    def screen(self, whole: Features) -> np.ndarray:
        meaning, words, constant = np.split(self.direction, [whole.meaning.shape[1], -1])
        return whole.along(meaning) + whole.words @ words + constant

    def predict(self, texts: Texts, labels: Labels) -> Prediction:
        own, known = self.screen(texts.whole) + self.bonus * (1.0 * labels.accepted - labels.rejected), texts.known
        scores = np.where(known >= 0, self.scores[known], own + self.smoothing * (texts.graph @ self.scores - own))
        relevance = expit((scores - self.cutoff) / self.softness)
        relevance = np.maximum(relevance, (labels.keyword >= 0) * (0.5 + 0.05 * relevance))
        if len(self.correction):
            added = np.where(known >= 0, self.correction[known], texts.graph @ self.correction)
            relevance = expit(logit(relevance) + added)
        return Prediction(relevance, np.ones(len(known), np.float32))
