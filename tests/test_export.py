import json

import openpyxl
import pandas as pd
import pytest

import foto

RISKY = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", "退款 remboursé"]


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


def test_markup_in_a_text_stays_text_in_excel(analysis, tmp_path):
    texts = ["<r><t>refund</r>", "{=1+1}", "http://example.org/refund"]
    analysis.place(texts).export(tmp_path / "out.xlsx")
    assert foto.read_table(tmp_path / "out.xlsx")["text"].tolist() == texts


def test_more_rows_than_excel_holds_are_refused_not_cut(analysis, tmp_path, monkeypatch):
    monkeypatch.setattr("foto.views.workbook.EXCEL_ROWS", 1000)
    with pytest.raises(foto.InputError, match="An Excel sheet holds"):
        analysis.export(tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())
