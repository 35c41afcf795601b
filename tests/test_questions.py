"""Several open questions on one map."""

import numpy as np
import pandas as pd
import pytest
from corpora import themed_texts

import foto

WELL, BETTER = "What went well?", "What could be better?"
BOTH = [WELL, BETTER]


@pytest.fixture(scope="module")
def survey():
    texts, rng = themed_texts(300)[0], np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "id": pd.array([2**60 + i for i in range(150)]),
            WELL: texts[:150],
            "score": rng.integers(1, 6, 150),
            BETTER: texts[:149:-1],
            "shop": rng.choice(["north", "south"], 150),
        }
    )
    table.loc[[3, 4], WELL], table.loc[[4, 5], BETTER] = None, None
    return table


@pytest.fixture(scope="module")
def both(encoder, survey):
    return foto.FocusMap(["refund", "parcel"], text=BOTH, encoder=encoder).fit(survey).analysis_


def test_all_answers_are_mapped_and_each_respondent_comes_back_once(make_model, survey, tmp_path):
    given = survey.set_axis([f"r{i}" for i in range(150)])
    make_model(["refund"], text=BOTH, n_topics=5).fit(given).analysis_.save(tmp_path / "saved")
    analysis = foto.load(tmp_path / "saved")
    answers, documents, codes = analysis.answers(), analysis.documents(), analysis.codes()
    pd.testing.assert_frame_equal(documents[list(given)], given)
    for question in BOTH:
        own = answers[answers["question"] == question]
        assert own["answer"].equals(given[question].rename("answer"))
        assert own["respondent"].tolist() == list(range(150))
        assert documents[f"match_refund [{question}]"].tolist() == own["match_refund"].tolist()
        assert documents[f"row [{question}]"].tolist() == own["row"].tolist()
    either = answers.groupby("respondent")["match_refund"].any().to_numpy()
    assert 0 < either.sum() < 150
    assert documents["match_refund"].tolist() == either.tolist() == (codes["refund"].fillna(0) == 1).tolist()
    assert (codes["refund"].isna().sum(), codes[f"refund [{WELL}]"].isna().sum()) == (1, 2)


def test_the_command_takes_several_questions_from_fit_to_export(run, encoder, survey, tmp_path):
    survey.to_csv(file := tmp_path / "survey.csv", index=False)
    fit, options = tmp_path / "fit", ["--text", WELL, "--text", BETTER, "--aspect", "refund", "--encoder", encoder]
    assert "296 answers from 149 respondents" in run("fit", file, *options, "--out", fit)[1]
    assert run("place", fit, file, "--append", "--out", fit)[0] == 0
    for ending in ("csv", "xlsx", "jsonl", "parquet", "sav"):
        for table, rows in {"documents": 300, "codes": 300, "answers": 600}.items():
            assert run("export", fit, "--table", table, "--out", out := tmp_path / f"{table}.{ending}")[0] == 0
            assert len(foto.read_table(out)) == rows
    assert "column question" in run("plot", fit, "--out", tmp_path / "map.html")[1]


def test_the_question_is_a_column_to_compare_and_choose_by(both):
    assert both.trends("question").table().groupby("group")["texts"].first().to_dict() == dict.fromkeys(BOTH, 148)
    assert set(both.crosstab(["question", "shop"]).table()["by"]) == {"Total", "question", "shop"}
    one = both.codes(where={"question": BETTER})
    assert (len(one), WELL in one) == (150, False)
    assert one["refund"].sum() == both.codes()[f"refund [{BETTER}]"].sum()


def test_saying_the_same_twice_makes_no_figure_surer(both, survey):
    once = both.place(survey.rename(columns={WELL: "text"}).drop(columns=BETTER))
    twice = both.place(survey.assign(**{BETTER: survey[WELL]}))
    assert (len(once.answers()), len(twice.answers())) == (150, 300)
    for weight in (None, "score"):
        first, second = (own.trends("shop", weight=weight).table()[["share", "low", "high"]] for own in (once, twice))
        pd.testing.assert_frame_equal(first, second)
    first, second = (own.drivers("score", best="high") for own in (once, twice))
    assert "148 respondents" in repr(second)
    counts = [own.table().query("side == 'all'").set_index("aspect")["texts"].to_dict() for own in (first, second)]
    assert counts[0] == counts[1]


def test_each_answer_leans_as_its_own_question_does(analysis):
    texts = ["The staff", "Parking", "Communication", "The food", "Appointments"]
    placed = analysis.place(pd.DataFrame(dict.fromkeys(BOTH, texts)), text=BOTH).documents()
    well, better = (
        placed[f"sentiment [{question}]"].map({"positive": 1, "negative": -1}).fillna(0) for question in BOTH
    )
    assert (well >= better).all()
    assert well.sum() > better.sum()


def test_shards_give_the_same_respondents(encoder, survey, tmp_path, monkeypatch):
    monkeypatch.setattr("foto.table.splitting.SHARD_ROWS", 75)
    survey.to_parquet(tmp_path / "survey.parquet")
    for source in (survey, foto.scan_parquet(tmp_path / "survey.parquet")):
        analysis = foto.FocusMap(["refund"], text=BOTH, encoder=encoder, sample_size=100).fit(source).analysis_
        analysis = analysis.place(survey[["id", BETTER]][:7], append=True)
        analysis.export(tmp_path / "out.parquet")
        written = pd.read_parquet(tmp_path / "out.parquet")
        pd.testing.assert_frame_equal(written[list(survey)][:150], survey, check_dtype=False)
        assert written[BETTER][150:].fillna("").tolist() == survey[BETTER][:7].fillna("").tolist()
        assert written["respondent"].tolist() == analysis.documents().index.tolist() == list(range(157))


def test_a_sheet_shows_each_answers_question_and_teaches_that_answer(both):
    sheet, answers = both.coding_sheet(20), both.answers()
    assert sheet["question asked"].tolist() == answers["question"][sheet["row"]].tolist()
    taught = both.teach(sheet.assign(refund=["yes", "no"] * 10)).answers()
    assert taught["match_refund"][sheet["row"]].tolist() == [True, False] * 10


def test_columns_called_question_or_respondent_stay_the_users(both, survey):
    given = survey.assign(question="q", answer="a", respondent="r", row=7)
    placed = both.place(given)
    assert set(placed.answers()["open_question"]) == set(BOTH)
    assert placed.documents().loc[0, ["question", "answer", "input_respondent", "row"]].tolist() == ["q", "a", "r", 7]


def test_what_cannot_be_told_for_each_answer_is_refused(both, analysis, survey):
    with pytest.raises(foto.InputError, match="several questions to an analysis of one"):
        analysis.place(survey, text=BOTH, append=True)
    with pytest.raises(foto.InputError, match="which of a respondent's answers"):
        both.teach(column="shop")
    with pytest.raises(foto.InputError, match="weight of row 9 "):
        both.place(survey.assign(w=np.where(survey.index == 9, -1, 1))).aspects(weight="w")
