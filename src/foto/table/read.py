"""Reads a file into a table, by the ending of its name."""

import bz2
import gzip
import io
import json
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path

import chardet
import pandas as pd

from foto.errors import InputError
from foto.table.delimited import parse_delimited
from foto.table.header import table_from_rows

DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}


def read_table(path: str | Path, text: str | None = None) -> pd.DataFrame:
    """Every record of a file, in order, with its cells as they were typed.

    `text` is the name of the text column, if known. It tells the header from a title above it.
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"'{path}' is a folder, not a table." if path.is_dir() else f"There is no file '{path}'.")
    unpack = DECOMPRESSORS.get(path.suffix.lower())
    ending = Path(path.stem if unpack else path.name).suffix.lower()
    if ending not in READERS:
        raise InputError(f"Cannot read '{path}': the name must end in {', '.join(READERS)}.")
    try:
        content = path.read_bytes()
        return READERS[ending](unpack(content) if unpack else content, text)
    except (ValueError, OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"Cannot read '{path}': {error}") from error


def decode(content: bytes) -> str:
    encoding = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError("it is not a text file.")
    return content.decode(encoding)


def _delimited(content: bytes, text: str | None) -> pd.DataFrame:
    return parse_delimited(decode(content), text)


def _lines(content: bytes) -> list[str]:
    # Not str.splitlines, which also breaks at characters that texts may hold.
    return [line.rstrip("\n") for line in io.StringIO(decode(content), newline=None)]


def _plain(content: bytes, text: str | None) -> pd.DataFrame:
    return pd.DataFrame({text or "text": [line for line in _lines(content) if line.strip()]}, dtype="str")


def _json_lines(content: bytes, text: str | None) -> pd.DataFrame:
    records = []
    for number, line in enumerate(_lines(content), start=1):
        if line.strip():
            try:
                records.append(json.loads(line))
            except json.JSONDecodeError as error:
                raise InputError(f"line {number} is not JSON ({error.msg}).") from error
            if not isinstance(records[-1], dict):
                raise InputError(f"line {number} is not a JSON object.")
    # As objects, a column of whole numbers with a gap does not turn into floats.
    return pd.DataFrame(records, dtype=object)


def _parquet(content: bytes, text: str | None) -> pd.DataFrame:
    table = pd.read_parquet(io.BytesIO(content), dtype_backend="numpy_nullable")
    # A named index, such as an id, is one of the user's columns.
    return table.reset_index(drop=not any(table.index.names), allow_duplicates=True)


def _excel(content: bytes, text: str | None) -> pd.DataFrame:
    import fastexcel

    try:
        sheet = fastexcel.read_excel(content).load_sheet(0, header_row=None, dtypes="string").to_pandas()
    except fastexcel.FastExcelError as error:
        raise InputError("it is not an Excel workbook, or it is damaged.") from error
    return table_from_rows(list(enumerate(sheet.fillna("").to_numpy().tolist(), start=1)), text)


READERS: dict[str, Callable[[bytes, str | None], pd.DataFrame]] = {
    ".csv": _delimited,
    ".tsv": _delimited,
    ".txt": _plain,
    ".jsonl": _json_lines,
    ".parquet": _parquet,
    ".xlsx": _excel,
}
