"""What FocusMap promises beyond the other models, with the tiny encoder."""

import numpy as np
import pandas as pd
import pytest
from corpora import assert_same_answers, map_width, positions, themed_texts
from sklearn.metrics import adjusted_rand_score, average_precision_score

import foto
from foto import operations

TEXTS, THEME = themed_texts(600)
MONEY = THEME == 0


@pytest.fixture(scope="module")
def fitted(encoder):
    return foto.FocusMap(["refund"], encoder=encoder).fit(TEXTS)


@pytest.fixture(scope="module")
def documents(fitted):
    return fitted.analysis_.documents()


def matches(analysis, aspect):
    (name,) = (result := analysis.focus([aspect])).aspects()["aspect"]
    return result.documents()[f"match_{name}"].to_numpy()


def test_an_aspect_finds_its_subject_beyond_its_keyword(documents):
    holds = documents["text"].str.contains("refund")
    assert documents["match_refund"][holds].all()
    assert documents["match_refund"][MONEY & ~holds].mean() > 0.9
    assert not documents["match_refund"][~MONEY].any()


def test_each_match_says_why(documents):
    assert (documents["why_refund"].notna() == documents["match_refund"]).all()
    for text, why in documents[documents["match_refund"]][["text", "why_refund"]].to_numpy():
        if "refund" in text:
            assert why == "holds “refund”"
        else:
            witness = documents.iloc[int(why.split()[3].rstrip(":"))]
            assert witness["text"] in why
            assert witness["why_refund"] == "holds “refund”"


def test_a_keyword_that_no_text_holds_finds_its_texts_by_meaning(fitted):
    found = matches(fitted.analysis_, "reimbursement")
    assert found[MONEY].mean() > 0.5
    assert not found[~MONEY].any()


def test_relevant_texts_lie_nearest_to_their_aspect(fitted):
    distances = np.linalg.norm(fitted.embedding_ - positions(fitted.analysis_.aspects()), axis=1)
    assert average_precision_score(MONEY, -distances) > 0.99


def test_the_ranking_term_gathers_an_aspect_that_is_spread_over_the_map(encoder):
    marked = np.arange(600) % 12 == 0
    texts = [f"{text} alpha" if mark else text for text, mark in zip(TEXTS, marked, strict=True)]
    plain = foto.FocusMap(encoder=encoder).fit(texts).analysis_

    def spread(analysis):
        points = positions(analysis.documents())
        return points[marked].std(axis=0).sum() / points.std(axis=0).sum()

    assert spread(plain.focus(["alpha"])) < 0.5 * spread(plain)


def test_a_rare_aspect_gets_kinds_of_its_own(encoder):
    texts, rng = [text for text, theme in zip(*themed_texts(3000), strict=True) if theme], np.random.default_rng(0)
    kinds = ["invoice payment charge bank", "receipt price wallet credit"]
    rare = [f"refund {' '.join(rng.permutation(words.split()))}" for words in kinds for _ in range(14)]
    analysis = foto.FocusMap(["refund"], encoder=encoder).fit([*rare, *texts]).analysis_
    topics = analysis.documents()["topic"]
    assert adjusted_rand_score(np.repeat([0, 1], 14), topics[:28]) == 1
    assert set(topics[:28]) == set(analysis.topics().query("kind_of == 'refund'")["topic"])
    assert topics[28:].isin(topics[:28]).mean() < 0.005


def test_overlapping_aspects_both_survive(encoder):
    marks = np.where(
        MONEY, np.resize(["late refund", "denied refund", "late refund denied refund", "", "", ""], 600), ""
    )
    texts = [f"{mark} {text}" for mark, text in zip(marks, TEXTS, strict=True)]
    analysis = foto.FocusMap(["late refund", "denied refund"], encoder=encoder).fit(texts).analysis_
    late, denied = (analysis.documents()[f"match_{name} refund"] for name in ("late", "denied"))
    assert (late & denied)[marks == "late refund denied refund"].all()
    assert late[marks == "late refund"].all()
    assert denied[marks == "denied refund"].all()
    assert set(analysis.topics()["kind_of"].dropna()) == {"late refund", "denied refund"}


def test_an_aspects_score_does_not_depend_on_the_others(fitted, documents):
    together = fitted.analysis_.focus(["invoice", "refund", "kettle"]).documents()
    np.testing.assert_allclose(together["relevance_refund"], documents["relevance_refund"], atol=1e-6)


def test_exclusions_examples_and_the_cutoff_move_the_matches(fitted, documents):
    analysis, wallet = fitted.analysis_, documents["text"].str.contains("wallet")
    found = matches(analysis, foto.Aspect("refund", exclude="wallet"))
    assert not found[wallet].any()
    assert found[documents["text"].str.contains("refund") & ~wallet].all()

    hit, kitchen = next(text for text in TEXTS if "refund" in text), TEXTS[3]
    found = matches(analysis, foto.Aspect("refund", like=kitchen, unlike=hit))
    assert found[[TEXTS.index(kitchen), TEXTS.index(hit)]].tolist() == [True, False]

    cutoff = float(documents["relevance_refund"][MONEY].median())
    assert matches(analysis, foto.Aspect("refund", cutoff=cutoff)).sum() == pytest.approx(MONEY.sum() / 2, abs=3)


def test_a_struck_word_leaves_the_extension_and_its_texts_lose_relevance(fitted, documents):
    word = fitted.analysis_.aspects()["extension"][0][0]
    struck = fitted.analysis_.focus([foto.Aspect("refund", strike=word)])
    only_word = documents["text"].str.contains(word) & ~documents["text"].str.contains("refund")
    assert word not in struck.aspects()["extension"][0]
    assert struck.documents()["relevance_refund"][only_word].mean() < documents["relevance_refund"][only_word].mean()


