"""Spares most rows of a large corpus the full scoring: those that are plainly about something else.

A text's log-odds are nearly a linear function of two cheap things, its rough score and its neighbours' relevance. That
line is fitted on the sample, where all is known. A text that it puts far below the cut-off keeps this estimate.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from foto.focusmap import tuning
from foto.records import Record
from foto.vectors.neighbours import as_graph

FAINTEST = 1e-7


class Screen(Record, frozen=True):
    relevance: np.ndarray
    """Of the sample's texts."""
    coefficients: np.ndarray
    margin: float
    """In log-odds, more than any estimate is too low by."""
    near_examples: np.ndarray
    """The sample's texts beside a positive example. What that teaches may be too local to show in the sample."""

    @classmethod
    def of(
        cls,
        relevance: np.ndarray,
        rough: np.ndarray,
        graph: sparse.csr_array,
        undecided: np.ndarray,
        near_examples: np.ndarray,
    ) -> "Screen | None":
        """From the sample. `undecided` marks its texts that hold no keyword."""
        relevance = relevance.astype(np.float32).clip(FAINTEST, 1 - FAINTEST)
        inputs, log_odds = _inputs(rough, graph @ relevance)[undecided], logit(relevance[undecided])
        if len(log_odds) < tuning.FEWEST_SCREENED:
            return None
        coefficients = np.linalg.lstsq(inputs, log_odds)[0]
        deviation = float((log_odds - inputs @ coefficients).std())
        return cls(
            relevance, coefficients, max(tuning.SCREEN_DEVIATIONS * deviation, tuning.LEAST_MARGIN), near_examples
        )

    def sift(self, rough: np.ndarray, neighbours: np.ndarray, cutoff: float) -> tuple[np.ndarray, np.ndarray]:
        """Each text's estimated relevance, and whether it may match."""
        log_odds = _inputs(rough, as_graph(neighbours, len(self.relevance)) @ self.relevance) @ self.coefficients
        possible = log_odds > logit(min(cutoff, 0.5)) - self.margin
        if len(self.near_examples):
            possible |= np.isin(neighbours, self.near_examples, kind="table").any(axis=1)
        return expit(log_odds), possible


def _inputs(rough: np.ndarray, nearby: np.ndarray) -> np.ndarray:
    return np.column_stack([rough, np.log(nearby), np.ones(len(rough))])
