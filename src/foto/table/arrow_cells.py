"""From Arrow's types to those that foto keeps a table in."""

import json
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


def as_frame(table: pa.Table) -> pd.DataFrame:
    """A column's type follows from the schema alone, so that all pieces of a table agree."""
    return pa.table(list(map(_plain, table.columns)), table.column_names).to_pandas(types_mapper=_pandas_type)


def _plain(column: pa.ChunkedArray) -> Any:
    if pa.types.is_nested(column.type):
        cells = column.to_pylist()
        return pa.array([c if c is None else json.dumps(c, ensure_ascii=False, default=str) for c in cells], "string")
    is_binary = pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type)
    if is_binary:  # older writers do not mark their texts as such
        return pa.array([c if c is None else c.decode(errors="backslashreplace") for c in column.to_pylist()], "string")
    return column.cast(pa.string()) if pa.types.is_null(column.type) else column


def _pandas_type(kind: pa.DataType) -> Any:
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return pd.array(np.empty(0, kind.to_pandas_dtype())).dtype
    usual = pa.types.is_floating, pa.types.is_timestamp, pa.types.is_duration
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        return pd.api.types.pandas_dtype("str")
    return None if any(is_kind(kind) for is_kind in usual) else pd.ArrowDtype(kind)
