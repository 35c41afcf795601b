"""Keeps a map and its topics while marks change the matches only a little. A new layout would reshuffle them."""

import numpy as np

from foto.focusmap import tuning
from foto.labels import at_most
from foto.records import Record
from foto.topics.mixture import nearest_topic
from foto.vectors.lookup import rounded
from foto.vectors.search import exactly_nearest

ASIDE = 0.05
"""In Eq. 2's units: how far a text is put from the one that it joins, so that both can be seen."""


class LaidOut(Record, frozen=True):
    """The last full layout. Later maps start from it, not from each other, so taking a mark back restores the map."""

    keywords: list[list[str]]
    matches: np.ndarray
    """Aspects by the mapped texts."""
    texts: np.ndarray
    aspects: np.ndarray

    def still_fits(self, matches: np.ndarray) -> bool:
        if matches.shape != self.matches.shape:
            return False
        changed, sizes = (matches != self.matches).sum(axis=1), matches.sum(axis=1) + self.matches.sum(axis=1)
        return bool(changed.sum() <= tuning.MOST_CHANGED * matches.sum() and (2 * changed <= sizes).all())

    def positions(
        self, matches: np.ndarray, primary: np.ndarray, centres: np.ndarray, kind_of: np.ndarray, vectors: np.ndarray
    ) -> np.ndarray:
        """A text whose matches have changed joins the most similar one in the topics of its `primary` aspect."""
        changed, topics = (matches != self.matches).any(axis=0), nearest_topic(self.texts, centres)
        strays, texts = changed & (kind_of[topics] != primary), self.texts.copy()
        for s in np.unique(primary[strays]).tolist():
            if len(hosts := at_most(np.flatnonzero((kind_of[topics] == s) & ~changed), tuning.MOST_SEARCHED)):
                own = np.flatnonzero(strays & (primary == s))
                joined = hosts[exactly_nearest(rounded(vectors[own]), rounded(vectors[hosts]), 1)[0][:, 0]]
                # Towards the topic's centre, which keeps it in that topic.
                inward = centres[topics[joined]] - self.texts[joined]
                lengths = np.linalg.norm(inward, axis=1, keepdims=True)
                texts[own] = self.texts[joined] + inward * ASIDE / lengths.clip(ASIDE)
        return texts
