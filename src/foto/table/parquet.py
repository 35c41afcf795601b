"""Parquet: one file, a folder or a glob, on this machine or through fsspec. Nothing is read until it is needed."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from foto import limits
from foto.errors import InputError
from foto.files import fingerprint
from foto.table.header import distinct_names
from foto.table.reading import Reading
from foto.table.source import check_size

ENDINGS = ".parquet", ".parq", ".pq"
_URL, _GLOB = re.compile(r"\w[\w+.-]+(://|::)"), re.compile(r"[*?\[]")
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


@dataclass(frozen=True)
class RowGroup:
    fragment: Any
    size: int
    first_row: int
    """Within its file."""
    counted_index: dict[str, Any] | None
    """An index such as an id that runs in even steps, of which pandas saves only start and step."""


@dataclass(frozen=True)
class ParquetFiles:
    """Files with the same columns, end to end."""

    name: str
    row_groups: Sequence[RowGroup]
    schema: pa.Schema
    local: bool

    def __len__(self) -> int:
        return sum(group.size for group in self.row_groups)

    def __repr__(self) -> str:
        return f"<{len(self):,} rows of Parquet in '{self.name}'>"

    def frames(self, rows: int) -> Iterator[pd.DataFrame]:
        """In pieces of at most so many rows."""
        options = {"batch_size": rows, "batch_readahead": 0, "use_threads": False}
        with _reading(self.name):
            for group in self.row_groups:
                first = group.first_row
                for batch in group.fragment.to_batches(schema=self.schema, **options):
                    yield _frame(pa.Table.from_batches([batch]), group.counted_index, first)
                    first += len(batch)

    def head(self, rows: int) -> pd.DataFrame:
        return next(self.frames(rows), _frame(self.schema.empty_table(), None, 0))

    def read(self) -> pd.DataFrame:
        limits.check_shape(len(self), len(self.schema))
        check_size(sum(group.fragment.row_groups[0].total_byte_size for group in self.row_groups))
        return pd.concat([*self.frames(limits.ROWS)] or [self.head(1)], ignore_index=True)

    def parts(self, rows: int) -> list["ParquetFiles"]:
        """Whole row groups, at least so many rows together, which a worker can read on its own."""
        parts, size = [list[RowGroup]()], 0
        for group in self.row_groups:
            if size >= rows:
                parts, size = [*parts, []], 0
            parts[-1].append(group)
            size += group.size
        return [ParquetFiles(self.name, groups, self.schema, self.local) for groups in parts]

    def fingerprints(self) -> tuple[str, ...]:
        """Of the files that begin here. A remote one cannot be overwritten by mistake, and is not fetched twice."""
        starts = (group.fragment.path for group in self.row_groups if self.local and not group.first_row)
        return tuple(fingerprint(Path(path)) for path in starts)

    def lacking(self, column: str) -> str | None:
        """The first file without that column, whose rows would pass for blank."""
        typed = self.schema.names[distinct_names(self.schema.names).index(column)]
        holds = [typed in group.fragment.physical_schema.names for group in self.row_groups]
        return self.row_groups[holds.index(False)].fragment.path if any(holds) and not all(holds) else None


def is_parquet(location: str) -> bool:
    """Whether a name leads to files that `scan_parquet` reads. A folder of text files does not."""
    if (path := Path(location)).is_dir():
        return any(_is_data(file.relative_to(path).as_posix()) for file in path.rglob("*") if file.is_file())
    if path.is_file():
        return path.suffix.lower() in ENDINGS and _starts_as_parquet(path)
    return not path.exists() and bool(_URL.match(location) or _GLOB.search(location))


def _starts_as_parquet(path: Path) -> bool:
    with _reading(str(path)), path.open("rb") as file:
        return file.read(4) == b"PAR1"


def scan_parquet(path: str | Path) -> ParquetFiles:
    """A Parquet file, folder or glob, local or at an fsspec URL, to pass to `fit` or `place` without reading it.

    Files come in the order of their names. Folders such as `year=2024` become columns.
    """
    from pyarrow import dataset, fs

    with _reading(name := str(path)):
        system, root, files = _listed(name)
        local = "local" in system.protocol
        found = dataset.dataset(
            files,
            format="parquet",
            filesystem=fs.LocalFileSystem() if local else system,
            partitioning=dataset.HivePartitioning.discover(),
            partition_base_dir=root,
        )
        fragments = list(found.get_fragments())
        schemas = [_without_dictionaries(fragment.physical_schema) for fragment in fragments]
        try:
            schema = pa.unify_schemas(schemas, promote_options="permissive")
        except pa.ArrowException as error:
            raise InputError(f"the files disagree on a column's type ({error}).") from error
        for column in found.schema:
            # As text, so that a folder such as zip=01234 keeps its zero.
            schema = schema if column.name in schema.names else schema.append(column.with_type(pa.string()))
        if added := [column for column in schema if not any(column.name in own.names for own in schemas)]:
            partitioning = dataset.HivePartitioning(pa.schema(added))
            found = dataset.dataset(files, schema, "parquet", found.filesystem, partitioning, root)
            fragments = list(found.get_fragments())
        limits.check_shape(0, len(schema))
        return ParquetFiles(name, [group for file in fragments for group in _row_groups(file)], schema, local)


def parse_parquet(content: bytes, reading: Reading) -> pd.DataFrame:
    """From a pipe or an archive."""
    from pyarrow import dataset

    fragment = dataset.ParquetFileFormat().make_fragment(io.BytesIO(content))
    return ParquetFiles("", _row_groups(fragment), _without_dictionaries(fragment.physical_schema), False).read()


def _listed(location: str) -> tuple[Any, str, list[str]]:
    """The file system, the folder below which names count, and the files."""
    import fsspec

    exists = Path(location).exists()
    system, path = (
        (fsspec.filesystem("file"), Path(location).absolute().as_posix()) if exists else fsspec.url_to_fs(location)
    )
    if not exists and (wild := _GLOB.search(path)) and "http" not in system.protocol:
        root, starts = path[: wild.start()].rpartition("/")[0], system.glob(path)
    else:
        root, starts = path if system.isdir(path) else path.rpartition("/")[0], [path] * system.exists(path)
    files = set()
    for start in starts:
        below = start.removeprefix(root).lstrip("/")
        if system.isdir(start):
            files |= {file for file in system.find(start) if _is_data(file.removeprefix(root).lstrip("/"))}
        elif start == path or _is_data(below):
            files.add(start)
    if not files:
        raise InputError(f"no {ENDINGS[0]} file has that name. Only Parquet is read from a pattern or a URL.")
    return system, root, sorted(files, key=natural_order)


def natural_order(name: object) -> tuple[str, str]:
    """As a file manager lists them: part-2 before part-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name).casefold()), str(name)


