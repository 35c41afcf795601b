"""The report, the code book, and the tutorial that leads to them."""

import re
import shlex
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import foto

HOSTILE = "</pre><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def checked(analysis):
    sheet = analysis.audit_sheet("refund", 60)
    return analysis.audit("refund", sheet.assign(relevant=analysis.documents()["match_refund"][sheet["row"]].tolist()))


def test_the_page_has_each_part_and_needs_nothing_else(checked, visit, tmp_path):
    largest = checked.topics().query("kind_of.isna()", engine="python").sort_values("size").iloc[-1]
    checked.rename(largest["topic"], HOSTILE).report(tmp_path / "report.html", by="channel", title=HOSTILE)
    page = visit(tmp_path / "report.html", ready="h1")
    refund, password, rest = page.locator("section").all_inner_texts()
    assert f"About {checked.audits()['refund']['count']['estimate']:,.0f} of 1,039 texts" in refund
    assert f"By the model's count, {checked.aspects()['matches'][1]} of" in password
    kind = checked.topics().query("kind_of == 'refund'").iloc[0]
    for expected in (kind["name"], kind["examples"][0], checked.trends("date").findings()[0]):
        assert expected in refund
    assert HOSTILE in rest
    assert kind["name"] not in rest
    assert page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth > 500)") == [True] * 7
    assert [url for url in page.requested if not url.startswith("data:")] == [(tmp_path / "report.html").as_uri()]
    assert 3 <= len(re.findall(rb"/Type\s*/Page\b", page.pdf())) <= 9


def test_the_workbook_has_a_sheet_for_each_table_and_its_figures_add_up(checked, tmp_path):
    checked.rename(0, "=1+1").report(tmp_path / "report.xlsx")
    sheets = pd.read_excel(tmp_path / "report.xlsx", sheet_name=None)
    assert list(sheets) == ["Counts", "Kinds", "Findings", "Trends", "Not covered", "Settings"]
    assert sheets["Counts"]["basis"].tolist() == ["checked on 60 judged texts", "the model's count, not checked"]
    for name, column in (("Kinds", "texts"), ("Trends", "matches")):
        assert (
            sheets[name].groupby("aspect", sort=False)[column].sum().tolist() == checked.aspects()["matches"].tolist()
        )
    assert set(sheets["Trends"]["by"]) == {"date"}
    assert not [
        cell
        for sheet in openpyxl.load_workbook(tmp_path / "report.xlsx")
        for row in sheet
        for cell in row
        if cell.data_type == "f"
    ]


def test_the_reports_settings_reproduce_the_analysis(analysis, example, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    analysis.report("report.xlsx")
    settings = pd.read_excel("report.xlsx", "Settings").fillna("").groupby("setting")["value"].agg("\n".join)
    Path("aspects.toml").write_text(settings["aspects.toml"])
    assert (
        run(*(example / "support.csv" if word == "FILE" else word for word in shlex.split(settings["Command"])[1:]))[0]
        == 0
    )
    pd.testing.assert_frame_equal(foto.load("DIR").documents(), analysis.documents())


def test_a_code_book_goes_out_and_comes_back(analysis, tmp_path):
    aspects = [
        foto.Aspect(["refund", "退款"], 'money "back".', exclude="gift card", like="I want it\nback", cutoff=0.6)
    ]
    analysis.focus(aspects).export(tmp_path / "book.toml", "aspects")
    assert foto.read_codebook(tmp_path / "book.toml") == aspects
    (tmp_path / "short.toml").write_text('refund = "refund, money back"\n', encoding="utf-8-sig")
    with pytest.raises(foto.InputError, match="left as it is"):
        analysis.export(tmp_path / "short.toml", "aspects")
    assert foto.read_codebook(tmp_path / "short.toml") == [foto.Aspect(["refund", "money back"])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[a]\nkeyword = 'x'", "Did you mean 'keywords'"),
        ("a = [\n'x'\nb = 2", "line 3"),
        ("", "no aspect"),
        ("a = [1]", "strings"),
    ],
)
def test_a_bad_code_book_is_refused(tmp_path, content, message):
    (tmp_path / "book.toml").write_text(content)
    with pytest.raises(foto.InputError, match=message):
        foto.read_codebook(tmp_path / "book.toml")


def test_the_tutorial_runs_as_written(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text("utf-8")
    for kind, block in re.findall(r"^```(sh|toml|python)\n(.*?)^```", tutorial, re.DOTALL | re.MULTILINE):
        if kind == "toml":
            Path("aspects.toml").write_text(block)
        elif kind == "python":
            exec(block, {})
        else:
            for command in block.splitlines():
                status, _, err = run(*shlex.split(command, comments=True)[1:])
                assert status == 0, err
    assert "checked on" in Path("report.html").read_text("utf-8")
