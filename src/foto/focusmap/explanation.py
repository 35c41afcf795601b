"""Says why a text without a keyword matches: it is close to a match that has one, or that was given as an example."""

from collections.abc import Sequence

import numpy as np

from foto.focusmap import tuning
from foto.focusmap.sampling import Shards
from foto.focusmap.shards import Shard
from foto.labels import at_most
from foto.vectors.lookup import rounded
from foto.vectors.search import exactly_nearest

STAGE = "Explaining the matches"


def closest_rows(shards: Shards, matches: np.ndarray, close: np.ndarray, first_row: int = 0) -> np.ndarray:
    """Fills in `close` from `first_row` on. Where no match is close to itself, any other match will do."""
    close, itself = close.copy(), close == np.arange(len(close))[:, None]
    asking = [first_row + np.flatnonzero(column[first_row:]) for column in (matches & ~itself).T]
    if not any(map(len, asking)):
        return close
    exemplars = [
        at_most(np.flatnonzero(own if own.any() else matched), tuning.MOST_SEARCHED // 4)
        for own, matched in zip(itself.T, matches.T, strict=True)
    ]
    vectors = [np.vstack(parts) for parts in zip(*shards.map(_vectors, exemplars, STAGE), strict=True)]
    for s, parts in enumerate(zip(*shards.map(_nearest, (asking, vectors), STAGE), strict=True)):
        if len(asking[s]):
            first, second = exemplars[s][np.vstack(parts)[:, [0, -1]]].T
            close[asking[s], s] = np.where(first != asking[s], first, np.where(second != asking[s], second, -1))
    return close


def _vectors(shard: Shard, wanted: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each list of rows, the vectors of those in this shard."""
    distinct, within = shard.distinct(), (rows - shard.start for rows in wanted)
    return [distinct.encoded.vectors[distinct.of_row[rows[(rows >= 0) & (rows < shard.size)]]] for rows in within]


def _nearest(shard: Shard, shared: tuple[Sequence[np.ndarray], Sequence[np.ndarray]]) -> list[np.ndarray | None]:
    asking, exemplars = shared
    return [
        exactly_nearest(rounded(own), rounded(targets), 2)[0] if len(targets) else None
        for own, targets in zip(_vectors(shard, asking), exemplars, strict=True)
    ]
