"""Splits delimited text into rows, and refuses rather than lose or fold a record."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import pandas as pd

from foto import limits
from foto.errors import InputError
from foto.table.header import HEADER_SEARCH, Row, named_header
from foto.table.reading import Reading
from foto.table.rows import table_from_rows
from foto.table.sheet_rows import numbers_of_lines
from foto.table.source import check_lines

SEPARATORS = ",;\t|"
LONGEST_CELL = 2**31 - 1
_LINE_END = re.compile(r"\r\n|\r|\n")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_FENCE = re.compile(r"\A```\w*(?=[\r\n])(.*)^```\s*\Z", re.DOTALL | re.MULTILINE)
_LONE_CELL = re.compile(r'(?:"((?:[^"]++|"")*+)"|([^\r\n]*))(?:\r\n|\r|\n|\Z)')


def parse_delimited(content: str, reading: Reading) -> pd.DataFrame:
    check_lines(content)
    content, hint = _FENCE.sub(r"\1", content), _EXCEL_HINT.match(content)
    separator = hint[1] if hint else find_separator(content, reading.expected)
    content = content[hint.end() :] if hint else content
    rows = _rows(content, separator) if separator else _single_column(content, reading)
    table = table_from_rows(rows, reading)
    reading.numbers[:] = numbers_of_lines(reading.numbers, rows, hidden=bool(hint))
    return table


def find_separator(content: str, text: str) -> str | None:
    """None for a file of one column."""
    csv.field_size_limit(LONGEST_CELL)
    heads = {separator: _head(content, separator) for separator in SEPARATORS}
    separator = max(SEPARATORS, key=lambda candidate: _evidence(heads[candidate], text))
    head = heads[separator]
    if (header := named_header(head, text)) is not None:
        return separator if len(head[header][1]) > 1 else None
    # Texts hold commas too, but not the same number in nearly every line.
    width, count = _usual_width(head)
    first = next((i for i, (_, cells) in enumerate(head) if len(cells) == width), 0)
    if first and all(line.count(separator) == line.count(f"{separator} ") for line in content[:5000].splitlines()[:-1]):
        return None
    return separator if width > 1 and count >= max(0.75 * (len(head) - first), 0.4 * len(head)) else None


def _head(content: str, separator: str) -> list[Row]:
    start = content[:1_000_000]
    reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=True)
    return [(reader.line_num, cells) for cells in islice(filter(None, reader), HEADER_SEARCH)]


def _usual_width(head: list[Row]) -> tuple[int, int]:
    return max(
        Counter(len(cells) for _, cells in head if len(cells) > 1).items(), key=lambda w: w[::-1], default=(1, 0)
    )


def _evidence(head: list[Row], text: str) -> tuple[bool, bool, int, int]:
    """The right separator gives all rows one width; or else uncovers the text column's name, and gives many."""
    width, count = _usual_width(head)
    return count == len(head), named_header(head, text) is not None, count, width


def _rows(content: str, separator: str) -> list[Row]:
    limits.check(content.count(separator), 2 * limits.CELLS, "cells")
    lines = [line for line in _LINE_END.split(content[:100_000])[:HEADER_SEARCH] if separator in line]
    spaced = all(line.count(separator) == line.count(f"{separator} ") for line in lines if '"' not in line)
    spaced &= all(f"{separator} " in line for line in lines)
    reader = csv.reader(io.StringIO(content, newline=""), delimiter=separator, strict=True, skipinitialspace=spaced)
    rows: list[Row] = []
    line, spanning = 1, []
    try:
        for cells in reader:
            rows.append((line, cells))
            if reader.line_num > line:
                spanning.append(rows[-1])
            line = reader.line_num + 1
    except csv.Error as error:
        # Many programs write tabs between cells and leave quotation marks as they are.
        raw = [(n, text.split("\t")) for n, text in enumerate(_LINE_END.split(content), start=1) if text]
        if separator == "\t" and len({len(cells) for _, cells in raw}) == 1:
            return raw
        raise InputError(
            f"a quotation mark in the record that starts on line {line} is not closed or not doubled."
        ) from error
    if spanning and not _quotes_properly(rows, separator):
        _check_folds(spanning, _usual_width(rows[:HEADER_SEARCH])[0], separator)
    return rows


def _quotes_properly(rows: list[Row], separator: str) -> bool:
    """A program that has quoted the separator in several texts leaves no stray quotation marks."""
    protected = (cell for _, cells in rows for cell in cells if separator in cell and not _LINE_END.search(cell))
    return len(list(islice(protected, 3))) == 3


def _check_folds(spanning: list[Row], width: int, separator: str) -> None:
    """A stray quotation mark that another one happens to close takes the records between them into one cell."""
    # In prose a space follows a comma, so lines with a record's number of bare ones are records.
    bare = re.compile(re.escape(separator) + ("(?! )" if width > 2 else "(?! |$)"))
    for line, cells in spanning:
        lines = _LINE_END.split(separator.join(cells))
        if all(len(bare.findall(text)) >= width - 1 for text in lines):
            raise InputError(
                f"a quotation mark on line {line} takes the next {len(lines) - 1} lines into one cell, though they "
                "look like records. Remove that mark and the one that closes it; if they are one text, use .xlsx."
            )


def _single_column(content: str, reading: Reading) -> list[Row]:
    """A comma is part of the text here, and so is a quotation mark that does not enclose all of it."""
    rows, line = [], 1
    for record in _LONE_CELL.finditer(content):
        if record[1] is not None or record[2].strip():
            rows.append((line, [record[2] if record[1] is None else record[1].replace('""', '"')]))
        line += len(_LINE_END.findall(record[0]))
    # Nothing tells one such text from records between two stray quotation marks.
    if 0 < len(spanning := [str(number) for number, (text,) in rows if _LINE_END.search(text)]) <= 3:
        reading.notices.append(f"Quotation marks join several lines into one text, from line {', '.join(spanning)}.")
    return rows
