"""Corpora as the learner sees them, and aspects on them whose truth is known."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from foto.focusmap.encoding import Distinct
from foto.focusmap.reader import Reader
from foto.progress import silent
from foto.relevance.learner import PassageLearner
from foto.relevance.protocol import Texts
from foto.vectors.neighbours import Features, as_graph, build_neighbours, weighted_words
from foto.vectors.sentences.adapter import Adapter
from foto.vectors.sentences.encoder import Encoder
from foto.words.index import WordIndex
from foto.words.tokens import Tokenizer, Tokens
from foto.words.vocabulary import Vocabulary, build_vocabulary


@dataclass
class Bench:
    name: str
    table: pd.DataFrame
    encoder: Encoder | None
    adapter: Adapter | None
    work: Path
    """Where what has been read is kept for the next run."""
    vectors: Callable[[], np.ndarray] | None = None
    """In place of the encoder's."""
    language: str = "en"
    _embedded: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def _read(self) -> tuple[Distinct, Tokens, Vocabulary, WordIndex, tuple]:
        if not (path := self.work / f"{self.name}.pickle").exists():
            reader, rows = Reader(None, None, False, bool(self.vectors), self.language), self.table["text"].tolist()
            with patch("foto.focusmap.reader.adapter_for", lambda encoder: None):
                distinct = reader.read(rows, self.vectors() if self.vectors else self.encoder, silent)
            texts = [rows[row].strip() for row in distinct.rows]
            vocabulary = build_vocabulary(
                tokens := Tokens(distinct.encoded.passages.pieces(texts), Tokenizer(self.language))
            )
            graph = build_neighbours(distinct.encoded.meaning, vocabulary.count(tokens), self.language, False, silent)
            words = weighted_words(vocabulary.count(tokens.by_passage()), graph[2] + 1e-3)
            path.write_bytes(pickle.dumps((distinct, words, vocabulary, WordIndex.of(texts, tokens), graph)))
        return pickle.loads(path.read_bytes())

    @property
    def distinct(self) -> Distinct:
        return self._read[0]

    @cached_property
    def learner(self) -> PassageLearner:
        distinct, passage_words, vocabulary, index, (words, neighbours, _) = self._read
        encoded = distinct.encoded
        whole, parts = Features(encoded.meaning, words), Features(self._adapted(encoded.passage_meaning), passage_words)
        texts = Texts(whole, parts, encoded.passages, index, as_graph(neighbours), np.arange(len(encoded)))
        return PassageLearner(texts, vocabulary, self._embed if self.encoder else None, None)

    def holds(self, keyword: str) -> np.ndarray:
        """By row."""
        index = self.learner.texts.index
        return self.distinct.spread(
            np.bincount(index.texts_of(index.find_keyword(keyword)), None, index.n_texts) > 0, False
        )

    def _adapted(self, vectors: np.ndarray) -> np.ndarray:
        return self.adapter(vectors) if self.adapter else vectors.astype(np.float32)

    def _embed(self, phrases: Sequence[str]) -> np.ndarray:
        if new := [phrase for phrase in phrases if phrase not in self._embedded]:
            self._embedded |= zip(new, self._adapted(self.encoder.encode(new)), strict=True)
        return np.array([self._embedded[phrase] for phrase in phrases])


@dataclass
class Case:
    bench: Bench
    group: str
    keywords: list[str]
    truth: np.ndarray
    """For each row: 1, 0, or -1 where it teaches nothing."""
    side: str | None = None
