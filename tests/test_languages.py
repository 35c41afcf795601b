"""Other languages, and the debris that real texts carry."""

import hashlib
import unicodedata

import pytest
from corpora import themed_texts

import foto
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


def test_the_stop_words_are_those_that_the_benchmarks_were_measured_with():
    codes = ["da", "de", "en", "es", "fr", "it", "ko", "nb", "nl", "pt", "ru", "sv", "tr", "zh"]
    lists = [sorted(stop_words(code)) for code in codes]
    assert hashlib.sha256(repr(lists).encode()).hexdigest()[:12] == "0250c3a28529"
