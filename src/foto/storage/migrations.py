"""Brings a saved analysis up to the present format, one version at a time. The folder itself is never changed.

A step sees only plain JSON and arrays, so it keeps working however the classes change later.
"""

import json
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from foto.files import read_saved
from foto.focusmap.shards import whole_passages
from foto.records import Saved

Json = dict[str, Any]


def read_current(folder: Path, version: int) -> tuple[Saved, Saved]:
    """The result and its fitted model."""
    result = Saved.read(folder / "result")
    # Format 1 had no description of the model, only its arrays.
    model = (
        Saved.read(folder / "model") if version > 1 else Saved({}, read_saved(folder / "state.safetensors", load_file))
    )

    def migrated(file: Path) -> tuple[Saved, Saved]:
        saved = result, model
        for step in MIGRATIONS[version - 1 :]:
            saved = step(*saved)
        return saved

    return read_saved(folder / "result.json", migrated)


def _typed_model(result: Saved, model: Saved) -> tuple[Saved, Saved]:
    """1 to 2: the model's loose arrays become its fields."""
    old, shards = result.description, result.description["shards"]
    layers = [
        {**layer, "positions": f"layer{i}.positions", "distributions": f"layer{i}.distributions"}
        for i, layer in enumerate(old["layers"])
    ]
    description = {
        **old,
        **{name: name for name in result.arrays},
        **dict.fromkeys(("quotes", "sentiments", "overall")),
        "table": {**old, "shards": [shard["table"] for shard in shards], "sizes": [shard["size"] for shard in shards]},
        "tokenizer": {"language": old["language"]},
        "vocabulary": {"terms": old["terms"], "labels": old["labels"]},
        "layers": layers,
    }
    state = dict(model.arrays)
    fitted = _focus_map(old, state, result.arrays["positions"]) if old["model"] == "focus" else _paper(old, state)
    return Saved(description, result.arrays), Saved(fitted, state)


def _paper(old: Json, state: dict[str, np.ndarray]) -> Json:
    rankings = {name.removeprefix("ranking."): name for name in state if name.startswith("ranking.")}
    vectors = {name: name for name in ("word_vectors", "has_own_vector")}
    encoder = {name: name for name in state if name not in (*rankings.values(), *vectors)}
    given = {"recipe": old["settings"], "word_vector_file": old["settings"]["word_vectors"]}
    return {"type": "paper", "encoder": encoder, "rankings": rankings, **vectors, **given}


def _focus_map(old: Json, state: dict[str, np.ndarray], positions: np.ndarray) -> Json:
    """Adds to `state` the arrays that format 1 left implicit."""
    settings, terms = old["settings"], len(state["term_weights"])
    state |= {"extra.keys": state["keys"][:0], "extra.vectors": state["vectors"][:0], "none": np.empty(0, int)} | state

    def encoded(prefix: str) -> Json:
        arrays = whole_passages(len(state[f"{prefix}keys"])) | {"vectors": state["vectors"][:0]}
        state.update({f"{prefix}passages.{name}": array for name, array in arrays.items()})
        passages = {name: f"{prefix}passages.{name}" for name in arrays}
        return {"keys": f"{prefix}keys", "vectors": f"{prefix}vectors", "passages": passages}

    def words(prefix: str) -> list[Any]:
        names = [f"{prefix}words.{part}" for part in ("data", "indices", "indptr")]
        return [*names, [len(state[names[2]]) - 1, terms]]

    def learned(prefix: str) -> Json:
        arrays = {name: f"{prefix}{name}" for name in ("direction", "scores", "correction")}
        scale = zip(("smoothing", "bonus", "cutoff", "softness"), state[f"{prefix}scale"].tolist(), strict=True)
        extra = None
        if (reach := state.get(f"{prefix}reach")) is not None:
            subset = {"encoded": encoded(prefix)} | dict.fromkeys(("neighbours", "rows", "of_row"), "none")
            extra = {"subset": subset, "words": words(prefix), "reach": reach.item()}
        return {"scorer": {"type": "graph", **arrays, **dict(scale)}, "extra": extra}

    shards: Any = {"of_row": "rows", "encoded": encoded("")}
    if old["shards"]:
        starts = accumulate((shard["size"] for shard in old["shards"]), initial=0)
        shards = [
            {**own, "start": at, "column": old["text_column"]} for own, at in zip(old["shards"], starts, strict=False)
        ]
    elif "placed.rows" in state:  # placed texts kept only the vectors that the fitted ones lack
        index = {key.tobytes(): i for i, key in enumerate(state["keys"])}
        fitted = np.array([index.get(key.tobytes(), -1) for key in state["placed.keys"]], int)
        new, state["placed.vectors"] = state["placed.vectors"], state["vectors"][fitted]
        state["placed.vectors"][fitted < 0] = new
        shards = {"of_row": "placed.rows", "encoded": encoded("placed.")}
    sample = None
    if "tokens.ids" in state:
        spellings, keys = json.loads(state["tokens.words"].tobytes())
        tokens = {
            "spellings": spellings,
            "keys": keys,
            "ids": "tokens.ids",
            **dict.fromkeys(("lengths", "passage_lengths"), "tokens.lengths"),
        }
        sample = {"of_row": "rows", "tokens": tokens, "complete": bool(np.isnan(positions[state["rows"] < 0]).all())}
    base = {name: f"base.{name}" for name in ("positions", "cells", "themes")} | {
        "unit": state["base.unit"].item(),
        "tree": {"levels": "base.levels", "natural": state["base.natural"].item()},
        "theme_names": json.loads(state["base.theme_names"].tobytes()),
    }
    return {
        "type": "focusmap",
        "reader": {
            "language": None,
            "encoder_name": settings["encoder"],
            "identity": settings["encoder_identity"],
            "static": settings["fast"],
            "own_vectors": settings["own_vectors"],
        },
        "reference": {
            "tokenizer": {"language": old["language"]},
            "vocabulary": {"terms": old["terms"][:terms], "labels": old["labels"][:terms]},
            "affinities": {
                "encoded": encoded(""),
                "words": words(""),
                **{n: n for n in ("neighbours", "term_weights")},
            },
            "base": base,
        },
        "sample": sample,
        "shards": shards,
        "learned": [learned(f"aspect{s}.") for s in range(len(old["aspects"]))],
        "outdated": True,  # it kept no rare aspect's texts, so the next question learns anew
        "extra": encoded("extra."),
        "positions": "positions",
    }


MIGRATIONS: list[Callable[[Saved, Saved], tuple[Saved, Saved]]] = [_typed_model]
"""The first leads from version 1 to 2."""
