"""A result as Parquet, safetensors and JSON. None of them can carry code."""

from collections.abc import Mapping
from dataclasses import MISSING, fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from foto.analysis.result import Result
from foto.files import read_saved
from foto.focusmap.model import FocusMapModel
from foto.papers.model import PaperModel
from foto.records import Record, Saved
from foto.storage.folder import SHARDS, read_folder, write_folder
from foto.storage.migrations import read_current
from foto.table.corpus import Corpus
from foto.table.labels import Labels
from foto.table.questions import Questions
from foto.table.shards import ShardedTable, read_header
from foto.table.values import Spelling

FIELDS = {
    field.name: field.type
    for field in fields(Result)
    if field.name not in ("corpus", "fitted", "scratch", "stamp", "part")
}
REQUIRED = {field.name for field in fields(Result) if field.default is MISSING}
"""An analysis from before a field with a default was added opens without it."""


class _Table(Record, frozen=True):
    text_column: str
    sources: tuple[str, ...]
    spelling: Spelling
    shards: list[Path]
    sizes: list[int]
    column_labels: dict[str, Labels] | None = None
    questions: Questions | None = None


def save_result(result: Result, path: Path, over: str | None = None) -> str:
    """Returns the new stamp. With `over`, refuses a folder that no longer has that one."""
    corpus, files = result.corpus, list[Path]()
    paths, sizes = (corpus.stored.paths, corpus.stored.sizes) if isinstance(corpus.stored, ShardedTable) else ((), ())
    table = _Table(corpus.text_column, corpus.sources, corpus.spelling, list(paths), list(sizes), dict(corpus.labels))
    table = table.replace(questions=corpus.questions)
    found = Saved.of({"table": table, **{name: getattr(result, name) for name in FIELDS}}, files)
    model = Saved.of(result.fitted, files)

    def write(folder: Path) -> None:
        (corpus.header if paths else corpus.table).to_parquet(folder / "table.parquet")
        found.write(folder / "result")
        model.write(folder / "model")

    return write_folder(path, write, files, over)


def load_result(path: Path) -> Result:
    return read_folder(path, _load)


def _load(folder: Path, version: int) -> Result:
    (found, model), shards = read_current(folder, version), folder.parent.resolve() / SHARDS

    def part(name: str, kind: Any) -> Any:
        return read_saved(
            folder / "result.json", lambda _: Saved(found.description[name], found.arrays).restored(kind, shards)
        )

    table: _Table = part("table", _Table)
    rows = read_saved(folder / "table.parquet", read_header if table.shards else pd.read_parquet)
    stored = ShardedTable(table.shards, table.sizes, rows) if table.shards else rows
    return Result(
        corpus=Corpus(
            stored, table.text_column, table.sources, table.spelling, (), table.column_labels or {}, table.questions
        ),
        fitted=read_saved(folder / "model.json", lambda _: model.restored(FocusMapModel | PaperModel, shards)),
        stamp=folder.name,
        **{name: part(name, kind) for name, kind in FIELDS.items() if name in found.description or name in REQUIRED},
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
