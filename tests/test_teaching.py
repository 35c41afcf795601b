"""Teaching and checking all aspects from one sheet, on the bundled example."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import foto

pytestmark = pytest.mark.xdist_group("teaching")


@pytest.fixture(scope="module")
def documents(analysis):
    return analysis.documents()


@pytest.fixture(scope="module")
def truth(analysis, documents):
    """A user for whom a double charge is a refund too."""
    twice = documents["topic"].eq(analysis.search("charged twice", 1)["topic"].iloc[0]).fillna(False)
    return pd.DataFrame(
        {"refund": documents["match_refund"] | twice, "password": documents["match_password"]}, dtype=bool
    )


def coded(sheet, truth):
    return sheet.assign(**{name: np.where(truth[name][sheet["row"]], "yes", "no") for name in truth})


def f1(analysis, truth, rows):
    documents = analysis.documents().drop(index=rows)
    return [f1_score(truth[name].drop(index=rows), documents[f"match_{name}"]) for name in truth]


def test_the_command_draws_a_sheet_and_learns_from_it(run, example, analysis, documents, truth, tmp_path):
    folder, path = example / "analysis", tmp_path / "sheet.csv"
    assert run("teach", folder, "--draw", path)[0] == 0
    sheet = pd.read_csv(path)
    assert (list(sheet), sheet["text"].nunique()) == (["row", "text", "refund", "password", "sheet"], 100)
    doubt = (documents["relevance_refund"] - 0.5).abs()
    assert doubt[sheet["row"]].mean() < doubt.mean() - 0.05

    coded(sheet, truth).sort_values("text").to_csv(path, sep=";", index=False)
    assert "left as it is" in run("teach", folder, "--draw", path)[2]
    status, shown, _ = run("teach", folder, path, "--out", tmp_path / "taught", "--draw", tmp_path / "next.xlsx")
    assert (status, "from 100 coded texts" in shown) == (0, True)
    taught = foto.load(tmp_path / "taught")
    (refund, password), before = f1(taught, truth, sheet["row"]), f1(analysis, truth, sheet["row"])
    assert (refund > before[0], password > 0.9) == (True, True)
    assert taught.documents()["match_refund"][sheet["row"]].equals(truth["refund"][sheet["row"]])
    assert not pd.read_excel(tmp_path / "next.xlsx")["row"].isin(sheet["row"]).any()


def test_marks_in_any_order_give_one_result(analysis, truth):
    sheet = coded(analysis.coding_sheet(30), truth)
    at_once = analysis.teach(sheet).documents()
    in_turn = analysis.teach(sheet[:14:-1]).teach(sheet[14::-1]).documents()
    pd.testing.assert_frame_equal(
        in_turn.filter(regex="^(relevance|match)_"), at_once.filter(regex="^(relevance|match)_")
    )


def test_a_mark_that_agrees_with_the_model_hardly_moves_the_count(analysis):
    asked = analysis.focus({"damage": ["damaged", "broken"]})
    ranked = asked.documents().sort_values("relevance_damage", ascending=False)
    count = ranked["match_damage"].sum()
    for place in (0, count // 2, count - 1, count + 10, 500):
        mark = pd.DataFrame({"row": [ranked["row"].iloc[place]], "damage": [ranked["match_damage"].iloc[place]]})
        assert asked.teach(mark).aspects()["matches"][0] == pytest.approx(count, rel=0.05)


def test_marking_only_the_errors_mends_them_and_leaves_the_rest(analysis, documents):
    """For this user a parcel's damage is a refund too, and a refund that is late is not."""
    texts, matches = documents["text"], documents["match_refund"]
    missed = texts[texts.str.contains("damaged|broken|crushed|cracked") & ~matches].drop_duplicates()[:20]
    false = texts[texts.str.contains("still|waiting|yet|days|week") & matches].drop_duplicates()[:20]
    assert min(len(missed), len(false)) >= 12
    unrelated = texts.str.contains("password|log ?in|crash|battery|tracking") & ~matches
    for like, unlike in ((missed, []), ([], false), (missed, false)):
        marked = foto.Aspect(["refund", "money back"], "refund", like=list(like), unlike=list(unlike))
        now = analysis.focus([marked]).documents()["match_refund"]
        assert now[unrelated & ~texts.isin(like)].mean() < 0.02
        assert now[matches & ~texts.isin(unlike)].mean() > 0.75


def test_random_rows_widen_an_aspect_whose_keywords_found_only_half_of_it(analysis):
    both = analysis.focus({"parcel": ["parcel", "delivery"], "wanted": ["refund", "money back"]}).documents()
    truth = pd.DataFrame({"refund": both["match_parcel"] | both["match_wanted"]})
    sheet = coded(pd.DataFrame({"row": both.dropna(subset="x")["row"].sample(100, random_state=0)}), truth)
    count = analysis.teach(sheet).aspects()["matches"][0]
    assert analysis.aspects()["matches"][0] < truth["refund"].sum() / 2
    assert count == pytest.approx(truth["refund"].sum(), rel=0.25)


def test_one_more_synonym_moves_a_count_little(analysis):
    words = {
        "a": ["refund", "money back"],
        "b": ["refund", "money back", "reimbursement"],
        "c": ["parcel"],
        "d": ["parcel", "package"],
    }
    a, b, c, d = analysis.focus(words).aspects()["matches"]
    assert (b, d) == pytest.approx((a, c), rel=0.2)


def test_rows_that_hold_no_case_of_a_code_do_not_wipe_it_out(analysis, documents):
    rows = documents[~documents["match_password"]].dropna(subset="x").sample(100, random_state=0)["row"]
    taught = analysis.teach(pd.DataFrame({"row": rows, "password": 0}))
    assert taught.aspects()["matches"].tolist() == pytest.approx(analysis.aspects()["matches"].tolist(), rel=0.15)


