"""The share of each aspect or topic in each group, with its interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from foto.analysis.result import Result
from foto.findings.accuracy import Z
from foto.findings.grouping import Grouping, crossed, everything
from foto.findings.series import Series, totals
from foto.table.weights import effective_size, respondents_weights

THIN = 30
"""A base under this effective size is marked as too small to go by, as is the custom in survey tables."""


@dataclass(frozen=True)
class Shares:
    """Arrays are series by groups, or of groups."""

    result: Result
    series: Sequence[Series]
    grouping: Grouping
    within: Sequence[Grouping] = ()
    """With these, a share is what it would be if all groups had the same mix of them."""

    @property
    def of(self) -> str:
        return "topic" if any(isinstance(own.key, int) for own in self.series) else "aspect"

    def _sums(self, weights: np.ndarray | None) -> np.ndarray:
        return np.bincount(self.grouping.of_row + 1, weights, len(self.grouping.groups) + 1)[1:]

    @cached_property
    def texts(self) -> np.ndarray:
        return self._sums(None)

    @cached_property
    def weight(self) -> np.ndarray:
        return self._sums(self.result.weights)

    @cached_property
    def together(self) -> np.ndarray:
        """For each row, the weight of its respondent's answers in its group."""
        return respondents_weights(self.result.corpus, self.result.weights, self.grouping.of_row)

    @cached_property
    def effective(self) -> np.ndarray:
        return effective_size(self.weight, self._sums(self.result.weights * self.together))

    @property
    def thin(self) -> np.ndarray:
        return self.effective < THIN - 1e-9

    @cached_property
    def matches(self) -> np.ndarray:
        return totals(self.series, self.grouping.of_row, len(self.texts))

    @cached_property
    def observed(self) -> np.ndarray:
        """The matches' weighted share."""
        return totals(self.series, self.grouping.of_row, len(self.texts), self.result.weights) / self.weight.clip(
            1e-300
        )

    @cached_property
    def _like_with_like(self) -> tuple[np.ndarray, np.ndarray]:
        """Shares and their effective bases, by least squares for match = stratum's level + group's effect."""
        if not self.within:
            return self.observed, self.effective
        strata, weights, count = crossed(self.within), self.result.weights, len(self.texts)
        cells = strata.clip(0) * count + self.grouping.of_row.clip(0)
        table = np.bincount(cells, weights, (strata.max() + 1) * count).reshape(-1, count)
        mix = table / table.sum(axis=1, keepdims=True).clip(1e-300)
        excess = self.observed * self.weight - totals(self.series, strata, len(table), weights) @ mix
        parts = self.weight / self.weight.sum()
        centring = np.eye(count) - parts
        information = np.diag(self.weight) - table.T @ mix
        # The small ridge leaves a group that shares no stratum with another at the mean, with an interval of all.
        inverse = centring @ np.linalg.inv(information + 1e-7 * np.diag(self.weight.clip(1e-9))) @ centring.T
        size = 1 / (inverse.diagonal() + 1 / self.weight.sum()) * self.effective / self.weight.clip(1e-300)
        return ((self.observed @ parts)[:, None] + excess @ inverse).clip(0, 1), size

    @cached_property
    def share(self) -> np.ndarray:
        return np.array([self._corrected(s, share) for s, share in enumerate(self._like_with_like[0])])

    def pooled(self, s: int, groups: np.ndarray) -> float:
        """The share in several groups together."""
        return float(self._corrected(s, np.average(self._like_with_like[0][s, groups], weights=self.weight[groups])))

    def _corrected(self, s: int, share: np.ndarray) -> np.ndarray:
        accuracy = self.series[s].accuracy
        return accuracy.corrected(share) if accuracy and accuracy.audited else share

    @cached_property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """Wilson's at 95% for the effective size, widened by what is known of the model's errors."""
        share, size = self._like_with_like
        centre = (share * size + Z**2 / 2) / (size + Z**2)
        half = Z * np.sqrt(size * share * (1 - share) + Z**2 / 4) / (size + Z**2)
        low, high = np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)
        for s, own in enumerate(self.series):
            if own.accuracy:
                low[s], high[s] = own.accuracy.interval(share[s], low[s], high[s])
        return low, high

    def table(self) -> pd.DataFrame:
        count, groups = self.matches.shape

        def each(values: list) -> np.ndarray:
            return np.repeat(values, groups)

        is_smaller = self.result.weight or self.result.corpus.questions
        adjusted = self.within or any(own.accuracy and own.accuracy.audited for own in self.series)
        return pd.DataFrame(
            {
                "group": np.tile(np.array(self.grouping.groups, object), count),
                self.of: each([own.key if self.of == "topic" else own.name for own in self.series]),
                **({"name": each([own.name for own in self.series])} if self.of == "topic" else {}),
                "texts": np.tile(self.texts, count),
                "matches": self.matches.ravel(),
                "share": self.share.ravel(),
                "low": self.interval[0].ravel(),
                "high": self.interval[1].ravel(),
                **({"period": self.grouping.period} if self.grouping.period else {}),
                "side": each([own.side for own in self.series]),
                **({"observed": self.observed.ravel()} if adjusted else {}),
                **({"effective": np.tile(self.effective, count)} if is_smaller else {}),
                "thin": np.tile(self.thin, count),
                "check": each([check_of(own) for own in self.series]),
            }
        )


def overall(result: Result, series: Sequence[Series]) -> Shares:
    """With all answers as one group."""
    return Shares(result, series, everything(result.answered))


def check_of(series: Series) -> str:
    return "unchecked" if series.accuracy is None else "audited" if series.accuracy.audited else "taught"
