"""Cross-tables, the table of codes, SPSS files, and --where."""

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from corpora import large_table
from surveys import NEGATIVE, POSITIVE, exactly, months, survey

import foto


def test_a_cross_table_has_a_banner_bases_and_letters(tmp_path):
    matches = np.column_stack([np.r_[exactly([0.1, 0.3], 200), [True] * 5], np.arange(405) % 2 == 0])
    teams, moods = ["north"] * 200 + ["=south"] * 200 + ["west"] * 5, np.resize(["Very good", "Poor", "Good"], 405)
    analysis = survey(matches, np.resize([NEGATIVE, NEGATIVE, POSITIVE], (405, 2)), team=teams, mood=moods)
    analysis.crosstab(["team", "mood"]).save(tmp_path / "x.xlsx")
    book = openpyxl.load_workbook(tmp_path / "x.xlsx")
    rows = [[cell.value for cell in row] for row in book["Shares"]]
    assert rows[3][1:] == ["Total", "=south", "north", "west", "Poor", "Good", "Very good"]
    assert rows[4][2:5] == ["A", "B", "C*"]
    assert rows[5][:5] == ["Base (answers)", 405, 200, 200, 5]
    assert rows[6][:4] == ["a", pytest.approx(85 / 405), 0.3, 0.1]
    assert [cell for cell in rows[7] if cell] == ["B"]
    assert [row[0] for row in rows[8:]].count("complaints") == 2
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    (pair,) = analysis.together().to_dict("records")
    assert (pair["texts"], pair["lift"]) == (43, pytest.approx(1, abs=0.02))


def test_letters_that_a_mix_explains_are_small():
    shares, shop = [0.1, 0.1, 0.1, 0.5, 0.1, 0.5, 0.5, 0.5], np.repeat([0, 0, 0, 1, 0, 1, 1, 1], 100)
    cross = survey(exactly(shares, 100), team=np.repeat(["x", "y"], 400), shop=shop).crosstab("team")
    assert set(cross.table()["above"]) == {"", "a", "b"}
    assert "mix of 'shop'" in repr(cross)


def test_the_codes_stand_side_by_side_and_average_to_the_shares():
    analysis = survey(np.arange(200).reshape(100, 2) % 3 == 0, blank=np.arange(100) < 10, a=1)
    codes = analysis.codes()
    assert list(codes) == ["text", "input_a", "row", "answered", "a", "b"]
    assert codes[["a", "b"]].mean().tolist() == analysis.aspects()["share"].tolist()


def test_spss_labels_come_in_and_go_out(texts, encoder, run, tmp_path):
    named = {"q1": {1: "Very good", 2: "Good", 3: "Poor", 9: "No idea"}, "nps": {10: "Extremely likely"}}
    q1 = [9 if row < 20 else 3 if "refund" in text else 1 + row % 2 for row, text in enumerate(texts)]
    table = pd.DataFrame({"text": texts, "q1": q1, "nps": np.arange(300) % 11, "day": pd.Timestamp("2025-03-01")})
    about = {"column_labels": {"q1": "How was it?"}, "variable_value_labels": named, "missing_ranges": {"q1": [9]}}
    pyreadstat.write_sav(table, tmp_path / "in.sav", **about)
    options = ["--encoder", encoder, "--aspect", "money back=refund", "--out", tmp_path / "saved"]
    assert run("fit", tmp_path / "in.sav", *options)[0] == 0
    analysis = foto.load(tmp_path / "saved")
    assert analysis.trends("q1").table()["group"].tolist() == ["Poor", "Good", "Very good", "No idea"]
    assert "(low is good), of 280 answers" in repr(analysis.drivers("q1"))
    assert "NPS" in repr(analysis.drivers("nps"))
    for name in ("documents", "codes"):
        analysis.export(tmp_path / "out.sav", name)
        out, read = pyreadstat.read_sav(tmp_path / "out.sav", user_missing=True)
        pd.testing.assert_frame_equal(out[list(table)], table, check_dtype=False)
        assert named.items() <= read.variable_value_labels.items()
        assert (read.column_names_to_labels["q1"], read.missing_ranges["q1"]) == ("How was it?", [{"lo": 9, "hi": 9}])
    assert read.column_names_to_labels["money_back"] == "money back"
    assert out["money_back"].sum() == analysis.aspects()["matches"][0]
    (tmp_path / "cut.sav").write_bytes((tmp_path / "in.sav").read_bytes()[:300])
    with pytest.raises(foto.InputError, match="damaged"):
        foto.read_table(tmp_path / "cut.sav")


SMALL = survey(
    np.ones(6, bool), shop=["A", "b", "a, b", "", "A", "c"], stars=[1, 2, 3, 4, 5, 5], date=months(np.arange(6))
)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("shop=a", [0, 4]),
        ("shop=a, b", [2]),
        ("shop=b,c", [1, 5]),
        (["shop=b", "shop=c", "stars>2"], [5]),
        (["shop!=a", "shop!="], [1, 2, 5]),
        ({"stars": [1, 2.0]}, [0, 1]),
        ("date=2025-Q2", [3, 4, 5]),
        ("date<=2025-02", [0, 1]),
        ("date=2025-02..2025-03", [1, 2]),
    ],
)
def test_where_chooses_rows(where, rows):
    assert SMALL.documents(where=where)["row"].tolist() == rows


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("shop", "COLUMN=VALUE"),
        ("shop=z", "Choose from"),
        ("date>May", "2025-03"),
        ("stars>7", "no text where"),
        ("shop>a", "only ="),
    ],
)
def test_a_bad_where_is_refused(where, message):
    with pytest.raises(foto.InputError, match=message):
        SMALL.documents(where=where)


def test_every_reading_command_keeps_to_its_rows_also_in_shards(encoder, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = large_table(600).assign(stars=np.arange(600) % 7, shop=np.resize(["ours", "theirs"], 600))
    table["text"] += np.where(table["shop"] == "theirs", " ¤", "")
    foto.FocusMap(["refund", "parcel"], encoder=encoder, sample_size=300).fit(table).analysis_.save("saved")
    monkeypatch.setattr("foto.table.corpus.Corpus.table", property(lambda _: pytest.fail("The whole table was read.")))
    for command in (
        "show --aspect refund --topics",
        "search refund",
        "export --out a.csv",
        "export --table topics --out b.csv",
        "drivers --score stars",
        "crosstab --by stars",
        "plot --color stars --out a.png",
        "plot --out a.html",
        "report --score stars --out a.xlsx",
    ):
        name, *options = command.split()
        status, out, err = run(name, "saved", *options, "--where", "shop=ours")
        assert (status, "¤" in out) == (0, False), err
    assert pd.read_csv("a.csv")["row"].tolist() == list(range(0, 600, 2))
    assert "¤" not in repr([pd.read_csv(name).to_dict() for name in ("a.csv", "b.csv")])
    assert "¤" not in repr([sheet.to_dict() for sheet in pd.read_excel("a.xlsx", None).values()])
