import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import foto
from foto.findings import survey


@pytest.fixture(scope="module")
def truth(analysis):
    """A user for whom store credit is no refund."""
    documents = analysis.documents()
    return documents["match_refund"] & ~documents["text"].str.contains("credit|voucher", case=False)


def filled(sheet, truth, words=("no", "yes")):
    return sheet.assign(relevant=[words[int(truth[row])] for row in sheet["row"]])


def test_a_sheet_hides_the_verdict_and_reaches_below_the_cutoff(analysis):
    sheet = analysis.audit_sheet("refund", 60)
    matches = analysis.documents()["match_refund"][sheet["row"]].to_numpy()
    assert list(sheet) == ["row", "text", "relevant", "aspect", "sheet"]
    assert (sheet["row"].nunique(), set(sheet["relevant"]), sheet["sheet"].nunique()) == (60, {""}, 1)
    assert 15 <= matches.sum() <= 45
    assert (matches[1:] != matches[:-1]).sum() > 15


def test_the_command_estimates_from_a_sheet_however_it_was_saved(run, example, analysis, truth, tmp_path):
    folder = shutil.copytree(example / "analysis", tmp_path / "analysis")
    audit = ["audit", folder, "--aspect", "refund"]
    assert run(*audit, "--sample", 100, "--out", tmp_path / "sheet.csv")[0] == 0
    sheet = pd.read_csv(tmp_path / "sheet.csv")
    filled(sheet, truth).to_csv(tmp_path / "sheet.csv", index=False)
    filled(sheet, truth, (" N", "Y")).sort_values("text").to_csv(
        tmp_path / "a.csv", sep=";", encoding="cp1252", errors="replace"
    )
    filled(sheet, truth, (False, True)).to_excel(tmp_path / "b.xlsx", index=False)
    filled(sheet, truth, (0, 1))[["relevant", "row"]][::-1].to_csv(
        tmp_path / "c.txt", sep="\t", encoding="utf-16", index=False
    )
    first, *others = (
        json.loads(run(*audit, "--judged", tmp_path / name, "--json")[1])
        for name in ("sheet.csv", "a.csv", "b.xlsx", "c.txt")
    )
    assert others == [first] * 3
    for name, true in {
        "count": truth.sum(),
        "precision": truth.sum() / analysis.aspects()["matches"][0],
        "recall": 1,
    }.items():
        assert first[name]["low"] <= true <= first[name]["high"]
    assert "Checked on 100 judged texts" in run("show", folder)[1]
    assert "left as it is" in run(*audit, "--out", tmp_path / "sheet.csv")[2]


def test_blank_and_deleted_rows_are_reported(analysis, truth):
    sheet = filled(analysis.audit_sheet("refund", 50, seed=3), truth)
    sheet.loc[:4, "relevant"] = None
    audit = analysis.audit("refund", sheet[:-2]).audits()["refund"]
    assert (audit["judged"], audit["blank_rows"]) == (43, sorted([*sheet["row"][:5], *sheet["row"][-2:]]))


def test_a_sheet_that_does_not_belong_or_cannot_be_read_is_refused(analysis, truth):
    sheet = filled(analysis.audit_sheet("refund", 50), truth)
    other = analysis.focus([foto.Aspect(["refund"], cutoff=0.8)])
    for judge, aspect, given, message in [
        (analysis, "password", sheet, "for the aspect 'refund'"),
        (analysis, "password", sheet[["row", "text", "relevant"]], "not drawn for 'password'"),
        (other, "refund", sheet, "not drawn for 'refund' of this analysis"),
        (analysis, "refund", sheet.assign(text=sorted(sheet["text"])), "sorted without the rest"),
        (analysis, "refund", sheet.replace("yes", "maybe"), "'maybe'"),
        (analysis, "refund", sheet.assign(relevant=""), "Only 0 of the 50"),
        (analysis, "refund", pd.concat([sheet, sheet.assign(relevant="yes")]), "twice"),
    ]:
        with pytest.raises(foto.InputError, match=message):
            judge.audit(aspect, given)


def test_judging_every_text_gives_the_exact_count(analysis, truth):
    count = analysis.audit("refund", filled(analysis.audit_sheet("refund", 5000), truth)).audits()["refund"]["count"]
    assert set(count.values()) == {truth.sum()}


@pytest.mark.parametrize(("above", "slope"), [(0.95, 3), (0.5, 1), (0.1, 0)], ids=["good", "poor", "useless"])
def test_intervals_cover_the_truth_whatever_the_ranking_is_worth(above, slope):
    relevant = np.random.default_rng(0).random(4000) < above * np.minimum(1, 150 / np.arange(1, 4001)) ** slope
    covered = []
    for seed in range(30):
        plan = survey.design(4000, 150, 150, seed)
        count = survey.interval(sum(survey.relevant_counts(plan, relevant[plan.drawn].astype(float))))
        covered.append(count["low"] <= relevant.sum() <= count["high"])
    assert np.mean(covered) >= 0.9


def test_one_mark_changes_only_its_surroundings(analysis):
    documents, keywords = analysis.documents(), ["refund", "money back"]
    for field, row in (
        ("unlike", documents["relevance_refund"].idxmax()),
        ("like", analysis.search("app crashes", 1).index[0]),
    ):
        marked = analysis.focus([foto.Aspect(keywords, **{field: documents["text"][row]})]).documents()
        changed = marked["match_refund"] != documents["match_refund"]
        assert changed[row]
        assert changed[documents["topic"] != documents["topic"][row]].sum() <= 0.05 * documents["match_refund"].sum()


def test_judgements_improve_the_aspect_and_are_never_used_to_score_it(analysis):
    documents = analysis.documents()
    truth = documents["match_refund"] | documents["topic"].eq(analysis.search("charged twice", 1)["topic"].iloc[0])
    sheet = filled(analysis.audit_sheet("refund", 80), truth)
    taught, unseen = analysis.learn("refund", sheet), ~truth.index.isin(sheet["row"])
    before, after = (f1_score(truth[unseen], a.documents()["match_refund"][unseen]) for a in (analysis, taught))
    assert after > before + 0.02
    assert set(taught.audits()["refund"]) == {"count", "judged", "blank"}
    assert not taught.audit_sheet("refund", 1000)["row"].isin(sheet["row"]).any()
    with pytest.raises(foto.InputError, match="not drawn"):
        taught.audit("refund", sheet)


def test_an_audit_outlives_another_aspect_but_not_other_texts(analysis, truth):
    checked = analysis.audit("refund", filled(analysis.audit_sheet("refund", 30), truth))
    assert checked.focus({"refund": ["refund", "money back"], "parcel": "parcel"}).audits() == checked.audits()
    assert not checked.focus({"refund": ["return"]}).audits()
    assert not checked.place(["a refund"], append=True).audits()
