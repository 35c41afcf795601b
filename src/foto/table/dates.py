"""Reads dates in their usual spellings, and asks where their order is in doubt."""

import numpy as np
import pandas as pd

from foto.errors import InputError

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
_ISO = r"(?:1[89]|20)\d\d-\d\d-\d\d(?:[T ](?:[01]\d|2[0-3])(?::[0-5]\d){1,2}(?:\.\d{1,6})?(?:Z|[+-]\d\d:\d\d)?)?"
_ZONE = (
    r"(?i)(\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m\b)?) ?(?:Z|(?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?|"
    r"(?:[A-Z_]+/)+[A-Z_-]+(?:[+-]\d+)?|(?![ap]m)[A-Z]{2,5})\b(?:\[[\w/+-]+\])?"
)


def parse_dates(levels: pd.Series, name: str, order: str | None) -> pd.Series:
    """The clock time as it is written, whatever its zone: a text belongs to the day that its writer saw."""
    if levels.str.fullmatch(_ISO).all():  # a million distinct timestamps need none of the slow work below
        clock = levels.str.replace(r"(:\d\d(?:\.\d+)?)(?:Z|[+-]\d\d:\d\d)$", r"\1", regex=True)
        return pd.to_datetime(clock, errors="coerce", format="ISO8601").astype("datetime64[us]")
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
