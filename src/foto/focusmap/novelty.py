"""What is new in a batch: themes are found in a sample of it, and any other rows then join them."""

from dataclasses import dataclass

import numpy as np

from foto.focusmap import tuning
from foto.focusmap.encoding import Encoded
from foto.focusmap.model import FocusMapModel
from foto.focusmap.reference import Reference
from foto.focusmap.sampling import Shards, Subset
from foto.focusmap.shards import Shard
from foto.geometry import unit
from foto.labels import at_most
from foto.topics.novelty import Outliers, outliers_among
from foto.topics.tuning import CLOSEST, NOVELTY_GAP
from foto.vectors.search import exactly_nearest


def find_outliers(shards: Shards, sample: Subset, model: FocusMapModel) -> Outliers:
    """For each row of the shards. A text that the map was made with is not new, and copies count once."""
    fitted = model.reference.affinities.encoded
    known, centre = Encoded.joined([fitted, model.extra]), fitted.vectors.mean(axis=0, dtype=np.float32)
    new = sample.encoded.found_in(known.ids) < 0
    of_text = np.where(new, np.cumsum(new) - 1, -1)
    sampled = outliers_among(unit(known.vectors - centre), unit(sample.encoded.vectors[new] - centre), of_text)
    members = at_most(np.flatnonzero(sampled.groups >= 0), tuning.MOST_SEARCHED)
    themes = _Themes(
        model.reference, model.extra, sample.encoded.ids, sampled, members, sample.encoded.vectors[members]
    )
    outlying, groups = zip(*shards.map(_assign, themes, "Looking for new topics"), strict=True)
    return Outliers(np.concatenate(outlying), np.concatenate(groups), sampled.threshold)


@dataclass(frozen=True)
class _Themes:
    reference: Reference
    extra: Encoded
    ids: np.ndarray
    sampled: Outliers
    """For those ids."""
    members: np.ndarray
    member_vectors: np.ndarray

    def nearest(self, vectors: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nearest target, and the mean cosine to the few nearest."""
        if not len(targets):
            return np.full(len(vectors), -1), np.full(len(vectors), -np.inf)
        lookup = self.reference.lookup
        found, products = exactly_nearest(lookup.coded(vectors), lookup.coded(targets), CLOSEST)
        return found[:, 0], products.mean(axis=1) / lookup.scale**2


def _assign(shard: Shard, themes: _Themes) -> tuple[np.ndarray, np.ndarray]:
    distinct, batch = shard.opened(themes.reference)
    sampled, spread = themes.sampled, distinct.spread
    index = batch.encoded.found_in(themes.ids)
    outlying, groups = np.r_[sampled.outlying, False][index], np.r_[sampled.groups, -1][index]
    rest = np.flatnonzero((index < 0) & (batch.known(themes.reference, themes.extra) < 0))
    vectors = batch.encoded.vectors[rest].astype(np.float32)
    likeness = np.maximum(batch.likeness[rest], themes.nearest(vectors, themes.extra.vectors)[1])
    nearest, own = themes.nearest(vectors, themes.member_vectors)
    groups[rest] = np.where(own >= likeness + NOVELTY_GAP, np.r_[sampled.groups[themes.members], -1][nearest], -1)
    outlying[rest] = (groups[rest] >= 0) | (likeness < sampled.threshold)
    return spread(outlying, False), spread(groups.astype(np.int32), -1)
