"""A ground and its base map as the arrays that a result keeps, and back."""

import json
from collections.abc import Mapping

import numpy as np
from scipy import sparse

from foto.analysis.result import Result
from foto.fitting.focus.ground import BaseMap, Ground, subjects_of
from foto.fitting.focus.meaning import Distinct
from foto.geometry import unit
from foto.model.focus.communities import Tree
from foto.vectors.neighbours import Features
from foto.words.tokens import Tokens


def to_state(ground: Ground, base: BaseMap) -> dict[str, np.ndarray]:
    tree = base.subjects.tree
    return {
        **ground.tokens.to_state(),
        "rows": ground.distinct.of_row,
        "keys": ground.distinct.keys,
        "vectors": ground.distinct.vectors,
        "neighbours": ground.neighbours,
        "term_weights": ground.term_weights,
        **words_to_state(ground.features.words),
        "base.positions": base.positions,
        "base.cells": base.subjects.cells,
        "base.levels": tree.levels.astype(np.int16),
        "base.natural": np.array([tree.natural]),
        "base.unit": np.array([base.unit]),
        "base.themes": base.themes.astype(np.int8),
        "base.theme_names": np.frombuffer(json.dumps(base.theme_names).encode(), np.uint8),
    }


def is_placed(state: Mapping[str, np.ndarray]) -> bool:
    """Whether the result's texts were placed on a map that was fitted on others."""
    return "tokens.ids" not in state


def without_wording(state: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The fitted texts' tokens would spell those texts out, in an analysis that may be passed on without them."""
    return {name: array for name, array in state.items() if not name.startswith(("tokens.", "placed.", "rows"))}


def words_to_state(words: sparse.csr_array) -> dict[str, np.ndarray]:
    return {"words.data": words.data, "words.indices": words.indices, "words.indptr": words.indptr}


def words_from_state(state: Mapping[str, np.ndarray], terms: int) -> sparse.csr_array:
    entries = state["words.data"], state["words.indices"], state["words.indptr"]
    return sparse.csr_array(entries, shape=(len(state["words.indptr"]) - 1, terms))


def fitted_features(state: Mapping[str, np.ndarray], meaning: np.ndarray | None = None) -> Features:
    words = words_from_state(state, len(state["term_weights"]))
    return Features(state["vectors"].astype(np.float32) if meaning is None else meaning, words)


def extra_texts(state: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The keys and vectors of the texts from beyond a sample that the map was focused with."""
    return state.get("extra.keys", state["keys"][:0]), state.get("extra.vectors", state["vectors"][:0])


def new_beside_known(
    state: Mapping[str, np.ndarray], distinct: Distinct, first_row: int = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unit vectors of the texts that the map was made with and of the others, and each later row's other, or -1."""
    extra_keys, extra_vectors = extra_texts(state)
    keys, vectors = np.vstack([state["keys"], extra_keys]), np.vstack([state["vectors"], extra_vectors])
    new = np.intersect1d(distinct.of_row[first_row:], np.flatnonzero(distinct.found_in(keys) < 0))
    index, centre = np.full(len(distinct.keys), -1), state["vectors"].mean(axis=0, dtype=np.float32)
    index[new] = np.arange(len(new))
    return unit(vectors - centre), unit(distinct.vectors[new] - centre), distinct.spread(index, -1)[first_row:]


def saved_ground(result: Result, distinct: Distinct) -> Ground:
    state, texts = result.state, distinct.texts(result.corpus)
    vocabulary = result.vocabulary.first(len(state["term_weights"]))  # later terms are the last question's
    tokens, features = Tokens.from_state(state, result.tokenizer), fitted_features(state, distinct.meaning)
    neighbours, term_weights = state["neighbours"], state["term_weights"]
    return Ground(result.corpus, distinct, texts, tokens, vocabulary, features, neighbours, term_weights)


def saved_base(ground: Ground, state: Mapping[str, np.ndarray]) -> BaseMap:
    tree = Tree(state["base.levels"].astype(int), state["base.natural"].item())
    subjects = subjects_of(ground, state["base.positions"], state["base.cells"], tree)
    names = json.loads(state["base.theme_names"].tobytes())
    return BaseMap(subjects, state["base.unit"].item(), state["base.themes"], names)
