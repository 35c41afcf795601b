"""A large table as Parquet files of some thousand rows each, of which only the needed parts are read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from foto.files import read_saved, write_by_content
from foto.progress import silent
from foto.workers.local import Workers

GROUP_ROWS, KEPT_GROUPS = 1000, 1024


@dataclass(frozen=True)
class ShardedTable:
    paths: Sequence[Path]
    sizes: Sequence[int]
    header: pd.DataFrame
    """No rows, but all columns with their types. After an append, single files may lack some, or differ."""

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum([0, *self.sizes])

    def blocks(self, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        header = self.header if columns is None else self.header[list(columns)]
        for path, start in zip(self.paths, self.starts.tolist(), strict=False):
            block = _read(path, list(header))
            if isinstance(block.index, pd.RangeIndex):
                block.index += start
            for name, kind in header.dtypes.items():
                if name not in block or block[name].dtype != kind:
                    block[name] = block[name].astype(kind) if name in block else pd.Series(None, block.index, kind)
            yield block[list(header)]

    def read(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        return pd.concat(self.blocks(columns))

    def followed_by(self, other: "ShardedTable") -> "ShardedTable":
        names = dict.fromkeys([*self.header, *other.header])
        header = pd.DataFrame({name: _joined(self.header.get(name), other.header.get(name)) for name in names})
        return ShardedTable([*self.paths, *other.paths], [*self.sizes, *other.sizes], header)


def write_block(block: pd.DataFrame, folder: Path) -> Path:
    """Only an index that is more than the rows' numbers is kept."""
    numbered = isinstance(block.index, pd.RangeIndex)
    table = pa.Table.from_pandas(block, preserve_index=not numbered, nthreads=1)

    def write(path: Path) -> None:
        from pyarrow import parquet

        parquet.write_table(table.combine_chunks(), path, row_group_size=GROUP_ROWS, write_statistics=False)

    return write_by_content(folder, ".parquet", write)


def read_texts(path: Path, column: str, rows: np.ndarray | None = None) -> list[str]:
    cells = _read(path, [column])[column]
    return as_texts(cells if rows is None else cells.iloc[rows]).tolist()


def _read_part(part: tuple[Path, np.ndarray], column: str) -> list[str]:
    return read_texts(part[0], column, part[1])


def as_texts(cells: pd.Series) -> pd.Series:
    """A missing text is empty."""
    return cells.astype("str").fillna("")


class Texts(Sequence[str]):
    """The text column of a sharded table."""

    def __init__(self, table: ShardedTable, column: str) -> None:
        self._table, self._column = table, column
        self._group = lru_cache(KEPT_GROUPS)(self._read_group)

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[str]:
        for path in self._table.paths:
            yield from read_texts(path, self._column)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return self.at(np.arange(len(self))[row])
        row = range(len(self))[row]
        shard = int(self._table.starts.searchsorted(row, "right")) - 1
        group, within = divmod(row - int(self._table.starts[shard]), GROUP_ROWS)
        return self._group(shard, group)[within]

    def at(self, rows: np.ndarray, workers: Workers | None = None) -> list[str]:
        """Many rows, in any order, with each file read once."""
        table, order = self._table, np.argsort(rows, kind="stable")
        within = np.split(rows[order], np.searchsorted(rows[order], table.starts[1:-1]))
        parts = [(table.paths[i], own - table.starts[i]) for i, own in enumerate(within) if len(own)]
        texts = [
            text for own in (workers or Workers()).map(_read_part, parts, self._column, "", silent) for text in own
        ]
        return [texts[i] for i in np.argsort(order).tolist()]

    def _read_group(self, shard: int, group: int) -> Any:
        return as_texts(_read(self._table.paths[shard], [self._column], group)[self._column]).array


def read_header(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    return _frame(parquet.read_table(path))


def _frame(table: pa.Table) -> pd.DataFrame:
    """As Python objects, decimals would lose the precision that all blocks share."""
    return table.to_pandas(types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_decimal(kind) else None)


def _read(path: Path, columns: Sequence[str], group: int | None = None) -> pd.DataFrame:
    from pyarrow import parquet

    def read(path: Path) -> pd.DataFrame:
        with parquet.ParquetFile(path) as file:
            groups = range(file.num_row_groups) if group is None else [group]
            present = [name for name in columns if name in file.schema_arrow.names]
            block = _frame(file.read_row_groups(groups, present, use_threads=False, use_pandas_metadata=True))
            # Without any column, the number of rows would be lost.
            return block if len(block) else pd.DataFrame(index=range(file.metadata.num_rows))

    return read_saved(path, read)


def _joined(first: pd.Series | None, second: pd.Series | None) -> pd.Series:
    """An empty column of the type that holds both."""
    if first is not None and second is not None:
        both = pd.concat([first, second], ignore_index=True)
        return both.astype("str") if pd.api.types.is_object_dtype(both) else both
    only = pd.concat([first, second], ignore_index=True)
    return only.convert_dtypes() if only.dtype.kind in "iub" else only
