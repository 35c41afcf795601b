"""Quality on a large corpus: what its sample costs, planted texts, rare aspects, and the index's recall."""

import time
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from labelled import ASPECTS, aspect_figures, corpus, knn, named, nmi, run_parts
from markdown_table import markdown

import foto
from foto.vectors.lookup import Lookup
from foto.vectors.neighbours import Features
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER
from foto.vectors.tuning import CANDIDATES, NEIGHBOURS

RARE = tomllib.loads(Path(__file__).with_name("rare_aspects.toml").read_text("utf-8"))
PLANTED = {
    ("banking77", "passcode_forgotten"): ["passcode"],
    ("banking77", "apple_pay_or_google_pay"): ["Apple Pay", "Google Pay"],
    ("stackoverflow", "magento"): ["magento"],
    ("nhs_survey", "Time spent waiting for first appt/referral/service"): ["waiting list", "referral"],
}
"""Themes with their model-chosen keywords."""


def exact(data: Path) -> None:
    table, aspects = pd.read_csv(data / "yahoo_titles.csv.gz", keep_default_na=False), ASPECTS["yahoo_titles"]
    rows = {}
    for size in (None, 50_000, 25_000, 12_000, 3000):
        analysis = foto.FocusMap(named(aspects), n_topics=50, sample_size=size).fit(table).analysis_
        documents, figures = analysis.documents(), aspect_figures(analysis, aspects).mean().drop("keyword_f1")
        rows[f"{size:,}" if size else "all 60,000 (exact)"] = {"knn": knn(documents), **figures, "nmi": nmi(documents)}
    print(markdown(pd.DataFrame(rows).T.rename_axis("fitted on"), "yahoo_titles"))


def planted(data: Path) -> None:
    themes = [
        corpus(name, data).query("label == @label").drop_duplicates("text").sample(100, random_state=0)
        for name, label in PLANTED
    ]
    titles = pd.read_parquet(data / "reddit_titles.parquet").assign(label="")
    table = pd.concat([titles, *themes]).sample(frac=1, random_state=0, ignore_index=True)
    analysis = foto.FocusMap(list(PLANTED.values())).fit(table).analysis_
    documents, topics, rows = analysis.documents(), analysis.topics().set_index("topic"), {}
    for (_, label), keywords in PLANTED.items():
        own, matches = documents["label"] == label, documents[f"match_{keywords[0]}"]
        homes = documents["topic"][own].value_counts()
        # A topic is theirs if they are most of it.
        theirs = homes.index[homes > topics["size"][homes.index].to_numpy() / 2]
        rows[", ".join(keywords)] = {
            "hold a keyword": documents[f"why_{keywords[0]}"][own].str.startswith("holds").sum(),
            "found": matches[own].sum(),
            "other matches": matches[~own].sum(),
            "in topics of their own": homes[theirs].sum(),
            "others in those": documents["topic"][~own].isin(theirs).sum(),
            "the largest of those": topics["name"][theirs[0]] if len(theirs) else "",
        }
    print(markdown(pd.DataFrame(rows).T.rename_axis("keywords"), "100 planted texts for each"))


@cache
def eighth(data: Path) -> tuple[pd.DataFrame, foto.Analysis]:
    table = pd.read_parquet(data / "reddit_titles.parquet").sample(125_000, random_state=1, ignore_index=True)
    return table, foto.FocusMap().fit(table).analysis_


def rare(data: Path) -> None:
    (table, analysis), rows = eighth(data), []
    for use, aspects in RARE.items():
        documents = analysis.focus({f"a{s}": own.split(", ") for s, own in enumerate(aspects)}).documents()
        for s, subreddits in enumerate(aspects.values()):
            matches, hits = documents[f"match_a{s}"], documents[f"why_a{s}"].str.startswith("holds", na=False)
            truth = hits | table["label"].isin(subreddits.split())
            f1 = [2 * (own & truth).sum() / (own.sum() + truth.sum()) for own in (hits, matches)]
            rows.append((use, *f1, matches.sum() > 2 * truth.sum(), matches.sum() < truth.sum() / 2))
    columns = ["aspects", "keyword_f1", "match_f1", "over twice the truth", "under half of it"]
    print(markdown(pd.DataFrame(rows, columns=columns).groupby("aspects", sort=False).mean(), "Rare aspects"))


def screen(data: Path) -> None:
    """Against scoring every row in full."""
    (table, analysis), rows = eighth(data), []
    plain = [foto.Aspect(own.split(", "), f"a{s}") for s, own in enumerate(RARE["further"])]
    examples = (table["text"][table["label"].isin(own.split())][:5] for own in RARE["further"].values())
    taught = [replace(aspect, like=list(like)) for aspect, like in zip(plain, examples, strict=True)]
    for kind, asked in (("by keywords", plain), ("with five examples", taught)):
        screened = analysis.focus(asked).documents().filter(regex="^match_")
        with patch("foto.focusmap.tuning.FEWEST_SCREENED", len(table)):
            full = analysis.focus(asked).documents().filter(regex="^match_")
        rows.append((kind, full.sum(axis=None), (full & ~screened).sum(axis=None), (screened & ~full).sum(axis=None)))
    print(markdown(pd.DataFrame(rows, columns=["aspects", "matches", "lost", "gained"]).set_index("aspects"), "Screen"))


def recall(data: Path) -> None:
    texts = pd.read_parquet(data / "reddit_titles.parquet")["text"].drop_duplicates().sample(55_000, random_state=0)
    vectors, rows = Encoder(DEFAULT_ENCODER).encode(texts.tolist()).astype(np.float32), {}
    for size in (5000, 10_000, 20_000, 50_000):
        lookup, found, rows[f"{size:,}"] = Lookup(Features(vectors[:size], None), "en"), {}, {}
        codes = lookup.coded(vectors[50_000:])
        for way, limit in (("exact", size), ("index", 0)):
            with patch("foto.vectors.tuning.EXACT_UP_TO", limit):
                lookup.nearest(codes[:1], 1)
                start, found[way] = time.perf_counter(), lookup.nearest(codes, CANDIDATES)[0]
                rows[f"{size:,}"][way] = time.perf_counter() - start
        own = rows[f"{size:,}"]
        hits = [np.isin(true[:NEIGHBOURS], got).mean() for true, got in zip(*found.values(), strict=True)]
        rows[f"{size:,}"] = {"times the exact search's speed": own["exact"] / own["index"], "recall": np.mean(hits)}
    print(markdown(pd.DataFrame(rows).T.rename_axis("fitted texts"), "The index"))


if __name__ == "__main__":
    run_parts(__doc__, {"exact": exact, "planted": planted, "rare": rare, "screen": screen, "recall": recall})
