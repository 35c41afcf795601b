"""Writes a table of results to a file."""

import json
import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foto.analysis.respondents import by_answer, by_respondent
from foto.analysis.result import Result
from foto.analysis.tables import BY_ROW, TABLES
from foto.errors import InputError, unknown
from foto.files import output_format, replacing
from foto.table.cells import python_cells, spelt
from foto.table.labels import Labels
from foto.views.codebook import write_codebook
from foto.views.spss import YES_OR_NO, write_sav
from foto.views.workbook import Blocks, check_fits, flat, plain_rows, write_workbook

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+([.,:]\d+)*|\.\d+)([eE][+-]?\d+)?%?|-inf|-Infinity")
ANSWERS, CODEBOOK = "answers", "codebook"
"""The table `documents` with a row for each answer, where that has one for each respondent."""


def export(result: Result, table: str, path: Path) -> None:
    if table not in (names := [*TABLES, ANSWERS, CODEBOOK]):
        raise unknown("table", table, names)
    kind = output_format(path, [*WRITERS, *["toml"] * (table in ("aspects", CODEBOOK))], result.corpus.sources)
    if table == CODEBOOK or kind == "toml":
        if not result.chosen.all():
            raise InputError("A code book holds the texts that it was taught with, of any row. Leave out --where.")
        write_codebook(result.book, path)
    elif table in BY_ROW or table == ANSWERS:
        if path.suffix.lower() == ".xlsx":
            rows = np.flatnonzero(result.chosen)
            check_fits(len(rows if table == ANSWERS else np.unique(result.corpus.respondents[rows])), 0)
        labels = _labels(result, table) if path.suffix.lower() == ".sav" else {}
        write_blocks(row_blocks(result, table), path, result.corpus.sources, labels)
    else:
        write_table(TABLES[table](result), path, result.corpus.sources)


def row_blocks(result: Result, table: str) -> Iterator[pd.DataFrame]:
    """A table that holds the input's columns, in pieces."""
    if table in (ANSWERS, "uncovered"):
        return by_answer(result, BY_ROW["documents" if table == ANSWERS else table](result))
    return by_respondent(result, BY_ROW[table](result))


def _labels(result: Result, table: str) -> dict[str, Labels]:
    first, known = next(row_blocks(result, table)), result.corpus.labels
    count = first.columns.get_loc("respondent" if result.corpus.questions and table != ANSWERS else "row")
    labels = {}
    for now in first.columns[:count]:
        then = now
        while then not in known and then not in result.corpus.header and then.startswith("input_"):
            then = then.removeprefix("input_")
        labels[now] = known.get(then, Labels())
    marks = [name for name in first.columns[count:] if str(first[name].dtype).lower() == "int8"]
    return labels | dict.fromkeys(marks, Labels(codes=YES_OR_NO))


def write_table(frame: pd.DataFrame, path: Path, inputs: Collection[str]) -> None:
    write_blocks([frame], path, inputs, {})


def write_blocks(blocks: Blocks, path: Path, inputs: Collection[str], labels: Mapping[str, Labels]) -> None:
    """Only SPSS's files keep `labels`."""
    kind = output_format(path, WRITERS, inputs)
    with replacing(path) as scratch:
        WRITERS[kind](blocks, scratch, *[labels] * (kind == "sav"))


def _inert(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a text as a formula."""
    cell = cell if isinstance(cell := flat(cell), bool) else spelt(cell)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _are_days(cells: pd.Series) -> bool:
    """pandas writes those without their 00:00:00, but drops the leading zeros of an early year."""
    if not (isinstance(cells.dtype, np.dtype) and cells.dtype.kind == "M"):
        return False
    known = cells.dropna()
    return bool(((known.dt.normalize() == known) & (known.dt.year > 999)).all())


def _csv(blocks: Blocks, path: Path) -> None:
    # The mark tells Excel that the file is UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for number, frame in enumerate(block.copy(deep=False) for block in blocks):
            for name in [
                name for name, kind in frame.dtypes.items() if kind.kind not in "iufb" and not _are_days(frame[name])
            ]:
                frame[name] = pd.array([None if c is None else _inert(c) for c in python_cells(frame[name])], object)
            frame.rename(columns=_inert).to_csv(file, header=not number, index=False, lineterminator="\r\n")


def _as_json(cell: Any) -> Any:
    """JSON has no number for infinity."""
    return spelt(cell) if isinstance(cell, float) and math.isinf(cell) else cell


def _json_lines(blocks: Blocks, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for frame in blocks:
            names = list(frame)
            for cells in plain_rows(frame):
                record = dict(zip(names, map(_as_json, cells), strict=True))
                file.write(json.dumps(record, ensure_ascii=False, allow_nan=False, default=spelt) + "\n")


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
