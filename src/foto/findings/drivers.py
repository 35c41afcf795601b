"""How far each aspect, its praise and its complaints move a score. docs/findings.md gives the method."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtrit

from foto.analysis.result import Result
from foto.aspects.definition import SENTIMENTS
from foto.errors import InputError, unknown
from foto.findings.accuracy import Z
from foto.findings.contrasts import ERROR_RATE
from foto.findings.grouping import Grouping, crossed
from foto.findings.series import rows_of, sides_of
from foto.labels import membership
from foto.table.scores import Scores
from foto.table.weights import effective_size
from foto.text import counted

FEWEST_SCORED = 20
RIDGE = 0.1
"""In texts. Too little to move an effect, but two aspects with the same texts get wide intervals, not an error."""
PRIOR_TEXTS = 2
"""Each term's variance counts so many more texts of ordinary spread: three that happen to agree prove little."""
CERTAIN = 4.0
"""The z from which the texts' tone tells something about the scale."""


@dataclass(frozen=True)
class Drivers:
    result: Result
    score: str
    table: pd.DataFrame
    """One row for each aspect and side, the most harmful first."""
    scored: int
    effective: float
    mean: float
    nps: float | None
    high_is_good: bool
    within: Sequence[str]
    notices: Sequence[str]

    @property
    def unit(self) -> str:
        return "respondent" if self.result.corpus.questions else "answer"

    @property
    def sign(self) -> int:
        """Times an impact, it gives the gain."""
        return 1 if self.high_is_good else -1


