"""Parquet files as one table, of which nothing is read until it is needed."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa

from foto import limits
from foto.errors import InputError
from foto.files import fingerprint
from foto.table.cell_types import as_frame, register_pandas_types
from foto.table.header import distinct_names
from foto.table.locations import listed, naming
from foto.table.questions import Questions
from foto.table.reading import Reading
from foto.table.source import check_size
from foto.text import counted

BUFFER, REQUESTS = 1 << 20, 16
NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
PACKED_BYTES = 1 << 23
"""Writers give up a column's dictionary at about 1 MB, so a much larger column has few repeats left to unpack."""
# In nanoseconds, the default, Spark's 9999-12-31 would overflow to 1816.
_OPTIONS = {"coerce_int96_timestamp_unit": "us"}
_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


@dataclass(frozen=True)
class File:
    path: str
    open: Callable[[], IO[bytes]]
    schema: pa.Schema
    """With the columns that the next two stand for."""
    folders: Mapping[str, str | None]
    """From folders such as year=2024."""
    steps: Mapping[str, Any] | None
    """An index such as an id that runs in even steps, of which pandas saves only start and step."""


@dataclass(frozen=True)
class RowGroup:
    file: File
    number: int
    first_row: int
    """Within its file."""
    size: int
    unpacked_bytes: int
    packed: Sequence[str]
    """Columns that may repeat a few texts. They are measured before each row gets its copy."""

    def tables(self, schema: pa.Schema, rows: int, count_repeats: Callable[[int], None]) -> Iterator[pa.Table]:
        from pyarrow import parquet

        file, first = self.file, self.first_row
        register_pandas_types()
        with naming(file.path), file.open() as stream:
            reader = parquet.ParquetFile(
                stream, buffer_size=BUFFER, pre_buffer=False, read_dictionary=self.packed, **_OPTIONS
            )
            for batch in reader.iter_batches(rows, [self.number], use_threads=False):
                count_repeats(sum(map(_repeated_bytes, batch.columns)))
                own = {
                    name: pa.repeat(pa.scalar(value, pa.string()), len(batch)) for name, value in file.folders.items()
                }
                if steps := file.steps:
                    own[steps["name"]] = pa.array(steps["start"] + steps["step"] * (first + np.arange(len(batch))))
                own |= dict(zip(distinct_names(batch.schema.names), batch.columns, strict=True))
                yield pa.table([_conformed(own.get(c.name, pa.nulls(len(batch))), c) for c in schema], schema.names)
                first += len(batch)


