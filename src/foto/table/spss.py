"""Reads SPSS's .sav, with the labels of its variables and values."""

import io
import re
from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from foto import limits
from foto.errors import InputError
from foto.table.cell_types import as_frame
from foto.table.cells import spelt
from foto.table.labels import ATTRIBUTE, Labels
from foto.table.reading import Reading

DAY, EPOCH = 86_400, np.datetime64("1582-10-14", "ms")
_TIME_FORMAT = re.compile(r"(?P<moment>DATETIME|YMDHMS)|(?P<day>[AEJS]?DATE|MOYR|QYR|WKYR)|(?P<span>[DM]?TIME)")


def parse_sav(content: bytes, reading: Reading) -> pd.DataFrame:
    import pyreadstat

    try:
        _, about = pyreadstat.read_sav(io.BytesIO(content), metadataonly=True, encoding=reading.encoding)
        limits.check_shape(about.number_rows or 0, about.number_columns or 0)
        table, about = pyreadstat.read_sav(
            io.BytesIO(content), user_missing=True, disable_datetime_conversion=True, encoding=reading.encoding
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"it is not an SPSS file, or it is damaged or needs a password ({error}).") from error
    labels = {}
    for name in table:
        question, named = about.column_names_to_labels.get(name) or "", about.variable_value_labels.get(name, {})
        form = _TIME_FORMAT.match(about.original_variable_types.get(name) or "")
        cells, own = _labelled(table[name], question, {} if form else named, about.missing_ranges.get(name, []))
        table[name] = _as_times(cells, form.lastgroup) if form else cells
        if own != Labels():
            labels[name] = asdict(own)
    table.attrs[ATTRIBUTE] = labels
    return table


def _as_times(cells: pd.Series, kind: str | None) -> pd.Series:
    """From seconds. The library would take 36 hours for 12 o'clock."""
    seconds = cells.to_numpy(float, na_value=np.nan)
    spans = (1000 * seconds).round().astype("timedelta64[ms]")
    if kind == "span" and not ((seconds < 0) | (seconds >= DAY)).any():
        times = pa.array(np.datetime64(0, "ms") + spans, from_pandas=True).cast(pa.time64("us"))
    elif kind == "span":
        times = pa.array(spans, from_pandas=True)
    else:
        times = pa.array(EPOCH + spans, from_pandas=True)
        times = times.cast(pa.date32()) if kind == "day" and not (seconds % DAY > 0).any() else times
    return as_frame(pa.table({"": times}))[""]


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
    return spelt(float(code)) if isinstance(code, float) else str(code)
