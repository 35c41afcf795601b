"""The largest input that foto takes. Each is checked before any long work; docs/files.md lists them."""

from foto.errors import InputError

TEXT_LENGTH = 1_000_000
ROWS = 10_000_000
COLUMNS = 10_000
CELLS = 200_000_000
UNPACKED_BYTES = 2_000_000_000
ASPECTS = 100
KEYWORDS = 1000
TOPICS = 1000


def check(count: int, limit: int, what: str, remedy: str = "") -> None:
    if count > limit:
        raise InputError(f"There are more than {limit:,} {what}, which is foto's limit. {remedy}".strip())


def check_shape(rows: int, columns: int) -> None:
    check(rows, ROWS, "rows", "Split the table, fit one part and place the others.")
    check(columns, COLUMNS, "columns", "Leave out those that you do not need.")
    check(rows * columns, CELLS, "cells", "Leave out the columns that you do not need.")
