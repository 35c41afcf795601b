"""Finds the header among a file's first rows, and builds the table below it."""

from collections.abc import Iterable, Sequence

import pandas as pd

from foto.errors import InputError

Row = tuple[int, list[str]]
"""A record's first line in the file, and its cells."""

HEADER_SEARCH = 30


def plain_name(name: object) -> str:
    return str(name).strip().casefold()


def named_header(rows: Sequence[Row], text: str | None) -> int | None:
    """The first row that names the text column, if all above it are titles: rows with fewer cells filled."""
    widest = 0
    for i, (_, cells) in enumerate(rows[:HEADER_SEARCH]):
        filled = sum(bool(cell.strip()) for cell in cells)
        if plain_name(text or "text") in map(plain_name, cells):
            return i if widest < filled else None
        widest = max(widest, filled)
    return None


def table_from_rows(rows: Sequence[Row], text: str | None) -> pd.DataFrame:
    # A lone "" is how one column writes a blank text; a row of separators alone is no record.
    rows = [row for row in rows if len(row[1]) == 1 or any(cell.strip() for cell in row[1])]
    if not rows:
        raise InputError("it is empty.")
    start = named_header(rows, text) or 0
    names = distinct_names(rows[start][1])
    records = []
    for line, cells in rows[start + 1 :]:
        if len(cells) < len(names) and not "".join(cells).strip():
            continue
        if len(cells) < len(names) or any(cell.strip() for cell in cells[len(names) :]):
            raise InputError(
                f"line {line} has {len(cells)} cells, but the header on line {rows[start][0]} has {len(names)}. "
                "A text that holds the separator or a line break must stand in quotation marks."
            )
        records.append(cells[: len(names)])
    return pd.DataFrame(records, columns=names, dtype="str")


def distinct_names(names: Iterable[object]) -> list[str]:
    """Column names as text, with unnamed and repeated ones numbered."""
    typed = [str(name).strip() for name in names]
    result: list[str] = []
    for position, name in enumerate(typed, start=1):
        candidate, number = name or f"column_{position}", 1
        while candidate in result or (candidate != name and candidate in typed):
            number += 1
            candidate = f"{name or f'column_{position}'}_{number}"
        result.append(candidate)
    return result
