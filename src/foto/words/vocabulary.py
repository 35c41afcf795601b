"""Chooses the words and phrases that topics are made of, and counts them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from foto.words.tokens import Term, Tokens

MAX_TERMS = 20_000
FEW_WORDS = 300
"""A corpus with fewer recurring words than this cannot spare the words that occur once."""
PHRASE_TEXTS = 5
PHRASE_NPMI = 0.4
PHRASE_SHARE = 0.6


@dataclass(frozen=True)
class Vocabulary:
    terms: list[Term]
    labels: list[str]
    """Each term as it is shown."""

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def index(self) -> dict[Term, int]:
        return {term: i for i, term in enumerate(self.terms)}

    @cached_property
    def _phrases(self) -> dict[int, Term]:
        return {i: term for i, term in enumerate(self.terms) if len(term) > 1}

    def count(self, tokens: Tokens) -> sparse.csr_array:
        """Texts by terms. A phrase is counted beside its words, so that either can be asked for."""
        of_key = np.array([self.index.get((key,), -1) for key in tokens.keys], np.int32)[tokens.key_ids]
        held = tokens.key_index
        phrases = {i: tokens.owners[tokens.find(term)] for i, term in self._phrases.items() if term[0] in held}
        rows = np.concatenate([tokens.owners[of_key >= 0], *phrases.values()])
        columns = np.r_[
            of_key[of_key >= 0], np.repeat(np.array(list(phrases), np.int32), list(map(len, phrases.values())))
        ]
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(tokens.n_texts, len(self)))

    def followed_by(self, other: "Vocabulary") -> "Vocabulary":
        added = [i for i, term in enumerate(other.terms) if term not in self.index]
        return Vocabulary(self.terms + [other.terms[i] for i in added], self.labels + [other.labels[i] for i in added])

    def with_keywords(self, keywords: Iterable[str], tokens: Tokens) -> "Vocabulary":
        """Adds each keyword that the corpus holds, however rare or common it is."""
        added: dict[Term, str] = {}
        for keyword in sorted(keywords):
            term = tokens.tokenizer.term(keyword)
            if term not in self.index and len(tokens.find_keyword(keyword)):
                added.setdefault(term, keyword)
        return Vocabulary([*self.terms, *added], [*self.labels, *added.values()])


def build_vocabulary(tokens: Tokens, max_terms: int = MAX_TERMS) -> Vocabulary:
    """The most widespread words and phrases. Pretokenized texts keep every word and get no phrases."""
    keys = tokens.keys
    if tokens.tokenizer.language is None:
        keys = [key for key in keys if key not in tokens.tokenizer.ignored]
        return Vocabulary([(key,) for key in keys], keys)
    content = tokens.is_content
    spread = _texts_holding(tokens.key_ids[content], tokens.owners[content], len(keys))
    spread[~tokens.is_content_key] = 0
    least = 2 if np.count_nonzero(spread > 1) >= FEW_WORDS else 1
    candidates: dict[Term, int] = {(keys[i],): spread[i] for i in np.flatnonzero(spread >= least)}
    candidates |= {(keys[first], keys[second]): n for first, second, n in _phrases(tokens, spread)}
    terms = sorted(candidates, key=lambda term: (-candidates[term], len(term), term))[:max_terms]
    return Vocabulary(terms, [tokens.commonest_spelling(tokens.find(term), len(term)) for term in terms])


def _texts_holding(ids: np.ndarray, owners: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(np.unique(owners.astype(np.int64) * size + ids) % max(size, 1), minlength=size)


def _phrases(tokens: Tokens, spread: np.ndarray) -> Iterable[tuple[int, int, int]]:
    """Pairs of adjacent words that meet far more often than by chance, with the number of their texts."""
    ids, owners = tokens.key_ids, tokens.owners
    usable = tokens.is_content & (spread[ids] > 0)
    starts = np.flatnonzero(usable[:-1] & usable[1:] & (owners[:-1] == owners[1:]) & (ids[:-1] != ids[1:]))
    pairs, pair_ids = np.unique(ids[starts].astype(np.int64) * len(spread) + ids[starts + 1], return_inverse=True)
    together = _texts_holding(pair_ids, owners[starts], len(pairs))
    first, second = np.divmod(pairs, max(len(spread), 1))
    total = spread.sum() + 1.0
    npmi = np.log(together * total / (spread[first] * spread[second])) / np.log(total / together)
    keep = (together >= PHRASE_TEXTS) & (npmi >= PHRASE_NPMI)
    first, second, together = first[keep], second[keep], together[keep]
    # Two words of one theme are often neighbours by chance; the words of a phrase seldom meet in any other way.
    holds = sparse.csc_array((np.ones(len(ids), bool), (owners, ids)), shape=(tokens.n_texts, len(spread)))
    keep = together >= PHRASE_SHARE * holds[:, first].multiply(holds[:, second]).sum(axis=0)
    return zip(first[keep], second[keep], together[keep], strict=True)


def contains(whole: Term, part: Term) -> bool:
    return any(whole[i : i + len(part)] == part for i in range(len(whole) - len(part) + 1))
