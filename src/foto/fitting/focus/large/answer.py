"""Answers a question of a large corpus: learns and maps on the sample and each aspect's extra texts, then scores
and places all rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from foto.analysis.result import Memo, Result
from foto.analysis.shards import Shard
from foto.aspects.definition import Aspect
from foto.aspects.evidence import verdicts
from foto.fitting.focus.answer import arranged
from foto.fitting.focus.batch import Batch, Fitted
from foto.fitting.focus.ground import BaseMap, Ground, subjects_of
from foto.fitting.focus.large.rare import Searcher
from foto.fitting.focus.large.sample import Excerpt
from foto.fitting.focus.large.stages import open_batch
from foto.fitting.focus.learned import Extra, Learned, substance
from foto.fitting.focus.meaning import Distinct, encoded_phrases
from foto.fitting.focus.placing import MOST_SEARCHED, Placer, score
from foto.fitting.focus.scoring import learn
from foto.fitting.focus.state import to_state
from foto.progress import silent
from foto.vectors.lookup import rounded
from foto.vectors.search import exactly_nearest
from foto.vectors.sentences.encoder import Encoder
from foto.words.tokens import Tokens
from foto.words.vocabulary import build_vocabulary
from foto.workers.local import Workers

WITHIN_REACH = 0.02
"""The share of all rows that may find neighbours among a rare aspect's extra texts."""
LINKED_BACK, EXTRA_TERMS = 5, 2000
SCORING = "Scoring the rows"


class Lesson(NamedTuple):
    learned: Learned
    extra: Excerpt | None


