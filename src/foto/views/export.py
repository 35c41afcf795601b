"""Writes a table of results to a file."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from foto.analysis.result import Result
from foto.analysis.tables import BY_ROW, TABLES
from foto.errors import InputError, unknown
from foto.files import output_format, replacing
from foto.table.labels import Labels
from foto.views.codebook import write_codebook
from foto.views.spss import YES_OR_NO, write_sav
from foto.views.workbook import Blocks, check_fits, flat, plain_rows, write_workbook

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)*")


def export(result: Result, table: str, path: Path) -> None:
    if table not in (*TABLES, "codebook"):
        raise unknown("table", table, [*TABLES, "codebook"])
    kind = output_format(path, [*WRITERS, *["toml"] * (table in ("aspects", "codebook"))], result.corpus.sources)
    if table == "codebook" or kind == "toml":
        if not result.chosen.all():
            raise InputError("A code book holds the texts that it was taught with, of any row. Leave out --where.")
        write_codebook(result.book, path, result.corpus.sources)
    else:
        if table in BY_ROW and path.suffix.lower() == ".xlsx":
            check_fits(int(result.chosen.sum()), 0)
        blocks = BY_ROW[table](result) if table in BY_ROW else [TABLES[table](result)]
        write_blocks(
            blocks,
            path,
            result.corpus.sources,
            _labels(result, table) if table in BY_ROW and path.suffix.lower() == ".sav" else {},
        )


def _labels(result: Result, table: str) -> dict[str, Labels]:
    columns = next(BY_ROW[table](result)).columns
    labels = {
        now: own
        for then, now in zip(result.corpus.header, columns, strict=False)
        if (own := result.corpus.labels.get(then))
    }
    return labels | {
        name: Labels(codes=YES_OR_NO) for name in columns[len(result.corpus.header.columns) + 1 :] if table == "codes"
    }


def write_table(frame: pd.DataFrame, path: Path, inputs: Collection[str]) -> None:
    write_blocks([frame], path, inputs, {})


def write_blocks(blocks: Blocks, path: Path, inputs: Collection[str], labels: Mapping[str, Labels]) -> None:
    """Only SPSS's files keep `labels`."""
    kind = output_format(path, WRITERS, inputs)
    with replacing(path) as scratch:
        WRITERS[kind](blocks, scratch, *[labels] * (kind == "sav"))


def _inert(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a text as a formula."""
    cell = flat(cell)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _csv(blocks: Blocks, path: Path) -> None:
    # The mark tells Excel that the file is UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for number, frame in enumerate(block.copy(deep=False) for block in blocks):
            for name in frame.select_dtypes(exclude=["number", "bool"]):
                frame[name] = frame[name].astype(object).map(_inert, na_action="ignore")
            frame.rename(columns=_inert).to_csv(file, header=not number, index=False, lineterminator="\r\n")


def _json_lines(blocks: Blocks, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for frame in blocks:
            names = list(frame)
            for cells in plain_rows(frame):
                file.write(json.dumps(dict(zip(names, cells, strict=True)), ensure_ascii=False, default=str) + "\n")


def _parquet(blocks: Blocks, path: Path) -> None:
    from pyarrow import Table, parquet

    tables = (Table.from_pandas(frame, preserve_index=False) for frame in blocks)
    with parquet.ParquetWriter(path, (first := next(tables)).schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


WRITERS: dict[str, Callable[..., None]] = {
    "csv": _csv,
    "xlsx": lambda blocks, path: write_workbook({"Sheet1": blocks}, path),
    "parquet": _parquet,
    "jsonl": _json_lines,
    "sav": write_sav,
}
