"""A result as Parquet, safetensors and JSON. None of them can carry code."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from foto import operations
from foto.analysis.result import Result
from foto.errors import OVERWRITE, InputError
from foto.files import read_saved
from foto.focusmap.model import FocusMapModel
from foto.papers.model import PaperModel
from foto.records import Record, Saved
from foto.storage.folder import SHARDS, check_target, read_folder, write_folder
from foto.storage.history import FIELDS, Changes, State, kept_map, read_changes, restored
from foto.storage.migrations import read_current
from foto.storage.work import Work, losses
from foto.table.corpus import Corpus
from foto.table.labels import Labels
from foto.table.questions import Questions
from foto.table.shards import ShardedTable, read_header
from foto.table.sheet_rows import UNDER_A_HEADER, Runs
from foto.table.values import Spelling
from foto.text import listed

REQUIRED = {field.name for field in fields(Result) if field.default is MISSING}
"""An analysis from before a field with a default was added opens without it."""

MOST_NAMED = 6


class _Table(Record, frozen=True):
    text_column: str
    sources: tuple[str, ...]
    spelling: Spelling
    shards: list[Path]
    sizes: list[int]
    column_labels: dict[str, Labels] | None = None
    questions: Questions | None = None
    sheet_rows: Runs = UNDER_A_HEADER


def check_save(planned: Work, path: Path, overwrite: bool = False) -> None:
    """Raises unless an analysis with this work in it may be saved here. Cheap, so that it can run before a fit."""
    check_target(path)
    if overwrite:
        return
    try:
        saved = read_folder(path, _load_work)
    except InputError:  # nothing is there yet, or nothing that could be opened again
        return
    if lost := losses(saved, planned):
        named = lost if len(lost) <= MOST_NAMED else [*lost[: MOST_NAMED - 1], f"{len(lost) - MOST_NAMED + 1} more"]
        raise InputError(
            f"'{path}' holds work of yours that would be lost: {listed(named)}. It is left as it is. "
            f"Save to another folder, or {OVERWRITE}."
        )


def _load_work(folder: Path, version: int) -> Work:
    found, _ = read_current(folder, version)
    changes, state = read_changes(folder)
    layers = _part(found, folder, "layers", FIELDS["layers"])
    if state:
        return Work(
            state.layers_on((kept_map(folder, changes, state) or {}).get("layers", layers)),
            state.aspects,
            changes.stamp,
        )
    return Work(layers, _part(found, folder, "aspects", FIELDS["aspects"]), changes.stamp)


def _part(found: Saved, folder: Path, name: str, kind: Any) -> Any:
    shards = folder.parent.resolve() / SHARDS
    return read_saved(
        folder / "result.json", lambda _: Saved(found.description[name], found.arrays).restored(kind, shards)
    )


def save_result(result: Result, path: Path, over: str | None = None, overwrite: bool = False) -> str:
    """Returns the new stamp. With `over`, refuses a folder that no longer has that one.

    Without `overwrite`, refuses one with work of the user's that the result lacks.
    """
    write, files = writer(result)
    return write_folder(path, write, files, over, lambda: check_save(Work.of(result), path, overwrite))


def writer(result: Result) -> tuple[Callable[[Path], None], list[Path]]:
    """What fills a data folder, and the shards that go with it. A table that is there already stays."""
    corpus, files = result.corpus, list[Path]()
    paths, sizes = (corpus.stored.paths, corpus.stored.sizes) if isinstance(corpus.stored, ShardedTable) else ((), ())
    table = _Table(corpus.text_column, corpus.sources, corpus.spelling, list(paths), list(sizes), dict(corpus.labels))
    table = table.replace(questions=corpus.questions, sheet_rows=corpus.sheet_rows)
    found = Saved.of({"table": table, **{name: getattr(result, name) for name in FIELDS}}, files)
    model = Saved.of(result.fitted, files)

    def write(folder: Path) -> None:
        if not (folder / "table.parquet").exists():
            (corpus.header if paths else corpus.table).to_parquet(folder / "table.parquet")
        found.write(folder / "result")
        model.write(folder / "model")

    return write, files


def load_result(path: Path) -> Result:
    """With the server's latest changes. If it has not mapped them yet, that is done here."""
    result, changes, _ = open_result(path)
    return operations.focus(result, result.book) if changes.pending and not result.fitted.is_mapped else result


def open_result(path: Path) -> tuple[Result, Changes, Result]:
    """With the server's latest counts, but perhaps on an earlier map. Last comes the full save that they rest on."""

    def read(folder: Path, version: int) -> tuple[Result, Changes, State | None, dict[str, Any] | None]:
        changes, state = read_changes(folder)
        return _load(folder, version), changes, state, kept_map(folder, changes, state) if state else None

    saved, changes, state, other_map = read_folder(path, read)
    result = restored(saved, state, other_map) if state else saved
    return replace(result, stamp=changes.stamp), changes, saved


def _load(folder: Path, version: int) -> Result:
    (found, model), shards = read_current(folder, version), folder.parent.resolve() / SHARDS
    part = partial(_part, found, folder)
    table: _Table = part("table", _Table)
    rows = read_saved(folder / "table.parquet", read_header if table.shards else pd.read_parquet)
    stored = ShardedTable(table.shards, table.sizes, rows) if table.shards else rows
    return Result(
        corpus=Corpus(
            stored,
            table.text_column,
            table.sources,
            table.spelling,
            labels=table.column_labels or {},
            questions=table.questions,
            sheet_rows=table.sheet_rows,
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
