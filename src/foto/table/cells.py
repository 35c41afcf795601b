"""A typed cell as text, with nothing of its value lost."""

import datetime
import math
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd


def spelt(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return ("Infinity" if cell > 0 else "-Infinity") if math.isinf(cell) else repr(cell).removesuffix(".0")
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    if isinstance(cell, datetime.timedelta):
        return _hours(cell)
    return str(cell)


def _hours(span: datetime.timedelta) -> str:
    """As a spreadsheet shows it: 36:00:00."""
    size = abs(span)
    minutes, seconds = divmod(size.days * 86_400 + size.seconds, 60)
    fraction = f".{size.microseconds:06}{getattr(size, 'nanoseconds', 0):03}".rstrip("0").rstrip(".")
    return f"{'-' * (span != size)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{fraction}"


def python_cells(cells: pd.Series) -> list[Any]:
    """None for what is missing. A 32-bit 0.1 is 0.1, not 0.10000000149."""
    if cells.dtype.kind == "f" and getattr(cells.dtype, "itemsize", 8) < 8:
        cells = pd.Series(cells.to_numpy("float32", na_value=math.nan).astype(str).astype(float))
    if cells.dtype == object:
        cells = pd.Series(
            [cell.item() if isinstance(cell, np.number | np.bool_) else cell for cell in cells], dtype=object
        )
    return cells.astype(object).where(cells.notna(), None).tolist()


def fits_a_double(number: int | Decimal) -> bool:
    """Excel and SPSS show 15 digits, which would round a long id or an exact amount."""
    return -(10**15) < number < 10**15 and Decimal(f"{float(number):.15g}") == number


def in_milliseconds(cell: datetime.datetime | datetime.time | datetime.timedelta) -> bool:
    """Whether it is no finer than Excel and SPSS keep a time."""
    micro = cell.microseconds if isinstance(cell, datetime.timedelta) else cell.microsecond
    return not (micro % 1000 or getattr(cell, "nanosecond", 0) or getattr(cell, "nanoseconds", 0))
