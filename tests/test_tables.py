"""Files in and files out."""

import gzip
import json

import openpyxl
import pandas as pd
import pytest

import foto

ROWS = [["007", "Rückerstattung für die Gebühr, bitte"], ["8", 'sie sagte "schön"\nund ging'], ["9", "NA"], ["10", ""]]
TABLE = pd.DataFrame(ROWS, columns=["id", "text"])
RISKY = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", "退款 remboursé"]


def as_csv(**options):
    return TABLE.to_csv(index=False, **options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", as_csv().encode()),
        ("packed.csv.gz", gzip.compress(as_csv().encode())),
        ("marked.CSV", as_csv(sep=";", lineterminator="\r\n").encode("utf-8-sig")),
        ("unicode.tsv", as_csv(sep="\t").encode("utf-16")),
        ("windows.csv", as_csv().encode("cp1252")),
        ("titled.csv", ("Export for March,\n\n" + as_csv() + ",\n\n").encode()),
        ("records.jsonl", TABLE.to_json(orient="records", lines=True).encode()),
        ("table.parquet", TABLE.to_parquet()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    table = foto.read_table(tmp_path / name)
    assert list(table.columns) == ["id", "text"]
    assert table.to_numpy().tolist() == ROWS


def test_a_workbook_is_read(tmp_path):
    TABLE.to_excel(tmp_path / "book.xlsx", index=False)
    assert foto.read_table(tmp_path / "book.xlsx").to_numpy().tolist() == ROWS


def test_a_cell_that_reads_text_is_not_taken_for_the_header(tmp_path):
    (tmp_path / "sms.csv").write_text("channel,message\nmail,hello\ntext,late; text; again\n")
    assert foto.read_table(tmp_path / "sms.csv")["channel"].tolist() == ["mail", "text"]


def test_one_bare_column_keeps_its_commas(tmp_path):
    (tmp_path / "bare.csv").write_text("text\nlate, again\nfine\nbroken, twice, sadly\n")
    assert foto.read_table(tmp_path / "bare.csv")["text"].tolist() == ["late, again", "fine", "broken, twice, sadly"]


@pytest.mark.parametrize("content", ["id,text\n1,fine\n2,late, again\n3,fine\n", 'id,text\n1,fine\n2,"late\n3,fine\n'])
def test_a_broken_record_is_refused_with_its_line(tmp_path, content):
    (tmp_path / "broken.csv").write_text(content)
    with pytest.raises(foto.InputError, match="line 3"):
        foto.read_table(tmp_path / "broken.csv")


@pytest.fixture(scope="module")
def risky(analysis):
    return analysis.place(pd.DataFrame({"text": [*RISKY, ""], "=column": "-5"}))


def test_no_text_becomes_a_formula_in_csv(risky, tmp_path):
    risky.export(tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert table["text"].tolist() == [f"'{text}" for text in RISKY[:-1]] + [RISKY[-1], ""]
    assert set(table["'=column"]) == {"-5"}
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_no_text_becomes_a_formula_in_excel(risky, tmp_path):
    risky.export(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet["A"]][1:-1] == RISKY
    assert not [cell for row in sheet for cell in row if cell.data_type == "f"]


def test_a_text_too_long_for_excel_is_refused_not_cut(analysis, tmp_path):
    with pytest.raises(foto.InputError, match="longer than an Excel cell"):
        analysis.place(["refund " * 5000]).export(tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_json_lines_and_parquet_keep_texts_and_nulls(risky, tmp_path):
    risky.export(tmp_path / "out.jsonl")
    risky.export(tmp_path / "out.parquet")
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()]
    assert [record["text"] for record in records] == [*RISKY, ""]
    assert [records[-1][name] for name in ("x", "topic", "match_refund")] == [None, None, False]
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), risky.documents())


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl", "parquet"])
@pytest.mark.parametrize("table", ["topics", "aspects"])
def test_every_table_is_written_in_every_format(analysis, tmp_path, table, ending):
    analysis.export(tmp_path / f"out.{ending}", table)
    written, expected = foto.read_table(tmp_path / f"out.{ending}"), getattr(analysis, table)()
    assert list(written.columns) == list(expected.columns)
    assert written["x"].astype(float).tolist() == pytest.approx(expected["x"].tolist(), abs=1e-6)
