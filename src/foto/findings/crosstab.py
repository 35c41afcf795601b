"""A banner table: aspects by several columns, with the columns' bases and the pairs that differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice, product
from string import ascii_uppercase

import numpy as np
import pandas as pd

from foto.analysis.result import Result
from foto.errors import InputError
from foto.findings.columns import Columns
from foto.findings.contrasts import LEAST_BASE, two_sided
from foto.findings.differences import Differences
from foto.findings.grouping import Grouping
from foto.findings.series import Series, series_of, sides_of, totals
from foto.findings.shares import Shares, overall

LETTER_RATE = 0.05
"""The highest chance that a table without any true difference gets a letter."""
MOST_COLUMNS = 300


@dataclass(frozen=True)
class Crosstab:
    total: Shares
    found: Sequence[Differences]
    """For each column of the banner."""

    @property
    def banners(self) -> list[Shares]:
        return [own.shares for own in self.found]

    @cached_property
    def letters(self) -> list[list[str]]:
        """Each banner's groups' names: A, B, ..., Z, AA, ..."""
        names = ("".join(own) for length in count(1) for own in product(ascii_uppercase, repeat=length))
        return [list(islice(names, len(banner.texts))) for banner in self.banners]

    @cached_property
    def above(self) -> list[list[list[str]]]:
        """By banner, series and group: the letters of the groups in which the share is lower.

        They are small where the row's differences may come from the mix of another column.
        """
        sizes = np.array([(banner.effective >= LEAST_BASE).sum() for banner in self.banners])
        tests = max(np.count_nonzero(self.total.matches) * (sizes * (sizes - 1) // 2).sum(), 1)

        def row(found: Differences, s: int, lower: np.ndarray, letters: list[str]) -> list[str]:
            names = np.char.lower(letters) if lower.any() and found.is_mixed(s) else np.array(letters)
            return [" ".join(names[own]) for own in lower]

        return [
            [row(found, s, p < LETTER_RATE / tests, letters) for s, p in enumerate(_pairs(found.shares))]
            for found, letters in zip(self.found, self.letters, strict=True)
        ]

    def table(self) -> pd.DataFrame:
        parts = [self.total.table().assign(by="Total", letter="", above="")]
        for banner, letters, above in zip(self.banners, self.letters, self.above, strict=True):
            marks = {"letter": letters * len(above), "above": [cell for row in above for cell in row]}
            parts.append(
                banner.table().drop(columns="period", errors="ignore").assign(by=banner.grouping.column, **marks)
            )
        table = pd.concat(parts, ignore_index=True)
        return table[["by", *table.columns.drop("by")]]


def cross_table(result: Result, groupings: Sequence[Grouping], of: str, others: Columns) -> Crosstab:
    if (columns := sum(len(grouping.groups) for grouping in groupings)) > MOST_COLUMNS:
        raise InputError(f"That makes {columns:,} columns; the limit of a cross-table is {MOST_COLUMNS}.")
    sides = zip(*(series_of(result, of, side) for side in sides_of(result)), strict=True)
    # An aspect that is itself a complaint needs no rows for its sides.
    series = [
        own
        for all_sides in sides
        for own in all_sides
        if own.side == "all" or 0 < len(own.rows) < len(all_sides[0].rows)
    ]
    if of == "aspects":
        series.append(uncovered(result))
    return Crosstab(
        overall(result, series), [Differences(Shares(result, series, grouping), others) for grouping in groupings]
    )


def uncovered(result: Result) -> Series:
    return Series("", "(no aspect)", "all", np.flatnonzero(result.uncovered))


def _pairs(shares: Shares) -> list[np.ndarray]:
    """For each series, groups by groups: the p of the first having the higher share, with their shares pooled."""
    weight, size, found = shares.weight, shares.effective.clip(1e-9), []
    enough = np.minimum.outer(size, size) >= LEAST_BASE
    products = shares.result.weights * shares.together
    squares = totals(shares.series, shares.grouping.of_row, len(size), products).sum(axis=1)
    for share, own in zip(shares.observed, squares, strict=True):
        mean, all_squares = share @ weight / weight.sum(), (weight**2 / size).sum()
        design = max((own * (1 - 2 * mean) + mean**2 * all_squares) / max(mean * (1 - mean) * all_squares, 1e-300), 1)
        pooled = np.add.outer(share * size, share * size) / np.add.outer(size, size)
        spread, lead = design * pooled * (1 - pooled), np.subtract.outer(share, share)
        third = design * spread * (1 - 2 * pooled) * np.subtract.outer(size**-2, size**-2)
        found.append(
            np.where(enough & (lead > 0), two_sided(lead, spread * np.add.outer(1 / size, 1 / size), third), 1)
        )
    return found
