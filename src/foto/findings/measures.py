"""The papers' measures, as functions of arrays."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import auc, precision_recall_curve
from sklearn.neighbors import NearestNeighbors

from foto.geometry import unit
from foto.words.tokens import Term, Tokens

TRUE_TEXTS = 100


def knn_accuracy(positions: np.ndarray, classes: np.ndarray, k: int, judged: slice = slice(None)) -> float:
    """Leave-one-out majority vote of k neighbours on the map. A text without a position counts as wrong."""
    placed = np.isfinite(positions).all(axis=1)
    neighbours = NearestNeighbors(n_neighbors=k).fit(positions[placed]).kneighbors(return_distance=False)
    votes = np.full(len(classes), -1)
    votes[placed] = [np.bincount(row).argmax() for row in classes[placed][neighbours]]
    return float((votes == classes)[judged].mean())


def topic_npmi(topics: Sequence[Sequence[Term]], reference: Tokens, window: int | None = None) -> np.ndarray:
    """Each topic's mean NPMI over its pairs of terms, counted in whole texts or in runs of `window` tokens.

    A pair that never meets scores -1, and one that shares a word 0. Terms that the reference lacks are left out.
    """
    contexts = reference.owners
    if window:
        place_in_text = np.arange(len(contexts)) - np.searchsorted(contexts, contexts)
        contexts = np.cumsum(place_in_text % window == 0) - 1
    total = contexts[-1] + 1 if window and len(contexts) else reference.n_texts
    held = {term: set(contexts[reference.find(term)].tolist()) for topic in topics for term in topic}

    def npmi(first: Term, second: Term) -> float:
        if set(first) & set(second):
            return 0.0
        both = len(held[first] & held[second]) / total
        if both in (0, 1):
            return 2 * both - 1
        return np.log(both * total**2 / (len(held[first]) * len(held[second]))) / -np.log(both)

    pairs = [[npmi(a, b) for a, b in combinations(filter(held.get, topic), 2)] for topic in topics]
    return np.array([np.mean(scores) if scores else np.nan for scores in pairs])


def topic_soac(topics: Sequence[Sequence[int]], keywords: Sequence[int], vectors: np.ndarray) -> np.ndarray:
    """FoTo's section 3.3: for each topic, the sum over keywords of their mean cosine to its top words."""
    return np.array([(vectors[list(keywords)] @ vectors[list(words)].T).mean(axis=1).sum() for words in topics])


def tfidf_scores(counts: sparse.csr_array, query: np.ndarray) -> np.ndarray:
    weighting = TfidfTransformer().fit(counts)
    return (weighting.transform(counts) @ weighting.transform(query[None]).T).toarray().ravel()


def desm_scores(counts: sparse.csr_array, query: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The query words' summed cosine to the centroid of each text's word vectors."""
    return unit(counts @ vectors) @ (query @ vectors)


def aucpr(truth: np.ndarray, positions: np.ndarray, aspect_positions: np.ndarray) -> float:
    """FoTo's section 3.4: how well distance to the nearest aspect finds the 100 texts that `truth` scores highest."""
    relevant = np.zeros(len(truth))
    relevant[np.argsort(-truth, kind="stable")[:TRUE_TEXTS]] = 1
    distance = np.min([np.linalg.norm(positions - anchor, axis=1) for anchor in aspect_positions], axis=0)
    precision, recall, _ = precision_recall_curve(relevant, -np.nan_to_num(distance, nan=1e30))
    return float(auc(recall, precision))
