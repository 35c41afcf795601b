"""Faults that users of other topic-modelling tools have reported. Each test runs for every model."""

import copy
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from corpora import THEMES, assert_same_answers, map_width, positions, themed_texts
from matplotlib.text import Text
from sklearn.metrics import adjusted_rand_score

import foto

ODD_TEXTS = [
    "PayPal refunds take ages",
    "my gift card is empty",
    "my card was a gift",
    "a lovely gift. Card enclosed",
    "the C++ library will not link",
    "the C library is fine",
    "what a day #fail",
    "the upload may fail",
    "2FA codes never come",
    "one solitary xylophone",
    "the chargeback is pending",
    "tell us about IT",
    "is it ready",
]
ODD_ASPECTS = {
    "paypal": ["paypal"],
    "Refund": ["Refund"],
    "card": ["card"],
    "gift card": ["gift card"],
    "C++": ["C++"],
    "#fail": ["#fail"],
    "2FA": ["2FA"],
    "once": ["xylophone"],
    "stop": ["about"],
    "IT": ["IT"],
    "misspelt": ["pending", "chargebak"],
}


@pytest.fixture(scope="module")
def odd(make_model, texts):
    return make_model(ODD_ASPECTS, n_topics=5).fit(ODD_TEXTS + texts).analysis_


def holders(analysis, aspect):
    """The odd texts that match for holding a keyword."""
    documents = analysis.documents()[: len(ODD_TEXTS)]
    return set(documents["text"][documents[f"why_{aspect}"].str.startswith("holds", na=False)])


def test_too_few_texts_get_a_message_with_the_minimum(make_model, texts):
    with pytest.raises(foto.InputError, match="minimum is 5"):
        make_model(["refund", "parcel", "kettle"]).fit(texts[:4])
    with pytest.raises(foto.InputError, match="minimum of 30"):
        make_model(n_topics=30).fit(texts[:20])


@pytest.mark.parametrize("n_topics", ["auto", 5])
def test_copies_of_one_text_make_one_topic(make_model, n_topics, tmp_path):
    model = make_model(["refund"], n_topics=n_topics).fit(["my refund is late"] * 60)
    assert model.analysis_.topics()["size"].tolist() == [60]
    assert np.isfinite(model.embedding_).all()
    assert model.analysis_.aspects()["matches"][0] == 60
    model.analysis_.plot(tmp_path / "map.png")
    assert (tmp_path / "map.png").stat().st_size > 10_000
    assert "60 texts" in model.analysis_.plot(tmp_path / "map.html")


def test_copies_among_others_share_everything_and_spoil_nothing(make_model, texts):
    model = make_model(["refund"], n_topics=5).fit([*texts, *["refund the bank fee"] * 200])
    documents = model.analysis_.documents()
    assert len(documents[300:][["x", "y", "topic", "relevance_refund", "match_refund"]].drop_duplicates()) == 1
    assert model.analysis_.topics()["size"].sum() == 500
    assert model.analysis_.aspects()["matches"][0] >= 200 + sum("refund" in text for text in texts)
    assert adjusted_rand_score(themed_texts(300)[1], documents["topic"][:300]) > 0.9


def test_missing_and_odd_values_keep_their_rows(make_model, texts):
    documents = make_model(["42"], n_topics=5).fit([np.nan, None, 42, "", *texts]).analysis_.documents()
    assert documents["row"].tolist() == list(range(304))
    assert documents["note"].notna().tolist() == [True, True, False, True] + [False] * 300
    assert documents.loc[[0, 1, 3], ["x", "y", "topic"]].isna().all(axis=None)
    assert documents["match_42"][2]


def test_texts_without_words_keep_their_rows_and_dates(make_model, texts):
    table = pd.DataFrame({"text": ["the and", "!!!", "😡", *texts]})
    table["date"] = pd.date_range("2025-01-01", periods=len(table))
    model = make_model(n_topics=6).fit(table)
    documents = model.analysis_.documents()
    pd.testing.assert_frame_equal(documents[["text", "date"]], table)
    assert documents["x"][:3].notna().tolist() == [by_meaning := isinstance(model, foto.FocusMap), False, by_meaning]
    assert (documents["x"].isna() == documents["note"].notna()).all()
    assert model.analysis_.topics()["name"].str.strip().all()


