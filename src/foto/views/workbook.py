"""Writes tables as the sheets of an Excel workbook, in which no text is a formula and nothing is cut."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from foto.errors import InputError

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL = 1_048_576, 16_384, 32_767
INSTEAD = "Export to .csv, .parquet or .jsonl instead."
SHARES = {"share", "observed", "model_share", "checked_share", "of_aspect", "of_other"}
Blocks = Iterable[pd.DataFrame]
"""One table, in pieces."""
Sheet = Blocks | Callable[[Any, Any], None]
"""A table, or what fills a sheet of a book in its own layout."""


def flat(cell: Any) -> Any:
    return "; ".join(cell) if isinstance(cell, list) else cell


def plain_rows(frame: pd.DataFrame) -> Iterator[tuple]:
    """Rows of Python values, with None for what is missing."""
    columns = (frame[name].astype(object).where(frame[name].notna(), None).tolist() for name in frame)
    return zip(*columns, strict=True)


def write_workbook(sheets: Mapping[str, Sheet], path: Path) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    options = {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True, "use_zip64": True}
    try:
        with xlsxwriter.Workbook(path, {**options, "default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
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
    rows = 0
    for frame in blocks:
        check_fits(rows + len(frame), len(frame.columns))
        if not rows:
            _write_header(book, sheet, frame)
        _write_rows(sheet, frame, rows + 1)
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


def _write_rows(sheet: Any, frame: pd.DataFrame, first: int) -> None:
    for row, cells in enumerate(plain_rows(frame), start=first):
        for column, cell in enumerate(map(flat, cells)):
            # Excel counts an emoji as two characters.
            if isinstance(cell, str) and len(cell.encode("utf-16-le")) > 2 * EXCEL_CELL:
                raise InputError(f"Row {row - 1} has a text longer than an Excel cell can hold. {INSTEAD}")
            # It keeps 15 digits, which would round a long id.
            if isinstance(cell, str) or (isinstance(cell, int) and abs(cell) >= 10**15):
                write_text(sheet, row, column, str(cell))
            elif cell is not None:
                sheet.write(row, column, cell)


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # The library takes such a text for ready-made XML. In three runs it is escaped like any other.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)
