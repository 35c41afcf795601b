"""What all sheets that a user fills in share: rows, verdicts, and the care not to overwrite them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from foto.analysis.result import Result
from foto.aspects.definition import SENTIMENTS
from foto.errors import OVERWRITE, InputError
from foto.findings.audit import Verdict
from foto.table.read import read_table
from foto.table.text_column import find_column, has_column
from foto.views.export import write_table

# The last words of each are what a German, French or Spanish spreadsheet makes of true and false.
YES = {"yes", "y", "1", "1.0", "true", "wahr", "vrai", "verdadero"}
NO = {"no", "n", "0", "0.0", "false", "falsch", "faux", "falso"}
ASKED = "question asked"
LONGEST_QUOTE = 30_000
ALTERED_SHARE = 0.2
"""A spreadsheet turns the odd text into a date or a number. More changed texts mean that rows came apart."""


def questions_of(result: Result, rows: Sequence[int] | np.ndarray) -> dict[str, np.ndarray]:
    """With several questions, a column of each row's: a short answer cannot be judged without it."""
    if not (questions := result.corpus.questions):
        return {}
    return {ASKED: np.array(result.corpus.wordings, object)[questions.question_of_row()[np.array(rows, int)]]}


def check_sheet(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite and not _is_untouched(path):
        raise InputError(
            f"'{path}' exists and is not an empty sheet, so it is left as it is. Choose another name, or {OVERWRITE}."
        )


def write_sheet(result: Result, sheet: pd.DataFrame, path: Path, overwrite: bool = False) -> None:
    check_sheet(path, overwrite)
    write_table(sheet, path, result.corpus.sources)


def _is_untouched(path: Path) -> bool:
    try:
        table = read_table(path).drop(columns=ASKED, errors="ignore")
    except InputError:
        return False
    to_fill = [name for name in list(table)[2:-1] if name != "aspect" or list(table)[2] != "relevant"]
    return [*list(table)[:2], list(table)[-1]] == ["row", "text", "sheet"] and not any(
        any(cells_of(table, name)) for name in to_fill
    )


def cells_of(table: pd.DataFrame, name: str) -> list[str]:
    if not has_column(table, name):
        return [""] * len(table)
    return table[find_column(table, name)].astype("str").fillna("").str.strip().tolist()


def judgements_in(table: pd.DataFrame, column: str, sentiments: bool = False) -> dict[int, Verdict]:
    judgements: dict[int, Verdict] = {}
    words: dict[str, Verdict] = {"": None, **dict.fromkeys(YES, True), **dict.fromkeys(NO, False)}
    words |= {word: word for word in SENTIMENTS if sentiments}
    for cell, word in zip(cells_of(table, "row"), cells_of(table, column), strict=True):
        if not (cell or word):
            continue
        if (row := _row(cell)) is None:
            raise InputError(f"The sheet holds '{cell}' under 'row', which is not the number of a row.")
        if word.casefold() not in words:
            allowed = f"yes, no, {', '.join(SENTIMENTS)}" if sentiments else "yes or no"
            raise InputError(f"Row {cell} holds '{word}' under '{column}'. Write {allowed}, or leave it blank.")
        earlier, verdict = judgements.get(row), words[word.casefold()]
        if None not in (earlier, verdict) and earlier != verdict:
            raise InputError(f"Row {row} stands twice in the sheet, with different answers under '{column}'.")
        judgements[row] = earlier if verdict is None else verdict
    return judgements


def check_texts(result: Result, table: pd.DataFrame) -> None:
    """Of a sheet whose rows are known to exist."""
    pairs = zip(map(_row, cells_of(table, "row")), cells_of(table, "text"), strict=True)
    quotes = {row: text for row, text in pairs if row is not None and text}
    texts = result.corpus.texts_at(np.array(list(quotes), int))
    altered = [row for (row, quote), text in zip(quotes.items(), texts, strict=True) if _gist(quote) != _gist(text)]
    if len(altered) > ALTERED_SHARE * len(table):
        raise InputError(
            f"The sheet's text for row {altered[0]} is not that row's text, nor are {len(altered) - 1} others. "
            "It is from another analysis, or one column was sorted without the rest."
        )


def _row(cell: str) -> int | None:
    digits = "".join(filter(str.isdecimal, cell.removesuffix(".0")))
    return int(digits) if digits and not cell.strip("0123456789.,' \u00a0\u202f") else None


def _gist(text: str) -> str:
    """What survives any encoding."""
    return "".join(letter for letter in text[:LONGEST_QUOTE] if letter.isascii() and letter.isalnum())[:40]
