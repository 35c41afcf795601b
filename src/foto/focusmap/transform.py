"""Gives any text its scores and its position on a finished map. A fitted text gets what it got in the fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from foto.aspects.definition import Aspect
from foto.focusmap import tuning
from foto.focusmap.layout.placement import place_among
from foto.focusmap.model import FocusMapModel
from foto.focusmap.reference import Batch
from foto.focusmap.sampling import Shards
from foto.focusmap.scoring import Scores, by_name, score
from foto.focusmap.shards import Shard
from foto.labels import at_most
from foto.sentiment.opinions import overall_sentiment
from foto.topics.mixture import nearest_topic
from foto.topics.tree import Layer
from foto.vectors.lookup import rounded
from foto.vectors.neighbours import neighbour_weights
from foto.vectors.search import exactly_nearest


def transform(shards: Shards, model: FocusMapModel, aspects: Sequence[Aspect], topics: Layer) -> dict[str, Any]:
    """A result's arrays for all rows. Of `close_rows` only the matches that are close to themselves are filled in."""
    numbers: dict[str | None, int] = {aspect.name: s for s, aspect in enumerate(aspects)}
    kind_of = np.array([numbers.get(topic.aspect, -1) for topic in topics.topics])
    placer = Placer(model.replace(sample=None, shards=[]), aspects, topics.positions, kind_of)
    arrays = end_to_end(shards.map(_transform, placer, "Scoring the rows"))
    return arrays | ({"quotes": shards.texts.aside.in_whole(arrays["quotes"])} if "quotes" in arrays else {})


def end_to_end(parts: Sequence[Mapping[str, np.ndarray]]) -> dict[str, Any]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _transform(shard: Shard, placer: "Placer") -> dict[str, np.ndarray]:
    model, spread = placer.model, shard.distinct().spread
    scores = score(batch := shard.batch(model.reference), model.reference, placer.aspects, model.learned)
    rows = np.arange(shard.start, shard.start + shard.size, dtype=np.int32)[:, None]
    arrays = {
        "positions": spread(placer.place(batch, scores), np.nan),
        "relevance": spread(scores.relevance.T, 0),
        "matches": spread(scores.matches.T, False),
        "keyword_hits": spread(scores.keywords.T, -1),
        "close_rows": np.where(spread((scores.matches & scores.accepted).T, False), rows, -1),
    }
    if model.reader.language:
        arrays["quotes"] = spread(scores.quotes.swapaxes(0, 1), 0)
    if model.reader.has_sentiment:
        passages = batch.encoded.passages
        arrays["sentiments"] = spread(scores.sentiments.T, -1)
        arrays["overall"] = spread(overall_sentiment(passages.sentiment, passages.owners), -1)
    return arrays


@dataclass(frozen=True)
class Placer:
    model: FocusMapModel
    aspects: Sequence[Aspect]
    topic_positions: np.ndarray
    kind_of: np.ndarray
    """For each topic, the aspect that it is a kind of, or -1."""

    def place(self, batch: Batch, scores: Scores) -> np.ndarray:
        """A text follows its anchor, unless a match would then lie outside its aspect's kinds, or another text inside.

        Without that, the strays of a million rows would swamp a kind of a hundred.
        """
        fitted, known = self.model.positions, batch.known(self.model.reference, self.model.extra)
        positions = np.where(known[:, None] >= 0, fitted[known], fitted[batch.anchors] + batch.offsets)
        if (known >= 0).all():
            return positions
        order = np.array([s for s in by_name(self.aspects).tolist() if s in self._members], int)
        primary = np.r_[order, -1][scores.primary(order, np.bincount(self._homes + 1, None, len(self.aspects) + 1)[1:])]
        astray = (self._kind_at(positions) != primary) & (known < 0)
        at_home = self._homes[batch.neighbours] == primary[:, None]
        guided = astray & at_home.any(axis=1)
        for s, (members, vectors) in self._members.items():
            extra = (members >= len(self.model.reference)).mean() >= tuning.MOSTLY_EXTRA
            rows = np.flatnonzero((primary == s) & (known < 0) & (extra | (astray & ~guided)))
            nearest = exactly_nearest(rounded(batch.encoded.vectors[rows]), vectors, tuning.GUIDES)[0]
            positions[rows], guided[rows] = self._beside(members[nearest], primary[rows]), False
        rows = np.flatnonzero(guided)
        # The neighbours that are at home, nearest first, and repeated where they are too few.
        turns = np.arange(tuning.GUIDES) % at_home[rows].sum(axis=1, keepdims=True)
        columns = np.take_along_axis(np.argsort(~at_home[rows], axis=1, kind="stable"), turns, axis=1)
        positions[rows] = self._beside(batch.neighbours[rows[:, None], columns], primary[rows])
        return positions

    def _kind_at(self, positions: np.ndarray) -> np.ndarray:
        return self.kind_of[nearest_topic(positions, self.topic_positions)]

    @cached_property
    def _homes(self) -> np.ndarray:
        return self._kind_at(self.model.positions)

    @cached_property
    def _members(self) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        """For each aspect, texts that lie in its kinds, with their vectors."""
        members, sampled, extra = {}, self.model.reference.affinities.encoded.vectors, self.model.extra.vectors
        for s in np.unique(self._homes[self._homes >= 0]).tolist():
            own, n = at_most(np.flatnonzero(self._homes == s), tuning.MOST_SEARCHED), len(sampled)
            members[s] = own, rounded(np.vstack([sampled[own[own < n]], extra[own[own >= n] - n]]))
        return members

    def _beside(self, guides: np.ndarray, primary: np.ndarray) -> np.ndarray:
        among = place_among(self.model.positions, guides, neighbour_weights(guides.shape[1]), 1.0)
        return np.where((self._kind_at(among) == primary)[:, None], among, self.model.positions[guides[:, 0]])
