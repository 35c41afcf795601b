"""Passages, sentiments and sides, with the default encoder, among some of the bundled example's texts."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

import foto
from foto.words.passages import split_passages

pytestmark = pytest.mark.xdist_group("opinions")
PEOPLE = ["The nurses", "The doctors", "Your staff", "The receptionists", "The porters", "The midwives"]
WHEN = ["", " on the ward", " during my stay", " this morning", " to my mother"]
MANNERS = ["helpful", "not helpful", "rude", "never rude"]
SPORT = "The home side pressed early and scored twice before half time. The keeper saved a penalty in the second half. "
MONEY_BACK = "I want my money back for this purchase."
STAY = "Lovely room, but the breakfast was cold and we waited an hour"
KINDS = {
    **{manner: [f"{who} were {manner}{when}" for who, when in product(PEOPLE, WHEN)] for manner in MANNERS},
    "angry": ["😡", "👎", "🤬", "😡😡", "👎 👎", "🤬😡"],
    "happy": ["😍", "👍", "🎉", "😍😍", "👍 👍", "🎉😍"],
    "long": [f"  {SPORT * 23}{MONEY_BACK}"],
    "stay": [STAY, "😀 Great food, slow service", "The food could be better", "I wish the room had been bigger"],
}
ASPECTS = {
    "rude": ["rude"],
    "unhelpful": ["not helpful", "unhelpful"],
    "rude nurses": ["rude nurses"],
    "angry": ["😡", "👎"],
    "refund": ["refund"],
    "room": ["room"],
    "food": ["food"],
    "waiting": ["waiting"],
    "service": ["service"],
    "nurses": ["nurses"],
}


@pytest.fixture(scope="module")
def fitted():
    rows = [(text, kind) for kind, texts in KINDS.items() for text in texts]
    rows += [(text, "other") for text in foto.load_example()["text"][:400]]
    return foto.FocusMap(ASPECTS).fit(pd.DataFrame(rows, columns=["text", "kind"])).analysis_


@pytest.fixture(scope="module")
def documents(fitted):
    return fitted.documents()


def shares(documents, aspect):
    return documents.groupby("kind")[f"match_{aspect}"].mean()


@pytest.mark.parametrize(("aspect", "kind"), [("rude", "rude"), ("unhelpful", "not helpful")])
def test_a_complaint_never_counts_its_opposite(documents, aspect, kind):
    assert shares(documents, aspect)[[kind, "helpful", "never rude"]].tolist() == [1, 0, 0]


def test_a_phrases_words_count_apart_and_in_another_order(documents):
    nurses = documents[documents["text"].str.startswith("The nurses", na=False)]
    assert shares(nurses, "rude nurses")[["rude", "never rude", "helpful"]].tolist() == [1, 0, 0]


def test_a_subject_takes_both_sides_and_counts_each(fitted, documents):
    nurses = documents[documents["text"].str.startswith("The nurses", na=False)]
    expected = {"helpful": "positive", "never rude": "positive", "rude": "negative", "not helpful": "negative"}
    assert nurses["sentiment_nurses"].tolist() == nurses["kind"].map(expected).tolist()
    aspects, counted = fitted.aspects().set_index("aspect"), documents["sentiment_nurses"].value_counts()
    assert aspects.loc["nurses", ["positive", "negative"]].tolist() == counted[["positive", "negative"]].tolist()
    assert aspects["side"].dropna().to_dict() == dict.fromkeys(
        ["rude", "unhelpful", "rude nurses", "angry"], "negative"
    )


def test_emoji_count(documents):
    assert shares(documents, "angry")[["angry", "happy"]].tolist() == [1, 0]
    overall = documents.groupby("kind")["sentiment"].agg(set)
    assert overall[["angry", "happy"]].tolist() == [{"negative"}, {"positive"}]


def test_a_point_at_the_end_of_a_long_text_counts_and_is_quoted(fitted, documents, run, tmp_path):
    assert documents.set_index("kind").loc["long", "quote_refund"] == MONEY_BACK
    fitted.save(tmp_path / "fitted")
    shown = run("show", tmp_path / "fitted", "--aspect", "refund", "--examples", 500)[1]
    assert (f"“{MONEY_BACK}”" in shown, "keeper" in shown.partition("examples")[2]) == (True, False)


def test_each_aspect_of_a_text_has_its_own_passage_and_sentiment(documents):
    stay, meal, better, wish = (row for _, row in documents[documents["kind"] == "stay"].iterrows())
    assert [stay[f"sentiment_{name}"] for name in ("room", "food", "waiting")] == ["positive", "negative", "negative"]
    assert (stay["quote_room"], stay["sentiment"]) == ("Lovely room", "mixed")
    assert (meal["sentiment_food"], meal["sentiment_service"], meal["quote_service"]) == (
        "positive",
        "negative",
        "slow service",
    )
    assert (better["sentiment_food"], wish["sentiment_room"]) == ("negative", "negative")


def test_just_the_matches_have_a_sentiment_and_a_quote_from_their_text(documents):
    for name in ASPECTS:
        matches = documents[f"match_{name}"]
        assert documents[f"sentiment_{name}"].notna().equals(matches)
        assert documents[f"quote_{name}"].notna().equals(matches)
        assert all(quote in text for quote, text in documents[matches][[f"quote_{name}", "text"]].to_numpy())
    assert documents["sentiment"].isna().equals(documents["note"].notna())


def test_placed_texts_get_the_same_quotes_and_sentiments(fitted, documents):
    own = documents[documents["kind"].isin(["stay", "long", "rude"])]
    placed = fitted.place(own["text"] + " ").documents().filter(regex="^(sentiment|quote_)")
    pd.testing.assert_frame_equal(placed, own[placed.columns])
    new = fitted.place(["The porter was so rude to us", "Nobody was rude at all, lovely people"]).documents()
    assert new["match_rude"].tolist() == [True, False]


def test_the_summary_says_how_an_aspect_was_read_and_a_code_book_overrules_it(fitted, run, tmp_path):
    fitted.save(tmp_path / "fitted")
    assert "complaints only" in run("show", tmp_path / "fitted", "--aspect", "rude")[1]
    book = {"rude": {"keywords": "rude", "side": "both"}, "praise": {"keywords": ["nurses"], "side": "positive"}}
    documents = fitted.focus(book).documents()
    assert shares(documents, "rude")[["rude", "never rude"]].tolist() == [1, 1]
    assert shares(documents, "praise")[["rude", "not helpful"]].tolist() == [0, 0]
    assert documents["match_praise"][documents["text"] == "The nurses were helpful"].all()


def test_a_code_book_is_the_same_as_a_mapping_and_as_a_file(fitted, tmp_path):
    description = "The customer wants to be paid back."
    asked = fitted.focus({"money": {"keywords": ["refund"], "description": description, "side": "both"}})
    assert asked.aspects().loc[0, ["keywords", "description"]].tolist() == [["refund"], description]
    asked.export(tmp_path / "book.toml", "aspects")
    assert foto.read_codebook(tmp_path / "book.toml") == [
        foto.Aspect("refund", "money", description=description, side="both")
    ]
    for entry, message in (
        ({"keywrds": ["a"]}, "Did you mean 'keywords'"),
        ({"keywords": "a", "side": "bad"}, "no side"),
    ):
        with pytest.raises(foto.InputError, match=message):
            fitted.focus({"food": entry})


def test_a_description_finds_what_the_keyword_alone_does_not(fitted):
    described = {"keywords": ["Q7"], "description": "I forgot my password and cannot log in."}
    documents = fitted.focus({"bare": ["Q7"], "described": described}).documents()
    assert not documents["match_bare"].any()
    assert documents["match_described"][documents["text"].str.contains("password", na=False)].mean() > 0.5


@pytest.mark.parametrize(
    ("text", "language", "passages"),
    [
        (STAY, "en", ["Lovely room", "but the breakfast was cold", "and we waited an hour"]),
        ("Dr. Lee charged 1,250.50 at asp.net", "en", None),
        ('<p style="margin: 0; color: red">All good here', "en", None),
        (
            "Das Essen war gut aber der Kellner war unhöflich",
            "de",
            ["Das Essen war gut", "aber der Kellner war unhöflich"],
        ),
        ("房间很干净，但是早餐太差了。", "zh", ["房间很干净", "但是早餐太差了。"]),
    ],
)
def test_a_text_is_cut_where_a_reader_would(text, language, passages):
    assert [text[a:b] for a, b in split_passages(text, language)] == (passages or [text])


def test_passages_lose_no_word_of_any_text():
    rng, parts = (
        np.random.default_rng(0),
        ["word", "but", "and we", ",", ".", "\n", " ", " ", "😡", "好", "<br>", "—", "3.5"],
    )
    for _ in range(300):
        text = "".join(rng.choice(parts, rng.integers(1, 120))).strip() or "?"
        spans = split_passages(text, "en")
        assert all(a < b for a, b in spans) and sorted(np.ravel(spans)) == np.ravel(spans).tolist(), json.dumps(text)
        assert [*filter(str.isalnum, "".join(text[a:b] for a, b in spans))] == [*filter(str.isalnum, text)]


def test_teaching_turns_no_complaint_into_praise(fitted, documents):
    about = documents["text"][documents["match_nurses"] & documents["kind"].isin(MANNERS)]
    taught = foto.Aspect("nurses", side="positive", like=about[::2].tolist())
    praise = fitted.focus([taught]).documents().loc[about.index]
    complaints = praise[praise["kind"].isin(["rude", "not helpful"])]
    assert complaints["match_nurses"].equals(complaints["text"].isin(taught.like))
    assert set(complaints["sentiment_nurses"].dropna()) == {"negative"}
