"""Reads a column's cells as dates or numbers, in their usual spellings. An ambiguous column is never guessed."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from foto.errors import InputError, unknown

MOSTLY = 0.8
"""A column is of a kind if this share of its cells can be read as such. The others count as missing."""
MISSING = r"(?i)|n/?a|#n/a|nan|nat|null|none|unknown|[-–—?.]+"

_MONTHS = {
    "Jan": "jan|jän|ene|gen",
    "Feb": "feb|f[eé]v",
    "Mar": "mar|mär|mrz|maa|mrt",
    "Apr": "apr|avr|abr",
    "May": "may|mai|mag|mei",
    "Jun": "jun|juin|giu",
    "Jul": "jul|juil|lug",
    "Aug": "aug|ao[uû]|ago",
    "Sep": "sep|set",
    "Oct": "oct|okt|ott|out",
    "Nov": "nov",
    "Dec": "dec|déc|dez|dic",
}
# 1.2.10 is a version: with points and a short year, a date has two digits in each part.
_DAY_AND_MONTH = r"^(?!(?:\d\.\d\d?|\d\d\.\d)\.\d\d$)(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d{4}|\d{2})\b,?(.*)$"
_YEAR_FIRST = r"^((?:1[89]|20)\d\d)(?:[./-]|年) ?(\d{1,2})(?:(?:[./-]|月) ?(\d{1,2})日?|月)?(?=$|[T ,])"
_ZONE = (
    r"(?i)(\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?) ?(?:Z|(?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?|(?![ap]m)[A-Z]{3,4})\b"
)
_DAY_NAME, _TIME_NAME = r"(?i)date|datum|timestamp|created|updated|_at$", r"(?i)date|datum|time|created|updated|_at$"
_COUNTED_TIMES = [
    (_DAY_NAME, 2e4, 6e4, "D", "1899-12-30"),
    (_TIME_NAME, 3e8, 3e9, "s", "unix"),
    (_TIME_NAME, 3e11, 3e12, "ms", "unix"),
]
"""Excel's serial days and Unix time, each with the column names and the range that it plausibly has."""
ORDERS = "day-first", "month-first", "year-first"
_WITH_POINT = r"[+-]?(?:\d+|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.\d*)?(?:[eE][+-]?\d+)?"
_WITH_COMMA = r"[+-]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)?(?:,\d*)?(?:[eE][+-]?\d+)?"


@dataclass(frozen=True)
class Spelling:
    """The user's word on what a column cannot show by itself."""

    dates: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.dates not in (None, *ORDERS):
            raise unknown("order of dates", self.dates, ORDERS)
        if self.decimal not in (None, "point", "comma"):
            raise unknown("decimal mark", self.decimal, ["point", "comma"])


@dataclass(frozen=True)
class Values:
    """A column by its distinct cells."""

    name: str
    kind: Literal["date", "number", "category"]
    codes: np.ndarray
    """Each row's level."""
    levels: pd.Series
    """The distinct cells as text, without spaces around them. A missing cell is empty."""
    parsed: pd.Series
    """Each level as a date or a number, missing where it is none; for a category, as text."""

    @property
    def unread(self) -> np.ndarray:
        """The rows that hold something, but nothing of the column's kind."""
        return np.flatnonzero((self.parsed.isna() & ~self.levels.str.fullmatch(MISSING)).to_numpy()[self.codes])


def as_categories(cells: pd.Series) -> Values:
    codes, distinct = pd.factorize(cells.astype("str").str.strip().fillna("").str.normalize("NFC"))
    levels = pd.Series(distinct, dtype="str")
    return Values(str(cells.name), "category", codes, levels, levels.where(levels != ""))


def read_numbers(cells: pd.Series, spelling: Spelling) -> Values:
    plain = as_categories(cells.astype(float) if pd.api.types.is_bool_dtype(cells) else cells)
    decimal = "point" if pd.api.types.is_numeric_dtype(cells) else spelling.decimal
    return replace(plain, kind="number", parsed=_numbers(plain.levels, plain.name, decimal))


def read_values(cells: pd.Series, spelling: Spelling) -> Values:
    plain = as_categories(cells)
    present = ~plain.levels.str.fullmatch(MISSING)
    levels, counts = plain.levels[present], np.bincount(plain.codes, minlength=len(present))[present]

    def covers(readable: pd.Series) -> bool:
        return bool(counts[readable.to_numpy()].sum() >= max(MOSTLY * counts.sum(), 1))

    if not covers(levels.str.contains(r"\d") & (levels.str.len() < 90)) or _are_labels(levels, plain.name):
        return plain
    if covers((dates := _dates(levels, plain.name, spelling.dates)).notna()):
        return replace(plain, kind="date", parsed=dates.reindex(plain.levels.index))
    # A leading zero marks a code, such as a postcode or "007".
    if levels.str.match(r"0\d+$").any() or not covers(
        (numbers := read_numbers(cells, spelling)).parsed[present].notna()
    ):
        return plain
    for names, low, high, unit, origin in _COUNTED_TIMES:
        if re.search(names, plain.name) and numbers.parsed.dropna().between(low, high).all():
            return replace(
                plain, kind="date", parsed=pd.to_datetime(numbers.parsed, unit=unit, origin=origin).dt.round("s")
            )
    return numbers


def _are_labels(levels: pd.Series, name: str) -> bool:
    """Versions, where 1.10 is not 1.1; and school years such as 2009-10."""
    years = levels.str.extract(r"^\d\d(\d\d)[/-](\d\d)$").astype(float)
    return bool(re.search(r"(?i)version", name) or (len(levels) > 1 and ((years[0] + 1) % 100 == years[1]).all()))


