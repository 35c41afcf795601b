"""Measures a file before it is parsed, which takes many times its size in memory."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO
from xml.parsers import expat

import numpy as np

from foto import limits
from foto.table.source import CHUNK, check_size

_CELL = re.compile(rb"<(?:\w+:)?c\s[^>]*?\br=[\"']([A-Z]+)(\d+)[\"'][^>]*(?<!/)>")
_SHARED = re.compile(rb"\bt=[\"']s[\"'][^>]*>\s*<(?:\w+:)?v>\s*(\d{1,18})")
_ROW_END = re.compile(rb".*</(?:\w+:)?row>", re.DOTALL)
_UNITS = {b"\xff\xfe": "<u2", b"\xfe\xff": ">u2"}


def check_records(content: bytes, kind: str) -> None:
    """A line is a record, unless it is empty or, in a delimited file, ends within quotation marks."""
    if kind == "json" and re.match(rb"\W{0,3}?\s*\[", content):
        if content.count(b",") >= limits.ROWS:
            limits.check_shape(_list_items(content), 0)
    elif kind != "json" and max(content.count(b"\n"), content.count(b"\r")) >= limits.ROWS:
        has_header = kind in ("csv", "tsv", "any")
        limits.check_shape(_lines(content, quoting=has_header) - has_header, 0)


def _pieces(content: bytes, quoting: bool) -> Iterator[np.ndarray]:
    """The characters, with a space for each one between quotation marks."""
    unit, inside = np.dtype(_UNITS.get(content[:2], "u1")), False
    characters = np.frombuffer(content, unit, len(content) // unit.itemsize)
    for start in range(0, len(characters), CHUNK):
        piece = characters[start : start + CHUNK]
        if quoting:
            quoted = np.logical_xor.accumulate(piece == ord('"')) ^ inside
            piece, inside = np.where(quoted, ord(" "), piece), quoted[-1]
        yield piece


def _lines(content: bytes, quoting: bool) -> int:
    count, after_end = 0, True
    for piece in _pieces(content, quoting):
        ends = (piece == ord("\n")) | (piece == ord("\r"))
        count, after_end = count + int(np.count_nonzero(np.r_[after_end, ends[:-1]] & ~ends)), ends[-1]
    return count


def _list_items(content: bytes) -> int:
    count, depth = 1, 0
    for piece in _pieces(content.replace(b"\\\\", b"").replace(b'\\"', b""), quoting=True):
        opens, closes = ((piece == pair[0]) | (piece == pair[1]) for pair in (b"[{", b"]}"))
        depths = depth + np.cumsum(opens.astype(np.int8) - closes, dtype=np.int32)
        count, depth = count + int(np.count_nonzero(depths[piece == ord(",")] == 1)), depths[-1]
    return count


def check_workbook(content: bytes) -> None:
    """The library fills a sheet's whole rectangle, and copies a shared text into each of its cells."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(file.file_size for file in archive.infolist()))
        names = archive.namelist()
        if "content.xml" in names:
            _OpenDocument().check(archive.open("content.xml"))
        shared = [name for name in names if name.lower().endswith("sharedstrings.xml")]
        lengths = _shared_lengths(archive.open(shared[0])) if shared else np.zeros(1, int)
        for name in filter(re.compile(r"(?i)xl/.*sheet.*\.xml").fullmatch, names):
            _check_sheet(archive.open(name), lengths)


def _shared_lengths(stream: IO[bytes]) -> np.ndarray:
    """With a last 0, for a reference that leads nowhere."""
    with stream:
        return np.array([*map(len, re.split(rb"<(?:\w+:)?si[\s/>]", stream.read())[1:]), 0])


def _check_sheet(stream: IO[bytes], lengths: np.ndarray) -> None:
    rows, filled, letters, uses, rest = 0, 0, set[bytes](), np.zeros(len(lengths), int), b""
    with stream:
        while chunk := stream.read(CHUNK):
            whole = _ROW_END.match(chunk := rest + chunk)
            chunk, rest = (whole[0], chunk[whole.end() :]) if whole else (chunk, b"")
            cells, shared = _CELL.findall(chunk), np.array(list(map(int, _SHARED.findall(chunk))), int)
            rows, filled = max([rows, *map(int, {row for _, row in cells})]), filled + len(cells)
            letters |= {column for column, _ in cells}
            uses += np.bincount(shared.clip(max=len(lengths) - 1), minlength=len(lengths))
    last = max(letters, key=lambda column: (len(column), column), default=b"")
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
    _check_blanks(rows * columns, filled, f"{last.decode()}{rows}")
    limits.check_repeated(limits.repeated_bytes(lengths, uses))


def _check_blanks(cells: int, filled: int, corner: str) -> None:
    allowed = max(limits.BLANK_CELLS, limits.BLANKS_A_CELL * filled)
    limits.check(cells - filled, allowed, f"empty cells up to {corner}", "Delete the stray cells far from the table.")
    limits.check(cells, limits.CELLS, f"cells up to {corner}", "Leave out the columns that you do not need.")


class _OpenDocument:
    """In an .ods file, any row or cell can say that it is repeated."""

    def __init__(self) -> None:
        self.row = self.column = self.height = self.width = self.cells = self.filled = self.repeated = 0
        self.down = self.across = 1

    def check(self, stream: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = self._element, self._text
        with stream:
            try:
                parser.ParseFile(stream)
            except expat.ExpatError as error:
                raise ValueError(f"it is damaged or needs a password ({error}).") from error
        _check_blanks(self.cells + self.height * self.width, self.filled, f"row {self.height}, column {self.width}")
        limits.check_repeated(self.repeated)

    def _element(self, name: str, attributes: dict[str, str]) -> None:
        if name == "table:table":
            self.cells += self.height * self.width
            self.row = self.height = self.width = 0
        elif name == "table:table-row":
            self.down, self.column = int(attributes.get("table:number-rows-repeated", 1)), 0
            self.row += self.down
        elif name in ("table:table-cell", "table:covered-table-cell"):
            self.across = int(attributes.get("table:number-columns-repeated", 1))
            self.column += self.across
            if "office:value-type" in attributes:
                self.height, self.width, self.filled = self.row, max(self.width, self.column), self.filled + 1
                self._text(attributes.get("office:string-value", ""))

    def _text(self, text: str) -> None:
        self.repeated += len(text) * (self.down * self.across - 1)
