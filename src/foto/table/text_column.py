"""Finds a column by its name, and the column of texts where none is named."""

import re

import pandas as pd

from foto.errors import InputError, quoted, unknown
from foto.table.header import is_text_name, plain_name

SAMPLE, FEWEST_WORDS, LEAST_VARIETY = 1000, 2.5, 0.2
SENTENCE_WORDS = 5
"""Cells of so many words are texts even if they repeat. Shorter ones that repeat are the names of groups."""
# Chinese, Japanese and Thai put no spaces between words, which are about two characters long there.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{1,2}|(?<!\S)\W?[^\W\d_]+(?:['’-]\w+)*(?=\W*(?:\s|$))")


def find_column(table: pd.DataFrame, name: str) -> str:
    if name in table.columns:
        return name
    alike = [column for column in table.columns if plain_name(column) == plain_name(name)]
    if len(alike) != 1:
        raise unknown("column", name, table.columns)
    return alike[0]


def has_column(table: pd.DataFrame, name: str) -> bool:
    return plain_name(name) in map(plain_name, table.columns)


def evident_text_column(table: pd.DataFrame) -> str:
    """The only column whose cells are several words long and differ from each other."""
    if table.empty:
        raise InputError("No usable text: the table has no rows.")
    words, varied = {}, set()
    for name in table.columns:
        cells = table[name].dropna()
        cells = cells[cells.astype("str").str.strip() != ""] if pd.api.types.is_string_dtype(cells) else cells[:0]
        sample = [cell[:1000] for cell in cells.iloc[:: 1 + len(cells) // SAMPLE]]
        words[name] = sum(len(_WORD.findall(cell)) for cell in sample) / max(len(sample), 1)
        varied |= {name} if len(set(sample)) >= LEAST_VARIETY * len(sample) else set()
    worded = [name for name in words if words[name] >= 0.5]
    candidates = (
        [name for name in worded if words[name] >= FEWEST_WORDS and name in varied]
        or [name for name in worded if words[name] >= SENTENCE_WORDS or is_text_name(name)]
        or [name for name in worded if name in varied and name.endswith("?")]
        or list(words) * (len(words) == 1)
    )
    if len(candidates) == 1:
        return candidates[0]
    which = "These columns could hold the texts" if candidates else "None of the columns seems to hold texts"
    candidates = candidates or list(words)
    raise InputError(
        f"There is no column 'text'. {which}: {quoted(candidates)}. Name one with --text (in Python, text=)."
    )
