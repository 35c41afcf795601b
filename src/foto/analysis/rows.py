"""Chooses rows that stand for the others."""

import numpy as np

from foto.analysis.settings import SAMPLE, WHOLE_UP_TO

GROUP_ROWS = 1000


def some_rows(groups: np.ndarray) -> np.ndarray:
    """Enough rows to describe the groups in words: of a large corpus, some of each group and some of all."""
    if len(groups) <= WHOLE_UP_TO:
        return np.arange(len(groups))
    chosen = np.arange(len(groups)) % (len(groups) // SAMPLE) == 0
    for group in range(groups.max() + 1):
        members = np.flatnonzero(groups == group)
        chosen[members[:: 1 + len(members) // GROUP_ROWS]] = True
    return np.flatnonzero(chosen)
