"""Simulates tables with known effects, for the false findings, power and coverage that docs/findings.md gives."""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from markdown_table import markdown
from scipy.special import expit
from scipy.stats import spearmanr
from surveys import NEGATIVE, NEUTRAL, POSITIVE, months, survey

import foto
from foto.analysis.selection import narrowed, weighted
from foto.findings import audit
from foto.findings.columns import Columns
from foto.findings.crosstab import cross_table
from foto.findings.differences import Differences
from foto.findings.drivers import find_drivers
from foto.findings.grouping import group_rows
from foto.findings.series import series_of
from foto.findings.shares import Shares
from foto.table.scores import Scores, read_scores

LEVELS = np.array([0.16, 0.3, 0.1, 0.05, 0.02, 0.5, 0.005, 0.2])
MONTH = np.arange(1200) // 100


def rates(chances: np.ndarray, by: str, runs: int, only_first: bool = False, **columns) -> dict[str, float]:
    """How often a table of these chances, texts by aspects, gets a finding, a note on a mix, or a letter."""
    rng, result = np.random.default_rng(0), survey(chances > 1, **columns)._result
    result = weighted(result, "weight") if "weight" in columns else result
    grouping, others, counts = group_rows(result.corpus.values(by), result.answered), Columns(result), np.zeros(3)
    for _ in range(runs):
        drawn = replace(result, matches=rng.random(chances.shape) < chances)
        vars(drawn)["weights"] = result.weights  # read once
        found = Differences(Shares(drawn, series_of(drawn), grouping), others)
        marks = [] if by == "date" else cross_table(drawn, [grouping], "aspects", others).above[0]
        letters = any(mark.isupper() for row in marks for mark in row)
        counts += any(own.series == 0 or not only_first for own in found.findings), bool(found.mixes), letters
    return dict(zip(["finding", "mix named", "letter"], 100 * counts / runs, strict=True))


def false_findings(runs: int) -> None:
    rng, flat = np.random.default_rng(1), np.tile(LEVELS, (1200, 1))
    weight, date, team = rng.lognormal(0, 0.8, 1200), months(MONTH), rng.choice(list("ABCDEF"), 1200)
    heavy, uneven = (weight > np.quantile(weight, 0.8))[:, None], rng.geometric(0.08, 1200).astype(str)
    opened, drifting = (MONTH >= 6) & (rng.random(1200) < 0.5), rng.random(1200) < 0.4 + MONTH / 55
    online, north = rng.random(1200) < 0.15 + MONTH / 16, rng.random(1200) < np.where(team < "C", 0.8, 0.2)

    def mixed(*columns: np.ndarray) -> np.ndarray:
        return flat * (0.5 + sum(columns)[:, None] / len(columns))

    cases = {
        "12 months of 100 texts": (flat, "date", {"date": date}),
        "the same, one aspect": (flat[:, :1], "date", {"date": date}),
        "30 days, ever thinner": (flat, "date", {"date": np.datetime64("2025-01-01") + rng.geometric(0.15, 1200) % 30}),
        "6 groups": (flat, "team", {"team": team}),
        "60 groups, most of them thin": (flat, "team", {"team": np.char.add("t", uneven)}),
        "months, weighted": (flat, "date", {"date": date, "weight": weight}),
        "months, very uneven weights": (flat, "date", {"date": date, "weight": weight**1.6}),
        "groups, weighted, matches heavier": (flat * (0.5 + 1.4 * heavy), "team", {"team": team, "weight": weight}),
        "a mix: a shop opens": (mixed(opened), "date", {"date": date, "shop": opened}),
        "a mix: a slow drift": (mixed(drifting), "date", {"date": date, "shop": drifting}),
        "two mixes at once": (mixed(opened, online), "date", {"date": date, "shop": opened, "online": online}),
        "a mix between groups": (mixed(north), "team", {"team": team, "north": north}),
    }
    table = {name: rates(chances, by, runs, **columns) for name, (chances, by, columns) in cases.items()}
    print(markdown(pd.DataFrame(table).T, "No true difference: % of tables", 1))


