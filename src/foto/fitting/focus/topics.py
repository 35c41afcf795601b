"""FocusMap's topics as the user reads them: ids, names, words, examples and themes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foto.analysis.describe import typical_examples
from foto.analysis.groups import Groups
from foto.analysis.result import Result
from foto.analysis.topics import Layer, Topic, ids_by_layer, next_id, with_examples
from foto.fitting.focus.ground import BaseMap, Ground
from foto.fitting.focus.meaning import Distinct
from foto.geometry import unit
from foto.model.focus.communities import membership
from foto.model.mixture import nearest_topic

SAME_TOPIC, SAME_WORDS = 0.75, 0.95
"""A topic is an earlier one, and keeps its words too, if each holds these shares of the other's texts."""


def describe_topics(
    ground: Ground,
    base: BaseMap,
    groups: Groups,
    labels: np.ndarray,
    kind_of: Sequence[str | None],
    earlier: Result | None,
) -> list[Topic]:
    """`labels` is each distinct text's topic. Ids go by size."""
    members = [labels == z for z in range(len(kind_of))]
    known, intact = (
        _inherited(ground.distinct, labels, len(members), earlier, share) if earlier else {}
        for share in (SAME_TOPIC, SAME_WORDS)
    )
    labelled = set(groups.vocabulary.labels)
    intact = {z: topic for z, topic in intact.items() if labelled.issuperset(topic.words)}
    sizes = np.bincount(labels, groups.copies, len(members))
    new = [z for z in np.argsort(-sizes, kind="stable").tolist() if z not in known]
    names = groups.names((members[z] for z in new), [topic.name for topic in known.values()])
    first_id = next_id(earlier.layers) if earlier else 0
    known |= {z: Topic(first_id + i, name, [], []) for i, (z, name) in enumerate(zip(new, names, strict=True))}
    examples = typical_rows(ground.texts, ground.distinct, labels, len(members))
    return [
        replace(
            known[z],
            words=known[z].words if z in intact else groups.words(members[z]),
            examples=examples[z],
            aspect=kind_of[z],
            theme=base.theme_names[int(np.bincount(base.themes[members[z]], minlength=1).argmax())],
        )
        for z in range(len(members))
    ]


def edited_texts(distinct: Distinct, earlier: Result) -> tuple[np.ndarray, np.ndarray]:
    """For each distinct text, the topic that the model gave it; and its topic now, if that was edited, or else -1."""
    first, *_, last = ids_by_layer(earlier.layers, earlier.positions[distinct.rows])
    return first, np.where(np.isin(last, np.concatenate([edit.ids for edit in earlier.layers[1:]])), last, -1)


def carried_edits(
    ground: Ground, groups: Groups, fitted: Layer, positions: np.ndarray, wholes: np.ndarray, earlier: Result
) -> list[Layer]:
    """Joins the parts of each edited topic again, under its id and name. `wholes` is by topic of `fitted`."""
    labels, edits = nearest_topic(positions, fitted.positions), []
    for whole in np.unique(wholes[wholes >= 0]).tolist():
        parts = np.flatnonzero(wholes == whole)
        members = np.isin(labels, parts)
        topic = replace(
            fitted.topics[int(np.bincount(labels[members], minlength=1).argmax())],
            id=whole,
            name=earlier.topics[earlier.topic_numbered(whole)].name,
            words=groups.words(members),
            examples=typical_rows(ground.texts, ground.distinct, members - 1, 1)[0],
        )
        centre = np.average(
            fitted.positions[parts], axis=0, weights=np.bincount(labels, None, len(wholes))[parts] + 1e-6
        )
        distribution = groups.distribution(members).astype(np.float32)
        edits.append(Layer([topic], centre[None].astype(np.float32), distribution[None], fitted.ids[parts].tolist()))
    return edits


def typical_rows(texts: Sequence[str], distinct: Distinct, labels: np.ndarray, n_topics: int) -> list[list[int]]:
    """Texts near their topic's mean vector, with a little against those too long to quote."""
    vectors, lengths = distinct.meaning, np.fromiter(map(len, texts), int)
    centres = unit(membership(labels, n_topics).T @ vectors)
    typicality = (vectors @ centres.T)[np.arange(len(labels)), labels] - 0.05 * np.log1p(lengths / 200)
    return [distinct.rows[own].tolist() for own in typical_examples(labels, typicality, texts, n_topics)]


def with_typical_rows(
    layers: Sequence[Layer], positions: np.ndarray, texts: Sequence[str], distinct: Distinct
) -> list[Layer]:
    """With examples from other texts than the topics were made with."""
    return with_examples(
        layers, positions[distinct.rows], lambda topic, layer: typical_rows(texts, distinct, topic, len(layer.topics))
    )


def _inherited(
    distinct: Distinct, labels: np.ndarray, n_topics: int, earlier: Result, share: float
) -> dict[int, Topic]:
    before = earlier.topic_index[distinct.rows]
    shared = (membership(labels, n_topics).T @ membership(before, len(earlier.topics))).toarray()
    larger = np.maximum(shared.sum(axis=1, keepdims=True), shared.sum(axis=0)).clip(1)
    return {int(now): earlier.topics[then] for now, then in np.argwhere(shared >= share * larger)}
