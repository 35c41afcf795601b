"""A vector for each term: trained on the corpus by skip-gram, or read from a word2vec or GloVe file."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from foto.errors import InputError
from foto.geometry import unit
from foto.progress import Progress
from foto.words.tokens import Term, Tokens
from foto.words.vocabulary import Vocabulary

WIDTH = 300
MIN_COUNT = 5
WORDS_SEEN = 2_500_000
"""Skip-gram passes over a small corpus more often than over a large one, to see about this many words."""

Vectors = Mapping[Term, np.ndarray]


class TermVectors(NamedTuple):
    matrix: np.ndarray
    """Terms by dimensions, of unit length."""
    borrowed: np.ndarray
    """The terms that had no vector and got the mean of their contexts."""


def train_skip_gram(tokens: Tokens, vocabulary: Vocabulary, seed: int, progress: Progress) -> Vectors:
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    keys = np.array(tokens.keys, object)
    kept = np.array([(key,) in vocabulary.index for key in keys], bool)[tokens.key_ids]
    if not kept.any():
        return {}
    breaks = np.flatnonzero(np.diff(tokens.owners[kept])) + 1
    sentences = [words.tolist() for words in np.split(keys[tokens.key_ids[kept]], breaks)]
    # Files are often sorted by theme, and skip-gram remembers best what it saw last.
    sentences = [sentences[i] for i in np.random.default_rng(seed).permutation(len(sentences))]
    passes = int(np.clip(WORDS_SEEN // kept.sum(), 5, 60))

    class Report(CallbackAny2Vec):
        done = 0

        def on_epoch_end(self, model: Any) -> None:
            self.done += 1
            progress("Training word vectors", self.done, passes)

    progress("Training word vectors", 0, passes)
    # Only a single worker gives the same vectors twice.
    trained = Word2Vec(
        sentences,
        vector_size=WIDTH,
        sg=1,
        window=4,
        negative=10,
        min_count=MIN_COUNT if np.count_nonzero(np.bincount(tokens.key_ids[kept]) >= MIN_COUNT) > 20 else 1,
        epochs=passes,
        workers=1,
        seed=seed,
        callbacks=[Report()],
    ).wv
    # Vectors from a small corpus share one large component, which would make all cosines high.
    vectors = trained.vectors - (trained.vectors.mean(axis=0) if len(trained) > 2 else 0)
    return {(key,): vector for key, vector in zip(trained.index_to_key, vectors, strict=True)}


def read_word_vectors(path: Path, vocabulary: Vocabulary) -> Vectors:
    """The file's vectors for the vocabulary's terms. A name with `.bin` in it means word2vec's binary format."""
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_compressed

    try:
        with open_compressed(str(path.resolve()), "rb") as file:
            is_glove = len(file.readline(1 << 20).split()) != 2
        stored = KeyedVectors.load_word2vec_format(
            str(path.resolve()), binary=".bin" in path.suffixes, no_header=is_glove
        )
    except (ValueError, TypeError, OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"Cannot read '{path}' as word vectors. It must be GloVe or word2vec text, or word2vec binary named *.bin."
        ) from error
    vectors = {}
    for term, label in zip(vocabulary.terms, vocabulary.labels, strict=True):
        forms = (form.replace(" ", "_") for form in (label, label.lower(), " ".join(term)))
        if form := next((form for form in forms if form in stored), None):
            vectors[term] = stored[form].copy()
    if not vectors:
        raise InputError(f"'{path}' has a vector for none of the corpus's words.")
    if not all(np.isfinite(vector).all() for vector in vectors.values()):
        raise InputError(f"'{path}' holds values that are not finite numbers.")
    return vectors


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
