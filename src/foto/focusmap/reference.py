"""The texts that the base map was made with, and other texts' links to them. No question changes either."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from foto.focusmap.affinities import Affinities
from foto.focusmap.base_map import BaseMap
from foto.focusmap.clustering.subjects import Subjects
from foto.focusmap.encoding import Encoded
from foto.focusmap.layout.placement import place_among
from foto.geometry import widened
from foto.labels import members
from foto.records import Record
from foto.relevance.protocol import Texts
from foto.vectors.lookup import Lookup
from foto.vectors.neighbours import Features, neighbour_weights, weighted_words
from foto.words.index import WordIndex
from foto.words.tokens import Tokenizer, Tokens
from foto.words.vocabulary import Vocabulary

LINKS = "fitted", "neighbours", "likeness", "anchors", "offsets"


@dataclass(frozen=True)
class Batch:
    """Distinct texts in relation to the reference's."""

    encoded: Encoded
    index: WordIndex
    words: sparse.csr_array
    passage_words: sparse.csr_array
    fitted: np.ndarray
    """Its index among the reference's texts, or -1."""
    neighbours: np.ndarray
    likeness: np.ndarray
    """Its cosine to the nearest of those."""
    anchors: np.ndarray
    offsets: np.ndarray
    """It lies so far from that text, in Eq. 2's units, and follows it when a question moves it."""

    def __getitem__(self, texts: np.ndarray) -> "Batch":
        own = members(self.encoded.passages.counts, texts)
        words = self.index.of_texts(texts, own), self.words[texts], self.passage_words[own]
        return Batch(self.encoded[texts], *words, *(getattr(self, name)[texts] for name in LINKS))

    @classmethod
    def joined(cls, parts: Sequence["Batch"]) -> "Batch":
        def of_all(name: str) -> list:
            return [getattr(part, name) for part in parts]

        words = (sparse.vstack(of_all(name), "csr") for name in ("words", "passage_words"))
        links = (np.concatenate(of_all(name)) for name in LINKS)
        return cls(Encoded.joined(of_all("encoded")), WordIndex.joined(of_all("index")), *words, *links)

    @cached_property
    def features(self) -> Features:
        return Features(self.encoded.meaning, self.words)

    def texts(self, graph: sparse.csr_array, known: np.ndarray) -> Texts:
        """As a learner or a scorer sees them."""
        parts = Features(self.encoded.passage_meaning, self.passage_words)
        return Texts(self.features, parts, self.encoded.passages, self.index, graph, known)

    def known(self, reference: "Reference", extra: Encoded) -> np.ndarray:
        """Each text's index among the reference's texts and, numbered after them, some more; or -1."""
        found = self.encoded.found_in(extra.ids)
        return np.where(found >= 0, len(reference) + found, self.fitted)


class Reference(Record, frozen=True):
    """It holds none of the texts' wording."""

    tokenizer: Tokenizer
    vocabulary: Vocabulary
    affinities: Affinities
    base: BaseMap

    def __len__(self) -> int:
        return len(self.affinities.encoded)

    @cached_property
    def identity(self) -> str:
        """Changes whenever a batch would."""
        content = hashlib.sha256(repr((self.tokenizer.language, self.affinities.neighbours.shape)).encode())
        for array in (self.affinities.encoded.keys, self.affinities.term_weights, self.base.positions):
            content.update(array.tobytes())
        return content.hexdigest()

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.affinities.features, self.tokenizer.language)

    @cached_property
    def subjects(self) -> Subjects:
        return self.base.subjects(self.affinities)

    def base_positions(self, batch: Batch) -> np.ndarray:
        return self.base.positions[batch.anchors] + self.base.unit * batch.offsets

    def passage_words(self, tokens: Tokens) -> sparse.csr_array:
        """Passages by terms, with an entry for every term that is held."""
        return weighted_words(self.vocabulary.count(tokens.by_passage()), self.affinities.term_weights + 1e-3)

    def link(self, texts: Sequence[str], encoded: Encoded, neighbours: np.ndarray | None = None) -> Batch:
        """`neighbours` spares the search where they are known."""
        affinities, tokens = self.affinities, Tokens(encoded.passages.pieces(texts), self.tokenizer)
        words = weighted_words(self.vocabulary.count(tokens), affinities.term_weights)
        fitted = encoded.found_in(affinities.encoded.ids).astype(np.int32)
        new, likeness = np.flatnonzero(fitted < 0), np.ones(len(texts), np.float32)
        if neighbours is None:
            neighbours = affinities.neighbours[fitted].astype(np.min_scalar_type(len(self)))
            if len(new):
                features = Features(widened(encoded.vectors[new]), words[new])
                neighbours[new], likeness[new] = self.lookup.neighbours(features, neighbours.shape[1])

        base, unit, around = self.base.positions, self.base.unit, neighbours[new]
        away = place_among(base, around, neighbour_weights(around.shape[1]), unit)[:, None] - base[around]
        nearest = np.arange(len(new)), (away**2).sum(axis=2).argmin(axis=1)
        anchors, offsets = fitted.copy(), np.zeros((len(texts), base.shape[1]), np.float32)
        anchors[new], offsets[new] = around[nearest], away[nearest] / unit
        index, in_passages = WordIndex.of(texts, tokens), self.passage_words(tokens)
        return Batch(encoded, index, words, in_passages, fitted, neighbours, likeness, anchors, offsets)
