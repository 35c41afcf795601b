"""The default encoder, downloaded on first use, on the bundled example."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import foto
from foto import devices
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER


def test_refunds_are_found_in_other_words_and_split_into_kinds(analysis):
    documents = analysis.documents()
    other_words = documents["text"].str.contains("reimburs") & ~documents["text"].str.contains("refund|money back")
    assert documents["match_refund"][other_words].mean() > 0.5
    assert not documents["match_refund"][documents["text"].str.contains("password")].any()
    assert (analysis.topics()["kind_of"] == "refund").sum() >= 2
    assert 3 <= analysis.topics()["theme"].nunique() <= 8


def test_rare_narrow_and_absent_aspects_do_not_swell(analysis):
    asked = analysis.focus(["fraud", "denied refund", "volcano", "my parcel never arrived"])
    counts = asked.aspects().set_index("aspect")["matches"]
    assert 5 <= counts["fraud"] <= 30
    assert 5 <= counts["denied refund"] <= analysis.aspects()["matches"][0] / 2
    assert counts["volcano"] == 0
    assert counts["my parcel never arrived"] >= 20


def varied_texts():
    books = sorted((Path(__file__).parents[1] / "training/themes").glob("*.txt"))
    lines = [line.partition(" = ")[2] for book in books for line in book.read_text("utf-8").splitlines()]
    return [clause for line in lines for clause in line.split(" | ")]


def test_in_a_large_and_varied_corpus_a_rare_aspect_does_not_slide_into_the_subject_around_it():
    documents = foto.FocusMap(["coffee", "tea", "knee"], fast=True).fit(varied_texts()).analysis_.documents()
    for word in ("coffee", "tea", "knee"):
        hits = documents[f"why_{word}"].str.startswith("holds", na=False).sum()
        assert 5 <= hits <= documents[f"match_{word}"].sum() <= 1.35 * hits


def test_the_rows_that_a_large_corpus_spares_the_full_scoring_hold_no_match(monkeypatch):
    texts = varied_texts()
    far = [text for text in texts if "parking" in text][:3]
    aspects = [
        foto.Aspect(["price", "cost"], "common"),
        foto.Aspect(["coffee"], "rare"),
        foto.Aspect(["rude staff"], "sided"),
        foto.Aspect(["refund"], "taught", like=far),
        foto.Aspect(["delivery"], "wide", cutoff=0.1),
    ]
    plain = foto.FocusMap(fast=True, sample_size=2000).fit(texts).analysis_
    screened = plain.focus(aspects).documents()
    monkeypatch.setattr("foto.focusmap.tuning.FEWEST_SCREENED", len(texts))
    full = plain.focus(aspects).documents()
    for name in (aspect.name for aspect in aspects):
        answers = [f"{column}_{name}" for column in ("match", "quote", "sentiment")]
        assert full[answers[0]].sum() >= 10
        pd.testing.assert_frame_equal(screened[answers], full[answers])
        assert screened[f"relevance_{name}"].sum() == pytest.approx(full[f"relevance_{name}"].sum(), rel=0.05)
    assert (abs(screened["relevance_rare"] / full["relevance_rare"] - 1) > 1e-3).mean() > 0.5


def test_a_rare_aspect_is_not_thrown_by_a_few_more_texts(analysis):
    fraud = {"fraud": ["fraud", "scam"]}
    before = analysis.focus(fraud).documents()["match_fraud"]
    after = analysis.place(["I want a refund", "parcel late"], append=True).focus(fraud).documents()["match_fraud"]
    assert before.sum() >= 5
    assert f1_score(before, after[:-2]) >= 0.9


def test_themes_stay_when_the_question_changes(analysis):
    assert set(analysis.focus(["delivery"]).topics()["theme"]) == set(analysis.topics()["theme"])


def test_search_finds_a_question_in_other_words(analysis):
    assert analysis.search("end my subscription", 5)["text"].str.contains("membership|subscription", case=False).all()


def test_eight_bits_and_jax_give_the_published_networks_vectors(analysis):
    texts = [f"{text} Thanks." for text in analysis.documents()["text"][:20]]
    published, own = Encoder("Xenova/all-MiniLM-L6-v2").encode(texts).astype(float), Encoder(DEFAULT_ENCODER)
    assert (own.encode(texts) * published).sum(axis=1).min() > 0.98
    with devices.using("jax"):
        np.testing.assert_allclose(own.encode(texts[:2]), published[:2], atol=1e-3)


def test_a_texts_vector_does_not_depend_on_its_batch():
    encoder, texts = Encoder(DEFAULT_ENCODER), [f"{word} is late" for word in ("it", "refund", "zinc", "mail", "tea")]
    np.testing.assert_allclose(encoder._encode(texts), [encoder._encode([text])[0] for text in texts], atol=1e-6)


def test_the_fast_setting_finds_much_the_same(analysis):
    table = foto.load_example()
    fast = foto.FocusMap({"refund": ["refund", "money back"]}, fast=True).fit(table).analysis_
    assert f1_score(analysis.documents()["match_refund"], fast.documents()["match_refund"]) > 0.7
    assert fast.place(["Where is the refund for my order?"]).documents()["match_refund"].all()


def test_the_fast_setting_gives_a_text_one_vector_whatever_the_order_and_after_saving(tmp_path):
    texts = foto.load_example()["text"].tolist()[:300]
    one, other = (foto.FocusMap(["refund"], fast=True).fit(own).analysis_ for own in (texts, texts[::-1]))
    assert one.documents()["match_refund"].tolist() == other.documents()["match_refund"].tolist()[::-1]
    one.save(tmp_path / "saved")
    placed = foto.load(tmp_path / "saved").place(texts[:50]).documents()
    np.testing.assert_allclose(placed["relevance_refund"], one.documents()["relevance_refund"][:50], atol=1e-3)