def test_examples_are_distinct_and_the_topics_own(make_model, texts):
    three = ["garden flower shovel", "garden compost shovel", "garden flower compost"]
    others = [text for row, text in enumerate(texts) if row % 5 != 4]
    analysis = make_model(n_topics=5).fit([*three * 20, *others]).analysis_
    documents = analysis.documents()
    examples = analysis.topics().set_index("topic")["examples"][documents["topic"][0]]
    assert len(set(examples)) == len(examples) >= 3
    assert set(examples) <= set(documents["text"][documents["topic"] == documents["topic"][0]])


def test_a_series_gives_the_lists_result_and_keeps_its_index(model, texts):
    series = pd.Series(texts, index=np.arange(len(texts))[::-1] * 7 + 3)
    documents = copy.deepcopy(model).fit(series).analysis_.documents()
    assert documents.index.equals(series.index)
    assert_same_answers(documents, model.analysis_.documents(), map_width(model))


def test_an_unseen_keyword_is_reported_with_the_nearest_spelling(odd, run, tmp_path):
    assert odd.aspects().set_index("aspect")["not_found"]["misspelt"] == ["chargebak"]
    odd.save(tmp_path / "odd")
    assert "chargebak (did you mean chargeback?)" in run("show", tmp_path / "odd")[1]
    assert holders(odd, "misspelt") == {"the chargeback is pending"}


def test_an_absent_aspect_has_no_matches_and_harms_no_other(model, texts, run, tmp_path):
    aspects = {**model.aspects, "volcano": ["volcano"]}
    analysis = copy.deepcopy(model).set_params(aspects=aspects).fit(texts).analysis_
    assert analysis.aspects()["matches"].tolist()[-1] == 0
    assert_same_answers(model.analysis_.documents(), analysis.documents(), map_width(model))
    analysis.save(tmp_path / "analysis")
    assert "volcano: no text matches" in run("show", tmp_path / "analysis")[1]


def test_case_and_inflection_do_not_hide_a_keyword(odd):
    assert holders(odd, "paypal") == holders(odd, "Refund") == {"PayPal refunds take ages"}


def test_a_phrase_is_matched_as_a_unit(odd):
    assert holders(odd, "gift card") == {"my gift card is empty"}
    assert holders(odd, "card") == set(ODD_TEXTS[1:4])
    assert len(np.unique(positions(odd.aspects()[2:4]), axis=0)) == 2


@pytest.mark.parametrize(
    ("aspect", "row"), [("C++", 4), ("#fail", 6), ("2FA", 8), ("once", 9), ("stop", 11), ("IT", 11)]
)
def test_an_unusual_keyword_is_kept_and_matched(odd, aspect, row):
    assert holders(odd, aspect) == {ODD_TEXTS[row]}
    assert np.isfinite(positions(odd.aspects().set_index("aspect").loc[[aspect]])).all()


def test_the_callers_objects_are_not_written_to(model, texts):
    frame = pd.DataFrame({"text": texts, "x": range(len(texts)), 3: None})
    estimator, frame_before, aspects_before = copy.deepcopy(model), frame.copy(), copy.deepcopy(model.aspects)
    analysis = estimator.fit(frame).analysis_
    pd.testing.assert_frame_equal(frame, frame_before)
    assert estimator.aspects == aspects_before
    frame.loc[0, "text"] = "changed afterwards"
    assert analysis.documents()["text"][0] == texts[0]
    assert_same_answers(analysis.documents(), model.analysis_.documents(), map_width(model))


def test_the_order_of_aspects_changes_nothing(make_model, texts):
    marks = ["alpha"] * 10 + ["bravo"] * 20 + ["charlie"] * 30 + [""] * 240
    marked = [f"{text} {mark}" for text, mark in zip(texts, marks, strict=True)]
    first, second = (
        make_model(order, n_topics=5).fit(marked)
        for order in (["alpha", "bravo", "charlie"], ["charlie", "alpha", "bravo"])
    )
    for name in ("alpha", "bravo", "charlie"):
        assert second.analysis_.documents()[f"match_{name}"].tolist() == [mark == name for mark in marks]
    assert_same_answers(first.analysis_.documents(), second.analysis_.documents(), map_width(first))


