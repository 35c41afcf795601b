"""What is new in a large batch: themes are found in a sample of it, and the other rows then join them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from foto.analysis.shards import Shard
from foto.fitting.focus.batch import Batch, Fitted
from foto.fitting.focus.large.sample import Excerpt
from foto.fitting.focus.large.stages import open_batch
from foto.fitting.focus.placing import MOST_SEARCHED
from foto.fitting.focus.state import extra_texts, new_beside_known
from foto.fitting.new_themes import Strangers, find_strangers
from foto.model.novelty import CLOSEST, GAP
from foto.progress import Progress
from foto.vectors.search import exactly_nearest
from foto.workers.local import Workers


@dataclass(frozen=True)
class _Judge:
    fitted: Fitted
    keys: np.ndarray
    sampled: Strangers
    """For those keys."""
    members: np.ndarray
    member_groups: np.ndarray
    extra_keys: np.ndarray
    extra: np.ndarray

    def closeness(self, codes: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        found, products = exactly_nearest(codes, targets, CLOSEST)
        return found[:, 0], products.mean(axis=1) / self.fitted.lookup.scale**2

    def of(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        codes, likeness = self.fitted.lookup.coded(batch.distinct.meaning), batch.likeness
        if len(self.extra):
            likeness = np.maximum(likeness, self.closeness(codes, self.extra)[1])
        groups = np.full(len(codes), -1)
        if len(self.members):
            nearest, own = self.closeness(codes, self.members)
            groups = np.where(own >= likeness + GAP, self.member_groups[nearest], -1)
        new = batch.known(self.fitted, self.extra_keys) < 0
        strange, sampled = new & ((groups >= 0) | (likeness < self.sampled.lonely)), batch.distinct.found_in(self.keys)
        strange[sampled >= 0] = self.sampled.strange[sampled[sampled >= 0]]
        groups[sampled >= 0] = self.sampled.groups[sampled[sampled >= 0]]
        return batch.distinct.spread(strange, False), batch.distinct.spread(np.where(strange, groups, -1), -1)


def strangers(
    shards: Sequence[Shard],
    sample: Excerpt,
    state: Mapping[str, np.ndarray],
    fitted: Fitted,
    workers: Workers,
    progress: Progress,
) -> Strangers:
    """For each row of the shards."""
    sampled, coded = find_strangers(*new_beside_known(state, sample.distinct())), fitted.lookup.coded
    members = (grouped := np.flatnonzero(sampled.groups >= 0))[:: 1 + len(grouped) // MOST_SEARCHED]
    extra_keys, extra = extra_texts(state)
    judge = _Judge(
        fitted, sample.keys, sampled, coded(sample.vectors[members]), sampled.groups[members], extra_keys, coded(extra)
    )
    strange, groups = zip(*workers.map(_judge, shards, judge, "Looking for new themes", progress), strict=True)
    return Strangers(np.concatenate(strange), np.concatenate(groups), sampled.lonely)


def _judge(shard: Shard, judge: _Judge) -> tuple[np.ndarray, np.ndarray]:
    strange, groups = judge.of(open_batch(shard, judge.fitted))
    return strange, groups.astype(np.int32)
