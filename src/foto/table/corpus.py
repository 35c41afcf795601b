"""A table and the name of its text column, from whatever the caller holds."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foto import limits
from foto.errors import InputError
from foto.table.cell_types import storable
from foto.table.header import distinct_names, plain_name
from foto.table.labels import ATTRIBUTE, Labels
from foto.table.locations import is_parquet
from foto.table.parquet import ParquetFiles, scan_parquet
from foto.table.read import read_source
from foto.table.reading import Reading
from foto.table.shards import ShardedTable, Texts, as_texts
from foto.table.text_column import evident_text_column, find_column, has_column
from foto.table.values import Spelling, Values, read_values
from foto.workers.local import Workers

TELLING_ROWS = 20_000
"""Of files that are not read yet, so many first rows show which column holds the texts."""


@dataclass(frozen=True)
class Corpus:
    stored: pd.DataFrame | ParquetFiles | ShardedTable
    """In memory, in the user's files and not read yet, or in foto's own shards."""
    text_column: str
    sources: tuple[str, ...] = ()
    """Fingerprints of the files that the rows came from."""
    spelling: Spelling = field(default_factory=Spelling)
    notices: tuple[str, ...] = ()
    """What foto decided or left out while reading."""
    labels: Mapping[str, Labels] = field(default_factory=dict)
    """By column."""

    def __len__(self) -> int:
        return len(self.stored)

    @property
    def is_sharded(self) -> bool:
        return isinstance(self.stored, ShardedTable)

    @cached_property
    def table(self) -> pd.DataFrame:
        """All of it at once. What must work at any size takes `header`, `column` or `blocks`."""
        return self.stored if isinstance(self.stored, pd.DataFrame) else self.stored.read()

    @cached_property
    def header(self) -> pd.DataFrame:
        """The columns without any row."""
        return self.stored.header if isinstance(self.stored, ShardedTable) else self.stored.head(0)

    @property
    def index(self) -> pd.Index:
        return self.stored.read([]).index if isinstance(self.stored, ShardedTable) else self.table.index

    @cached_property
    def texts(self) -> Sequence[str]:
        """One string for each row."""
        if isinstance(self.stored, ShardedTable):
            return Texts(self.stored, self.text_column)
        return as_texts(self.table[self.text_column]).tolist()

    def texts_at(self, rows: np.ndarray, workers: Workers | None = None) -> list[str]:
        texts = self.texts
        return texts.at(rows, workers) if isinstance(texts, Texts) else [texts[row] for row in rows.tolist()]

    def blocks(self) -> Iterator[pd.DataFrame]:
        return self.stored.blocks() if isinstance(self.stored, ShardedTable) else iter([self.table])

    def loaded(self) -> "Corpus":
        """With the user's files read into memory."""
        if not isinstance(self.stored, ParquetFiles):
            return self
        return _checked(replace(self, stored=self.table, sources=self.stored.fingerprints()))

    def column(self, name: str) -> pd.Series:
        name = find_column(self.header, name)
        return (self.stored.read([name]) if isinstance(self.stored, ShardedTable) else self.table)[name]

    def values(self, name: str) -> Values:
        return read_values(self.column(name), self.spelling)

    def spelt(self, dates: str | None, decimal: str | None) -> "Corpus":
        """With the user's word on the order of dates or on the decimal mark, where one is given."""
        spelling = Spelling(dates or self.spelling.dates, decimal or self.spelling.decimal)
        return self if spelling == self.spelling else replace(self, spelling=spelling)

    def names_for(self, other: "Corpus") -> dict[str, str]:
        """What the columns of an appended table are called here."""
        own, later = self.header, other.header
        if other.text_column != self.text_column and self.text_column in later:
            raise InputError(
                f"Cannot append: the new texts are in '{other.text_column}', and the new table has another column "
                f"'{self.text_column}', the name of the analysis's text column. Rename that column."
            )
        known = {plain_name(name): name for name in own if name not in later and name != self.text_column}
        names = {name: known.pop(plain_name(name), name) for name in later if name not in own}
        return names | {other.text_column: self.text_column}

    def followed_by(self, other: "Corpus") -> "Corpus":
        both = replace(self, sources=self.sources + other.sources, labels={**other.labels, **self.labels}, notices=())
        if isinstance(self.stored, ShardedTable) and isinstance(other.stored, ShardedTable):
            return replace(both, stored=self.stored.followed_by(other.stored))
        later = other.table.rename(columns=self.names_for(other))
        numbered = isinstance(self.table.index, pd.RangeIndex) and isinstance(later.index, pd.RangeIndex)
        # Nullable types keep whole numbers whole in a column that only one of the tables has.
        parts = [self.table, later] if set(later) == set(self.table) else map(_nullable, (self.table, later))
        table = pd.concat(parts, ignore_index=numbered)
        return replace(both, stored=storable(table))


