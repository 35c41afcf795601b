"""Finds the names that say whom a text is about, and nothing about what it says."""

import numpy as np
from scipy import sparse

from foto.words.tagger import PERSON, PROPER
from foto.words.tokens import Tokens

COMMON_WORDS, FEWEST_TEXTS, LEAST_SHARE = 300, 20, 0.01
ORDINARY = 0.5
"""The χ² divergence up to which a word's company is that of the whole corpus. A name with a subject has 1.3 or more."""
BOUND = 0.3
"""The share of a name's uses that one word must follow to be part of it."""


def is_ordinary(tokens: Tokens, holders: sparse.csr_array, left_out: np.ndarray) -> np.ndarray:
    """For each set of texts, whether its words are those of any others, but for chance and the tokens left out."""
    at, shape = tokens.is_content & ~left_out, (tokens.n_texts, len(tokens.keys))
    holds = sparse.csr_array((np.ones(at.sum(), bool), (tokens.owners[at], tokens.key_ids[at])), shape).astype(float)
    holds = holds[:, np.argsort(-holds.sum(axis=0), kind="stable")[:COMMON_WORDS]]
    counts, usual = (holders.astype(float) @ holds).toarray(), (holds.sum(axis=0) + 1e-9) / (holds.sum() + 1e-9)
    sizes = counts.sum(axis=1)
    return (counts * (counts - 1) / usual).sum(axis=1) / (sizes * (sizes - 1)).clip(1) - 1 < ORDINARY


def shared_brands(tokens: Tokens, classes: np.ndarray) -> np.ndarray:
    """By token: whom people address, and the common proper names beside which they write what they write anywhere."""
    ids, size = tokens.key_ids, len(tokens.keys)
    uses = np.bincount(ids, minlength=size)
    proper = np.bincount(ids, np.isin(classes, (PROPER, PERSON)), size) > 0.4 * uses
    addressed = np.bincount(ids[1:], ids[:-1] == tokens.key_index.get("@", -1), size) > 0.5 * uses
    common = np.flatnonzero(proper & (uses >= max(FEWEST_TEXTS, LEAST_SHARE * tokens.n_texts)))
    holders = sparse.csr_array((np.ones(len(ids), bool), (ids, tokens.owners)), (size, tokens.n_texts))[common]
    brands = common[is_ordinary(tokens, holders, proper[ids])]
    found = np.isin(ids, brands) | addressed[ids]
    for brand in brands.tolist():
        # "Uber Eats" goes on, and "Door Dash" is spelt apart.
        following = np.flatnonzero(ids[:-1] == brand) + 1
        found[following[np.bincount(ids[following])[ids[following]] > BOUND * uses[brand]]] = True
        name = tokens.keys[brand]
        for starts in (tokens.find((name[:cut], name[cut:])) for cut in range(2, len(name) - 1)):
            found[starts] = found[starts + 1] = True
    return found
