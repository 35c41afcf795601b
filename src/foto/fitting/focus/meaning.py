"""The distinct texts of a corpus with their sentence vectors, from an encoder or from the caller."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from foto.errors import InputError
from foto.fitting.settings import first_copies
from foto.geometry import unit
from foto.progress import Progress
from foto.table.corpus import Corpus
from foto.vectors.sentences.encoder import PRECISION, Encoder
from foto.vectors.sentences.static import StaticEncoder
from foto.words.split import readable

KEY_BYTES = 16


@dataclass(frozen=True)
class Distinct:
    """Copies of a text are fitted as one, and so share their position, topic and scores."""

    of_row: np.ndarray
    """Each row's distinct text; -1 for a blank one."""
    keys: np.ndarray
    """A hash of each, by which a fitted text is known again."""
    vectors: np.ndarray

    @cached_property
    def meaning(self) -> np.ndarray:
        return self.vectors.astype(np.float32)

    @cached_property
    def rows(self) -> np.ndarray:
        """The first row of each."""
        return np.unique(self.of_row, return_index=True)[1][int((self.of_row < 0).any()) :]

    def texts(self, corpus: Corpus) -> list[str]:
        return [corpus.texts[row].strip() for row in self.rows]

    def spread(self, values: np.ndarray, blank: Any) -> np.ndarray:
        """From a value for each distinct text to one for each row."""
        return np.concatenate([values, np.full((1, *values.shape[1:]), blank, values.dtype)])[self.of_row]

    def found_in(self, keys: np.ndarray) -> np.ndarray:
        """Each text's index among other keys; -1 where it is not there."""
        index = {key.tobytes(): i for i, key in enumerate(keys)}
        return np.array([index.get(key.tobytes(), -1) for key in self.keys], int)

    def followed_by(self, other: "Distinct") -> "Distinct":
        index = other.found_in(self.keys)
        new = index < 0
        index[new] = len(self.keys) + np.arange(new.sum())
        of_row = np.r_[self.of_row, other.spread(index, -1)]
        return Distinct(of_row, np.vstack([self.keys, other.keys[new]]), np.vstack([self.vectors, other.vectors[new]]))


def distinct_texts(corpus: Corpus, source: Encoder | np.ndarray, width: int | None, progress: Progress) -> Distinct:
    """`source` is an encoder or a vector for each row; `width` is that of the analysis, where there is one."""
    rows = np.array([row for row, text in enumerate(corpus.texts) if text.strip()], int)
    texts = [corpus.texts[row].strip() for row in rows]
    contents = [text.encode() for text in texts]
    if isinstance(source, np.ndarray):
        given = unit(source[rows]).astype(PRECISION)
        contents = [content + vector.tobytes() for content, vector in zip(contents, given, strict=True)]
    firsts, inverse = first_copies(contents)
    vectors = (
        given[firsts]
        if isinstance(source, np.ndarray)
        else source.encode([readable(texts[i]) for i in firsts], progress)
    )
    if width is not None and len(vectors) and vectors.shape[1] != width:
        raise InputError(f"The new vectors have {vectors.shape[1]} dimensions, and the analysis's have {width}.")
    of_row = np.full(len(corpus), -1)
    of_row[rows] = inverse
    keys = b"".join(hashlib.sha256(contents[i]).digest()[:KEY_BYTES] for i in firsts)
    vectors = vectors.reshape(len(firsts), width or vectors.shape[1])
    return Distinct(of_row, np.frombuffer(keys, np.uint8).reshape(-1, KEY_BYTES), vectors)


def checked_vectors(vectors: Any, corpus: Corpus) -> np.ndarray:
    try:
        array = np.asarray(vectors, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError("The vectors must be a table of numbers, with one row for each text.") from error
    if array.ndim != 2 or len(array) != len(corpus) or array.shape[1] < 2:
        raise InputError(f"{len(corpus):,} texts need as many vectors, one a row; their shape is {array.shape}.")
    has_text = np.array([bool(text.strip()) for text in corpus.texts])
    if len(wrong := np.flatnonzero(has_text & ~np.isfinite(array).all(axis=1))):
        raise InputError(f"The vector in row {wrong[0]} (counted from 0) holds a value that is not a finite number.")
    return array


def saved_encoder(settings: Mapping[str, Any]) -> Encoder | None:
    """The encoder that an analysis was made with."""
    if settings["encoder"] is None:
        return None
    encoder = (StaticEncoder if settings["fast"] else Encoder)(settings["encoder"])
    if encoder.identity != settings["encoder_identity"]:
        raise InputError(f"The encoder '{encoder.name}' has changed since this analysis was made. Fit it again.")
    return encoder


def encoded_phrases(encoder: Encoder | None, phrases: Sequence[str]) -> dict[str, np.ndarray]:
    return dict(zip(phrases, encoder.encode(phrases).astype(np.float32), strict=True)) if encoder else {}
