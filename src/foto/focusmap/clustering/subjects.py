"""The map's own groups: cells, subjects and themes. No question changes them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from foto.focusmap.clustering import tuning
from foto.focusmap.clustering.communities import Tree, refined
from foto.geometry import unit
from foto.labels import group_means, renumbered
from foto.topics.kmeans import kmeans


def map_cells(base: np.ndarray, n_topics: int | None, rng: np.random.Generator) -> np.ndarray:
    """Small patches of the map. Topics are unions of them, and so lie in one piece."""
    count = max(min(tuning.MOST_CELLS, len(base) // tuning.CELL_TEXTS), int(1.5 * (n_topics or 0)) + 4)
    return np.arange(len(base)) if count >= len(base) else renumbered(kmeans(base, count, rng)[1])


def spread_within(base: np.ndarray, groups: np.ndarray) -> float:
    """The typical distance, along one axis, of a text from the centre of its group."""
    return max(float(np.sqrt(((base - group_means(base, groups)[groups]) ** 2).mean())), 0.05)


def broad_themes(vectors: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Each text's theme: a cluster of whole subjects."""
    sizes, centres = np.bincount(subjects), unit(group_means(vectors, subjects))
    # A subject is blurred with its neighbours, or each small, sharp one would become a theme of its own.
    centres = unit(centres + np.maximum(centres @ centres.T, 0) * (sizes / sizes.mean()) @ centres)
    count = min(round(1.5 * len(sizes) ** 0.5), tuning.MOST_THEMES, len(sizes))
    repeats = np.ceil(300 * sizes / sizes.sum()).astype(int)
    clusters = kmeans(np.repeat(centres, repeats, axis=0), count, np.random.default_rng(0), starts=10)[1]
    return renumbered(clusters[np.cumsum(repeats) - 1])[subjects]


@dataclass(frozen=True)
class Subjects:
    """The map's own groups, at any level of the tree. No question changes them."""

    symmetric: sparse.csr_array
    """The neighbour graph plus its transpose."""
    vectors: np.ndarray
    words: sparse.csr_array
    base: np.ndarray
    cells: np.ndarray
    tree: Tree
    _refined: dict[int, np.ndarray] = field(default_factory=dict)

    def refined(self, level: int) -> np.ndarray:
        if level not in self._refined:
            self._refined[level] = refined(self.symmetric, self.tree.cut(level)[self.cells], self._likeness)
        return self._refined[level]

    @cached_property
    def natural(self) -> int:
        """The natural number of subjects, less those that only repeat another."""
        for level in range(self.tree.natural, 1, -1):
            centres = unit(group_means(self.vectors, self.tree.cut(level)[self.cells]))
            merged = np.zeros(level, int)
            merged[self.tree.cut(level)] = self.tree.cut(level - 1)
            first, second = centres[merged == np.bincount(merged).argmax()]
            if first @ second < tuning.REPEAT_COSINE:
                return level
        return 1

    def _likeness(self, members: sparse.csr_array) -> np.ndarray:
        """Texts by groups: the cosine to the group's mean, plus the group's share in the uses of the text's words."""
        uses = (self.words.T @ members).toarray()
        shares = uses / (uses.sum(axis=1, keepdims=True) + 1e-6)
        return self.vectors @ unit(members.T @ self.vectors).T + (self.words * self.words) @ shares
