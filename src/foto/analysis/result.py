"""Everything that a fit found. Every table, figure and command reads this and nothing else."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Generic, TypeVar

import numpy as np

from foto.analysis.settings import Settings
from foto.aspects.definition import SENTIMENTS, Aspect, aspect_index
from foto.aspects.hierarchy import families
from foto.errors import unknown
from foto.records import Record
from foto.table.corpus import Corpus
from foto.table.weights import read_weights
from foto.text import listed
from foto.topics.describe import without_repeats
from foto.topics.tree import Layer, Topic, flattened, ids_by_layer, indices
from foto.words.aside import NOTHING, Aside, OwnTexts
from foto.words.tokens import Tokenizer
from foto.words.vocabulary import Vocabulary

MODEL_NAMES = {"focus": "FocusMap", "foto": "FoTo", "wtm": "WTM", "plsv": "PLSV"}
BY_ASPECT = "relevance", "matches", "keyword_hits", "close_rows", "quotes", "sentiments"
ROW_ARRAYS = "positions", "overall", *BY_ASPECT


@dataclass(frozen=True)
class FoundAspect:
    definition: Aspect
    extension: Mapping[str, float]
    """The added terms, each with its weight."""
    missing: Mapping[str, str | None]
    """Keywords that no fitted text holds, each with the nearest spelling."""
    audit: Mapping[str, Any] | None = None
    """What the user's judgements of a sample showed."""
    judgements: Sequence[tuple[int, bool | None]] = ()
    """Rows that were judged in the server, so that an audit there can be taken up again."""
    side: str | None = None
    """As it was read: "positive", "negative", or None for a subject that takes both."""
    unsure: bool = False
    """Whether its count is likely to be far off."""
    inherited: Sequence[str] = ()
    """Of a parent: the keywords of all below it."""
    check: Mapping[str, Any] | None = None
    """The sample that is being judged in the server, as it was drawn."""
    reviews: Sequence[tuple[int, str, str]] = ()
    """Rows of the server's review, with the model's sentiment beforehand and the user's; "" for no match."""

    @property
    def keywords(self) -> Sequence[str]:
        """What `Result.keyword_hits` points into."""
        return (*self.definition.keywords, *self.inherited)

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def missing_in_words(self) -> list[str]:
        return [word + (f" (did you mean {near}?)" if near else "") for word, near in self.missing.items()]


@dataclass(frozen=True)
class Novelty:
    rows: Sequence[int]
    theme_of: Sequence[int]
    """For each of those rows, the id of its proposed theme, or -1."""
    themes: Sequence[Topic]


@dataclass(frozen=True)
class Part:
    """Some of a result's rows, chosen for one reading."""

    rows: np.ndarray
    """For each row, whether it is chosen."""
    words: str
    whole: "Result"


class FittedModel(Record, frozen=True):
    """What a model keeps in order to place new texts and to answer another question."""

    @property
    def is_mapped(self) -> bool:
        """Whether the map and the topics are those of the present aspects."""
        return True

    def options(self) -> dict[str, Any]:
        """The command's options, beyond the settings, that fit it again."""
        raise NotImplementedError


Model = TypeVar("Model", bound=FittedModel, covariant=True)


