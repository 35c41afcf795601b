"""Reads a file, a folder of texts or standard input into a table."""

import hashlib
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePath

import pandas as pd

from foto.errors import InputError, unknown
from foto.table.delimited import find_separator, parse_delimited
from foto.table.extent import check_records
from foto.table.header import plain_name
from foto.table.locations import TEXT_FILES, is_parquet, natural_order
from foto.table.parquet import parse_parquet, scan_parquet
from foto.table.reading import Names, Reading
from foto.table.records import parse_json, parse_json_lines
from foto.table.source import check_size, decode, is_hidden, lines_of, read_stream, unpacked
from foto.table.spss import parse_sav
from foto.table.workbook import parse_workbook
from foto.text import counted

STANDARD_INPUT = "-"


def read_table(
    path: str | Path,
    text: Names | None = None,
    *,
    sheet: str | int | None = None,
    format: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Every record of a file, in order, with its cells as they were typed.

    `text` names the column or columns of texts, if known. The others settle what a file leaves open; see docs/files.md.
    """
    if format in (None, "parquet") and is_parquet(str(path)):
        return scan_parquet(path).read()
    return read_source(Path(path), Reading(text, None if sheet is None else str(sheet), format, header, encoding))[0]


def read_source(path: Path, reading: Reading) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """With the fingerprints of the files that were read."""
    piped = str(path) == STANDARD_INPUT
    if not piped and not path.exists():
        raise InputError(f"There is no file '{path}'.")
    if reading.format and reading.format not in FORMATS:
        raise unknown("format", reading.format, FORMATS)
    try:
        if not piped and path.is_dir():
            return _folder(path, reading)
        if not piped:
            check_size(path.stat().st_size)
        with sys.stdin.buffer if piped else path.open("rb") as stream:
            stored = read_stream(stream)
        content, name = unpacked(stored, path)
        return _parse(content, reading.format or _format(content, name), reading), (hashlib.sha256(stored).hexdigest(),)
    except (ValueError, OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {'standard input' if piped else repr(str(path))}: {error}") from error


def _format(content: bytes, name: PurePath) -> str:
    """By the first bytes where they tell, since exports are often misnamed; or else by the name's ending."""
    ending = name.suffix.lower().lstrip(".")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) and ending not in ("docx", "doc", "pptx"):
        return "xlsx"
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return "parquet"
    if content.startswith((b"$FL2", b"$FL3")):
        return "sav"
    if ending and ending not in FORMATS:
        raise InputError(f"the name must end in .{', .'.join(FORMATS)}; or say which it is with --format.")
    if ending in ("", "txt"):
        return "json" if not ending and re.match(rb'\W{0,3}\s*(\[\s*["{]|\{\s*")', content) else "any"
    return ending


def _parse(content: bytes, kind: str, reading: Reading) -> pd.DataFrame:
    if kind in BINARY:
        return BINARY[kind](content, reading)
    check_records(content, kind)
    return (_table_or_lines if kind == "any" else TEXTUAL[kind])(decode(content, reading.encoding), reading)


def _table_or_lines(content: str, reading: Reading) -> pd.DataFrame:
    """Excel saves tables as .txt too, and a pipe has no name at all."""
    first = re.split(r"[\r\n]", content[:100_000].lstrip("\r\n"), maxsplit=1)[0]
    names = {plain_name(name.strip('" ')) for name in re.split(r"[,;\t|]", first)}
    separator = find_separator(content, reading.expected)
    # In prose a space follows a comma.
    if plain_name(reading.expected) in names or reading.header or (separator and f"{separator} " not in first):
        return parse_delimited(content, reading)
    return _plain(content, reading)


def _plain(content: str, reading: Reading) -> pd.DataFrame:
    lines = {number: line for number, line in enumerate(lines_of(content), start=1) if line.strip()}
    reading.numbers.extend(lines)
    return pd.DataFrame({reading.expected: list(lines.values())}, dtype="str")


def _folder(path: Path, reading: Reading) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """One row for each text file, in the order in which a file manager lists them."""
    files = [file for file in path.rglob("*") if file.is_file() and not is_hidden(file.relative_to(path))]
    texts = [file for file in files if file.suffix.lower() in TEXT_FILES]
    if not texts:
        raise InputError("it is a folder without any .txt, .md or .parquet file. Name the table in it.")
    if len(files) > len(texts):
        reading.notices.append(f"Left out {counted(len(files) - len(texts), 'file')} that did not end in .txt or .md.")
    check_size(sum(file.stat().st_size for file in texts))
    texts.sort(key=natural_order)
    rows, sources = [], []
    for file in texts:
        name, content = file.relative_to(path).as_posix().encode(errors="replace").decode(), file.read_bytes()
        try:
            rows.append((name, decode(content, reading.encoding).rstrip("\r\n")))
        except InputError as error:
            raise InputError(f"in '{name}', {error}") from error
        sources.append(hashlib.sha256(content).hexdigest())
    return pd.DataFrame(rows, columns=["file", reading.expected], dtype="str"), tuple(sources)


TEXTUAL: dict[str, Callable[[str, Reading], pd.DataFrame]] = {
    **dict.fromkeys(["csv", "tsv"], parse_delimited),
    "txt": _plain,
    "json": parse_json,
    **dict.fromkeys(["jsonl", "ndjson"], parse_json_lines),
}
BINARY = {
    "parquet": parse_parquet,
    **dict.fromkeys(["sav", "zsav"], parse_sav),
    **dict.fromkeys(["xlsx", "xlsm", "xlsb", "xls", "ods"], parse_workbook),
}
FORMATS = [*TEXTUAL, *BINARY]
