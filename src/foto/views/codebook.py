"""Writes aspects as a code book: TOML, CSV or Excel."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from foto.analysis.result import Result
from foto.aspects.codebook import read_codebook
from foto.aspects.definition import FIELDS, Aspect
from foto.aspects.sheet import as_rows
from foto.errors import InputError
from foto.files import output_format, replacing
from foto.findings.quotes import own_quotes
from foto.findings.series import rows_of, sides_of

FORMATS = "toml", "csv", "xlsx"
QUOTES, FAIR_SHARE = 2, 0.1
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


def findings_of(result: Result, aspects: Sequence[int]) -> Findings:
    """With a complaint and some praise as the quotes, where an aspect has a fair share of both."""

    def quotes(s: int) -> list[str]:
        every = rows_of(result, s)
        sides = (rows_of(result, s, side) for side in sides_of(result)[1:])
        own = [
            quote for rows in sides if len(rows) > FAIR_SHARE * len(every) for quote in own_quotes(result, s, rows, 1)
        ]
        return list(dict.fromkeys(own if len(own) == QUOTES else [*own, *own_quotes(result, s, every, QUOTES)]))[
            :QUOTES
        ]

    return {result.aspects[s].name: {"count": int(result.matches[:, s].sum()), "quotes": quotes(s)} for s in aspects}


def write_codebook(aspects: Sequence[Aspect], path: Path, findings: Findings | None = None) -> None:
    from foto.views.export import write_table

    if output_format(path, FORMATS, ()) == "toml":
        with replacing(path) as scratch:
            scratch.write_bytes(as_toml(aspects, findings).encode())
    else:
        write_table(as_table(aspects, findings), path, ())


def is_kept_by_hand(path: Path) -> bool:
    """Whether a TOML file has more in it than foto would write: comments, or a layout of its own."""
    try:
        return path.read_bytes() != as_toml(read_codebook(path)).encode()
    except InputError:
        return True
