"""Answers one question of a prepared corpus: scores, topics and the focused map."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from foto.analysis.describe import distinctiveness, top_terms
from foto.analysis.groups import Groups
from foto.analysis.result import FoundAspect, Memo, Result
from foto.analysis.topics import Layer
from foto.aspects.definition import Aspect
from foto.aspects.evidence import Verdicts, verdicts
from foto.aspects.keywords import missing_keywords
from foto.fitting.focus.ground import BaseMap, Ground
from foto.fitting.focus.learned import Learned, substance
from foto.fitting.focus.scoring import by_name, by_row, learn, owners_of, standing_of
from foto.fitting.focus.state import is_placed, to_state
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
    before = earlier.aspects if earlier and not is_placed(earlier.state) else []
    known, learned = {substance(found.definition): s for s, found in enumerate(before)}, []
    for aspect in aspects:
        # An aspect that was learned on the same texts is not learned again, even under another cut-off.
        if earlier and substance(aspect) in known:
            scorer = Learned.from_state(known[substance(aspect)], earlier.state).scorer
            learned.append((scorer, verdicts(aspect, ground.texts, ground.tokens)))
        else:
            learned.append(learn(ground, aspect, encoder, saved["related_cosine"]))
    relevance = np.array([scorer.of_fitted(own) for scorer, own in learned]).reshape(len(aspects), len(ground.texts))
    result = arranged(ground, base, aspects, relevance, [own for _, own in learned], saved, earlier, progress)
    state = {**to_state(ground, base), **result.state}
    for s, (scorer, _) in enumerate(learned):
        state |= Learned(scorer).to_state(s)
    return replace(result, state=state, memo=Memo(ground=ground, base=base, encoder=encoder))


def arranged(
    ground: Ground,
    base: BaseMap,
    aspects: Sequence[Aspect],
    relevance: np.ndarray,
    decided: Sequence[Verdicts],
    saved: Mapping[str, Any],
    earlier: Result | None,
    progress: Progress,
    rare: Collection[str] = (),
) -> Result:
    """Topics and map for texts whose scores are known. Its state has only their positions.

    The kinds of the `rare` aspects hold no other text.
    """
    settings, distinct = restore(Settings, saved), ground.distinct
    notices = [] if earlier else list(ground.corpus.notices)
    accepted = np.array([own.accepted for own in decided], bool).reshape(relevance.shape)
    scored = by_row(distinct, aspects, relevance, decided)
    matches, order = scored["matches"][distinct.rows].T, by_name(aspects)
    standing = standing_of(relevance, aspects)[order]
    n_topics = None if settings.topics == "auto" else settings.topics_within(len(ground.texts), notices)
    owners = owners_of(standing, accepted[order], matches.sum(axis=1)[order])
    wanted = partition(base.subjects, ground.graph, owners, n_topics, settings.seed)
    wholes = np.full(len(wanted.aspects), -1)
    if earlier and len(earlier.layers) > 1:
        asked_before = {found.name for found in earlier.aspects}
        newly = np.array([*(aspects[s].name not in asked_before for s in order), False])[owners]
        wanted, wholes = with_pinned(wanted, *edited_texts(distinct, earlier), owners, newly, base.subjects)
    kind_of = [aspects[order[s]].name if s >= 0 else None for s in wanted.aspects]
    firm = np.array([name in rare for name in kind_of])
    placed = focused_map(
        base.positions, base.unit, ground.neighbours, ground.pairs, wanted.topics, firm, standing, progress
    )

    labels = nearest_topic(placed.texts, placed.topics)
    vocabulary = ground.vocabulary.with_keywords((word for a in aspects for word in a.keywords), ground.tokens)
    groups = ground.groups if len(vocabulary) == len(ground.vocabulary) else ground.groups_in(vocabulary)
    topics = describe_topics(ground, base, groups, labels, kind_of, earlier)
    by_id = np.argsort([topic.id for topic in topics]).tolist()
    distributions = np.array([groups.distribution(labels == z) for z in by_id], np.float32)
    fitted = Layer([topics[z] for z in by_id], placed.topics[by_id], distributions)
    edits = (
        carried_edits(ground, groups, fitted, placed.texts, wholes[by_id], earlier)
        if earlier and wholes.max() >= 0
        else []
    )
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
        state={"positions": placed.texts},
        notices=notices,
        **scored,
    )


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
