"""What FocusMap knows of a corpus before any aspect is named. Asking again reuses all of it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from foto.analysis.groups import Groups
from foto.analysis.result import Result
from foto.fitting.focus.meaning import Distinct
from foto.fitting.settings import Settings
from foto.geometry import unit
from foto.model.focus import layout
from foto.model.focus.communities import Tree, merge_tree
from foto.model.focus.partition import partition
from foto.model.focus.subjects import Subjects, broad_themes, map_cells, spread_within
from foto.progress import Progress
from foto.table.corpus import Corpus
from foto.vectors.neighbours import Features, as_graph, build_neighbours
from foto.words.tokens import Tokenizer, Tokens
from foto.words.vocabulary import MAX_TERMS, Vocabulary, build_vocabulary


@dataclass(frozen=True)
class Ground:
    """Everything here is by distinct text: all of a corpus, or a sample of a large one."""

    corpus: Corpus
    distinct: Distinct
    texts: list[str]
    tokens: Tokens
    vocabulary: Vocabulary
    features: Features
    neighbours: np.ndarray
    term_weights: np.ndarray

    @cached_property
    def graph(self) -> sparse.csr_array:
        return as_graph(self.neighbours)

    @cached_property
    def both_ways(self) -> sparse.csr_array:
        return self.graph + self.graph.T

    @cached_property
    def pairs(self) -> sparse.coo_array:
        return sparse.triu(self.both_ways, 1, "coo")

    @cached_property
    def groups(self) -> Groups:
        return self.groups_in(self.vocabulary)

    def groups_in(self, vocabulary: Vocabulary) -> Groups:
        return Groups(self.texts, self.distinct.copies, self.tokens, vocabulary)


@dataclass(frozen=True)
class BaseMap:
    subjects: Subjects
    unit: float
    """The distance on it that is 1 in Eq. 2."""
    themes: np.ndarray
    theme_names: Sequence[str]

    @property
    def positions(self) -> np.ndarray:
        return self.subjects.base


def build_ground(
    corpus: Corpus, distinct: Distinct, texts: list[str], tokenizer: Tokenizer, settings: Settings, progress: Progress
) -> Ground:
    tokens = Tokens(texts, tokenizer)
    vocabulary = build_vocabulary(tokens, settings.max_terms or MAX_TERMS)
    found = build_neighbours(distinct.meaning, vocabulary.count(tokens), tokenizer.language, settings.fast, progress)
    return Ground(corpus, distinct, texts, tokens, vocabulary, *found)


def lay_out(ground: Ground, settings: Settings, progress: Progress) -> BaseMap:
    rng, steps = np.random.default_rng(settings.seed), layout.QUICK_STEPS if settings.fast else layout.BASE_STEPS
    positions = layout.base_map(
        ground.features.centred, ground.graph, ground.pairs, settings.dims, steps, rng, progress
    )
    n_topics = None if settings.topics == "auto" else min(int(settings.topics), len(positions))
    base = divided(ground, positions, map_cells(positions, n_topics, rng))
    topics = partition(base.subjects, ground.graph, np.full(len(positions), -1), n_topics, settings.seed).topics
    settled = layout.settled_map(positions, base.unit, ground.pairs, topics, steps, progress)
    return replace(base, subjects=replace(base.subjects, base=settled))


def divided(ground: Ground, positions: np.ndarray, cells: np.ndarray) -> BaseMap:
    """A map with its subjects and themes."""
    tree = merge_tree(ground.both_ways, cells, positions)
    natural = tree.cut(tree.natural)[cells]
    themes = broad_themes(ground.features.centred, natural)
    names = ground.groups.names(themes == theme for theme in range(themes.max() + 1))
    return BaseMap(subjects_of(ground, positions, cells, tree), spread_within(positions, natural), themes, names)


def subjects_of(ground: Ground, positions: np.ndarray, cells: np.ndarray, tree: Tree) -> Subjects:
    return Subjects(ground.both_ways, ground.features.centred, ground.features.words, positions, cells, tree)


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


def new_beside_known(
    state: Mapping[str, np.ndarray], distinct: Distinct, first_row: int = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unit vectors of the texts that the map was made with and of the others, and each later row's other, or -1."""
    keys, vectors = (
        np.vstack([state[name], state.get(f"extra.{name}", state[name][:0])]) for name in ("keys", "vectors")
    )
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
