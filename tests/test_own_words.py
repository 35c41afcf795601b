"""Which part of each text is read: non-answers, quoted replies, signatures and forms."""

from pathlib import Path
from textwrap import fill

import numpy as np
import pandas as pd
import pytest
from corpora import positions, themed_texts

import foto
from foto.words.aside import Aside
from foto.words.non_answers import is_non_answer
from foto.words.own_words import OwnWords, kept, learn_own_words

ASPECTS = {"money": ["refund", "invoice"], "shipping": ["parcel"]}
NON_ANSWERS = ["N/A", "None", "Nothing", "No comment", "-", ".", "nil"]
DISCLAIMER = (
    "This e-mail and any attachments are confidential and intended solely for the addressee. If you have received it "
    "in error, please tell the sender and delete it. No refund is promised by it."
)
SIGNATURES = [
    "Kind regards,\nJane Doe\nHead of Sales, Acme Ltd.\nTel: +44 20 7946 0123",
    "Sent from my iPhone",
    DISCLAIMER,
]
REPLY = "\n\nOn Mon, 3 Mar 2025, Support wrote:\n> See our refund policy"
DEVICES = ["iPhone", "Android phone", "Windows laptop"]


def in_form(text, i):
    checklist = "- [x] I have read the refund policy\n- [x] I searched the help pages"
    return f"### What happened?\n\n{text}\n\n### Which device?\n\n{DEVICES[i % 3]}\n\n### Checklist\n\n{checklist}"


