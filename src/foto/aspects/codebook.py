"""A team's aspects, kept in a TOML file."""

import tomllib
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from foto.aspects.definition import Aspect, as_aspects, split_list
from foto.errors import InputError, unknown
from foto.files import replacing
from foto.table.source import decode

FIELDS = {field.name: field.default for field in fields(Aspect) if field.name != "name"}


def read_codebook(path: str | Path) -> list[Aspect]:
    """Each key is an aspect's name, and holds its keywords or a table of its fields."""
    if not Path(path).is_file():
        raise InputError(f"There is no code book '{path}'.")
    try:
        book = tomllib.loads(decode(Path(path).read_bytes(), None))
        if list(book) == ["aspects"] and isinstance(book["aspects"], dict) and "keywords" not in book["aspects"]:
            book = book["aspects"]
        if not book:
            raise InputError("it names no aspect.")
        return as_aspects([_aspect(name, entry) for name, entry in book.items()])
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"Cannot read the code book '{path}': {error}") from error


def _aspect(name: str, entry: Any) -> Aspect:
    given = {"keywords": [], **(entry if isinstance(entry, dict) else {"keywords": entry})}
    for field, value in given.items():
        if field not in FIELDS:
            raise unknown("field", field, FIELDS)
        if field in ("keywords", "strike", "exclude") and isinstance(value, str):
            given[field] = split_list(value)
    return Aspect(name=name, **given)


def codebook(aspects: Sequence[Aspect]) -> str:
    import tomli_w

    book = {
        a.name: {field: getattr(a, field) for field in FIELDS if getattr(a, field) != FIELDS[field]} for a in aspects
    }
    return tomli_w.dumps(book)


def write_codebook(aspects: Sequence[Aspect], path: Path) -> None:
    """Replaces only a book that foto wrote: one kept by hand has comments and a layout to lose."""
    if path.exists() and path.read_bytes() != codebook(read_codebook(path)).encode():
        raise InputError(f"'{path}' was not written by foto, and is left as it is. Choose another name.")
    with replacing(path) as scratch:
        scratch.write_bytes(codebook(aspects).encode())
