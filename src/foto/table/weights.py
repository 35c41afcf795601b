"""Survey weights: how many people of the population each row stands for."""

import numpy as np
import pandas as pd

from foto.errors import InputError
from foto.table.corpus import Corpus
from foto.table.values import read_numbers


def read_weights(corpus: Corpus, column: str, rows: np.ndarray) -> np.ndarray:
    """Zero outside `rows`, where a cell may hold anything."""
    if pd.api.types.is_numeric_dtype(cells := corpus.column(column)):
        numbers = cells.to_numpy(float, na_value=np.nan)
    else:
        values = read_numbers(cells, corpus.spelling, fractions=True)
        numbers = values.parsed.to_numpy(float)[values.codes]
    weights = np.where(rows, numbers, 0)
    if len(bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        cell = "" if pd.isna(cell := cells.iloc[bad[0]]) else str(cell).strip()
        more = len(np.unique(corpus.respondents[bad])) - 1
        others = f" So are those of {more:,} more rows." * bool(more)
        raise InputError(
            f"The weight of row {corpus.respondents[bad[0]]} in '{cells.name}' is {repr(cell) if cell else 'blank'}, "
            f"and not a number from 0 up.{others} Rows count from 0, below the header."
        )
    if rows.any() and not weights.any():
        raise InputError(f"All weights in '{cells.name}' are 0.")
    return weights


def respondents_weights(corpus: Corpus, weights: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """For each row, the weight of all its respondent's answers in its group.

    With it in the place of one factor, Σw² is over respondents, whose answers are not independent of each other.
    """
    if not corpus.questions:
        return weights
    keys = corpus.respondents if groups is None else corpus.respondents * (groups.max() + 2) + groups + 1
    codes = pd.factorize(keys)[0]
    return np.bincount(codes, weights)[codes]


def effective_size(total: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Kish's (Σw)² / Σw²: the size of an unweighted sample that is as exact."""
    return total**2 / np.where(squares > 0, squares, 1)
