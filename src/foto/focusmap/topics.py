"""FocusMap's topics and aspects as the user reads them: ids, names, words, examples and themes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foto.analysis.result import Result
from foto.aspects.definition import Aspect
from foto.focusmap import tuning
from foto.focusmap.clustering.partition import Partition, with_pinned
from foto.focusmap.encoding import Distinct
from foto.focusmap.layout.focusing import Focused
from foto.focusmap.sample import Sample
from foto.geometry import unit
from foto.labels import membership
from foto.topics.describe import distinctiveness, top_terms, typical_examples
from foto.topics.groups import Groups
from foto.topics.mixture import nearest_topic
from foto.topics.names import name_groups
from foto.topics.tree import Layer, Topic, ids_by_layer, next_id, with_examples
from foto.words.vocabulary import contains


def keep_edits(
    clusters: Partition, sample: Sample, primary: np.ndarray, are_new: Sequence[bool], earlier: Result | None
) -> tuple[Partition, np.ndarray]:
    """With the edited topics kept whole; and for each cluster the id of the one that it is part of, or -1."""
    if not earlier or len(earlier.layers) == 1:
        return clusters, np.full(len(clusters.aspects), -1)
    newly = np.array([*are_new, False])[primary]
    first, *_, last = ids_by_layer(earlier.layers, earlier.positions[sample.distinct.rows])
    edited = np.where(np.isin(last, np.concatenate([edit.ids for edit in earlier.layers[1:]])), last, -1)
    return with_pinned(clusters, first, edited, primary, newly, sample.reference.subjects)


def describe_layers(
    sample: Sample,
    groups: Groups,
    layout: Focused,
    kind_of: Sequence[str | None],
    edited: np.ndarray,
    earlier: Result | None,
) -> list[Layer]:
    """The model's topics; then a layer for each edited topic, which joins its parts again under its id and name."""
    labels = nearest_topic(layout.texts, layout.topics)
    topics = _topics(sample, groups, labels, kind_of, earlier)
    by_id = np.argsort([topic.id for topic in topics]).tolist()
    distributions = np.array([groups.distribution(labels == z) for z in by_id], np.float32)
    layers = [Layer([topics[z] for z in by_id], layout.topics[by_id], distributions)]
    for whole in np.unique(edited[edited >= 0]).tolist():
        assert earlier
        parts = np.flatnonzero(edited == whole)
        members, sizes = np.isin(labels, parts), np.bincount(labels, None, len(topics))[parts]
        topic = replace(
            topics[parts[sizes.argmax()]],
            id=whole,
            name=earlier.topics[earlier.topic_numbered(whole)].name,
            words=groups.words(members),
            examples=_typical_rows(sample.texts, sample.distinct, members - 1, 1)[0],
        )
        centre = np.average(layout.topics[parts], axis=0, weights=sizes + 1e-6).astype(np.float32)
        distribution = groups.distribution(members).astype(np.float32)
        layers.append(Layer([topic], centre[None], distribution[None], sorted(topics[z].id for z in parts)))
    return layers


def _topics(
    sample: Sample, groups: Groups, labels: np.ndarray, kind_of: Sequence[str | None], earlier: Result | None
) -> list[Topic]:
    """`labels` is each distinct text's topic. New ids go by size."""
    members, base = [labels == z for z in range(len(kind_of))], sample.reference.base
    known, intact = (
        _inherited(sample.distinct, labels, len(members), earlier, share) if earlier else {}
        for share in (tuning.SAME_TOPIC, tuning.SAME_WORDS)
    )
    labelled = set(groups.vocabulary.labels)
    intact = {z: topic for z, topic in intact.items() if labelled.issuperset(topic.words)}
    sizes = np.bincount(labels, groups.copies, len(members))
    new = [z for z in np.argsort(-sizes, kind="stable").tolist() if z not in known]
    names = name_groups(groups, [members[z] for z in new], [topic.name for topic in known.values()])
    first_id = next_id(earlier.layers) if earlier else 0
    known |= {z: Topic(first_id + i, name, [], []) for i, (z, name) in enumerate(zip(new, names, strict=True))}
    examples = _typical_rows(sample.texts, sample.distinct, labels, len(members))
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


def _inherited(distinct: Distinct, labels: np.ndarray, count: int, earlier: Result, share: float) -> dict[int, Topic]:
    before = earlier.topic_index[distinct.rows]
    shared = (membership(labels, count).T @ membership(before, len(earlier.topics))).toarray()
    larger = np.maximum(shared.sum(axis=1, keepdims=True), shared.sum(axis=0)).clip(1)
    return {int(now): earlier.topics[then] for now, then in np.argwhere(shared >= share * larger)}


def _typical_rows(texts: Sequence[str], distinct: Distinct, labels: np.ndarray, n_topics: int) -> list[list[int]]:
    """Texts near their topic's mean vector, with a little against those too long to quote."""
    vectors, lengths = distinct.encoded.meaning, np.fromiter(map(len, texts), int)
    centres = unit(membership(labels, n_topics).T @ vectors)
    typicality = (vectors @ centres.T)[np.arange(len(labels)), labels] - 0.05 * np.log1p(lengths / 200)
    return [distinct.rows[own].tolist() for own in typical_examples(labels, typicality, texts, n_topics)]


def with_typical_rows(
    layers: Sequence[Layer], positions: np.ndarray, texts: Sequence[str], distinct: Distinct
) -> list[Layer]:
    """With examples from other texts than the topics were made with."""
    return with_examples(
        layers, positions[distinct.rows], lambda topic, layer: _typical_rows(texts, distinct, topic, len(layer.topics))
    )


def added_words(aspect: Aspect, groups: Groups, by_meaning: np.ndarray) -> dict[str, float]:
    """The words that stand in for the keywords in the matches without one, each with its share of those texts."""
    named = [groups.tokens.tokenizer.term(word) for word in (*aspect.keywords, *aspect.strike, *aspect.exclude)]
    weights, holders = distinctiveness(groups.distribution(by_meaning), groups.background), groups.uses(by_meaning)[0]
    terms = [
        i
        for i in top_terms(weights, groups.vocabulary, 3 * tuning.EXTENSION_TERMS)
        if holders[i] >= 2 and weights[i] > 0 and not any(contains(groups.vocabulary.terms[i], term) for term in named)
    ]
    return {groups.vocabulary.labels[i]: float(holders[i] / by_meaning.sum()) for i in terms[: tuning.EXTENSION_TERMS]}