def find_drivers(
    result: Result, scores: Scores, best: str | None = None, nps: bool | None = None, within: Sequence[Grouping] = ()
) -> Drivers:
    if not result.aspects:
        raise InputError("This analysis has no aspect. Add one with foto focus.")
    if result.corpus.questions and result.corpus.questions.column in (own.column for own in within):
        raise InputError("A score belongs to a respondent, not to a question. Choose one question with --where.")
    # A respondent has one score, so their first answer stands for all of them.
    first = _first_answers(result)
    scored = result.answered & ~np.isnan(scores.values) & (first == np.arange(len(first)))
    weights = result.weights * scored
    if np.count_nonzero(weights) < FEWEST_SCORED:
        raise InputError(
            f"Only {scored.sum()} answers have a score in '{scores.name}'; the minimum is {FEWEST_SCORED}."
        )
    effective = float(effective_size(weights.sum(), (weights**2).sum()))
    weights, values = weights / weights.sum() * effective, np.nan_to_num(scores.values)
    high_is_good, notices = direction(result.whole, scores, best)
    sides, aspects = sides_of(result), range(len(result.aspects))
    mentions = (np.unique(first[rows_of(result, s, side)]) for s in aspects for side in sides)
    members = [own[scored[own]] for own in mentions]
    table = pd.DataFrame(
        {
            "aspect": np.repeat([aspect.name for aspect in result.aspects], len(sides)),
            "side": sides * len(aspects),
            "texts": [len(own) for own in members],
            "share": [weights[own].sum() / effective for own in members],
        }
    )
    # A parent would be collinear with its children. Its terms hold only the texts that none of those has.
    below = [[members[child * len(sides)] for child in family[1:]] for family in result.families]
    own = [np.setdiff1d(rows, np.concatenate([rows[:0], *below[i // len(sides)]])) for i, rows in enumerate(members)]
    model = _Regression(members, own, result.covers, weights, crossed(within) if within else None)
    table, net = table.join(model.impacts(values)), None
    if _is_nps(scores, nps, high_is_good):
        points = 100.0 * (values >= 9) - 100.0 * (values <= 6)
        table = table.join(model.impacts(points).rename(columns=lambda name: f"nps_{name.removeprefix('mean_')}"))
        net = weights @ points / effective
    # Bonferroni, over the rows that differ: a complaint's row repeats its aspect's where it has no other mentions.
    z = (table["impact"] / ((table["high"] - table["impact"]) / Z)).abs()
    tests = max(len(table[table["texts"] > 0].drop_duplicates(["aspect", "texts"])), 1)
    table["stands_out"] = z > -stdtrit((table["texts"] - 1 + PRIOR_TEXTS).clip(lower=1), ERROR_RATE / 2 / tests)
    table = table.sort_values("impact", ascending=high_is_good, kind="stable", ignore_index=True)
    mean, columns = weights @ values / effective, [own.column for own in within]
    silent = len(np.unique(result.corpus.respondents[result.chosen & (first < 0) & ~np.isnan(scores.values)]))
    notices = [
        *scores.notices,
        *notices,
        *[f"Left out: {counted(silent, 'row')} with a score but no answer."] * bool(silent),
    ]
    return Drivers(result, scores.name, table, int(scored.sum()), effective, mean, net, high_is_good, columns, notices)


def _first_answers(result: Result) -> np.ndarray:
    """For each row, its respondent's first row with an answer, or -1."""
    respondents, rows = result.corpus.respondents, np.flatnonzero(result.answered)
    first, (answering, places) = np.full(len(respondents), -1), np.unique(respondents[rows], return_index=True)
    first[answering] = rows[places]
    return first[respondents]


class _Regression:
    """Weighted least squares, with a term for each aspect's complaints, its praise and its other mentions."""

    def __init__(
        self,
        members: list[np.ndarray],
        own: list[np.ndarray],
        covers: np.ndarray,
        weights: np.ndarray,
        strata: np.ndarray | None,
    ) -> None:
        """For each aspect and side: all its rows, and those that it does not have from its children."""
        self.members = _indicators(members, len(weights))
        # An aspect's first row is the sum of its terms, and its first term is what its sides leave over.
        parts = np.eye(len(members) // len(covers))
        parts[0] = 1
        self.parts = np.kron(covers, parts)
        terms = _indicators(own, len(weights)) @ sparse.csc_array(np.kron(np.eye(len(covers)), np.linalg.inv(parts).T))
        # Nothing is left over of a respondent who praises in one answer and complains in another.
        terms = terms.maximum(0)
        levels = np.ones((len(weights), 1)) if strata is None else membership(strata, strata.max() + 1)
        self.design, self.weights = sparse.hstack([terms, sparse.csc_array(levels)], "csr"), weights
        self.prior = np.r_[np.ones(len(members)), np.zeros(levels.shape[1])]
        self.inverse = np.linalg.inv(self._gram(weights) + np.diag(RIDGE * self.prior + 1e-9))

    def _gram(self, weights: np.ndarray) -> np.ndarray:
        return (self.design.T @ self.design.multiply(weights[:, None])).toarray()

    def impacts(self, values: np.ndarray) -> pd.DataFrame:
        """impact = Σ effect × share over a row's terms. Its variance has both: the effects' is the sandwich."""
        w, size, count = self.weights, self.weights.sum(), len(self.parts)
        effects = self.inverse @ (self.design.T @ (w * values))
        errors, shares = values - self.design @ effects, self.design.T @ w / size
        freedom = size / max(size - np.count_nonzero(shares), 1)
        doubt = PRIOR_TEXTS * (w @ errors**2) / size + RIDGE**2 * (
            effects[:count] @ effects[:count]
        )  # and the ridge's bias
        meat = self._gram((w * errors) ** 2) + np.diag(self.prior * doubt)
        of_effects = (freedom * self.inverse @ meat @ self.inverse)[:count, :count]
        squares, shares = self._gram(w**2)[:count, :count], shares[:count]
        cross = np.outer(squares.diagonal(), shares)
        of_shares = (squares - cross - cross.T + np.outer(shares, shares) * (w @ w)) / size**2
        by_share, by_effect = self.parts * shares, self.parts * effects[:count]
        variance = (by_share @ of_effects * by_share).sum(axis=1) + (by_effect @ of_shares * by_effect).sum(axis=1)
        impact, half = by_share @ effects[:count], Z * np.sqrt(variance.clip(0))
        inside, total = self.members.T @ w, self.members.T @ (w * values)
        outside = np.where(size - inside > 1e-9 * size, size - inside, np.nan)
        means = {
            "mean_with": total / np.where(inside > 0, inside, np.nan),
            "mean_without": (w @ values - total) / outside,
        }
        return pd.DataFrame({**means, "impact": impact, "low": impact - half, "high": impact + half})


def _indicators(members: list[np.ndarray], size: int) -> sparse.csc_array:
    rows, starts = np.concatenate(members), np.cumsum([0, *map(len, members)])
    return sparse.csc_array((np.ones(len(rows)), rows, starts), shape=(size, len(members)))


def _is_nps(scores: Scores, asked: bool | None, high_is_good: bool) -> bool:
    points = pd.unique(scores.values[~np.isnan(scores.values)])
    fits = bool(np.isin(points, range(11)).all() and points.max() > 7 and high_is_good)
    if asked and not fits:
        raise InputError(f"NPS needs whole scores from 0 to 10, with 10 the best, and '{scores.name}' has others.")
    evident = points.min() == 0 or bool(re.search(r"(?i)nps|recommend", scores.name))
    return fits and (evident if asked is None else asked)


def direction(result: Result, scores: Scores, best: str | None) -> tuple[bool, list[str]]:
    """Whether high is good: by the user's word, the labels or the texts' tone. With notices."""
    if best not in (None, "high", "low"):
        raise unknown("best end of a scale", best, ["high", "low"])
    known = scores.high_is_good if best is None else best == "high"
    assumed = [f"A high {scores.name} was taken to be good. If it is not, add --best low."] * (known is None)
    if result.overall is None:
        return known is not False, assumed
    tone = (result.overall == SENTIMENTS.index("positive")) * 1.0 - (result.overall == SENTIMENTS.index("negative"))
    texts = pd.DataFrame({"score": scores.values, "tone": tone})[result.answered].dropna()
    z = texts["score"].rank().corr(texts["tone"]) * np.sqrt(len(texts)) if texts.nunique().min() > 1 else 0
    if known is None and abs(z) > Z:
        known = bool(z > 0)
        assumed = [f"A low {scores.name} is good, by the tone of the texts. --best high overrules that."] * (not known)
    return known is not False, assumed + _strays(texts, scores.name)


def _strays(texts: pd.DataFrame, name: str) -> list[str]:
    """Codes for no answer often follow the scale's last point, and their texts then turn back in tone."""
    points = texts.groupby("score")["tone"].agg(["mean", "size"])
    if not 3 < len(points) <= 12:
        return []
    tones = points["mean"] * np.sign(texts["score"].rank().corr(texts["tone"]) if texts["tone"].nunique() > 1 else 0)
    errors = texts["tone"].var() / points["size"]
    last = (tones - Z * np.sqrt(errors)).idxmax()
    beyond = points.index[points.index > last]
    back = beyond[(tones[last] - tones[beyond]) > CERTAIN * np.sqrt(errors[last] + errors[beyond])]
    codes = ",".join(f"{code:g}" for code in back)
    return [
        f"The texts with a {name} of {codes} do not fit the order of the scale. If that means no answer, the figures "
        f"are wrong until you add --missing {codes}, with any other such codes."
    ] * bool(codes)
