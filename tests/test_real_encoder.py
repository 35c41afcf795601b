"""The default encoder, downloaded on first use, on the bundled example."""

import numpy as np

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


def test_a_rare_aspect_is_not_thrown_by_a_few_more_texts(analysis):
    grown = analysis.place(["I want a refund", "parcel late"], append=True).focus({"fraud": ["fraud", "scam"]})
    assert grown.aspects()["matches"][0] <= 30


def test_themes_stay_when_the_question_changes(analysis):
    assert set(analysis.focus(["delivery"]).topics()["theme"]) == set(analysis.topics()["theme"])


def test_search_finds_a_question_in_other_words(analysis):
    assert analysis.search("end my subscription", 5)["text"].str.contains("membership|subscription", case=False).all()


def test_the_same_model_gives_the_same_vectors_from_onnx_and_from_safetensors():
    texts = ["Where is my refund?", "The app crashes whenever I open the basket, ever since the update last week."]
    onnx, jax = (Encoder(name).encode(texts) for name in (DEFAULT_ENCODER, "sentence-transformers/all-MiniLM-L6-v2"))
    np.testing.assert_allclose(onnx, jax, atol=1e-3)
