"""FocusMap's topics as the user reads them: ids, names, words, examples and themes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foto.analysis.describe import typical_examples
from foto.analysis.groups import Groups
from foto.analysis.result import Result, Topic
from foto.fitting.focus.ground import Ground
from foto.fitting.focus.meaning import Distinct
from foto.model.focus.communities import group_means, membership, renumbered
from foto.table.corpus import Corpus
from foto.vectors.word_vectors import unit

SAME_TOPIC = 0.75
"""A topic is an earlier one if each holds this share of the other's texts."""
MOST_THEMES = 8


def describe_topics(
    ground: Ground,
    groups: Groups,
    labels: np.ndarray,
    subjects: np.ndarray,
    kind_of: Sequence[str | None],
    earlier: Result | None,
) -> list[Topic]:
    """`labels` is each distinct text's topic, and `subjects` its group on the base map. Ids go by size."""
    members = [labels == z for z in range(len(kind_of))]
    known = _inherited(ground.distinct, labels, len(members), earlier) if earlier else {}
    sizes = np.bincount(labels, groups.copies, len(members))
    new = [z for z in np.argsort(-sizes, kind="stable").tolist() if z not in known]
    names = groups.names((members[z] for z in new), [topic.name for topic in known.values()])
    first_id = max(topic.id for topic in earlier.topics) + 1 if earlier else 0
    known |= {z: Topic(first_id + i, name, [], []) for i, (z, name) in enumerate(zip(new, names, strict=True))}
    themes, examples = (
        _themes(ground, groups, labels, subjects),
        typical_rows(ground.corpus, ground.distinct, labels, len(members)),
    )
    return [
        replace(
            known[z],
            words=[groups.vocabulary.labels[i] for i in groups.telling_terms(members[z])],
            examples=examples[z],
            aspect=kind_of[z],
            theme=themes.get(z),
        )
        for z in range(len(members))
    ]


def typical_rows(corpus: Corpus, distinct: Distinct, labels: np.ndarray, n_topics: int) -> list[list[int]]:
    """Texts near their topic's mean vector, with a little against those too long to quote."""
    vectors = distinct.vectors.astype(np.float32)
    centres = unit(membership(labels, n_topics).T @ vectors)
    lengths = np.array([len(text) for text in distinct.texts(corpus)])
    typicality = np.einsum("ij,ij->i", vectors, centres[labels]) - 0.05 * np.log1p(lengths / 200)
    return typical_examples(distinct.spread(labels, -1), distinct.spread(typicality, 0), corpus.texts, n_topics)


def _inherited(distinct: Distinct, labels: np.ndarray, n_topics: int, earlier: Result) -> dict[int, Topic]:
    before = earlier.topic_index[distinct.rows]
    shared = (membership(labels, n_topics).T @ membership(before, len(earlier.topics))).toarray()
    larger = np.maximum(shared.sum(axis=1, keepdims=True), shared.sum(axis=0)).clip(1)
    return {int(now): earlier.topics[then] for now, then in np.argwhere(shared >= SAME_TOPIC * larger)}


def _themes(ground: Ground, groups: Groups, labels: np.ndarray, subjects: np.ndarray) -> dict[int, str]:
    """Each topic's theme. Themes are clusters of the base map's subjects, and so the same for every question."""
    from foto.model.clusters import cluster

    sizes, centres = np.bincount(subjects), unit(group_means(ground.features.centred, subjects))
    # A subject is blurred with its neighbours, or each small, sharp one would become a theme of its own.
    centres = unit(centres + np.maximum(centres @ centres.T, 0) * (sizes / sizes.mean()) @ centres)
    count = min(round(1.5 * len(sizes) ** 0.5), MOST_THEMES, len(sizes))
    repeats = np.ceil(300 * sizes / sizes.sum()).astype(int)
    clusters = cluster(np.repeat(centres, repeats, axis=0), count, np.random.default_rng(0), starts=10)[1]
    theme_of_text = renumbered(clusters[np.cumsum(repeats) - 1])[subjects]
    names = groups.names(theme_of_text == theme for theme in range(theme_of_text.max() + 1))
    return {z: names[np.bincount(theme_of_text[labels == z]).argmax()] for z in np.unique(labels).tolist()}
