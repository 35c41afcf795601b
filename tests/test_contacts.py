"""What is passed on holds no e-mail address, phone number, card number or IBAN."""

import base64
import gzip
import re
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest
from corpora import QUICK
from surveys import survey

import foto
from foto.views.masking import masked
from foto.words.contacts import CARD, EMAIL, IBAN, PHONE, find_contacts, mask_contacts

SECRETS = re.compile(r"ann\d*@|555-01|4111|DE89")


@pytest.mark.parametrize(
    ("what", "marked"),
    [
        *(
            (EMAIL, own)
            for own in ["mail <a.o'neil+x@mail.example.co.uk>.", "<jürgen@müller.de>", "请发到<li@example.cn>谢谢"]
        ),
        *((EMAIL, own) for own in ["<ann (at) example (dot) org>", "http://example.com/?u=<ann%40example.com>"]),
        *((EMAIL, f"to <{own}> now") for own in ["jo@gmail,com", "jo @ gmail.com", "jo at gmail dot com"]),
        *((PHONE, own) for own in ["Case <020 7946 0958>", "call me about my booking <07400123456>", "<447400123456>"]),
        (CARD, "it is <4111 1111\n1111 1111>"),
        *((PHONE, f"Where is my order? <{own}>") for own in ["(415) 555-2671", "555-010-1234", "415.555.2671"]),
        *((PHONE, f"thanks, <{own}>.") for own in ["+44 7700 900123", "+49 (0)89/ 7676-5995", "+8615982207105"]),
        *(
            (PHONE, f"late <{own}> again")
            for own in ["07700 900123", "06 12 34 56 78", "06.12.34.56.78", "0171/7617149"]
        ),
        *(
            (PHONE, f"<{own}>")
            for own in ["612 34 56 78", "32 12 34 56", "98765 43210", "(11) 91234-5678", "0049 171 7617149"]
        ),
        *(
            (PHONE, own)
            for own in ["call me on <555-0123>", "电话<１３８１２３４５６７８>", "rebook. <7403607771> we can"]
        ),
        *(
            (PHONE, own)
            for own in ["Tel.<06102-814767>", "<415‑555‑2671> <415 555 2672>", "https://wa.me/<491717617149>"]
        ),
        *((PHONE, own) for own in ["on 12/03/2024 <0171 7617149> 10:30", "<1-800-433-7300>x12", "<+1 555 0100>"]),
        *(
            (CARD, own)
            for own in ["<4111 1111 1111 1111> 12/27 123", "order: <5555555555554444>", "<3782 822463 10005>"]
        ),
        *((CARD, own) for own in ["a slip in <4111-1111-1111-1112>", "my card number is <1234567812345678>"]),
        *((IBAN, own) for own in ["to <DE89 3704 0044 0532 0130 00> by May", "<gb82west12345698765432> please"]),
        *((IBAN, own) for own in ["<FR14 2004 1010 0505 0001 3M02 606>", "a slip in <DE88370400440532013000>"]),
    ],
)
def test_a_contact_is_found_to_the_character(what, marked):
    text = re.sub("[<>]", "", marked)
    found = [(text[start:stop], own) for start, stop, own in find_contacts(text)]
    assert found == [(own, what) for own in re.findall("(?s)<(.*?)>", marked)]


@pytest.mark.parametrize(
    "text",
    [
        "Order 4016688561, order no. 0171761714, #4155552671 and ORD-4155552671",
        "orders 4016688561 and 4016688562; ticket # 0162424965446; 112-1234567-1234567",
        "my order number is 1234 5678 9012 3456, tracking 9400111899223197428490",
        "it cost $1,234,567.89 or 1.234.567,89 € or 612 345 678 EUR, up +12.345678",
        "called on 2024-03-15, 15.03.2024 10:30, 01/10/08-15/10/08, in 2019-2020, 09.00-17.00",
        "version 10.0.19045.3693, 1.2.3, react@18.2.0, 192.168.100.200, error 0x80070005",
        "meet at the dot on time, see you @ 5.30 or @ home, come early",
        "ISBN 978-0-306-40615-7, 6-7 6-2 7-6 6-2, 2016 2017 2018 2019, 595474 + 64536354",
        "@united see http://example.com/photos/4155552671 or bag UA6016053916 can you update me and explain",
    ],
)
def test_other_numbers_stay(text):
    assert mask_contacts([text]) == ([text], {})


def test_masks_keep_every_offset_and_leave_nothing_to_find():
    pieces = [
        "ann@example.com",
        "+44 7700 900123",
        "4111 1111 1111 1111",
        "😀",
        "ß",
        "０",
        "(",
        "+",
        "-",
        ".",
        " ",
        "12",
    ]
    texts = ["".join(own) for own in np.random.default_rng(0).choice(pieces, (500, 8))]
    shown, _ = mask_contacts(texts)
    for text, own in zip(texts, shown, strict=True):
        assert all(now in (then, "•") for then, now in zip(text, own, strict=True))
        assert "ann@" not in own


def with_contacts(texts):
    told = [
        f"{text} ann{i}@example.com 415-555-01{i:02} 4111 1111 1111 1111 DE89370400440532013000"
        for i, text in enumerate(texts[:100])
    ]
    agents = [f"ann{i % 3}@example.com" for i in range(len(texts))]
    return pd.DataFrame({"text": [*told, *texts[100:]], "agent": agents, "order": 4155550000 + np.arange(len(texts))})


