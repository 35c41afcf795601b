"""Scores texts for aspects, says why each match matches, and among whose kinds it belongs."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from foto.aspects.definition import Aspect
from foto.aspects.evidence import Verdicts, gather, outside
from foto.aspects.relevance import Learner, Scorer
from foto.fitting.focus.ground import Ground
from foto.fitting.focus.meaning import Distinct, encoded_phrases
from foto.vectors.search import BLOCK_CELLS
from foto.vectors.sentences.encoder import Encoder

Witness = Callable[[int, np.ndarray, np.ndarray], np.ndarray]
"""From an aspect's number, its matches and its accepted texts to the row that each match is closest to, or -1."""


def learn(
    ground: Ground, aspect: Aspect, encoder: Encoder | None, related: float, stands_for: np.ndarray | None = None
) -> tuple[Scorer, Verdicts]:
    encoded = encoded_phrases(encoder, [*aspect.keywords, *outside([*aspect.like, *aspect.unlike], ground.texts)])
    evidence = gather(aspect, ground.texts, ground.tokens, ground.features.meaning, encoded, related)
    return Learner(ground.features, ground.graph, related, stands_for).learn(evidence), evidence.verdicts


def by_row(
    distinct: Distinct,
    aspects: Sequence[Aspect],
    relevance: np.ndarray,
    all_decided: Sequence[Verdicts],
    witness: Witness | None = None,
) -> dict[str, Any]:
    """A result's arrays of rows by aspects, from `relevance` as aspects by distinct texts."""
    matches = np.zeros(relevance.shape, bool)
    hits, close = np.full((2, *relevance.shape), -1, np.int32)
    for s, (aspect, decided) in enumerate(zip(aspects, all_decided, strict=True)):
        matches[s], hits[s] = relevance[s] >= aspect.cutoff, decided.keyword
        close[s] = (
            witness(s, matches[s], decided.accepted) if witness else _closest(distinct, matches[s], decided.accepted)
        )
    return {
        "relevance": distinct.spread(relevance.T, 0),
        "matches": distinct.spread(matches.T, False),
        "keyword_hits": distinct.spread(hits.T, -1),
        "close_rows": distinct.spread(close.T, -1),
    }


def _closest(distinct: Distinct, matches: np.ndarray, accepted: np.ndarray) -> np.ndarray:
    """For each match, the nearest one that holds a keyword or is an example; failing those, the nearest other one."""
    closest = np.where(matches & accepted, distinct.rows, -1)
    witnesses = np.flatnonzero(matches & accepted if (matches & accepted).any() else matches)
    asking = np.flatnonzero(matches & ~accepted)
    if matches.sum() > 1:
        targets = distinct.vectors[witnesses].astype(np.float32)
        for rows in np.array_split(asking, 1 + len(asking) * len(witnesses) // BLOCK_CELLS):
            cosines = distinct.vectors[rows].astype(np.float32) @ targets.T - 9 * (rows[:, None] == witnesses)
            closest[rows] = distinct.rows[witnesses[cosines.argmax(axis=1)]]
    return closest


def standing_of(relevance: np.ndarray, aspects: Sequence[Aspect]) -> np.ndarray:
    """Relevance with each aspect's own cut-off moved to ½."""
    standing = np.empty(relevance.shape)
    for s, aspect in enumerate(aspects):
        moved = np.interp(relevance[s], [0, aspect.cutoff, 1], [0, 0.5, 1])
        standing[s] = np.where(relevance[s] >= aspect.cutoff, moved, np.minimum(moved, 0.499))
    return standing


def owners_of(standing: np.ndarray, accepted: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The aspect among whose kinds each text belongs. A keyword hit and a rarer aspect have the better claim."""
    claims = (standing >= 0.5) * (standing - 0.45 + 0.5 * accepted) / np.sqrt(sizes[:, None] + 1)
    return np.vstack([np.zeros((1, standing.shape[1])), claims]).argmax(axis=0) - 1


def by_name(aspects: Sequence[Aspect]) -> np.ndarray:
    """The order in which aspects are worked on, so that the order in which they were given changes nothing."""
    return np.array(sorted(range(len(aspects)), key=lambda s: aspects[s].name), int)


def search_scores(
    distinct: Distinct, query: Aspect, relevance: np.ndarray, decided: Verdicts, phrases: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """By row, with the matches. Among equally relevant texts, the closest wording comes first."""
    wording = np.max([0 * relevance, *(distinct.meaning @ vector for vector in phrases)], axis=0)
    scores = (relevance + decided.accepted + wording) / 3
    return distinct.spread(scores, 0), distinct.spread(relevance >= query.cutoff, False)