@dataclass(frozen=True)
class Witnesses:
    """The fitted matches that the other rows are said to be close to."""

    of_fitted: np.ndarray
    """Aspects by fitted texts: the row that each is close to."""
    rows: Sequence[np.ndarray]
    vectors: Sequence[np.ndarray]

    @classmethod
    def of(cls, result: Result, distinct: Distinct) -> "Witnesses":
        close = result.close_rows[distinct.rows].T
        rows = [(own := np.unique(row[row >= 0]))[:: 1 + len(own) // MOST_SEARCHED] for row in close]
        return cls(close, rows, [rounded(distinct.vectors[distinct.of_row[own]]) for own in rows])


def lessons(
    searcher: Searcher,
    aspects: Sequence[Aspect],
    encoder: Encoder | None,
    related: float,
    known: Mapping[Aspect, Lesson],
) -> list[Lesson]:
    """`known` has those that need not be learned again."""
    new = list(dict.fromkeys(substance(aspect) for aspect in aspects if substance(aspect) not in known))
    phrases = [encoded_phrases(encoder, [*aspect.keywords, *aspect.like]) for aspect in new]
    known = dict(known)
    for aspect, found in zip(new, searcher.extras(new, phrases), strict=True):
        if not found:
            known[aspect] = Lesson(Learned(learn(searcher.ground, aspect, encoder, related)[0]), None)
            continue
        batch = searcher.batch(extra := found.extra)
        joined = _joined(searcher.ground, searcher.fitted, extra, batch)
        scorer = learn(joined, aspect, encoder, related, found.stands_for(joined))[0]
        reach = float(np.quantile(scorer.own_scores(searcher.ground.features), 1 - WITHIN_REACH))
        known[aspect] = Lesson(Learned(scorer, Extra(extra.keys, batch.features, reach)), extra)
    return [known[substance(aspect)] for aspect in aspects]


def answer(
    searcher: Searcher,
    base: BaseMap,
    aspects: Sequence[Aspect],
    encoder: Encoder | None,
    saved: Mapping[str, Any],
    earlier: Result | None,
) -> Result:
    sample, fitted, progress = searcher.ground, searcher.fitted, searcher.progress
    taught = lessons(
        searcher, aspects, encoder, saved["related_cosine"], earlier.memo.get("lessons", {}) if earlier else {}
    )
    learned, state = [lesson.learned for lesson in taught], to_state(sample, base)
    for s, own in enumerate(learned):
        state |= own.to_state(s)

    ground, focused_base, n = sample, base, len(fitted)
    relevance = np.empty((len(aspects), 0))
    if extra := _worth_mapping(searcher, aspects, taught):
        batch = searcher.batch(extra)
        ground = _joined(sample, fitted, extra, batch)
        own_words = build_vocabulary(Tokens(extra.texts, fitted.tokenizer), EXTRA_TERMS)
        ground = replace(ground, vocabulary=ground.vocabulary.followed_by(own_words))
        focused_base, relevance = _with_batch(base, ground, batch), score(batch, fitted, aspects, learned)[0]
        state |= {"extra.keys": extra.keys, "extra.vectors": extra.vectors}
    decided = [verdicts(aspect, ground.texts, ground.tokens) for aspect in aspects]
    of_sample = [own.scorer.of_fitted(given.first(n)) for own, given in zip(learned, decided, strict=True)]
    relevance = np.hstack([np.array(of_sample).reshape(len(aspects), n), relevance])
    rare = {aspect.name for aspect, lesson in zip(aspects, taught, strict=True) if lesson.extra}
    result = arranged(ground, focused_base, aspects, relevance, decided, saved, earlier, progress, rare)
    result = replace(result, state=state | dict(result.state))

    shared = Placer.of(result, fitted), Witnesses.of(result, ground.distinct)
    answers = end_to_end(searcher.workers.map(_answer, searcher.shards, shared, SCORING, progress))
    kept = dict(zip(map(substance, aspects), taught, strict=True))
    again = replace(searcher, workers=Workers(), progress=silent)
    memo = Memo(ground=sample, base=base, encoder=encoder, fitted=fitted, searcher=again, lessons=kept)
    scratch = (*(earlier.scratch if earlier else ()), *searcher.workers.scratch)
    return replace(result, shards=searcher.shards, scratch=scratch, memo=memo, **answers)


def end_to_end(parts: Sequence[Mapping[str, np.ndarray]]) -> dict[str, Any]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _worth_mapping(searcher: Searcher, aspects: Sequence[Aspect], taught: Sequence[Lesson]) -> Excerpt | None:
    """The extra texts that match the aspect that took them, or that its words decide."""
    parts = []
    for aspect, (learned, extra) in zip(aspects, taught, strict=True):
        if extra:
            (relevance,), (given,) = score(searcher.batch(extra), searcher.fitted, [aspect], [learned])
            parts.append(extra.only((relevance >= aspect.cutoff) | (given.keyword >= 0) | (given.judged != 0)))
    return Excerpt.joined(parts) if any(parts) else None


def _joined(sample: Ground, fitted: Fitted, extra: Excerpt, batch: Batch) -> Ground:
    """The sample and some more texts, as one corpus with one graph."""
    n, lookup = len(fitted), fitted.lookup
    own = lookup.with_extra(batch.features, extra.neighbours, batch.features, n + np.arange(len(extra)))
    neighbours, near = np.vstack([sample.neighbours, own]), np.unique(extra.neighbours[:, :LINKED_BACK])
    neighbours[near] = lookup.with_extra(sample.features[near], sample.neighbours[near], batch.features)
    of_row = sample.distinct.of_row.copy()
    of_row[extra.rows] = n + extra.of_row
    keys, vectors = np.vstack([sample.distinct.keys, extra.keys]), np.vstack([sample.distinct.vectors, extra.vectors])
    distinct, features = Distinct(of_row, keys, vectors), sample.features.followed_by(batch.features)
    vars(distinct).update(meaning=features.meaning)  # spares a second copy
    return replace(
        sample,
        distinct=distinct,
        texts=sample.texts + extra.texts,
        tokens=sample.tokens.followed_by(extra.texts),
        features=features,
        neighbours=neighbours.astype(np.int32),
    )


def _with_batch(base: BaseMap, ground: Ground, batch: Batch) -> BaseMap:
    """Further texts lie where they were placed, in the cell and the theme of their anchor."""
    origins = np.r_[np.arange(len(base.positions)), batch.anchors]
    positions = base.positions[origins]
    positions[len(base.positions) :] += base.unit * batch.offsets
    subjects = subjects_of(ground, positions, base.subjects.cells[origins], base.subjects.tree)
    return replace(base, subjects=subjects, themes=base.themes[origins])


def _answer(shard: Shard, shared: tuple[Placer, Witnesses]) -> dict[str, np.ndarray]:
    placer, witnesses = shared
    batch = open_batch(shard, placer.fitted)
    known = placer.known(batch)

    def witness(s: int, matches: np.ndarray, accepted: np.ndarray) -> np.ndarray:
        close = np.where(matches & accepted, shard.start + batch.distinct.rows, -1)
        asking = np.flatnonzero(matches & ~accepted & (known < 0))
        if len(witnesses.rows[s]):
            nearest = exactly_nearest(rounded(batch.distinct.vectors[asking]), witnesses.vectors[s], 1)[0]
            close[asking] = witnesses.rows[s][nearest[:, 0]]
        return np.where(known >= 0, witnesses.of_fitted[s, known], close)

    return placer.answers(batch, witness)
