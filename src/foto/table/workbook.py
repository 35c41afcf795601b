"""Reads one sheet of a spreadsheet."""

import io
from typing import Any

import pandas as pd

from foto.errors import InputError, quoted, unknown
from foto.table.cells import spelt
from foto.table.extent import check_workbook
from foto.table.header import Row, named_header, plain_name
from foto.table.reading import Reading
from foto.table.rows import table_from_rows

NOTE_ROWS = 5
"""A sheet of no more rows than this is a note, not a table."""


def parse_workbook(content: bytes, reading: Reading) -> pd.DataFrame:
    from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    if content.startswith(b"PK"):
        check_workbook(content)
    try:
        with load_workbook(io.BytesIO(content)) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            names = visible if reading.sheet is None else [_named(reading.sheet, book.sheet_names)]
            filled = {name: rows for name in names if (rows := _rows(book, name))}
    except CalamineError as error:
        raise InputError("it is not a workbook, or it is damaged or needs a password.") from error
    chosen = list(filled)
    if len(chosen) > 1:
        named = [name for name, rows in filled.items() if named_header(rows, reading.expected) is not None]
        chosen = named or [name for name, rows in filled.items() if len(rows) > NOTE_ROWS]
        if len(chosen) != 1:
            raise InputError(f"it has several sheets: {quoted(filled)}. Choose one with --sheet.")
        reading.notices.append(f"Read the sheet '{chosen[0]}', of {quoted(filled)}. Choose another with --sheet.")
    return table_from_rows(filled[chosen[0]] if chosen else [], reading)


def _named(sheet: str, names: list[str]) -> str:
    numbered = {str(number): name for number, name in enumerate(names, start=1)}
    if name := (numbered | {plain_name(name): name for name in names}).get(plain_name(sheet)):
        return name
    raise unknown("sheet", sheet, names)


def _rows(book: Any, name: str) -> list[Row]:
    from python_calamine import CellError

    def text(cell: Any) -> str:
        return cell if isinstance(cell, str) else cell.value if isinstance(cell, CellError) else spelt(cell)

    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else [], start=1)
    return [(number, list(map(text, row))) for number, row in rows if row.count("") < len(row)]
