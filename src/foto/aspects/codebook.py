"""Reads a team's aspects from a file."""

import tomllib
from pathlib import Path

from foto.aspects.definition import Aspect, as_aspects, entries_of, from_entry, split_list
from foto.aspects.sheet import SHEETS, read_sheet
from foto.errors import InputError
from foto.table.source import decode


def read_codebook(path: str | Path) -> list[Aspect]:
    """From CSV, Excel or TOML. In TOML each key is an aspect's name, and holds its keywords or its fields."""
    if not (path := Path(path)).is_file():
        raise InputError(f"There is no code book '{path}'.")
    try:
        if not (aspects := as_aspects(read_sheet(path) if path.suffix.lower() in SHEETS else _read_toml(path))):
            raise InputError("it names no aspect.")
        return aspects
    except (tomllib.TOMLDecodeError, InputError) as error:
        reason = str(error).removeprefix(f"Cannot read '{path}': ")
        raise InputError(f"Cannot read the code book '{path}': {reason}") from error


def _read_toml(path: Path) -> list[Aspect]:
    entries = entries_of(tomllib.loads(decode(path.read_bytes(), None)))
    return [from_entry(name, split_list(own) if isinstance(own, str) else own) for name, own in entries.items()]
