"""Reads JSON and JSON Lines."""

import json
from contextlib import suppress
from decimal import Decimal
from typing import Any

import pandas as pd

from foto import limits
from foto.errors import InputError, quoted
from foto.table.header import distinct_names
from foto.table.reading import Reading
from foto.table.source import check_lines, lines_of

DOUBLE_DIGITS = 17


def parse_json(content: str, reading: Reading) -> pd.DataFrame:
    check_lines(content)
    try:
        document = _loads(content)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return parse_json_lines(content, reading)
        raise InputError(f"line {error.lineno} is not JSON ({error.msg}).") from error
    return _table(_records(document, reading), reading)


def parse_json_lines(content: str, reading: Reading) -> pd.DataFrame:
    if content.lstrip().startswith("["):
        with suppress(json.JSONDecodeError):
            return _table(_records(_loads(content), reading), reading)
    records = []
    for number, line in enumerate(lines_of(content), start=1):
        try:
            records += [_loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise InputError(f"line {number} is not JSON ({error.msg}).") from error
    return _table(records, reading)


def _loads(content: str) -> Any:
    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        """A repeated key would silently replace the first."""
        found = dict(pairs)
        if len(found) == len(pairs):
            return found
        return dict(zip(distinct_names(key for key, _ in pairs), (value for _, value in pairs), strict=True))

    try:
        return json.loads(content, object_pairs_hook=members, parse_float=_fraction, strict=False)
    except RecursionError:
        raise InputError("it is nested too deeply.") from None


def _fraction(digits: str) -> float | str:
    """A number that a float cannot hold stays as it was written."""
    number = float(digits)
    if len(digits) < DOUBLE_DIGITS and "e" not in digits.lower():
        return number
    if len((exact := Decimal(digits)).as_tuple().digits) > DOUBLE_DIGITS:
        return digits
    return number if exact in (Decimal(repr(number)), Decimal(f"{number:.{DOUBLE_DIGITS}g}")) else digits


def _records(document: Any, reading: Reading) -> list:
    """A list; or an object of columns, of records by their ids, or around one list of records."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict) or not document:
        raise InputError("it holds no list of records.")
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(rows := document.get("data"), list):
        return [dict(zip(distinct_names(document["columns"]), row, strict=True)) for row in rows]
    if all(isinstance(value, dict) for value in values):
        if values[0] and all(key.isdecimal() for key in values[0]):
            rows = dict.fromkeys(row for column in values for row in column)
            return [{name: column.get(row) for name, column in document.items()} for row in rows]
        if len(values) > 1 and set(values[0]).intersection(*values):
            return [{"key": key, **record} for key, record in document.items()]
    columns = all(isinstance(value, list) and len(value) == len(values[0]) for value in values)
    if columns and len(values) > 1 and not all(isinstance(cell, dict) for cell in values[0]):
        return [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
    if not (lists := _lists(document)) or isinstance(document.get(reading.expected), str):
        return [document]
    longest = max(lists, key=lambda key: len(lists[key]))
    if reading.sheet not in lists and 5 * (sum(map(len, lists.values())) - len(lists[longest])) > len(lists[longest]):
        raise InputError(f"it holds several lists: {quoted(lists)}. Choose one with --sheet.")
    chosen = reading.sheet if reading.sheet in lists else longest
    reading.notices.extend([f"Read the list '{chosen}', of {quoted(lists)}."] * (len(lists) > 1))
    return lists[chosen]


def _lists(document: dict, path: str = "") -> dict[str, list]:
    found = {}
    for key, value in document.items():
        if isinstance(value, list) and value:
            found[path + key] = value
        elif isinstance(value, dict) and key != "schema" and path.count(".") < 3:
            found |= _lists(value, f"{path}{key}.")
    return found


def _table(records: list, reading: Reading) -> pd.DataFrame:
    if any(isinstance(record, list) for record in records):
        raise InputError("its records are lists, so their values have no names. Write each as an object.")
    flat = [_flat(record) if isinstance(record, dict) else {reading.expected: record} for record in records]
    limits.check_shape(len(flat), len({name for record in flat for name in record}))
    # As objects, a column of whole numbers with a gap does not turn into floats.
    return pd.DataFrame(flat, dtype=object)


def _flat(record: dict, path: str = "") -> dict[str, Any]:
    """The members of an inner object become columns such as user.name; a list stays JSON."""
    cells: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and value and not any(other.startswith(f"{key}.") for other in record):
            cells |= _flat(value, f"{path}{key}.")
        else:
            cells[path + key] = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
    return cells
