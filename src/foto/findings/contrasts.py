"""Tests every group, run of periods, step and slope against the rest, within strata and under survey weights.

Each is Mantel and Haenszel's score test: U = Σ w (x − x̄)(y − p), where x marks the run or rises along the slope, and
x̄ and p are means within the text's stratum.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincc

from foto.findings.series import Series, totals
from foto.table.weights import effective_size

ERROR_RATE = 0.025
"""The highest chance that a table without any true difference gets a finding."""
SLOPE_PART = 0.2
"""The part of that chance which the slope gets. The runs share the rest equally."""
LEAST_BASE = 10
"""No difference is claimed of fewer texts, by their effective size."""
EVERY_RUN_UP_TO = 8


@dataclass(frozen=True)
class Contrasts:
    """Run t holds the groups from starts[t] up to stops[t]. After the runs comes the slope, if there is one."""

    starts: np.ndarray
    stops: np.ndarray
    slope: np.ndarray | None

    def sums(self, values: np.ndarray, power: int = 1) -> np.ndarray:
        """Σ x^power · value over the last axis, for each contrast."""
        running = np.concatenate([np.zeros_like(values[..., :1]), values.cumsum(axis=-1)], axis=-1)
        runs = running[..., self.stops] - running[..., self.starts]
        return runs if self.slope is None else np.concatenate([runs, (values @ self.slope**power)[..., None]], axis=-1)


def contrasts_of(sizes: np.ndarray, ordered: bool) -> Contrasts:
    """A step is a run that lasts to the end. Long runs overlap so much that only some of them are tried."""
    count = len(sizes)
    if not ordered:
        return Contrasts(starts := np.arange(int(count == 2), count), starts + 1, None)
    runs = [(start, count) for start in range(1, count)]
    for length in range(1, count // 2 + 1):
        if length % (stride := 2 ** (length // EVERY_RUN_UP_TO).bit_length()) == 0:
            runs += [(start, start + length) for start in range(1, count - length, stride)]
    starts, stops = np.array(runs, int).reshape(-1, 2).T
    return Contrasts(starts, stops, (sizes.cumsum() - sizes / 2) / sizes.sum() if count > 2 else None)


@dataclass(frozen=True)
class Tests:
    """Arrays are series by contrasts, unless they say otherwise."""

    excess: np.ndarray
    """U."""
    p: np.ndarray
    information: np.ndarray
    """Of each contrast: Σ w (x − x̄)². U over it is the difference in shares."""
    unexplained: np.ndarray
    """Of each series: Σ w (y − p)²."""
    strata: int

    def difference(self, s: int, t: int) -> float:
        return self.excess[s, t] / max(self.information[t], 1e-300)


def run_tests(
    series: Sequence[Series],
    weights: np.ndarray,
    groups: np.ndarray,
    strata: np.ndarray,
    contrasts: Contrasts,
    together: np.ndarray,
) -> Tests:
    """Rows that take no part have the weight 0, or the group -1. `together` is that of `Shares`."""
    count, layers, weights = groups.max() + 1, strata.max() + 1, weights * (groups >= 0)
    cells = strata.clip(0) * count + groups.clip(0)
    w1, w2, w3 = (np.bincount(cells, weights * together**j, layers * count).reshape(layers, count) for j in range(3))
    size, squares = w1.sum(axis=1), w2.sum(axis=1)
    mean = contrasts.sums(w1) / size.clip(1e-300)[:, None]

    def second(w: np.ndarray) -> np.ndarray:
        return (contrasts.sums(w, 2) - 2 * mean * contrasts.sums(w) + mean**2 * w.sum(axis=1)[:, None]).clip(0)

    third = contrasts.sums(w3, 3) - 3 * mean * contrasts.sums(w3, 2) + 3 * mean**2 * contrasts.sums(w3)
    third -= mean**3 * w3.sum(axis=1)[:, None]
    share = (totals(series, strata, layers, weights) / size.clip(1e-300)).clip(0, 1)
    excess = contrasts.sums(totals(series, groups, count, weights) - share @ w1)
    spread, texts = share * (1 - share), effective_size(size, squares)
    variance = spread * (texts / (texts - 1).clip(1e-9)).clip(max=2) @ second(w2)
    design = design_effect(series, weights, groups, contrasts)
    p = two_sided(excess, design * variance, design**2 * (spread * (1 - 2 * share) @ third))
    return Tests(excess, p, second(w1).sum(axis=0), spread @ size, int((size > 0).sum()))


def design_effect(
    series: Sequence[Series], weights: np.ndarray, groups: np.ndarray, contrasts: Contrasts
) -> np.ndarray:
    """Where the matches have the larger weights, U varies more than Kish's size tells. It is 1 without weights.

    The sandwich Σ w² (x − x̄)² (y − p)², over what it would be if a group's matches had its ordinary weights.
    """
    count = groups.max() + 1
    w1, w2 = (np.bincount(groups + 1, weights**j, count + 1)[1:] for j in (1, 2))
    m1, m2 = (totals(series, groups, count, weights**j) for j in (1, 2))
    share, mean = m1.sum(axis=1, keepdims=True) / w1.sum(), contrasts.sums(w1) / w1.sum()

    def sandwich(squares: np.ndarray) -> np.ndarray:
        errors = squares * (1 - 2 * share) + share**2 * w2
        return contrasts.sums(errors, 2) - 2 * mean * contrasts.sums(errors) + mean**2 * errors.sum(axis=1)[:, None]

    return (sandwich(m2) / sandwich(m1 * w2 / w1.clip(1e-300)).clip(1e-300)).clip(1, 1e9)


def two_sided(excess: np.ndarray, variance: np.ndarray, third: np.ndarray) -> np.ndarray:
    """A normal tail is too thin for a handful of matches, so the long one is a gamma's with these three cumulants."""
    known = variance > 1e-9 * max(variance.max(initial=0), 1e-300)
    deviation = np.sqrt(np.where(known, variance, 1))
    z, skew = np.where(known, np.abs(excess) / deviation, 0), third / deviation**3 * np.sign(excess)
    shape, p = 4 / skew.clip(0.003)[far := z > 1.5] ** 2, np.ones(excess.shape)
    p[far] = 2 * gammaincc(shape, shape + z[far] * np.sqrt(shape))
    return p.clip(1e-300, 1)


def thresholds(contrasts: Contrasts, weight: np.ndarray, squares: np.ndarray, series: int) -> np.ndarray:
    """The p under which each contrast is a finding (weighted Bonferroni); 0 for one with too few texts on a side."""
    runs = len(contrasts.starts)
    inside, own = contrasts.sums(weight)[:runs], contrasts.sums(squares)[:runs]
    smaller = np.minimum(effective_size(inside, own), effective_size(weight.sum() - inside, squares.sum() - own))
    parts = (enough := smaller >= LEAST_BASE - 1e-9) / max(enough.sum(), 1)
    if contrasts.slope is not None:
        parts = np.r_[(1 - SLOPE_PART) * parts, SLOPE_PART * enough.any()]
    return ERROR_RATE / max(series, 1) * parts
