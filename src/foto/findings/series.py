"""What is counted: the texts of each aspect, of one side of it, or of each topic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foto.analysis.result import MODEL_NAMES, Result
from foto.aspects.definition import SENTIMENTS
from foto.errors import InputError, unknown
from foto.findings.accuracy import Accuracy, accuracy_of

SIDES = {"all": "{}", "negative": "Complaints about {}", "positive": "Praise for {}"}


@dataclass(frozen=True)
class Series:
    key: str | int
    """An aspect's name, or a topic's id."""
    name: str
    side: str
    rows: np.ndarray
    accuracy: Accuracy | None = None

    @property
    def subject(self) -> str:
        return SIDES[self.side].format(self.name if isinstance(self.key, str) else f"“{self.name}”")


def sides_of(result: Result) -> list[str]:
    return ["all"] if result.sentiments is None else list(SIDES)


def rows_of(result: Result, s: int, side: str = "all") -> np.ndarray:
    rows = np.flatnonzero(result.matches[:, s] & result.answered)
    if side == "all" or result.sentiments is None:
        return rows
    return rows[result.sentiments[rows, s] == SENTIMENTS.index(side)]


def series_of(result: Result, of: str = "aspects", side: str = "all") -> list[Series]:
    """A topic's side is that of its texts as a whole."""
    if of not in ("aspects", "topics"):
        raise unknown("thing to count", of, ["aspects", "topics"])
    if side not in SIDES:
        raise unknown("side", side, SIDES)
    if side not in sides_of(result):
        remedy = (
            "foto focus adds them"
            if result.model == "focus"
            else f"{MODEL_NAMES[result.model]} reads none; use FocusMap"
        )
        raise InputError(f"This analysis has no sentiments. {remedy}.")
    if of == "topics":
        counted = result.answered if side == "all" else result.answered & (result.overall == SENTIMENTS.index(side))
        own = np.where(counted, result.topic_index, -1)
        return [Series(t.id, t.name, side, np.flatnonzero(own == z)) for z, t in enumerate(result.topics)]
    if not result.aspects:
        raise InputError("This analysis has no aspect. Add one with foto focus, or ask for --of topics.")
    return [
        Series(aspect.name, aspect.name, side, rows_of(result, s, side), accuracy_of(result.whole, s, side))
        for s, aspect in enumerate(result.aspects)
    ]


def totals(series: Sequence[Series], labels: np.ndarray, count: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Series by labels. A row labelled -1 counts nowhere."""
    sums = [
        np.bincount(labels[own.rows] + 1, None if weights is None else weights[own.rows], count + 1) for own in series
    ]
    return np.array(sums).reshape(len(series), count + 1)[:, 1:]
