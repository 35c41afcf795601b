"""The passages of some texts, end to end, with their vectors and sentiments."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from foto.geometry import widened
from foto.labels import members
from foto.records import Record


class Passages(Record, frozen=True):
    counts: np.ndarray
    """For each text; at least one."""
    spans: np.ndarray
    """Where each starts and ends in its text."""
    apart: np.ndarray
    """Whether it has a vector of its own. Any other has its text's."""
    vectors: np.ndarray
    sentiment: np.ndarray
    """The probabilities that it is negative, neutral and positive."""
    foreign: np.ndarray
    """Whether its text is in another language than most."""

    @classmethod
    def joined(cls, parts: Sequence["Passages"]) -> "Passages":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__struct_fields__))

    def of_texts(self, texts: np.ndarray) -> "Passages":
        counts, own = self.counts[texts], members(self.counts, texts)
        vectors = self.vectors[(np.cumsum(self.apart) - 1)[own[self.apart[own]]]]
        return Passages(counts, self.spans[own], self.apart[own], vectors, self.sentiment[own], self.foreign[own])

    @cached_property
    def starts(self) -> np.ndarray:
        """Each text's first."""
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def owners(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def below_best(self, scores: np.ndarray) -> np.ndarray:
        """Each one's score less the highest in its text."""
        return scores - self.highest(scores)[self.owners]

    def all_vectors(self, of_texts: np.ndarray) -> np.ndarray:
        """In 32 bits, as the texts' are given."""
        if self.apart.all():
            return widened(self.vectors)
        if len(self.spans) == len(of_texts):
            return of_texts
        vectors = of_texts[self.owners]
        vectors[self.apart] = self.vectors
        return vectors

    def highest(self, values: np.ndarray) -> np.ndarray:
        """From a value for each passage to one for each text."""
        return self._reduced(np.maximum, values.astype(np.float32, copy=False))

    def _reduced(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        """On such short runs, this is several times faster than reduceat."""
        reduced, (later, owners) = values.take(self.starts), self._later
        operation.at(reduced, owners, values.take(later))
        return reduced

    @cached_property
    def _later(self) -> tuple[np.ndarray, np.ndarray]:
        """The passages after their text's first, and those texts."""
        later = np.delete(np.arange(len(self.spans)), self.starts)
        return later, self.owners[later]

    def total(self, values: np.ndarray) -> np.ndarray:
        return self._reduced(np.add, values)

    def best(self, values: np.ndarray) -> np.ndarray:
        """For each text, its first passage with the highest value."""
        is_best = values == self._reduced(np.maximum, values)[self.owners]
        return self._reduced(np.minimum, np.where(is_best, np.arange(len(values)), len(values)))

    def pieces(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """Each text cut where a passage begins, so that nothing of it is left out."""
        cuts = self.spans[:, 0].tolist()
        for text, start, count in zip(texts, self.starts.tolist(), self.counts.tolist(), strict=True):
            yield [text[a:b] for a, b in pairwise([0, *cuts[start + 1 : start + count], len(text)])]
