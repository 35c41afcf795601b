"""Writes a table of results to a file."""

import json
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import pandas as pd

from foto.analysis.result import Result
from foto.analysis.tables import TABLES
from foto.aspects.codebook import write_codebook
from foto.errors import unknown
from foto.files import output_format, replacing
from foto.views.workbook import flat, plain_rows, write_workbook

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)*")


def export(result: Result, table: str, path: Path) -> None:
    if table not in TABLES:
        raise unknown("table", table, TABLES)
    if output_format(path, [*WRITERS, *["toml"] * (table == "aspects")], result.corpus.sources) == "toml":
        write_codebook([aspect.definition for aspect in result.aspects], path)
    else:
        write_table(TABLES[table](result), path, result.corpus.sources)


def write_table(frame: pd.DataFrame, path: Path, inputs: Collection[str]) -> None:
    write = WRITERS[output_format(path, WRITERS, inputs)]
    with replacing(path) as scratch:
        write(frame, scratch)


def _inert(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a text as a formula."""
    cell = flat(cell)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _csv(frame: pd.DataFrame, path: Path) -> None:
    frame = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = frame[name].astype(object).map(_inert)
    # The mark tells Excel that the file is UTF-8.
    frame.rename(columns=_inert).to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def _json_lines(frame: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for cells in plain_rows(frame):
            file.write(json.dumps(dict(zip(frame.columns, cells, strict=True)), ensure_ascii=False, default=str) + "\n")


def _parquet(frame: pd.DataFrame, path: Path) -> None:
    frame.to_parquet(path, index=False)


WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    "csv": _csv,
    "xlsx": lambda frame, path: write_workbook({"Sheet1": frame}, path),
    "parquet": _parquet,
    "jsonl": _json_lines,
}
