import re

import numpy as np
import pytest
from corpora import THEMES, themed_texts

import foto


@pytest.mark.parametrize("make_model", ["FocusMap", "FoTo"], indirect=True)
def test_a_theme_that_the_fit_never_saw_comes_back_and_an_ordinary_batch_raises_none(make_model, run, tmp_path):
    texts, themes = themed_texts(375)
    fitted = make_model(["refund"], n_topics=5).fit(np.array(texts)[themes < 4]).analysis_
    batch, batch_themes = themed_texts(100, seed=7)
    assert fitted.place(np.array(batch)[batch_themes < 4]).new_themes().empty

    fitted.place(batch, append=True).save(tmp_path / "grown")
    grown = foto.load(tmp_path / "grown")
    ((_, theme),) = grown.new_themes().iterrows()
    documents = grown.documents()
    assert documents["new_theme"].notna().tolist() == [False] * 300 + list(batch_themes == 4)
    assert documents["fits_nothing"][300:][batch_themes == 4].all()
    assert set(" ".join([*theme["words"][:5], *theme["examples"]]).split()) <= set(THEMES[4].split())
    assert f"new topic 0: {theme['name']}: 20 texts" in run("show", tmp_path / "grown")[1]


def test_a_surge_in_a_known_topic_is_no_new_theme(encoder, texts):
    batch, themes = themed_texts(600, seed=7)
    assert foto.FocusMap(encoder=encoder).fit(texts).analysis_.place(np.array(batch)[themes == 0]).new_themes().empty


def test_one_strange_text_is_named(analysis):
    placed = analysis.place(["Jupiter has ninety-five known moons.", "Where is the refund for my order?"])
    assert placed.documents()["fits_nothing"].tolist() == [True, False]


def test_an_append_tells_of_the_new_texts_and_the_next_keeps_their_flags(encoder, run, tmp_path):
    texts, themes = map(np.array, themed_texts(375))
    foto.FocusMap(["refund", "parcel"], encoder=encoder).fit(texts[themes < 4]).analysis_.save(tmp_path / "grown")
    batch, own = map(np.array, themed_texts(200, seed=7))
    for chosen in (own == 4, own == 0):
        (tmp_path / "new.txt").write_text("\n".join(batch[chosen]))
        out = run("place", tmp_path / "grown", tmp_path / "new.txt", "--append", "--out", tmp_path / "grown")[1]
    assert "40 new answers, against 340 earlier" in out
    assert "refund rose from" in out
    quotes = re.findall("“(.*)”", out)
    assert quotes
    assert set(quotes) <= set(batch[own == 0])
    grown = foto.load(tmp_path / "grown")
    assert grown.documents(where="batch=1")["fits_nothing"].tolist() == [True] * 40
    assert grown.trends("batch").table()["texts"][:3].tolist() == [300, 40, 40]
