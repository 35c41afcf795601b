"""What a learner of relevance is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from scipy import sparse

from foto.aspects.definition import Aspect
from foto.aspects.keywords import first_keyword, holds_any
from foto.vectors.neighbours import Features
from foto.vectors.passages import Passages
from foto.words.index import WordIndex

Embed = Callable[[Sequence[str]], np.ndarray]
"""From phrases to vectors that can be compared with the passages'."""


@dataclass(frozen=True)
class Texts:
    """Distinct texts to learn from or to score."""

    whole: Features
    parts: Features
    """Of the passages, text after text."""
    passages: Passages
    index: WordIndex
    graph: sparse.csr_array
    """Each row averages over a text's neighbours among the training texts."""
    known: np.ndarray
    """Each text's index among the training texts, or -1."""

    def followed_by(self, other: "Texts") -> "Texts":
        """Both as training texts, which still lack their graph."""
        features = self.whole.followed_by(other.whole), self.parts.followed_by(other.parts)
        # The passages' vectors are among the features.
        passages = Passages.joined([own.replace(vectors=own.vectors[:0]) for own in (self.passages, other.passages)])
        return Texts(
            *features,
            passages,
            WordIndex.joined([self.index, other.index]),
            self.graph,
            np.arange(len(passages.counts)),
        )


@dataclass(frozen=True)
class Labels:
    """What the user's own words say of each text, whatever the model thinks."""

    keyword: np.ndarray
    """The first keyword that it holds; -1 for none."""
    accepted: np.ndarray
    rejected: np.ndarray
    judged: np.ndarray
    """1 for a text given as an example, -1 for one given as an example against, and otherwise 0."""

    def __getitem__(self, texts: np.ndarray) -> "Labels":
        return Labels(self.keyword[texts], self.accepted[texts], self.rejected[texts], self.judged[texts])

    @classmethod
    def of(cls, aspect: Aspect, index: WordIndex) -> "Labels":
        """An example outweighs an exclusion, and an exclusion a keyword."""
        liked, unliked = index.among(aspect.like), index.among(aspect.unlike)
        keyword, rejected = first_keyword(aspect, index), unliked | (holds_any(aspect.exclude, index) & ~liked)
        return cls(keyword, ((keyword >= 0) | liked) & ~rejected, rejected, (liked & ~unliked).astype(int) - unliked)


class Prediction(NamedTuple):
    relevance: np.ndarray
    """For each text, the probability that it is about the aspect."""
    attention: np.ndarray
    """For each passage, from 0 to 1 for its text's most relevant one."""


class Scorer(Protocol):
    """One aspect, learned. It is a tagged `Record`, and so is saved with its model."""

    def predict(self, texts: Texts, labels: Labels) -> Prediction:
        """A text's prediction does not depend on the others that it is asked with."""

    def rough_score(self, vectors: np.ndarray, words: sparse.csr_array) -> np.ndarray:
        """From whole texts alone, and so cheap. It is high for every text that may match."""


Learned = TypeVar("Learned", bound=Scorer, covariant=True)


class Learner(Protocol[Learned]):
    """Made once for some training texts. It learns each aspect alone, so that none changes another's score."""

    def learn(self, aspect: Aspect, side: str | None, examples: np.ndarray | None = None) -> Learned:
        """`examples` are the vectors of passages that say what the aspect is, where its keywords fail to."""
