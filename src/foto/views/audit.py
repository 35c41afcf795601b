"""The audit's sheet, out and back in, and its result in words."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from foto.analysis.result import Result
from foto.errors import InputError
from foto.findings.audit import Judgements, Sample, redraw
from foto.table.read import read_table
from foto.table.text_column import find_column, has_column
from foto.text import counted
from foto.views.export import write_table

# The last words of each are what a German, French or Spanish spreadsheet makes of true and false.
YES = {"yes", "y", "1", "1.0", "true", "wahr", "vrai", "verdadero"}
NO = {"no", "n", "0", "0.0", "false", "falsch", "faux", "falso"}
LONGEST_QUOTE = 30_000
ALTERED_SHARE = 0.2
"""A spreadsheet turns the odd text into a date or a number. More changed texts mean that rows came apart."""


def sheet(result: Result, sample: Sample) -> pd.DataFrame:
    """In random order, and without the model's verdict."""
    texts = [result.corpus.texts[row][:LONGEST_QUOTE] for row in sample.rows]
    aspect = result.aspects[sample.aspect].name
    return pd.DataFrame({"row": sample.rows, "text": texts, "relevant": "", "aspect": aspect, "sheet": sample.id})


def write_sheet(result: Result, sample: Sample, path: Path) -> None:
    if path.exists() and not _is_untouched(path):
        raise InputError(
            f"'{path}' exists and is not an empty audit sheet, so it is left as it is. Choose another name."
        )
    write_table(sheet(result, sample), path, result.corpus.sources)


def _is_untouched(path: Path) -> bool:
    try:
        table = read_table(path)
        return list(table) == ["row", "text", "relevant", "aspect", "sheet"] and not any(_cells(table, "relevant"))
    except InputError:
        return False


def read_sheet(result: Result, aspect: str, source: str | Path | pd.DataFrame) -> tuple[Sample, Judgements]:
    table = source if isinstance(source, pd.DataFrame) else read_table(source, "relevant")
    if not (has_column(table, "row") and has_column(table, "relevant")):
        raise InputError("This is not an audit sheet: it needs the columns 'row' and 'relevant'.")
    if others := set(_cells(table, "aspect")) - {"", aspect, f"'{aspect}"}:
        result.aspect_named(aspect)
        if others & {found.name for found in result.aspects}:
            raise InputError(f"This sheet is for the aspect '{min(others)}', not for '{aspect}'.")
    judgements: dict[int, bool | None] = {}
    quotes: dict[int, str] = {}
    for cell, word, text in zip(*(_cells(table, name) for name in ("row", "relevant", "text")), strict=True):
        if not (cell or word):
            continue
        digits = "".join(filter(str.isdecimal, cell.removesuffix(".0")))
        if not digits or cell.strip("0123456789.,' \u00a0\u202f"):
            raise InputError(f"The sheet holds '{cell}' under 'row', which is not the number of a row.")
        row, verdict = int(digits), _verdict(word, cell)
        if {judgements.get(row), verdict} == {True, False}:
            raise InputError(f"Row {row} stands twice in the sheet, once as relevant and once as not.")
        judgements[row], quotes[row] = judgements.get(row) if verdict is None else verdict, text
    ids = set(_cells(table, "sheet")) - {""}
    sample = redraw(result, aspect, " ".join(ids) or None, judgements)
    altered = [row for row, text in quotes.items() if text and _gist(text) != _gist(result.corpus.texts[row])]
    if len(altered) > ALTERED_SHARE * len(quotes):
        raise InputError(
            f"The sheet's text for row {altered[0]} is not that row's text, nor are {len(altered) - 1} others. "
            "It is from another analysis, or one column was sorted without the rest."
        )
    return sample, judgements


def _cells(table: pd.DataFrame, name: str) -> list[str]:
    if not has_column(table, name):
        return [""] * len(table)
    return table[find_column(table, name)].astype("str").fillna("").str.strip().tolist()


def _verdict(word: str, row: str) -> bool | None:
    if word and word.casefold() not in YES | NO:
        raise InputError(f"Row {row} holds '{word}' under 'relevant'. Write yes or no, or leave it blank.")
    return word.casefold() in YES if word else None


def _gist(text: str) -> str:
    """What survives any encoding."""
    return "".join(letter for letter in text[:LONGEST_QUOTE] if letter.isascii() and letter.isalnum())[:40]


def in_words(audit: Mapping[str, Any]) -> str:
    count = audit["count"]
    words = (
        f"Checked on {counted(audit['judged'], 'judged text')}: about {count['estimate']:,.0f} texts "
        f"(95% interval {count['low']:,.0f} to {count['high']:,.0f}). "
    )
    if audit.get("matches"):
        right, found = (
            "{estimate:.0%} ({low:.0%} to {high:.0%})".format(**audit[key]) for key in ("precision", "recall")
        )
        words += f"Of the model's {audit['matches']:,} matches {right} are right, and they hold {found} of all. "
    return words + (f"{counted(audit['blank'], 'row')} left blank did not count. " if audit["blank"] else "")
