"""How like an aspect's seeds a passage is. Each score is a level: 0 for the corpus's average, 1 for the seeds'."""

import numpy as np

from foto.geometry import along
from foto.records import Record
from foto.relevance.corpus import Corpus, best_term, quantiles
from foto.relevance.keywords import Columns
from foto.relevance.protocol import Texts


class SeedModel(Record, frozen=True):
    directions: np.ndarray
    """The seeds' centroid, and their ridge discriminant."""
    offsets: np.ndarray
    terms: np.ndarray
    """For each term, the log-odds of its being held by a seed, and its own vector's place along the discriminant."""
    middle: float
    noise: float
    """The discriminant's usual value and its spread below that, which even an aspect in most texts leaves alone."""

    @classmethod
    def of(cls, seeds: np.ndarray, corpus: Corpus) -> "SeedModel":
        """`seeds` weighs the passages, and sums to 1."""
        parts, mean, rates = corpus.texts.parts, corpus.parts.mean, corpus.term_rates
        shift = seeds @ parts.meaning - mean
        directions = np.array([each / max(each @ shift, 1e-6) for each in (shift, corpus.parts.precision @ shift)])
        count = min(1 / (seeds @ seeds), 1000)  # the effective number of seeds, smoothed by ten ordinary passages
        odds = np.log((count * (seeds @ corpus.holds) + 10 * rates + 0.5) / ((count + 10) * rates + 0.5))
        near = np.zeros_like(odds)
        if len(placed := corpus.term_vectors @ directions[1]):
            near[: len(placed)] = (placed - placed.mean()) / (placed.std() + 1e-9)
        terms = np.array([each / max(seeds @ best_term(parts.words, each), 0.5) for each in (odds, near)])
        low, middle = quantiles(
            (parts.meaning @ directions[1]) - mean @ directions[1], corpus.passage_shares, [0.1, 0.4]
        )
        return cls(directions, directions @ mean, terms, middle, middle - low + 0.02)

    def scores(self, texts: Texts, prefix: str) -> tuple[Columns, np.ndarray]:
        """For each text, and the discriminant for each passage."""
        centroid, ridge = along(texts.parts.meaning, self.directions) - self.offsets[:, None]
        passages = texts.passages
        columns = {
            "centroid": passages.highest(centroid),
            "ridge": (highest := passages.highest(ridge)),
            "standing_out": np.arcsinh((highest - self.middle) / self.noise / 3),
            "any_passage": np.log(passages.total(np.exp(5 * ridge.clip(-5, 5)))) / 5,
            "mean_ridge": passages.total(ridge) / passages.counts,
            "odds": passages.highest(best_term(texts.parts.words, self.terms[0])),
            "near_word": passages.highest(best_term(texts.parts.words, self.terms[1])),
        }
        return {prefix + name: values for name, values in columns.items()}, ridge
