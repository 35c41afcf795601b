"""FoTo's aspects: extended by word-vector cosine (section 2.2), and scored by Eq. 4."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from foto.aspects.definition import Aspect
from foto.aspects.keywords import keyword_counts
from foto.vectors.word_vectors import TermVectors
from foto.words.tokens import Tokens
from foto.words.vocabulary import Vocabulary, contains


def keyword_ids(aspect: Aspect, tokens: Tokens, vocabulary: Vocabulary) -> list[int]:
    """The vocabulary's entries for the keywords that the corpus holds."""
    found = (tokens.tokenizer.term(keyword) for keyword in aspect.keywords if len(tokens.find_keyword(keyword)))
    return sorted({vocabulary.index[term] for term in found})


def extend(
    aspect: Aspect, tokens: Tokens, vocabulary: Vocabulary, vectors: TermVectors, counts: sparse.csr_array
) -> dict[int, float]:
    """The terms that bring an aspect to the mean text length, nearest first, with their highest cosine to a keyword."""
    own = keyword_ids(aspect, tokens, vocabulary)
    if not own:
        return {}
    length = round(counts.sum() / np.count_nonzero(np.diff(counts.indptr)))
    # A borrowed vector is little more than the one or two texts that a rare word happened to stand in.
    cosine = (vectors.matrix @ vectors.matrix[own].T).max(axis=1) * ~vectors.borrowed
    keywords = [vocabulary.terms[i] for i in own]
    struck = [tokens.tokenizer.term(word) for word in aspect.strike]
    extension: dict[int, float] = {}
    for i in np.argsort(-cosine, kind="stable").tolist():
        if len(own) + len(extension) >= length or cosine[i] <= 0:
            break
        term = vocabulary.terms[i]
        # "gift card" would count "card" twice, and "card" would blur "gift card".
        overlaps = any(contains(term, keyword) or contains(keyword, term) for keyword in keywords)
        if not overlaps and not any(contains(term, word) for word in struck):
            extension[i] = float(cosine[i])
    return extension


def weighted_count(
    aspect: Aspect, extension: Mapping[int, float], tokens: Tokens, counts: sparse.csr_array
) -> np.ndarray:
    """Eq. 4: c_si = Σ_u max_v cos(ω_u, ω_v) · count(u, w_i), where a keyword's own cosine is 1."""
    weights = np.zeros(counts.shape[1])
    weights[list(extension)] = list(extension.values())
    return keyword_counts(aspect, tokens) + counts @ weights
