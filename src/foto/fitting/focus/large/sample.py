"""Draws texts from all shards. Each text's luck follows from its content, so how the rows are cut changes nothing."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foto.analysis.shards import Shard
from foto.fitting.focus.large.stages import open_distinct, texts_in
from foto.fitting.focus.meaning import Distinct, short_keys
from foto.fitting.settings import Settings
from foto.progress import Progress
from foto.workers.local import Workers


@dataclass(frozen=True)
class Excerpt:
    """Some distinct texts of a large corpus, in the order of their first rows."""

    texts: list[str]
    keys: np.ndarray
    vectors: np.ndarray
    neighbours: np.ndarray
    """In the sample; none for the sample itself."""
    rows: np.ndarray
    of_row: np.ndarray
    """All rows that hold one of the texts, and which."""

    def __len__(self) -> int:
        return len(self.texts)

    @classmethod
    def of(
        cls, shard: Shard, distinct: Distinct, chosen: np.ndarray, neighbours: np.ndarray | None = None
    ) -> "Excerpt":
        """`chosen` marks distinct texts."""
        of_row = distinct.spread(np.where(chosen, np.cumsum(chosen) - 1, -1), -1)
        rows, texts = np.flatnonzero(of_row >= 0), texts_in(shard, distinct.rows[chosen])
        links = np.empty((len(texts), 0), np.int32) if neighbours is None else neighbours[chosen]
        own = distinct.keys[chosen], distinct.vectors[chosen], links
        return cls(texts, *own, shard.start + rows, of_row[rows])

    @classmethod
    def joined(cls, parts: Sequence["Excerpt"]) -> "Excerpt":
        keys, vectors, neighbours = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("keys", "vectors", "neighbours")
        )
        starts, texts = np.cumsum([0, *map(len, parts)]), [text for part in parts for text in part.texts]
        rows, firsts = np.unique(np.concatenate([part.rows for part in parts]), return_index=True)
        entries = np.concatenate([start + part.of_row for start, part in zip(starts, parts, strict=False)])[firsts]
        of_row = pd.factorize(short_keys(keys)[entries])[0]
        own = entries[np.unique(of_row, return_index=True)[1]]
        return cls([texts[i] for i in own.tolist()], keys[own], vectors[own], neighbours[own], rows, of_row)

    def only(self, chosen: np.ndarray) -> "Excerpt":
        kept, texts = chosen[self.of_row], [text for text, keep in zip(self.texts, chosen, strict=True) if keep]
        own = self.keys[chosen], self.vectors[chosen], self.neighbours[chosen]
        return Excerpt(texts, *own, self.rows[kept], (np.cumsum(chosen) - 1)[self.of_row[kept]])

    def distinct(self, total: int | None = None) -> Distinct:
        """Within a corpus of so many rows, or on its own."""
        if total is None:
            return Distinct(np.arange(len(self)), self.keys, self.vectors)
        of_row = np.full(total, -1, np.int32)
        of_row[self.rows] = self.of_row
        return Distinct(of_row, self.keys, self.vectors)


def luck_of(keys: np.ndarray, seed: int) -> np.ndarray:
    """For short keys; even between 0 and 1, and lower is luckier."""
    salt, factor = np.frombuffer(hashlib.sha256(str(seed).encode()).digest()[:16], "<u8")
    return ((keys ^ salt) * (factor | 1) >> 11) / 2.0**53


def draw_sample(shards: Sequence[Shard], settings: Settings, workers: Workers, progress: Progress) -> Excerpt:
    """A text's chance grows with its copies, so one that fills many rows is never left out."""
    counted = workers.map(_copies, shards, None, "Counting the texts", progress)
    index, keys = pd.factorize(np.concatenate([keys for keys, _ in counted]))
    turns = luck_of(keys, settings.seed) / np.bincount(index, np.concatenate([copies for _, copies in counted]))
    size = settings.sample_of(sum(shard.size for shard in shards))
    chosen = keys if len(keys) <= size else keys[np.argpartition(turns, size)[:size]]
    return Excerpt.joined(workers.map(_fetch, shards, chosen, "Drawing the sample", progress))


def _copies(shard: Shard, nothing: None) -> tuple[np.ndarray, np.ndarray]:
    distinct = open_distinct(shard)
    return short_keys(distinct.keys).copy(), distinct.copies.astype(np.min_scalar_type(shard.size))


def _fetch(shard: Shard, chosen: np.ndarray) -> Excerpt:
    distinct = open_distinct(shard)
    return Excerpt.of(shard, distinct, pd.Index(short_keys(distinct.keys)).isin(chosen))
