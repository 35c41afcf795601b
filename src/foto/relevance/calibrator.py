"""From scores that need no labels to log-odds: a logistic model with one small hidden layer.

It was trained on thousands of aspects of other corpora. training/README.md says which.
"""

import json
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from foto.records import Record
from foto.relevance.keywords import Columns, Statistics

WEIGHTS = Path(__file__).with_name("calibrator.json")
REACH = 5
"""In standard deviations. A corpus unlike any in training is read as the nearest that was."""


class Calibrator(Record, frozen=True):
    names: list[str]
    mean: np.ndarray
    scale: np.ndarray
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    linear: np.ndarray
    bias: np.ndarray

    def log_odds(self, columns: Columns, statistics: Statistics) -> np.ndarray:
        """The statistics are the same for all texts, so they only shift the biases."""
        varies = np.array([name in columns for name in self.names])
        first = np.column_stack([self.hidden, self.linear])
        fixed = self._standardised(statistics, ~varies) @ first[~varies] + np.r_[self.hidden_bias, self.bias]
        sums = first[varies].T @ self._standardised(columns, varies).T
        sums += fixed[:, None]
        return self.output @ np.tanh(sums[:-1], out=sums[:-1]) + sums[-1]

    def _standardised(self, known: dict, chosen: np.ndarray) -> np.ndarray:
        inputs = as_inputs(known, list(compress(self.names, chosen)))
        inputs -= self.mean[chosen]
        inputs /= self.scale[chosen]
        return inputs.clip(-REACH, REACH, out=inputs)


def as_inputs(known: dict, names: list[str]) -> np.ndarray:
    return np.array(np.broadcast_arrays(*(known[name] for name in names)), np.float32).T


@cache
def shipped(stage: str) -> Calibrator:
    """That of the "seeds" or of the "answer". A scorer keeps its own, so that new weights change no saved analysis."""
    stored = json.loads(WEIGHTS.read_bytes())[stage]
    return Calibrator(stored.pop("names"), **{name: np.array(values, np.float32) for name, values in stored.items()})
