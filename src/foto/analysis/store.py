"""A result as Parquet, safetensors and JSON. None of them can carry code."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save

from foto.analysis.folder import SHARDS, read_folder, write_folder
from foto.analysis.result import ROW_ARRAYS, FoundAspect, Novelty, Result
from foto.analysis.shards import FILE_NAME, FILES, Shard
from foto.analysis.topics import Layer, Topic
from foto.aspects.definition import Aspect
from foto.files import read_saved
from foto.table.corpus import Corpus
from foto.table.shards import ShardedTable, read_header
from foto.table.values import Spelling
from foto.words.tokens import Tokenizer
from foto.words.vocabulary import Vocabulary

ARRAYS = *ROW_ARRAYS, "aspect_positions"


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
        "shards": [
            {"size": shard.size, **{role: path.name for role, path in shard.files.items()}} for shard in result.shards
        ],
        "terms": result.vocabulary.terms,
        "labels": result.vocabulary.labels,
    }
    found = {name: getattr(result, name) for name in ARRAYS}
    for i, layer in enumerate(result.layers):
        found |= {f"layer{i}.positions": layer.positions, f"layer{i}.distributions": layer.distributions}

    def write(folder: Path) -> None:
        (result.corpus.header if result.shards else result.corpus.table).to_parquet(folder / "table.parquet")
        text = json.dumps(description, ensure_ascii=False, default=lambda number: number.item())
        (folder / "result.json").write_text(text, encoding="utf-8")
        for name, arrays in (("result", found), ("state", result.state)):
            contiguous = {key: np.ascontiguousarray(array) for key, array in arrays.items()}
            (folder / f"{name}.safetensors").write_bytes(save(contiguous))

    return write_folder(path, write, [file for shard in result.shards for file in shard.files.values()], over)


def load_result(path: Path) -> Result:
    return read_folder(path, _load)


def _load(folder: Path) -> Result:
    arrays = read_saved(folder / "result.safetensors", load_file)
    state = read_saved(folder / "state.safetensors", load_file)
    result = read_saved(folder / "result.json", lambda file: _assemble(file, arrays, state))
    return replace(result, stamp=folder.name)


def _shards(description: dict[str, Any], folder: Path) -> list[Shard]:
    shards, start = [], 0
    for entry in description["shards"]:
        if not all(FILE_NAME.fullmatch(entry[role]) for role in FILES if role in entry):
            raise ValueError("A name that leads out of the folder.")
        files: dict[str, Any] = {role: folder / entry[role] for role in FILES if role in entry}
        shards.append(Shard(start, entry["size"], description["text_column"], **files))
        start += entry["size"]
    return shards


def _assemble(file: Path, arrays: dict, state: dict) -> Result:
    description = json.loads(file.read_bytes())
    novelty, shards = description["novelty"], _shards(description, file.parents[1].resolve() / SHARDS)
    table = read_saved(file.with_name("table.parquet"), read_header if shards else pd.read_parquet)
    stored = (
        ShardedTable([shard.table for shard in shards], [shard.size for shard in shards], table) if shards else table
    )
    return Result(
        model=description["model"],
        settings=description["settings"],
        corpus=Corpus(
            stored, description["text_column"], tuple(description["sources"]), Spelling(**description["spelling"])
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
        shards=shards,
        notices=description["notices"],
        **{name: arrays[name] for name in ARRAYS},
    )


def packed(result: Result) -> dict[str, bytes]:
    """All files of a saved result, by their names in its folder."""
    with TemporaryDirectory(prefix="foto-") as scratch:
        save_result(result, root := Path(scratch, "analysis"))
        return {file.relative_to(root).as_posix(): file.read_bytes() for file in root.rglob("*") if file.is_file()}


def unpacked(files: Mapping[str, bytes]) -> Result:
    scratch = TemporaryDirectory(prefix="foto-")
    for name, content in files.items():
        (file := Path(scratch.name, name)).parent.mkdir(exist_ok=True)
        file.write_bytes(content)
    return replace(load_result(Path(scratch.name)), scratch=(scratch,), stamp=None)
