"""Draws texts from all shards by priority sampling. A priority follows from the text, so no cut of the rows matters."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from foto.analysis.settings import Settings
from foto.focusmap.encoding import Distinct, Encoded
from foto.focusmap.shards import Shard
from foto.progress import Progress
from foto.records import Record
from foto.table.corpus import Corpus
from foto.words.aside import OwnTexts
from foto.workers.local import Workers


class Subset(Record, frozen=True):
    """Some distinct texts of a corpus, in the order of their first rows. It holds none of their wording."""

    encoded: Encoded
    neighbours: np.ndarray
    """In the sample; none for the sample itself."""
    rows: np.ndarray
    of_row: np.ndarray
    """All rows that hold one of the texts, and which."""

    def __len__(self) -> int:
        return len(self.encoded)

    @property
    def first_rows(self) -> np.ndarray:
        return self.rows[np.unique(self.of_row, return_index=True)[1]]

    @classmethod
    def of(cls, distinct: Distinct, start: int, chosen: np.ndarray, neighbours: np.ndarray | None = None) -> "Subset":
        """From a shard that begins at row `start`. `chosen` marks distinct texts."""
        rows = np.flatnonzero(distinct.of_row >= 0)
        links = np.empty((len(chosen), 0), np.int32) if neighbours is None else neighbours
        return cls(distinct.encoded, links, start + rows, distinct.of_row[rows]).only(chosen)

    @classmethod
    def joined(cls, parts: Sequence["Subset"]) -> "Subset":
        if len(parts) == 1:
            return parts[0]
        encoded = Encoded.joined([part.encoded for part in parts])
        starts, neighbours = np.cumsum([0, *map(len, parts)]), np.vstack([part.neighbours for part in parts])
        rows, firsts = np.unique(np.concatenate([part.rows for part in parts]), return_index=True)
        entries = np.concatenate([start + part.of_row for start, part in zip(starts, parts, strict=False)])[firsts]
        of_row = pd.factorize(encoded.ids[entries])[0]
        own = entries[np.unique(of_row, return_index=True)[1]]
        return cls(encoded[own], neighbours[own], rows, of_row)

    def only(self, chosen: np.ndarray) -> "Subset":
        if chosen.all():
            return self
        own, kept = np.flatnonzero(chosen), chosen[self.of_row]
        of_row = (np.cumsum(chosen) - 1)[self.of_row[kept]]
        return Subset(self.encoded[own], self.neighbours[own], self.rows[kept], of_row)

    def within(self, total: int) -> Distinct:
        """As texts of a corpus of so many rows."""
        of_row = np.full(total, -1, np.int32)
        of_row[self.rows] = self.of_row
        return Distinct(of_row, self.encoded)


@dataclass(frozen=True)
class Shards:
    """A corpus's shards, and where they are worked on."""

    texts: OwnTexts
    parts: Sequence[Shard]
    workers: Workers
    progress: Progress

    @property
    def corpus(self) -> Corpus:
        return self.texts.corpus

    def map(self, function: Callable[[Shard, Any], Any], shared: Any, stage: str) -> list[Any]:
        return self.workers.map(function, self.parts, shared, stage, self.progress)

    def wording(self, subset: Subset) -> list[str]:
        return [text.strip() for text in self.texts.at(subset.first_rows, self.workers)]


def priorities(ids: np.ndarray, seed: int) -> np.ndarray:
    """Even between 0 and 1. The lowest are drawn first."""
    salt, factor = np.frombuffer(hashlib.sha256(str(seed).encode()).digest()[:16], "<u8")
    return ((ids ^ salt) * (factor | 1) >> 11) / 2.0**53


def draw_sample(shards: Shards, settings: Settings) -> tuple[Subset, bool]:
    """With whether it is all texts. A text's chance grows with its copies, so one that fills many rows is in."""
    counted = shards.map(_copies, None, "Counting the texts")
    index, ids = pd.factorize(np.concatenate([ids for ids, _ in counted]))
    turns = priorities(ids, settings.seed) / np.bincount(index, np.concatenate([copies for _, copies in counted]))
    size = settings.sample_of(sum(shard.size for shard in shards.parts))
    chosen = ids if len(ids) <= size else ids[np.argpartition(turns, size)[:size]]
    return Subset.joined(shards.map(_fetch, chosen, "Drawing the sample")), len(ids) <= size


def _copies(shard: Shard, nothing: None) -> tuple[np.ndarray, np.ndarray]:
    distinct = shard.distinct()
    return distinct.encoded.ids, distinct.copies.astype(np.min_scalar_type(shard.size))


def _fetch(shard: Shard, chosen: np.ndarray) -> Subset:
    return Subset.of(distinct := shard.distinct(), shard.start, distinct.encoded.found_in(chosen) >= 0)
