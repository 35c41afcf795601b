"""Divides the rows by a column: into periods, ranges of numbers, or its values."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from foto.errors import InputError, unknown
from foto.table.values import Values
from foto.text import counted

PERIODS = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
_LABELS = {"hour": "%d %b %H:00", "day": "%d %b %Y", "week": "%d %b %Y", "month": "%b %Y", "quarter": "Q%q %Y"}
USUAL_PERIODS, FEWEST_PERIODS, TEXTS_A_PERIOD = 30, 3, 25
MOST_GROUPS, MOST_NUMBERS, RANGES = 2000, 24, 8


@dataclass(frozen=True)
class Grouping:
    column: str
    period: str | None
    ordered: int
    """How many groups, from the first, lie on a scale. None do for categories."""
    groups: list[Any]
    """A period's first day, or a value. The rows that have none come last, as a group of their own."""
    labels: list[str]
    of_level: np.ndarray
    of_row: np.ndarray
    notice: str | None

    @property
    def unit(self) -> str:
        return f"{self.period} of {self.column}" if self.period else self.column


def group_rows(values: Values, period: str | None = None) -> Grouping:
    """`period` is for dates, and by default the shortest that gives neither too many nor too thin periods."""
    if period is not None and period not in PERIODS:
        raise unknown("period", period, PERIODS)
    if period and values.kind != "date":
        raise InputError(f"A period needs dates, and the column '{values.name}' holds none, or too few.")
    known = values.parsed.dropna()
    if values.kind == "date":
        period = period or _sensible_period(values)
        index, groups, labels = _periods(known, period)
    elif values.kind == "number" and known.nunique() > MOST_NUMBERS:
        index, labels = _ranges(known, values.parsed.to_numpy()[values.codes])
        groups = labels
    else:
        index, distinct = pd.factorize(known, sort=True)
        groups = labels = values.levels[known.index].groupby(index).first().tolist()
        if len(distinct) > MOST_GROUPS:
            raise InputError(f"The column '{values.name}' has {len(distinct):,} values; the limit is {MOST_GROUPS:,}.")
    of_level, ordered = np.full(len(values.levels), len(groups)), len(groups) * (values.kind != "category")
    of_level[known.index] = index
    if len(known) < len(values.levels):
        name = "(no date)" if period else "(blank)"
        name += "*" * (name in labels)
        groups, labels = [*groups, name], [*labels, name]
    return Grouping(values.name, period, ordered, groups, labels, of_level, of_level[values.codes], _notice(values))


def _sensible_period(values: Values) -> str:
    dates = values.parsed.iloc[values.codes].dropna()
    # A few mistyped years must not decide it.
    first, last = dates.quantile([0.01, 0.99], interpolation="nearest")
    distinct = dates.drop_duplicates()
    # Dates that are all a month's first day were months to begin with.
    coarse = [
        i for i, code in enumerate(PERIODS.values()) if (distinct.dt.to_period(code).dt.start_time == distinct).all()
    ]
    names = list(PERIODS)[max(coarse if len(distinct) > 1 else [1], default=0) :]
    counts = [last.to_period(PERIODS[name]).ordinal - first.to_period(PERIODS[name]).ordinal + 1 for name in names]
    for name, (count, coarser) in zip(names, pairwise(counts), strict=False):
        # Thin periods are better than only one or two.
        if count <= USUAL_PERIODS and (count <= len(dates) / TEXTS_A_PERIOD or coarser < FEWEST_PERIODS):
            return name
    return "year"


def _periods(dates: pd.Series, period: str) -> tuple[np.ndarray, list[str], list[str]]:
    """The periods that hold a text."""
    index, periods = pd.factorize(dates.dt.to_period(PERIODS[period]), sort=True)
    if len(periods) > MOST_GROUPS:
        raise InputError(
            f"That makes {counted(len(periods), period)}; the limit is {MOST_GROUPS:,}. Choose longer ones."
        )
    starts = periods.start_time
    labels = (starts if period == "week" else periods).strftime(_LABELS.get(period, "%Y"))
    firsts = starts.strftime("%Y-%m-%d %H:00" if period == "hour" else "%Y-%m-%d")
    return index, firsts.tolist(), [label.removeprefix("0") for label in labels]


def _ranges(numbers: pd.Series, of_rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Ranges of about equally many rows, named by their lowest and highest value."""
    edges = np.unique(np.nanquantile(of_rows, np.arange(1, RANGES) / RANGES, method="lower"))
    index = np.unique(np.searchsorted(edges, numbers), return_inverse=True)[1]
    bounds = numbers.groupby(index).agg(["min", "max"]).to_numpy()
    return index, [f"{low:.10g}" if low == high else f"{low:.10g} to {high:.10g}" for low, high in bounds]


def _notice(values: Values) -> str | None:
    if not len(rows := values.unread):
        return None
    return (
        f"{counted(len(rows), 'cell')} in '{values.name}' cannot be read as a {values.kind} and count as missing, "
        f"such as '{values.levels[values.codes[rows[0]]]}' in row {rows[0]}."
    )
