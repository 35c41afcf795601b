"""Writes tables as the sheets of an Excel workbook, in which no text is a formula and nothing is cut."""

import datetime
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd

from foto.errors import InputError
from foto.table.cells import fits_a_double, in_milliseconds, python_cells, spelt

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL = 1_048_576, 16_384, 32_767
INSTEAD = "Export to .csv, .parquet or .jsonl instead."
FIRST_DAY = 1900, 3
"""Excel has no day before 1900, and takes that year for a leap year."""
TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
SHARES = {"share", "observed", "model_share", "checked_share", "of_aspect", "of_other"}
Blocks = Iterable[pd.DataFrame]
"""One table, in pieces."""
Sheet = Blocks | Callable[[Any, Any], None]
"""A table, or what fills a sheet of a book in its own layout."""


def flat(cell: Any) -> Any:
    return "; ".join(cell) if isinstance(cell, list) else cell


def plain_rows(frame: pd.DataFrame) -> Iterator[tuple]:
    """Rows of Python values, with None for what is missing."""
    return zip(*(python_cells(frame[name]) for name in frame), strict=True)


def write_workbook(sheets: Mapping[str, Sheet], path: Path) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    options = {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True, "use_zip64": True}
    try:
        with xlsxwriter.Workbook(path, {**options, "default_date_format": TIME_FORMATS[datetime.datetime]}) as book:
            for name, content in sheets.items():
                if callable(content):
                    content(book, book.add_worksheet(name))
                else:
                    _fill(book, book.add_worksheet(name), content)
    except FileCreateError as error:
        raise error.args[0] from None


def check_fits(rows: int, columns: int) -> None:
    if rows >= EXCEL_ROWS or columns > EXCEL_COLUMNS:
        raise InputError(f"An Excel sheet holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns. {INSTEAD}")


def _fill(book: Any, sheet: Any, blocks: Blocks) -> None:
    rows, styles = 0, {kind: book.add_format({"num_format": own}) for kind, own in TIME_FORMATS.items()}
    for frame in blocks:
        check_fits(rows + len(frame), len(frame.columns))
        if not rows:
            _write_header(book, sheet, frame)
        _write_rows(sheet, frame, rows + 1, styles)
        sheet.autofilter(0, 0, rows := rows + len(frame), len(frame.columns) - 1)


def _write_header(book: Any, sheet: Any, frame: pd.DataFrame) -> None:
    bold, percent = book.add_format({"bold": True}), book.add_format({"num_format": "0.0%"})
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(frame.columns):
        usual = max((len(str(flat(cell))) for cell in frame[name][:50] if isinstance(cell, str | list)), default=0)
        is_end = name in ("low", "high") and "impact" not in frame
        as_share = (
            (name in SHARES or is_end)
            and "share" in frame
            and frame[name].dtype == float
            and not (frame[name] > 1).any()
        )
        sheet.set_column(column, column, min(max(usual, len(name) + 3, 9), 60), percent if as_share else None)
        sheet.write_string(0, column, name, bold)


def _write_rows(sheet: Any, frame: pd.DataFrame, first: int, styles: Mapping[type, Any]) -> None:
    for row, cells in enumerate(plain_rows(frame), start=first):
        for column, cell in enumerate(map(flat, cells)):
            # Excel counts an emoji as two characters.
            if isinstance(cell, str) and len(cell.encode("utf-16-le")) > 2 * EXCEL_CELL:
                raise InputError(f"Row {row - 1} has a text longer than an Excel cell can hold. {INSTEAD}")
            if cell is None:
                continue
            if not _is_held(cell):
                write_text(sheet, row, column, spelt(cell))
            elif isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif isinstance(cell, int | float | Decimal):
                sheet.write_number(row, column, _AllDigits(cell))
            else:
                style = next(style for kind, style in styles.items() if isinstance(cell, kind))
                days = cell / datetime.timedelta(days=1) if isinstance(cell, datetime.timedelta) else None
                sheet.write(row, column, cell if days is None else days, style)


def _is_held(cell: Any) -> bool:
    """Whether Excel has a type that keeps the value. Any other is written as text."""
    if isinstance(cell, float):
        return math.isfinite(cell)
    if isinstance(cell, int | Decimal):
        return fits_a_double(cell)
    if isinstance(cell, datetime.date):
        is_exact = not isinstance(cell, datetime.datetime) or in_milliseconds(cell)
        return is_exact and (cell.year, cell.month) >= FIRST_DAY and cell.year <= datetime.MAXYEAR
    if isinstance(cell, datetime.timedelta):
        return cell.days >= 0 and in_milliseconds(cell)
    return isinstance(cell, datetime.time) and in_milliseconds(cell)


class _AllDigits(float):
    """The library formats a number with 16 digits, and some floats need 17."""

    def __format__(self, _: str) -> str:
        return spelt(float(self))


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # The library takes such a text for ready-made XML. In three runs it is escaped like any other.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)
