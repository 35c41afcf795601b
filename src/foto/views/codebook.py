"""Writes aspects as a code book: TOML, CSV or Excel."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from foto.aspects.codebook import read_codebook
from foto.aspects.definition import FIELDS, Aspect
from foto.aspects.sheet import as_rows
from foto.errors import InputError
from foto.files import output_format, replacing

FORMATS = "toml", "csv", "xlsx"
Findings = Mapping[str, Mapping[str, Any]]
"""By aspect, what stands beside it for the reader: its count and quotes."""


def as_toml(aspects: Sequence[Aspect], findings: Findings | None = None) -> str:
    import tomli_w

    def entry(aspect: Aspect) -> dict[str, Any]:
        own = {field: getattr(aspect, field) for field, usual in FIELDS.items() if getattr(aspect, field) != usual}
        own |= {"notes": dict(aspect.notes)} if aspect.notes else {}
        return {field: value for field, value in own.items() if value} | dict((findings or {}).get(aspect.name, {}))

    return tomli_w.dumps({aspect.name: entry(aspect) for aspect in aspects})


def as_table(aspects: Sequence[Aspect], findings: Findings | None = None) -> pd.DataFrame:
    rows = []
    for aspect in aspects:
        first, *examples = as_rows(aspect)
        found = (findings or {}).get(aspect.name, {})
        rows += [
            first | {key: "\n".join(own) if isinstance(own, list) else own for key, own in found.items()},
            *examples,
        ]
    return pd.DataFrame(rows, columns=None if rows else ["name", "parent", "keywords", "description"]).convert_dtypes()


def write_codebook(
    aspects: Sequence[Aspect], path: Path, inputs: Collection[str] = (), findings: Findings | None = None
) -> None:
    """Replaces only a book that foto wrote: one kept by hand has comments and a layout to lose."""
    from foto.views.export import write_table

    if output_format(path, FORMATS, inputs) != "toml":
        write_table(as_table(aspects, findings), path, inputs)
        return
    if path.exists() and path.read_bytes() != as_toml(read_codebook(path)).encode():
        raise InputError(f"'{path}' was not written by foto, and is left as it is. Choose another name.")
    with replacing(path) as scratch:
        scratch.write_bytes(as_toml(aspects, findings).encode())
