"""Counts each aspect or topic in each group, and finds the differences that chance does not explain."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import bdtrc, ndtr

from foto.analysis.result import Result
from foto.errors import InputError, unknown
from foto.findings.grouping import Grouping

Z = 1.959964
ERROR_RATE = 0.01
"""The highest chance that a table without any true difference gets a finding."""


@dataclass(frozen=True)
class Finding:
    series: int
    group: int | None
    """The group that stands apart; None for a rise or a fall."""
    p: float
    text: str


@dataclass(frozen=True)
class Shares:
    grouping: Grouping
    of: str
    """The word "aspect" or "topic"."""
    keys: list
    names: list[str]
    texts: np.ndarray
    matches: np.ndarray
    """Series by groups."""

    @cached_property
    def share(self) -> np.ndarray:
        return self.matches / self.texts

    @cached_property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """Wilson's, at 95%."""
        centre = (self.matches + Z**2 / 2) / (self.texts + Z**2)
        half = Z * np.sqrt(self.matches * (1 - self.share) + Z**2 / 4) / (self.texts + Z**2)
        return np.clip(centre - half, 0, self.share), np.clip(centre + half, self.share, 1)

    def table(self) -> pd.DataFrame:
        count, groups = self.matches.shape
        return pd.DataFrame(
            {
                "group": np.tile(np.array(self.grouping.groups, object), count),
                self.of: np.repeat(self.keys, groups),
                **({"name": np.repeat(self.names, groups)} if self.of == "topic" else {}),
                "texts": np.tile(self.texts, count),
                "matches": self.matches.ravel(),
                "share": self.share.ravel(),
                "low": self.interval[0].ravel(),
                "high": self.interval[1].ravel(),
                **({"period": self.grouping.period} if self.grouping.period else {}),
            }
        )

    @cached_property
    def findings(self) -> list[Finding]:
        """Strongest first. Each p is multiplied by the number of its kind of test (Bonferroni), and of kinds."""
        scale = self.grouping.ordered
        trends = self._trends() * len(self.names) if scale > 1 else np.ones(len(self.names))
        apart = self._apart() * self.matches.size
        kinds, found = 1 + (scale > 1), []
        for s in range(len(self.names)):
            sloped = kinds * trends[s] < ERROR_RATE and (change := self._change(s)) is not None
            if sloped:
                found.append(Finding(s, None, kinds * trends[s], str(change)))
            # The ends of a slope stand apart by themselves; a peak is news only where it is the stronger evidence.
            limit = min(ERROR_RATE / kinds, trends[s] if sloped else 1)
            for g in np.argsort(apart[s], kind="stable")[: 1 if sloped else 3].tolist():
                lower_of_two = len(self.texts) == 2 and self.share[s, g] < self.share[s, 1 - g]
                if apart[s, g] < limit and not lower_of_two:
                    found.append(Finding(s, g, kinds * apart[s, g], self._contrast(s, g)))
        return sorted(found, key=lambda finding: finding.p)

    def _trends(self) -> np.ndarray:
        """Cochran and Armitage's test for a slope. Its normal tail is too thin for a handful of matches."""
        texts, matches = self.texts[: self.grouping.ordered], self.matches[:, : self.grouping.ordered]
        steps = np.cumsum(texts) - texts / 2 - texts.sum() / 2
        share = matches.sum(axis=1) / texts.sum()
        z = np.abs(matches @ steps) / np.sqrt(share * (1 - share) * (texts @ steps**2) + 1e-12)
        enough = np.minimum(share, 1 - share) * (texts.sum() - texts.max()) >= 5
        return np.where(enough, 2 * ndtr(-z), 1)

    def _apart(self) -> np.ndarray:
        """Exact and two-sided: each match falls into a group with the group's share of all texts."""
        totals, chance = self.matches.sum(axis=1, keepdims=True), self.texts / self.texts.sum()
        # Counting the rarer side keeps the test sharp for an aspect that most texts match.
        common = totals > self.texts.sum() / 2
        hits, trials = (
            np.where(common, self.texts - self.matches, self.matches),
            np.minimum(totals, self.texts.sum() - totals),
        )
        return 2 * np.minimum(bdtrc(hits - 1, trials, chance), bdtrc(trials - hits - 1, trials, 1 - chance))

    def _change(self, s: int) -> str | None:
        """Compares the groups that hold the first and the last third of the texts."""
        labels, texts = self.grouping.labels, self.texts[: self.grouping.ordered]
        early = min(int(np.searchsorted(np.cumsum(texts), texts.sum() / 3)) + 1, len(texts) - 1)
        late = max(len(texts) - 1 - int(np.searchsorted(np.cumsum(texts[::-1]), texts.sum() / 3)), early)
        spans = slice(0, early), slice(late, len(texts))
        before, after = (self.matches[s, span].sum() / texts[span].sum() for span in spans)
        if before == after:
            return None
        first, last = (" to ".join(dict.fromkeys([labels[span][0], labels[span][-1]])) for span in spans)
        where = "" if self.grouping.period else f"{self.grouping.column} "
        verb = "rose" if after > before else "fell"
        return f"{self._subject(s)} {verb} from {before:.1%} ({where}{first}) to {after:.1%} ({where}{last})."

    def _subject(self, s: int) -> str:
        return f"“{self.names[s]}”" if self.of == "topic" else self.names[s]

    def _contrast(self, s: int, g: int) -> str:
        others = (self.matches[s].sum() - self.matches[s, g]) / (self.texts.sum() - self.texts[g])
        label, period = self.grouping.labels[g], self.grouping.period
        place = f"where {self.grouping.column} is {label}"
        if period and g < self.grouping.ordered:
            place = {"hour": "at", "day": "on", "week": "in the week of"}.get(period, "in") + f" {label}"
        how = "more" if self.share[s, g] > others else "less"
        return f"{self._subject(s)} is {how} common {place}: {self.share[s, g]:.1%} against {others:.1%} elsewhere."


def count_shares(result: Result, grouping: Grouping, of: str) -> Shares:
    size = len(grouping.groups)
    texts = np.bincount(grouping.of_row, minlength=size)
    if of == "topics":
        cells = (result.topic_index + 1) * size + grouping.of_row
        matches = np.bincount(cells, minlength=(len(result.topics) + 1) * size).reshape(-1, size)[1:]
        return Shares(grouping, "topic", [t.id for t in result.topics], [t.name for t in result.topics], texts, matches)
    if of != "aspects":
        raise unknown("table of trends", of, ["aspects", "topics"])
    if not result.aspects:
        raise InputError("This analysis has no aspect. Add one with foto focus, or ask for --of topics.")
    matches = np.array([np.bincount(grouping.of_row[column], minlength=size) for column in result.matches.T])
    names = [aspect.name for aspect in result.aspects]
    return Shares(grouping, "aspect", names, names, texts, matches)
