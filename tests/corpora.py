"""Small made-up corpora whose right answer is known."""

import numpy as np
import pandas as pd

QUICK = {"epochs": 150}
THEMES = [
    "refund invoice payment charge bank receipt price wallet credit fee",
    "parcel courier tracking delivery driver depot address van doorstep postcode",
    "password login account email username reset browser token profile session",
    "kettle toaster oven blender fridge saucepan whisk grater freezer teapot",
    "garden flower shovel compost hedge lawn tulip seed fence pond",
]
SYNONYMS = {"reimbursement": "refund", "package": "parcel"}
"""Words that the tiny encoder knows and no text holds."""


def themed_texts(count, words=5, seed=0):
    """Texts of a few words from one theme each, and their themes."""
    rng = np.random.default_rng(seed)
    themes = np.arange(count) % len(THEMES)
    return [" ".join(rng.choice(THEMES[theme].split(), words, replace=False)) for theme in themes], themes


def positions(table):
    return table[["x", "y"]].to_numpy(float)


def assert_same_answers(first, second, width):
    """The interface's "same": 1e-4 for scores, and a thousandth of the map's width for positions."""
    np.testing.assert_allclose(positions(first), positions(second), rtol=0, atol=width / 1000)
    assert first["topic"].tolist() == second["topic"].tolist()
    scores = [name for name in first if name.startswith(("relevance_", "match_"))]
    assert scores
    np.testing.assert_allclose(first[scores].to_numpy(float), second[scores].to_numpy(float), rtol=0, atol=1e-4)


def map_width(model):
    return np.nanmax(np.nanmax(model.embedding_, axis=0) - np.nanmin(model.embedding_, axis=0))


def large_table(count=3000, seed=0):
    """Themed texts with other columns, blank rows, copies far apart, and 40 texts on one more theme, of which only
    about half hold "volcano"."""
    rng = np.random.default_rng(seed)
    texts, themes = themed_texts(count, seed=seed)
    table = pd.DataFrame({"id": np.arange(count) + 10**17, "text": texts, "theme": themes})
    table["day"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(count) // 10, "D")
    rows = rng.permutation(np.arange(20, count - 20))[:40]
    words = ["volcano", "xylophone", "alpha", "bravo", "charlie", "pending", "denied"]
    table.loc[rows, "text"] = [" ".join(rng.choice(words, 4, replace=False)) for _ in rows]
    table.loc[rows, "theme"] = -1
    table.loc[[3, count - 3], "text"] = [None, " "]
    table.loc[[10, count - 10], "text"] = texts[10]
    return table
