"""The library's interface, for every model."""

import numpy as np
import pandas as pd
import pytest
from corpora import assert_same_answers, map_width, positions, themed_texts
from scipy.special import softmax
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import foto


def test_parameters_follow_scikit_learn(make_model):
    estimator = make_model({"money": ["refund"]})
    for check in ("no_attributes_set_in_init", "get_params_invariance", "set_params", "estimator_cloneable"):
        getattr(estimator_checks, f"check_{check}")(type(estimator).__name__, estimator)
    with pytest.raises(NotFittedError):
        estimator.transform(["refund"])


def test_a_pipeline_classifies_new_texts_from_the_map(model, texts):
    new_texts, new_themes = themed_texts(100, seed=1)
    pipeline = make_pipeline(clone(model), KNeighborsClassifier()).fit(texts, themed_texts(len(texts))[1])
    assert pipeline.score(new_texts, new_themes) > 0.95


def test_the_tables_have_the_promised_columns(model):
    analysis, scores = model.analysis_, {"relevance_money", "relevance_shipping"}
    assert set(analysis.documents()) >= {"text", "row", "x", "y", "topic", "match_money", "match_shipping", *scores}
    assert set(analysis.topics()) >= {"topic", "name", "x", "y", "size", "words", *scores}
    assert set(analysis.aspects()) >= {"aspect", "x", "y", "keywords", "extension", "matches"}
    assert analysis.topics()["words"].map(len).min() >= 10
    assert analysis.topics()["name"].is_unique
    assert analysis.aspects()["matches"].tolist() == analysis.documents().filter(like="match_").sum().tolist()


def test_proportions_follow_from_the_map(model, texts):
    analysis = model.analysis_
    squared = ((model.embedding_[:, None] - positions(analysis.topics())) ** 2).sum(axis=2)
    np.testing.assert_allclose(analysis.topic_proportions(), softmax(-squared / 2, axis=1), atol=1e-5)
    np.testing.assert_allclose(model.predict_proba(texts), analysis.topic_proportions(), atol=1e-4)
    assert analysis.topic_proportions().idxmax(axis=1).tolist() == model.labels_.tolist()
    assert model.predict(texts).tolist() == model.labels_.tolist()


def test_word_distributions_are_those_of_the_topics(model):
    distributions = model.analysis_.word_distributions()
    np.testing.assert_allclose(distributions.sum(axis=1), 1, atol=1e-4)
    np.testing.assert_array_equal(distributions, model.components_)
    assert list(distributions.columns) == list(model.vocabulary_)
    for topic in model.analysis_.topics().itertuples():
        assert distributions.loc[topic.topic].idxmax() in " ".join(topic.words[:10])


def test_appending_keeps_the_old_texts_as_they_were(model):
    new = pd.DataFrame({"text": ["refund my invoice", ""], "stars": [1, 5]})
    before, after = model.analysis_.documents(), model.analysis_.place(new, append=True).documents()
    assert_same_answers(before, after[: len(before)], map_width(model))
    assert after["row"].tolist() == list(range(len(before) + 2))
    assert after["match_money"].tolist()[-2:] == [True, False]
    assert after["stars"].astype("str").tolist()[-2:] == ["1", "5"]


def test_appending_matches_columns_in_any_case(analysis):
    grown = analysis.place(pd.DataFrame({"Text": ["a refund"], "Date": ["2026-01-01"]}), append=True).documents()
    assert (grown["date"].iloc[-1], "Date" in grown) == ("2026-01-01", False)


def test_focus_answers_another_question_and_leaves_the_first(model, texts):
    before = model.analysis_.documents()
    documents = model.analysis_.focus({"kitchen": ["kettle"]}).documents()
    assert list(documents.filter(like="match_")) == ["match_kitchen"]
    assert documents["match_kitchen"][["kettle" in text for text in texts]].all()
    pd.testing.assert_frame_equal(model.analysis_.documents(), before)


def test_three_dimensions(make_model, texts, tmp_path):
    model = make_model(["refund"], n_topics=5, n_components=3).fit(texts)
    assert model.transform(texts[:2]).shape == (2, 3)
    for table in (model.analysis_.documents(), model.analysis_.topics(), model.analysis_.aspects()):
        assert np.isfinite(table["z"]).all()
    assert model.analysis_.evaluate(themed_texts(len(texts))[1], k=10)["knn"] > 0.95
    model.analysis_.plot(tmp_path / "map.png")
    assert (tmp_path / "map.png").stat().st_size > 20_000


def test_an_input_column_with_a_result_name_is_kept(model):
    new = pd.DataFrame({"text": ["refund"], "topic": ["mine"], "input_topic": ["also mine"], "x": [7]})
    row = model.analysis_.place(new).documents().iloc[0]
    assert (row["input_input_topic"], row["input_topic"], row["input_x"]) == ("mine", "also mine", 7)


@pytest.mark.parametrize("texts", ["one text", {"a", "b"}, [["a", "b"]] * 10, 7, np.zeros((10, 3))])
def test_what_is_not_a_list_of_texts_is_refused(texts):
    with pytest.raises(foto.InputError):
        foto.FoTo().fit(texts)
