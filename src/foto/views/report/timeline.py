"""A report's time: the period that it is of, and the periods that it compares."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foto.analysis.result import Result
from foto.analysis.selection import narrowed, values_of
from foto.errors import InputError
from foto.findings.columns import Columns
from foto.findings.differences import Finding
from foto.findings.grouping import PERIODS, Grouping, group_rows, new_against_earlier
from foto.table.conditions import Condition
from foto.table.values import Values

_LENGTHS = {r"\d{4}-\d\d?": "month", r"(?i)\d{4}-?Q\d": "quarter", r"\d{4}-\d\d?-\d\d?": "day"}


@dataclass(frozen=True)
class Timeline:
    current: Result
    history: Result
    """With the texts before the report's period too."""
    columns: Columns
    grouping: Grouping | None
    dates: Values | None
    notes: Sequence[str]

    @property
    def span(self) -> str:
        """The first and the last day of the report's texts."""
        if self.dates is None or not len(
            days := self.dates.parsed.iloc[self.dates.codes[self.current.answered]].dropna()
        ):
            return ""
        return " to ".join(dict.fromkeys(f"{day.day} {day:%B %Y}" for day in (days.min(), days.max())))

    def concerns(self, finding: Finding) -> bool:
        """A run that was over before the report's period is no news."""
        assert self.grouping
        return finding.lasting or bool(np.isin(finding.groups, self.grouping.of_row[self.current.answered]).any())


def timeline(result: Result, by: Sequence[str], period: str | None, score: str | None) -> Timeline:
    """`period` is the length of the trend's periods, or the time that the report is of, such as 2025-09."""
    columns = Columns(result, score)
    dates = next((own for name in by if (own := values_of(result, name)).kind == "date"), None) or columns.date
    current = history = result
    if dates is None:
        if period:
            raise InputError(" ".join(columns.doubts) or "--period needs a column of dates. Name one with --by.")
        batches = new_against_earlier(result.answered, result.batches[-1]) if result.batches else None
        compared = batches if batches and len(set(batches.of_row[result.answered].tolist())) > 1 else None
        return Timeline(result, result, columns, compared, None, columns.doubts)
    if period and period not in PERIODS:
        if not re.match(r"\d{4}", period):
            raise InputError(
                f"--period takes {', '.join(PERIODS)}, or a time such as 2025-09 or 2025-Q3; not '{period}'."
            )
        within, until = Condition(dates.name, "=", (period,)), Condition(dates.name, "<=", (period,))
        current, history = (narrowed(result, own.holds(dates), f"where {own}") for own in (within, until))
        if not current.answered.any():
            raise InputError(f"There is no text where {within}.")
        columns = Columns(history, score)
        period = next((name for form, name in _LENGTHS.items() if re.fullmatch(form, period or "")), None)
    dated = dates.parsed.iloc[dates.codes[history.answered]].notna().any()
    grouping = group_rows(dates, history.answered, period) if dated else None
    return Timeline(current, history, columns, grouping if grouping and grouping.ordered > 1 else None, dates, [])
