"""A result as Parquet, safetensors and JSON. None of them can carry code."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from foto.analysis.folder import read_folder, write_folder
from foto.analysis.result import FoundAspect, Novelty, Result
from foto.analysis.topics import Layer, Topic
from foto.aspects.definition import Aspect
from foto.errors import InputError
from foto.table.corpus import Corpus
from foto.table.values import Spelling
from foto.words.tokens import Tokenizer
from foto.words.vocabulary import Vocabulary

ARRAYS = "positions", "relevance", "matches", "keyword_hits", "close_rows", "aspect_positions"
Content = TypeVar("Content")


def save_result(result: Result, path: Path, over: str | None = None) -> str:
    """Returns the new stamp. With `over`, refuses a folder that no longer has that one."""
    description = {
        "model": result.model,
        "settings": result.settings,
        "text_column": result.corpus.text_column,
        "sources": result.corpus.sources,
        "spelling": asdict(result.corpus.spelling),
        "language": result.tokenizer.language,
        "notices": result.notices,
        "novelty": result.novelty and asdict(result.novelty),
        "aspects": [asdict(aspect) for aspect in result.aspects],
        "layers": [
            {"topics": [asdict(topic) for topic in layer.topics], "replaced": layer.replaced, "action": layer.action}
            for layer in result.layers
        ],
        "terms": result.vocabulary.terms,
        "labels": result.vocabulary.labels,
    }
    found = {name: getattr(result, name) for name in ARRAYS}
    for i, layer in enumerate(result.layers):
        found |= {f"layer{i}.positions": layer.positions, f"layer{i}.distributions": layer.distributions}

    def write(folder: Path) -> None:
        result.corpus.table.to_parquet(folder / "table.parquet")
        text = json.dumps(description, ensure_ascii=False, default=lambda number: number.item())
        (folder / "result.json").write_text(text, encoding="utf-8")
        for name, arrays in (("result", found), ("state", result.state)):
            contiguous = {key: np.ascontiguousarray(array) for key, array in arrays.items()}
            (folder / f"{name}.safetensors").write_bytes(save(contiguous))

    return write_folder(path, write, over)


def load_result(path: Path) -> Result:
    return read_folder(path, _load)


def _load(folder: Path) -> Result:
    table = _read(folder / "table.parquet", pd.read_parquet)
    arrays = _read(folder / "result.safetensors", load_file)
    state = _read(folder / "state.safetensors", load_file)
    result = _read(folder / "result.json", lambda file: _assemble(json.loads(file.read_bytes()), table, arrays, state))
    return replace(result, stamp=folder.name)


def _assemble(description: dict[str, Any], table: pd.DataFrame, arrays: dict, state: dict) -> Result:
    novelty = description["novelty"]
    return Result(
        model=description["model"],
        settings=description["settings"],
        corpus=Corpus(
            table, description["text_column"], tuple(description["sources"]), Spelling(**description["spelling"])
        ),
        tokenizer=Tokenizer(description["language"]),
        vocabulary=Vocabulary([tuple(term) for term in description["terms"]], description["labels"]),
        layers=[
            Layer(
                [Topic(**topic) for topic in layer["topics"]],
                arrays[f"layer{i}.positions"],
                arrays[f"layer{i}.distributions"],
                layer["replaced"],
                layer["action"],
            )
            for i, layer in enumerate(description["layers"])
        ],
        aspects=[
            FoundAspect(**{**aspect, "definition": Aspect(**aspect["definition"])}) for aspect in description["aspects"]
        ],
        novelty=novelty and Novelty(**{**novelty, "themes": [Topic(**theme) for theme in novelty["themes"]]}),
        state=state,
        notices=description["notices"],
        **{name: arrays[name] for name in ARRAYS},
    )


def _read(file: Path, reader: Callable[[Path], Content]) -> Content:
    try:
        return reader(file)
    except (ValueError, KeyError, TypeError, OSError, SafetensorError) as error:
        raise InputError(f"'{file}' is damaged, so the analysis cannot be opened.") from error
