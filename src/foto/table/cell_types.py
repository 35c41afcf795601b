"""The types that foto keeps a table's cells in, from Arrow's or from a data frame's."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


def as_frame(table: pa.Table) -> pd.DataFrame:
    """A column's type follows from the schema alone, so that all pieces of a table agree."""
    return pa.table(list(map(_plain, table.columns)), table.column_names).to_pandas(types_mapper=_pandas_type)


def storable(table: pd.DataFrame) -> pd.DataFrame:
    """A copy that Parquet gives back unchanged: a column of mixed or nested values, or of ranges, becomes text."""
    table = table.copy()
    for name, kind in table.dtypes.items():
        values = kind.categories.dtype if isinstance(kind, pd.CategoricalDtype) else kind
        if isinstance(values, pd.PeriodDtype | pd.IntervalDtype | pd.SparseDtype) or values in ("object", "complex"):
            table[name] = _typed(table[name].astype(object))
        elif isinstance(kind, pd.ArrowDtype):
            table[name] = as_frame(pa.table({"cells": pa.array(table[name])}))["cells"].array
    if table.index.dtype == object and not isinstance(table.index, pd.MultiIndex):
        table.index = pd.Index(_typed(table.index.to_series()), name=table.index.name)
    return table


def _typed(values: pd.Series) -> pd.Series:
    kind = pd.api.types.infer_dtype(values, skipna=True)
    if kind in ("integer", "floating", "mixed-integer-float", "boolean", "date", "decimal"):
        # Through Arrow, since pandas would take whole numbers with a gap through floats.
        with suppress(pa.ArrowException, OverflowError, TypeError):
            cells = pa.array(values, from_pandas=True)
            return values if kind in ("date", "decimal") else as_frame(pa.table({"": cells}))[""].set_axis(values.index)
    # Half of a surrogate pair, as a cut emoji leaves it, is not valid Unicode.
    return values.map(lambda cell: str(cell).encode(errors="replace").decode(), na_action="ignore").astype("str")


def with_fixed_types(table: pd.DataFrame) -> pd.DataFrame:
    """Types that do not depend on the cells, so that any block of the table has the same."""
    table = table.copy(deep=False)
    for name, kind in table.dtypes.items():
        if isinstance(kind, pd.CategoricalDtype) or pd.api.types.is_object_dtype(kind):
            cells = pa.array(table[name].astype(object), from_pandas=True)
            is_text = pa.types.is_string(cells.type) or pa.types.is_null(cells.type)
            table[name] = table[name].astype("str") if is_text else pd.array(cells, pd.ArrowDtype(cells.type))
    if isinstance(table.index, pd.RangeIndex) and not table.index.equals(pd.RangeIndex(len(table))):
        table.index = pd.Index(table.index.to_numpy(), name=table.index.name)
    return table


def register_pandas_types() -> None:
    """Until pandas has written one, Arrow does not know its periods and intervals, and reads them as bare numbers."""
    pa.array(pd.array([], "period[D]"))


def _plain(column: pa.ChunkedArray) -> Any:
    """Numbers, times and texts stay. Everything else becomes the text that it is usually shown as."""
    kind = column.type
    if pa.types.is_null(kind) or _is_text(kind):
        return column.cast(pa.large_string())
    if pa.types.is_float16(kind):
        return column.cast(pa.float32())
    if (pa.types.is_primitive(kind) and not pa.types.is_interval(kind)) or pa.types.is_decimal(kind):
        return column
    if pa.types.is_fixed_size_binary(kind):  # an id or a hash
        return pa.array([cell and cell.hex() for cell in column.to_pylist()], pa.large_string())
    of_pandas = isinstance(kind, pa.BaseExtensionType) and kind.extension_name.startswith("pandas.")
    cells = (
        column.to_pandas().astype(object).where(column.is_valid().to_numpy(), None) if of_pandas else column.to_pylist()
    )
    return pa.array([cell if cell is None else _shown(cell) for cell in cells], pa.large_string())


def _shown(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")  # older writers do not mark their texts as such
    return json.dumps(cell, ensure_ascii=False, default=_shown) if isinstance(cell, list | dict) else str(cell)


def _is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)


def _pandas_type(kind: pa.DataType) -> Any:
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return pd.array(np.empty(0, kind.to_pandas_dtype())).dtype
    if _is_text(kind):
        return pd.api.types.pandas_dtype("str")
    usual = pa.types.is_floating(kind) or pa.types.is_timestamp(kind) or pa.types.is_duration(kind)
    return None if usual else pd.ArrowDtype(kind)