def dressed(texts):
    """In turn with a signature, a quoted reply and a form."""
    ways = (lambda text, i: f"{text}\n\n{SIGNATURES[i % 3]}", lambda text, i: text + REPLY, in_form)
    return [" " + ways[i % 3](text, i // 3) for i, text in enumerate(texts)]


def own_words(texts):
    rules = learn_own_words(texts)
    return [kept(text, rules.aside(text)) for text in texts]


@pytest.fixture(scope="module")
def sentences():
    return [f"{text.capitalize()}." for text in themed_texts(300)[0]]


@pytest.mark.parametrize(
    ("language", "listed"),
    [
        (
            "en",
            "N/A|n.a.|#N/A|NA|None.|NOTHING!!|nil|-|.|???|--|x|0|-99|null|No|nope|nooo|No comments, thanks|see above",
        ),
        ("en", "Nothing comes to mind|nothing that I can think of at the moment|I can’t think of anything|nohting"),
        ("en", "no coment|Not aplicable|Same as above|see Q3|Nothing else to add|I don't know|not really|No. Nothing."),
        ("de", "keine Angabe|k.A.|Nichts|Mir fällt gerade nichts ein|weiß ich nicht|s.o.|Kein Kommentar|N/A"),
        ("fr", "rien à signaler|RAS|R.A.S.|rien a ajouter|Je ne sais pas|Pas de commentaire|néant"),
        ("es", "Nada|ninguno|sin comentarios|No aplica|no se me ocurre nada|ns/nc"),
        ("ja", "特になし|特にありません。|とくにないです|なし|ー|今のところ特に思いつきません"),
        ("zh", "无|没有。|暂时没有其他建议|無意見|同上"),
        ("en", "нет|Без комментариев|없음|특별히 없습니다|لا يوجد|keine Angabe|ไม่มีค่ะ"),
        ("nl,pt", "n.v.t.|Geen opmerkingen|nada a declarar|nao sei"),
    ],
)
def test_non_answers_are_known_in_their_many_spellings(language, listed):
    assert [text for text in listed.split("|") if not is_non_answer(text, language)] == []


@pytest.mark.parametrize(
    ("language", "listed"),
    [
        ("en", "Nothing worked|Nothing works|No parking|No refund yet|None of my cards arrived|😡👎|:(|:-/|10/10|+1"),
        ("en", "No complaints|Nothing changed|No time|Not for me|Still nothing|They said nothing|Nothing special|Yes"),
        ("en", "No response from support|Comments|Above and beyond|No improvement|*****|$$$|R|Nix|No one|a@b.com?"),
        ("en", "I got nothing|I can see nothing|No ATM|No ID|I have no say|Nothing is coming|No response yet"),
        ("de", "Nichts funktioniert|Keine Parkplätze|keine Antwort erhalten|Kein Netz"),
        ("fr", "Rien ne marche|Aucun remboursement|Pas de parking"),
        ("ja", "駐車場がない|返金なし|特に良かった|よくない"),
        ("zh", "没有退款|无法登录|没有停车位|没用"),
    ],
)
def test_a_short_or_negative_answer_is_an_answer(language, listed):
    assert [text for text in listed.split("|") if is_non_answer(text, language)] == []


@pytest.mark.parametrize(
    "added",
    [
        REPLY,
        REPLY.replace("\n", "\r\n"),
        " On Mon, 3 Mar 2025, Support wrote: > See our refund policy",
        "<br><br>On Mon, 3 Mar 2025, Support wrote:<br>&gt; See our refund policy",
        "\nOn Mon, Mar 3, 2025 at 10:00 AM Acme Customer Support <\nhelp@acme.example> wrote:\n\n> Refund\n>\n>> Hello",
        "\nOn 3 March 2025 at 10:00, Support wrote:\nSee our refund policy\nand more",
        "\n\nSupport <a@b.example> schrieb am Mo., 3. März 2025, 10:00:\n> Erstattung",
        "\n\nLe lun. 3 mars 2025 à 10:00, Support a écrit :\n> remboursement",
        "\n\nEm seg., 3 de mar. de 2025, Suporte escreveu:\n> reembolso",
        "\n\nпн, 3 мар. 2025 г. в 10:00, Поддержка <a@b.example>:\nвозврат",
        "\n\n2025年3月3日(月) 10:00 サポート <a@b.example>:\n> 返金",
        "\n\n________________\nFrom: Support\nSent: 03 March 2025 10:00\nTo: Jane\nSubject: Refund\n\nSee our policy",
        "\n\nVon: Support\nGesendet: Montag, 3. März 2025 10:00\nAn: Jana\nBetreff: Erstattung\n\nSiehe AGB",
        "\n-----Original Message-----\nSee our refund policy",
        "\n> See our refund policy",
        "<blockquote>See our refund policy</blockquote>",
        "\n\nThanks,\nJane",
        "\n\nThanks, Jo\n\nJo Smith | Refund Manager\nAcme Ltd",
        "\n\n---------- Forwarded message ---------\nFrom: a@b.example\nSubject: Your order\n\nSee our refund policy",
        "\nFrom: help@acme.example\nSubject: RE: card\n\nSee our refund policy",
        "\n\nMit freundlichen Grüßen\nDr. Jana Roth\nRoth GmbH | Hauptstr. 1 | 10115 Berlin\nwww.roth.example",
        "\n-- \nJane Doe\njane@doe.example",
        " Best regards, Jane Doe, Acme Ltd",
        "\n\nVon meinem iPhone gesendet",
    ],
)
def test_what_a_mail_adds_is_set_aside_even_once(added):
    text = "My card is lost." + added
    assert kept(text, OwnWords(True).aside(text)) == "My card is lost."


@pytest.mark.parametrize(
    ("text", "own"),
    [
        (REPLY.strip() + "\n\nIt never came.", "It never came."),
        ("> Did it come?\nNo card came.\n> Which one?\nThe red one.", "No card came.\nThe red one."),
        ("Lost.\nRegards,\nJane\nPS: the PIN too", "Lost.\nPS: the PIN too"),
        ("From: a@b.example\nSubject: Lost card\n\nPlease block it.", "Lost card\n\nPlease block it."),
        ("Name: Jo\nFrom: jo@b.example\nSubject: Card\nPlease block it.", "Name: Jo\nCard\nPlease block it."),
        ("FYI\n\n---- Forwarded message ----\nFrom: a@b.example\nSubject: Card\nBlock it.", "FYI\nCard\nBlock it."),
        ("See below\nFrom: Jo\nSent: 3 May 2025\nSubject: FW: Card\nBlock it.", "See below\nFW: Card\nBlock it."),
        ("Two problems today\n> card lost\n> no PIN", None),
        ("Problems:\n- card lost\n- no PIN", None),
        ("Problems:\n> card lost\n> no PIN", None),
        ("The wait\n>2 hours", None),
        ("Hi\nThanks, but my card is still lost.", None),
        ("Hi,\nThank you\nThe card came but it is broken.", None),
        ("On 3 March 2025 my doctor wrote:\nno milk. They gave me milk.", None),
        ("My train was late.\nFrom: Leeds\nTo: York\nDate: 3 May 2025\nI want my money.", None),
        ("First point.\n--\nAnd the second one is here.", None),
        ("It Will Be Sold\n-- Question Is, Would You Rather It Be Cartels Or Shops", None),
        ("Photos sent from my iPhone", None),
    ],
)
def test_the_writers_own_lines_stay(text, own):
    assert kept(text, OwnWords(True).aside(text)) == (own or text)


@pytest.mark.parametrize(
    "dress",
    [
        lambda text, i: f"{text}\n\n{SIGNATURES[i % 3]}",
        lambda text, i: f"{text} {' '.join(SIGNATURES[i % 3].split())}",
        lambda text, i: f"{text}\n\n{fill(DISCLAIMER, 50 + i % 4 * 9)}" if i % 5 == 0 else text,
        lambda text, i: f"{text}\n\n{DISCLAIMER}" if i % 40 == 0 else text,
        lambda text, i: f"Hi team,\n{text}\nPlease consider the environment before printing this mail.",
        lambda text, i: f"CAUTION: This mail came from outside the organisation. Do not open links.\n\n{text}",
        lambda text, i: f"{text}\n\nJane Doe\nAcme Holdings" if i % 2 else f"{text}\nSent with Pigeon Mail",
        lambda text, i: f"{text}\n本邮件及其附件含有保密信息，仅限于发送给上面地址中列出的个人或群组。",
        lambda text, i: f"Description: {text}\nDevice: {DEVICES[i % 3]}\nVersion: 4.{i}",
        lambda text, i: f"What went wrong?\n{text}\nMay we call you?\n{['Yes', 'No'][i % 2]}",
        lambda text, i: f"New message from your site\nFrom: c{i}@b.example\nSubject:\n{text}",
        lambda text, i: " ".join(in_form(text, i).split()),
        in_form,
    ],
)
def test_recurring_passages_are_set_aside(sentences, dress):
    assert own_words([dress(text, i) for i, text in enumerate(sentences)]) == sentences


@pytest.mark.parametrize(
    "dress",
    [
        lambda text, i: f"{text[:-1]} and then it all went wrong again on the way home.",
        lambda text, i: f"Great app. {text}" if i % 2 else text,
        lambda text, i: f"Great app\n{text}",
        lambda text, i: f"{text}\nStaff were friendly.",
        lambda text, i: f"{text}\nCan you help?" if i % 2 else f"Excel: {text}",
        lambda text, i: text if i % 2 else "The nurses on the night shift were all very kind to my mother.",
        # Only beside texts of one subject; as often alone; in any place.
        lambda text, i: text if i % 5 else f"{text} I would like to have all of my money back today.",
        lambda text, i: f"{text * (i % 2)} The nurses on the night shift were all very kind to us.".strip(),
        lambda text, i: " ".join([text, "The nurses on the night shift were all very kind to us."][:: (-1) ** i]),
    ],
)
def test_what_many_people_really_say_is_read(sentences, dress):
    texts = [dress(text, i) for i, text in enumerate(sentences)]
    assert own_words(texts) == texts


def test_a_disclaimer_is_found_without_a_full_stop_before_it_and_however_it_is_wrapped(texts):
    assert own_words([f"{text} {DISCLAIMER}" for text in texts]) == texts
    assert own_words([fill(f"{text} {DISCLAIMER}", 60) for text in texts]) == texts


def test_a_common_remark_above_a_signature_or_in_a_form_is_read(sentences):
    said = [[text, f"{text} Great app.", "Great app.", text][i % 4] for i, text in enumerate(sentences)]
    assert own_words([f"{text}\n{SIGNATURES[i % 3]}" for i, text in enumerate(said)]) == said
    assert own_words([in_form(text, i) for i, text in enumerate(said)]) == said


def test_a_span_of_the_own_words_is_found_again_in_the_whole_text():
    rng, bits = np.random.default_rng(0), ["word", "two words", "> quoted", "Regards,\nJane", "Sent from my iPad", ""]
    texts = ["\n".join(rng.choice(bits, rng.integers(1, 7))).strip() for _ in range(300)]
    aside = Aside.of(texts, OwnWords(True))
    own = aside.own(texts, np.arange(300))
    spans = np.array([[(at := max(find("word"), 0), at + 4) for find in (text.find, text.rfind)] for text in own])
    for text, words, found in zip(texts, own, aside.in_whole(spans), strict=True):
        assert "word" not in words or found.tolist() == [[at, at + 4] for at in (text.find("word"), text.rfind("word"))]


@pytest.fixture(scope="module")
def cluttered(make_model, texts):
    more = [NON_ANSWERS[i % 7] for i in range(200)] + [SIGNATURES[2], f"N/A\n\n{SIGNATURES[0]}", ""]
    return make_model(ASPECTS, n_topics=5).fit(dressed(texts) + more)


def test_the_result_is_that_of_the_own_words_alone(model, cluttered, texts):
    clean, found = model.analysis_.documents(), cluttered.analysis_.documents()
    for column in ("topic", "topic_name", "match_money", "relevance_money", *clean.filter(like="quote_")):
        assert found[column][:300].tolist() == pytest.approx(clean[column].tolist(), nan_ok=True), column
    assert found["text"][:300].tolist() == dressed(texts)
    assert cluttered.analysis_.topics()["examples"].tolist() == model.analysis_.topics()["examples"].tolist()
    assert cluttered.analysis_.search("refund")["row"].tolist() == model.analysis_.search("refund")["row"].tolist()


def test_rows_without_an_answer_are_in_no_topic_no_match_and_no_base(cluttered, run, tmp_path):
    rest = cluttered.analysis_.documents()[300:]
    assert not rest["answered"].any() and not rest["match_money"].any() and rest["topic"].isna().all()
    notes = ["the text holds none of its writer's own words", "the text is a non-answer", "the text is blank"]
    assert rest["note"].tolist() == [notes[1]] * 200 + notes
    assert cluttered.analysis_.aspects()["texts"].tolist() == [300, 300]
    cluttered.analysis_.save(tmp_path / "saved")
    said = " ".join(run("show", tmp_path / "saved")[1].split())
    assert "201 rows kept without a position: the text is a non-answer" in said
    assert "quoted replies in 100 texts, signatures in 68 texts and recurring passages in 134 texts" in said
    assert "Jane" not in said and "7946" not in said


def test_placed_texts_are_read_by_what_the_fit_learned(cluttered, tmp_path):
    cluttered.analysis_.save(tmp_path / "saved")
    own = "garden flower tulip hedge"
    new = [own, f"{own}\n{DISCLAIMER}", in_form(own, 1), "Nothing works", "No refund yet", "n/a"]
    placed = foto.load(tmp_path / "saved").place(new, append=True)
    found = placed.documents()[-6:]
    np.testing.assert_array_equal(positions(found)[1:3], positions(found)[[0, 0]])
    assert found["answered"].tolist() == [True] * 5 + [False]
    assert found["match_money"].tolist()[:3] == [False] * 3 and found["match_money"].iloc[4]
    assert placed._result.set_aside(np.array([503, 504])) == [[], [(len(own), len(new[1]))]]


def test_both_can_be_turned_off(encoder, texts, run, tmp_path):
    pd.DataFrame({"text": [text + REPLY for text in texts[:50]] + ["N/A"]}).to_csv(tmp_path / "in.csv")
    options = "--encoder", encoder, "--aspect", "refund", "--whole-texts", "--keep-non-answers"
    assert run("fit", tmp_path / "in.csv", *options, "--out", tmp_path / "out")[0] == 0
    found = foto.load(tmp_path / "out").documents()
    assert found["answered"].all() and found["match_refund"][:50].all()


def test_shards_teaching_and_a_later_question_read_the_same(encoder, texts):
    def fitted(own):
        analysis = foto.FocusMap(ASPECTS, encoder=encoder, sample_size=100, fast=True).fit(own[:280]).analysis_
        taught = foto.Aspect(["kettle"], name="kitchen", like=[own[4]], unlike=[own[3]])
        return analysis.place(own[280:], append=True).focus([taught]).documents()

    clean, found = fitted([*texts, ""]), fitted([*dressed(texts), "none"])
    assert found["match_kitchen"][3:5].tolist() == [False, True]
    columns = ["topic", "answered", "relevance_kitchen", "quote_kitchen"]
    pd.testing.assert_frame_equal(found[columns], clean[columns])


def test_a_table_of_non_answers_is_refused_with_the_cause(make_model):
    with pytest.raises(foto.InputError, match=r"No usable text\. 7 of the rows hold only a non-answer"):
        make_model().fit(NON_ANSWERS)


def test_an_analysis_from_before_reads_whole_texts():
    old = foto.load(next(path for path in sorted(Path(__file__).with_name("saved").glob("*")) if "foto" in path.name))
    found = old.place([f"garden flower{REPLY}", "N/A"])
    assert found.documents()["answered"].all() and found._result.set_aside(np.arange(2)) == [[], []]


def test_a_letter_that_many_people_copy_is_their_own(sentences):
    letter = "I urge you to reverse the new service fee and to refund everyone who has been affected by it this winter."
    texts = [f"{text}\n{letter}" if i % 10 == 0 else text for i, text in enumerate(sentences)]
    assert own_words(texts) == texts
