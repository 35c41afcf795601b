"""Writes a table of results to a file."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from foto.analysis.result import Result
from foto.analysis.tables import TABLES
from foto.errors import InputError, unknown
from foto.files import output_format, replacing

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL = 1_048_576, 16_384, 32_767
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)*")


def export(result: Result, table: str, path: Path) -> None:
    if table not in TABLES:
        raise unknown("table", table, TABLES)
    write = WRITERS[output_format(path, WRITERS, result.corpus.sources)]
    frame = TABLES[table](result)
    with replacing(path) as scratch:
        write(frame, scratch)


def _flat(cell: Any) -> Any:
    return "; ".join(cell) if isinstance(cell, list) else cell


def _inert(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a text as a formula."""
    cell = _flat(cell)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _csv(frame: pd.DataFrame, path: Path) -> None:
    frame = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = frame[name].astype(object).map(_inert)
    # The mark tells Excel that the file is UTF-8.
    frame.rename(columns=_inert).to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def _excel(frame: pd.DataFrame, path: Path) -> None:
    import xlsxwriter

    instead = "Export to .csv, .parquet or .jsonl instead."
    if len(frame) >= EXCEL_ROWS or len(frame.columns) > EXCEL_COLUMNS:
        raise InputError(f"An Excel sheet holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns. {instead}")
    options = {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(path, {**options, "default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(frame.columns) - 1, 16)
        for row, cells in enumerate([tuple(frame.columns), *_plain_rows(frame)]):
            for column, cell in enumerate(map(_flat, cells)):
                if isinstance(cell, str) and len(cell) > EXCEL_CELL:
                    raise InputError(f"Row {row - 1} has a text longer than an Excel cell can hold. {instead}")
                # Excel keeps 15 digits, which would round a long id.
                if isinstance(cell, str) or (isinstance(cell, int) and abs(cell) >= 10**15):
                    sheet.write_string(row, column, str(cell))
                elif cell is not None:
                    sheet.write(row, column, cell)


def _json_lines(frame: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for cells in _plain_rows(frame):
            file.write(json.dumps(dict(zip(frame.columns, cells, strict=True)), ensure_ascii=False, default=str) + "\n")


def _parquet(frame: pd.DataFrame, path: Path) -> None:
    frame.to_parquet(path, index=False)


def _plain_rows(frame: pd.DataFrame) -> Any:
    """Rows of Python values, with None for what is missing."""
    columns = (frame[name].astype(object).where(frame[name].notna(), None).tolist() for name in frame)
    return zip(*columns, strict=True)


WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    "csv": _csv,
    "xlsx": _excel,
    "parquet": _parquet,
    "jsonl": _json_lines,
}
