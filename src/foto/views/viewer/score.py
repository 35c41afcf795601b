"""The score that the overview measures impacts on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from foto.analysis.result import Result
from foto.errors import InputError
from foto.findings import drivers
from foto.table.scores import Scale, Scores, read_scores
from foto.views.tabulation import ASSOCIATION

STEPS_ON_A_SCALE = 200
"""Impacts are shown at least this finely: to two decimals for stars, and three for yes and no."""


@dataclass(frozen=True)
class Score:
    scores: Scores
    high_is_good: bool
    notices: list[str]

    def described(self, rows: np.ndarray) -> dict[str, Any]:
        """With what the viewer needs to work impacts out again for a part of the texts."""
        span = np.nanmax(self.scores.values) - np.nanmin(self.scores.values)
        return {
            "name": self.scores.name,
            "values": self.scores.values[rows].astype(np.float64),
            "sign": 1 if self.high_is_good else -1,
            "notes": [ASSOCIATION, *self.notices],
            "digits": int(np.clip(np.ceil(-np.log10(span / STEPS_ON_A_SCALE)), 0, 6)),
            "fewest": drivers.FEWEST_SCORED,
            "ridge": drivers.RIDGE,
        }

    def impacts(self, result: Result) -> dict[str, dict[str, Any]]:
        """The figures of `foto drivers`, by aspect and side."""
        found: dict[str, dict[str, Any]] = {}
        with suppress(InputError):  # there may be no aspect yet
            table = drivers.find_drivers(result, self.scores, "high" if self.high_is_good else "low").table
            for row in table.to_dict("records"):
                own = {"value": row["impact"], "interval": [row["low"], row["high"]], "doubtful": not row["stands_out"]}
                found.setdefault(row["aspect"], {})[row["side"]] = own
        return found


def read_score(
    result: Result, column: str | None, best: str | None, scale: Scale, missing: Sequence[object]
) -> Score | None:
    if column is None:
        if best or scale or missing:
            raise InputError("--best, --scale and --missing say how to read a score. Name its column with --score.")
        return None
    scores = read_scores(result.corpus, column, scale, missing)
    if (scored := np.count_nonzero(result.weights * ~np.isnan(scores.values))) < drivers.FEWEST_SCORED:
        raise InputError(
            f"Only {scored} answers have a score in '{scores.name}'; the minimum is {drivers.FEWEST_SCORED}."
        )
    high_is_good, notices = drivers.direction(result.whole, scores, best)
    return Score(scores, high_is_good, [*scores.notices, *notices])
