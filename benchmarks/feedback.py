"""Measures counts, sentiment and teaching on reviews and comments that people have labelled."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from labelled import corpus, run_parts
from markdown_table import markdown
from sklearn.metrics import average_precision_score, f1_score

import foto

ASPECTS = tomllib.loads(Path(__file__).with_name("feedback_aspects.toml").read_text("utf-8"))
ENGLISH = [name for name in ASPECTS if not name.endswith("_de")]
ROWS, CODED, MARKED = 4000, 100, 20
OPPOSITE = {"positive": "negative", "negative": "positive"}
SYNONYMS = {
    "nhs_fft": "food,meals+drink|medication+tablets|cleanliness+hygiene|waiting time,delay+wait"
    "|phone,contacting+telephone",
    "fabsa": "app,website+site|price,value for money+cost|discount,promotion+voucher|login,account access+sign in",
    "oats_hotels": "staff,service+employees|location+area|clean,dirty+spotless|price,value+cost",
}


@cache
def feedback(name: str, data: Path) -> pd.DataFrame:
    return pd.read_csv(data / f"feedback/{name}.csv.gz", keep_default_na=False)[:ROWS]


@cache
def plain(name: str, data: Path) -> foto.Analysis:
    return foto.FocusMap().fit(feedback(name, data)["text"]).analysis_


def sides(table: pd.DataFrame, pattern: str) -> np.ndarray:
    """Each text's labelled sentiment on the aspect; empty where it is not about it."""
    pairs = table[["label", "sentiment"]].map(lambda cell: cell.split("|")).to_numpy()
    said = (
        {(tones + [""] * len(own))[i] for i, label in enumerate(own) if re.search(pattern, label)}
        for own, tones in pairs
    )
    names = {0: "", 1: "neutral", 2: "positive", 3: "negative", 5: "mixed"}
    return np.array([names[2 * ("positive" in own) + 3 * ("negative" in own) or bool(own)] for own in said])


