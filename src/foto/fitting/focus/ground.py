"""What FocusMap knows of a corpus before any aspect is named. Asking again reuses all of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from foto.analysis.groups import Groups
from foto.fitting.focus.meaning import Distinct
from foto.fitting.settings import Settings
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
