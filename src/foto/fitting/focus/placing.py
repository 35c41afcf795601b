"""Gives any text its scores and its position on a finished map. A fitted text gets what it got in the fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from foto.analysis.result import Result
from foto.aspects.definition import Aspect
from foto.aspects.evidence import Verdicts
from foto.fitting.focus.batch import Batch, Fitted
from foto.fitting.focus.learned import Learned
from foto.fitting.focus.scoring import Witness, by_name, by_row, owners_of, standing_of
from foto.fitting.focus.state import extra_texts
from foto.model.focus.placement import place_among
from foto.model.mixture import nearest_topic
from foto.vectors.lookup import rounded
from foto.vectors.neighbours import neighbour_weights
from foto.vectors.search import exactly_nearest

GUIDES, MOST_SEARCHED = 10, 4000
MOSTLY_EXTRA = 0.2
"""Where this share of an aspect's texts is from beyond the sample, neighbours in the sample do not show its kinds."""


def score(
    batch: Batch, fitted: Fitted, aspects: Sequence[Aspect], learned: Sequence[Learned]
) -> tuple[np.ndarray, list[Verdicts]]:
    """Relevance as aspects by distinct texts."""
    decided = [batch.verdicts(aspect) for aspect in aspects]
    relevance = [own.relevance(batch, verdicts, fitted) for own, verdicts in zip(learned, decided, strict=True)]
    return np.array(relevance).reshape(len(aspects), len(batch.fitted)), decided


@dataclass(frozen=True)
class Placer:
    fitted: Fitted
    aspects: Sequence[Aspect]
    learned: Sequence[Learned]
    positions: np.ndarray
    """Of the fitted texts, and after them of those from beyond the sample that the map was focused with."""
    extra_keys: np.ndarray
    extra_vectors: np.ndarray
    topic_positions: np.ndarray
    kind_of: np.ndarray
    """For each topic, the aspect that it is a kind of, or -1."""

    @classmethod
    def of(cls, result: Result, fitted: Fitted) -> "Placer":
        state: Mapping[str, np.ndarray] = result.state
        aspects, topics = [found.definition for found in result.aspects], result.layers[0]
        numbers: dict[str | None, int] = {aspect.name: s for s, aspect in enumerate(aspects)}
        return cls(
            fitted,
            aspects,
            [Learned.from_state(s, state) for s in range(len(aspects))],
            state["positions"],
            *extra_texts(state),
            topics.positions,
            np.array([numbers.get(topic.aspect, -1) for topic in topics.topics]),
        )

    def answers(self, batch: Batch, witness: Witness | None = None) -> dict[str, Any]:
        """A result's arrays for the batch's rows."""
        relevance, decided = score(batch, self.fitted, self.aspects, self.learned)
        positions = self._place(batch, self._owners(relevance, decided))
        scored = by_row(batch.distinct, self.aspects, relevance, decided, witness)
        return {"positions": batch.distinct.spread(positions, np.nan), **scored}

    def known(self, batch: Batch) -> np.ndarray:
        """Each text's index in `positions`, or -1."""
        return batch.known(self.fitted, self.extra_keys)

    def _kind_at(self, positions: np.ndarray) -> np.ndarray:
        return self.kind_of[nearest_topic(positions, self.topic_positions)]

    @cached_property
    def _homes(self) -> np.ndarray:
        return self._kind_at(self.positions)

    @cached_property
    def _members(self) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        """For each aspect, the texts that lie in its kinds, with their vectors."""
        members, n = {}, len(self.fitted)
        for s in np.unique(self._homes[self._homes >= 0]).tolist():
            own = np.flatnonzero(self._homes == s)
            own = own[:: 1 + len(own) // MOST_SEARCHED]
            vectors = np.vstack([self.fitted.state["vectors"][own[own < n]], self.extra_vectors[own[own >= n] - n]])
            members[s] = own, rounded(vectors)
        return members

    def _owners(self, relevance: np.ndarray, decided: Sequence[Verdicts]) -> np.ndarray:
        order = np.array([s for s in by_name(self.aspects).tolist() if s in self._members], int)
        accepted = np.array([verdicts.accepted for verdicts in decided], bool).reshape(relevance.shape)
        sizes = np.bincount(self._homes + 1, minlength=len(self.aspects) + 1)[1:]
        return np.r_[order, -1][owners_of(standing_of(relevance, self.aspects)[order], accepted[order], sizes[order])]

    def _place(self, batch: Batch, owners: np.ndarray) -> np.ndarray:
        """A text follows its anchor, unless a match would then lie outside its aspect's kinds, or another text inside.

        Without that, the strays of a million rows would swamp a kind of a hundred.
        """
        known = self.known(batch)
        positions = np.where(
            known[:, None] >= 0, self.positions[known], self.positions[batch.anchors] + batch.offsets
        ).astype(np.float32)
        astray = (self._kind_at(positions) != owners) & (known < 0)
        at_home = self._homes[batch.neighbours] == owners[:, None]
        guided = astray & at_home.any(axis=1)
        for s, (members, vectors) in self._members.items():
            extra = (members >= len(self.fitted)).mean() >= MOSTLY_EXTRA
            rows = np.flatnonzero((owners == s) & (known < 0) & (extra | (astray & ~guided)))
            nearest = exactly_nearest(rounded(batch.distinct.vectors[rows]), vectors, GUIDES)[0]
            positions[rows], guided[rows] = self._beside(members[nearest], owners[rows]), False
        rows = np.flatnonzero(guided)
        # The neighbours that are at home, nearest first, and repeated where they are too few.
        turns = np.arange(GUIDES) % at_home[rows].sum(axis=1, keepdims=True)
        columns = np.take_along_axis(np.argsort(~at_home[rows], axis=1, kind="stable"), turns, axis=1)
        positions[rows] = self._beside(batch.neighbours[rows[:, None], columns], owners[rows])
        return positions

    def _beside(self, guides: np.ndarray, owners: np.ndarray) -> np.ndarray:
        among = place_among(self.positions, guides, neighbour_weights(guides.shape[1]), 1.0)
        return np.where((self._kind_at(among) == owners)[:, None], among, self.positions[guides[:, 0]])
