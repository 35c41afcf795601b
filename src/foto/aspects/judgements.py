"""Corrects an aspect's relevance by the user's judgements of single texts.

A Gaussian process on the logit, whose prior mean is the model's own. It can move the cut-off, change the trust in the
ranking and in the keywords, and raise or lower the texts around each judged one.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit

CONFIDENCE = 0.8
"""The prior logit, as a multiple of relevance's."""
SHIFT, SLOPE, KEYWORD, NEARBY = 1.5, 0.4, 2.0, 6.0
"""The prior standard deviation of each of those four corrections."""
REACH = 0.6
"""The fall in cosine over which a judgement's weight falls to 1/e."""
LEAN = 0.8
"""F1 is best with the cut-off a little below even odds. It is applied as far as there are judgements to trust."""
MOST_JUDGEMENTS, NEWTON_STEPS, BLOCK = 2000, 25, 8192


def correction(
    logits: np.ndarray, hits: np.ndarray, judged: np.ndarray, vectors: np.ndarray, graph: sparse.csr_array
) -> np.ndarray:
    """What to add to each text's logit. `judged` is 1, -1, or 0 for no judgement."""
    rows = np.flatnonzero(judged)
    rows = rows[:: 1 + len(rows) // MOST_JUDGEMENTS]
    # With its neighbours mixed in, a text stands for its subject more than for its wording.
    smooth = graph @ (vectors + graph @ vectors) + 0.5 * vectors
    smooth /= np.linalg.norm(smooth, axis=1, keepdims=True).clip(1e-9)
    traits = np.column_stack([np.full(len(logits), SHIFT), SLOPE * logits, KEYWORD * hits])

    def covariance(texts: np.ndarray) -> np.ndarray:
        return traits[texts] @ traits[rows].T + NEARBY**2 * np.exp((smooth[texts] @ smooth[rows].T - 1) / REACH)

    # Laplace's method: Newton's steps to the mode, where the correction is covariance @ pull.
    among, truth, pull = covariance(rows), judged[rows] > 0, np.zeros(len(rows))
    for _ in range(NEWTON_STEPS):
        chance = expit(CONFIDENCE * logits[rows] + among @ pull)
        curvature = (chance * (1 - chance)).clip(0.02)
        pull += 0.7 * np.linalg.solve(np.eye(len(rows)) + curvature[:, None] * among, truth - chance - pull)
    blocks = np.array_split(np.arange(len(logits)), 1 + len(logits) // BLOCK)
    learned = np.concatenate([covariance(block) @ pull for block in blocks])
    return (learned + LEAN * len(rows) / (len(rows) + 10)) / CONFIDENCE
