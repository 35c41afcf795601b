"""Finds the differences in shares that neither chance nor the mix of another column explains."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from foto.findings import wording
from foto.findings.columns import Columns, tells_time
from foto.findings.contrasts import ERROR_RATE, Tests, contrasts_of, run_tests, thresholds
from foto.findings.grouping import MOST_GROUPS, Grouping, crossed, everything
from foto.findings.shares import Shares

MOST_A_SERIES = 3
MATERIAL = 0.1
"""A column confounds a difference if it accounts for this part of it: epidemiology's change-in-estimate rule."""
OVERLAP = 0.02
"""With less of the information left within its values, a column only restates the groups."""
RESTATING = 0.5
"""A column that explains more of who matches, such as a ticket's category, restates the aspect."""


@dataclass(frozen=True)
class Finding:
    series: int
    groups: Sequence[int]
    """Those that stand apart; none for a slope."""
    direction: int
    """1 if the share is higher there, or rises; else -1."""
    lasting: bool
    """A slope or a step, not a passing run."""
    p: float
    text: str


@dataclass(frozen=True)
class Mix:
    series: int
    columns: Sequence[str]
    adjusted: Shares
    """Like with like in those columns."""
    text: str


class Differences:
    def __init__(self, shares: Shares, columns: Columns) -> None:
        self.shares, self._columns, grouping = shares, columns, shares.grouping
        count = grouping.ordered or len(grouping.groups)
        self._groups = np.where(grouping.of_row < count, grouping.of_row, -1)
        weight, effective = shares.weight[:count], shares.effective[:count]
        self._contrasts = contrasts_of(weight, grouping.ordered > 0)
        self._series = int(np.count_nonzero(shares.matches.sum(axis=1)))
        self._limits = thresholds(self._contrasts, weight, weight**2 / effective.clip(1e-300), self._series)
        self._tested: dict[tuple[str, ...], Tests] = {}
        self._adjusted: dict[tuple[str, ...], Shares] = {}

    @property
    def findings(self) -> list[Finding]:
        """Strongest first."""
        return sorted((own for own in self._all if isinstance(own, Finding)), key=lambda finding: finding.p)

    @property
    def mixes(self) -> list[Mix]:
        return [own for own in self._all if isinstance(own, Mix)]

    @property
    def verdicts(self) -> list[Finding | Mix]:
        return [*self.findings, *self.mixes]

    def is_mixed(self, s: int) -> bool:
        """Whether a mix accounts for the series' largest difference, also where that is too small for a finding."""
        if own := [verdict for verdict in self._all if verdict.series == s]:
            return isinstance(own[0], Mix)
        within = self.shares.within
        if (p := self._tests(within).p[s]).min(initial=1) == 1:
            return False
        return any(not self._restates(s, other) for other in self._confounders(s, [int(p.argmin())], within))

    @cached_property
    def _all(self) -> list[Finding | Mix]:
        series = range(len(self.shares.series)) if self._limits.any() else []
        return [own for s in series for own in self._of_series(s)]

    def _tests(self, within: Sequence[Grouping]) -> Tests:
        if (key := tuple(own.column for own in within)) not in self._tested:
            result = self.shares.result
            strata = crossed(within) if within else everything(result.answered).of_row
            self._tested[key] = run_tests(
                self.shares.series, result.weights, self._groups, strata, self._contrasts, self.shares.together
            )
        return self._tested[key]

    def _of_series(self, s: int) -> list[Finding | Mix]:
        """Adds confounders to the strata one by one, for as long as something stands out."""
        asked = within = list(self.shares.within)
        first = chosen = self._standing_out(s, within)
        while chosen and (mixes := [own for own in self._confounders(s, chosen, within) if not self._restates(s, own)]):
            chosen = self._standing_out(s, within := [*within, mixes[0]])
        before, after, mixed = self._tests(asked), self._tests(within), [own.column for own in within[len(asked) :]]
        if not mixed:
            return [self._finding(self.shares, s, t, self._caveat(s, t, within)) for t in first]
        left = {t: after.difference(s, t) / before.difference(s, t) for t in first}
        # Strata cost power. A difference that they leave whole needs only to stand out at the place where it was found.
        limits = {t: ERROR_RATE / self._series if left[t] > 1 - MATERIAL else self._limits[t] for t in first}
        if held := [t for t in first if left[t] > 0 and after.p[s, t] < limits[t]]:
            remarks = (
                wording.partly(mixed, left[t]) * bool(left[t] < 1 - MATERIAL) + self._caveat(s, t, within) for t in held
            )
            return [self._finding(self.shares, s, t, remark) for t, remark in zip(held, remarks, strict=True)]
        adjusted = self._adjusted.setdefault(tuple(mixed), replace(self.shares, within=within))
        mix = Mix(s, mixed, adjusted, wording.mix(self.shares, s, mixed, mostly=left[first[0]] < 0.5))
        return [mix, *(self._finding(adjusted, s, t, "") for t in chosen)]

    def _standing_out(self, s: int, within: Sequence[Grouping]) -> list[int]:
        """The contrast that fits best. Beside a passing run there may be others, apart from it and on its side."""
        tests, starts, stops = self._tests(within), self._contrasts.starts, self._contrasts.stops
        found, ordered = np.flatnonzero(tests.p[s] < self._limits), self.shares.grouping.ordered
        fit = tests.excess[s, found] ** 2 / tests.information[found]
        chosen: list[int] = []
        for t in found[np.lexsort((-fit, tests.p[s, found]))].tolist():
            if chosen and ordered:
                if self._is_lasting(chosen[0]) or self._is_lasting(t) or tests.excess[s, [t, chosen[0]]].prod() < 0:
                    continue
                if any(starts[t] <= stops[other] and starts[other] <= stops[t] for other in chosen):
                    continue
            chosen.append(t)
        return chosen[:MOST_A_SERIES]

    def _is_lasting(self, t: int) -> bool:
        return t == len(self._contrasts.stops) or self._contrasts.stops[t] == self.shares.grouping.ordered

    def _others(self, within: Sequence[Grouping]) -> list[Grouping]:
        grouping, strata = self.shares.grouping, self._tests(within).strata
        return [
            own
            for own in (*self._columns.groups, *([] if grouping.is_time else self._columns.periods))
            if own.column not in (used.column for used in (grouping, *within))
            and not (tells_time(own) and tells_time(grouping))
            and strata * len(own.groups) <= MOST_GROUPS
        ]

    def _confounders(self, s: int, chosen: list[int], within: Sequence[Grouping]) -> list[Grouping]:
        """The columns that account for some of a difference, the most first. Their mix differs by more than chance."""
        now, others, parts = self._tests(within), self._others(within), []
        for other in others:
            then = self._tests([*within, other])
            kept = then.information[chosen] / now.information[chosen]
            imbalance = chdtrc(max(then.strata - now.strata, 1), self.shares.effective.sum() * (1 - kept).clip(0))
            counts = (kept >= OVERLAP) & (imbalance < ERROR_RATE / len(others))
            parts.append(((1 - then.excess[s, chosen] / now.excess[s, chosen]) * counts).max())
        return [others[i] for i in np.argsort(parts, kind="stable")[::-1] if parts[i] > MATERIAL]

    def _restates(self, s: int, other: Grouping) -> bool:
        return self._tests([other]).unexplained[s] < (1 - RESTATING) * self._tests([]).unexplained[s]

    def _caveat(self, s: int, t: int, within: Sequence[Grouping]) -> str:
        """No comparison of like with like exists in a column that changes wholly with the time, or with the matches."""
        others = self._others(within) if self.shares.grouping.is_time else []
        least = OVERLAP * self._tests(within).information[t]
        with_time = [other for other in others if self._tests([*within, other]).information[t] < least]
        return wording.inseparable([other.column for other in (*with_time, *self._confounders(s, [t], within))])

    def _finding(self, shares: Shares, s: int, t: int, caveat: str) -> Finding:
        tests, runs = self._tests(shares.within), self._contrasts
        direction = int(np.sign(tests.excess[s, t]))
        groups = list(range(runs.starts[t], runs.stops[t])) if t < len(runs.starts) else []
        if not shares.grouping.ordered and len(shares.texts) == 2 and direction < 0:
            groups, direction = [0], 1
        text = wording.difference(shares, s, groups, direction) + caveat
        return Finding(s, groups, direction, self._is_lasting(t), tests.p[s, t] / self._limits[t] * ERROR_RATE, text)


def without_echoes(tables: Iterable[Sequence[Finding | Mix]]) -> list[Finding | Mix]:
    """What an earlier table says of a series, such as of its complaints, is not said again of all its mentions."""

    def gist(verdict: Finding | Mix) -> tuple[int, int]:
        return verdict.series, verdict.direction if isinstance(verdict, Finding) else 0

    told: list[Finding | Mix] = []
    for verdicts in tables:
        known = set(map(gist, told))
        told += [verdict for verdict in verdicts if gist(verdict) not in known]
    return told
