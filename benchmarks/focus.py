"""Measures FocusMap against the labelled corpora and prints its tables as Markdown."""

from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from labelled import (
    ASPECTS,
    HEADLINE,
    aspect_figures,
    corpus,
    headline,
    knn,
    named,
    nmi,
    plain_fit,
    positions,
    run_parts,
)
from markdown_table import markdown
from sklearn.metrics import average_precision_score, normalized_mutual_info_score

import foto
from foto.findings.measures import knn_accuracy
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER
from foto.words.split import readable

PER_MAP = 4

# What to switch off. The first three change the map without aspects, and so need a new fit.
ABLATIONS = {
    "shared words in the neighbours": {"foto.vectors.tuning.LEXICAL_WEIGHT": 0},
    "room between neighbours": {"foto.focusmap.layout.tuning.ROOM": 1e-6},
    "Eq. 2's mixture term": {"foto.focusmap.layout.tuning.MIXTURE": 0, "foto.focusmap.layout.tuning.KIND_MIXTURE": 0},
    "the graph's say in where an aspect ends": {"foto.relevance.tuning.GRAPH_SAY": 0},
    "matches nearest their aspect": {"foto.focusmap.layout.focusing._nearer_if_more_relevant": lambda texts, *_: texts},
    "Eq. 3's order": {"foto.focusmap.layout.tuning.ORDER": 0},
    "the pull": {"foto.focusmap.layout.tuning.PULL": 0},
    "the anchor": {"foto.focusmap.layout.tuning.ANCHOR": 0},
}


def moved(before: pd.DataFrame, after: pd.DataFrame) -> float:
    """The median move of the texts that match in neither, as a share of the map's width."""
    others = ~pd.concat([before, after], axis="columns").filter(like="match_").any(axis="columns")
    steps = np.linalg.norm(positions(after) - positions(before), axis=1)[others]
    return np.nanmedian(steps) / (before["x"].max() - before["x"].min())


def all_aspects(data: Path) -> None:
    """Every aspect, a few to a map, with default settings."""
    encoder, parts = Encoder(DEFAULT_ENCODER), []
    for name, aspects in ASPECTS.items():
        table = corpus(name, data)
        first, vectors = plain_fit(name, data), encoder.encode([readable(text.strip()) for text in table["text"]])
        before, n_maps = first.documents(), -(-len(aspects) // PER_MAP)
        for group in (aspects[start::n_maps] for start in range(n_maps)):
            analysis = first.focus(named(group))
            cosines = [(vectors @ encoder.encode(a["keywords"]).astype(np.float32).T).mean(axis=1) for a in group]
            truths = [table["label"].isin(aspect["labels"]) for aspect in group]
            figures = aspect_figures(analysis, group).assign(
                corpus=name,
                use=[aspect["use"] for aspect in group],
                cosine_ap=list(map(average_precision_score, truths, cosines)),
                moved=moved(before, analysis.documents()),
                kept=analysis.topics()["name"].isin(first.topics()["name"]).sum() / len(first.topics()),
            )
            parts.append(figures)
    runs, columns = pd.concat(parts), ["cosine_ap", "score_ap", "map_ap", "keyword_f1", "match_f1"]
    for title, rows, key in (("All aspects", runs, "use"), ("Check aspects", runs[runs["use"] == "check"], "corpus")):
        groups = rows.groupby(key, sort=False)
        print(markdown(groups[columns].mean().assign(aspects=groups.size()), title))
    print(f"Median move on focus: mean {runs['moved'].mean():.1%}, worst {runs['moved'].max():.1%} of the width.")
    print(f"Topics that keep id and name: mean {runs['kept'].mean():.0%}.\n")


def ablation(data: Path) -> None:
    def fit(name: str) -> foto.Analysis:
        return foto.FocusMap(n_topics=50).fit(corpus(name, data)).analysis_

    plain, rows = {name: fit(name) for name in HEADLINE}, []
    for number, (part, values) in enumerate({"nothing": {}, **ABLATIONS}.items()):
        with ExitStack() as stack:
            for target, value in values.items():
                stack.enter_context(patch(target, value))
            for name in HEADLINE:
                first = fit(name) if number in (1, 2, 3, 4) else plain[name]  # a fit remembers what it has learned
                analysis = first.focus(named(headline(name)))
                documents = analysis.documents()
                figures = aspect_figures(analysis, headline(name)).drop(columns="keyword_f1").mean()
                others = {"nmi": nmi(documents), "moved": moved(first.documents(), documents)}
                rows.append({"without": part, "knn": knn(documents), **figures, **others})
    print(markdown(pd.DataFrame(rows).groupby("without", sort=False).mean(), "Ablation, 50 topics"))


def promises(data: Path) -> None:
    rows = []
    for name in HEADLINE:
        table, aspects = corpus(name, data), named(headline(name))
        documents = foto.FocusMap(aspects).fit(table).analysis_.documents()
        shuffled, fitted = table.sample(frac=1, random_state=0), len(table) * 3 // 4
        both = foto.FocusMap(aspects).fit(shuffled[:fitted]).analysis_.place(shuffled[fitted:], append=True).documents()
        classes = pd.factorize(both["label"], sort=True)[0]
        parts = {"knn fitted": slice(fitted), "knn placed": slice(fitted, None)}
        scores = {part: knn_accuracy(positions(both), classes, 50, judged) for part, judged in parts.items()}
        rows.append({"corpus": name, "topics": documents["topic"].nunique(), "nmi": nmi(documents), **scores})
        if name == "banking77":
            other = foto.FocusMap(aspects, random_state=1).fit(table).labels_
            agreement = normalized_mutual_info_score(documents["topic"], other)
    print(markdown(pd.DataFrame(rows).set_index("corpus"), "Automatic topics; a quarter of the texts placed"))
    print(f"Two seeds agree on banking77's topics at an NMI of {agreement:.3f}.")
    sample = corpus("banking77", data).sample(2500, random_state=0)
    sample = sample[~sample["text"].str.contains("reimburs", case=False)]
    found = foto.FocusMap(["reimbursement"]).fit(sample).analysis_.documents().query("match_reimbursement")
    right = found["label"].isin(headline("banking77")[0]["labels"]).mean()
    print(f"'reimbursement', which none of {len(sample):,} questions holds: {len(found)} matches, {right:.0%} right.")


if __name__ == "__main__":
    run_parts(__doc__, {"aspects": all_aspects, "ablation": ablation, "promises": promises})
