"""Groups of texts that keep their neighbours among themselves, merged into a tree."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

RESOLUTION = 1.25
REFINING_ROUNDS = 6
NEARNESS = 0.05
"""Groups that touch on the map count as linked this much, relative to chance, so that islands merge too."""
TINY = 0.002
"""A group below this share of the corpus merges early: a few copies of one template are no topic."""
SIZE_PENALTY = 0.75
"""Groups merge in order of links / (volume · volume)^this. At 1, groups come out more even than subjects are."""


def membership(labels: np.ndarray, count: int) -> sparse.csr_array:
    """Texts by groups. A text labelled -1 is in none."""
    rows = np.flatnonzero(labels >= 0)
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, labels[rows])), shape=(len(labels), count))


def group_means(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    members = membership(labels, labels.max() + 1)
    return members.T @ values / members.sum(axis=0)[:, None]


def renumbered(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]


@dataclass(frozen=True)
class Tree:
    levels: np.ndarray
    """Row k - 1 gives each leaf's group when there are k groups."""
    natural: int
    """The number of groups with the highest modularity."""

    def cut(self, count: int) -> np.ndarray:
        return self.levels[min(count, len(self.levels)) - 1]


def merge_tree(both_ways: sparse.csr_array, leaves: np.ndarray, positions: np.ndarray) -> Tree:
    """Merges the leaves, which are groups of texts."""
    count = leaves.max() + 1
    members = membership(leaves, count)
    links = (members.T @ both_ways @ members).toarray().astype(float)
    links /= links.sum()
    centres = group_means(positions, leaves)
    distances = np.linalg.norm(centres[:, None] - centres, axis=2) / (0.05 * np.ptp(positions) + 1e-9)
    nearness = NEARNESS / (1 + distances**2) ** 2
    links += nearness * np.outer(links.sum(axis=1), links.sum(axis=1))
    group, levels, modularity = np.arange(count), [], []
    while True:
        volumes = links.sum(axis=1)
        levels.append(group)
        modularity.append(np.trace(links) - RESOLUTION * volumes @ volumes)
        if len(links) == 1:
            return Tree(np.array(levels[::-1]), int(np.argmax(modularity[::-1])) + 1)
        affinity = links / np.outer(volumes**SIZE_PENALTY, volumes**SIZE_PENALTY)
        affinity = np.triu(affinity * (1 + (TINY / np.minimum.outer(volumes, volumes)) ** 2), 1)
        kept, gone = np.unravel_index(affinity.argmax(), affinity.shape)
        links[kept] += links[gone]
        links[:, kept] += links[:, gone]
        links = np.delete(np.delete(links, gone, axis=0), gone, axis=1)
        group = np.where(group == gone, kept, group - (group > gone))


def refined(
    both_ways: sparse.csr_array, labels: np.ndarray, likeness: Callable[[sparse.csr_array], np.ndarray] | None = None
) -> np.ndarray:
    """Each text joins the group that most of its links lead to, as long as no group is emptied.

    `likeness` adds to the votes.
    """
    count = labels.max() + 1
    for _ in range(REFINING_ROUNDS):
        members = membership(labels, count)
        votes = (both_ways @ members).toarray() / 2
        merit = votes - members.sum(axis=0) / len(labels) + (likeness(members) if likeness else 0)
        moved = np.where(votes.any(axis=1), merit.argmax(axis=1), labels)
        emptied = np.isin(labels, np.setdiff1d(np.arange(count), moved))
        moved[emptied] = labels[emptied]
        if len(np.unique(moved)) < count or np.array_equal(moved, labels):
            break
        labels = moved
    return labels
