"""The distinct texts of a corpus with their sentence vectors, from an encoder or from the caller."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from foto.errors import InputError
from foto.geometry import unit
from foto.labels import first_copies
from foto.progress import Progress
from foto.records import Record
from foto.vectors.lookup import rounded
from foto.vectors.sentences.encoder import PRECISION, Encoder
from foto.words.split import readable

KEY_BYTES = 16


class Encoded(Record, frozen=True):
    """Texts that all differ, without their wording."""

    keys: np.ndarray
    """A hash of each, by which it is known again."""
    vectors: np.ndarray

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, texts: Any) -> "Encoded":
        return Encoded(self.keys[texts], self.vectors[texts])

    @classmethod
    def joined(cls, parts: Sequence["Encoded"]) -> "Encoded":
        return cls(np.vstack([part.keys for part in parts]), np.vstack([part.vectors for part in parts]))

    @cached_property
    def meaning(self) -> np.ndarray:
        return self.vectors.astype(np.float32)

    @cached_property
    def rounded(self) -> np.ndarray:
        return rounded(self.vectors)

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


def encode_rows(
    of_rows: Sequence[str], source: Encoder | np.ndarray, progress: Progress, first_row: int = 0
) -> Distinct:
    """`source` is an encoder, or a vector for each row."""
    rows = np.array([row for row, text in enumerate(of_rows) if text.strip()], int)
    texts = [of_rows[row].strip() for row in rows]
    contents = [text.encode() for text in texts]
    if isinstance(source, np.ndarray):
        given = source[rows].astype(np.float32)
        if len(wrong := first_row + rows[~np.isfinite(given).all(axis=1)]):
            raise InputError(
                f"The vector in row {wrong[0]} (counted from 0) holds a value that is not a finite number."
            )
        given = unit(given).astype(PRECISION)
        contents = [content + vector.tobytes() for content, vector in zip(contents, given, strict=True)]
    firsts, inverse = first_copies(contents)
    vectors = (
        given[firsts]
        if isinstance(source, np.ndarray)
        else source.encode([readable(texts[i]) for i in firsts], progress)
    )
    of_row = np.full(len(of_rows), -1, np.int32)
    of_row[rows] = inverse
    keys = b"".join(hashlib.sha256(contents[i]).digest()[:KEY_BYTES] for i in firsts)
    return Distinct(of_row, Encoded(np.frombuffer(keys, np.uint8).reshape(-1, KEY_BYTES), vectors))


def checked_vectors(vectors: Any, rows: int) -> np.ndarray:
    """An array of numbers is not copied, since it may be mapped from a file larger than the memory."""
    try:
        is_numeric = isinstance(vectors, np.ndarray) and vectors.dtype.kind in "fiub"
        array = np.asarray(vectors, None if is_numeric else np.float32)
    except (TypeError, ValueError) as error:
        raise InputError("The vectors must be a table of numbers, with one row for each text.") from error
    if array.ndim != 2 or len(array) != rows or array.shape[1] < 2:
        raise InputError(f"{rows:,} texts need as many vectors, one a row; their shape is {array.shape}.")
    return array