def test_focus_keeps_the_rest_of_the_map_and_does_no_work_twice(fitted, documents, monkeypatch):
    for work in ("foto.focusmap.sample.build_neighbours", "foto.focusmap.reader.Reader.read"):
        monkeypatch.delattr(work)
    after = fitted.analysis_.focus(["kettle"]).documents()
    others = np.isin(THEME, [1, 2, 4])
    assert np.median(np.linalg.norm(positions(after) - positions(documents), axis=1)[others]) < 0.03 * map_width(fitted)
    pd.testing.assert_frame_equal(after[["topic", "topic_name"]][others], documents[["topic", "topic_name"]][others])


def test_new_texts_land_with_their_theme_alone_or_together(fitted, documents):
    new, themes = themed_texts(40, words=6, seed=3)
    together = fitted.analysis_.place(new).documents()
    singly = pd.concat([fitted.analysis_.place([text]).documents() for text in new])
    assert_same_answers(together, singly, map_width(fitted))
    theme_of_topic = dict(zip(documents["topic"], THEME, strict=True))
    assert together["topic"].map(theme_of_topic).tolist() == themes.tolist()
    assert together["match_refund"].tolist() == (themes == 0).tolist()


@pytest.mark.parametrize("append", [False, True])
def test_placed_texts_can_be_focused_searched_and_joined_by_more(fitted, append):
    new, themes = themed_texts(200, words=6, seed=4)
    placed = fitted.analysis_.place(new, append=append)
    found = matches(placed, "parcel")[-200:]
    assert found[themes == 1].mean() > 0.8
    assert not found[themes != 1].any()
    assert placed.search("kettle", 5)["text"].str.contains("kettle").all()
    assert_same_answers(placed.place(TEXTS[:9]).documents(), fitted.analysis_.documents()[:9], map_width(fitted))


def test_new_texts_alone_do_not_carry_the_fitted_ones(fitted):
    assert fitted.analysis_.place(["a refund"])._result.fitted.sample is None


def test_own_vectors_steer_the_map_and_are_not_written_to():
    rng = np.random.default_rng(0)
    groups = np.arange(300) // 100
    vectors = np.eye(8)[groups] * 5 + rng.normal(0, 0.5, (300, 8))
    texts = [f"note {row}" + " urgent" * (row < 100 and row % 3 == 0) for row in range(300)]
    before = vectors.copy()
    model = foto.FocusMap(["urgent"]).fit(texts, vectors=vectors)

    np.testing.assert_array_equal(vectors, before)
    assert model.analysis_.documents()["match_urgent"].tolist() == (groups == 0).tolist()
    assert model.predict(["another"], vectors=np.eye(8)[[2]])[0] in model.labels_[groups == 2]
    for bad, message in ((None, "need theirs too"), (np.ones((1, 5)), "5 dimensions"), (np.ones((2, 8)), "shape")):
        with pytest.raises(foto.InputError, match=message):
            model.transform(["another"], vectors=bad)


@pytest.mark.parametrize("seed", range(8))
def test_any_small_corpus_gives_each_text_a_topic_and_each_topic_a_text(encoder, seed):
    rng = np.random.default_rng(seed)
    pool = [*themed_texts(int(rng.integers(1, 12)), words=int(rng.integers(1, 4)), seed=seed)[0], "+++", "so"]
    texts = ["refund", *rng.choice(pool, int(rng.integers(5, 30)))]
    n_topics = "auto" if seed % 2 else int(rng.integers(1, 7))
    analysis = foto.FocusMap(["refund", "parcel", "fee"], n_topics=n_topics, encoder=encoder).fit(texts).analysis_
    assert np.isfinite(positions(analysis.documents())).all()
    assert analysis.topics()["size"].sum() == len(texts)
    assert analysis.topics()["size"].all()
    assert analysis.topics()["name"].is_unique
    assert n_topics in ("auto", len(analysis.topics())) or len(analysis.topics()) == len(set(texts))


def test_a_name_that_the_vectors_do_not_show_does_not_take_the_subject_beside_it():
    """Its texts lie all over, and only lean towards one subject."""
    (texts, themes), rng = themed_texts(1500), np.random.default_rng(0)
    vectors = np.eye(32)[themes] + rng.normal(0, 0.1, (1500, 32))
    named = np.flatnonzero(themes > 0)[::41]
    vectors[named, 0] += 0.6
    texts = [f"{text} acme" if row in named else text for row, text in enumerate(texts)]
    matches = foto.FocusMap(["acme"]).fit(texts, vectors=vectors).analysis_.documents()["match_acme"]
    assert matches[named].all()
    assert matches.sum() < 1.5 * len(named)


@pytest.mark.parametrize("sample_size", [None, 150])
def test_counts_can_come_before_the_map_with_the_same_end(encoder, texts, sample_size, tmp_path):
    before = foto.FocusMap({"money": "refund", "post": "parcel"}, encoder=encoder, sample_size=sample_size).fit(texts)
    start = before.analysis_.rename(int(before.labels_[3]), "At home")._result
    book = [foto.Aspect(["kettle"], parent="House"), foto.Aspect(["refund"], "money", unlike=[texts[0]])]
    foto.Analysis(operations.recount(start, book)).save(tmp_path / "counted")
    counted, direct = foto.load(tmp_path / "counted"), foto.Analysis(operations.focus(start, book)).documents()
    assert not counted._result.fitted.is_mapped
    pd.testing.assert_frame_equal(counted.documents().loc[:, "answered":], direct.loc[:, "answered":])
    np.testing.assert_array_equal(counted.documents()[["x", "y"]], before.embedding_)
    assert set(counted.topics()["kind_of"].dropna()) == {"money"}
    pd.testing.assert_frame_equal(counted.focus(book).documents(), direct)
