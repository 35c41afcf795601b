"""Everything that a fit found. Every table, figure and command reads this and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from foto.aspects.definition import Aspect, aspect_index
from foto.errors import unknown
from foto.model.mixture import nearest_topic
from foto.table.corpus import Corpus
from foto.text import one_line
from foto.words.tokens import Tokenizer
from foto.words.vocabulary import Vocabulary

MODEL_NAMES = {"focus": "FocusMap", "foto": "FoTo", "wtm": "WTM", "plsv": "PLSV"}


@dataclass(frozen=True)
class Topic:
    id: int
    name: str
    words: Sequence[str]
    examples: Sequence[int]
    """Rows of its most typical texts."""
    aspect: str | None = None
    """The aspect that it is a kind of."""
    theme: str | None = None


@dataclass(frozen=True)
class FoundAspect:
    definition: Aspect
    extension: Mapping[str, float]
    """The added terms, each with its weight."""
    missing: Mapping[str, str | None]
    """Keywords that no fitted text holds, each with the nearest spelling."""

    @property
    def name(self) -> str:
        return self.definition.name


@dataclass(frozen=True)
class Result:
    model: str
    settings: Mapping[str, Any]
    corpus: Corpus
    tokenizer: Tokenizer
    vocabulary: Vocabulary
    topics: Sequence[Topic]
    aspects: Sequence[FoundAspect]
    positions: np.ndarray
    """Texts by dimensions; NaN for a text that cannot be placed."""
    relevance: np.ndarray
    """Texts by aspects."""
    matches: np.ndarray
    keyword_hits: np.ndarray
    """Texts by aspects: the first keyword that the text holds, or -1."""
    close_rows: np.ndarray
    """Texts by aspects: for a match without a keyword, the row of the match that it is closest to, or -1."""
    topic_positions: np.ndarray
    word_distributions: np.ndarray
    """Topics by terms."""
    aspect_positions: np.ndarray
    state: Mapping[str, np.ndarray]
    """What the model needs to place new texts and to focus again."""
    notices: Sequence[str] = ()

    @property
    def axes(self) -> list[str]:
        return ["x", "y", "z"][: self.positions.shape[1]]

    @cached_property
    def placed(self) -> np.ndarray:
        return np.isfinite(self.positions).all(axis=1)

    @cached_property
    def topic_index(self) -> np.ndarray:
        """Each text's topic as an index into `topics`; -1 where it has none."""
        return nearest_topic(self.positions, self.topic_positions)

    @cached_property
    def topic_sizes(self) -> np.ndarray:
        return np.bincount(self.topic_index[self.placed], minlength=len(self.topics))

    def topic_totals(self, values: np.ndarray) -> np.ndarray:
        """Sums an array of texts by aspects over each topic's texts."""
        totals = np.zeros((len(self.topics), values.shape[1]))
        np.add.at(totals, self.topic_index[self.placed], values[self.placed])
        return totals

    @cached_property
    def topic_relevance(self) -> np.ndarray:
        return self.topic_totals(self.relevance) / self.topic_sizes.clip(1)[:, None]

    @cached_property
    def topic_matches(self) -> np.ndarray:
        return self.topic_totals(self.matches).astype(int)

    @cached_property
    def notes(self) -> list[str | None]:
        """Why each text without a position has none."""
        return [
            None if placed else "none of its words is in the vocabulary" if text.strip() else "the text is blank"
            for placed, text in zip(self.placed, self.corpus.texts, strict=True)
        ]

    def reason(self, row: int, aspect: int) -> str | None:
        """Why a text matches; None if it does not."""
        if not self.matches[row, aspect]:
            return None
        keyword, close = self.keyword_hits[row, aspect], self.close_rows[row, aspect]
        if keyword >= 0:
            return f"holds “{self.aspects[aspect].definition.keywords[keyword]}”"
        if close == row:
            return "given as an example"
        if close < 0:
            return "close in meaning to the aspect"
        return f"close to row {close}: “{one_line(self.corpus.texts[close], 120)}”"

    def aspect_named(self, name: str) -> int:
        return aspect_index([aspect.definition for aspect in self.aspects], name)

    def topic_numbered(self, topic: int) -> int:
        ids = [topic.id for topic in self.topics]
        if topic not in ids:
            raise unknown("topic", topic, ids)
        return ids.index(topic)
