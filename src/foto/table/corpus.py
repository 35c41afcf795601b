"""A table and the name of its text column, from whatever the caller holds."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from foto.errors import InputError, unknown
from foto.files import fingerprint
from foto.table.header import distinct_names, plain_name
from foto.table.read import read_table


@dataclass(frozen=True)
class Corpus:
    table: pd.DataFrame
    text_column: str
    sources: tuple[str, ...] = ()
    """Fingerprints of the files that the rows came from."""

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def texts(self) -> list[str]:
        """One string for each row; a missing text is empty."""
        return ["" if pd.isna(cell) else str(cell) for cell in self.table[self.text_column].tolist()]

    def column(self, name: str) -> pd.Series:
        return self.table[find_column(self.table, name)]

    def followed_by(self, other: "Corpus") -> "Corpus":
        if other.text_column != self.text_column and self.text_column in other.table:
            raise InputError(
                f"Cannot append: the new texts are in '{other.text_column}', and the new table has another column "
                f"'{self.text_column}', the name of the analysis's text column. Rename that column."
            )
        later = other.table.rename(columns={other.text_column: self.text_column})
        numbered = isinstance(self.table.index, pd.RangeIndex) and isinstance(later.index, pd.RangeIndex)
        # Nullable types keep whole numbers whole in a column that only one of the tables has.
        parts = [self.table, later] if set(later) == set(self.table) else map(_nullable, (self.table, later))
        table = pd.concat(parts, ignore_index=numbered)
        return Corpus(_storable(table), self.text_column, self.sources + other.sources)


def find_column(table: pd.DataFrame, name: str) -> str:
    if name in table.columns:
        return name
    alike = [column for column in table.columns if plain_name(column) == plain_name(name)]
    if len(alike) != 1:
        raise unknown("column", name, table.columns)
    return alike[0]


def read_corpus(path: Path, text: str | None, usual: str | None = None) -> Corpus:
    """`usual` is the column to take where none is named and the file has it."""
    table = read_table(path, text or usual)
    if text is None and usual is not None and plain_name(usual) in map(plain_name, table.columns):
        text = usual
    if text is None and len(table.columns) == 1 and plain_name(table.columns[0]) != "text":
        raise InputError(
            f"The first line of '{path}' is '{table.columns[0]}'. If that is the column's name, give it with --text. "
            "If it is a text, put a line with the word text above it."
        )
    corpus = as_corpus(table, text)
    return Corpus(corpus.table, corpus.text_column, (fingerprint(path),))


def as_corpus(texts: Any, text: str | None = None) -> Corpus:
    """Takes a data frame, a series or any sequence of texts, and never writes to it."""
    if isinstance(texts, Corpus):
        return texts
    if isinstance(texts, pd.DataFrame):
        table = texts.set_axis(distinct_names(texts.columns), axis="columns")
        try:
            only = text is None and len(table.columns) == 1
            return Corpus(_storable(table), table.columns[0] if only else find_column(table, text or "text"))
        except InputError as error:
            raise InputError(f"{error} Name the column of texts with --text (in Python, text=).") from None
    if isinstance(texts, pd.Series):
        return Corpus(_storable(texts.to_frame("text")), "text")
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


def _nullable(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(table.select_dtypes(["integer", "bool"]).convert_dtypes().dtypes.to_dict())


def _storable(table: pd.DataFrame) -> pd.DataFrame:
    """A copy that Parquet gives back unchanged: a column of mixed or nested values becomes text."""
    table = table.copy()
    for name in table.columns[table.dtypes == "object"]:
        table[name] = _typed(table[name])
    if table.index.dtype == object and not isinstance(table.index, pd.MultiIndex):
        table.index = pd.Index(_typed(table.index.to_series()), name=table.index.name)
    return table


def _typed(values: pd.Series) -> pd.Series:
    kind = pd.api.types.infer_dtype(values, skipna=True)
    if kind in ("integer", "floating", "mixed-integer-float", "boolean", "date", "decimal"):
        try:
            pa.array(values, from_pandas=True)
            return values.convert_dtypes()
        except (pa.ArrowException, OverflowError):
            pass
    # Half of a surrogate pair, as a cut emoji leaves it, is not valid Unicode.
    return values.map(lambda cell: str(cell).encode(errors="replace").decode(), na_action="ignore").astype("str")
