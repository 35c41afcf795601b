"""The distinct texts of a corpus with their sentence vectors and passages."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from foto.geometry import widened
from foto.records import Record
from foto.vectors.passages import Passages


class Encoded(Record, frozen=True):
    """Texts that all differ, without their wording."""

    keys: np.ndarray
    """A hash of each, by which it is known again."""
    vectors: np.ndarray
    passages: Passages

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, texts: np.ndarray) -> "Encoded":
        return Encoded(self.keys[texts], self.vectors[texts], self.passages.of_texts(texts))

    @classmethod
    def joined(cls, parts: Sequence["Encoded"]) -> "Encoded":
        keys, vectors = np.vstack([part.keys for part in parts]), np.vstack([part.vectors for part in parts])
        return cls(keys, vectors, Passages.joined([part.passages for part in parts]))

    @cached_property
    def meaning(self) -> np.ndarray:
        return widened(self.vectors)

    @cached_property
    def passage_meaning(self) -> np.ndarray:
        return self.passages.all_vectors(self.meaning)

    @cached_property
    def ids(self) -> np.ndarray:
        """Enough of each hash to tell a billion texts apart."""
        return np.ascontiguousarray(self.keys).view("<u8")[:, 0].copy()

    def found_in(self, ids: np.ndarray) -> np.ndarray:
        """Each text's index among other texts; -1 where it is not there."""
        return pd.Index(ids).get_indexer(self.ids)


class Distinct(Record, frozen=True):
    """Rows as distinct texts. Copies of a text are fitted as one, and so share their position, topic and scores."""

    of_row: np.ndarray
    """Each row's text; -1 for a blank row, and for one whose text is not among these."""
    encoded: Encoded

    @cached_property
    def rows(self) -> np.ndarray:
        """The first row of each."""
        own = np.flatnonzero(self.of_row >= 0)
        return own[np.unique(self.of_row[own], return_index=True)[1]]

    @cached_property
    def copies(self) -> np.ndarray:
        return np.bincount(self.of_row[self.of_row >= 0], minlength=len(self.encoded))

    def spread(self, values: np.ndarray, blank: Any) -> np.ndarray:
        """From a value for each distinct text to one for each row."""
        return np.concatenate([values, np.full((1, *values.shape[1:]), blank, values.dtype)])[self.of_row]

    def of_rows(self, start: int, stop: int) -> "Distinct":
        of_row = self.of_row[start:stop].copy()
        of_row[of_row >= 0], own = pd.factorize(of_row[of_row >= 0])
        return Distinct(of_row, self.encoded[own])

    def followed_by(self, other: "Distinct") -> "Distinct":
        index = other.encoded.found_in(self.encoded.ids)
        new = index < 0
        index[new] = len(self.encoded) + np.arange(new.sum())
        return Distinct(np.r_[self.of_row, other.spread(index, -1)], Encoded.joined([self.encoded, other.encoded[new]]))
