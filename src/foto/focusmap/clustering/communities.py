"""Groups of texts that keep their neighbours among themselves, merged into a tree."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from foto.focusmap.clustering import tuning
from foto.labels import group_means, membership


@dataclass(frozen=True)
class Tree:
    levels: np.ndarray
    """Row k - 1 gives each leaf's group when there are k groups."""
    natural: int
    """The number of groups with the highest modularity."""

    def cut(self, count: int) -> np.ndarray:
        return self.levels[min(count, len(self.levels)) - 1].astype(int)


def merge_tree(symmetric: sparse.csr_array, leaves: np.ndarray, positions: np.ndarray) -> Tree:
    """Merges the leaves, which are groups of texts."""
    count = leaves.max() + 1
    members = membership(leaves, count)
    links = (members.T @ symmetric @ members).toarray().astype(float)
    links /= links.sum()
    centres = group_means(positions, leaves)
    distances = np.linalg.norm(centres[:, None] - centres, axis=2) / (0.05 * np.ptp(positions) + 1e-9)
    nearness = tuning.NEARNESS / (1 + distances**2) ** 2
    links += nearness * np.outer(links.sum(axis=1), links.sum(axis=1))
    group, levels, modularity = np.arange(count), [], []
    while True:
        volumes = links.sum(axis=1)
        levels.append(group)
        modularity.append(np.trace(links) - tuning.RESOLUTION * volumes @ volumes)
        if len(links) == 1:
            return Tree(np.array(levels[::-1], np.int16), int(np.argmax(modularity[::-1])) + 1)
        affinity = links / np.outer(volumes**tuning.SIZE_PENALTY, volumes**tuning.SIZE_PENALTY)
        affinity = np.triu(affinity * (1 + (tuning.TINY / np.minimum.outer(volumes, volumes)) ** 2), 1)
        kept, gone = np.unravel_index(affinity.argmax(), affinity.shape)
        links[kept] += links[gone]
        links[:, kept] += links[:, gone]
        links = np.delete(np.delete(links, gone, axis=0), gone, axis=1)
        group = np.where(group == gone, kept, group - (group > gone))


def refined(
    symmetric: sparse.csr_array, labels: np.ndarray, likeness: Callable[[sparse.csr_array], np.ndarray] | None = None
) -> np.ndarray:
    """Each text joins the group that most of its links lead to, as long as no group is emptied.

    `likeness` adds to the votes.
    """
    count = labels.max() + 1
    for _ in range(tuning.REFINING_ROUNDS):
        members = membership(labels, count)
        votes = (symmetric @ members).toarray() / 2
        merit = votes - members.sum(axis=0) / len(labels) + (likeness(members) if likeness else 0)
        moved = np.where(votes.any(axis=1), merit.argmax(axis=1), labels)
        emptied = np.isin(labels, np.setdiff1d(np.arange(count), moved))
        moved[emptied] = labels[emptied]
        if len(np.unique(moved)) < count or np.array_equal(moved, labels):
            break
        labels = moved
    return labels
