"""The largest input that foto takes. Each is checked before any long work; docs/files.md lists them."""

from typing import Any

from foto.errors import InputError

TEXT_LENGTH = 1_000_000
ROWS = 10_000_000
COLUMNS = 10_000
CELLS = 200_000_000
UNPACKED_BYTES = 2_000_000_000
BLANK_CELLS, BLANKS_A_CELL = 20_000_000, 20
"""In a sheet's rectangle. A large sheet may have more, in proportion to its filled cells."""
REPEATED_BYTES, LONG_CELL = 250_000_000, 200
"""A workbook or a Parquet file stores a repeated cell once. Short ones are bounded by the number of cells."""
ASPECTS = 100
KEYWORDS = 1000
TOPICS = 1000


def check(count: int, limit: int, what: str, remedy: str = "") -> None:
    if count > limit:
        raise InputError(f"There are more than {limit:,} {what}, which is foto's limit. {remedy}".strip())


def repeated_bytes(lengths: Any, uses: Any) -> int:
    """From arrays over the distinct cells."""
    return int((lengths * (lengths > LONG_CELL)) @ (uses - 1).clip(0))


def check_repeated(size: int) -> None:
    check(size, REPEATED_BYTES, "bytes in copies of long cells", "Leave out the column that repeats them.")


def check_shape(rows: int, columns: int) -> None:
    check(rows, ROWS, "rows", "Split the table, fit one part and place the others.")
    check(columns, COLUMNS, "columns", "Leave out those that you do not need.")
    check(rows * columns, CELLS, "cells", "Leave out the columns that you do not need.")