@cache
def asked(name: str, data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    analysis = plain(name, data).focus({f"a{i}": aspect["keywords"] for i, aspect in enumerate(ASPECTS[name])})
    return analysis.documents(), analysis.aspects()


def figures(name: str, data: Path) -> Iterator[dict]:
    table, (documents, found) = feedback(name, data), asked(name, data)
    for i, aspect in enumerate(ASPECTS[name]):
        truth, match = sides(table, aspect["pattern"]), documents[f"match_a{i}"].to_numpy()
        row = {"corpus": name, "headline": aspect.get("headline", False), "unsure": found["unsure"][i]}
        if side := aspect.get("side"):
            wrong = (truth[match] == OPPOSITE[side]).sum() / max(match.sum(), 1)
            yield row | {"sided_f1": f1_score(np.isin(truth, [side, "mixed"]), match), "opposite": wrong}
            continue
        search = table["text"].str.contains(
            "|".join(rf"\b{re.escape(word)}" for word in aspect["keywords"]), case=False
        )
        right = [documents[f"sentiment_a{i}"][match & (truth == side)].eq(side) for side in OPPOSITE]
        yield row | {
            "score_ap": average_precision_score(truth != "", documents[f"relevance_a{i}"]),
            "match_f1": f1_score(truth != "", match),
            "keyword_f1": f1_score(truth != "", search),
            "count_error": abs(match.sum() / (truth != "").sum() - 1),
            "sentiment": np.mean([own.mean() for own in right]) if min(map(len, right)) >= 10 else np.nan,
        }


def counts(data: Path) -> None:
    runs = pd.DataFrame([row for name in ASPECTS for row in figures(name, data)])
    how = dict.fromkeys(
        ["score_ap", "match_f1", "keyword_f1", "count_error", "sentiment", "sided_f1", "opposite"], "mean"
    )
    for headline, own in runs.groupby("headline"):
        table = own.groupby("corpus", sort=False).agg(how | {"count_error": "median"})
        table.loc["mean of the English"] = table.reindex(ENGLISH).mean()
        print(markdown(table, "Headline aspects" if headline else "Other aspects", 2))
    subjects = runs.dropna(subset="match_f1").groupby("unsure")
    print(
        markdown(
            subjects.agg({"match_f1": "mean", "count_error": "median"}).assign(aspects=subjects.size()), "Unsure", 2
        )
    )


def calibration(data: Path) -> None:
    parts = []
    for name in ENGLISH:
        for i, aspect in enumerate(ASPECTS[name]):
            truth, relevance = (
                sides(feedback(name, data), aspect["pattern"]) != "",
                asked(name, data)[0][f"relevance_a{i}"],
            )
            if aspect.get("headline") and "side" not in aspect:
                parts.append(
                    pd.DataFrame({"relevance": relevance, "relevant": truth / truth.sum(), "texts": 1 / truth.sum()})
                )
    texts = pd.concat(parts)
    bands = texts.groupby(pd.cut(texts.pop("relevance"), [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1])).sum()
    print(markdown((bands["relevant"] / bands["texts"]).to_frame("relevant"), "The share that is relevant", 2))

    documents, said = asked("mams", data)[0], []
    for i, aspect in enumerate(ASPECTS["mams"]):
        if aspect.get("headline") and "side" not in aspect:
            said.append(
                pd.DataFrame(
                    {"label": sides(feedback("mams", data), aspect["pattern"]), "said": documents[f"sentiment_a{i}"]}
                )
            )
    both = pd.concat(said, ignore_index=True).query("label in ['negative', 'neutral', 'positive']")
    print(markdown(pd.crosstab(both["label"], both["said"], normalize="index"), "Sentiment on mams", 2))


def teaching(data: Path) -> None:
    rows = []
    for name in ENGLISH:
        aspects = {f"a{i}": a for i, a in enumerate(ASPECTS[name]) if a.get("headline") and "side" not in a}
        truth = pd.DataFrame({key: sides(feedback(name, data), a["pattern"]) != "" for key, a in aspects.items()})
        untaught = plain(name, data).focus({key: aspect["keywords"] for key, aspect in aspects.items()})
        drawn = untaught.coding_sheet(CODED)["row"]
        analyses = {"untaught": untaught} | {
            how: untaught.teach(truth.loc[own].rename_axis("row").reset_index())
            for how, own in (("at random", range(CODED)), ("drawn by foto", drawn))
        }
        rest = truth.index.difference([*range(CODED), *drawn])
        tables = {how: analysis.documents().loc[rest] for how, analysis in analyses.items()}
        scores = {
            how: np.mean([f1_score(truth[k][rest], own[f"match_{k}"]) for k in truth]) for how, own in tables.items()
        }
        rows.append({"corpus": name, **scores})
    table = pd.DataFrame(rows).set_index("corpus")
    table.loc["mean"] = table.mean()
    print(markdown(table, f"match_f1 on the other rows, after coding {CODED}", 2))


def corrections(data: Path) -> None:
    """Only errors are marked, as people do when they read a list."""
    rows, rng = [], np.random.default_rng(0)
    for name in ENGLISH:
        texts = feedback(name, data)["text"]
        for aspect in (own for own in ASPECTS[name] if own.get("headline") and "side" not in own):
            truth, words = sides(feedback(name, data), aspect["pattern"]) != "", aspect["keywords"]
            untaught = plain(name, data).focus({"a": words})
            said = untaught.documents()["match_a"].to_numpy()
            missed, false = (rng.permutation(np.flatnonzero(own))[:MARKED] for own in (truth & ~said, said & ~truth))
            ways = {"missed texts": (missed, []), "false matches": ([], false), "both": (missed, false)}
            for way, (like, unlike) in ways.items():
                marked = foto.Aspect(words, "a", like=list(texts[like]), unlike=list(texts[unlike]))
                match = untaught.focus([marked]).documents()["match_a"]
                rows.append((way, f1_score(truth, said), f1_score(truth, match), match.sum() / truth.sum()))
    table = pd.DataFrame(rows, columns=["marked", "match_f1 before", "after", "count over the truth"])
    how = dict.fromkeys(table.columns[1:3], "mean") | {"count over the truth": "median"}
    print(markdown(table.groupby("marked", sort=False).agg(how), f"After marking {MARKED} errors of a kind", 2))


def steadiness(data: Path) -> None:
    changes = []
    for name, lists in SYNONYMS.items():
        pairs = [(words.split(","), more) for words, more in (each.split("+") for each in lists.split("|"))]
        aspects = {f"{i}{n}": [*words, *[more] * n] for i, (words, more) in enumerate(pairs) for n in (0, 1)}
        before, after = plain(name, data).focus(aspects).aspects()["matches"].to_numpy().reshape(-1, 2).T
        changes += list(abs(after / before - 1))
    print(
        f"{len(changes)} synonyms move a count by {np.median(changes):.0%} in the median, {max(changes):.0%} at most."
    )


def neighbouring_codes(data: Path) -> None:
    """Counts that were plainly wrong before passages and sides."""

    def matches(table: pd.DataFrame, *keywords: str) -> list[pd.DataFrame]:
        documents = foto.FocusMap(keywords).fit(table).analysis_.documents()
        return [documents[documents[f"match_{keyword}"]] for keyword in keywords]

    rude, waiting = matches(survey := corpus("nhs_survey", data), "rude staff", "waiting")
    holding = survey["text"].str.contains(r"\brude", case=False)
    print(f"rude staff: {len(rude)} matches, {holding[rude.index].sum()} of the {holding.sum()} texts that say so;")
    print(f"  {rude['sentiment'].eq('positive').mean():.0%} are positive overall. waiting: {len(waiting)} matches.")
    (cancelled,) = matches(pd.read_csv(data / "feedback/rated_reviews.csv.gz"), "cancelled order")
    print(
        f"cancelled order: {len(cancelled)} matches, {cancelled['text'].str.contains('(?i)cancel').mean():.0%} say so."
    )
    (stolen,) = matches(corpus("banking77", data), "stolen card")
    print(f"stolen card: {len(stolen)} matches, {stolen['label'].eq('lost_or_stolen_phone').sum()} about a phone.")


if __name__ == "__main__":
    parts = counts, calibration, teaching, corrections, steadiness, neighbouring_codes
    run_parts(__doc__, {part.__name__: part for part in parts})
