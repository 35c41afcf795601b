"""Chooses rows by their cells: COLUMN=VALUE, and its kin."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from foto.errors import InputError, unknown
from foto.table.header import plain_name
from foto.table.values import Values

WORDS = {"!=": "is not", ">=": "is at least", "<=": "is at most", "=": "is", ">": "is above", "<": "is below"}
_SIGN = re.compile("|".join(WORDS))


@dataclass(frozen=True)
class Condition:
    column: str
    sign: str
    values: tuple[str, ...]
    """Any of them will do."""

    def __str__(self) -> str:
        return (
            f"{self.column} {WORDS[self.sign]} {' or '.join(v.replace('..', ' to ') or 'blank' for v in self.values)}"
        )

    def holds(self, column: Values) -> np.ndarray:
        levels = np.logical_or.reduce([self._levels(column, value) for value in self.values])
        return (~levels if self.sign == "!=" else levels)[column.codes]

    def _levels(self, column: Values, value: str) -> np.ndarray:
        if self.sign not in ("=", "!="):
            (low, high), parsed = _span(column, value), column.parsed
            return np.asarray(
                {">=": parsed >= low, ">": parsed > high, "<=": parsed <= high, "<": parsed < low}[self.sign]
            )
        same = np.asarray(column.levels.map(plain_name) == plain_name(value))
        if not same.any() and "," in value:
            return np.logical_or.reduce([self._levels(column, part.strip()) for part in value.split(",")])
        if value and column.kind != "category":
            try:
                return same | np.asarray(column.parsed.between(*_span(column, value)))
            except InputError:
                if not same.any():
                    raise
        if value and not same.any():
            raise unknown(f"value of '{column.name}' that is", value, column.levels[column.levels != ""][:1000])
        return same


def _span(column: Values, value: str) -> tuple[Any, Any]:
    """The lowest and the highest that the value stands for: 2025-03 is a whole month, and 1..3 a range."""
    if column.kind == "category":
        raise InputError(f"The column '{column.name}' holds neither numbers nor dates, so it takes only = and !=.")
    if ".." in value:
        first, last = value.split("..", 1)
        return _span(column, first.strip())[0], _span(column, last.strip())[1]
    try:
        if column.kind == "number":
            return (number := float(value.replace(",", "."))), number
        if re.match(r"\d{4}($|-|Q)", value, re.IGNORECASE):
            return (period := pd.Period(value)).start_time, period.end_time
    except ValueError:
        pass
    wanted = "a number" if column.kind == "number" else "a date such as 2025, 2025-Q1, 2025-03 or 2025-03-31"
    raise InputError(f"The column '{column.name}' needs {wanted}, not '{value}'.")


def as_conditions(where: Any, columns: Collection[str]) -> list[Condition]:
    """From "COLUMN=VALUE", a list of those, or a mapping. Two values asked of one column mean either."""
    if isinstance(where, Mapping):
        given = [
            (str(column), "=", "" if value is None else str(value))
            for column, own in where.items()
            for value in (own if pd.api.types.is_list_like(own) else [own])
        ]
    else:
        given = [_parsed(typed, columns) for typed in ([where] if isinstance(where, str) else where or [])]
    values: dict[tuple[str, str, str], list[str]] = {}
    for column, sign, value in given:
        values.setdefault((column, sign, value * (sign != "=")), []).append(value)
    return [Condition(column, sign, tuple(own)) for (column, sign, _), own in values.items()]


def _parsed(typed: str, columns: Collection[str]) -> tuple[str, str, str]:
    """A column's name may itself hold a sign."""
    splits = [(typed[: at.start()].strip(), at[0], typed[at.end() :].strip()) for at in _SIGN.finditer(typed)]
    if not splits:
        raise InputError(f"--where takes COLUMN=VALUE, or one of != < <= > >= in the place of =, not '{typed}'.")
    return next((split for split in splits if split[0] in columns), splits[0])
