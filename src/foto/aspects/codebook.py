"""A team's aspects, kept in a TOML file."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from foto.aspects.definition import FIELDS, Aspect, as_aspects, entries_of, from_entry, split_list
from foto.errors import InputError
from foto.files import replacing
from foto.table.source import decode


def read_codebook(path: str | Path) -> list[Aspect]:
    """Each key is an aspect's name, and holds its keywords or a table of its fields."""
    if not Path(path).is_file():
        raise InputError(f"There is no code book '{path}'.")
    try:
        book = tomllib.loads(decode(Path(path).read_bytes(), None))
        entries = {name: split_list(own) if isinstance(own, str) else own for name, own in entries_of(book).items()}
        if not (aspects := as_aspects([from_entry(name, own) for name, own in entries.items()])):
            raise InputError("it names no aspect.")
        return aspects
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"Cannot read the code book '{path}': {error}") from error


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
