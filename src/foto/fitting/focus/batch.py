"""Texts in relation to the fitted ones. No question changes that, so a large corpus keeps it for each shard."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from foto.aspects.definition import Aspect
from foto.aspects.evidence import Verdicts, decided
from foto.fitting.focus.meaning import Distinct
from foto.fitting.focus.state import fitted_features, words_from_state, words_to_state
from foto.model.focus.placement import place_among
from foto.vectors.lookup import Lookup
from foto.vectors.neighbours import Features, neighbour_weights, weighted_words
from foto.words.index import WordIndex
from foto.words.tokens import Tokenizer, Tokens
from foto.words.vocabulary import Vocabulary

_NEEDED = "keys", "vectors", "neighbours", "term_weights", "base.positions", "base.unit", "words."
_LINKS = "fitted", "neighbours", "likeness", "anchors", "offsets"


@dataclass(frozen=True)
class Batch:
    """Everything here is by distinct text."""

    distinct: Distinct
    index: WordIndex
    words: sparse.csr_array
    fitted: np.ndarray
    """Its index among the fitted texts, or -1."""
    neighbours: np.ndarray
    likeness: np.ndarray
    """Its cosine to the nearest fitted texts."""
    anchors: np.ndarray
    offsets: np.ndarray
    """It lies so far from that fitted text, in Eq. 2's units, and follows it when a question moves it."""

    @cached_property
    def features(self) -> Features:
        return Features(self.distinct.meaning, self.words)

    def verdicts(self, aspect: Aspect) -> Verdicts:
        return decided(aspect, self.index, self.index.among(aspect.like), self.index.among(aspect.unlike))

    def known(self, fitted: "Fitted", extra_keys: np.ndarray) -> np.ndarray:
        """Each text's index among the fitted texts and, numbered after them, some more; or -1."""
        extra = self.distinct.found_in(extra_keys)
        return np.where(extra >= 0, len(fitted) + extra, self.fitted)

    def to_state(self) -> dict[str, np.ndarray]:
        index = {"hashes": self.index.hashes, "lengths": self.index.lengths, "gists": self.index.gists}
        return {**index, **words_to_state(self.words), **{name: getattr(self, name) for name in _LINKS}}

    @classmethod
    def from_state(cls, state: Mapping[str, np.ndarray], distinct: Distinct, fitted: "Fitted") -> "Batch":
        index = WordIndex(fitted.tokenizer, state["hashes"], state["lengths"], state["gists"])
        words = words_from_state(state, len(fitted.state["term_weights"]))
        return cls(distinct, index, words, *(state[name] for name in _LINKS))


class Fitted:
    """The texts that the base map was made with, as other texts meet them. It holds none of their wording."""

    def __init__(
        self,
        state: Mapping[str, np.ndarray],
        tokenizer: Tokenizer,
        vocabulary: Vocabulary,
        features: Features | None = None,
    ) -> None:
        """`features` spares making them from the state where they are at hand."""
        self._features = features
        self.state = {name: array for name, array in state.items() if name.startswith(_NEEDED)}
        self.tokenizer, self.vocabulary = tokenizer, vocabulary.first(len(state["term_weights"]))

    def __len__(self) -> int:
        return len(self.state["keys"])

    def __reduce__(self) -> tuple:
        return Fitted, (self.state, self.tokenizer, self.vocabulary)

    @cached_property
    def identity(self) -> str:
        """Changes whenever a batch would."""
        content = hashlib.sha256(repr((self.tokenizer.language, self.state["neighbours"].shape)).encode())
        for name in ("keys", "term_weights", "base.positions"):
            content.update(self.state[name].tobytes())
        return content.hexdigest()

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self._features or fitted_features(self.state), self.tokenizer.language)

    def link(self, texts: Sequence[str], distinct: Distinct, neighbours: np.ndarray | None = None) -> Batch:
        """`neighbours` spares the search where they are known."""
        state, tokens = self.state, Tokens(texts, self.tokenizer)
        words = weighted_words(self.vocabulary.count(tokens), state["term_weights"])
        fitted = distinct.found_in(state["keys"]).astype(np.int32)
        new, likeness = np.flatnonzero(fitted < 0), np.ones(len(texts), np.float32)
        if neighbours is None:
            neighbours = state["neighbours"][fitted].astype(np.min_scalar_type(len(self)))
            features = Features(distinct.vectors[new].astype(np.float32), words[new])
            neighbours[new], likeness[new] = self.lookup.neighbours(features, neighbours.shape[1])

        base, unit, around = state["base.positions"], state["base.unit"].item(), neighbours[new]
        away = place_among(base, around, neighbour_weights(around.shape[1]), unit)[:, None] - base[around]
        nearest = np.arange(len(new)), (away**2).sum(axis=2).argmin(axis=1)
        anchors, offsets = fitted.copy(), np.zeros((len(texts), base.shape[1]), np.float32)
        anchors[new], offsets[new] = around[nearest], away[nearest] / unit
        return Batch(distinct, WordIndex.of(texts, tokens), words, fitted, neighbours, likeness, anchors, offsets)
