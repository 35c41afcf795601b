"""Knows the table formats whose Parquet files, read without their log, hold deleted and outdated rows."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any

from foto.errors import InputError


def refuse_lakes(system: Any, files: Iterable[str]) -> None:
    """The log lies in the table's top folder, which may be above or below the one that was named."""
    folders = {file.rpartition("/")[0] for file in files}
    if "local" in system.protocol:
        folders = {Path(folder or "/").resolve().as_posix() for folder in folders}
    above = {own for folder in map(PurePosixPath, folders) for own in (folder, *folder.parents)}
    # A partition such as year=2024 is no table, and there can be thousands to ask a server about.
    for folder in sorted(own for own in above if own.name and "=" not in own.name):
        if name := _format_of(system, str(folder)):
            raise InputError(
                f"'{folder}' is {name} table, whose files also hold deleted and outdated rows. Export its present "
                "rows to Parquet in another folder, or in Python read it with its own library and pass the data frame."
            )


def _format_of(system: Any, folder: str) -> str | None:
    if system.exists(f"{folder}/_delta_log"):
        return "a Delta Lake"
    if system.exists(f"{folder}/.hoodie"):
        return "a Hudi"
    if system.exists(log := f"{folder}/metadata") and any(".metadata.json" in name for name in system.ls(log, False)):
        return "an Iceberg"
    return None
