"""Keeps an output from replacing what is the user's: an input, a filled-in sheet, or an output that they changed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import pandas as pd

from foto.analysis.result import Result
from foto.errors import OVERWRITE, InputError
from foto.files import check_closed, fingerprint, remember, versions_written
from foto.table.locations import is_parquet
from foto.table.parquet import scan_parquet
from foto.table.read import read_table
from foto.table.text_column import has_column
from foto.views.codebook import is_kept_by_hand
from foto.views.sheets import ASKED, cells_of

TABLES = ".csv", ".xlsx", ".parquet", ".jsonl", ".sav"
TELLING_ROWS = 200


@contextmanager
def guarded(result: Result, path: str | Path | None, overwrite: bool) -> Iterator[None]:
    """Around the making of one output. A figure that is only drawn has no path."""
    if path is not None:
        check_output(result, Path(path), overwrite)
    yield
    if path is not None:
        remember(Path(path), written=True)


def check_output(result: Result, path: Path, overwrite: bool) -> None:
    """Raises unless the file may be replaced."""
    if not path.is_file() or not path.stat().st_size:
        return
    check_closed(path)
    if (content := fingerprint(path)) in result.corpus.sources:
        raise InputError(f"'{path}' is the input of this analysis and will not be overwritten. Choose another name.")
    if overwrite or content in ((written := versions_written(path)) or ()):
        return
    cause = _recognised(result, path)
    if not cause and written is not None:
        cause = "has been changed since foto wrote it" if written else "is a file of yours that foto has read"
    if cause:
        raise InputError(f"'{path}' {cause}, so it is left as it is. Choose another name, or {OVERWRITE}.")


def _recognised(result: Result, path: Path) -> str | None:
    """By what it holds, so also where the files have been moved, or were read on another machine."""
    if path.suffix.lower() == ".toml":
        return "was not written by foto, or has been changed since" if is_kept_by_hand(path) else None
    if (table := _read(path, result.corpus.text_columns[0])) is None or not len(table):
        return None
    if has_column(table, "keywords") and not (has_column(table, "matches") or has_column(table, "model_count")):
        return "is a code book that may hold your edits"
    is_export = "answered" in table and ("row" in table or "respondent" in table)
    if has_column(table, "row") and not is_export:
        answers = ["relevant", *(found.name for found in result.aspects)]
        if has_column(table, "sheet"):
            answers += [name for name in table if name not in ("row", "text", ASKED, "aspect", "sheet")]
        if any(any(cells_of(table, name)) for name in answers):
            return "is a sheet with judgements in it"
    own = list(result.corpus.questions.header if result.corpus.questions else result.corpus.header)
    # An input may itself be an export. In an export of it, its results then stand under other names.
    if is_export and ("answered" not in own or "input_answered" in table):
        return None
    is_listing = has_column(table, "row") and "row" not in own  # such as a sheet that is still empty
    if set(own) == set(table) or (not is_listing and _has_texts(result, table)):
        return "is the input of this analysis, or another version of it"
    return None


def _has_texts(result: Result, table: pd.DataFrame) -> bool:
    texts = set(islice(filter(None, map(str.strip, result.corpus.texts)), TELLING_ROWS))
    held = sorted((len(texts.intersection(cells_of(table, name))) for name in table), reverse=True)
    return 2 * sum(held[: len(result.corpus.text_columns)]) > len(texts)


def _read(path: Path, text_column: str) -> pd.DataFrame | None:
    """The name of a column that it should have finds a table's header, and its sheet in a workbook."""
    for column in (text_column, "row") if path.suffix.lower() in TABLES else ():
        with suppress(InputError):
            return scan_parquet(path).head(10 * TELLING_ROWS) if is_parquet(str(path)) else read_table(path, column)
    return None
