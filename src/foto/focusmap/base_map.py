"""The map before any aspect is named, with its subjects and themes."""

import numpy as np

from foto.analysis.settings import Settings
from foto.focusmap.affinities import Affinities
from foto.focusmap.clustering.communities import Tree, merge_tree
from foto.focusmap.clustering.partition import partition
from foto.focusmap.clustering.subjects import Subjects, broad_themes, map_cells, spread_within
from foto.focusmap.layout.base import base_positions, settled_positions
from foto.progress import Progress
from foto.records import Record
from foto.topics.groups import Groups
from foto.topics.names import name_groups


class BaseMap(Record, frozen=True):
    positions: np.ndarray
    unit: float
    """The distance on it that is 1 in Eq. 2."""
    cells: np.ndarray
    """Each text's leaf of the tree of subjects."""
    tree: Tree
    themes: np.ndarray
    theme_names: list[str]

    def subjects(self, affinities: Affinities) -> Subjects:
        features = affinities.features
        return Subjects(affinities.symmetric, features.centred, features.words, self.positions, self.cells, self.tree)


def fit_base_map(affinities: Affinities, groups: Groups, settings: Settings, progress: Progress) -> BaseMap:
    rng, graph, pairs = np.random.default_rng(settings.seed), affinities.graph, affinities.pairs
    positions = base_positions(affinities.features.centred, graph, pairs, settings.dims, settings.fast, rng, progress)
    n_topics = None if settings.topics == "auto" else min(int(settings.topics), len(positions))
    base = clustered(affinities, groups, positions, map_cells(positions, n_topics, rng))
    topics = partition(base.subjects(affinities), graph, np.full(len(positions), -1), n_topics, settings.seed).topics
    return base.replace(positions=settled_positions(positions, base.unit, pairs, topics, settings.fast, progress))


def clustered(affinities: Affinities, groups: Groups, positions: np.ndarray, cells: np.ndarray) -> BaseMap:
    tree = merge_tree(affinities.symmetric, cells, positions)
    subjects = tree.cut(tree.natural)[cells]
    themes = broad_themes(affinities.features.centred, subjects)
    names = name_groups(groups, [themes == theme for theme in range(themes.max() + 1)])
    return BaseMap(positions, spread_within(positions, subjects), cells, tree, themes.astype(np.int8), names)
