"""Writes a table as SPSS's .sav, with the labels that its input had."""

import datetime
import math
import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd

from foto.aspects.definition import SENTIMENTS
from foto.errors import InputError
from foto.table.cells import fits_a_double, in_milliseconds, python_cells, spelt
from foto.table.labels import Labels
from foto.views.workbook import INSTEAD, Blocks, flat

NAME_BYTES, LABEL_BYTES, VALUE_LABEL_BYTES, TEXT_BYTES, MISSING_VALUES = 56, 255, 120, 32_767, 3
RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
FIRST_YEAR = 1583
"""SPSS counts from the start of the Gregorian calendar."""
YES_OR_NO = {"No": 0.0, "Yes": 1.0}


def write_sav(blocks: Blocks, path: Path, labels: Mapping[str, Labels]) -> None:
    """The library takes the table in one piece."""
    import pyreadstat

    table, columns, taken = pd.concat(blocks, ignore_index=True), {}, set(RESERVED)
    about: dict[str, Any] = {"column_labels": {}, "variable_value_labels": {}, "missing_ranges": {}}
    for name in table:
        variable, own = _variable(name, taken), labels.get(name, Labels())
        columns[variable], codes = _coded(table[name], own.codes)
        about["column_labels"][variable] = _cut(own.question or name, LABEL_BYTES)
        if codes:
            about["variable_value_labels"][variable] = {code: _cut(k, VALUE_LABEL_BYTES) for k, code in codes.items()}
        if missing := sorted(codes[label] for label in own.missing if label in codes):
            span = {"lo": missing[0], "hi": missing[-1]}
            about["missing_ranges"][variable] = (
                missing if len(missing) <= MISSING_VALUES else _span(span, missing, codes)
            )
    try:
        pyreadstat.write_sav(pd.DataFrame(columns), path, row_compress=True, **about)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"SPSS cannot hold this table: {error}. {INSTEAD}") from error


def _span(span: dict, missing: list, codes: Mapping[str, Any]) -> list:
    """Past three values SPSS takes one range and one more value, so the odd one is at either end."""
    for odd, rest in ((missing[0], missing[1:]), (missing[-1], missing[:-1])):
        if all(code in rest for code in codes.values() if rest[0] <= code <= rest[-1]):
            return [{"lo": rest[0], "hi": rest[-1]}, odd]
    return [span]


def _coded(cells: pd.Series, codes: Mapping[str, Any]) -> tuple[pd.Series, Mapping[str, Any]]:
    """The cells as SPSS keeps them, and the code of each label. A column that its types would change is text."""
    if pd.api.types.is_bool_dtype(cells):
        return cells.astype(float), YES_OR_NO
    values = python_cells(cells.dt.tz_localize(None) if isinstance(cells.dtype, pd.DatetimeTZDtype) else cells)
    known = [cell for cell in values if cell is not None]
    if (known or pd.api.types.is_numeric_dtype(cells)) and all(map(_is_number, known)):
        return pd.Series(values, dtype=float), codes
    if known and all(map(_is_time, known)):
        return pd.Series(values, dtype="datetime64[ms]" if isinstance(known[0], datetime.datetime) else object), {}
    cells = pd.Series(["" if cell is None else spelt(flat(cell)) for cell in values], dtype="str", name=cells.name)
    if re.match("sentiment($|_| )", str(cells.name)) and cells.isin([*SENTIMENTS, ""]).all():
        codes = codes or {name: float(code) for code, name in enumerate(SENTIMENTS, start=1)}
    if codes and all(isinstance(code, float) for code in codes.values()):
        numbers = cells.map(codes).astype(float).fillna(pd.to_numeric(cells, errors="coerce"))
        # An appended file may bring labels that the first did not have.
        new = cells[numbers.isna() & (cells != "")].unique()
        codes = {
            **codes,
            **{label: max(*codes.values(), numbers.fillna(0).max()) + i for i, label in enumerate(new, 1)},
        }
        return cells.map(codes).astype(float).fillna(numbers), codes
    if len(cells) and (sizes := cells.map(lambda cell: len(cell.encode()))).max() > TEXT_BYTES:
        raise InputError(f"Row {sizes.argmax()} has a text longer than SPSS can hold. {INSTEAD}")
    return cells.map(codes).astype("str").fillna(cells).astype(object), codes


def _is_number(cell: Any) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    return abs(cell) <= 2**53 if isinstance(cell, int) else isinstance(cell, Decimal) and fits_a_double(cell)


def _is_time(cell: Any) -> bool:
    if isinstance(cell, datetime.datetime | datetime.time) and not in_milliseconds(cell):
        return False
    return isinstance(cell, datetime.time) or (isinstance(cell, datetime.date) and cell.year >= FIRST_YEAR)


def _variable(name: str, taken: set[str]) -> str:
    """A name that SPSS allows. The column's own stays as the variable's label."""
    stem = _cut(re.sub(r"[^\w.]+", "_", name), NAME_BYTES).strip("._")
    variable = stem = stem if stem[:1].isalpha() else f"v{stem}"
    number = 1
    while variable.casefold() in taken:
        variable = f"{stem}_{(number := number + 1)}"
    taken.add(variable.casefold())
    return variable


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
