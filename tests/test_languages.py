"""Other languages, and the debris that real texts carry."""

import hashlib
import re
import unicodedata
from pathlib import Path

import pytest
from corpora import themed_texts
from sklearn.metrics import roc_auc_score
from translations import OTHERS, REFUNDS

import foto
from foto.vectors.sentences import bridge, hub
from foto.words import foreign
from foto.words.detection import detect_language
from foto.words.language import stop_words

SENTENCES = {
    "en": ["The parcel came late and the box was open.", "I would like my money back, please."],
    "de": [
        "Das Paket kam zu spät und der Karton war offen.",
        "Ich warte noch auf die Rückerstattung für meine Bestellung.",
    ],
    "fr": [
        "Le colis est arrivé en retard et la boîte était ouverte.",
        "Je n'ai toujours pas été remboursé de ma commande.",
    ],
    "pl": ["Paczka przyszła za późno i pudełko było otwarte.", "Nadal czekam na zwrot pieniędzy za zamówienie."],
    "zh": ["我的包裹到得太晚了，箱子也是开着的。", "我想申请退款，可是客服一直没有回复。"],
    "ja": ["荷物が遅れて届き、箱が開いていました。", "返金をお願いしたいのですが、返事がありません。"],
}


def corpus(language):
    return [f"{sentence} {number}" for sentence in SENTENCES[language] for number in range(15)]


def holders(analysis, name):
    return analysis.documents()[f"why_{name}"].str.startswith("holds", na=False).tolist()


@pytest.mark.parametrize("language", SENTENCES)
def test_the_language_is_detected(language):
    assert detect_language(corpus(language)) == language


def test_several_languages_are_detected_and_one_stray_text_is_not():
    assert detect_language(corpus("en") * 4 + corpus("de") + corpus("zh")[:9]) == "en,de,zh"
    assert detect_language(corpus("en") * 4 + corpus("de")[:1]) == "en"


@pytest.mark.parametrize(
    ("texts", "language", "chosen"),
    [
        (corpus("en"), None, "DEFAULT"),
        (corpus("en") + corpus("de"), None, "MULTILINGUAL"),
        (corpus("en"), "de-AT", "MULTILINGUAL"),
    ],
)
def test_the_language_picks_the_encoder(texts, language, chosen, encoder, monkeypatch):
    for name in ("DEFAULT", "MULTILINGUAL"):
        monkeypatch.setattr(f"foto.focusmap.reader.{name}_ENCODER", str(encoder) if name == chosen else "no such")
    terms = foto.FocusMap(language=language).fit(texts).vocabulary_
    assert ("the" in terms, "und" in terms) == (language == "de-AT", False)


def test_chinese_has_word_sized_terms_and_keywords_inside_sentences(encoder):
    model = foto.FocusMap(["退款"], encoder=encoder).fit(corpus("zh"))
    assert holders(model.analysis_, "退款") == [False] * 15 + [True] * 15
    assert "包裹" in model.vocabulary_
    assert max(map(len, model.vocabulary_)) <= 5


@pytest.mark.parametrize(("language", "word"), [("de", "Rückerstattung"), ("fr", "remboursé")])
def test_accents_match_in_either_form_and_are_shown_intact(encoder, language, word):
    texts = [unicodedata.normalize("NFD" if row % 2 else "NFC", text) for row, text in enumerate(corpus(language))]
    model = foto.FocusMap({"it": [unicodedata.normalize("NFD", word.lower())]}, encoder=encoder).fit(texts)
    assert holders(model.analysis_, "it") == [False] * 15 + [True] * 15
    assert word in model.vocabulary_
    assert model.analysis_.documents()["text"].tolist() == texts


@pytest.mark.parametrize("make_model", ["FocusMap", "FoTo"], indirect=True)
def test_debris_describes_no_topic_unless_it_is_asked_for(make_model):
    debris = (
        ' https://shop.example/track?id=1 bit.ly/abc @helpdesk #mondayblues 😡 <br/>&amp;quot; &lt;a href="x"&gt; #39;s'
    )
    plain = themed_texts(300)[0]
    texts = [text + debris * (row % 5 == 0) for row, text in enumerate(plain)]
    model = make_model({"tag": ["#mondayblues"], "face": ["😡"]}, n_topics=5).fit(texts)
    assert set(model.vocabulary_) - set(" ".join(plain).split()) == {"#mondayblues", "😡"}
    assert holders(model.analysis_, "tag") == holders(model.analysis_, "face") == [row % 5 == 0 for row in range(300)]
    assert model.analysis_.documents()["text"].tolist() == texts


def test_a_topic_of_links_and_emoji_is_not_named_after_them(encoder, texts):
    littered = [f"https://example.org/{number} 😡 @helpdesk" for number in range(60)]
    topics = foto.FocusMap(encoder=encoder).fit([*texts, *littered]).analysis_.topics()
    assert not topics["name"].str.contains("http|example|😡|helpdesk").any()


