"""Label propagation: whole texts' likeness to the seeds, smoothed over the graph, and cut where it is most cohesive."""

import numpy as np
from scipy.special import expit, softmax

from foto.geometry import along
from foto.records import Record
from foto.relevance import tuning
from foto.relevance.corpus import Corpus, normalised, quantiles
from foto.relevance.keywords import Columns
from foto.relevance.protocol import Texts

LEVELS = np.linspace(0.15, 1.05, 13, dtype=np.float32)
"""Where an aspect may end, from 0 for the background to 1 for the seeds."""


class Propagation(Record, frozen=True):
    direction: np.ndarray
    terms: np.ndarray
    offset: float
    hit_bonus: float
    levels: np.ndarray
    """The training texts', smoothed."""
    cohesion: np.ndarray
    """At each of LEVELS, the share of links that stay above it, beyond chance."""

    @classmethod
    def of(cls, seeds: np.ndarray, hit: np.ndarray, corpus: Corpus) -> "Propagation":
        """`seeds` weighs the texts, and sums to 1. What they find is learned from once more."""
        direction, terms = _direction(seeds, corpus)
        first = cls._along(direction, terms, seeds, hit, corpus)
        more, more_terms = _direction(normalised(corpus.shares * expit((first.levels - first.cut) / 0.05)), corpus)
        direction += tuning.FEEDBACK * (more - direction)
        return cls._along(direction, terms + tuning.FEEDBACK * (more_terms - terms), seeds, hit, corpus)

    @classmethod
    def _along(
        cls, direction: np.ndarray, terms: np.ndarray, seeds: np.ndarray, hit: np.ndarray, corpus: Corpus
    ) -> "Propagation":
        own = _project(corpus.texts, direction, terms)
        bonus = tuning.HIT_BONUS * float((seeds - corpus.shares) @ own)
        smoothed = own = own + bonus * hit
        for _ in range(tuning.SMOOTHING_ROUNDS):
            smoothed = own + tuning.SMOOTHING * (corpus.texts.graph @ smoothed - own)
        (background,) = quantiles(smoothed, corpus.shares, [0.4])
        span = max(float(seeds @ smoothed) - background, 0.05)
        levels = (smoothed - background) / span
        above = expit((levels[:, None] - LEVELS) / 0.035)
        size, inside = corpus.shares @ above, (above * (corpus.links @ above)).sum(axis=0)
        cohesion = (2 * inside / (size + corpus.incoming @ above + 1e-9) - size) / (1.01 - size)
        return cls(direction / span, terms / span, background / span, bonus / span, levels, cohesion)

    @property
    def posterior(self) -> np.ndarray:
        """That the aspect ends at each of LEVELS."""
        return softmax(tuning.CUT_SHARPNESS * (self.cohesion - (LEVELS - tuning.USUAL_CUT) ** 2))

    @property
    def cut(self) -> float:
        return float(self.posterior @ LEVELS)

    def scores(self, texts: Texts, hit: np.ndarray) -> Columns:
        own, posterior = (
            _project(texts, self.direction, self.terms) + self.hit_bonus * hit - self.offset,
            self.posterior,
        )
        level = own + tuning.SMOOTHING * (texts.graph @ self.levels - own)
        inside = np.interp(level, LEVELS, np.cumsum(posterior) - posterior / 2)
        return {"own": own, "level": level, "past_cut": level - self.cut, "inside": inside}


def _project(texts: Texts, direction: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return along(texts.whole.meaning, direction[None])[0] + _by_words(texts, terms)


def _by_words(texts: Texts, terms: np.ndarray) -> np.ndarray:
    return texts.passages.highest(texts.parts.words @ terms)


def _direction(seeds: np.ndarray, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """Centroid, ridge discriminant and words, each in standard deviations."""
    texts, moments, contrast = corpus.texts, corpus.whole, seeds - corpus.shares
    shift = contrast @ texts.whole.meaning
    terms = (contrast / texts.passages.counts).astype(np.float32)[texts.passages.owners] @ texts.parts.words
    lexical = _by_words(texts, terms)
    spread = np.sqrt(corpus.shares @ (lexical - corpus.shares @ lexical) ** 2) + 1e-9
    return moments.standardised(shift) + moments.standardised(
        moments.precision @ shift
    ), tuning.LEXICAL * terms / spread
