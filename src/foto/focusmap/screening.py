"""Spares most rows of a large corpus the full scoring: those that are plainly about something else.

A text's log-odds are nearly a linear function of two cheap things, its rough score and its neighbours' relevance. That
line is fitted on the sample, where all is known. A text that it puts far below the cut-off keeps this estimate.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from foto.focusmap import tuning
from foto.focusmap.reference import Batch
from foto.records import Record
from foto.relevance.keywords import Hits
from foto.relevance.protocol import Labels
from foto.vectors.neighbours import as_graph

FAINTEST = 1e-7


class Screen(Record, frozen=True):
    relevance: np.ndarray
    """Of the sample's texts."""
    coefficients: np.ndarray
    margin: float
    """In log-odds, how much too low an estimate may be."""
    keywords: Sequence[str] = ()
    near_examples: Sequence[int] = ()
    """The sample's texts beside a positive example. What that teaches may be too local to show in the sample."""

    @classmethod
    def of(cls, relevance: np.ndarray, rough: np.ndarray, graph: sparse.csr_array, labels: Labels) -> "Screen | None":
        """From the sample's texts that the user's own words leave open."""
        if (undecided := (labels.keyword < 0) & (labels.judged == 0)).sum() < tuning.FEWEST_SCREENED:
            return None
        relevance = relevance.astype(np.float32).clip(FAINTEST, 1 - FAINTEST)
        inputs, log_odds = _inputs(rough, graph @ relevance)[undecided], logit(relevance[undecided])
        coefficients = np.linalg.lstsq(inputs, log_odds)[0]
        deviation = float((log_odds - inputs @ coefficients).std())
        return cls(relevance, coefficients, max(tuning.SCREEN_DEVIATIONS * deviation, tuning.LEAST_MARGIN))

    def sift(self, batch: Batch, rough: np.ndarray, cutoff: float) -> tuple[np.ndarray, np.ndarray]:
        """Each text's estimated relevance, and whether it may match."""
        log_odds = _inputs(rough, as_graph(batch.neighbours, len(self.relevance)) @ self.relevance) @ self.coefficients
        possible = log_odds > logit(min(cutoff, 0.5)) - self.margin
        possible[batch.encoded.passages.owners[Hits.of(self.keywords, [], batch.index).scattered]] = True
        if self.near_examples:
            possible |= np.isin(batch.neighbours, self.near_examples, kind="table").any(axis=1)
        return expit(log_odds), possible


def _inputs(rough: np.ndarray, nearby: np.ndarray) -> np.ndarray:
    return np.column_stack([rough, np.log(nearby), np.ones(len(rough))])