def test_a_sentiment_means_yes_and_is_kept(analysis, documents):
    row = documents["relevance_refund"][documents["x"].notna()].idxmin()
    taught = analysis.teach(pd.DataFrame({"Row": [row], " Refund": ["Mixed"], "password": [None]}))
    for later in (taught, taught.focus([a.definition for a in taught._result.aspects][:1])):
        assert later.documents().loc[row, ["match_refund", "sentiment_refund"]].tolist() == [True, "mixed"]
    assert taught.documents()["relevance_password"].equals(documents["relevance_password"])


def test_a_column_of_earlier_codes_teaches_only_the_codes_that_it_uses(truth, run, tmp_path):
    table = foto.load_example()[:400]
    table["codes"] = np.where(table.index >= 150, "", np.where(truth["refund"][:400], "Other; REFUND", "other"))
    before = foto.FocusMap({"refund": ["refund"], "password": ["password"]}).fit(table).analysis_
    before.save(tmp_path / "before")
    status, _, notes = run("teach", tmp_path / "before", "--column", "codes", "--out", tmp_path / "after")
    assert (status, "not taught: 'password'" in notes) == (0, True)
    after = foto.load(tmp_path / "after")
    assert f1(after, truth[:400], range(150))[0] > f1(before, truth[:400], range(150))[0]
    assert after.documents()["match_password"].equals(before.documents()["match_password"])


def test_rows_coded_at_random_check_all_aspects_at_once(run, example, analysis, truth, tmp_path):
    folder, path = shutil.copytree(example / "analysis", tmp_path / "analysis"), tmp_path / "sheet.xlsx"
    assert run("audit", folder, "--out", path)[0] == 0
    coded(pd.read_excel(path), truth).to_excel(path, index=False)
    figures = json.loads(run("audit", folder, "--judged", path, "--json")[1])
    taught = analysis.teach(path).audits()
    for name in truth:
        assert figures[name]["count"]["low"] <= truth[name].sum() <= figures[name]["count"]["high"]
        assert (taught[name]["count"], "precision" in taught[name]) == (figures[name]["count"], False)
    with pytest.raises(foto.InputError, match="drawn at random"):
        analysis.audit(None, coded(analysis.coding_sheet(30), truth))


def test_a_report_leaves_out_the_coded_texts(analysis, truth, tmp_path):
    sheet = coded(analysis.coding_sheet(60), truth)
    analysis.teach(sheet).report(tmp_path / "report.xlsx")
    settings = " ".join(pd.read_excel(tmp_path / "report.xlsx", "Settings")["value"].dropna())
    assert "taught with 60 texts" in settings
    assert not any(text in settings for text in sheet["text"] if len(text) > 20)


def test_a_sheet_that_cannot_be_right_is_refused(analysis, truth):
    sheet = coded(analysis.coding_sheet(20), truth)
    for given, message in [
        (sheet.drop(columns="row"), "needs the column 'row'"),
        (sheet.rename(columns={"refund": "a", "password": "b"}), "'refund', 'password'"),
        (sheet.assign(refund="perhaps"), "'perhaps' under 'refund'"),
        (sheet.assign(row=sheet["row"] + 5000), "run from 0 to"),
        (sheet.assign(text=sorted(sheet["text"])), "sorted without the rest"),
        (sheet.assign(refund="", password=None), "No row of the sheet is coded"),
    ]:
        with pytest.raises(foto.InputError, match=message):
            analysis.teach(given)


def test_blanks_that_may_mean_no_are_refused_and_others_are_reported(analysis, truth):
    sheet = coded(analysis.audit_sheet(), truth)
    for use in (analysis.teach, lambda given: analysis.audit(None, given)):
        with pytest.raises(foto.InputError, match="never says no"):
            use(sheet.replace("no", ""))
    sheet.loc[sheet.index[:7], "refund"] = ""
    assert [own["blank"] for own in analysis.audit(None, sheet).audits().values()] == [7, 0]


def test_a_corrected_random_sheet_teaches_again_and_a_doubtful_one_checks_nothing(analysis, truth):
    sheet = coded(analysis.audit_sheet(n=40), truth)
    row = sheet["row"][sheet["refund"] == "no"].iloc[0]
    corrected = analysis.teach(sheet).teach(sheet.assign(refund=sheet["refund"].mask(sheet["row"] == row, "yes")))
    assert corrected.documents()["match_refund"][row]
    with pytest.raises(foto.InputError, match="drawn at random"):
        analysis.teach(coded(analysis.coding_sheet(30), truth), random=True)


def test_a_code_book_is_not_cut_to_some_rows(analysis, tmp_path):
    with pytest.raises(foto.InputError, match="Leave out --where"):
        analysis.export(tmp_path / "book.toml", "aspects", where="channel=email")


def test_a_mark_moves_its_text_and_leaves_the_topics_and_taking_it_back_restores_the_map(analysis, documents):
    book = {"refund": ["refund", "money back"], "password": ["password"]}
    row = documents.index[documents["match_refund"]][0]
    marked = analysis.focus([foto.Aspect(book["refund"], unlike=[documents["text"][row]]), foto.Aspect("password")])
    after, topics = marked.documents(), marked.topics().set_index("topic")
    assert topics["name"].tolist() == analysis.topics()["name"].tolist()
    assert topics["kind_of"][after["topic"][row]] != "refund"
    same = (after[["match_refund", "match_password"]] == documents[["match_refund", "match_password"]]).all(axis=1)
    pd.testing.assert_frame_equal(after[["x", "y", "topic"]][same], documents[["x", "y", "topic"]][same])
    pd.testing.assert_frame_equal(marked.focus(book).documents(), documents)
