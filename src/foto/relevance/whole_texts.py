"""The scorer that analyses of format 1 were saved with. Texts placed on one are still scored as its own were."""

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from foto.geometry import along
from foto.records import Record
from foto.relevance.protocol import Labels, Prediction, Texts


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

    def rough_score(self, vectors: np.ndarray, words: sparse.csr_array) -> np.ndarray:
        direction, terms, constant = np.split(self.direction, [vectors.shape[1], -1])
        return along(vectors, direction[None])[0] + words @ terms + constant

    def predict(self, texts: Texts, labels: Labels) -> Prediction:
        own, known = self.rough_score(texts.whole.meaning, texts.whole.words), texts.known
        own = own + self.bonus * (1.0 * labels.accepted - labels.rejected)
        scores = np.where(known >= 0, self.scores[known], own + self.smoothing * (texts.graph @ self.scores - own))
        relevance = expit((scores - self.cutoff) / self.softness)
        relevance = np.maximum(relevance, (labels.keyword >= 0) * (0.5 + 0.05 * relevance))
        if len(self.correction):
            added = np.where(known >= 0, self.correction[known], texts.graph @ self.correction)
            relevance = expit(logit(relevance) + added)
        return Prediction(relevance, np.ones(len(known), np.float32))
