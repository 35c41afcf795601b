"""Measures proposed code books: against people's codes, from one half of a corpus to the other, and for a reader."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from feedback import ASPECTS, ENGLISH, feedback, plain, sides
from labelled import run_parts
from markdown_table import markdown
from scipy.optimize import linear_sum_assignment

import foto

READ = "fabsa", "oats_hotels", "nhs_fft", "airline_tweets"
NAMES, TEXTS, TWIN = 15, 5, 0.7


def matches(analysis: foto.Analysis, book: list[foto.Aspect]) -> np.ndarray:
    """Aspects by texts."""
    return analysis.focus(book).documents()[[f"match_{aspect.name}" for aspect in book]].to_numpy(float).T


def f1(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return 2 * first @ second.T / np.add.outer(first.sum(axis=1), second.sum(axis=1)).clip(1)


def recovery(data: Path) -> None:
    rows = {}
    for name in ASPECTS:
        table, analysis = feedback(name, data), plain(name, data)
        found = matches(analysis, book := analysis.propose())
        codes = [aspect for aspect in ASPECTS[name] if aspect.get("headline") and "side" not in aspect]
        agreement = f1(np.array([sides(table, code["pattern"]) != "" for code in codes], float), found)
        halves = (foto.FocusMap().fit(table["text"][start::2]).analysis_.propose() for start in (0, 1))
        first, second = (matches(analysis, [aspect for aspect in own if aspect.keywords]) for own in halves)
        rows[name] = {
            "aspects": sum(bool(aspect.keywords) for aspect in book),
            "covered": found.any(axis=0).sum() / analysis.documents()["answered"].sum(),
            "recovered_f1": agreement[linear_sum_assignment(agreement, maximize=True)].mean(),
            "twins": (f1(first, second).max(axis=1) >= TWIN).mean(),
        }
    table = pd.DataFrame(rows).T.rename_axis("corpus")
    table.loc["mean of the English"] = table.loc[ENGLISH].mean()
    print(markdown(table, "Proposed code books", 2))


def reading(data: Path) -> None:
    """Writes out/names.txt for a reader, who puts each passage under a name, and the key in out/names.json."""
    rng, lines, key = np.random.default_rng(0), [], {}
    for name in READ:
        book = [aspect for aspect in plain(name, data).propose() if aspect.keywords]
        documents = plain(name, data).focus(book).documents()
        chosen = [book[i].name for i in rng.permutation(len(book))[:NAMES]]
        drawn = [
            (own, quote, [other for other in chosen if documents[f"match_{other}"][row]])
            for own in chosen
            for row, quote in documents[f"quote_{own}"].dropna().sample(TEXTS, random_state=0).items()
        ]
        lines += ["", f"Names: {' | '.join(sorted(chosen))}"]
        for own, quote, also in (drawn[i] for i in rng.permutation(len(drawn))):
            key[number := len(key) + 1] = {"name": own, "also": also}
            lines.append(f"{number}. {' '.join(quote.split())}")
    (out := Path(__file__).parent.parent / "out").mkdir(exist_ok=True)
    (out / "names.txt").write_text("\n".join(lines), "utf-8")
    (out / "names.json").write_text(json.dumps(key), "utf-8")


if __name__ == "__main__":
    run_parts(__doc__, {"recovery": recovery, "reading": reading})
