"""The number that a spreadsheet shows beside each row, which titles, headers and empty lines all push on."""

import re
from collections.abc import Sequence

import numpy as np

from foto.table.header import Row

Runs = tuple[tuple[int, int], ...]
"""Where the numbers jump: a row of the table, and its number. The rows after it count on."""
UNDER_A_HEADER: Runs = ((0, 2),)
"""Also that of a table that came from no sheet, once it is exported."""


def as_runs(numbers: Sequence[int]) -> Runs:
    starts = np.flatnonzero(np.diff(numbers, prepend=-1) != 1).tolist()
    return tuple((row, numbers[row]) for row in starts) or UNDER_A_HEADER


def joined(runs: Runs, size: int, later: Runs) -> Runs:
    """Appended rows keep the numbers that they have in their own file."""
    return (*runs, *((size + row, number) for row, number in later))


def numbers_at(runs: Runs, rows: np.ndarray) -> np.ndarray:
    starts, numbers = np.array(runs).T
    return rows + (numbers - starts)[np.searchsorted(starts, rows, "right") - 1]


def numbers_of_lines(lines: Sequence[int], records: Sequence[Row], hidden: int) -> list[int]:
    """A record of several lines is one row. The first `hidden` lines are not shown at all."""
    texts = ((line, " ".join(cells)) for line, cells in records)
    breaks = [(line, len(re.findall(r"\r\n?|\n", text))) for line, text in texts if "\n" in text or "\r" in text]
    firsts, counts = np.array([(0, hidden), *breaks]).T
    return (np.array(lines, int) - counts.cumsum()[np.searchsorted(firsts, lines) - 1]).tolist()
