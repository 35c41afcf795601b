"""Finds the neighbours of new texts among fitted ones.

Vectors are rounded to whole numbers first. Their products are then exact in any order of summing, so a text's
neighbours do not depend on the texts that it is asked with, nor on the machine.
"""

from functools import cached_property
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from foto import devices
from foto.geometry import along, unit, widened
from foto.vectors import search, tuning
from foto.vectors.neighbours import Features, rerank

LONGEST = 2000
"""Two vectors of this length have a product that 32-bit floats still hold exactly."""
TRAINING_ROUNDS = 4
BLOCK, CLOSEST = 16, 3
_building = Lock()


def rounded(vectors: np.ndarray) -> np.ndarray:
    """Unit vectors as whole numbers, for products that are exact."""
    scaled = widened(vectors)
    scaled *= LONGEST
    return np.rint(scaled, out=scaled)


def products_above(vectors: np.ndarray, directions: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """`rounded` directions by unit vectors, exact. Where a product is surely below its floor, it may be -inf."""
    slack = np.abs(directions).sum(axis=1)  # twice what rounding the vectors can change
    near = np.flatnonzero((LONGEST * along(vectors, directions) >= (floors - slack)[:, None]).any(axis=0))
    products = np.full((len(directions), len(vectors)), -np.inf, np.float32)
    products[:, near] = directions @ rounded(vectors[near]).T
    return products


class Lookup:
    def __init__(self, fitted: Features, language: str | None) -> None:
        self.words, self.centre, self.language = fitted.words, fitted.centre, language
        self.scale = np.float32(min(127 / max(fitted.centred.max(), -fitted.centred.min(), 1e-6), LONGEST))
        self.codes = np.rint(fitted.centred * self.scale).astype(np.int8)

    def coded(self, meaning: np.ndarray) -> np.ndarray:
        return np.rint(unit(widened(meaning, copy=False) - self.centre) * self.scale).clip(-127, 127)

    def neighbours(self, new: Features, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each new text's k nearest, and its mean cosine to the very nearest."""
        probes = tuning.LOOKUP_PROBES if k > tuning.FAST_NEIGHBOURS else tuning.FAST_LOOKUP_PROBES
        found, products = self.nearest(self.coded(new.meaning), tuning.CANDIDATES, probes)
        cosines = products / self.scale**2
        return rerank(found, cosines, new.words, self.words, k, self.language), cosines[:, :CLOSEST].mean(axis=1)

    def nearest(
        self, codes: np.ndarray, count: int, probes: int = tuning.LOOKUP_PROBES
    ) -> tuple[np.ndarray, np.ndarray]:
        if len(self.codes) <= tuning.EXACT_UP_TO or not len(codes):
            return search.exactly_nearest(codes, self.codes.astype(np.float32), count)
        import faiss

        faiss.omp_set_num_threads(devices.cores())
        with _building:
            index = self._index
        (parameters := faiss.SearchParametersIVF()).nprobe = probes
        products, found = index.search(codes, count, params=parameters)
        if len(short := np.flatnonzero((found < 0).any(axis=1))):
            found[short], products[short] = search.exactly_nearest(codes[short], self.codes.astype(np.float32), count)
        return found, products

    def extended(self, extra: Features) -> "Extended":
        return Extended(self, self.coded(extra.meaning), sparse.vstack([self.words, extra.words], "csr"))

    @cached_property
    def _index(self) -> Any:
        """Cells of similar texts around whole-numbered centres. The nearest cells are searched exactly."""
        import faiss

        codes, metric = self.codes.astype(np.float32), faiss.METRIC_INNER_PRODUCT
        width, cells = codes.shape[1], min(len(codes) // tuning.LOOKUP_CELL_TEXTS, 5 * int(len(codes) ** 0.5))
        clusters = faiss.Kmeans(width, cells, niter=TRAINING_ROUNDS, int_centroids=True, min_points_per_centroid=1)
        clusters.train(codes)
        centres = faiss.IndexFlat(width, metric)
        centres.add(np.rint(unit(np.asarray(clusters.centroids)) * self.scale))
        code = faiss.ScalarQuantizer.QT_8bit_direct_signed
        index = faiss.IndexIVFScalarQuantizer(centres, width, cells, code, metric, False)
        index.is_trained = True
        index.add(codes)
        return index


class Extended(NamedTuple):
    """The fitted texts and, numbered after them, a few more."""

    lookup: Lookup
    extra: np.ndarray
    """Their codes."""
    words: sparse.csr_array
    """Of all."""

    def neighbours(self, new: Features, fitted: np.ndarray, own: np.ndarray | None = None) -> np.ndarray:
        """From the neighbours among the fitted texts to those among all. `own` is each text's number."""
        lookup, codes, k = self.lookup, self.lookup.coded(new.meaning), fitted.shape[1]
        found, products = search.exactly_nearest(codes, self.extra, k + 1)
        present = np.empty(fitted.shape, np.float32)
        for start in range(0, len(codes), BLOCK):
            rows = slice(start, start + BLOCK)
            present[rows] = (lookup.codes[fitted[rows]].astype(np.float32) @ codes[rows, :, None])[:, :, 0]
        candidates = np.hstack([fitted, len(lookup.codes) + found])
        cosines = np.hstack([present, products]) / lookup.scale**2
        if own is not None:
            cosines[candidates == own[:, None]] = -np.inf
        return rerank(candidates, cosines, new.words, self.words, k, lookup.language)
