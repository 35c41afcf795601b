"""What FocusMap knows of a corpus before any aspect is named. Asking again reuses all of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from foto.fitting.focus.meaning import Distinct
from foto.fitting.settings import Settings
from foto.progress import Progress
from foto.table.corpus import Corpus
from foto.vectors.neighbours import Features, as_graph, build_neighbours, neighbour_weights, weighted_words
from foto.words.tokens import Tokenizer, Tokens
from foto.words.vocabulary import Vocabulary, build_vocabulary

MAX_TERMS = 20_000


@dataclass(frozen=True)
class Ground:
    """Everything here is by distinct text."""

    corpus: Corpus
    distinct: Distinct
    tokens: Tokens
    vocabulary: Vocabulary
    neighbours: np.ndarray
    term_weights: np.ndarray

    @cached_property
    def texts(self) -> list[str]:
        return self.distinct.texts(self.corpus)

    @cached_property
    def features(self) -> Features:
        words = weighted_words(self.vocabulary.count(self.tokens), self.term_weights)
        return Features(self.distinct.vectors.astype(np.float32), words)

    @cached_property
    def graph(self) -> sparse.csr_array:
        return as_graph(self.neighbours)

    @property
    def weights(self) -> np.ndarray:
        return neighbour_weights(self.neighbours.shape[1])


@dataclass(frozen=True)
class BaseMap:
    positions: np.ndarray
    cells: np.ndarray
    unit: float
    """The distance on it that is 1 in Eq. 2."""


def build_ground(
    corpus: Corpus, distinct: Distinct, tokenizer: Tokenizer, settings: Settings, progress: Progress
) -> Ground:
    tokens = Tokens(distinct.texts(corpus), tokenizer)
    vocabulary = build_vocabulary(tokens, settings.max_terms or MAX_TERMS)
    neighbours, weights = build_neighbours(distinct.vectors.astype(np.float32), vocabulary.count(tokens), progress)
    return Ground(corpus, distinct, tokens, vocabulary, neighbours, weights)


def lay_out(ground: Ground, settings: Settings, progress: Progress) -> BaseMap:
    from foto.model.focus.communities import merge_tree
    from foto.model.focus.layout import base_map
    from foto.model.focus.partition import map_cells, spread_within

    rng = np.random.default_rng(settings.seed)
    vectors = ground.features.centred
    positions = base_map(vectors, ground.graph, ground.neighbours, ground.weights, settings.dims, rng, progress)
    cells = map_cells(positions, None if settings.topics == "auto" else int(settings.topics), rng)
    tree = merge_tree(ground.graph, cells, positions)
    return BaseMap(positions, cells, spread_within(positions, tree.cut(tree.natural)[cells]))


def to_state(ground: Ground, base: BaseMap) -> dict[str, np.ndarray]:
    words = ground.features.words
    return {
        "rows": ground.distinct.of_row,
        "keys": ground.distinct.keys,
        "vectors": ground.distinct.vectors,
        "neighbours": ground.neighbours,
        "term_weights": ground.term_weights,
        "words.data": words.data,
        "words.indices": words.indices,
        "words.indptr": words.indptr,
        "base.positions": base.positions,
        "base.cells": base.cells,
        "base.unit": np.array([base.unit]),
    }


def fitted_features(state: Mapping[str, np.ndarray]) -> Features:
    entries = state["words.data"], state["words.indices"], state["words.indptr"]
    words = sparse.csr_array(entries, shape=(len(state["keys"]), len(state["term_weights"])))
    return Features(state["vectors"].astype(np.float32), words)
