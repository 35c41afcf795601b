"""Gives any text its position on a finished map. A fitted text gets the one that it got in the fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foto.aspects.definition import Aspect
from foto.focusmap import tuning
from foto.focusmap.layout.placement import place_among
from foto.focusmap.model import FocusMapModel
from foto.focusmap.reference import Batch
from foto.focusmap.sampling import Shards
from foto.focusmap.scoring import Claims, by_name
from foto.focusmap.shards import Shard
from foto.labels import at_most
from foto.topics.mixture import nearest_topic
from foto.topics.tree import Layer
from foto.vectors.lookup import rounded
from foto.vectors.neighbours import neighbour_weights
from foto.vectors.search import exactly_nearest


def place_rows(
    shards: Shards, model: FocusMapModel, aspects: Sequence[Aspect], topics: Layer, rows: Mapping[str, np.ndarray]
) -> np.ndarray:
    """`rows` has the aspects' columns for the shards' rows."""
    numbers: dict[str | None, int] = {aspect.name: s for s, aspect in enumerate(aspects)}
    kind_of = np.array([numbers.get(topic.aspect, -1) for topic in topics.topics])
    placer = Placer(model.replace(sample=None, shards=[], learned=[]), aspects, topics.positions, kind_of)
    items = [(own, Claims.of(rows, own.start + np.arange(own.size), aspects)) for own in shards.parts]
    return np.concatenate(shards.workers.map(_place, items, placer, "Placing the rows on the map", shards.progress))


def _place(item: tuple[Shard, Claims], placer: "Placer") -> np.ndarray:
    shard, claims = item
    distinct, batch = shard.opened(placer.model.reference)
    return distinct.spread(placer.place(batch, claims[distinct.rows]), np.nan)


@dataclass(frozen=True)
class Placer:
    model: FocusMapModel
    aspects: Sequence[Aspect]
    topic_positions: np.ndarray
    kind_of: np.ndarray
    """For each topic, the aspect that it is a kind of, or -1."""

    def place(self, batch: Batch, scores: Claims) -> np.ndarray:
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
