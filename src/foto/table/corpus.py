"""A table and the name of its text column, from whatever the caller holds."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foto import limits
from foto.errors import InputError, quoted
from foto.table.cell_types import storable
from foto.table.header import distinct_names, plain_name
from foto.table.labels import ATTRIBUTE, Labels
from foto.table.locations import is_parquet
from foto.table.parquet import ParquetFiles, scan_parquet
from foto.table.questions import Questions
from foto.table.read import read_source
from foto.table.reading import Names, Reading, as_names
from foto.table.shards import ShardedTable, Texts, as_texts
from foto.table.sheet_rows import UNDER_A_HEADER, Runs, as_runs, joined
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
    questions: Questions | None = None
    """With several columns of texts, a row is one answer."""
    sheet_rows: Runs = UNDER_A_HEADER

    def __len__(self) -> int:
        return len(self.stored)

    @property
    def is_sharded(self) -> bool:
        return isinstance(self.stored, ShardedTable)

    @property
    def text_columns(self) -> list[str]:
        """As the input names them."""
        return self.questions.names if self.questions else [self.text_column]

    @property
    def wordings(self) -> list[str]:
        """Of each text column: its question, where the file tells that, or else its name."""
        return [self.labels.get(name, Labels()).question or name for name in self.text_columns]

    @property
    def question(self) -> str:
        """The one that all texts answer; empty where there are several."""
        return "" if self.questions else self.wordings[0]

    @cached_property
    def respondents(self) -> np.ndarray:
        """Each row's number in the input."""
        return self.questions.respondent_of_row() if self.questions else np.arange(len(self))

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
        asked = {other.questions.column: self.questions.column} if self.questions and other.questions else {}
        if any(new != old and old in later for new, old in asked.items()):
            raise InputError(f"Cannot append: the new table has a column {quoted(asked.values())}. Rename it.")
        known = {plain_name(name): name for name in own if name not in later and name != self.text_column}
        names = {name: known.pop(plain_name(name), name) for name in later if name not in own}
        return names | asked | {other.text_column: self.text_column}

    def to_follow(self, earlier: "Corpus") -> "Corpus":
        """With a row for each answer, if the texts that it is appended to have that."""
        if self.questions and not earlier.questions:
            raise InputError(
                "Cannot append several questions to an analysis of one. Name one with --text, or leave out --append."
            )
        return _stacked(self, [self.text_column]) if earlier.questions and not self.questions else self

    def followed_by(self, other: "Corpus") -> "Corpus":
        both = replace(self, sources=self.sources + other.sources, labels={**other.labels, **self.labels}, notices=())
        if self.questions and other.questions:
            both = replace(both, questions=self.questions.followed_by(other.questions))
        both = replace(both, sheet_rows=joined(self.sheet_rows, int(self.respondents[-1]) + 1, other.sheet_rows))
        if isinstance(self.stored, ShardedTable) and isinstance(other.stored, ShardedTable):
            return replace(both, stored=self.stored.followed_by(other.stored))
        later = other.table.rename(columns=self.names_for(other))
        numbered = isinstance(self.table.index, pd.RangeIndex) and isinstance(later.index, pd.RangeIndex)
        # Nullable types keep whole numbers whole in a column that only one of the tables has.
        parts = [self.table, later] if set(later) == set(self.table) else map(_nullable, (self.table, later))
        table = pd.concat(parts, ignore_index=numbered)
        return replace(both, stored=storable(table))


def read_corpus(path: str | Path, reading: Reading, usual: Names | None = None) -> Corpus:
    """`usual` are the columns to take where none is named and the file has them."""
    if reading.format in (None, "parquet") and is_parquet(str(path)):
        return as_corpus(scan_parquet(path), reading.text, usual)
    table, sources = read_source(Path(path), replace(reading, usual=usual))
    corpus = as_corpus(table, reading.text, usual)
    corpus = replace(corpus, sheet_rows=as_runs(reading.numbers))
    return replace(corpus, sources=sources, notices=(*reading.notices, *corpus.notices))


def as_corpus(texts: Any, text: Names | None = None, usual: Names | None = None) -> Corpus:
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
        return _checked(_with_texts(table, table, text, usual, labels))
    if isinstance(texts, ParquetFiles):
        corpus = _with_texts(texts, texts.head(TELLING_ROWS), text, usual, {})
        for name in corpus.text_columns:
            if file := texts.lacking(name):
                raise InputError(f"'{file}' has no column '{name}', which the other files have.")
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


def _with_texts(
    stored: pd.DataFrame | ParquetFiles,
    rows: pd.DataFrame,
    text: Names | None,
    usual: Names | None,
    labels: Mapping[str, Labels],
) -> Corpus:
    """A column is known by its name, or by its question's wording."""
    worded = {plain_name(own.question): name for name, own in labels.items() if own.question}

    def column(name: str) -> str:
        return name if has_column(rows, name) else worded.get(plain_name(name), name)

    expected = list(map(column, as_names(usual)))
    present = [name for name in expected if has_column(rows, name)]
    named = list(map(column, as_names(text))) or present or ["text"] * has_column(rows, "text")
    names = list(dict.fromkeys(find_column(rows, name) for name in named)) or [evident_text_column(rows)]
    notices = [f"The texts were taken from the column '{names[0]}'."] * (not named)
    if present and not as_names(text) and (lacking := [name for name in expected if name not in present]):
        notices.append(f"The new table has no column {quoted(lacking)}.")
    corpus = Corpus(stored, names[0], notices=tuple(notices), labels=labels)
    is_one_of_several = len(expected) > 1 and plain_name(names[0]) in map(plain_name, expected)
    return _stacked(corpus, names) if len(names) > 1 or is_one_of_several else corpus


def _stacked(corpus: Corpus, names: Sequence[str]) -> Corpus:
    questions = Questions.of(list(corpus.header), names, len(corpus))
    if isinstance(corpus.stored, ParquetFiles):
        stored: pd.DataFrame | ParquetFiles = replace(corpus.stored, questions=questions)
    else:
        limits.check_shape(len(corpus) * len(names), len(questions.header) - len(names) + 2)
        stored = questions.stacked(corpus.table)
    notice = (
        f"Each answer of the {len(corpus):,} respondents is a text of its own. "
        f"The column '{questions.column}' tells which it answers: {quoted(names)}."
    )
    notices = (*corpus.notices, notice)
    return replace(corpus, stored=stored, text_column=questions.text_column, notices=notices, questions=questions)


def _checked(corpus: Corpus) -> Corpus:
    check_lengths(corpus.table[corpus.text_column], 0)
    return corpus


def check_lengths(cells: pd.Series, first_row: int) -> None:
    if len(lengths := as_texts(cells).str.len().to_numpy()):
        where = f"characters in the text of row {first_row + lengths.argmax()}"
        limits.check(lengths.max(), limits.TEXT_LENGTH, where, "Split it, or look for an unclosed quotation mark.")


def _nullable(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(table.select_dtypes(["integer", "bool"]).convert_dtypes().dtypes.to_dict())
