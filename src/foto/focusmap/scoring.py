"""Scores any texts for aspects that have been learned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foto.aspects.definition import SENTIMENTS, Aspect
from foto.focusmap.learned import Learned
from foto.focusmap.reference import Batch, Reference
from foto.relevance.protocol import Labels
from foto.sentiment.model import MIXED
from foto.sentiment.opinions import aspect_sentiment


@dataclass(frozen=True)
class Claims:
    """Aspects by distinct texts: all that the map needs to know of their scores."""

    relevance: np.ndarray
    accepted: np.ndarray
    """Of a match: whether it is one by the user's own words."""
    cutoffs: np.ndarray

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray], rows: np.ndarray, aspects: Sequence[Aspect]) -> "Claims":
        """From a result's arrays, in which such a match is close to itself."""
        accepted = arrays["close_rows"][rows] == rows[:, None]
        return Claims(arrays["relevance"][rows].T.copy(), accepted.T.copy(), np.array([own.cutoff for own in aspects]))

    def __getitem__(self, texts: np.ndarray) -> "Claims":
        return Claims(self.relevance[:, texts], self.accepted[:, texts], self.cutoffs)

    @cached_property
    def matches(self) -> np.ndarray:
        return self.relevance >= self.cutoffs[:, None]

    def rescaled(self) -> np.ndarray:
        """Relevance with each aspect's own cut-off moved to ½."""
        relevance, cutoffs = self.relevance, self.cutoffs[:, None]
        above, below = 1 - (1 - relevance) / (1 - cutoffs) / 2, (relevance / cutoffs / 2).clip(max=0.499)
        return np.where(self.matches, above, below)

    def primary(self, among: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """For each text, the place in `among` of the aspect whose kinds it belongs to, or -1.

        A keyword hit and a rarer aspect have the better claim.
        """
        claims = self.matches * (self.rescaled() - 0.45 + 0.5 * self.accepted) / np.sqrt(sizes[:, None] + 1)
        return np.vstack([np.zeros((1, claims.shape[1])), claims[among]]).argmax(axis=0) - 1

    def expected_f1(self, s: int, copies: np.ndarray) -> float:
        """If each relevance is the probability that it claims to be."""
        relevance, matches = self.relevance[s], self.matches[s]
        right, found, relevant = (own @ copies for own in (relevance * matches, matches, relevance))
        return 2 * right / (found + relevant) if found else 1.0


@dataclass(frozen=True)
class Scores(Claims):
    keywords: np.ndarray
    quotes: np.ndarray
    sentiments: np.ndarray


def score(batch: Batch, reference: Reference, aspects: Sequence[Aspect], learned: Sequence[Learned]) -> Scores:
    shape, passages = (len(aspects), len(batch.encoded)), batch.encoded.passages
    claims = np.empty(shape), np.empty(shape, bool), np.array([aspect.cutoff for aspect in aspects])
    scores = Scores(*claims, np.empty(shape, np.int32), np.empty((*shape, 2), np.int32), np.empty(shape, np.int8))
    for s, (aspect, own) in enumerate(zip(aspects, learned, strict=True) if shape[1] else ()):
        labels = Labels.of(aspect, batch.index)
        relevance, attention = own.predict(batch, labels, reference, aspect.cutoff)
        scores.relevance[s] = np.select([labels.rejected, labels.judged > 0], [0, 1], relevance)
        scores.keywords[s], scores.accepted[s] = labels.keyword, labels.accepted
        scores.quotes[s] = passages.spans[passages.best(attention)]
        scores.sentiments[s] = verdicts = aspect_sentiment(passages, attention)
        if own.side:
            # Only a text that the user has coded can match though it says the opposite, and it keeps its own tone.
            side = SENTIMENTS.index(own.side)
            scores.sentiments[s, (verdicts != MIXED) & ((relevance >= 0.5) | (verdicts != 2 - side))] = side
        for code, name in enumerate(SENTIMENTS if aspect.sentiments else ()):
            scores.sentiments[s, batch.index.among([text for text, given in aspect.sentiments if given == name])] = code
    return scores


def by_name(aspects: Sequence[Aspect]) -> np.ndarray:
    """The order in which aspects are worked on, so that the order in which they were given changes nothing."""
    return np.array(sorted(range(len(aspects)), key=lambda s: aspects[s].name), int)
