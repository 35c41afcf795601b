"""Divides the texts into topics: finer kinds within each aspect, and the map's own subjects elsewhere."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from foto.focusmap.clustering import tuning
from foto.focusmap.clustering.communities import refined
from foto.focusmap.clustering.subjects import Subjects
from foto.geometry import unit
from foto.labels import group_means, membership, renumbered
from foto.topics.kmeans import kmeans
from foto.topics.mixture import nearest_topic


class Partition(NamedTuple):
    topics: np.ndarray
    """For each text."""
    aspects: np.ndarray
    """For each topic, the aspect that it is a kind of; -1 for none."""


def partition(
    subjects: Subjects, graph: sparse.csr_array, primary: np.ndarray, n_topics: int | None, seed: int
) -> Partition:
    """`primary` is each text's aspect, or -1. `n_topics` counts all topics; None leaves their number to the data."""
    tree, cells, natural = subjects.tree, subjects.cells, subjects.natural
    primary = primary.copy()
    sizes = np.bincount(primary[primary >= 0], minlength=1)
    # With fewer topics than aspects, the smallest aspects go without.
    for aspect in np.argsort(-sizes, kind="stable")[n_topics - (primary < 0).any() :] if n_topics else []:
        primary[primary == aspect], sizes[aspect] = -1, 0
    free = primary < 0

    cell_sizes, cell_free = np.bincount(cells), np.bincount(cells, free)

    def surviving(level: int) -> np.ndarray:
        return np.flatnonzero(
            np.bincount(tree.cut(level), cell_free) >= tuning.SURVIVAL * np.bincount(tree.cut(level), cell_sizes)
        )

    level = natural if n_topics is None else min(n_topics, len(tree.levels))
    kinds = _count_kinds(sizes, primary, tree.cut(level)[cells], surviving(level), n_topics, natural)
    if n_topics is not None:
        counts = np.array([len(surviving(k)) for k in range(1, len(tree.levels) + 1)])
        fitting = np.flatnonzero(counts <= n_topics - kinds.sum())
        level = int(fitting[counts[fitting].argmax()]) + 1 if len(fitting) else 0

    topics, aspects = np.full(len(cells), -1), list[int]()
    if level and len(kept := surviving(level)):
        for subject in kept:
            if (members := free & (subjects.refined(level) == subject)).any():
                topics[members] = len(aspects)
                aspects.append(-1)
    for aspect in np.flatnonzero(kinds):
        rows = np.flatnonzero(primary == aspect)
        labels = _without_splinters(_split(subjects, graph, rows, kinds[aspect], seed))
        topics[rows] = len(aspects) + labels
        aspects += [int(aspect)] * (labels.max() + 1)

    # What is left of a subject that an aspect took over joins its neighbours.
    topics = _completed(topics, subjects)
    while n_topics is not None and len(aspects) < n_topics:
        largest = int(np.bincount(topics).argmax())
        rows = np.flatnonzero(topics == largest)
        half = _split(subjects, graph, rows, 2, seed) == 1
        topics[rows[half] if half.any() else rows[::2]] = len(aspects)
        aspects.append(aspects[largest])
    return Partition(topics, np.array(aspects))