def _is_data(name: str) -> bool:
    """Spark and its like keep logs and unfinished files under names that start with an underscore."""
    path = PurePosixPath(name)
    return path.suffix.lower() in ENDINGS and not any(part.startswith((".", "_")) for part in path.parts)


def _row_groups(file: Any) -> list[RowGroup]:
    indices = (file.physical_schema.pandas_metadata or {}).get("index_columns", [])
    counted = next((index for index in indices if isinstance(index, dict) and index.get("name")), None)
    groups, first = [], 0
    for fragment in file.split_by_row_group():
        if size := fragment.row_groups[0].num_rows:
            groups.append(RowGroup(fragment, size, first, counted))
        first += size
    return groups


def _without_dictionaries(schema: pa.Schema) -> pa.Schema:
    """Each file has its own. A named index, such as an id, is the first of the user's columns."""
    indices = (schema.pandas_metadata or {}).get("index_columns", [])
    columns = [column for column in schema if not _UNNAMED_INDEX.fullmatch(column.name)]
    columns.sort(key=lambda column: column.name not in indices)
    return pa.schema(c.with_type(c.type.value_type) if pa.types.is_dictionary(c.type) else c for c in columns)


def _frame(table: pa.Table, counted_index: dict[str, Any] | None, first_row: int) -> pd.DataFrame:
    """A column's type follows from the schema alone, so that all pieces of a table agree."""
    columns, names = list(map(_plain, table.columns)), table.column_names
    if counted_index:
        steps = counted_index["start"] + counted_index["step"] * (first_row + np.arange(len(table)))
        columns, names = [pa.array(steps), *columns], [counted_index["name"], *names]
    return pa.table(columns, distinct_names(names)).to_pandas(types_mapper=_pandas_type)


def _plain(column: pa.ChunkedArray) -> Any:
    if pa.types.is_nested(column.type):
        cells = column.to_pylist()
        return pa.array([c if c is None else json.dumps(c, ensure_ascii=False, default=str) for c in cells], "string")
    is_binary = pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type)
    if is_binary:  # older writers do not mark their texts as such
        return pa.array([c if c is None else c.decode(errors="backslashreplace") for c in column.to_pylist()], "string")
    return column.cast(pa.string()) if pa.types.is_null(column.type) else column


def _pandas_type(kind: pa.DataType) -> Any:
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return pd.array(np.empty(0, kind.to_pandas_dtype())).dtype
    usual = pa.types.is_floating, pa.types.is_timestamp, pa.types.is_duration
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        return pd.api.types.pandas_dtype("str")
    return None if any(is_kind(kind) for is_kind in usual) else pd.ArrowDtype(kind)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError, ImportError, pa.ArrowException) as error:
        raise InputError(f"Cannot read '{name}': {error}" if name else str(error)) from error
