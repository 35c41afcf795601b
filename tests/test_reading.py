"""Files as people save them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from saved_files import LATE, ROWS, TABLE, as_csv, workbook, zipped

import foto
from foto.table.corpus import as_corpus, read_corpus
from foto.table.reading import Reading

RECORDS = TABLE.to_dict("records")


BODY = as_csv(header=False)
FORMS = {
    "plain.csv": as_csv(),
    "packed.csv.gz": gzip.compress(as_csv().encode()),
    "packed.tsv.bz2": bz2.compress(as_csv(sep="\t").encode()),
    "packed.csv.xz": lzma.compress(as_csv().encode()),
    "export.zip": zipped("export.csv", as_csv()),
    "marked.CSV": as_csv(sep=";", lineterminator="\r\n").encode("utf-8-sig"),
    "unicode.txt": as_csv(sep="\t").encode("utf-16"),
    "windows.csv": as_csv().encode("cp1252"),
    "mac.csv": as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "titled.csv": "Export for March\n\n" + as_csv() + ",\n\n",
    "padded.csv": "Export for March;\n;\n" + as_csv(sep=";"),
    "details.csv": "Exported:,2025-03-01\nBy:,the help desk\n\n" + as_csv(),
    "hinted.csv": "sep=;\n" + as_csv(sep=";"),
    "spaced.csv": " id , text \n" + BODY,
    "trailing.csv": as_csv(TABLE.assign(**{"": ""})),
    "qualtrics.csv": 'id,text\nResponse ID,"Why, exactly?"\n"{""ImportId"":""id""}","{""ImportId"":""Q1""}"\n' + BODY,
    "surveymonkey.csv": "id,text\n,Open-Ended Response\n" + BODY,
    "joined.csv": as_csv(TABLE[:2]) + as_csv(TABLE[2:]),
    "records.jsonl": TABLE.to_json(orient="records", lines=True),
    "lines.json": TABLE.to_json(orient="records", lines=True),
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"count": 5, "data": {"tickets": RECORDS}}),
    "columns.json": TABLE.to_json(),
    "split.json": TABLE.to_json(orient="split"),
    "table.parquet": TABLE.to_parquet(),
    "book.xlsx": workbook(Notes=[["Read me"]], Answers=[["A title"], [], ["id", "text"], *ROWS]),
    "misnamed.csv": workbook(Sheet=[["id", "text"], *ROWS]),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(save, name):
    table = foto.read_table(save(name, FORMS[name]))
    assert (list(table.columns), table.to_numpy().tolist()) == (["id", "text"], ROWS)


@pytest.mark.parametrize("name", ["plain.csv", "unicode.txt", "records.jsonl", "packed.csv.gz", "book.xlsx"])
def test_standard_input_reads_as_a_file_does(name, monkeypatch):
    content = FORMS[name] if isinstance(FORMS[name], bytes) else FORMS[name].encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert foto.read_table("-").to_numpy().tolist() == ROWS


@pytest.mark.parametrize("seed", range(40))
def test_any_table_reads_back_equal_in_any_form(save, seed):
    rng = np.random.default_rng(seed)
    pieces = [
        "late",
        "the parcel",
        "007",
        "1,5",
        ";",
        ",",
        "\t",
        '"',
        "''",
        "\n",
        "NA",
        "null",
        "é",
        "退款",
        "😡",
        "=1",
        "#",
        "\\",
        "|",
    ]
    names = list(rng.permutation(["text", "Answer id", "größe", "b"][: rng.integers(1, 5)]))
    rows = [[" ".join(["x", *rng.choice(pieces, rng.integers(5))]) for _ in names] for _ in range(rng.integers(1, 40))]
    table = pd.DataFrame(rows, columns=names)
    separator, ending = rng.choice([",", ";", "\t"]), rng.choice(["\n", "\r\n", "\r"])
    title = rng.choice(["", f"Survey{ending}{ending}", f"Survey{separator * (len(names) - 1)}{ending}"]) * (
        len(names) > 1
    )
    delimited = title + as_csv(
        table, sep=separator, lineterminator=ending, quoting=csv.QUOTE_ALL if ending == "\r" else 0
    )
    forms = {
        "t.csv": delimited.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])),
        "t.json": table.to_json(orient="records", force_ascii=False),
        "t.jsonl.gz": gzip.compress(table.to_json(orient="records", lines=True).encode()),
        "t.parquet": table.to_parquet(),
        "t.xlsx": workbook(Sheet=[names, *rows]),
    }
    for name, content in forms.items():
        read = foto.read_table(save(name, content))
        assert (name, list(read.columns), read.to_numpy().tolist()) == (name, names, rows)


def test_plain_lines_and_a_bare_column_keep_their_commas_and_quotes(save):
    texts = ["late, again", '"Great" service, really', "fine", "broken, twice, sadly"]
    for name, header in (("lines.txt", ""), ("bare.csv", "Text\n"), ("bare.csv", "Comments\n")):
        assert read_corpus(save(name, header + "\r\n".join(texts)), Reading()).texts == texts
    assert foto.read_table(save("bare.csv", "\n".join(texts)), header=False)["text"].tolist() == texts
    assert (
        foto.read_table(save("raw.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)))["text"].tolist()
        == texts
    )


def test_a_folder_gives_a_row_for_each_text_file(save, tmp_path):
    for name, content in {
        "note10.txt": "ten\nlines",
        "note2.txt": "zwölf\r\n".encode("utf-16"),
        "e.txt": "",
        ".x.txt": "x",
        "a.png": b"\0",
    }.items():
        save(name, content)
    corpus = read_corpus(tmp_path, Reading())
    assert corpus.table.to_numpy().tolist() == [["e.txt", ""], ["note2.txt", "zwölf"], ["note10.txt", "ten\nlines"]]
    assert "Left out 1 file" in corpus.notices[0]


def test_unnamed_and_repeated_columns_are_all_kept(save):
    table = foto.read_table(save("t.csv", ",text,note,note\n0,late,a,b\n"))
    assert table.to_dict("records") == [{"column_1": "0", "text": "late", "note": "a", "note_2": "b"}]


def test_a_cell_that_reads_text_is_not_taken_for_the_header(save):
    table = foto.read_table(save("sms.csv", "channel,message\nmail,hello\ntext,late; text; again\n"))
    assert table["channel"].tolist() == ["mail", "text"]


def test_a_first_line_that_is_a_record_is_not_lost(save):
    corpus = read_corpus(save("t.csv", "".join(f"{i},The parcel number {i} is late\n" for i in range(9))), Reading())
    assert corpus.texts[0] == "The parcel number 0 is late"


def lines(form):
    return "".join(form.format(i=i, name=text.split()[2].title(), text=text) + "\n" for i, text in enumerate(LATE))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("index.csv", ",type,body\n" + lines('{i},text,"{text}"')),
        ("ids.csv", lines('T00{i},"{text}"')),
        ("ticked.csv", "id,Bus,Train,text\n" + lines('{i},Bus,Train,"{text}"')),
        ("alike.csv", lines('{i},north,web,"{text}"')),
        ("greeting.csv", "Comment\n" + lines("{text}")),
        ("titled.csv", "Our survey\n\nFeedback\n" + lines("{text}")),
        ("unnamed.csv", "Name,Feedback,,\n" + lines('{name},"{text}",web,UK')),
        ("kind.csv", "agent,type,text\n" + lines(',Response,"{text}"')),
        ("details.csv", "Exported by,Ann\nSurvey,Spring\nName,text\n" + lines('{name},"{text}"')),
        ("details.csv", "Exported by,Ann\nSurvey,Spring\nName,Comment\n" + lines('{name},"{text}"')),
        ("links.json", json.dumps({"comments": LATE, "links": [{"rel": "next"}]})),
        (
            "keyed.json",
            json.dumps({f"u{i}": {"text": text, "replies": [{"by": "x"}] * (i == 1)} for i, text in enumerate(LATE)}),
        ),
    ],
    ids=lambda value: value[:12],
)
def test_no_record_is_taken_for_a_header_nor_a_header_for_a_record(save, name, content):
    assert read_corpus(save(name, content), Reading()).texts == LATE


def test_a_quoted_text_may_look_like_records_in_a_file_that_quotes_properly(save):
    table = pd.DataFrame({"text": [*LATE, "I paid 1,000\nand got nothing"], "channel": "web"})
    assert foto.read_table(save("t.csv", as_csv(table))).equals(table)


def test_a_sheet_is_chosen_by_name_or_number(save):
    book = save("book.xlsx", workbook(March=[["text", "n"], ["a", 7]], April=[["text", "n"], ["b", 2.5]]))
    assert [foto.read_table(book, sheet=sheet).to_numpy().tolist() for sheet in ("march", 2)] == [
        [["a", "7"]],
        [["b", "2.5"]],
    ]


def test_the_evident_text_column_is_taken_and_named(save):
    rows = "".join(
        f"{i};Ann Lee;ann{i}@example.org;Very satisfied overall;I waited {i} days for it\n" for i in range(30)
    )
    corpus = read_corpus(save("t.csv", f"Our survey;;;;\nid;name;mail;rating;What went wrong?\n{rows}"), Reading())
    assert (corpus.text_column, len(corpus)) == ("What went wrong?", 30)
    assert "taken from the column 'What went wrong?'" in corpus.notices[-1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "id,text\n1,fine\n2,late, again\n3,fine\n", "line 3 has 3 cells"),
        ("t.csv", 'id,text\n1,fine\n2,"late\n3,fine\n', "line 3 is not closed"),
        ("t.csv", 'id,text\n1,fine\n2,"late\n3,fine\n4,a screen of 15"\n5,good\n', "line 3 takes the next 2 lines"),
        (
            "t.csv",
            'name,text\nAnn,"Great\nBo,late, again\nCy,a screen of 15"\nDi,fine\n',
            "line 2 takes the next 2 lines",
        ),
        ("t.csv", "Ann,The parcel came three days late.\nBo,It was left out in the rain.\n", "--no-header"),
        ("t.csv", "id,text\n1,fine\n2,late\nTotal: 2\n", "footer"),
        ("t.jsonl", '[1, "late"]\n[2, "fine"]\n', "records are lists"),
        ("t.csv", "Where is my parcel?\nIt is late again\n", "--no-header"),
        ("t.csv", "title,body\nMy parcel is late,It has been three weeks\n", "'title', 'body'"),
        ("t.jsonl", '{"text": "a"}\n{"text": \n', "line 2"),
        ("t.json", '{"a": [{"text": "x"}], "b": [{"text": "y"}]}', "several lists"),
        ("t.xlsx", workbook(March=[["text"], ["a"]], April=[["text"], ["b"]]), "'March', 'April'"),
        ("t.xlsx", workbook(Sheet=[["text"], ["a"]])[:900], "Cannot read"),
        ("t.csv.gz", gzip.compress(as_csv().encode())[:-9], "Cannot read"),
        ("t.pdf", "%PDF", "--format"),
        ("t.txt", "refund " * 150_000, "1,000,000 characters in the text of row 0"),
        ("t.csv", "text" + ",c" * 10_000 + "\n", "10,000 columns"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_is_ambiguous_broken_or_too_large_is_refused_with_its_cause(save, name, content, message):
    with pytest.raises(foto.InputError, match=message):
        read_corpus(save(name, content), Reading())


@pytest.mark.parametrize("rows", [2, 300])
@pytest.mark.parametrize("stray", ["It’s the café\n".encode("cp1252"), "It’s the café".encode()[:-1]])
def test_a_stray_byte_in_utf8_is_named_and_garbles_nothing(save, rows, stray):
    file = save("t.csv", ("text\n" + "It’s the café\n" * rows).encode() + stray)
    with pytest.raises(foto.InputError, match=f"line {rows + 2} is not valid utf-8.*--encoding utf-8:replace"):
        foto.read_table(file)
    *sound, damaged = foto.read_table(file, encoding="utf-8:replace")["text"]
    assert (sound, damaged[-4:]) == (["It’s the café"] * rows, "caf\ufffd")


@pytest.mark.parametrize("groups", [["north", "south"], ["North East Region", "South West Region"]])
def test_a_table_without_texts_is_refused(save, groups):
    rows = "".join(f"2025-03-{1 + i % 28:02},{groups[i % 2]},{i}.50\n" for i in range(60))
    with pytest.raises(foto.InputError, match="None of the columns seems to hold texts"):
        read_corpus(save("t.csv", f"date,group,amount\n{rows}"), Reading())


def test_polars_objects_are_taken_as_they_are():
    frame = pl.DataFrame({"id": [2**60, None], "text": ["late", None]})
    for given in (frame, frame.lazy(), frame["text"]):
        assert as_corpus(given).texts == ["late", ""]
    assert as_corpus(frame).table["id"][0] == 2**60


@pytest.mark.parametrize("seed", range(25))
def test_any_list_of_strings_gives_a_row_for_each_or_a_clear_refusal(encoder, seed, tmp_path):
    rng = np.random.default_rng(seed)
    pieces = [
        "",
        " ",
        "refund",
        "the",
        "\0",
        "\ud83d",
        "😡",
        "退款",
        "\u202e",
        "#",
        "@",
        "<b>",
        "&#0;",
        "http://a.b/c",
        "İ",
        "1",
        "a" * 300,
        "\n",
        "מים",
    ]
    texts = [
        "".join(pieces[i] for i in rng.integers(len(pieces), size=rng.integers(6))) for _ in range(rng.integers(30))
    ]
    try:
        analysis = foto.FocusMap(["refund", "#"], encoder=encoder).fit(texts).analysis_
    except foto.InputError as error:
        assert str(error).startswith(("No usable text", "Too few texts"))
    else:
        analysis.save(Path(tmp_path, "saved"))
        assert foto.load(tmp_path / "saved").documents()["row"].tolist() == list(range(len(texts)))
        assert analysis.topics()["name"].str.strip().all()
        assert analysis.plot(tmp_path / "map.html")
