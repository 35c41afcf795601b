"""The user's own columns come out as they went in, for every pair of formats."""

import csv
import datetime as dt
import json
import math
from decimal import Decimal
from itertools import product

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from corpora import themed_texts
from pyarrow import parquet

import foto

ROWS = 24
MS = dt.timedelta(milliseconds=1)
# For each column its type, its hard cases, and how to draw more.
COLUMNS = {
    "id": (pa.int64(), [1294030472427835001, -(2**63), 2**53 + 1], lambda r: int(r.integers(2**63))),
    "unsigned": (pa.uint64(), [2**64 - 1], lambda r: int(r.integers(1000))),
    "count": (pa.int32(), [0, -7], lambda r: int(r.integers(10**9))),
    "wide": (pa.decimal128(38, 0), [Decimal(12345678901234567890)], lambda r: Decimal(int(r.integers(10**18)) ** 2)),
    "exact": (
        pa.decimal128(38, 18),
        [Decimal("0.123456789012345678"), Decimal("-1e-18")],
        lambda r: Decimal(int(r.integers(10**18))).scaleb(-12),
    ),
    "price": (pa.decimal128(9, 2), [Decimal("-12.50")], lambda r: Decimal(int(r.integers(10**6))).scaleb(-2)),
    "float": (pa.float64(), [1.2e-11, -1.2e-11, 0.1 + 0.2, 1e22], lambda r: r.normal() * 10.0 ** r.integers(-30, 30)),
    "single": (pa.float32(), [0.1], lambda r: int(r.integers(1000)) / 10),
    "endless": (pa.float64(), [math.inf, -math.inf], lambda r: r.random()),
    "day": (
        pa.date32(),
        [dt.date(1850, 6, 1), dt.date(9999, 12, 31), dt.date(1900, 2, 28)],
        lambda r: dt.date.fromordinal(int(r.integers(600_000, 900_000))),
    ),
    "moment": (
        pa.timestamp("us"),
        [dt.datetime(9999, 12, 31), dt.datetime(1850, 6, 1, 12), dt.datetime(1900, 3, 1)],
        lambda r: dt.datetime(2000, 1, 1) + int(r.integers(10**12)) * MS,
    ),
    "extreme": (
        pa.timestamp("us"),
        [dt.datetime.min, dt.datetime.max],
        lambda r: dt.datetime(2024, 1, 1, microsecond=int(r.integers(10**6))),
    ),
    "span": (pa.duration("ms"), [dt.timedelta(hours=36), -90_500 * MS], lambda r: int(r.integers(10**10)) * MS),
    "long_span": (pa.duration("ms"), [dt.timedelta(hours=36)], lambda r: int(r.integers(10**6)) * 1000 * MS),
    "clock": (pa.time64("us"), [dt.time(23, 59, 59)], lambda r: dt.time(*map(int, r.integers(1, 24, 3)))),
    "flag": (pa.bool_(), [True, False], lambda r: bool(r.integers(2))),
    "code": (pa.string(), ["007", "NA", "null", "1e5", "1.50", "é\n退款"], lambda r: f"{r.integers(1000):06}"),
}
PARSERS = {
    pa.types.is_integer: Decimal,
    pa.types.is_decimal: Decimal,
    pa.types.is_floating: float,
    pa.types.is_date: lambda text: dt.datetime.fromisoformat(text).date(),
    pa.types.is_timestamp: dt.datetime.fromisoformat,
    pa.types.is_duration: pd.Timedelta,
    pa.types.is_time: dt.time.fromisoformat,
    pa.types.is_boolean: lambda text: {"true": True, "1.0": True, "false": False, "0.0": False}[text.lower()],
    pa.types.is_string: str,
}


def drawn(seed):
    rng = np.random.default_rng(seed)
    columns = {}
    for name, (_, hard, draw) in COLUMNS.items():
        cells = [*hard, None, *(draw(rng) for _ in range(ROWS))][:ROWS]
        columns[name] = [cells[i] for i in rng.permutation(ROWS)]
    return {"text": themed_texts(300)[0][:ROWS], **columns}


def records(columns):
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def typed(cell):
    return pd.Timedelta(cell).isoformat() if isinstance(cell, dt.timedelta) and cell.days < 0 else str(cell)


def arrow(columns):
    return pa.table({name: pa.array(cells, COLUMNS.get(name, [None])[0]) for name, cells in columns.items()})


def as_json(record):
    def member(cell):
        return str(cell) if isinstance(cell, Decimal) else json.dumps(cell, default=typed)

    return "{" + ", ".join(f'"{name}": {member(cell)}' for name, cell in record.items()) + "}"


def write_csv(columns, path):
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ([None if cell is None else typed(cell) for cell in row.values()] for row in records(columns))
        csv.writer(file).writerows([columns, *rows])


def write_xlsx(columns, path):
    def held(cell):
        if isinstance(cell, int | float | Decimal) and not isinstance(cell, bool):
            return cell if math.isfinite(cell) and Decimal(f"{float(cell):.15g}") == Decimal(str(cell)) else str(cell)
        if isinstance(cell, dt.date) and (cell.year <= 1900 or getattr(cell, "microsecond", 0) % 1000):
            return str(cell)
        return typed(cell) if isinstance(cell, dt.timedelta) and cell.days < 0 else cell

    book = openpyxl.Workbook()
    for row in [columns, *(record.values() for record in records(columns))]:
        book.active.append(list(map(held, row)))
    book.save(path)


