"""The sheet on which the user codes rows for all aspects, out and back in."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from foto.analysis.result import Result
from foto.errors import InputError, quoted
from foto.findings.coding import Codes
from foto.table.header import plain_name
from foto.table.read import read_table
from foto.table.text_column import find_column, has_column
from foto.views.sheets import ASKED, LONGEST_QUOTE, cells_of, check_texts, judgements_in, questions_of

OWN_COLUMNS = "row", "text", ASKED, "sheet"
RANDOM, UNCERTAIN = "random", "uncertain"
NOT_RANDOM = "Only rows that were drawn at random can check a count. Draw them with foto audit --out."
MANY_BLANKS = 5


class Coded(NamedTuple):
    codes: Codes
    """With None for a blank cell."""
    drawn: str | None
    """RANDOM or UNCERTAIN, or None for a sheet of the user's own."""
    notices: list[str]


def coding_sheet(result: Result, rows: np.ndarray, at_random: bool) -> pd.DataFrame:
    """Without the model's verdicts, which would sway the coder."""
    texts = [text[:LONGEST_QUOTE] for text in result.corpus.texts_at(rows)]
    blank = questions_of(result, rows) | {_heading(own.name): "" for own in result.book if own.keywords}
    return pd.DataFrame({"row": rows, "text": texts, **blank, "sheet": RANDOM if at_random else UNCERTAIN})


def read_coding_sheet(result: Result, source: str | Path | pd.DataFrame) -> Coded:
    table = source if isinstance(source, pd.DataFrame) else read_table(source, "row")
    # A CSV export puts an apostrophe before a name that looks like a formula.
    headings = {_heading(found.name): found.name for found in result.book if found.keywords}
    table = table.rename(columns=lambda name: name[1:] if str(name)[:1] == "'" and name[1:] in headings else str(name))
    loose = table.drop(columns=[name for name in table if name in headings])
    columns = {
        name: heading if heading in table else find_column(loose, heading)
        for heading, name in headings.items()
        if heading in table or has_column(loose, heading)
    }
    if not (has_column(table, "row") and columns):
        raise InputError(
            f"A sheet needs the column 'row', and one for at least one aspect: {quoted(headings) or 'none'}."
        )
    codes = {name: judgements_in(table, column, sentiments=True) for name, column in columns.items()}
    if beyond := [row for row in next(iter(codes.values())) if row >= len(result.corpus)]:
        raise InputError(
            f"The sheet has row {beyond[0]}, and the analysis's rows run from 0 to {len(result.corpus) - 1}."
        )
    check_texts(result, table)
    if not (codes := {name: given for name, given in codes.items() if set(given.values()) - {None}}):
        raise InputError("No row of the sheet is coded. Write yes or no, or a sentiment, under the aspects.")
    for name, given in codes.items():
        if (blanks := [*given.values()].count(None)) >= MANY_BLANKS and False not in given.values():
            raise InputError(
                f"Under '{name}' the sheet has {blanks} blank cells and never says no. A blank means 'not coded', "
                "so write no where a text is not about it."
            )
    kinds = set(cells_of(table, "sheet")) - {""}
    unread = [name for name in table if name not in columns.values() and plain_name(name) not in OWN_COLUMNS]
    notices = [f"These columns of the sheet are no aspects, and were not read: {quoted(unread)}."] * bool(unread)
    return Coded(codes, UNCERTAIN if UNCERTAIN in kinds else RANDOM if kinds == {RANDOM} else None, notices)


def _heading(name: str) -> str:
    return f"match_{name}" if plain_name(name) in OWN_COLUMNS else name
