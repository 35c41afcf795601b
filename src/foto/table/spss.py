"""Reads SPSS's .sav, with the labels of its variables and values."""

import io
from collections import Counter
from dataclasses import asdict
from typing import Any

import pandas as pd

from foto import limits
from foto.errors import InputError
from foto.table.labels import ATTRIBUTE, Labels
from foto.table.reading import Reading


def parse_sav(content: bytes, reading: Reading) -> pd.DataFrame:
    import pyreadstat

    try:
        _, about = pyreadstat.read_sav(io.BytesIO(content), metadataonly=True, encoding=reading.encoding)
        limits.check_shape(about.number_rows or 0, about.number_columns or 0)
        table, about = pyreadstat.read_sav(io.BytesIO(content), user_missing=True, encoding=reading.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"it is not an SPSS file, or it is damaged or needs a password ({error}).") from error
    labels = {}
    for name in table:
        question, named = about.column_names_to_labels.get(name) or "", about.variable_value_labels.get(name, {})
        table[name], own = _labelled(table[name], question, named, about.missing_ranges.get(name, []))
        if own != Labels():
            labels[name] = asdict(own)
    table.attrs[ATTRIBUTE] = labels
    return table


def _labelled(cells: pd.Series, question: str, named: dict, missing: list[Any]) -> tuple[pd.Series, Labels]:
    """A user-missing value keeps its label, such as "Don't know"; without one it becomes blank."""

    def is_missing(code: Any) -> bool:
        return any(span["lo"] <= code <= span["hi"] for span in missing)

    if missing:
        cells = cells.mask(
            cells.isin([code for code in cells.dropna().unique() if is_missing(code) and code not in named])
        )
    if not named:
        whole = cells.dtype == float and (cells.dropna() % 1 == 0).all() and not (cells.abs() > 2**53).any()
        return cells.astype("Int64") if whole else cells, Labels(question)
    uses = Counter(label.strip() for label in named.values())
    shown = {code: _plain(code) for code in cells.dropna().unique()}
    for code, label in named.items():
        shown[code] = (
            label.strip() if uses[label.strip()] == 1 and label.strip() else f"{label} ({_plain(code)})".strip()
        )
    codes = {shown[code]: code for code in named}
    return cells.map(shown).astype("str"), Labels(question, codes, [shown[code] for code in named if is_missing(code)])


def _plain(code: Any) -> str:
    return f"{code:.15g}" if isinstance(code, float) else str(code)