def _dates(levels: pd.Series, name: str, order: str | None) -> pd.Series:
    """The clock time as it is written, whatever its zone: a text belongs to the day that its writer saw."""
    written = levels.astype(object).str.replace(r" \(.*\)$", "", regex=True).str.replace(_ZONE, r"\1", regex=True)
    written = written.str.replace(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", regex=True)
    written = written.str.replace(r"^(\d{1,2})[./]((?:19|20)\d\d)$", r"\2-\1", regex=True)
    written = _in_iso_order(written, name, order)
    numeric = written.str.match(_YEAR_FIRST)
    iso = written[numeric].str.replace(_YEAR_FIRST, lambda m: f"{m[1]}-{m[2]:0>2}-{m[3] or 1:0>2}", regex=True)
    dates = pd.to_datetime(iso, errors="coerce", format="ISO8601", utc=True).reindex(levels.index)

    # Left to the slow parser: times with AM or PM, and the names of months. Without a year it would invent one.
    has_year = written.str.contains(r"\d{4}|\d\d?[ /-][^\W\d]+\.?[ /-]\d\d\b|^\w{3}-\d\d$|\d,? \d\d$")
    worded = written[~numeric & has_year & written.str.contains(r"[^\W\d]{3}")]
    worded = worded.str.replace(r"(?i)(?<=\d)(?:\.(?= )|er\b)| de\b", "", regex=True)
    worded = worded.str.replace(r"^[^\W\d]+[.,]* (?=\d\d? [^\W\d]{3})", "", regex=True)  # a weekday
    for month, starts in _MONTHS.items():
        worded = worded.str.replace(rf"(?i)\b(?:{starts})[^\W\d]*\.?", month, regex=True)
    worded = worded[worded.str.contains("|".join(_MONTHS))].str.replace(r"^(\w{3})-(\d\d)$", r"\1 20\2", regex=True)
    real_day = pd.to_datetime(iso.str[:10], errors="coerce", format="ISO8601").notna()
    rest = pd.concat([iso[dates[iso.index].isna() & real_day], worded])
    slow = pd.to_datetime(rest, errors="coerce", format="mixed", dayfirst=False, utc=True)
    dates = dates.astype("datetime64[us, UTC]").fillna(slow.astype("datetime64[us, UTC]")).dt.tz_localize(None)
    return dates.where(dates.dt.year.between(1800, 2199))


def _in_iso_order(written: pd.Series, name: str, order: str | None) -> pd.Series:
    parts = written.str.extract(_DAY_AND_MONTH).dropna()
    if not len(parts):
        return written
    first, second, year = (parts[i].astype(int) for i in range(3))
    # A short year could stand at either end. Of day and year, the year has the fewer values.
    could_lead = year.between(1, 31).all() and second.between(1, 12).all() and (parts[0].str.len() == 2).all()
    if order is None and could_lead and first.nunique() < year.nunique():
        raise InputError(
            f"In the dates of the column '{name}', such as '{written[parts.index[0]]}', the year could come first. "
            "Give their order with --dates year-first, day-first or month-first (in Python, dates=)."
        )
    if order == "year-first":
        first, year, order = year, first, "day-first"
    day_first, month_first = parts.index[(first > 12) & (second <= 12)], parts.index[(second > 12) & (first <= 12)]
    if order is None and len(day_first) and len(month_first):
        raise InputError(
            f"The column '{name}' holds dates in two orders: '{written[day_first[0]]}' and "
            f"'{written[month_first[0]]}'. Write them all in one, such as 2024-03-31."
        )
    doubtful = parts.index[(first != second) & first.between(1, 12) & second.between(1, 12)]
    if order is None and not len(day_first) and not len(month_first) and len(doubtful):
        raise InputError(
            f"The dates in the column '{name}', such as '{written[doubtful[0]]}', could be day-first or month-first. "
            "Say which with --dates day-first or --dates month-first (in Python, dates=)."
        )
    day, month = (first, second) if order == "day-first" or (order is None and len(day_first)) else (second, first)
    year += np.select([year < 69, year < 100], [2000, 1900], 0)
    iso = year.astype(str) + "-" + month.astype(str) + "-" + day.astype(str) + parts[3].astype(str)
    return iso.astype(object).reindex(written.index).fillna(written)


def _numbers(levels: pd.Series, name: str, decimal: str | None) -> pd.Series:
    bare = levels.astype(object).str.replace(r"[\s'’€$£¥%]|\b(?:EUR|USD|GBP|CHF)\b", "", regex=True)
    bare = bare.str.replace("−", "-").str.replace(r"^\((.+)\)$|^([^-]+)-$", r"-\1\2", regex=True)
    point = bare.where(bare.str.fullmatch(_WITH_POINT)).str.replace(",", "")
    comma = bare.where(bare.str.fullmatch(_WITH_COMMA)).str.replace(".", "").str.replace(",", ".")
    point, comma = (pd.to_numeric(cells, errors="coerce").astype(float) for cells in (point, comma))
    point, comma = point.where(np.isfinite(point)), comma.where(np.isfinite(comma))
    doubtful = bare.index[(point != comma) & point.notna() & comma.notna()]
    if (
        decimal is None
        and len(doubtful)
        and (point.isna() & comma.notna()).any() == (comma.isna() & point.notna()).any()
    ):
        raise InputError(
            f"In the column '{name}', the mark in '{levels[doubtful[0]]}' could stand for decimals or for thousands. "
            "Say which with --decimal point or --decimal comma (in Python, decimal=)."
        )
    if decimal is None:
        return point.fillna(comma) if point.count() >= comma.count() else comma.fillna(point)
    return point if decimal == "point" else comma
