"""Answers one question of a prepared corpus: scores, topics and the focused map."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from foto.analysis.describe import distinctiveness, top_terms
from foto.analysis.groups import Groups
from foto.analysis.result import FoundAspect, Result
from foto.aspects.definition import Aspect
from foto.aspects.keywords import missing_keywords
from foto.fitting.focus.ground import BaseMap, Ground, to_state
from foto.fitting.focus.scoring import by_row, learn_scorers, scorer_to_state
from foto.fitting.focus.topics import describe_topics
from foto.fitting.settings import Settings, restore
from foto.model.focus.communities import merge_tree
from foto.model.focus.layout import focused_map
from foto.model.focus.partition import partition
from foto.model.mixture import nearest_topic
from foto.progress import Progress
from foto.vectors.sentences.encoder import Encoder
from foto.words.vocabulary import contains

EXTENSION_TERMS = 8


def answer(
    ground: Ground,
    base: BaseMap,
    aspects: Sequence[Aspect],
    encoder: Encoder | None,
    saved: Mapping[str, Any],
    earlier: Result | None,
    progress: Progress,
) -> Result:
    """`saved` is the result's settings; `earlier` is the result whose topics keep their ids and names."""
    settings, distinct, notices = restore(Settings, saved), ground.distinct, list[str]()
    learned = learn_scorers(ground, aspects, encoder, saved["related_cosine"])
    shape = len(aspects), len(ground.texts)
    relevance = np.array([scorer.of_fitted(verdicts) for scorer, verdicts in learned]).reshape(shape)
    accepted = np.array([verdicts.accepted for _, verdicts in learned], bool).reshape(shape)
    scored = by_row(distinct, aspects, relevance, [verdicts for _, verdicts in learned])
    matches = scored["matches"][distinct.rows].T

    # Sorted by name, so that the order in which aspects were given changes nothing.
    order = np.array(sorted(range(len(aspects)), key=lambda s: aspects[s].name), int)
    standing = _standing(relevance, matches, aspects)[order]
    n_topics = None if settings.topics == "auto" else settings.topics_within(len(ground.texts), notices)
    tree = merge_tree(ground.graph, base.cells, base.positions)
    owners = _owners(standing, accepted[order])
    wanted = partition(
        ground.graph,
        ground.features.centred,
        ground.features.words,
        base.positions,
        base.cells,
        tree,
        owners,
        n_topics,
        settings.seed,
    )
    placed = focused_map(
        base.positions, base.unit, ground.neighbours, ground.weights, wanted.topics, standing, progress
    )

    labels = nearest_topic(placed.texts, placed.topics)
    vocabulary = ground.vocabulary.with_keywords((word for a in aspects for word in a.keywords), ground.tokens)
    groups = Groups(ground.texts, np.bincount(distinct.of_row[distinct.of_row >= 0]), ground.tokens, vocabulary)
    kind_of = [aspects[order[s]].name if s >= 0 else None for s in wanted.aspects]
    topics = describe_topics(ground, groups, labels, tree.cut(tree.natural)[base.cells], kind_of, earlier)
    by_id = np.argsort([topic.id for topic in topics]).tolist()
    state = {**to_state(ground, base), "positions": placed.texts}
    for s, (scorer, _) in enumerate(learned):
        state |= scorer_to_state(s, scorer)
    return Result(
        model="focus",
        settings=saved,
        corpus=ground.corpus,
        tokenizer=ground.tokens.tokenizer,
        vocabulary=vocabulary,
        topics=[topics[z] for z in by_id],
        aspects=[
            FoundAspect(
                aspect, _extension(aspect, groups, matches[s] & ~accepted[s]), missing_keywords(aspect, ground.tokens)
            )
            for s, aspect in enumerate(aspects)
        ],
        positions=distinct.spread(placed.texts, np.nan),
        topic_positions=placed.topics[by_id],
        word_distributions=np.array([groups.distribution(labels == z) for z in by_id], np.float32),
        aspect_positions=placed.aspects[np.argsort(order)],
        state=state,
        notices=notices,
        **scored,
    )


def _standing(relevance: np.ndarray, matches: np.ndarray, aspects: Sequence[Aspect]) -> np.ndarray:
    """Relevance with each aspect's own cut-off moved to ½."""
    moved = [
        np.interp(scores, [0, aspect.cutoff, 1], [0, 0.5, 1]) for scores, aspect in zip(relevance, aspects, strict=True)
    ]
    standing = np.array(moved).reshape(relevance.shape)
    return np.where(matches, standing, np.minimum(standing, 0.499))


def _owners(standing: np.ndarray, accepted: np.ndarray) -> np.ndarray:
    """The aspect among whose kinds each text belongs. A keyword hit and a rarer aspect have the better claim."""
    matches = standing >= 0.5
    claims = matches * (standing - 0.45 + 0.5 * accepted) / np.sqrt(matches.sum(axis=1, keepdims=True) + 1)
    return np.vstack([np.zeros((1, standing.shape[1])), claims]).argmax(axis=0) - 1


def _extension(aspect: Aspect, groups: Groups, found: np.ndarray) -> dict[str, float]:
    """The words that stand in for the keywords in the matches without one, each with its share of those texts."""
    named = [groups.tokens.tokenizer.term(word) for word in (*aspect.keywords, *aspect.strike, *aspect.exclude)]
    weights, holders = distinctiveness(groups.distribution(found), groups.background), found @ groups.holds
    terms = [
        i
        for i in top_terms(weights, groups.vocabulary, 3 * EXTENSION_TERMS)
        if holders[i] >= 2 and weights[i] > 0 and not any(contains(groups.vocabulary.terms[i], term) for term in named)
    ]
    return {groups.vocabulary.labels[i]: float(holders[i] / found.sum()) for i in terms[:EXTENSION_TERMS]}
