"""The labelled corpora and their aspects, and the scores that several benchmarks share."""

import argparse
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score, normalized_mutual_info_score

import foto
from foto.findings.measures import knn_accuracy

ASPECTS = tomllib.loads(Path(__file__).with_name("aspects.toml").read_text("utf-8"))
HEADLINE = ["banking77", "stackoverflow", "searchsnippets", "nhs_survey"]
SAMPLES = {"agnews": 4000, "huffpost": 8000, "yahoo_titles": 10_000}


@cache
def corpus(name: str, data: Path) -> pd.DataFrame:
    table = pd.read_csv(data / f"{name}.csv.gz", keep_default_na=False)[["text", "label"]]
    return table.sample(SAMPLES[name], random_state=0) if name in SAMPLES else table


def named(aspects: list[dict]) -> dict[str, list[str]]:
    return {aspect["keywords"][0]: aspect["keywords"] for aspect in aspects}


def headline(name: str) -> list[dict]:
    return [aspect for aspect in ASPECTS[name] if aspect.get("headline")]


def positions(table: pd.DataFrame) -> np.ndarray:
    return table[["x", "y"]].to_numpy(float)


def knn(documents: pd.DataFrame) -> float:
    return knn_accuracy(positions(documents), pd.factorize(documents["label"], sort=True)[0], 50)


def nmi(documents: pd.DataFrame) -> float:
    return normalized_mutual_info_score(documents["label"], documents["topic"].fillna(-1))


def aspect_figures(analysis: foto.Analysis, aspects: list[dict]) -> pd.DataFrame:
    documents, anchors, rows = analysis.documents(), positions(analysis.aspects()), []
    for name, aspect, anchor in zip(named(aspects), aspects, anchors, strict=True):
        truth = documents["label"].isin(aspect["labels"])
        distance = np.nan_to_num(np.linalg.norm(positions(documents) - anchor, axis=1), nan=1e30)
        rows.append(
            {
                "map_ap": average_precision_score(truth, -distance),
                "score_ap": average_precision_score(truth, documents[f"relevance_{name}"]),
                "match_f1": f1_score(truth, documents[f"match_{name}"]),
                "keyword_f1": f1_score(truth, documents[f"why_{name}"].str.startswith("holds", na=False)),
            }
        )
    return pd.DataFrame(rows)


@cache
def plain_fit(name: str, data: Path) -> foto.Analysis:
    return foto.FocusMap().fit(corpus(name, data)).analysis_


def run_parts(description: str | None, parts: dict[str, Callable[[Path], None]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--only", nargs="+", choices=parts)
    options = parser.parse_args()
    for name in options.only or parts:
        parts[name](options.data)
