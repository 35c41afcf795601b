"""Measures audits, learning from judgements and new topics against the labelled corpora."""

from pathlib import Path

import numpy as np
import pandas as pd
from labelled import ASPECTS, HEADLINE, corpus, headline, named, plain_fit, run_parts
from markdown_table import markdown
from scipy.stats import beta
from sklearn.metrics import f1_score

import foto
from foto.findings import survey

SAMPLE, REPEATS, RARE = 150, 40, 0.03
HELD_OUT, BATCHES = 4, 6


def asked(data: Path, uses: tuple[str, ...]):
    """Each aspect's analysis and name, with what the labels say of each text."""
    for name, aspects in ASPECTS.items():
        for aspect in (aspect for aspect in aspects if aspect["use"] in uses):
            truth = corpus(name, data)["label"].isin(aspect["labels"]).to_numpy()
            yield aspect["use"], plain_fit(name, data).focus(named([aspect])), aspect["keywords"][0], truth


def simulated(documents: pd.DataFrame, name: str, truth: np.ndarray) -> pd.DataFrame:
    """Audits in which the labels are the judge, each beside a plain random sample with its exact interval."""
    ranked = truth[np.argsort(-documents[f"relevance_{name}"].to_numpy(), kind="stable")]
    matches, rows = documents[f"match_{name}"].sum(), []
    found, total = ranked[:matches].sum(), ranked.sum()
    for seed in range(REPEATS):
        plan = survey.design(len(ranked), matches, SAMPLE, seed)
        above, below = survey.relevant_counts(plan, ranked[plan.drawn].astype(float))
        estimates = {
            "count": (above + below, total),
            "precision": (above / max(matches, 1), found / max(matches, 1)),
            "recall": (above / (above + below).clip(1), found / total),
        }
        row = {
            key: (own := survey.interval(draws))["low"] <= true <= own["high"]
            for key, (draws, true) in estimates.items()
        }
        count, hits = survey.interval(above + below), np.random.default_rng(seed).choice(ranked, SAMPLE, False).sum()
        plain = beta.ppf(0.975, hits + 1, SAMPLE - hits) - np.nan_to_num(beta.ppf(0.025, hits, SAMPLE - hits + 1))
        rows.append(
            row | {"width": (count["high"] - count["low"]) / (plain * len(ranked)), "lower": count["low"] / total}
        )
    return pd.DataFrame(rows)


def coverage(data: Path) -> None:
    rows = []
    for use, analysis, name, truth in asked(data, ("tune", "check")):
        runs = simulated(analysis.documents(), name, truth)
        rows.append({"use": use, "share": "under 3%" if truth.mean() < RARE else "3% or more", **runs.mean()})
    groups = pd.DataFrame(rows).drop(columns="lower").groupby(["use", "share"])
    table = groups.mean().assign(**{"worst count": groups["count"].min(), "aspects": groups.size()})
    print(markdown(table, f"Coverage in {REPEATS} audits of {SAMPLE} texts for each aspect"))

    sample, refund = corpus("banking77", data).sample(6000, random_state=0), headline("banking77")[0]
    truth = sample["label"].isin(refund["labels"]).to_numpy()
    runs = simulated(foto.FocusMap(named([refund])).fit(sample).analysis_.documents(), "refund", truth)
    lower = f"{runs['lower'].mean():.0%} of the true count on average, and {runs['lower'].min():.0%} at the least"
    print(f"refund, {truth.mean():.1%} of 6,000 bank questions: the lower bound is {lower}.\n")


def learning(data: Path) -> None:
    rows = []
    for use, analysis, name, truth in asked(data, ("tune", "check")):
        for size in (20, 50):
            sheet = analysis.audit_sheet(name, size)
            taught = analysis.learn(name, sheet.assign(relevant=truth[sheet["row"]]))
            texts = analysis.documents()["text"].str.casefold().str.split().str.join(" ")
            unseen = ~texts.isin(texts.iloc[sheet["row"]]).to_numpy()
            before, after = (
                f1_score(truth[unseen], a.documents()[f"match_{name}"][unseen]) for a in (analysis, taught)
            )
            rows.append(
                {
                    "use": use,
                    "judgements": size,
                    "before": before,
                    "after": after,
                    "gain": after - before,
                    "worse by .05": after < before - 0.05,
                }
            )
    print(
        markdown(pd.DataFrame(rows).groupby(["use", "judgements"]).mean(), "match_f1 on the texts that were not judged")
    )


def new_themes(data: Path) -> None:
    """Fits on four fifths of the texts, less some labels, and places the last fifth with them and without."""
    rows = []
    for name, seed in [*(("banking77", seed) for seed in range(BATCHES)), *((name, 0) for name in HEADLINE[1:])]:
        table = corpus(name, data).sample(frac=1, random_state=seed)
        held = np.random.default_rng(seed).choice(table["label"].unique(), HELD_OUT * (name == "banking77"), False)
        old, batch = table[len(table) // 5 :], table[: len(table) // 5]
        fitted = foto.FocusMap().fit(old[~old["label"].isin(held)]).analysis_
        ordinary, placed = fitted.place(batch[~batch["label"].isin(held)]), fitted.place(batch)
        documents = placed.documents()
        themes = [labels.value_counts(normalize=True) for _, labels in documents.groupby("new_theme")["label"]]
        found = {shares.index[0] for shares in themes} & set(held)
        rows.append(
            {
                "corpus": name,
                "batches": 1,
                "labels held out": len(held),
                "came back": len(found),
                "topics of other labels": sum(shares.index[0] not in held for shares in themes),
                "topics in ordinary batches": len(ordinary.new_themes()),
                "ordinary texts": len(ordinary.documents()),
                "of those, fit nothing": ordinary.documents()["fits_nothing"].sum(),
            }
        )
        print(name, "missed:", sorted(set(held) - found), "themes:", placed.new_themes()["name"].tolist())
    print(markdown(pd.DataFrame(rows).groupby("corpus", sort=False).sum(), "New topics"))


if __name__ == "__main__":
    run_parts(__doc__, {"coverage": coverage, "learning": learning, "new-topics": new_themes})
