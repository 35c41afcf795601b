"""The neighbour graph of the texts that a map is fitted on."""

from functools import cached_property

import numpy as np
from scipy import sparse

from foto.focusmap.encoding import Encoded
from foto.records import Record
from foto.vectors.neighbours import Features, as_graph


class Affinities(Record, frozen=True):
    encoded: Encoded
    words: sparse.csr_array
    """Texts by terms: weighted, of unit length."""
    neighbours: np.ndarray
    term_weights: np.ndarray

    @cached_property
    def features(self) -> Features:
        return Features(self.encoded.meaning, self.words)

    @cached_property
    def graph(self) -> sparse.csr_array:
        return as_graph(self.neighbours)

    @cached_property
    def symmetric(self) -> sparse.csr_array:
        return self.graph + self.graph.T

    @cached_property
    def pairs(self) -> sparse.coo_array:
        return sparse.triu(self.symmetric, 1, "coo")
