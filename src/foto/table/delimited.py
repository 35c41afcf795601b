"""Splits delimited text into rows, and refuses rather than lose or fold a record."""

import csv
import io
from itertools import islice

import pandas as pd

from foto.errors import InputError
from foto.table.header import HEADER_SEARCH, Row, named_header, table_from_rows

SEPARATORS = ",;\t|"
LONGEST_CELL = 2**31 - 1


def parse_delimited(content: str, text: str | None) -> pd.DataFrame:
    csv.field_size_limit(LONGEST_CELL)
    separator = max(SEPARATORS, key=lambda candidate: _evidence(content, candidate, text))
    head = _head(content, separator)
    header = named_header(head, text)
    if header is not None and len(head[header][1]) == 1:
        return table_from_rows(_single_column(content), text)
    return table_from_rows(_rows(content, separator), text)


def _head(content: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(content[:1_000_000], newline=""), delimiter=separator)
    return [(reader.line_num, cells) for cells in islice(filter(None, reader), HEADER_SEARCH)]


def _evidence(content: str, separator: str, text: str | None) -> tuple[bool, bool, int, int]:
    """The right separator gives all rows one width; or else uncovers the text column's name, and gives many."""
    head = _head(content, separator)
    widths = [len(cells) for _, cells in head if len(cells) > 1]
    width = max(widths, key=widths.count, default=1)
    return widths.count(width) == len(head), named_header(head, text) is not None, widths.count(width), width


def _rows(content: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(content, newline=""), delimiter=separator, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"a quotation mark in the record that starts on line {line} is not closed or not doubled."
        ) from error
    return rows


def _single_column(content: str) -> list[Row]:
    """Under a header of one name, a comma is part of the text."""
    return [(line, [",".join(cells)] if cells else []) for line, cells in _rows(content, ",")]
