"""Divides the texts into topics: finer kinds within each aspect, and the map's own subjects elsewhere."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from foto.model.clusters import cluster
from foto.model.focus.communities import Tree, group_means, refined, renumbered
from foto.model.mixture import nearest_topic

MOST_CELLS, CELL_TEXTS = 300, 8
MOST_KINDS = 7
REPEAT_COSINE = 0.7
SURVIVAL = 0.35
"""A subject stays a topic while this share of its texts matches no aspect."""


class Partition(NamedTuple):
    topics: np.ndarray
    """For each text."""
    aspects: np.ndarray
    """For each topic, the aspect that it is a kind of; -1 for none."""


def map_cells(base: np.ndarray, n_topics: int | None, rng: np.random.Generator) -> np.ndarray:
    """Small patches of the map. Topics are unions of them, and so lie in one piece."""
    count = max(min(MOST_CELLS, len(base) // CELL_TEXTS), int(1.5 * (n_topics or 0)) + 4)
    return np.arange(len(base)) if count >= len(base) else renumbered(cluster(base, count, rng)[1])


def spread_within(base: np.ndarray, groups: np.ndarray) -> float:
    """The typical distance, along one axis, of a text from the centre of its group."""
    return max(float(np.sqrt(((base - group_means(base, groups)[groups]) ** 2).mean())), 0.05)


def partition(
    graph: sparse.csr_array,
    vectors: np.ndarray,
    words: sparse.csr_array,
    base: np.ndarray,
    cells: np.ndarray,
    tree: Tree,
    owners: np.ndarray,
    n_topics: int | None,
    seed: int,
) -> Partition:
    """`owners` is each text's aspect, or -1. `n_topics` counts all topics; None leaves their number to the data."""
    owners = owners.copy()
    sizes = np.bincount(owners[owners >= 0], minlength=1)
    # With fewer topics than aspects, the smallest aspects go without.
    for aspect in np.argsort(-sizes, kind="stable")[n_topics - (owners < 0).any() :] if n_topics else []:
        owners[owners == aspect], sizes[aspect] = -1, 0
    free = owners < 0

    def surviving(level: int) -> np.ndarray:
        groups = tree.cut(level)[cells]
        return np.flatnonzero(np.bincount(groups, free) >= SURVIVAL * np.bincount(groups))

    natural = _without_repeats(tree, cells, vectors)
    level = natural if n_topics is None else min(n_topics, len(tree.levels))
    kinds = _count_kinds(sizes, owners, tree.cut(level)[cells], surviving(level), n_topics, natural)
    if n_topics is not None:
        counts = np.array([len(surviving(k)) for k in range(1, len(tree.levels) + 1)])
        fitting = np.flatnonzero(counts <= n_topics - kinds.sum())
        level = int(fitting[counts[fitting].argmax()]) + 1 if len(fitting) else 0

    topics, aspects = np.full(len(base), -1), list[int]()
    if level and len(kept := surviving(level)):
        subjects = refined(graph, tree.cut(level)[cells], partial(_likeness, vectors, words))
        for subject in kept:
            if (members := free & (subjects == subject)).any():
                topics[members] = len(aspects)
                aspects.append(-1)
    smooth = vectors + graph @ vectors
    for aspect in np.flatnonzero(kinds):
        rows = np.flatnonzero(owners == aspect)
        labels = _split(smooth[rows], graph[rows][:, rows], kinds[aspect], seed)
        topics[rows] = len(aspects) + labels
        aspects += [int(aspect)] * (labels.max() + 1)

    # What is left of a subject that an aspect took over joins its neighbours.
    topics = np.where(topics < 0, refined(graph, topics), topics)
    topics[topics < 0] = nearest_topic(base[topics < 0], group_means(base, topics))
    while n_topics is not None and len(aspects) < n_topics:
        largest = int(np.bincount(topics).argmax())
        rows = np.flatnonzero(topics == largest)
        half = _split(smooth[rows], graph[rows][:, rows], 2, seed) == 1
        topics[rows[half] if half.any() else rows[::2]] = len(aspects)
        aspects.append(aspects[largest])
    return Partition(topics, np.array(aspects))


def _without_repeats(tree: Tree, cells: np.ndarray, vectors: np.ndarray) -> int:
    """The natural number of subjects, less those that only repeat another."""
    for level in range(tree.natural, 1, -1):
        centres = normalize(group_means(vectors, tree.cut(level)[cells]))
        merged = np.zeros(level, int)
        merged[tree.cut(level)] = tree.cut(level - 1)
        first, second = centres[merged == np.bincount(merged).argmax()]
        if first @ second < REPEAT_COSINE:
            return level
    return 1


def _likeness(vectors: np.ndarray, words: sparse.csr_array, members: sparse.csr_array) -> np.ndarray:
    """Texts by groups: the cosine to the group's mean, plus the group's share in the uses of the text's words."""
    uses = (words.T @ members).toarray()
    shares = uses / (uses.sum(axis=1, keepdims=True) + 1e-6)
    return vectors @ normalize(members.T @ vectors).T + (words * words) @ shares


def _count_kinds(
    sizes: np.ndarray, owners: np.ndarray, subjects: np.ndarray, surviving: np.ndarray, total: int | None, natural: int
) -> np.ndarray:
    """An aspect gets a topic for each subject that it takes over, and more for detail as far as the total allows."""
    kinds = np.zeros(len(sizes), int)
    for subject in np.setdiff1d(subjects, surviving):
        kinds[np.bincount(owners[(subjects == subject) & (owners >= 0)]).argmax()] += 1
    kinds = np.maximum(kinds, sizes > 0).clip(max=sizes)
    wanted = np.where(sizes >= 20, np.clip(np.round(np.sqrt(sizes) / 5), 2, MOST_KINDS), sizes > 0).astype(int)
    if total is None:
        return np.maximum(kinds, wanted)
    room = total - (len(surviving) > 0)
    # Detail may cost the other subjects a sixth of the topics, but not when there are only a handful.
    for _ in range(max(total - natural - (sizes > 0).sum(), total // 6 if total >= 10 else 0)):
        if (short := kinds < wanted).any() and kinds.sum() < room:
            kinds[np.argmin(np.where(short, kinds / wanted.clip(1), np.inf))] += 1
    while kinds.sum() > room and kinds.max() > 1:
        kinds[kinds.argmax()] -= 1
    return kinds


def _split(vectors: np.ndarray, graph: sparse.csr_array, count: int, seed: int) -> np.ndarray:
    if count == 1:
        return np.zeros(len(vectors), int)
    return refined(graph, renumbered(cluster(vectors, count, np.random.default_rng(seed), starts=5)[1]))