def write_sav(columns, path):
    def seconds(name, origin):
        return [None if cell is None else (cell - origin).total_seconds() for cell in columns[name]]

    table = pd.DataFrame({name: ["" if c is None else typed(c) for c in cells] for name, cells in columns.items()})
    table = table.assign(
        **{name: pd.Series(columns[name], dtype=float) for name in ("count", "price", "float", "single")},
        day=seconds("day", dt.date(1582, 10, 14)),
        moment=seconds("moment", dt.datetime(1582, 10, 14)),
        long_span=seconds("long_span", dt.timedelta()),
    )
    pyreadstat.write_sav(
        table, path, variable_format={"day": "DATE11", "moment": "DATETIME24.3", "long_span": "TIME10"}
    )


WRITERS = {
    "csv": write_csv,
    "xlsx": write_xlsx,
    "sav": write_sav,
    "json": lambda columns, path: path.write_text(f"[{','.join(map(as_json, records(columns)))}]"),
    "jsonl": lambda columns, path: path.write_text("\n".join(map(as_json, records(columns)))),
    "parquet": lambda columns, path: parquet.write_table(arrow(columns), path, row_group_size=7),
    "spark.parquet": lambda columns, path: parquet.write_table(
        arrow(columns), path, use_deprecated_int96_timestamps=True, store_schema=False
    ),
}


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_xlsx(path):
    names, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(names, row, strict=True)) for row in rows]


def read_json_lines(path):
    lines = path.read_text("utf-8").splitlines()
    return [json.loads(line, parse_constant=lambda word: pytest.fail(f"{word} is not JSON")) for line in lines]


def read_sav(path):
    """By the file's own seconds, of which the library loses some."""
    table, about = pyreadstat.read_sav(path, disable_datetime_conversion=True, output_format="dict")
    for name, form in about.original_variable_types.items():
        if "DATE" in form or "TIME" in form:
            moments = [None if s is None else dt.datetime(1582, 10, 14) + round(1000 * s) * MS for s in table[name]]
            table[name] = [own and (own.time() if form.startswith("TIME") else own) for own in moments]
    return records(table)


READERS = {
    "csv": read_csv,
    "xlsx": read_xlsx,
    "jsonl": read_json_lines,
    "parquet": lambda path: parquet.read_table(path).to_pylist(),
    "sav": read_sav,
}


def value(cell, kind):
    """Whatever its spelling."""
    if cell is None or cell == "":
        return None
    return next(parse for is_kind, parse in PARSERS.items() if is_kind(kind))(typed(cell))


@pytest.fixture(scope="module")
def fitted(encoder, texts):
    return foto.FocusMap(["refund"], encoder=encoder).fit(texts[:60]).analysis_


@pytest.mark.parametrize(("seed", "source"), list(enumerate([*WRITERS, "arrow", "shards"])))
def test_the_users_columns_come_out_as_they_went_in(fitted, encoder, tmp_path, seed, source, monkeypatch):
    columns = drawn(seed)
    if source == "spark.parquet":  # which has no durations
        columns = {name: cells for name, cells in columns.items() if "span" not in name}
    if source == "arrow":
        analysis = fitted.place(arrow(columns))
    elif source == "shards":
        monkeypatch.setattr("foto.table.splitting.SHARD_ROWS", 50)
        columns = {name: cells * 5 for name, cells in columns.items()}
        WRITERS["parquet"](columns, path := tmp_path / "in.parquet")
        analysis = foto.FocusMap(encoder=encoder, sample_size=100).fit(foto.scan_parquet(path)).analysis_
    else:
        WRITERS[source](columns, path := tmp_path / f"in.{source}")
        analysis = fitted.place(foto.read_table(path))
    analysis.save(tmp_path / "saved")
    analysis, written = foto.load(tmp_path / "saved"), {}
    for target, read in READERS.items():
        analysis.export(tmp_path / f"out.{target}")
        written[target] = read(tmp_path / f"out.{target}")

    changed = {}
    for target, name in product(READERS, list(columns)[1:]):
        kind = COLUMNS[name][0]
        cells = [row[name] for row in written[target]]
        if name == "single" and target == "parquet":
            cells = [cell if cell in (None, "") else str(np.float32(cell)) for cell in cells]
        pairs = zip(columns[name], cells, strict=True)
        if wrong := [(given, cell) for given, cell in pairs if value(cell, kind) != given]:
            changed[target, name] = wrong[0]
    assert not changed


def test_excel_gets_numbers_and_dates_as_such_where_it_can_hold_them(fitted, tmp_path):
    cells = {"price": Decimal("12.50"), "day": dt.date(2025, 1, 31), "span": dt.timedelta(hours=36), "float": 1.2e-11}
    fitted.place(arrow({"text": ["refund"], **{name: [cell] for name, cell in cells.items()}})).export(
        tmp_path / "out.xlsx"
    )
    (row,) = read_xlsx(tmp_path / "out.xlsx")
    assert [row[name] for name in cells] == [12.5, dt.datetime(2025, 1, 31), dt.timedelta(hours=36), 1.2e-11]
