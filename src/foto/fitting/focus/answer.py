"""Answers one question of a prepared corpus: scores, topics and the focused map."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from foto.analysis.describe import distinctiveness, top_terms
from foto.analysis.groups import Groups
from foto.analysis.result import FoundAspect, Memo, Result
from foto.analysis.topics import Layer
from foto.aspects.definition import Aspect
from foto.aspects.keywords import missing_keywords
from foto.fitting.focus.ground import BaseMap, Ground, to_state
from foto.fitting.focus.scoring import by_row, learn_scorers, scorer_to_state
from foto.fitting.focus.topics import carried_edits, describe_topics, edited_texts
from foto.fitting.settings import Settings, restore
from foto.model.focus.focusing import focused_map
from foto.model.focus.partition import partition, with_pinned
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
    settings, distinct = restore(Settings, saved), ground.distinct
    notices = [] if earlier else list(ground.corpus.notices)
    learned = learn_scorers(ground, aspects, encoder, saved["related_cosine"], earlier)
    shape = len(aspects), len(ground.texts)
    relevance = np.array([scorer.of_fitted(verdicts) for scorer, verdicts in learned]).reshape(shape)
    accepted = np.array([verdicts.accepted for _, verdicts in learned], bool).reshape(shape)
    scored = by_row(distinct, aspects, relevance, [verdicts for _, verdicts in learned])
    matches = scored["matches"][distinct.rows].T

    # Sorted by name, so that the order in which aspects were given changes nothing.
    order = np.array(sorted(range(len(aspects)), key=lambda s: aspects[s].name), int)
    standing = _standing(relevance, matches, aspects)[order]
    n_topics = None if settings.topics == "auto" else settings.topics_within(len(ground.texts), notices)
    owners = _owners(standing, accepted[order])
    wanted = partition(base.subjects, ground.graph, owners, n_topics, settings.seed)
    wholes = np.full(len(wanted.aspects), -1)
    if earlier and len(earlier.layers) > 1:
        asked_before = {found.name for found in earlier.aspects}
        newly = np.array([*(aspects[s].name not in asked_before for s in order), False])[owners]
        wanted, wholes = with_pinned(wanted, *edited_texts(distinct, earlier), owners, newly, base.subjects)
    placed = focused_map(base.positions, base.unit, ground.neighbours, ground.pairs, wanted.topics, standing, progress)

    labels = nearest_topic(placed.texts, placed.topics)
    vocabulary = ground.vocabulary.with_keywords((word for a in aspects for word in a.keywords), ground.tokens)
    groups = ground.groups if len(vocabulary) == len(ground.vocabulary) else ground.groups_in(vocabulary)
    kind_of = [aspects[order[s]].name if s >= 0 else None for s in wanted.aspects]
    topics = describe_topics(ground, base, groups, labels, kind_of, earlier)
    by_id = np.argsort([topic.id for topic in topics]).tolist()
    distributions = np.array([groups.distribution(labels == z) for z in by_id], np.float32)
    fitted = Layer([topics[z] for z in by_id], placed.topics[by_id], distributions)
    edits = (
        carried_edits(ground, groups, fitted, placed.texts, wholes[by_id], earlier)
        if earlier and wholes.max() >= 0
        else []
    )
    state = {**to_state(ground, base), "positions": placed.texts}
    for s, (scorer, _) in enumerate(learned):
        state |= scorer_to_state(s, scorer)
    return Result(
        model="focus",
        settings=saved,
        corpus=earlier.corpus if earlier else ground.corpus,
        tokenizer=ground.tokens.tokenizer,
        vocabulary=vocabulary,
        layers=[fitted, *edits],
        aspects=[
            FoundAspect(
                aspect, _extension(aspect, groups, matches[s] & ~accepted[s]), missing_keywords(aspect, ground.tokens)
            )
            for s, aspect in enumerate(aspects)
        ],
        positions=distinct.spread(placed.texts, np.nan),
        aspect_positions=placed.aspects[np.argsort(order)],
        state=state,
        notices=notices,
        memo=Memo(ground=ground, base=base, encoder=encoder),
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
    weights, holders = distinctiveness(groups.distribution(found), groups.background), groups.uses(found)[0]
    terms = [
        i
        for i in top_terms(weights, groups.vocabulary, 3 * EXTENSION_TERMS)
        if holders[i] >= 2 and weights[i] > 0 and not any(contains(groups.vocabulary.terms[i], term) for term in named)
    ]
    return {groups.vocabulary.labels[i]: float(holders[i] / found.sum()) for i in terms[:EXTENSION_TERMS]}