FOREIGN = [text for own in REFUNDS.values() for text in own]
UNRELATED = [text for own in OTHERS.values() for text in own]
COUNTED = "28 texts are not in English: 7 in German, 7 in Spanish, 7 in French, 7 in Italian."


@pytest.fixture(scope="module")
def english():
    return foto.load_example()["text"].dropna().drop_duplicates()[:300].tolist()


def refunds(analysis):
    return analysis.documents()["match_refund"].to_numpy()


@pytest.mark.xdist_group("multilingual")
@pytest.mark.parametrize("options", [{}, {"language": "en,de,es,fr,it"}, {"sample_size": 150}])
def test_refund_requests_in_four_languages_match_among_english_texts(english, options):
    analysis = foto.FocusMap(["refund"], **options).fit(english + FOREIGN).analysis_
    assert refunds(analysis)[300:].sum() >= 24
    assert any(COUNTED in notice for notice in analysis._result.notices)
    assert {"ich", "il", "le", "mi"}.isdisjoint(analysis._result.vocabulary.labels)


@pytest.mark.xdist_group("multilingual")
def test_the_fast_setting_reads_foreign_texts_by_their_meaning(english):
    analysis = foto.FocusMap(["refund"], fast=True).fit(english + FOREIGN + UNRELATED).analysis_
    assert roc_auc_score([1] * 28 + [0] * 16, analysis.documents()["relevance_refund"][300:]) > 0.9


@pytest.mark.xdist_group("multilingual")
def test_foreign_texts_are_placed_on_an_english_analysis_with_their_sentiment(analysis, tmp_path):
    opinions = ["Der Service war wunderbar, vielen Dank an das Team!", "Un servicio horrible, nunca vuelvo a comprar."]
    analysis.place([*FOREIGN, *UNRELATED, *opinions]).save(tmp_path / "placed")
    placed = foto.load(tmp_path / "placed")
    assert refunds(placed)[:28].sum() >= 24
    assert refunds(placed)[28:].sum() <= 2
    assert placed.documents()["sentiment"].tolist()[-2:] == ["positive", "negative"]
    assert "46 texts are not in English" in placed._result.notices[-1]


@pytest.mark.xdist_group("multilingual")
def test_english_requests_match_among_german_texts():
    lines = (Path(__file__).parents[1] / "training/feedback/languages.txt").read_text("utf-8").splitlines()
    german = [re.sub(r"\{.*?\}", "", line) for line in lines if line.endswith("}")][:50] + REFUNDS["de"]
    asked = ["I want a refund for my order.", "Please give me my money back.", "How can I get a refund?"]
    analysis = foto.FocusMap({"refund": ["Rückerstattung"]}).fit([*german, *asked, "The bed was very hard."]).analysis_
    assert refunds(analysis)[-4:].tolist() == [True, True, True, False]


def test_foreign_texts_that_cannot_be_read_are_counted_in_a_notice(english, monkeypatch):
    def offline(*arguments):
        raise hub.Unavailable("Run this once with a network.")

    monkeypatch.setattr(bridge, "_bridge", offline)
    (notice,) = foto.FocusMap(["refund"]).fit(english + FOREIGN).analysis_._result.notices
    assert notice.startswith(COUNTED)
    assert notice.endswith("with a network.")


def test_every_model_says_how_many_placed_texts_are_foreign(model, texts):
    assert COUNTED in model.analysis_.place(texts[:40] + FOREIGN)._result.notices[-1]
    assert not model.analysis_.place(texts[:40])._result.notices


def test_short_or_sloppy_english_is_not_foreign(english, monkeypatch):
    sloppy = ["Visa or Mastercard?", "thx m8 u r gr8", "Nothimg", "Awwweesssooomee!", "Dr Okonkwo, Siobhan & Priyanka"]
    sloppy += [
        "Magento SQLSTATE[HY000] PDO nginx",
        "ｗｈｅｒｅ ｉｓ ｍｙ ｃａｒｄ",
        "@kundendienst #schade lol",
        "ಠ_ಠ",
        "café crème",
    ]
    assert not foreign.count_foreign(sloppy, "en")
    monkeypatch.setattr(foreign, "classifier", lambda: pytest.fail("Plain English has loaded the classifier."))
    assert not foreign.count_foreign(english, "en")


def test_the_stop_words_are_those_that_the_benchmarks_were_measured_with():
    codes = ["da", "de", "en", "es", "fr", "it", "ko", "nb", "nl", "pt", "ru", "sv", "tr", "zh"]
    lists = [sorted(stop_words(code)) for code in codes]
    assert hashlib.sha256(repr(lists).encode()).hexdigest()[:12] == "0250c3a28529"