def power(runs: int) -> None:
    opened = (MONTH >= 6) & (np.arange(1200) % 2 == 0)
    shapes = {
        "two months at 29%": 0.13 * np.isin(MONTH, [7, 8]),
        "three months at 29%": 0.13 * np.isin(MONTH, [6, 7, 8]),
        "the last month at 35%": 0.19 * (MONTH == 11),
        "a step to 26% half way": 0.1 * (MONTH >= 6),
        "a slope to 32%": 0.16 * MONTH / 11,
        "three months at 32%, and a shop opens": 0.16 * np.isin(MONTH, [2, 3, 4]) + 0.2 * opened,
    }
    table = {}
    for name, rise in shapes.items():
        chances, shop = np.tile(LEVELS, (1200, 1)), {"shop": opened} if "shop" in name else {}
        chances[:, 0] += rise
        found = (rates(chances[:, :count], "date", runs // 2, True, date=months(MONTH), **shop) for count in (1, 8))
        table[name] = dict(zip(["1 aspect", "8 aspects"], (own["finding"] for own in found), strict=True))
    print(markdown(pd.DataFrame(table).T, "From 16%, with 100 texts a month: % found", 0))


def planted(rng: np.random.Generator, size: int, kind: str, strength: float = 1) -> tuple:
    """Matches, sentiments, weights, scores, and each aspect's and side's true impact by the definition."""
    mood = rng.normal(size=(size, 1))  # makes aspects come together
    matches = rng.random((size, 6)) < expit(np.array([-1, -1.5, -2, -2.5, -3.5, -2]) + 0.8 * mood)
    sentiments = rng.choice([NEGATIVE, NEUTRAL, POSITIVE], (size, 6), p=[0.5, 0.15, 0.35])
    worth = strength * np.array([[-1, -0.6, -0.3, -1.2, -0.8, 0], [0, -0.1, 0, 0, 0, 0], [0.5, 0.2, 0.4, 0, 0.3, 0]])
    effects, noise = matches * worth[sentiments, np.arange(6)], rng.normal(size=size)
    weights = rng.lognormal(0, 0.7, size) * (1 + matches[:, 0]) if kind == "weighted" else np.ones(size)

    def score(total: np.ndarray) -> np.ndarray:
        if kind == "yes or no":
            return 1.0 * (0.3 + total + noise > 0)
        return np.clip(np.round(3.5 + total + noise), 1, 5) if kind != "unbounded" else total + noise

    scores, truth = score(total := effects.sum(axis=1)), {}
    for s in range(6):
        for side, own in {"all": True, "negative": sentiments[:, s] == 0, "positive": sentiments[:, s] == 2}.items():
            truth[chr(97 + s), side] = np.average(scores - score(total - effects[:, s] * own), weights=weights)
    return matches, sentiments, weights, scores, pd.Series(truth)


def impacts(runs: int) -> None:
    rng, table = np.random.default_rng(0), {}
    cases = [("unbounded", 1000), ("stars", 200), ("stars", 1000), ("stars", 5000), ("yes or no", 1000)]
    for kind, size in [*cases, ("weighted", 1000)]:
        truth, empty = planted(rng, 1_000_000, kind)[-1], survey(np.zeros((size, 6), bool))._result

        def found(strength: float, kind: str = kind, size: int = size, empty=empty) -> pd.DataFrame:
            matches, sentiments, weights, scores, _ = planted(rng, size, kind, strength)
            result = replace(empty, matches=matches, sentiments=sentiments)
            vars(result)["weights"] = weights
            return find_drivers(result, Scores("score", scores, True, [])).table.set_index(["aspect", "side"])

        tables = [found(1).loc[truth.index] for _ in range(runs // 4)]
        covered = np.mean([(own["low"] <= truth) & (truth <= own["high"]) for own in tables], axis=0)
        false = np.mean([found(0)["stands_out"].any() for _ in range(runs // 4)])
        table[f"{kind}, {size:,} texts"] = {"covered": covered.mean(), "worst row": covered.min(), "false": false}
    print(markdown(100 * pd.DataFrame(table).T, "Impacts: % of 95% intervals that cover, and of false findings", 1))


def corrections(runs: int) -> None:
    """Two groups with 10% and 30%, and a model that finds 70% of those texts and 4% of the others."""
    rng, group, covered = np.random.default_rng(0), np.arange(4000) % 2, {"unchecked": [], "audited": []}
    truth, empty = np.array([0.1, 0.3]), survey(group > 1, team=group)._result
    grouping = group_rows(empty.corpus.values("team"), empty.answered)
    for run in range(runs // 5):
        about = rng.random(4000) < truth[group]
        relevance = expit(rng.normal(np.where(about, 0.524, -1.75)))[:, None]
        result = replace(empty, relevance=relevance, matches=relevance >= 0.5)
        sample = audit.draw(result, "a", 150, run)
        checked = audit.judged(result, sample, {row: bool(about[row]) for row in sample.rows.tolist()})
        for own, name in ((result, "unchecked"), (checked, "audited")):
            shares = Shares(own, series_of(own), grouping)
            (low,), (high,) = shares.interval
            covered[name].append([*(low <= truth) & (truth <= high), *shares.share[0], *(high - low)])
    names = [f"{what} {share:.0%}" for what in ("covers", "mean for", "width at") for share in truth]
    table = pd.DataFrame({name: 100 * np.mean(own, axis=0) for name, own in covered.items()}, names).T
    print(markdown(table, "Shares under the model's errors, in %", 1))


def real(folder: str, score: str, column: str) -> None:
    result, rng, found = foto.load(folder)._result, np.random.default_rng(0), []
    scores = read_scores(result.corpus, score)
    for _ in range(50):
        first = rng.permutation(len(result.corpus)) % 2 == 0
        parts = (find_drivers(narrowed(result, rows, ""), scores).table for rows in (first, ~first))
        both = next(parts).merge(next(parts), on=["aspect", "side"])
        found.append({side: spearmanr(own["impact_x"], own["impact_y"])[0] for side, own in both.groupby("side")})
    print(markdown(pd.DataFrame(found).agg(["median", "min"]), "Spearman's ρ of the impacts in 50 random halvings", 2))
    grouping, others, counts = group_rows(result.corpus.values(column), result.answered), Columns(result, score), {}
    for of in ("aspects", "topics"):
        shares = Shares(result, series_of(result, of), grouping)
        shuffled = (
            replace(shares, grouping=replace(grouping, of_row=_shuffled(rng, grouping.of_row))) for _ in range(200)
        )
        false, own = sum(bool(Differences(each, others).findings) for each in shuffled), Differences(shares, others)
        counts[of] = {"findings": len(own.findings), "mixes": len(own.mixes), "of 200 shuffles with a finding": false}
    print(markdown(pd.DataFrame(counts).T, f"By {column}"))


def _shuffled(rng: np.random.Generator, groups: np.ndarray) -> np.ndarray:
    groups = groups.copy()
    groups[groups >= 0] = rng.permutation(groups[groups >= 0])
    return groups


if __name__ == "__main__":
    parts = {"false": false_findings, "power": power, "impacts": impacts, "corrections": corrections}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument(
        "--real", nargs=3, metavar=("DIR", "SCORE", "COLUMN"), help="Instead: halve and shuffle an analysis."
    )
    given = parser.parse_args()
    for part in [] if given.real else given.only:
        parts[part](given.runs)
    if given.real:
        real(*given.real)
