"""Corrects an aspect's relevance by the user's judgements of single texts.

A Gaussian process on the logit, whose prior mean is the model's own. It can move the cut-off, change the trust in the
ranking and in the keywords, and raise or lower the region and the texts around each judged one.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit

CONFIDENCE = 0.8
"""The prior logit, as a multiple of relevance's."""
SHIFT, SLOPE, KEYWORD, REGION, NEARBY = 1.5, 0.4, 2.0, 6.0, 2.5
"""The prior standard deviation of each correction."""
REGION_REACH, NEARBY_REACH = 0.6, 0.2
"""The fall in cosine over which a judgement's weight falls to 1/e."""
LEAN = 0.8
"""F1 is best with the cut-off a little below even odds."""
HALF_TRUST = 15
"""With this many judgements, all but the nearby correction have half their strength. One mark, which may be a slip,
changes only the texts around it."""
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
    trust = len(rows) / (len(rows) + HALF_TRUST)
    traits = np.column_stack([np.full(len(logits), SHIFT), SLOPE * logits, KEYWORD * hits])

    def covariance(texts: np.ndarray) -> np.ndarray:
        apart = 1 - smooth[texts] @ smooth[rows].T
        broad = traits[texts] @ traits[rows].T + REGION**2 * np.exp(-apart / REGION_REACH)
        return trust**2 * broad + NEARBY**2 * np.exp(-apart / NEARBY_REACH)

    # Laplace's method: Newton's steps to the mode, where the correction is covariance @ pull.
    among, truth, pull = covariance(rows), judged[rows] > 0, np.zeros(len(rows))
    for _ in range(NEWTON_STEPS):
        chance = expit(CONFIDENCE * logits[rows] + among @ pull)
        curvature = (chance * (1 - chance)).clip(0.02)
        pull += 0.7 * np.linalg.solve(np.eye(len(rows)) + curvature[:, None] * among, truth - chance - pull)
    blocks = np.array_split(np.arange(len(logits)), 1 + len(logits) // BLOCK)
    learned = np.concatenate([covariance(block) @ pull for block in blocks])
    return (learned + LEAN * trust) / CONFIDENCE
