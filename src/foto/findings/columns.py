"""What the table's other columns are: the date of a text, and the groups whose mix could mislead a comparison."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd

from foto.analysis.result import Result
from foto.errors import InputError
from foto.findings.grouping import Grouping, group_rows
from foto.labels import at_most
from foto.table.scores import is_scale
from foto.table.values import Values, read_values

MOST_MIXED, TEXTS_A_GROUP, TELLING_CELLS = 200, 5, 2000
LONGEST_YEARS = 15
"""Dates that spread over more years are of the writers' lives, not of their texts."""


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![a-z])(?:{pattern})(?![a-z])")


_PERSONAL = re.compile(
    r"(?i)birth|(?<![a-z])(d\W?o\W?b|b.?day|born|geb)(?![a-z])|geburt|geboorte|naissance|nacim|nasci|urodz|f[öø]d(else|sel)"
    r"|diagnos|onset|surgery|pregnan|death|deceased|marri|wedding|(?<![a-z])(hired?|join(ed|ing)?|left|died)(?![a-z])"
    r"|employ|terminat|admi(ssion|tted)|discharg|enrol|expir"
    r"|рожд|出生|生年|生日|생년"
)
_OPINION = _words("ratings?|scores?|stars?|nps|csat|ces|sentiment|satisf[a-z]*|recommend[a-z]*|label|thumbs|helpful")
_CALENDAR = _words("year|quarter|month|week|day|date|period|wave|batch")
_CODED = _words("id|code|shop|store|site|branch|region|team|group|segment|channel|type")


class Columns:
    """Each is read once, by itself, and only when it is needed."""

    def __init__(self, result: Result, score: str | None = None) -> None:
        self._result, self._skipped = result, (result.corpus.text_column, result.weight, score)
        self.doubts: list[str] = []
        """Why a column of dates could not be read."""

    def _cells(self) -> Iterator[pd.Series]:
        corpus = self._result.corpus
        return (corpus.column(name) for name in corpus.header if name not in self._skipped)

    @cached_property
    def date(self) -> Values | None:
        """When the texts were written. Of several columns the first, unless another's dates are years younger."""
        found = []
        for cells in self._cells():
            if _PERSONAL.search(_spaced(str(cells.name))):
                continue
            try:
                if self._could_be_dates(cells) and (values := self._read(cells)).kind == "date":
                    early, late = values.parsed.iloc[values.codes].quantile([0.05, 0.95])
                    found += [(early, values)] * (late.year - early.year <= LONGEST_YEARS)
            except InputError as error:
                self.doubts += [str(error)] * ("dates" in str(error))
        latest = max((early for early, _ in found), default=None)
        return next((values for early, values in found if (latest - early).days < 365), None)

    @cached_property
    def groups(self) -> list[Grouping]:
        """Without scores and other opinions: those follow from what people write, and so cannot explain it."""
        answered, found = self._result.answered, []
        for cells in self._cells():
            if 1 < cells[answered].nunique(dropna=False) <= min(MOST_MIXED, answered.sum() / TEXTS_A_GROUP):
                with suppress(InputError):
                    if (values := self._read(cells)).kind != "date" and not _is_opinion(values):
                        found.append(group_rows(values, answered, as_codes=True))
        return found

    @cached_property
    def periods(self) -> list[Grouping]:
        """The dates as one more column of groups, if there are any."""
        with suppress(InputError):
            return [group_rows(self.date, self._result.answered)] if self.date else []
        return []

    def _read(self, cells: pd.Series) -> Values:
        return read_values(cells, self._result.corpus.spelling)

    def _could_be_dates(self, cells: pd.Series) -> bool:
        """By some of the cells, since a million ids take long to try."""
        try:
            return (
                len(cells) <= TELLING_CELLS
                or self._read(cells.iloc[at_most(np.arange(len(cells)), TELLING_CELLS)]).kind == "date"
            )
        except InputError:
            return True


def tells_time(grouping: Grouping) -> bool:
    return bool(grouping.period or _CALENDAR.search(_spaced(grouping.column)))


def _is_opinion(values: Values) -> bool:
    if _OPINION.search(name := _spaced(values.name)) or is_scale(values):
        return True
    numbers = values.parsed.dropna()
    return (
        values.kind == "number" and numbers.nunique() > 3 and numbers.between(0, 10).all() and not _CODED.search(name)
    )


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
