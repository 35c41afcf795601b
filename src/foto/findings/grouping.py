"""Divides the rows by a column: into periods, ranges of numbers, or its values."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from foto.errors import InputError, unknown
from foto.table.scales import favour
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
    """-1 for a row outside the base."""
    notice: str | None = None
    is_time: bool = False

    @property
    def unit(self) -> str:
        return f"{self.period} of {self.column}" if self.period else self.column


def group_rows(values: Values, rows: np.ndarray, period: str | None = None, as_codes: bool = False) -> Grouping:
    """Only `rows` count. `period` is by default the shortest that gives neither too many nor too thin periods.

    With `as_codes`, numbers are never joined into ranges.
    """
    if period is not None and period not in PERIODS:
        raise unknown("period", period, PERIODS)
    if period and values.kind != "date":
        raise InputError(f"A period needs dates, and the column '{values.name}' holds none, or too few.")
    present = np.bincount(values.codes[rows], minlength=len(values.levels)) > 0
    known = values.parsed[present].dropna()
    if values.kind == "date" and not len(known):
        raise InputError(f"None of these texts has a date in '{values.name}'.")
    if values.kind == "date":
        period = period or _sensible_period(values.parsed.iloc[values.codes[rows]].dropna())
        index, groups, labels = _periods(known, period)
    elif values.kind == "number" and known.nunique() > MOST_NUMBERS and not as_codes:
        index, labels = _ranges(known, values.parsed.to_numpy()[values.codes[rows]])
        groups = labels
    else:
        index, distinct = pd.factorize(_in_order(known) if values.kind == "category" else known, sort=True)
        groups = labels = values.levels[known.index].groupby(index).first().tolist()
        if len(distinct) > MOST_GROUPS:
            raise InputError(f"The column '{values.name}' has {len(distinct):,} values; the limit is {MOST_GROUPS:,}.")
    of_level, ordered = np.where(present, len(groups), -1), len(groups) * (values.kind != "category")
    of_level[known.index] = index
    if len(known) < present.sum():
        name = "(no date)" if period else "(blank)"
        name += "*" * (name in labels)
        groups, labels = [*groups, name], [*labels, name]
    of_row = np.where(rows, of_level[values.codes], -1)
    return Grouping(values.name, period, ordered, groups, labels, of_level, of_row, _notice(values, rows), bool(period))


def everything(rows: np.ndarray) -> Grouping:
    return Grouping("Total", None, 0, ["Total"], ["Total"], np.zeros(1, int), np.where(rows, 0, -1))


def new_against_earlier(rows: np.ndarray, first_new: int) -> Grouping:
    labels, of_row = ["earlier texts", "new texts"], np.where(rows, np.arange(len(rows)) >= first_new, -1)
    return Grouping("batch", None, 2, labels, labels, np.arange(2), of_row, is_time=True)


def crossed(groupings: Sequence[Grouping]) -> np.ndarray:
    """Each row's combination of groups; -1 outside the base."""
    rows = groupings[0].of_row >= 0
    strata = np.where(rows, 0, -1)
    for grouping in groupings:
        strata[rows] = pd.factorize(strata[rows] * len(grouping.groups) + grouping.of_row[rows])[0]
    if strata.max() >= MOST_GROUPS:
        raise InputError(f"--within makes {strata.max() + 1:,} combinations of values; the limit is {MOST_GROUPS:,}.")
    return strata


def _in_order(known: pd.Series) -> pd.Series:
    """Keys that sort the labels of a scale from worst to best, and any others by the alphabet."""
    favours = known.map(favour) if len(known) <= MOST_NUMBERS else known[:0]
    if favours.nunique() < 3:
        return known
    return favours.astype(float).fillna(np.inf).rank(method="first")


def _sensible_period(dates: pd.Series) -> str:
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


def _notice(values: Values, base: np.ndarray) -> str | None:
    if values.respelt:
        (other, usual), more = values.respelt[0], len(values.respelt) - 1
        others = f" The same goes for {counted(more, 'more spelling')}." * bool(more)
        return f"In '{values.name}', '{other}' counts as '{usual}': they differ only in case or spaces.{others}"
    if not len(rows := values.unread[base[values.unread]]):
        return None
    return (
        f"{counted(len(rows), 'cell')} in '{values.name}' cannot be read as a {values.kind} and count as missing, "
        f"such as '{values.levels[values.codes[rows[0]]]}' in row {rows[0]}."
    )
