"""Reads a column of scores as people save them: numbers, stars, the labels of a scale, or yes and no."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foto.errors import InputError, quoted
from foto.table.corpus import Corpus
from foto.table.header import plain_name
from foto.table.labels import Labels
from foto.table.scales import NO, NO_ANSWER, YES, favour
from foto.table.values import Values, read_numbers
from foto.text import counted

STRAY = 0.02
"""Up to this share of cells may be slips of the pen. More are answers that must not be dropped."""
NO_ANSWER_CODES = -999, -99, -98, -9, -8, -1, 77, 88, 97, 98, 99, 998, 999
_NUMBER = r"[+-]?\d+(?:[.,]\d+)?"
# "5 stars", "4/5", "4 out of 5", "10 - Extremely likely", "Very good (5)"; but not the range "9-10".
_WITH_WORDS = rf"^({_NUMBER})\s*(?:(?:/|out of|of|von|sur|de)\s*\d+)?\D*$|^\D+?[\s(\[]({_NUMBER})[)\]]?(?: stars?)?$"
Scale = Sequence[str] | Mapping[str, float]


@dataclass(frozen=True)
class Scores:
    name: str
    values: np.ndarray
    """For each row; NaN where there is none."""
    high_is_good: bool | None
    """As its labels tell."""
    notices: list[str]


def read_scores(corpus: Corpus, column: str, scale: Scale = (), missing: Sequence[object] = ()) -> Scores:
    """`scale` lists labels from worst to best, or gives each its number. `missing` are cells that mean no score."""
    cells = corpus.column(column)
    values, labels = read_numbers(cells, corpus.spelling, fractions=True), corpus.labels.get(str(cells.name), Labels())
    levels, counts, given = values.levels, np.bincount(values.codes), _points(scale)
    plain, numbers = levels.map(plain_name), values.parsed.fillna(_within_words(levels))
    numbers = levels.map({k: v for k, v in labels.codes.items() if isinstance(v, float)}).astype(float).fillna(numbers)
    struck = [plain_name(cell) for cell in (*missing, *labels.missing)]
    absent = plain.isin(struck) | numbers.isin(pd.to_numeric(pd.Series(struck), errors="coerce").dropna())
    absent |= (plain.map(NO_ANSWER.fullmatch).notna() | _are_codes(numbers)) & ~plain.isin(list(given))
    numbers = plain.map(given).astype(float).fillna(numbers).mask(absent)
    favours = levels[~absent].str.replace(r"^[\d\W]+(?=\w)|[\d\W]+$(?<=[\d)])", "", regex=True)[:1000].map(favour)
    favours, notices = favours.astype(float).dropna(), []
    if not numbers.notna().any():
        numbers = _ranks(levels, favours)
    _require_read(values, unread := numbers.isna() & ~absent, counts, favours)
    if (given or values.parsed.isna().all()) and 0 < len(worded := numbers[~levels.str.contains(r"\d")].dropna()) <= 12:
        points = (f"{levels[level]} = {number:g}" for level, number in worded.sort_values().items())
        notices.append(f"'{values.name}' was read as {', '.join(points)}.")
    if (left := (absent | unread) & (levels != "")).any():
        notices.append(
            f"No score in {counted(counts[left].sum(), 'row')} of '{values.name}': {quoted(levels[left], 5)}."
        )
    if numbers.nunique() < 2:
        raise InputError(f"The column '{values.name}' is no score: it holds fewer than two different ones.")
    known = favours.nunique() > 1 and numbers[favours.index].nunique() > 1
    high_is_good = bool(favours.corr(numbers[favours.index]) > 0) if known else None
    in_order = bool(scale) and not isinstance(scale, Mapping) and not any("=" in label for label in scale)
    return Scores(values.name, numbers.to_numpy(float)[values.codes], in_order or high_is_good, notices)


def is_scale(values: Values) -> bool:
    """Whether a column's cells are evidently the points of an answer scale. Yes and no may as well be a group."""
    levels = values.levels[values.levels.map(NO_ANSWER.fullmatch).isna()]
    favours = levels.str.replace(r"^[\d\W]+(?=\w)", "", regex=True).map(favour)
    return bool(favours.nunique() > 2 or levels.str.contains(r"(?i)\d ?stars?\b|[★⭐]").any())


def _points(scale: Scale) -> dict[str, float]:
    if isinstance(scale, Mapping):
        return {plain_name(label): float(number) for label, number in scale.items()}
    pairs = [re.fullmatch(rf"(.*?)(?:=\s*({_NUMBER}))?\s*", label, re.DOTALL) for label in scale]
    return {plain_name(pair[1]): float(pair[2] or i) for i, pair in enumerate(pairs, start=1) if pair}


def _within_words(levels: pd.Series) -> pd.Series:
    found = levels.astype(object).str.extract(_WITH_WORDS)
    numbers = pd.to_numeric(found[0].fillna(found[1]).astype("str").str.replace(",", "."), errors="coerce")
    stars = levels.str.count("[★⭐]") + levels.str.count("½") / 2
    return numbers.astype(float).fillna(stars.where(stars > 0).astype(float))


def _are_codes(numbers: pd.Series) -> pd.Series:
    """Such as 99 beside a scale of 1 to 5. Beside 0 and 1 alone, -1 is a point of the scale."""
    codes = numbers.isin(NO_ANSWER_CODES)
    rest = numbers[~codes].dropna()
    return codes & bool(rest.between(0, 10).all() and rest.nunique() > 1) & ((numbers != -1) | (rest.max() > 1))


def _ranks(levels: pd.Series, favours: pd.Series) -> pd.Series:
    """From 1 for the worst; no and yes are 0 and 1, so that their mean is the share of yes."""
    from_zero = levels[favours.index].str.casefold().str.fullmatch(f"{YES}|{NO}").all()
    return (favours.rank(method="dense") - int(from_zero)).reindex(levels.index)


def _require_read(values: Values, unread: pd.Series, counts: np.ndarray, favours: pd.Series) -> None:
    if counts[unread].sum() > STRAY * counts[values.levels != ""].sum() or unread[favours.index].any():
        commonest = pd.Series(counts)[unread].sort_values(ascending=False, kind="stable").index
        raise InputError(
            f"Cannot read {quoted(values.levels[commonest], 6)} in '{values.name}' as a score. List the labels from "
            "worst to best with --scale A,B,C, or give their numbers with --scale A=0,B=10. Name those that mean no "
            "answer with --missing."
        )