@dataclass(frozen=True)
class ParquetFiles:
    """Files with the same columns, end to end."""

    name: str
    row_groups: Sequence[RowGroup]
    schema: pa.Schema
    local: bool
    notices: tuple[str, ...] = ()
    questions: Questions | None = None
    """With these, the rows are the answers."""

    def __len__(self) -> int:
        return sum(group.size for group in self.row_groups) * self._answers_a_row

    @property
    def _answers_a_row(self) -> int:
        return len(self.questions.names) if self.questions else 1

    def __repr__(self) -> str:
        return f"<{len(self):,} rows of Parquet in '{self.name}'>"

    def frames(self, rows: int, count_repeats: Callable[[int], None] = limits.check_repeated) -> Iterator[pd.DataFrame]:
        """In pieces of about so many rows at most."""
        rows = max(rows // self._answers_a_row, 1)
        return (self._frame(own) for group in self.row_groups for own in group.tables(self.schema, rows, count_repeats))

    def _frame(self, table: pa.Table) -> pd.DataFrame:
        return self.questions.stacked(as_frame(table)) if self.questions else as_frame(table)

    def head(self, rows: int) -> pd.DataFrame:
        """No more than the first row group."""
        return next(self.frames(rows)) if rows and self.row_groups else self._frame(self.schema.empty_table())

    def read(self) -> pd.DataFrame:
        limits.check_shape(len(self), len(self.schema))
        check_size(sum(group.unpacked_bytes for group in self.row_groups))
        repeated = 0

        def count_repeats(size: int) -> None:
            nonlocal repeated
            limits.check_repeated(repeated := repeated + size)

        return pd.concat([*self.frames(limits.ROWS, count_repeats)] or [self.head(0)], ignore_index=True)

    def parts(self, rows: int) -> list["ParquetFiles"]:
        """Whole row groups, at least so many rows together, which a worker can read on its own."""
        parts, size = [list[RowGroup]()], 0
        for group in self.row_groups:
            if size >= rows:
                parts, size = [*parts, []], 0
            parts[-1].append(group)
            size += group.size * self._answers_a_row
        return [replace(self, row_groups=groups, notices=()) for groups in parts]

    def fingerprints(self) -> tuple[str, ...]:
        """Of the files that begin here. A remote one cannot be overwritten by mistake, and is not fetched twice."""
        starts = (group.file.path for group in self.row_groups if self.local and not group.first_row)
        return tuple(fingerprint(Path(path)) for path in starts)

    def lacking(self, column: str) -> str | None:
        """The first file without that column, whose rows would pass for blank."""
        return next((group.file.path for group in self.row_groups if column not in group.file.schema.names), None)


def scan_parquet(path: str | Path) -> ParquetFiles:
    """A Parquet file, folder or glob, local or at an fsspec URL, to pass to `fit` or `place` without reading it.

    Files come in the order of their names. Folders such as `year=2024` become columns.
    """
    with naming(name := str(path)):
        system, root, names, others = listed(name)

    def row_groups(file: str) -> tuple[File, list[RowGroup]]:
        pairs = (part.split("=", 1) for part in file.removeprefix(root).split("/")[:-1] if "=" in part)
        folders = {unquote(key): None if value == NO_VALUE else unquote(value) for key, value in pairs}
        with naming(file):
            return _scanned(file, partial(system.open, file, "rb"), folders)

    with ThreadPoolExecutor(REQUESTS) as pool:
        files = _together(name, list(pool.map(row_groups, names)), "local" in system.protocol)
    return replace(files, notices=(f"Left out {counted(others, 'file')} that did not end in .parquet.",) * bool(others))


def parse_parquet(content: bytes, reading: Reading) -> pd.DataFrame:
    """From a pipe or an archive."""
    return _together("", [_scanned("", partial(io.BytesIO, content), {})], False).read()


def _scanned(
    path: str, opener: Callable[[], IO[bytes]], folders: Mapping[str, str | None]
) -> tuple[File, list[RowGroup]]:
    """Reads only the footer."""
    from pyarrow import parquet

    register_pandas_types()
    with opener() as stream:
        about, stored = (reader := parquet.ParquetFile(stream, **_OPTIONS)).metadata, reader.schema_arrow
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    indices = (stored.pandas_metadata or {}).get("index_columns", [])
    steps = next((index for index in indices if isinstance(index, dict) and index.get("name")), None)
    types = ({steps["name"]: pa.int64()} if steps else {}) | _types(stored, indices, _empty_columns(groups))
    # As text, so that zip=01234 keeps its zero.
    types |= {name: pa.string() for name in folders if name not in types}
    file, row_groups, first = File(path, opener, pa.schema(types), folders, steps), [], 0
    for number, group in enumerate(groups):
        if group.num_rows:
            row_groups.append(
                RowGroup(file, number, first, group.num_rows, group.total_byte_size, _packed(group, stored))
            )
        first += group.num_rows
    return file, row_groups


def _types(stored: pa.Schema, indices: Sequence[Any], empty: set[str]) -> dict[str, pa.DataType]:
    """A named index, such as an id, is the first of the user's columns."""
    types = {}
    for name, kind in zip(distinct_names(stored.names), stored.types, strict=True):
        if name in empty and kind == pa.float64():  # as pandas saves any column without a value
            types[name] = pa.null()
        elif not _UNNAMED_INDEX.fullmatch(name):
            kind = kind.value_type if pa.types.is_dictionary(kind) else kind
            types[name] = next((plain for view, plain in _VIEWS.items() if kind == view), kind)
    return dict(sorted(types.items(), key=lambda column: column[0] not in indices))


def _packed(group: Any, stored: pa.Schema) -> list[str]:
    texts = {field.name for field in stored if field.type in (pa.string(), pa.large_string(), pa.binary())}
    chunks = (group.column(i) for i in range(group.num_columns))
    return [c.path_in_schema for c in chunks if c.path_in_schema in texts and c.total_uncompressed_size < PACKED_BYTES]


def _repeated_bytes(cells: pa.Array) -> int:
    from pyarrow import compute

    if not pa.types.is_dictionary(cells.type) or pa.types.is_primitive(cells.type.value_type):
        return 0
    lengths = compute.binary_length(cells.dictionary.cast(pa.large_binary())).fill_null(0).to_numpy()
    return limits.repeated_bytes(lengths, np.bincount(cells.indices.drop_null().to_numpy(), minlength=len(lengths)))


def _conformed(cells: pa.Array, column: pa.Field) -> pa.Array:
    if cells.null_count == len(cells):
        return pa.nulls(len(cells), column.type)
    try:
        return cells.cast(column.type)
    except pa.ArrowException as error:
        raise InputError(
            f"its column '{column.name}' does not fit the type that other files give it, {column.type}."
        ) from error


def _empty_columns(groups: Sequence[Any]) -> set[str]:
    chunks = [(group.column(i), group.num_rows) for group in groups for i in range(group.num_columns)]
    filled = {c.path_in_schema for c, rows in chunks if not c.statistics or c.statistics.null_count != rows}
    return {chunk.path_in_schema for chunk, _ in chunks} - filled


def _together(name: str, files: Sequence[tuple[File, list[RowGroup]]], local: bool) -> ParquetFiles:
    # A file without rows often has no telling types.
    telling = [file for file, groups in files if groups] or [files[0][0]]
    schema = telling[0].schema
    for file in telling:
        try:
            schema = pa.unify_schemas([schema, file.schema], promote_options="permissive")
        except pa.ArrowException as error:
            raise InputError(f"'{file.path}' and the files before it disagree on a column's type ({error}).") from error
    limits.check_shape(0, len(schema))
    return ParquetFiles(name, [group for _, groups in files for group in groups], schema, local)
