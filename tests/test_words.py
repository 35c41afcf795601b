import unicodedata

import pytest

import foto
from foto.words.detection import detect_language
from foto.words.tokens import Tokenizer, Tokens
from foto.words.vocabulary import build_vocabulary


@pytest.mark.parametrize(
    ("language", "keyword", "text", "found"),
    [
        ("en", "cancel", "They CANCELLED it", True),
        ("en", "top up", "my top-up failed", True),
        ("en", "paypal", "PayPal’s fee", True),
        ("en", "refund", "#refund now", True),
        ("en", "C#", "is C# hard?", True),
        ("en", "C", "is C# hard?", False),
        ("en", "fund", "a refund", False),
        ("en", "US", "tell us", False),
        ("en", "😡", "late again 😡", True),
        ("en", "AT&T", "AT&amp;T shares", True),
        ("fr", "remboursé", unicodedata.normalize("NFD", "pas remboursé"), True),
        ("fr", "hôtel", "l'hôtel est sale", True),
        ("de", "Rückerstattung", "keine Rückerstattungen", True),
        ("zh", "退款", "我的退款没有到账", True),
    ],
)
def test_a_keyword_is_found_as_people_write_it(language, keyword, text, found):
    assert bool(len(Tokens([text], Tokenizer(language)).find_keyword(keyword))) is found


def test_a_phrase_is_not_found_across_two_texts():
    assert not len(Tokens(["a nice gift", "card declined"], Tokenizer("en")).find_keyword("gift card"))


def test_the_vocabulary_has_words_and_phrases_in_their_usual_spelling():
    labels = set(build_vocabulary(Tokens(foto.load_example()["text"].tolist(), Tokenizer("en")), 5000).labels)
    assert {"refund", "gift card", "store credit", "2FA"} <= labels
    assert not {"the", "refunds", "please", "10", "?"} & labels


def test_links_mentions_and_markup_are_no_terms():
    text = "Parcel <b>late</b> #39;s &quot;again&quot; https://example.org/track @helpdesk me@example.org"
    assert set(build_vocabulary(Tokens([text], Tokenizer("en")), 100).labels) == {"Parcel", "late"}


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "PayPal refunds kettle invoice"),
        ("de", "Meine Bestellung ist immer noch nicht angekommen und niemand antwortet."),
        ("zh", "我的退款到现在还没有到账，客服也不回复。"),
    ],
)
def test_one_sentence_shows_its_language(language, text):
    assert detect_language([text] * 5) == language
