"""Answers one question: from aspects to their matches, the topics and the focused map."""

from collections.abc import Sequence

import numpy as np

from foto.analysis.result import FoundAspect, Result
from foto.analysis.settings import Settings
from foto.aspects.definition import Aspect
from foto.aspects.keywords import missing_keywords
from foto.focusmap.clustering.partition import partition
from foto.focusmap.explanation import closest_rows
from foto.focusmap.layout.focusing import focused_map
from foto.focusmap.learning import Learned, learn_aspects, substance
from foto.focusmap.model import FocusMapModel, SampleRows
from foto.focusmap.oversampling import Oversampler, link_subset
from foto.focusmap.reader import Reader
from foto.focusmap.sample import Sample
from foto.focusmap.sampling import Shards, Subset
from foto.focusmap.scoring import Scores, by_name, score
from foto.focusmap.shards import stored
from foto.focusmap.topics import added_words, describe_layers, keep_edits
from foto.focusmap.transform import transform
from foto.relevance.tuning import UNSURE_BELOW


def answer(
    shards: Shards,
    sample: Sample,
    reader: Reader,
    settings: Settings,
    aspects: Sequence[Aspect],
    earlier: Result[FocusMapModel] | None = None,
) -> Result[FocusMapModel]:
    """`earlier` is the result whose learned aspects are used again, and whose topics keep their ids and names."""
    notices = [] if earlier else list(shards.corpus.notices)

    # 1. Learn each aspect. A rare one first draws the texts that it needs from all rows.
    learned = learn_aspects(aspects, _learned_before(earlier), Oversampler(shards, sample, settings.seed), reader)

    # 2. Score the texts to map: the sample, and the rare aspects' matches from beyond it.
    mapped, scores = _texts_to_map(sample, aspects, learned)
    affinities, base, order = mapped.reference.affinities, mapped.reference.base, by_name(aspects)

    # 3. Cluster: kinds among each aspect's matches, and the base map's subjects elsewhere.
    primary = scores.primary(order, scores.matches.sum(axis=1))
    n_topics = None if settings.topics == "auto" else settings.topics_within(len(mapped.texts), notices)
    clusters = partition(mapped.reference.subjects, affinities.graph, primary, n_topics, settings.seed)
    clusters, edited = keep_edits(clusters, mapped, primary, [aspects[s].name for s in order], earlier)
    kind_of = np.r_[order, -1][clusters.aspects]

    # 4. Move the texts that the question concerns.
    exclusive = np.array([*(own.extra is not None for own in learned), False])[kind_of]
    graph, relevance = (affinities.neighbours, affinities.pairs), scores.rescaled()[order]
    topics = clusters.topics, kind_of, exclusive
    layout = focused_map(base.positions, base.unit, *graph, *topics, relevance, shards.progress)

    # 5. Describe the topics and the aspects in words.
    vocabulary = mapped.reference.vocabulary.with_keywords((w for a in aspects for w in a.keywords), mapped.tokens)
    groups = mapped.groups if len(vocabulary) == len(mapped.reference.vocabulary) else mapped.groups_in(vocabulary)
    names = [aspects[s].name if s >= 0 else None for s in kind_of]
    naming = groups.with_meaning(reader.meaning_of(affinities.encoded))
    layers = describe_layers(mapped, naming, layout, names, edited, earlier)
    unsure = (scores.expected_f1(mapped.distinct.copies) < UNSURE_BELOW).tolist()
    words = [added_words(a, groups, own) for a, own in zip(aspects, scores.matches & ~scores.accepted, strict=True)]
    found = [
        FoundAspect(aspect, words[s], missing_keywords(aspect, mapped.tokens), side=learned[s].side, unsure=unsure[s])
        for s, aspect in enumerate(aspects)
    ]

    # 6. Score, quote and place every row, and say why each match matches.
    extra, sampled = affinities.encoded[np.arange(len(sample.texts), len(mapped.texts))], SampleRows.of(sample)
    model = FocusMapModel(reader, sample.reference, sampled, stored(shards.parts), learned, False, extra, layout.texts)
    rows = transform(shards, model, aspects, layers[0])
    rows["close_rows"] = closest_rows(shards, rows["matches"], rows["close_rows"])

    return Result(
        model="focus",
        settings=settings,
        corpus=shards.corpus,
        tokenizer=sample.reference.tokenizer,
        vocabulary=vocabulary,
        layers=layers,
        aspects=found,
        aspect_positions=layout.aspects[np.argsort(order)],
        fitted=model,
        notices=notices,
        scratch=(*(earlier.scratch if earlier else ()), *shards.workers.scratch),
        **rows,
    )


def _learned_before(earlier: Result[FocusMapModel] | None) -> dict[Aspect, Learned]:
    """An aspect that was learned on the same texts is not learned again, even under another name or cut-off."""
    if not earlier or earlier.fitted.outdated:
        return {}
    return {substance(a.definition): own for a, own in zip(earlier.aspects, earlier.fitted.learned, strict=True)}


def _texts_to_map(sample: Sample, aspects: Sequence[Aspect], learned: Sequence[Learned]) -> tuple[Sample, Scores]:
    """Of an aspect's extra texts, those that match it or that its words decide."""
    reference, parts = sample.reference, []
    for aspect, own in zip(aspects, learned, strict=True):
        if own.extra:
            batch = link_subset(own.extra.subset, reference)
            found = score(batch, reference, [aspect], [own])
            wanted = found.matches[0] | (found.keywords[0] >= 0) | batch.index.among(aspect.unlike)
            parts.append(own.extra.subset.only(wanted))
    scores = score(sample.batch, reference, aspects, learned)
    if not any(parts):
        return sample, scores
    batch = link_subset(extra := Subset.joined(parts), reference)
    return sample.followed_by(extra, batch), scores.followed_by(score(batch, reference, aspects, learned))
