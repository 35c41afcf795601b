"""The second half of an answer: from the aspects' matches to the topics and the focused map."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from foto.analysis.result import Result
from foto.analysis.settings import Settings
from foto.aspects.definition import Aspect
from foto.focusmap.clustering.partition import partition
from foto.focusmap.counting import Counted, described, mapped_for, on_the_same_map
from foto.focusmap.layout.focusing import focused_map
from foto.focusmap.model import FocusMapModel, SampleRows
from foto.focusmap.reader import Reader
from foto.focusmap.sample import Sample
from foto.focusmap.sampling import Shards, Subset
from foto.focusmap.scoring import Claims, by_name, score
from foto.focusmap.shards import stored
from foto.focusmap.steadying import LaidOut
from foto.focusmap.topics import describe_layers, keep_edits
from foto.focusmap.transform import place_rows
from foto.words.index import among


def focused(
    shards: Shards,
    sample: Sample,
    reader: Reader,
    settings: Settings,
    aspects: Sequence[Aspect],
    counted: Counted,
    earlier: Result[FocusMapModel] | None = None,
) -> Result[FocusMapModel]:
    """`earlier` is the result whose topics keep their ids and names."""
    notices = [] if earlier else list(shards.corpus.notices)

    # 1. Choose the texts to map: the sample, and the rare aspects' matches from beyond it.
    learned, rows, mapped = counted.learned, counted.rows, _texts_to_map(shards, sample, aspects, counted)
    if sample.complete and shards.corpus.is_sharded:
        # The layout would magnify the last digits in which a shard's scores differ from those of a table in memory.
        scores: Claims = score(sample.batch, sample.reference, aspects, learned)
    else:
        scores = Claims.of(rows, mapped.distinct.rows, aspects)
    affinities, base, order = mapped.reference.affinities, mapped.reference.base, by_name(aspects)
    primary = scores.primary(order, scores.matches.sum(axis=1))
    if earlier and (
        steady := _steady(earlier, shards, sample, mapped, aspects, counted, scores, np.r_[order, -1][primary])
    ):
        return steady

    # 2. Cluster: finer topics among each aspect's matches, and the base map's subjects elsewhere.
    n_topics = None if settings.topics == "auto" else settings.topics_within(len(mapped.texts), notices)
    clusters = partition(mapped.reference.subjects, affinities.graph, primary, n_topics, settings.seed)
    asked_before = mapped_for(earlier) if earlier else []
    are_new = [aspects[s].name not in asked_before for s in order]
    clusters, edited = keep_edits(clusters, mapped, primary, are_new, earlier)
    kind_of = np.r_[order, -1][clusters.aspects]

    # 3. Move the texts that the question concerns.
    exclusive = np.array([*(own.extra is not None for own in learned), False])[kind_of]
    graph, relevance = (affinities.neighbours, affinities.pairs), scores.rescaled()[order]
    topics = clusters.topics, kind_of, exclusive
    layout = focused_map(base.positions, base.unit, *graph, *topics, relevance, shards.progress)

    # 4. Describe the topics and the aspects in words.
    vocabulary = mapped.reference.vocabulary.with_keywords((w for a in aspects for w in a.keywords), mapped.tokens)
    groups = mapped.groups if len(vocabulary) == len(mapped.reference.vocabulary) else mapped.groups_in(vocabulary)
    names = [aspects[s].name if s >= 0 else None for s in kind_of]
    naming = groups.with_meaning(reader.meaning_of(affinities.encoded))
    layers = describe_layers(mapped, naming, layout, names, edited, earlier)
    found = [described(aspect, s, learned[s], scores, groups) for s, aspect in enumerate(aspects)]

    # 5. Place every row.
    extra, sampled = affinities.encoded[np.arange(len(sample.texts), len(mapped.texts))], SampleRows.of(sample)
    model = FocusMapModel(reader, sample.reference, sampled, stored(shards.parts), learned, False, extra, layout.texts)
    keywords, stars = [list(aspect.keywords) for aspect in aspects], layout.aspects[np.argsort(order)]
    model = model.replace(laid_out=LaidOut(keywords, scores.matches, layout.texts, stars))
    positions = place_rows(shards, model, aspects, layers[0], rows)

    return Result(
        model="focus",
        settings=settings,
        corpus=shards.corpus,
        tokenizer=sample.reference.tokenizer,
        vocabulary=vocabulary,
        layers=layers,
        aspects=found,
        aspect_positions=stars,
        fitted=model,
        notices=notices,
        scratch=(*(earlier.scratch if earlier else ()), *shards.workers.scratch),
        positions=positions,
        **rows,
    )


def _steady(
    earlier: Result[FocusMapModel],
    shards: Shards,
    sample: Sample,
    mapped: Sample,
    aspects: Sequence[Aspect],
    counted: Counted,
    scores: Claims,
    primary: np.ndarray,
) -> Result[FocusMapModel] | None:
    """The earlier map, if the aspects have the same keywords and nearly the same matches."""
    last, encoded = earlier.fitted.laid_out, mapped.reference.affinities.encoded
    if not last or earlier.fitted.outdated or not last.still_fits(scores.matches):
        return None
    if last.keywords != [list(aspect.keywords) for aspect in aspects]:
        return None
    if not np.array_equal(encoded.keys[len(sample.texts) :], earlier.fitted.extra.keys):
        return None
    result, numbers = on_the_same_map(earlier, sample, aspects, counted), {a.name: s for s, a in enumerate(aspects)}
    first = result.layers[0]
    kind_of = np.array([numbers.get(topic.aspect or "", -1) for topic in first.topics])
    if (kind_of >= 0).sum() < sum(bool(topic.aspect) for topic in earlier.layers[0].topics):
        return None
    texts = last.positions(scores.matches, primary, first.positions, kind_of, encoded.vectors)
    model = result.fitted.replace(positions=texts, mapped_for=None)
    return replace(
        result,
        aspects=[described(aspect, s, counted.learned[s], scores, mapped.groups) for s, aspect in enumerate(aspects)],
        aspect_positions=last.aspects,
        fitted=model,
        positions=place_rows(shards, model, aspects, first, counted.rows),
    )


def _texts_to_map(shards: Shards, sample: Sample, aspects: Sequence[Aspect], counted: Counted) -> Sample:
    """Of an aspect's extra texts, those that match it or that its words decide."""
    if not (subsets := {s: own.extra.subset for s, own in enumerate(counted.learned) if own.extra}):
        return sample
    texts = shards.wording(extra := Subset.joined(list(subsets.values())))
    wanted, firsts = np.zeros(len(texts), bool), extra.first_rows
    for s, subset in subsets.items():
        rejected = list(map(sample.reference.tokenizer.own_words.of_example, aspects[s].unlike))
        found = counted.rows["matches"][firsts, s] | (counted.rows["keyword_hits"][firsts, s] >= 0)
        wanted |= (found | among(texts, rejected)) & (extra.encoded.found_in(subset.encoded.ids) >= 0)
    return sample.followed_by(extra.only(wanted), list(compress(texts, wanted))) if wanted.any() else sample
