"""Reads a column's cells as dates or numbers, in their usual spellings. An ambiguous column is never guessed."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from foto.errors import InputError, unknown
from foto.table.dates import parse_dates

MOSTLY = 0.8
"""A column is of a kind if this share of its cells can be read as such. The others count as missing."""
MISSING = r"(?i)|n/?a|#n/a|nan|nat|null|none|unknown|[-–—?.]+"

_DAY_NAME = r"(?i)date|datum|timestamp|created|updated|_at$"
_TIME_NAME = _DAY_NAME + r"|time|epoch|submitted|posted|received|(?<![a-z])(ts|sent|when|utc)(?![a-z])|(?-i:[a-z]At$)"
_NO_CODE_NAME = r"(?i)^(?!.*(id\b|id_|key|code|num|no\b|nr\b|ref|phone|tel|mobile|ean|sku|account|order|ticket|amount))"
_COUNTED_TIMES = [
    (_DAY_NAME, 2e4, 6e4, "D", "1899-12-30"),
    (_TIME_NAME, 3e8, 3e9, "s", "unix"),
    (_TIME_NAME, 3e11, 3e12, "ms", "unix"),
    (_NO_CODE_NAME, 1.2e12, 2e12, "ms", "unix"),  # little else has 13 digits that all lie between 2008 and 2033
    (_TIME_NAME, 3e14, 3e15, "us", "unix"),
    (_TIME_NAME, 3e17, 3e18, "ns", "unix"),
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
    respelt: tuple[tuple[str, str], ...] = ()
    """Cells that differ from a level only in case or spaces, each with that level."""

    @property
    def unread(self) -> np.ndarray:
        """The rows that hold something, but nothing of the column's kind."""
        return np.flatnonzero((self.parsed.isna() & ~self.levels.str.fullmatch(MISSING)).to_numpy()[self.codes])


def as_categories(cells: pd.Series) -> Values:
    codes, distinct = pd.factorize(cells.astype("str").str.strip().fillna("").str.normalize("NFC"))
    levels = pd.Series(distinct, dtype="str")
    return Values(str(cells.name), "category", codes, levels, levels.where(levels != ""))


def read_numbers(cells: pd.Series, spelling: Spelling, fractions: bool = False) -> Values:
    """`fractions` is for weights and scores, in which a lone mark is never one between thousands."""
    plain = as_categories(cells.astype(float) if pd.api.types.is_bool_dtype(cells) else cells)
    decimal = "point" if pd.api.types.is_numeric_dtype(cells) else spelling.decimal
    if fractions and decimal is None and plain.levels.str.count("[.,]").max() <= 1:
        return replace(plain, kind="number", parsed=_numbers(plain.levels.str.replace(",", "."), plain.name, "point"))
    return replace(plain, kind="number", parsed=_numbers(plain.levels, plain.name, decimal))


def read_values(cells: pd.Series, spelling: Spelling) -> Values:
    plain = as_categories(cells)
    present = ~plain.levels.str.fullmatch(MISSING)
    levels, counts = plain.levels[present], np.bincount(plain.codes, minlength=len(present))[present]

    def covers(readable: pd.Series) -> bool:
        return bool(counts[readable.to_numpy()].sum() >= max(MOSTLY * counts.sum(), 1))

    if not covers(levels.str.contains("[0-9０-９]") & (levels.str.len() < 90)) or _are_labels(levels, plain.name):
        return _one_spelling(plain)
    if covers((dates := parse_dates(_narrow(levels), plain.name, spelling.dates)).notna()):
        return replace(plain, kind="date", parsed=dates.reindex(plain.levels.index))
    # A leading zero marks a code, such as a postcode or "007".
    if levels.str.match(r"0\d+$").any() or not covers(
        (numbers := read_numbers(cells, spelling)).parsed[present].notna()
    ):
        return _one_spelling(plain)
    for names, low, high, unit, origin in _COUNTED_TIMES:
        if re.search(names, plain.name) and numbers.parsed.dropna().between(low, high).all():
            return replace(
                plain, kind="date", parsed=pd.to_datetime(numbers.parsed, unit=unit, origin=origin).dt.round("s")
            )
    return numbers


def _narrow(levels: pd.Series) -> pd.Series:
    """Japanese and Chinese keyboards type digits and their marks in full width."""
    return levels.str.normalize("NFKC") if levels.str.contains("[０-９]").any() else levels


def _one_spelling(plain: Values) -> Values:
    """SHOP and shop are one group, as they are to --where. The commonest spelling names it."""
    groups, distinct = pd.factorize(plain.levels.str.lower().str.replace("[\\s\u00a0]+", " ", regex=True))
    if len(distinct) == len(groups):
        return plain
    usual = pd.Series(np.bincount(plain.codes)).groupby(groups).idxmax().to_numpy()
    levels, others = plain.levels[usual].reset_index(drop=True), np.setdiff1d(np.arange(len(groups)), usual)
    respelt = tuple(zip(plain.levels[others], levels[groups[others]], strict=True))
    return Values(plain.name, "category", groups[plain.codes], levels, levels.where(levels != ""), respelt)


def _are_labels(levels: pd.Series, name: str) -> bool:
    """Versions, where 1.10 is not 1.1; and school years such as 2009-10."""
    years = levels.str.extract(r"^\d\d(\d\d)[/-](\d\d)$").astype(float)
    return bool(
        re.search(r"(?i)(?<!con)version", name) or (len(levels) > 1 and ((years[0] + 1) % 100 == years[1]).all())
    )


def _numbers(levels: pd.Series, name: str, decimal: str | None) -> pd.Series:
    bare = _narrow(levels).astype(object).str.replace(r"[\s'’€$£¥%]|\b(?:EUR|USD|GBP|CHF)\b", "", regex=True)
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
