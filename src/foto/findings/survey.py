"""Counts the relevant texts in a ranking from a judged sample of it. docs/audit.md gives the method."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, softmax

ABOVE, BELOW, JUDGEMENTS_A_STRATUM = 3, 6, 8
DRAWS = 3000
LOGITS = np.linspace(-11, 8, 96)
SLOPES = np.array([0.0, 0.7, 1.4, 2.1, 2.8, 3.5])
"""How fast the logit of the relevant share may fall with the logarithm of the rank."""
WANDER = 1.4
"""The standard deviation of a stratum's logit around that slope."""
TAIL = 0.015
"""Left out at each end. Less than 2.5%, so that the interval also covers an aspect that the prior fits badly."""


@dataclass(frozen=True)
class Design:
    bounds: np.ndarray
    """Stratum h holds the ranks from bounds[h] to bounds[h + 1]."""
    matches: int
    drawn: np.ndarray
    """Ranks, in random order."""

    def first(self, count: int) -> "Design":
        return Design(self.bounds, self.matches, self.drawn[:count])


def design(total: int, matches: int, size: int, seed: int) -> Design:
    """Equal strata above the cut-off, and below it ever larger ones, which are sampled ever more thinly."""
    size, others = min(size, total), total - matches
    parts = int(np.clip(size // JUDGEMENTS_A_STRATUM, 2, ABOVE + BELOW))
    above = np.linspace(0, matches, max(parts // 3, 1) + 1)
    scale = max(matches, total / 100, 1)
    below = matches + np.geomspace(scale, scale + others, parts - len(above) + 2) - scale
    bounds = np.unique(np.r_[above, below, total].round().astype(int))
    sizes, middles = np.diff(bounds), (bounds[:-1] + bounds[1:]) / 2

    # Neyman's allocation, for the shares that a ranking of ordinary quality has.
    expected = np.where(middles < matches, 0.75, 0.4 * (scale / (middles - matches + scale).clip(1)) ** 1.7)
    merit, counts = sizes * np.sqrt(expected * (1 - expected)) * np.where(middles < matches, 1.6, 1), 0 * sizes
    for _ in range(size):
        counts[np.argmax(np.where(counts < sizes, merit / (counts + 1e-9), -1))] += 1
    rng = np.random.default_rng(seed)
    drawn = [start + rng.choice(n, k, replace=False) for start, n, k in zip(bounds, sizes, counts, strict=False)]
    return Design(bounds, matches, rng.permutation(np.concatenate(drawn)))


def relevant_counts(plan: Design, verdicts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Draws from the posterior of the number of relevant texts above and below the cut-off.

    `verdicts` is 1, 0 or NaN for each drawn rank.
    """
    rng, known = np.random.default_rng(0), ~np.isnan(verdicts)
    sizes, strata = np.diff(plan.bounds), np.searchsorted(plan.bounds, plan.drawn[known], "right") - 1
    judged, hits = np.bincount(strata, None, len(sizes)), np.bincount(strata, verdicts[known], len(sizes))
    steps = np.diff(np.log((plan.bounds[:-1] + plan.bounds[1:]) / 2)).clip(max=1)
    shares = expit(_logits(hits, judged - hits, steps, rng))
    counts = hits + rng.binomial(sizes - judged, shares)
    above = plan.bounds[1:] <= plan.matches
    return counts[:, above].sum(axis=1), counts[:, ~above].sum(axis=1)


def interval(draws: np.ndarray) -> dict[str, float]:
    low, middle, high = np.quantile(draws, [TAIL, 0.5, 1 - TAIL], method="nearest").tolist()
    return {"estimate": middle, "low": low, "high": high}


def _logits(hits: np.ndarray, misses: np.ndarray, steps: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draws by strata. The logits are a random walk with an unknown slope: filtered forwards, sampled backwards."""
    likelihoods = softmax(hits[:, None] * log_expit(LOGITS) + misses[:, None] * log_expit(-LOGITS), axis=1)
    jumps = LOGITS[:, None] - LOGITS - SLOPES[:, None, None, None] * steps[:, None, None]
    root = 1 / (1 + jumps * jumps / (5 * WANDER**2))
    moves = root * root * root  # Student's t, so that one stratum may break the pattern
    moves /= moves.sum(axis=3, keepdims=True)
    beliefs = [np.tile(likelihoods[0] * np.exp(-0.5 * ((LOGITS - 2) / 3) ** 2), (len(SLOPES), 1))]
    for h, likelihood in enumerate(likelihoods[1:]):
        beliefs.append((beliefs[-1][:, None] @ moves[:, h])[:, 0] * likelihood / beliefs[-1].sum())

    def choose(weights: np.ndarray) -> np.ndarray:
        totals = weights.cumsum(axis=1)
        return (totals < rng.random((DRAWS, 1)) * totals[:, -1:]).sum(axis=1)

    slope, last = np.divmod(rng.choice(beliefs[-1].size, DRAWS, p=beliefs[-1].ravel() / beliefs[-1].sum()), len(LOGITS))
    chosen = [last]
    for h in reversed(range(len(steps))):
        chosen.append(choose(beliefs[h][slope] * moves[slope, h, :, chosen[-1]]))
    return LOGITS[np.column_stack(chosen[::-1])] + np.diff(LOGITS)[0] * rng.uniform(-0.5, 0.5, (DRAWS, len(chosen)))