def read_corpus(path: str | Path, reading: Reading, usual: str | None = None) -> Corpus:
    """`usual` is the column to take where none is named and the file has it."""
    if reading.format in (None, "parquet") and is_parquet(str(path)):
        return as_corpus(scan_parquet(path), reading.text, usual)
    table, sources = read_source(Path(path), replace(reading, usual=usual))
    corpus = as_corpus(table, reading.text, usual)
    return replace(corpus, sources=sources, notices=(*reading.notices, *corpus.notices))


def as_corpus(texts: Any, text: str | None = None, usual: str | None = None) -> Corpus:
    """Takes a data frame, a series or any sequence of texts, and never writes to it."""
    if isinstance(texts, Corpus):
        return texts
    if type(texts).__module__.partition(".")[0] in ("polars", "pyarrow"):
        texts = texts.collect() if hasattr(texts, "collect") else texts
        texts = (texts.to_arrow() if hasattr(texts, "to_arrow") else texts).to_pandas(integer_object_nulls=True)
    if isinstance(texts, pd.DataFrame):
        limits.check_shape(*texts.shape)
        table = storable(texts.set_axis(distinct_names(texts.columns), axis="columns"))
        labels = {name: Labels(**own) for name, own in table.attrs.pop(ATTRIBUTE, {}).items() if name in table}
        return _checked(replace(_with_text_column(table, table, text, usual), labels=labels))
    if isinstance(texts, ParquetFiles):
        corpus = _with_text_column(texts, texts.head(TELLING_ROWS), text, usual)
        if file := texts.lacking(corpus.text_column):
            raise InputError(f"'{file}' has no column '{corpus.text_column}', which the other files have.")
        return replace(corpus, notices=texts.notices + corpus.notices)
    if isinstance(texts, pd.Series):
        return as_corpus(texts.to_frame("text"))
    if isinstance(texts, str | bytes | Path | Mapping | Set) or not hasattr(texts, "__iter__"):
        raise InputError(
            f"Expected a list, series or data frame of texts, not a {type(texts).__name__}. "
            "To read a file, use foto.read_table."
        )
    if isinstance(texts, np.ndarray) and texts.ndim == 2 and texts.shape[1] == 1:
        texts = texts[:, 0]
    cells = list(texts)
    if not all(map(pd.api.types.is_scalar, cells)):
        raise InputError("Each text must be one string, not a list or a row of values.")
    return as_corpus(pd.Series(cells, dtype=object))


def _with_text_column(
    stored: pd.DataFrame | ParquetFiles, rows: pd.DataFrame, text: str | None, usual: str | None
) -> Corpus:
    if named := text or next((name for name in (usual, "text") if name and has_column(rows, name)), None):
        return Corpus(stored, find_column(rows, named))
    found = evident_text_column(rows)
    return Corpus(stored, found, notices=(f"The texts were taken from the column '{found}'.",))


def _checked(corpus: Corpus) -> Corpus:
    check_lengths(corpus.table[corpus.text_column], 0)
    return corpus


def check_lengths(cells: pd.Series, first_row: int) -> None:
    if len(lengths := as_texts(cells).str.len().to_numpy()):
        where = f"characters in the text of row {first_row + lengths.argmax()}"
        limits.check(lengths.max(), limits.TEXT_LENGTH, where, "Split it, or look for an unclosed quotation mark.")


def _nullable(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(table.select_dtypes(["integer", "bool"]).convert_dtypes().dtypes.to_dict())
