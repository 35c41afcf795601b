"""The server's changes: small files that are written at once, beside a full save that catches up later.

A `State` is all that the user's work decides; the scores follow from it and the saved model. `Changes` names the
present state and those to go back to. States, and the maps that they were made on, are files that never change.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from safetensors.numpy import load

from foto import operations
from foto.analysis.result import FoundAspect, Result
from foto.aspects.definition import Aspect
from foto.aspects.hierarchy import families
from foto.files import copy_access, read_saved, remove_shards, replacing
from foto.focusmap.model import FocusMapModel
from foto.papers.model import PaperModel
from foto.records import Record, Saved, as_bytes
from foto.storage.folder import CHANGES, HISTORY, SHARDS
from foto.topics.tree import Layer, Topic

FIELDS = {
    field.name: field.type
    for field in fields(Result)
    if field.name not in ("corpus", "fitted", "scratch", "stamp", "part")
}
MAP_IN_RESULT, MAP_IN_MODEL = ("vocabulary", "layers", "positions"), ("extra", "positions", "laid_out")
"""What a FocusMap's `focus` changes beyond its `recount`."""
Name = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{32}\Z")]
Map = dict[str, Any]


class State(Record, frozen=True):
    aspects: Sequence[FoundAspect]
    aspect_positions: np.ndarray
    topics: Sequence[Topic]
    """The model's own, which name their aspects."""
    edits: Sequence[Layer]
    mapped_for: list[str] | None
    map: Name

    @classmethod
    def of(cls, result: Result, map: str) -> "State":
        first, *edits = result.layers
        mapped_for = result.fitted.mapped_for if result.model == "focus" else None
        return cls(result.aspects, result.aspect_positions, first.topics, edits, mapped_for, map)

    def layers_on(self, layers: Sequence[Layer]) -> list[Layer]:
        return [replace(layers[0], topics=self.topics), *self.edits]


class Step(Record, frozen=True):
    message: str
    before: Name
    map: Name
    parts: Sequence[dict[str, Any]] = ()
    """The requests that it made at once, of which an undo takes back only the last."""


class Changes(Record, frozen=True):
    stamp: str
    map: Name | None = None
    """The one in the full save."""
    pending: Name | None = None
    """The present state, if the full save does not have it."""
    pending_map: Name | None = None
    steps: Sequence[Step] = ()


def read_changes(data: Path) -> tuple[Changes, State | None]:
    try:
        content = (data / CHANGES).read_bytes()
    except FileNotFoundError:
        return Changes(data.name), None
    changes = read_saved(data / CHANGES, lambda _: msgspec.convert(json.loads(content), Changes))
    return changes, read_state(data, changes.pending) if changes.pending else None


def write_changes(data: Path, changes: Changes) -> None:
    _write(data / CHANGES, msgspec.json.encode(changes), data)


def forget_unused(data: Path, changes: Changes) -> None:
    used = {changes.pending, changes.pending_map, *(name for step in changes.steps for name in (step.before, step.map))}
    remove_shards(data.parent / HISTORY, lambda name: name.partition(".")[0] not in used)


def file_of(data: Path, name: str) -> Path:
    return data.parent / HISTORY / f"{name}.safetensors"


def keep(data: Path, name: str, value: State | Map) -> None:
    if not (file := file_of(data, name)).parent.exists():
        file.parent.mkdir(exist_ok=True)
        copy_access(data, file.parent)
    saved = Saved.of(value, [])
    description = np.frombuffer(json.dumps(saved.description).encode(), np.uint8)
    _write(file, as_bytes({**saved.arrays, "description": description}), data)


def _write(file: Path, content: bytes, data: Path) -> None:
    with replacing(file) as scratch:
        scratch.touch(0o600)
        scratch.write_bytes(content)
        copy_access(data / "result.json", scratch)
    if os.name == "posix":  # the new name must outlast a power cut too
        folder = os.open(file.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        except OSError:  # some drives cannot
            pass
        finally:
            os.close(folder)


def _read(file: Path) -> Saved:
    arrays = load(file.read_bytes())
    return Saved(json.loads(arrays["description"].tobytes()), arrays)


def read_state(data: Path, name: str) -> State:
    return read_saved(file_of(data, name), lambda file: _read(file).restored(State, data.parent / SHARDS))


def map_of(result: Result) -> Map:
    """A paper's model has no counts apart from its map, so all of it is kept."""
    if result.model != "focus":
        return {name: getattr(result, name) for name in (*FIELDS, "fitted")}
    in_model = {f"fitted.{name}": getattr(result.fitted, name) for name in MAP_IN_MODEL}
    return {name: getattr(result, name) for name in MAP_IN_RESULT} | in_model


def read_map(data: Path, name: str) -> Map:
    in_model = {f"fitted.{field.name}": field.type for field in msgspec.structs.fields(FocusMapModel)}
    kinds = FIELDS | in_model | {"fitted": PaperModel}

    def read(file: Path) -> Map:
        parts, arrays = _read(file)
        return {key: Saved(part, arrays).restored(kinds[key], data.parent / SHARDS) for key, part in parts.items()}

    return read_saved(file_of(data, name), read)


def kept_map(data: Path, changes: Changes, state: State) -> Map | None:
    """None if the full save has the state's map."""
    return None if state.map == changes.map else read_map(data, state.map)


def _unnamed(book: Sequence[Aspect]) -> tuple:
    return [replace(aspect, name="-", parent="") for aspect in book], families(book)


def restored(result: Result, state: State, other_map: Map | None) -> Result:
    """Only the aspects that differ are scored again."""
    book, parts = [found.definition for found in state.aspects], other_map or {}
    if "fitted" not in parts and _unnamed(book) != _unnamed(result.book):
        result = operations.recount(result, book)
    result = replace(result, **{name: part for name, part in parts.items() if "." not in name})
    if result.model == "focus":
        in_model = {name: parts[f"fitted.{name}"] for name in MAP_IN_MODEL if parts}
        result = replace(result, fitted=result.fitted.replace(mapped_for=state.mapped_for, **in_model))
    layers = state.layers_on(result.layers)
    return replace(result, aspects=state.aspects, aspect_positions=state.aspect_positions, layers=layers)