@dataclass(frozen=True)
class Result(Generic[Model]):
    model: str
    settings: Settings
    corpus: Corpus
    tokenizer: Tokenizer
    vocabulary: Vocabulary
    layers: Sequence[Layer]
    """The model's topics, then each edit."""
    aspects: Sequence[FoundAspect]
    """Each parent stands before its children."""
    positions: np.ndarray
    """Texts by dimensions; NaN for a text that cannot be placed."""
    relevance: np.ndarray
    """Texts by aspects."""
    matches: np.ndarray
    keyword_hits: np.ndarray
    """Texts by aspects: the first keyword that the text holds, or -1."""
    close_rows: np.ndarray
    """Texts by aspects: for a match without a keyword, the row of the match that it is closest to, or -1."""
    aspect_positions: np.ndarray
    fitted: Model
    quotes: np.ndarray | None = None
    """Texts by aspects by 2: where the most relevant passage starts and ends in the stripped text."""
    sentiments: np.ndarray | None = None
    """Texts by aspects."""
    overall: np.ndarray | None = None
    """Each text's own sentiment. These three are None where the model does not give them."""
    notices: Sequence[str] = ()
    novelty: Novelty | None = None
    """After `place`: the new texts that fit nothing on the map."""
    weight: str | None = None
    """The column of survey weights."""
    batches: Sequence[int] = ()
    """The first row of each append."""
    part: Part | None = None
    scratch: Sequence[object] = ()
    """Temporary folders with shards in them, which last as long as a result holds them."""
    stamp: str | None = None
    """Which save of its folder it was opened from."""
    aside: Aside = NOTHING
    """The non-answers, and the parts of texts that their writers did not write."""

    @cached_property
    def own_texts(self) -> OwnTexts:
        """The texts as the model read them."""
        return OwnTexts(self.corpus, self.aside)

    def set_aside(self, rows: np.ndarray) -> list[list[tuple[int, int]]]:
        """For each of these rows, where the parts that were not read start and end in its stripped text."""
        return self.aside.spans(rows)

    @property
    def unread(self) -> list[str]:
        """Notices of what was set aside, and how often."""
        words = listed([f"“{word}”" for word in self.tokenizer.ignored if word not in self.settings.ignore])
        restating = f"Kept out of topics, since they only restate a column: {words}. To keep them in: --ignore none."
        return [*self.aside.notices(self.tokenizer.own_words, self.chosen, self.corpus), *[restating] * bool(words)]

    @property
    def row_arrays(self) -> dict[str, np.ndarray]:
        return {name: array for name in ROW_ARRAYS if (array := getattr(self, name)) is not None}

    def distinct_passages(self, rows: Iterable[int], aspect: int | None, count: int) -> list[str]:
        """What the first of these texts say about the aspect, without repeats. A text that does not match is whole."""

        def passage(row: int) -> str:
            if aspect is None or self.quotes is None or not self.matches[row, aspect]:
                return self.own_texts[row]
            return self.corpus.texts[row].strip()[slice(*self.quotes[row, aspect])]

        return list(islice(without_repeats(map(passage, rows), str), count))

    def passages(self, rows: np.ndarray, aspect: int) -> list[str]:
        """What these matches say about the aspect."""
        source = self.own_texts if self.quotes is None else self.corpus.texts
        texts = [source[row].strip() for row in rows.tolist()]
        spans = [(0, None)] * len(rows) if self.quotes is None else self.quotes[rows, aspect].tolist()
        return [text[start:stop] for text, (start, stop) in zip(texts, spans, strict=True)]

    def examples(self, topic: Topic, rows: Iterable[int], count: int) -> list[str]:
        """A kind is shown by its texts' passages on its aspect."""
        return self.distinct_passages(rows, None if topic.aspect is None else self.aspect_named(topic.aspect), count)

    def sentiment_counts(self, aspect: int) -> dict[str, int]:
        """Among its matches."""
        if self.sentiments is None:
            return {}
        counts = np.bincount(self.sentiments[self.matches[:, aspect], aspect], minlength=len(SENTIMENTS))
        return dict(zip(SENTIMENTS, counts.tolist(), strict=True))

    @property
    def book(self) -> list[Aspect]:
        return [found.definition for found in self.aspects]

    @cached_property
    def families(self) -> list[list[int]]:
        """For each aspect, itself and all below it."""
        return families(self.book)

    @cached_property
    def leaves(self) -> list[int]:
        """The aspects without children."""
        return [s for s, family in enumerate(self.families) if len(family) == 1]

    @cached_property
    def covers(self) -> np.ndarray:
        """Aspects by aspects: whether the first is the second, or stands above it."""
        places = np.arange(len(self.aspects))
        return np.array([np.isin(places, family) for family in self.families], bool).reshape(len(places), len(places))

    @cached_property
    def uncovered(self) -> np.ndarray:
        """The answers that no aspect matches."""
        return self.answered & ~self.matches.any(axis=1)

    def topics_of(self, aspect: int) -> list[int]:
        """Those made of its matches, or of its children's."""
        names = {self.aspects[s].name for s in self.families[aspect]}
        return [z for z, topic in enumerate(self.topics) if topic.aspect in names]

    @property
    def axes(self) -> list[str]:
        return ["x", "y", "z"][: self.positions.shape[1]]

    @property
    def whole(self) -> "Result":
        return self.part.whole if self.part else self

    @cached_property
    def chosen(self) -> np.ndarray:
        return self.part.rows if self.part else np.ones(len(self.positions), bool)

    @cached_property
    def placed(self) -> np.ndarray:
        return np.isfinite(self.positions).all(axis=1) & self.chosen

    @cached_property
    def answered(self) -> np.ndarray:
        """The base of every share."""
        return self.chosen & ~self.blank

    @cached_property
    def weights(self) -> np.ndarray:
        """Each row's part in a share: 0 outside the base."""
        return read_weights(self.corpus, self.weight, self.answered) if self.weight else self.answered.astype(float)

    def share_of(self, rows: np.ndarray) -> float:
        return float(self.weights[rows].sum() / (self.weights.sum() or 1))

    @cached_property
    def batch_of_row(self) -> np.ndarray:
        """0 for the first texts, then 1 for the first append's, and so on."""
        return np.searchsorted(np.array(self.batches, int), np.arange(len(self.positions)), "right")

    @cached_property
    def _edited(self) -> Layer:
        return flattened(self.layers)

    @property
    def topics(self) -> Sequence[Topic]:
        return self._edited.topics

    @property
    def topic_positions(self) -> np.ndarray:
        return self._edited.positions

    @property
    def word_distributions(self) -> np.ndarray:
        return self._edited.distributions

    @cached_property
    def topic_index(self) -> np.ndarray:
        """Each text's topic as an index into `topics`; -1 where it has none."""
        *_, ids = ids_by_layer(self.layers, self.positions)
        return np.where(self.chosen, indices(ids, self._edited), -1)

    @cached_property
    def topic_sizes(self) -> np.ndarray:
        return np.bincount(self.topic_index[self.placed], minlength=len(self.topics))

    def topic_totals(self, values: np.ndarray) -> np.ndarray:
        """Sums an array of texts by aspects over each topic's texts."""
        totals = [np.bincount(self.topic_index + 1, column, len(self.topics) + 1)[1:] for column in values.T]
        return np.array(totals).reshape(-1, len(self.topics)).T

    @cached_property
    def topic_relevance(self) -> np.ndarray:
        return self.topic_totals(self.relevance) / self.topic_sizes.clip(1)[:, None]

    @cached_property
    def topic_matches(self) -> np.ndarray:
        return self.topic_totals(self.matches).astype(int)

    @cached_property
    def blank(self) -> np.ndarray:
        """Without an answer. FocusMap places every other text; the papers' models also need a known word in it."""
        blank = ~self.placed & self.chosen
        if self.model != "focus":
            blank[blank] = [not text.strip() for text in self.own_texts.at(np.flatnonzero(blank))]
        return blank

    @property
    def notes(self) -> dict[str, np.ndarray]:
        """Why a text has no position, with the texts that it holds for."""
        return {
            **self.aside.notes(self.blank),
            "none of its words is in the vocabulary": self.chosen & ~self.placed & ~self.blank,
        }

    def aspect_named(self, name: str) -> int:
        return aspect_index(self.book, name)

    def topic_numbered(self, topic: int) -> int:
        ids = [topic.id for topic in self.topics]
        if topic not in ids:
            raise unknown("topic", topic, ids)
        return ids.index(topic)
