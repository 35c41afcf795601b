"""Scores texts for aspects, and says why each match matches."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from foto.analysis.result import Result
from foto.aspects.definition import CUTOFF, Aspect
from foto.aspects.evidence import Verdicts, gather, outside, verdicts
from foto.aspects.relevance import Learner, Scorer
from foto.fitting.focus.ground import Ground
from foto.fitting.focus.meaning import Distinct, encoded_phrases
from foto.vectors.search import BLOCK_CELLS
from foto.vectors.sentences.encoder import Encoder


def learn_scorers(
    ground: Ground, aspects: Sequence[Aspect], encoder: Encoder | None, related: float, earlier: Result | None = None
) -> list[tuple[Scorer, Verdicts]]:
    """An aspect that `earlier` has learned on the same texts is not learned again, even under another cut-off."""
    fitted = earlier.aspects if earlier and "placed.rows" not in earlier.state else []
    known, learned = {_substance(found.definition): s for s, found in enumerate(fitted)}, []
    for aspect in aspects:
        if earlier and _substance(aspect) in known:
            scorer = scorer_from_state(known[_substance(aspect)], earlier.state)
            learned.append((scorer, verdicts(aspect, ground.texts, ground.tokens)))
        else:
            encoded = encoded_phrases(
                encoder, [*aspect.keywords, *outside([*aspect.like, *aspect.unlike], ground.texts)]
            )
            evidence = gather(aspect, ground.texts, ground.tokens, ground.features.meaning, encoded, related)
            learned.append((Learner(ground.features, ground.graph, related).learn(evidence), evidence.verdicts))
    return learned


def _substance(aspect: Aspect) -> Aspect:
    return replace(aspect, name="", cutoff=CUTOFF)


def scorer_to_state(i: int, scorer: Scorer) -> dict[str, np.ndarray]:
    return {
        f"aspect{i}.direction": scorer.direction,
        f"aspect{i}.scores": scorer.fitted_scores,
        f"aspect{i}.correction": scorer.correction,
        f"aspect{i}.scale": np.array([scorer.smoothing, scorer.bonus, scorer.cutoff, scorer.softness]),
    }


def scorer_from_state(i: int, state: Mapping[str, np.ndarray]) -> Scorer:
    direction, scores, scale, correction = (
        state[f"aspect{i}.{part}"] for part in ("direction", "scores", "scale", "correction")
    )
    smoothing, bonus, cutoff, softness = scale.tolist()
    return Scorer(direction, scores, smoothing, bonus, cutoff, softness, correction)


def by_row(
    distinct: Distinct, aspects: Sequence[Aspect], relevance: np.ndarray, all_decided: Sequence[Verdicts]
) -> dict[str, Any]:
    """A result's arrays of rows by aspects, from `relevance` as aspects by distinct texts."""
    matches = np.zeros(relevance.shape, bool)
    hits, close = np.full((2, *relevance.shape), -1, np.int32)
    for s, (aspect, decided) in enumerate(zip(aspects, all_decided, strict=True)):
        matches[s], hits[s] = relevance[s] >= aspect.cutoff, decided.keyword
        witnesses = _closest_matches(distinct.meaning, matches[s], decided.accepted)
        close[s] = np.where(witnesses >= 0, distinct.rows[witnesses], -1)
    return {
        "relevance": distinct.spread(relevance.T, 0),
        "matches": distinct.spread(matches.T, False),
        "keyword_hits": distinct.spread(hits.T, -1),
        "close_rows": distinct.spread(close.T, -1),
    }


def _closest_matches(vectors: np.ndarray, matches: np.ndarray, accepted: np.ndarray) -> np.ndarray:
    """For each match, the nearest one that holds a keyword or is an example; failing those, the nearest other one."""
    closest = np.where(matches & accepted, np.arange(len(matches)), -1)
    witnesses = np.flatnonzero(matches & accepted if (matches & accepted).any() else matches)
    asking = np.flatnonzero(matches & ~accepted)
    if matches.sum() > 1:
        targets = vectors[witnesses]
        for rows in np.array_split(asking, 1 + len(asking) * len(witnesses) // BLOCK_CELLS):
            cosines = vectors[rows] @ targets.T - 9 * (rows[:, None] == witnesses)
            closest[rows] = witnesses[cosines.argmax(axis=1)]
    return closest
