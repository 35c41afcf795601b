"""Files that are too large, or would unpack to too much."""

import gzip
import io
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet
from saved_files import workbook, zipped

import foto
from foto.table.extent import check_records


@pytest.mark.parametrize(
    ("name", "head", "record", "tail"),
    [
        ("t.csv", "id,text\r\n", '1,"late\nagain"\r\n\r\n', ""),
        ("t.jsonl", "", '{"text": "late"}\n', ""),
        ("t.json", "[", '{"id": [1, 2], "text": "a \\"b, c"},', '{"text": "d"}]'),
    ],
)
def test_a_file_at_the_limit_of_rows_is_read_and_one_past_it_is_not(save, monkeypatch, name, head, record, tail):
    monkeypatch.setattr("foto.limits.ROWS", 50)
    monkeypatch.setattr("foto.table.delimited.check_lines", lambda _: None)
    count = 50 - bool(tail)
    assert len(foto.read_table(save(name, head + record * count + tail))) == 50
    with pytest.raises(foto.InputError, match="more than 50 rows"):
        check_records((head + record * (count + 1) + tail).encode(), name[2:])


UNDER_A_CAP = """
import resource, sys, foto
resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for file in sys.argv[1:]:
    try:
        foto.read_table(file)
    except foto.InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_small_file_that_would_fill_the_memory_is_refused_under_a_cap(save):
    def stray(cell):
        with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
            (sheet := book.add_worksheet()).write("A1", "text")
            sheet.write(cell, "stray")
        return content.getvalue()

    long, rows = "The parcel is late. " * 1600, 20_000
    cell = f'<table:table-cell office:value-type="string"><text:p>{long}</text:p></table:table-cell>'
    repeated = (
        f'<table:table><table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row></table:table>'
    )
    shared = pa.DictionaryArray.from_arrays(np.zeros(5 * rows, np.int32), [long])
    parquet.write_table(pa.table({"text": shared}), packed := io.BytesIO(), store_schema=False)
    files = {
        "far.xlsx": stray("XFD1048576"),
        "nearer.xlsx": stray("GH1048576"),
        "shared.xlsx": workbook(Sheet=[["text"], *[[long]] * rows]),
        "shared.ods": zipped("content.xml", repeated),
        "shared.parquet": packed.getvalue(),
        "bomb.csv.gz": gzip.compress(b"a,b\n" * 2**22) * 200,
        "rows.csv.gz": gzip.compress(b"id,text\n1,late\n") + gzip.compress(b"2,late\n" * 10**6) * 10,
    }
    command = [sys.executable, "-c", UNDER_A_CAP, *(save(name, content) for name, content in files.items())]
    assert subprocess.run(command, capture_output=True, text=True).stdout.count("foto's limit") == len(files)
