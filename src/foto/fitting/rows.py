"""Chooses rows that stand for the others."""

from collections.abc import Sequence

import numpy as np

from foto.fitting.settings import SAMPLE, WHOLE_UP_TO

GROUP_ROWS = 1000


def first_copies(keys: Sequence[object]) -> tuple[np.ndarray, np.ndarray]:
    """The row where each distinct key first occurs, and each row's index among those."""
    index: dict[object, int] = {}
    inverse = np.array([index.setdefault(key, len(index)) for key in keys], int)
    return np.unique(inverse, return_index=True)[1], inverse


def some_rows(groups: np.ndarray) -> np.ndarray:
    """Enough rows to describe the groups in words: of a large corpus, some of each group and some of all."""
    if len(groups) <= WHOLE_UP_TO:
        return np.arange(len(groups))
    chosen = np.arange(len(groups)) % (len(groups) // SAMPLE) == 0
    for group in range(groups.max() + 1):
        members = np.flatnonzero(groups == group)
        chosen[members[:: 1 + len(members) // GROUP_ROWS]] = True
    return np.flatnonzero(chosen)