def with_pinned(
    wanted: Partition,
    parts: np.ndarray,
    wholes: np.ndarray,
    primary: np.ndarray,
    newly: np.ndarray,
    subjects: Subjects,
) -> tuple[Partition, np.ndarray]:
    """Keeps the topics that the user has edited. Also returns, for each topic, the whole that it is part of, or -1.

    `wholes` is each text's edited topic, or -1, and `parts` the topic that the model had given it. `newly` marks the
    texts of new aspects.
    """
    pinned, kind_of = wholes >= 0, {}
    for whole in np.unique(wholes[pinned]).tolist():
        members = wholes == whole
        if (primary[members] >= 0).mean() >= 0.5:
            kind_of[whole] = np.bincount(primary[members & (primary >= 0)]).argmax()
        else:
            pinned &= ~(members & newly)  # a new aspect that takes a small part takes those texts with it
    kept = np.flatnonzero(np.bincount(wanted.topics, ~pinned) >= tuning.SURVIVAL * np.bincount(wanted.topics))
    pairs, pair_of_text = np.unique(np.column_stack([wholes, parts])[pinned], axis=0, return_inverse=True)
    topics = np.where(np.isin(wanted.topics, kept), np.searchsorted(kept, wanted.topics), -1)
    topics[pinned] = len(kept) + pair_of_text
    aspects = np.r_[wanted.aspects[kept], [kind_of.get(whole, -1) for whole in pairs[:, 0]]].astype(int)
    return Partition(_completed(topics, subjects), aspects), np.r_[np.full(len(kept), -1), pairs[:, 0]]


def _completed(topics: np.ndarray, subjects: Subjects) -> np.ndarray:
    """Texts without a topic get that of their neighbours or, failing those, the nearest."""
    for _ in range(3):
        if len(rows := np.flatnonzero(topics < 0)):
            votes = (subjects.symmetric[rows] @ membership(topics, topics.max() + 1)).toarray()
            topics[rows] = np.where(votes.any(axis=1), votes.argmax(axis=1), -1)
    topics[topics < 0] = nearest_topic(subjects.base[topics < 0], group_means(subjects.base, topics))
    return topics


def _count_kinds(
    sizes: np.ndarray, primary: np.ndarray, subjects: np.ndarray, surviving: np.ndarray, total: int | None, natural: int
) -> np.ndarray:
    """An aspect gets a topic for each subject that it takes over, and more for detail as far as the total allows."""
    kinds = np.zeros(len(sizes), int)
    for subject in np.setdiff1d(subjects, surviving):
        kinds[np.bincount(primary[(subjects == subject) & (primary >= 0)]).argmax()] += 1
    kinds = np.maximum(kinds, sizes > 0).clip(max=sizes)
    wanted = np.where(sizes >= 20, np.clip(np.round(np.sqrt(sizes) / 5), 2, tuning.MOST_KINDS), sizes > 0).astype(int)
    if total is None:
        return np.maximum(kinds, wanted)
    room = total - (len(surviving) > 0)
    # Detail may cost the other subjects one topic in DETAIL, but not when there are only a handful.
    for _ in range(max(total - natural - (sizes > 0).sum(), total // tuning.DETAIL if total >= 10 else 0)):
        if (short := kinds < wanted).any() and kinds.sum() < room:
            kinds[np.argmin(np.where(short, kinds / wanted.clip(1), np.inf))] += 1
    while kinds.sum() > room and kinds.max() > 1:
        kinds[kinds.argmax()] -= 1
    return kinds


def _without_splinters(labels: np.ndarray) -> np.ndarray:
    """A kind of a few strays would stand amid another subject, and take that one's texts by nearness."""
    sizes = np.bincount(labels)
    return renumbered(np.where(sizes[labels] < min(tuning.FEWEST_IN_KIND, sizes.max() / 4), sizes.argmax(), labels))


def _split(subjects: Subjects, graph: sparse.csr_array, rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    if count == 1:
        return np.zeros(len(rows), int)
    # Without what they all share, or the short texts that say little else would make a kind of their own.
    smooth, links = subjects.vectors[rows] + graph[rows] @ subjects.vectors, subjects.symmetric[rows][:, rows]
    smooth, degrees = unit(smooth - smooth.mean(axis=0)), links.sum(axis=1)[:, None] + 0.05
    for _ in range(tuning.KIND_SMOOTHING):
        smooth = (links @ smooth + 0.05 * smooth) / degrees
    labels = kmeans(unit(smooth - smooth.mean(axis=0)), count, np.random.default_rng(seed), starts=10)[1]
    return refined(links, renumbered(labels))
