"""The first half of an answer: each aspect's matches, quotes and sentiments. It needs no map."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from foto.analysis.result import BY_ASPECT, FoundAspect, Result
from foto.aspects.definition import Aspect
from foto.aspects.keywords import missing_keywords
from foto.focusmap.explanation import closest_rows
from foto.focusmap.learned import Learned
from foto.focusmap.learning import learn_aspects, substance
from foto.focusmap.model import FocusMapModel
from foto.focusmap.oversampling import Oversampler
from foto.focusmap.reader import Reader
from foto.focusmap.reference import Reference
from foto.focusmap.sample import Sample
from foto.focusmap.sampling import Shards
from foto.focusmap.scoring import Claims, score
from foto.focusmap.shards import Shard
from foto.focusmap.topics import added_words
from foto.relevance.tuning import UNSURE_BELOW
from foto.sentiment.opinions import overall_sentiment
from foto.topics.groups import Groups

Rows = dict[str, Any]
"""A result's arrays, by their names."""


class Counted(NamedTuple):
    learned: list[Learned]
    rows: Rows
    kept: list[FoundAspect | None]
    """For each aspect, what it was before, if nothing has changed that its columns depend on."""


def count(
    shards: Shards,
    sample: Sample,
    reader: Reader,
    seed: int,
    aspects: Sequence[Aspect],
    earlier: Result[FocusMapModel] | None,
) -> Counted:
    """An aspect that was learned on the same texts is not learned again, and an unchanged one is not scored again."""
    earlier = None if earlier is None or earlier.fitted.outdated else earlier
    known = dict(zip(map(substance, earlier.book), earlier.fitted.learned, strict=True)) if earlier else {}
    learned = learn_aspects(aspects, known, Oversampler(shards, sample, seed), reader)
    # A parent's columns hold its children's matches too.
    before = {
        _asked(own.definition): s for s, own in enumerate(earlier.aspects if earlier else ()) if not own.inherited
    }
    sources = [before.get(_asked(aspect)) for aspect in aspects]
    changed = [s for s, source in enumerate(sources) if source is None]
    rows = dict(earlier.row_arrays) if earlier else overall_rows(shards, reader)
    if changed or not earlier:
        asked = [aspects[s] for s in changed], [learned[s] for s in changed]
        new = score_rows(shards, sample.reference, reader, *asked)
        new["close_rows"] = closest_rows(shards, new["matches"], new["close_rows"])
        rows |= new | {name: np.hstack([rows[name], new[name]]) for name in BY_ASPECT if name in rows}
    added = iter(range(len(earlier.aspects) if earlier else 0, rows["matches"].shape[1]))
    columns = [next(added) if source is None else source for source in sources]
    if columns != list(range(rows["matches"].shape[1])):
        rows |= {name: rows[name].take(columns, axis=1) for name in BY_ASPECT if name in rows}
    rows.pop("positions", None)
    return Counted(learned, rows, [None if s is None or not earlier else earlier.aspects[s] for s in sources])


def _asked(aspect: Aspect) -> Aspect:
    return replace(aspect, name="", parent="", notes=())


def score_rows(
    shards: Shards, reference: Reference, reader: Reader, aspects: Sequence[Aspect], learned: Sequence[Learned]
) -> Rows:
    """Of `close_rows` only the matches that are close to themselves are filled in."""
    rows = end_to_end(shards.map(_score_rows, (reference, aspects, learned), "Scoring the rows"))
    quotes, sentiments = rows.pop("quotes"), rows.pop("sentiments")
    rows |= {"quotes": shards.texts.aside.in_whole(quotes)} if reader.language else {}
    return rows | ({"sentiments": sentiments} if reader.has_sentiment else {})


def overall_rows(shards: Shards, reader: Reader) -> Rows:
    """Each row's sentiment as a whole."""
    return end_to_end(shards.map(_overall, None, "Scoring the rows")) if reader.has_sentiment else {}


def end_to_end(parts: Sequence[Mapping[str, np.ndarray]]) -> Rows:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _score_rows(shard: Shard, shared: tuple[Reference, Sequence[Aspect], Sequence[Learned]]) -> Rows:
    distinct, batch = shard.opened(shared[0])
    scores, spread = score(batch, *shared), distinct.spread
    rows = np.arange(shard.start, shard.start + shard.size, dtype=np.int32)[:, None]
    return {
        "relevance": spread(scores.relevance.T, 0),
        "matches": spread(scores.matches.T, False),
        "keyword_hits": spread(scores.keywords.T, -1),
        "close_rows": np.where(spread((scores.matches & scores.accepted).T, False), rows, -1),
        "quotes": spread(scores.quotes.swapaxes(0, 1), 0),
        "sentiments": spread(scores.sentiments.T, -1),
    }


def _overall(shard: Shard, nothing: None) -> Rows:
    distinct = shard.distinct()
    return {"overall": distinct.spread(overall_sentiment(distinct.encoded.passages), -1)}


def described(aspect: Aspect, s: int, learned: Learned, claims: Claims, groups: Groups) -> FoundAspect:
    """`claims` are on the texts of `groups`."""
    words = added_words(aspect, groups, claims.matches[s] & ~claims.accepted[s])
    unsure = bool(claims.expected_f1(s, groups.copies) < UNSURE_BELOW)
    return FoundAspect(aspect, words, missing_keywords(aspect, groups.tokens), side=learned.side, unsure=unsure)


def on_the_same_map(
    earlier: Result[FocusMapModel], sample: Sample, aspects: Sequence[Aspect], counted: Counted
) -> Result[FocusMapModel]:
    """The new counts on the earlier map and topics, which a later question with the same aspects brings up to date."""
    rows, claims, found = counted.rows, Claims.of(counted.rows, sample.distinct.rows, aspects), []
    stars = np.full((len(aspects), earlier.positions.shape[1]), np.nan, np.float32)
    for s, (aspect, learned, kept) in enumerate(zip(aspects, counted.learned, counted.kept, strict=True)):
        own = kept or described(aspect, s, learned, claims, sample.groups)
        # The sample cannot tell that a rare keyword is in no text.
        missing = {} if learned.extra and not kept else own.missing
        found.append(replace(own, definition=aspect, missing=missing, audit=None, judgements=()))
        if kept:
            stars[s] = earlier.aspect_positions[earlier.aspect_named(kept.name)]
        elif rows["matches"][:, s].any():
            stars[s] = np.median(earlier.positions[rows["matches"][:, s]], axis=0)
    names = {aspect.name: aspect.name for aspect in aspects}
    names |= {kept.name: aspect.name for aspect, kept in zip(aspects, counted.kept, strict=True) if kept}
    layers = [
        replace(layer, topics=[replace(topic, aspect=names.get(topic.aspect or "")) for topic in layer.topics])
        for layer in earlier.layers
    ]
    model = earlier.fitted.replace(learned=counted.learned, mapped_for=mapped_for(earlier))
    return replace(earlier, aspects=found, aspect_positions=stars, layers=layers, fitted=model, notices=(), **rows)


def mapped_for(result: Result[FocusMapModel]) -> list[str]:
    """The aspects that its map was focused on."""
    names = result.fitted.mapped_for
    return [found.name for found in result.aspects] if names is None else names