def test_an_aspect_may_match_all_or_nearly_all_texts(make_model, texts):
    marked = [f"{text} shop" + " order" * (row >= 3) for row, text in enumerate(texts[:100])]
    model = make_model(["shop", "order"], n_topics=5).fit(marked)
    assert model.analysis_.documents()["match_shop"].all()
    assert model.analysis_.documents()["match_order"][3:].all()
    assert model.analysis_.evaluate(themed_texts(100)[1], k=5)["knn"] > 0.9


def test_texts_land_alike_together_singly_and_in_the_fit(model, texts):
    together = model.analysis_.place(texts[:50]).documents()
    singly = pd.concat([model.analysis_.place([text]).documents() for text in texts[:50]])
    assert_same_answers(together, singly, map_width(model))
    assert_same_answers(together, model.analysis_.documents()[:50], map_width(model))


def test_a_topic_has_one_id_everywhere(make_model, texts):
    unequal = [text for row, text in enumerate(texts) if row // 5 < 12 * (row % 5 + 1)]
    model = make_model(n_topics=5).fit(unequal)
    topics, documents = model.analysis_.topics().set_index("topic"), model.analysis_.documents()
    assert documents["topic"].value_counts().to_dict() == topics["size"].to_dict()
    assert documents["topic"].tolist() == model.labels_.tolist()
    assert documents["topic_name"].tolist() == topics["name"][documents["topic"]].tolist()
    drawn = [re.split(r",\s", text.get_text())[0] for text in model.analysis_.plot().findobj(Text)]
    for topic, row in topics.iterrows():
        assert f"{topic} {row['name'].split(', ')[0]}" in drawn
        assert set(row["examples"]) <= set(documents["text"][documents["topic"] == topic])


@pytest.mark.parametrize(
    ("make_model", "n_topics"),
    [("FocusMap", 1), ("FocusMap", 2), ("FocusMap", 4), ("FoTo", 1), ("WTM", 2), ("PLSV", 4)],
    indirect=["make_model"],
)
def test_few_topics_render(make_model, texts, n_topics):
    analysis = make_model(["refund"], n_topics=n_topics).fit(texts).analysis_
    assert len(analysis.topics()) == n_topics
    assert "refund" in [text.get_text() for text in analysis.plot().findobj(Text)]


@pytest.mark.parametrize("n_topics", [5, "auto"])
def test_five_themes_give_five_distinct_topics(make_model, n_topics):
    texts, themes = themed_texts(1000)
    model = make_model(n_topics=n_topics).fit(texts)
    assert adjusted_rand_score(themes, model.labels_) > 0.98
    found = [set(" ".join(words[:5]).split()) for words in model.analysis_.topics()["words"]]
    assert [sum(words <= set(theme.split()) for words in found) for theme in THEMES] == [1] * 5


def test_another_process_fits_the_same_and_places_the_same(model, texts, tmp_path):
    new, name = themed_texts(20, seed=5)[0], model.analysis_._result.model
    for file, content in (("texts.csv", texts), ("new.csv", new)):
        pd.DataFrame({"text": content}).to_csv(tmp_path / file, index=False)
    model.analysis_.save(tmp_path / "saved")
    options = ["--encoder", model.encoder] if name == "focus" else ["--epochs", str(model.epochs)]
    options += ["--model", name, "--aspect", "money=refund,invoice", "--aspect", "shipping=parcel", "--topics", "5"]
    for command in (
        ["fit", "texts.csv", *options, "--out", "fitted"],
        ["place", "saved", "new.csv", "--out", "placed"],
    ):
        subprocess.run([sys.executable, "-m", "foto", *command, "-q"], cwd=tmp_path, check=True)

    fitted, placed = foto.load(tmp_path / "fitted"), foto.load(tmp_path / "placed")
    pd.testing.assert_frame_equal(fitted.documents(), model.analysis_.documents(), check_exact=True)
    pd.testing.assert_frame_equal(fitted.topics(), model.analysis_.topics(), check_exact=True)
    assert_same_answers(placed.documents(), model.analysis_.place(new).documents(), map_width(model))
