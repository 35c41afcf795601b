"""A result as Parquet, safetensors and JSON. None of them can carry code."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from foto.analysis.folder import data_folder, write_folder
from foto.analysis.result import FoundAspect, Result, Topic
from foto.aspects.definition import Aspect
from foto.errors import InputError
from foto.table.corpus import Corpus
from foto.words.tokens import Tokenizer
from foto.words.vocabulary import Vocabulary

ARRAYS = (
    "positions",
    "relevance",
    "matches",
    "keyword_hits",
    "close_rows",
    "topic_positions",
    "word_distributions",
    "aspect_positions",
)
Content = TypeVar("Content")


def save_result(result: Result, path: Path) -> None:
    description = {
        "model": result.model,
        "settings": result.settings,
        "text_column": result.corpus.text_column,
        "sources": result.corpus.sources,
        "language": result.tokenizer.language,
        "notices": result.notices,
        "aspects": [asdict(aspect) for aspect in result.aspects],
        "topics": [asdict(topic) for topic in result.topics],
        "terms": result.vocabulary.terms,
        "labels": result.vocabulary.labels,
    }

    def write(folder: Path) -> None:
        result.corpus.table.to_parquet(folder / "table.parquet")
        text = json.dumps(description, ensure_ascii=False, default=lambda number: number.item())
        (folder / "result.json").write_text(text, encoding="utf-8")
        for name, arrays in (("result", {name: getattr(result, name) for name in ARRAYS}), ("state", result.state)):
            contiguous = {key: np.ascontiguousarray(array) for key, array in arrays.items()}
            (folder / f"{name}.safetensors").write_bytes(save(contiguous))

    write_folder(path, write)


def load_result(path: Path) -> Result:
    folder = data_folder(path)
    table = _read(folder / "table.parquet", pd.read_parquet)
    arrays = _read(folder / "result.safetensors", load_file)
    state = _read(folder / "state.safetensors", load_file)
    return _read(folder / "result.json", lambda file: _assemble(json.loads(file.read_bytes()), table, arrays, state))


def _assemble(description: dict[str, Any], table: pd.DataFrame, arrays: dict, state: dict) -> Result:
    return Result(
        model=description["model"],
        settings=description["settings"],
        corpus=Corpus(table, description["text_column"], tuple(description["sources"])),
        tokenizer=Tokenizer(description["language"]),
        vocabulary=Vocabulary([tuple(term) for term in description["terms"]], description["labels"]),
        topics=[Topic(**topic) for topic in description["topics"]],
        aspects=[
            FoundAspect(**{**aspect, "definition": Aspect(**aspect["definition"])}) for aspect in description["aspects"]
        ],
        state=state,
        notices=description["notices"],
        **arrays,
    )


def _read(file: Path, reader: Callable[[Path], Content]) -> Content:
    try:
        return reader(file)
    except (ValueError, KeyError, TypeError, OSError, SafetensorError) as error:
        raise InputError(f"'{file}' is damaged, so the analysis cannot be opened.") from error
