"""The report, the code book, and the tutorial that leads to them."""

import re
import shlex
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from surveys import NEGATIVE, POSITIVE, months, survey

import foto

HOSTILE = "</pre><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def checked(analysis):
    sheet = analysis.audit_sheet("refund", 60)
    return analysis.audit("refund", sheet.assign(relevant=analysis.documents()["match_refund"][sheet["row"]].tolist()))


@pytest.fixture(scope="module")
def rated():
    """Seven aspects with complaints that cost ever more, and two shops, of which one opens in July."""
    rng, month = np.random.default_rng(0), np.arange(2400) // 200
    shop, matches = np.where((month >= 6) & (rng.random(2400) < 0.5), "York", "Leeds"), rng.random((2400, 7)) < 0.15
    matches[:, 6] |= (month == 8) & (rng.random(2400) < 0.4)
    matches[:, 5] |= (shop == "York") & (rng.random(2400) < 0.4)
    sentiments = rng.choice([NEGATIVE, POSITIVE], (2400, 7), p=[0.7, 0.3])
    stars = 8 + (matches * np.where(sentiments == NEGATIVE, -np.arange(7) / 2, 0.5)).sum(axis=1) + rng.normal(size=2400)
    born = np.datetime64("2019-01-01") + rng.integers(1000, size=2400)
    columns = {"DateOfBirth": born, "joined": born, "sent": months(month), "shop": shop, "stars": stars}
    return survey(matches, sentiments, np.arange(2400) % 20 == 0, w=rng.uniform(0.5, 2, 2400), **columns)


def test_the_first_page_says_what_to_fix_in_the_figures_of_the_exports(rated, visit, tmp_path):
    rated.report(tmp_path / "report.html", score="stars", weight="w")
    page = visit(tmp_path / "report.html", ready="h1")
    rows = page.locator("#fix-first tr").all_inner_texts()[1:]
    complaints = rated.drivers("stars", weight="w").table().query("side == 'negative'")
    assert len(rows) == 5
    for text, row in zip(rows, complaints.to_dict("records"), strict=False):
        assert text.split()[1] == row["aspect"]
        assert f"{row['texts']} {row['share']:.1%} of 2,280 {row['impact']:+.2f}" in " ".join(text.split())
        assert text.count("answer ") == 2
    assert "Surge: Sep 2025" in "".join(rows)
    assert "No clear change, like with like" in "".join(rows)
    assert rated.trends("sent", side="negative", weight="w").findings()[0] in page.inner_text("#changes")
    everything = page.inner_text("body")
    assert "15 January 2025 to 15 December 2025" in everything
    assert "the mix of 'shop'" in everything
    assert not re.search("York|Leeds|Birth|joined", everything)
    assert 3 <= len(re.findall(rb"/Type\s*/Page\b", page.pdf())) <= 7


def test_a_report_on_one_month_counts_that_month_and_sets_it_against_the_earlier_ones(rated, tmp_path):
    rated.report(tmp_path / "report.xlsx", period="2025-09", by="shop")
    sheets = pd.read_excel(tmp_path / "report.xlsx", sheet_name=None)
    first = sheets["Fix first"].iloc[0]
    assert first[["aspect", "base", "trend"]].tolist() == ["g", 190, "Higher since Sep 2025"]
    assert first["before"].endswith("of 190 in Aug 2025")
    assert first["texts"] == rated.aspects(where="sent=2025-09")["negative"][6]
    assert sheets["Trends"].query("by == 'sent'")["group"].max() == "2025-09-01"
    assert "Cross-table" in sheets


@pytest.mark.parametrize("column", ["date_of_birth", "Geburtsdatum", "Q7"])
def test_a_date_of_birth_is_never_charted_unasked(column, tmp_path):
    days = np.arange(300) * (50 if column == "Q7" else 3)
    analysis = survey(np.arange(300) % 3 == 0, **{column: np.datetime64("1960-01-01") + days})
    assert column not in analysis.report(tmp_path / "report.xlsx")
    assert column in analysis.report(tmp_path / "report.xlsx", by=column)


def test_a_date_of_birth_before_the_date_is_passed_over(tmp_path):
    days = np.datetime64("2024-01-01") + np.arange(300)
    analysis = survey(np.arange(300) % 3 == 0, date_of_birth=days[::-1] - 7000, date=days)
    assert "of date." in analysis.report(tmp_path / "report.xlsx")
    assert set(pd.read_excel(tmp_path / "report.xlsx", "Trends")["by"]) == {"date"}


def test_the_page_keeps_text_as_text_and_needs_nothing_else(checked, visit, tmp_path):
    largest = checked.topics().query("kind_of.isna()", engine="python").sort_values("size").iloc[-1]
    checked.rename(largest["topic"], HOSTILE).report(tmp_path / "report.html", by="channel", title=HOSTILE)
    page = visit(tmp_path / "report.html", ready="h1")
    assert f"about {checked.audits()['refund']['count']['estimate']:,.0f} texts" in page.inner_text("#aspects")
    assert "the model's count" in page.inner_text("#aspects")
    assert HOSTILE in page.inner_text("#uncovered")
    assert all(page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth > 500)"))
    assert [url for url in page.requested if not url.startswith("data:")] == [(tmp_path / "report.html").as_uri()]


def test_the_workbook_has_a_sheet_for_each_table_and_its_figures_add_up(checked, tmp_path):
    checked.rename(0, "=1+1").report(tmp_path / "report.xlsx")
    sheets = pd.read_excel(tmp_path / "report.xlsx", sheet_name=None)
    assert next(iter(sheets)) == "Fix first"
    assert {"Counts", "Topics", "Findings", "Trends", "Not covered", "Settings"} <= set(sheets)
    assert sheets["Counts"]["basis"][0] == "checked on 60 judged texts"
    for table, column in ((sheets["Topics"], "texts"), (sheets["Trends"].query("side == 'all'"), "matches")):
        assert table.groupby("aspect", sort=False)[column].sum().tolist() == checked.aspects()["matches"].tolist()
    kinds = sheets["Topics"].merge(checked.topics(), on="topic").dropna(subset="kind_of")
    assert (kinds["aspect"] == kinds["kind_of"]).all()
    assert set(sheets["Trends"]["by"]) == {"date"}
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]


@pytest.mark.parametrize("make_model", ["FocusMap"], indirect=True)
def test_the_map_and_the_report_agree_under_blanks_and_weights(model, texts, visit, tmp_path):
    table = pd.DataFrame({"text": [*texts, *[""] * 77], "w": np.arange(377) % 7 + 0.5, "team": np.arange(377) % 3})
    analysis = model.analysis_.place(table)
    analysis.report(tmp_path / "report.xlsx", weight="w")
    analysis.plot(tmp_path / "map.html", weight="w", max_texts=200)
    count, share = pd.read_excel(tmp_path / "report.xlsx", "Counts").loc[0, ["count", "share"]]
    page = visit(tmp_path / "map.html")
    (bar := page.locator(".summary", has_text="money").first).click()
    assert f"{count:.0f} of 300 texts ({share:.1%})" in page.get_by_role("status").first.inner_text()
    assert bar.locator(".share").inner_text() == f"{share:.1%}"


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
    assert pd.read_excel("report.xlsx", "Fix first")["aspect"][0] == "Delivery"
