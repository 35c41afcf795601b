"""Survey weights: how many people of the population each row stands for."""

import numpy as np

from foto.errors import InputError
from foto.table.corpus import Corpus
from foto.table.values import read_numbers


def read_weights(corpus: Corpus, column: str, rows: np.ndarray) -> np.ndarray:
    """Zero outside `rows`, where a cell may hold anything."""
    values = read_numbers(corpus.column(column), corpus.spelling, fractions=True)
    weights = np.where(rows, values.parsed.to_numpy(float)[values.codes], 0)
    if len(bad := np.flatnonzero(~(weights >= 0))):
        cell = values.levels[values.codes[bad[0]]]
        others = f" So are those of {len(bad) - 1:,} more rows." * (len(bad) > 1)
        raise InputError(
            f"The weight of row {bad[0]} in '{values.name}' is {repr(cell) if cell else 'blank'}, and not a number "
            f"from 0 up.{others} Rows count from 0, below the header."
        )
    if rows.any() and not weights.any():
        raise InputError(f"All weights in '{values.name}' are 0.")
    return weights


def effective_size(total: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Kish's (Σw)² / Σw²: the size of an unweighted sample that is as exact."""
    return total**2 / np.where(squares > 0, squares, 1)
