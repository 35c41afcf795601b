"""Scores any texts for aspects that have been learned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foto.aspects.definition import SENTIMENTS, Aspect
from foto.focusmap.learning import Learned
from foto.focusmap.reference import Batch, Reference
from foto.relevance.protocol import Labels
from foto.sentiment.model import MIXED
from foto.sentiment.opinions import aspect_sentiment


@dataclass(frozen=True)
class Scores:
    """Aspects by distinct texts."""

    relevance: np.ndarray
    keywords: np.ndarray
    accepted: np.ndarray
    quotes: np.ndarray
    sentiments: np.ndarray
    cutoffs: np.ndarray

    @property
    def matches(self) -> np.ndarray:
        return self.relevance >= self.cutoffs[:, None]

    def followed_by(self, other: "Scores") -> "Scores":
        names = "relevance", "keywords", "accepted", "quotes", "sentiments"
        return Scores(
            **{name: np.hstack([getattr(self, name), getattr(other, name)]) for name in names}, cutoffs=self.cutoffs
        )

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

    def expected_f1(self, copies: np.ndarray) -> np.ndarray:
        """If each relevance is the probability that it claims to be."""
        right, found, relevant = (own @ copies for own in (self.relevance * self.matches, self.matches, self.relevance))
        return np.where(found > 0, 2 * right / (found + relevant + 1e-9), 1)


def score(batch: Batch, reference: Reference, aspects: Sequence[Aspect], learned: Sequence[Learned]) -> Scores:
    shape, passages = (len(aspects), len(batch.encoded)), batch.encoded.passages
    empty = np.empty(shape), np.empty(shape, np.int32), np.empty(shape, bool), np.empty((*shape, 2), np.int32)
    scores = Scores(*empty, np.empty(shape, np.int8), np.array([aspect.cutoff for aspect in aspects]))
    for s, (aspect, own) in enumerate(zip(aspects, learned, strict=True) if shape[1] else ()):
        labels = Labels.of(aspect, batch.index)
        relevance, attention = own.predict(batch, labels, reference)
        scores.relevance[s] = np.select([labels.rejected, labels.judged > 0], [0, 1], relevance)
        scores.keywords[s], scores.accepted[s] = labels.keyword, labels.accepted
        scores.quotes[s] = passages.spans[passages.best(attention)]
        scores.sentiments[s] = verdicts = aspect_sentiment(passages.sentiment, passages.owners, attention)
        if own.side:
            # Only a text that the user has coded can match though it says the opposite, and it keeps its own tone.
            side = SENTIMENTS.index(own.side)
            scores.sentiments[s, (verdicts != MIXED) & ((relevance >= 0.5) | (verdicts != 2 - side))] = side
        for code, name in enumerate(SENTIMENTS):
            scores.sentiments[s, batch.index.among([text for text, given in aspect.sentiments if given == name])] = code
    return scores


def by_name(aspects: Sequence[Aspect]) -> np.ndarray:
    """The order in which aspects are worked on, so that the order in which they were given changes nothing."""
    return np.array(sorted(range(len(aspects)), key=lambda s: aspects[s].name), int)
