"""Reads one sheet of a spreadsheet."""

import io
import re
import zipfile
from typing import Any

import pandas as pd

from foto import limits
from foto.errors import InputError, quoted, unknown
from foto.table.header import Row, named_header, plain_name
from foto.table.reading import Reading
from foto.table.rows import table_from_rows
from foto.table.source import CHUNK, check_size

NOTE_ROWS = 5
"""A sheet of no more rows than this is a note, not a table."""
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')
_FILLER = r"^1899-12-3[01] (?=\d\d:\d\d:[\d.]+$)|(?<=^\d{4}-\d\d-\d\d) 00:00:00$"
"""The day that Excel gives a bare time, and the time that it gives a bare day."""


def parse_workbook(content: bytes, reading: Reading) -> pd.DataFrame:
    import fastexcel

    if content.startswith(b"PK"):
        _check_extent(content)
    try:
        book = fastexcel.read_excel(content)
        names = book.sheet_names if reading.sheet is None else [_named(reading.sheet, book.sheet_names)]
        sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
        filled = {s.name: _rows(s) for s in sheets if s.height and (s.visible == "visible" or reading.sheet)}
    except fastexcel.FastExcelError as error:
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


def _rows(sheet: Any) -> list[Row]:
    cells = sheet.to_pandas().astype("str").fillna("").replace(_FILLER, "", regex=True)
    rows = enumerate(cells.to_numpy().tolist(), start=1)
    return [(number, row) for number, row in rows if any(row)]


def _check_extent(content: bytes) -> None:
    """The library fills the whole rectangle, and one stray cell in a far corner would take all memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(file.file_size for file in archive.infolist()))
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            rows, letters = 0, set[bytes]()
            with archive.open(name) as sheet:
                while chunk := sheet.read(CHUNK):
                    cells = _FILLED_CELL.findall(chunk)
                    rows, letters = int(cells[-1][1]) if cells else rows, letters | {column for column, _ in cells}
            last = max(letters, key=lambda column: (len(column), column), default=b"")
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
            limits.check(rows * columns, limits.CELLS, f"cells up to {last.decode()}{rows}", "Delete stray cells.")
