"""What a learner of relevance is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
from scipy import sparse

from foto.aspects.definition import Aspect
from foto.aspects.keywords import first_keyword, holds_any
from foto.vectors.neighbours import Features
from foto.words.index import WordIndex


@dataclass(frozen=True)
class Texts:
    """Distinct texts to learn from or to score."""

    features: Features
    index: WordIndex
    graph: sparse.csr_array
    """Each row averages over a text's neighbours among the training texts."""
    known: np.ndarray
    """Each text's index among the training texts, or -1."""


@dataclass(frozen=True)
class Query:
    aspect: Aspect
    vectors: Mapping[str, np.ndarray]
    """Of its keywords, and of its examples that are none of the texts. Empty without an encoder."""
    related: float
    """The cosine that the encoder gives a word and a text about that word."""


@dataclass(frozen=True)
class Labels:
    """What the user's own words say of each text, whatever the model thinks."""

    keyword: np.ndarray
    """The first keyword that it holds; -1 for none."""
    accepted: np.ndarray
    rejected: np.ndarray
    judged: np.ndarray
    """1 for a text given as an example, -1 for one given as an example against, and otherwise 0."""

    @classmethod
    def of(cls, aspect: Aspect, index: WordIndex) -> "Labels":
        """An example outweighs an exclusion, and an exclusion a keyword."""
        liked, unliked = index.among(aspect.like), index.among(aspect.unlike)
        keyword, rejected = first_keyword(aspect, index), unliked | (holds_any(aspect.exclude, index) & ~liked)
        return cls(keyword, ((keyword >= 0) | liked) & ~rejected, rejected, (liked & ~unliked).astype(int) - unliked)


class Scorer(Protocol):
    """One aspect, learned. It is a tagged `Record`, and so is saved with its model."""

    def predict(self, texts: Texts, labels: Labels) -> np.ndarray:
        """From 0 to 1 for each text, whatever other texts it is asked with."""

    def screen(self, features: Features) -> np.ndarray:
        """A cheap score without neighbours, which is high for every text that may match."""


Learned = TypeVar("Learned", bound=Scorer)
Learner = Callable[[Texts, Query, np.ndarray | None], Learned]
"""From the training texts, an aspect, and the texts' sampling weights where those are uneven."""