def readable(path):
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            return "".join(book.read(name).decode() for name in book.namelist())
    content = path.read_text("utf-8")
    parts = re.findall(r'id="foto-(?:corpus|answer)">([^<]+)<', content)
    return "".join(unpacked(base64.b64decode(part)) for part in parts) or re.sub(r"base64,[^\"]+", "", content)


def unpacked(part):
    return gzip.decompress(part).decode(errors="replace")


def test_nothing_that_is_passed_on_holds_a_contact(model, texts, tmp_path):
    analysis = model.analysis_.place(table := with_contacts(texts)).rename(0, "ask ann7@example.com")
    said = analysis.plot(tmp_path / "page.html", columns=["agent", "order"])
    assert "Masked 400 e-mail addresses, 100 phone numbers, 100 card numbers and 100 IBANs. Names" in said
    assert "Masked 400 e-mail" in analysis.report(tmp_path / "report.xlsx", by="agent")
    with pytest.warns(UserWarning, match="Masked 400 e-mail"):
        widget = analysis.widget("agent")
    for content in (*map(readable, tmp_path.iterdir()), unpacked(widget.corpus), unpacked(widget.answer)):
        assert not SECRETS.search(content)
    assert "4155550299" in readable(tmp_path / "page.html")
    assert widget.selection["text"].tolist() == table["text"].tolist()
    analysis.export(tmp_path / "own.csv")
    assert pd.read_csv(tmp_path / "own.csv")[list(table)].equals(table)


def test_a_taught_report_holds_only_its_quotes_and_one_option_keeps_contacts(texts, encoder, run, tmp_path):
    table = with_contacts(texts)
    analysis = foto.FocusMap(["refund"], encoder=encoder, n_topics=5).fit(table).analysis_
    sheet = pd.DataFrame({"row": range(150), "refund": table["text"][:150].str.contains("refund")})
    analysis.teach(sheet).save(folder := tmp_path / "taught")
    assert "Masked 100 e-mail" in run("report", folder, "--out", tmp_path / "report.html")[1]
    report = readable(tmp_path / "report.html")
    assert not SECRETS.search(report)
    assert sum(text in report for text in mask_contacts(table["text"][:150])[0]) < 15
    assert "kept" in run("plot", folder, "--out", tmp_path / "page.html", "--keep-contacts")[1]
    assert table["text"][7] in readable(tmp_path / "page.html")
    for command in (["plot", "--color"], ["trends", "--by"]):
        _, _, notes = run(command[0], folder, command[1], "agent", "--out", tmp_path / "figure.svg")
        assert "Masked 300 e-mail addresses" in notes
        assert "example.com" not in (drawn := readable(tmp_path / "figure.svg"))
        assert "••••@•••••••.••• (3)" in drawn


def test_shards_are_masked_and_quotes_stay_in_place(texts, encoder, monkeypatch):
    monkeypatch.setattr("foto.table.splitting.SHARD_ROWS", 70)
    table = with_contacts([f"  Mail ann@example.com first. Then {text}" for text in texts])
    result = foto.FocusMap(["refund"], encoder=encoder, sample_size=200).fit(table).analysis_._result
    shown, rows = masked(result, ["agent"]).result, np.flatnonzero(result.matches[:, 0])
    assert shown.corpus.is_sharded
    assert list(shown.corpus.texts) == mask_contacts(table["text"])[0]
    for quote, own in zip(result.passages(rows, 0), shown.passages(rows, 0), strict=True):
        assert all(now in (then, "•") for then, now in zip(quote, own, strict=True))
    assert shown.corpus.column("agent").value_counts().tolist() == [100] * 3
    assert list(result.corpus.texts) == table["text"].tolist()


def test_a_piece_of_a_number_among_the_words_is_masked(texts, tmp_path):
    told = [f"{text} 4111 1111 1111 1111 ann@example.com" if "refund" in text else f"{text} 2024" for text in texts]
    model = foto.PLSV(["refund", "ann@example.com"], n_topics=5, pretokenized=True, **QUICK).fit(told)
    assert {"4111", "2024"} <= set(model.analysis_.topics()["words"].explode())
    model.analysis_.plot(tmp_path / "page.html", aspect="ann@example.com")
    assert not re.search("ann@|4111", page := readable(tmp_path / "page.html"))
    assert '"2024"' in page


def test_a_column_is_read_by_its_name_and_by_most_of_its_cells():
    rng = np.random.default_rng(0)
    phones = np.where(np.arange(300) % 7, rng.integers(20_000_000, 90_000_000, 300), np.nan)
    amounts, days = rng.integers(10**9, 10**10, 300), pd.date_range("2024-01-01", periods=300, freq="7h").astype(str)
    result = survey(np.arange(300) % 3 == 0, homePhone=phones, takings=amounts, called=days)._result
    with warnings.catch_warnings(action="error"):
        shown = masked(result, ["homePhone", "takings", "called"])
    assert shown.counts == {PHONE: np.isfinite(phones).sum()}
    assert shown.result.corpus.column("takings").equals(result.corpus.column("takings"))


def test_a_cards_security_code_is_masked_with_it():
    assert mask_contacts(["4111 1111 1111 1111 cvv 123"])[0] == ["•••• •••• •••• •••• cvv •••"]
