"""Code books as people keep them, and aspects under parents."""

import numpy as np
import pandas as pd
import pytest
from corpora import themed_texts

import foto
from foto import Aspect, InputError, read_codebook
from foto.aspects.definition import as_aspects
from foto.views.codebook import write_codebook

BOOK = {
    "money": {"keywords": ["refund", "invoice"], "parent": "Orders"},
    "home": ["kettle"],
    "shipping": {"keywords": ["parcel"], "parent": "Orders"},
}


def written(tmp_path, content):
    (path := tmp_path / "book.csv").write_text(content, encoding="utf-8")
    return [(a.name, a.parent, list(a.keywords)) for a in read_codebook(path)]


@pytest.mark.parametrize("ending", ["toml", "csv", "xlsx"])
def test_a_code_book_comes_back_as_it_was_written(tmp_path, ending):
    book = as_aspects(
        [
            Aspect([], "Staff", description="Everyone, at any desk", notes={"Owner": "HR"}),
            Aspect(["rude, or curt", 'a "no"', "-ish"], "=Manner", side="negative", cutoff=0.65, parent="Staff"),
            Aspect(["nurse"], "007", ["x;y"], ["vet"], ["Kind,\nand quick", "+1"], ["A dog"], parent="Staff"),
            Aspect(["退款", "1.10"], like=["Paid back"], sentiments=[("Paid back", "positive")], parent="Money"),
        ]
    )
    write_codebook(book, path := tmp_path / f"book.{ending}")
    assert read_codebook(path) == book


@pytest.mark.parametrize(
    "content",
    [
        "name,parent,keywords\nWait,Care,wait; delay\nNurses,Care,\n",
        'Category;Code;Key words\nCare;Wait;"wait\ndelay"\n;Nurses;\n',
        "Theme,Sub-theme,Keywords\nCare,,\n,Wait,wait\n,Wait,delay\n\n,Nurses,\n",
        "name,parent,Keyword 1,Keyword 2\nWait,Care,wait,delay\nNurses,care ,,\n",
        'Code,Net,Label,Keywords\n101,Care,Wait,"wait, delay"\n102,Care,Nurses,\n',
    ],
)
def test_a_sheet_is_read_in_the_layouts_that_people_use(tmp_path, content):
    wanted = [("Care", "", []), ("Wait", "Care", ["wait", "delay"]), ("Nurses", "Care", ["Nurses"])]
    assert written(tmp_path, content) == wanted


def test_one_name_under_two_parents_makes_two_aspects(tmp_path):
    names = [name for name, *_ in written(tmp_path, "parent,name\nFood,Price\nFood,Food\nDrinks,Price\n")]
    assert names == ["Food", "Food: Price", "Food: Food", "Drinks", "Drinks: Price"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\nx,y\n", "needs a column 'name'"),
        ("name,parent\nA,B\nB,A\nCc,\n", "circle"),
        ("name,cutoff\nWait,high\n", "must be a number"),
        ("name,keywords\nWait,wait\n,delay\n", "has no name"),
        ("name,parent,description\nMoney,,Any of: Fees.\nFees,Price,\n", "no aspect stands under it"),
    ],
)
def test_a_faulty_sheet_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        written(tmp_path, content)


@pytest.fixture(scope="module")
def rated(encoder):
    """Texts on two things each. Money costs one point, and shipping two."""
    (first, one), (second, other) = themed_texts(300, seed=1), themed_texts(300, seed=2)
    order = np.random.default_rng(0).permutation(300)
    texts = [f"{text}. {second[i]}" for text, i in zip(first, order, strict=True)]
    score = 5.0 - ((one == 0) | (other[order] == 0)) - 2 * ((one == 1) | (other[order] == 1))
    return foto.FocusMap(BOOK, encoder=encoder).fit(pd.DataFrame({"text": texts, "score": score})).analysis_


def test_a_parent_counts_a_text_once_and_changes_no_child(rated, tmp_path):
    rated.save(tmp_path / "saved")
    texts, table = (analysis := foto.load(tmp_path / "saved")).documents(), analysis.aspects()
    assert table["aspect"].tolist() == ["Orders", "money", "shipping", "home"]
    assert table["parent"].fillna("").tolist() == ["", "Orders", "Orders", ""]
    assert (texts["match_money"] & texts["match_shipping"]).any()
    assert texts["match_Orders"].equals(texts["match_money"] | texts["match_shipping"])
    assert texts["quote_Orders"].notna().equals(texts["match_Orders"])
    alone = analysis.focus({"money": ["refund", "invoice"]}).documents()
    assert alone["relevance_money"].equals(texts["relevance_money"])
    assert not {"money", "shipping"} & set(analysis.together().query("aspect == 'Orders'")["other"])


def test_a_parents_impact_is_the_sum_of_its_childrens(rated):
    def impacts(analysis):
        return analysis.drivers("score").table().query("side == 'all'").set_index("aspect")["impact"]

    found, flat = (
        impacts(rated),
        impacts(rated.focus({"money": ["refund", "invoice"], "shipping": "parcel", "home": "kettle"})),
    )
    assert found["Orders"] == pytest.approx(found["money"] + found["shipping"])
    assert found["shipping"] == pytest.approx(flat["shipping"])


def test_parents_hold_for_placed_texts_in_every_model(make_model, texts):
    analysis = make_model(BOOK, n_topics=5).fit(texts).analysis_.place(["parcel courier van"], append=True)
    found = analysis.documents()
    assert found["match_Orders"].equals(found["match_money"] | found["match_shipping"])
    assert found["match_Orders"].iloc[-1]


def test_the_texts_that_no_aspect_covers_are_counted_and_listed(rated, run, tmp_path):
    rated.save(folder := tmp_path / "saved")
    left = rated.documents().query("not (match_Orders or match_home)")
    assert rated.uncovered()["row"].tolist() == left["row"].tolist() != []
    assert f"No aspect covers {len(left)} texts" in run("show", folder)[1]
    assert left["text"].iloc[0][:40] in run("show", folder, "--uncovered", "--examples", "300")[1]


def test_a_parent_cannot_be_taught(rated, run, tmp_path):
    rated.save(folder := tmp_path / "saved")
    status, _, error = run("focus", folder, "--like", "Orders=a parcel", "--out", tmp_path / "other")
    assert status == 2
    assert "is a parent" in error
