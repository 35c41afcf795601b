"""Words and examples for groups of texts, from the texts themselves."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from foto.topics import tuning
from foto.topics.describe import distinct_rows, distinctiveness, top_terms
from foto.topics.phrases import NounPhrases, naming_classes
from foto.words.tokens import Tokens
from foto.words.vocabulary import Vocabulary


class Meaning(NamedTuple):
    vectors: np.ndarray
    """Of the texts."""
    embed: Callable[[Sequence[str]], np.ndarray]


class Groups:
    """Describes any subset of a corpus's distinct texts."""

    def __init__(
        self,
        texts: Sequence[str],
        copies: np.ndarray,
        tokens: Tokens,
        vocabulary: Vocabulary,
        meaning: Meaning | None = None,
    ) -> None:
        self.meaning = meaning
        self.word_classes: np.ndarray | None = None
        self.texts, self.copies, self.tokens, self.vocabulary = texts, copies, tokens, vocabulary
        self.holds = sparse.csr_array(vocabulary.count(tokens) > 0, dtype=np.float32)
        self._by_term = sparse.csr_array(self.holds.T)
        # Neither a repeated text nor a long one may drown the others.
        self.weights = np.sqrt(copies * np.minimum(1, tuning.SHORT / np.diff(self.holds.indptr).clip(1)))
        self.totals = self.weights @ self.holds + 1e-3
        self.background = self.totals / self.totals.sum()
        chinese = "zh" in str(tokens.tokenizer.language).split(",")
        self._clarity = np.array(
            [tuning.LONE_CHARACTER if chinese and len(label) == 1 else 1 for label in vocabulary.labels]
        )

    @cached_property
    def phrases(self) -> NounPhrases:
        classes = naming_classes(self.tokens) if self.word_classes is None else self.word_classes
        return NounPhrases(self.tokens, self.weights, classes)

    def with_meaning(self, meaning: Meaning | None) -> "Groups":
        _ = self.phrases  # worked out once for both
        (groups := copy(self)).meaning = meaning
        return groups

    def by_passage(self, passages: Sequence[str], owners: np.ndarray, meaning: Meaning | None) -> "Groups":
        """With each passage as a text."""
        groups = Groups(passages, self.copies[owners], self.tokens.by_passage(), self.vocabulary, meaning)
        vars(groups).update(phrases=NounPhrases(groups.tokens, groups.weights, self.phrases.given_classes))
        return groups

    def uses(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each term, how many of the members hold it, and their summed weight."""
        own = self.holds[np.flatnonzero(members)]
        weights = np.repeat(self.weights[members], np.diff(own.indptr))
        return np.bincount(own.indices, None, own.shape[1]), np.bincount(own.indices, weights, own.shape[1])

    def _smoothed(self, totals: np.ndarray) -> np.ndarray:
        return (totals + self.background) / (totals.sum() + 1)

    def distribution(self, members: np.ndarray) -> np.ndarray:
        return self._smoothed(self.uses(members)[1])

    def telling(self, totals: np.ndarray) -> np.ndarray:
        """How well each term sets a group with these `uses` apart."""
        return distinctiveness(self._smoothed(totals), self.background) * self._clarity

    def words(self, members: np.ndarray) -> list[str]:
        """Terms that set the group apart and occur together, so that they read as one subject."""
        holders, totals = self.uses(members)
        held = holders > 0
        # A word of which the group holds only a small part describes other groups better.
        weights = self.telling(totals) * (totals / (self.totals + tuning.RARE)) ** tuning.OWNERSHIP
        weights *= 1 - 0.9 / holders.clip(1)  # one text alone is next to no evidence
        candidates = np.array(
            top_terms(np.where(held, weights.clip(1e-9), self.background - 1), self.vocabulary, 40), int
        )
        holders_of = self._by_term[candidates]
        meets = (holders_of @ holders_of.T).toarray() > 0
        merit, chosen = -0.15 * np.log1p(np.arange(len(candidates))) - 9 * ~held[candidates], list[int]()
        for _ in range(min(tuning.WORDS, len(candidates))):
            company = meets[chosen].mean(axis=0) if len(chosen) >= 3 else 0
            total = merit + company
            total[chosen] = -np.inf
            chosen.append(int(total.argmax()))
        return [self.vocabulary.labels[i] for i in candidates[chosen]]

    def examples(self, members: np.ndarray) -> list[int]:
        """The members that are made of most words that set the group apart."""
        evidence = self.holds @ distinctiveness(self.distribution(members), self.background)
        ranked = np.argsort(-evidence / (np.diff(self.holds.indptr) + 3), kind="stable")
        return distinct_rows(ranked[members[ranked]], self.texts, tuning.EXAMPLES)
