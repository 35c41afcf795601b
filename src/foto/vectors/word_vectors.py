"""A vector for each term: trained on the corpus by skip-gram, or read from a word2vec or GloVe file."""

import lzma
import zlib
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from scipy import sparse

from foto.errors import InputError
from foto.geometry import unit
from foto.progress import Progress
from foto.table.source import PACKINGS
from foto.vectors.skip_gram import skip_gram
from foto.words.tokens import Term, Tokens
from foto.words.vocabulary import Vocabulary

WIDTH = 300
MIN_COUNT = 5
LONGEST_LINE = 1 << 20
WORDS_SEEN = 2_500_000
"""Skip-gram passes over a small corpus more often than over a large one, to see about this many words."""

Vectors = Mapping[Term, np.ndarray]


class TermVectors(NamedTuple):
    matrix: np.ndarray
    """Terms by dimensions, of unit length."""
    borrowed: np.ndarray
    """The terms that had no vector and got the mean of their contexts."""


def train_skip_gram(tokens: Tokens, vocabulary: Vocabulary, seed: int, progress: Progress) -> Vectors:
    known = np.array([(key,) in vocabulary.index for key in tokens.keys], bool)
    counts = np.bincount(tokens.key_ids, minlength=len(known)) * known
    trained = np.flatnonzero(counts >= (MIN_COUNT if np.count_nonzero(counts >= MIN_COUNT) > 20 else 1))
    if not len(trained):
        return {}
    kept, passes = np.isin(tokens.key_ids, trained), int(np.clip(WORDS_SEEN // counts.sum(), 5, 60))
    words = np.searchsorted(trained, tokens.key_ids[kept])
    vectors = skip_gram(words, tokens.owners[kept], WIDTH, passes, seed, progress)
    # Vectors from a small corpus share one large component, which would make all cosines high.
    vectors -= vectors.mean(axis=0) if len(vectors) > 2 else 0
    return {(tokens.keys[i],): vector for i, vector in zip(trained, vectors, strict=True)}


def read_word_vectors(path: Path, vocabulary: Vocabulary) -> Vectors:
    """The file's vectors for the vocabulary's terms. A name with `.bin` in it means word2vec's binary format."""
    forms = {
        term: [form.replace(" ", "_").encode() for form in (label, label.lower(), " ".join(term))]
        for term, label in zip(vocabulary.terms, vocabulary.labels, strict=True)
    }
    try:
        with path.open("rb") as raw, PACKINGS.get(path.suffix.lower(), nullcontext)(raw) as file:
            stored = _entries(file, ".bin" in path.suffixes, set(chain(*forms.values())))
    except (ValueError, OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(
            f"Cannot read '{path}' as word vectors. It must be GloVe or word2vec text, or word2vec binary named *.bin."
        ) from error
    # In reverse, so that a term's first form wins.
    vectors = {term: stored[form] for term, own in forms.items() for form in reversed(own) if form in stored}
    if not vectors:
        raise InputError(f"'{path}' has a vector for none of the corpus's words.")
    if not all(np.isfinite(vector).all() for vector in vectors.values()):
        raise InputError(f"'{path}' holds values that are not finite numbers.")
    return vectors


def _entries(file: IO[bytes], binary: bool, wanted: set[bytes]) -> dict[bytes, np.ndarray]:
    """Word2vec's files begin with their count of words and their width; GloVe's have no such line."""
    first = file.readline(LONGEST_LINE).split()
    count, width = map(int, first) if binary or len(first) == 2 else (None, len(first) - 1)
    if not 0 < width < LONGEST_LINE:
        raise ValueError("no width")
    if count is None:
        file.seek(0)
    entries = _binary_entries(file, width) if binary else (line.rstrip().partition(b" ")[::2] for line in file)
    found, read = dict[bytes, np.ndarray](), 0
    for word, values in islice(entries, count):
        read += 1
        # A few of GloVe's words hold spaces, as in "at name@domain.com".
        if word in wanted and word not in found and (binary or values.count(b" ") < width):
            found[word] = np.array(np.frombuffer(values, "<f4") if binary else values.split(), np.float32)
    if count not in (None, read) or any(len(vector) != width for vector in found.values()):
        raise ValueError("cut short")
    return found


def _binary_entries(file: IO[bytes], width: int) -> Iterator[tuple[bytes, bytes]]:
    while True:
        word = b"".join(islice(iter(lambda: file.read(1) or b" ", b" "), LONGEST_LINE))
        if len(values := file.read(4 * width)) < 4 * width:
            return
        yield word.lstrip(b"\n"), values


def term_vectors(known: Vectors, vocabulary: Vocabulary, counts: sparse.csr_array) -> TermVectors:
    """Unit vectors for all terms. A phrase without one gets its words' mean; any other term, its texts' mean."""
    vectors = np.zeros((len(vocabulary), len(next(iter(known.values()))) if known else WIDTH), np.float32)
    for i, term in enumerate(vocabulary.terms):
        parts = [term] if term in known else [(key,) for key in term]
        if all(part in known for part in parts):
            vectors[i] = sum(unit(known[part]) for part in parts)
    vectors = unit(vectors)
    missing = np.abs(vectors).sum(axis=1) == 0
    if missing.any():
        vectors[missing] = unit((counts[:, missing].T @ counts) @ vectors)
    return TermVectors(vectors, missing)
