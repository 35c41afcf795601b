import json
import subprocess
import sys

import pandas as pd
import pytest
from corpora import themed_texts

import foto


def test_fit_shows_progress_and_ends_with_each_aspect(run, texts, tmp_path):
    scores = ["" if row % 3 else row % 5 for row in range(len(texts))]
    pd.DataFrame({"Message": texts, "score": scores}).to_csv(tmp_path / "texts.csv", index=False)
    options = ["--model", "foto", "--text", "message", "--aspect", "money=refund, invoice", "--ranking", "money=score"]
    status, out, err = run("fit", tmp_path / "texts.csv", *options, "--epochs", 100, "--out", tmp_path / "first")

    analysis = foto.load(tmp_path / "first")
    aspect = analysis.aspects().iloc[0]
    assert status == 0
    assert "Fitting the map: 100%" in err
    assert f"money: {aspect['matches']} texts" in out
    assert ", ".join(aspect["extension"]) in out
    assert any(name in out for name in analysis.topics()["name"])
    assert sum(text in out for text in set(texts)) >= 3

    word = aspect["extension"][0]
    assert run("focus", tmp_path / "first", "--strike", word, "--out", tmp_path / "second")[0] == 0
    assert word not in foto.load(tmp_path / "second").aspects()["extension"][0]


def test_show_gives_an_aspect_a_topic_or_all_topics(run, example, analysis):
    topic = analysis.topics().iloc[2]
    out = run("show", example / "analysis", "--topic", topic["topic"])[1]
    assert f"{topic['name']}: {topic['size']} texts" in out
    assert topic["examples"][0][:30] in out
    out = run("show", example / "analysis", "--topics")[1]
    assert all(name in out for name in analysis.topics()["name"])
    assert run("show", example / "analysis", "--aspect", "password")[1].count("“") >= 10


def test_search_lists_texts_with_their_topics(run, example, analysis):
    best = analysis.search("cancel my subscription", 3)
    out = run("search", example / "analysis", "cancel my subscription", "-n", 3)[1]
    assert all(str(row) in out for row in best["row"])
    assert best["topic_name"].iloc[0].split(",")[0] in out
    assert "No text matches" in run("search", example / "analysis", "volcano")[1]


def test_focus_refines_the_present_aspects(run, example, analysis, tmp_path):
    options = ["--exclude", "refund=store credit", "--cutoff", "password=0.9", "--out", tmp_path / "refined"]
    assert run("focus", example / "analysis", *options)[0] == 0
    before, after = analysis.documents(), foto.load(tmp_path / "refined").documents()
    credit = before["text"].str.contains("store credit")
    assert before["match_refund"][credit].any()
    assert not after["match_refund"][credit].any()
    assert after["match_password"].tolist() == (before["relevance_password"] >= 0.9).tolist()


def test_texts_cannot_steer_the_terminal(run, analysis, tmp_path):
    analysis.place(["refund [bold]now[/red] \x1b[2J :smile:"]).save(tmp_path / "placed")
    out = run("show", tmp_path / "placed")[1]
    assert "refund [bold]now[/red] [2J :smile:" in out
    assert "\x1b" not in out


def test_place_alone_or_appended(run, example, analysis, tmp_path):
    (tmp_path / "new.csv").write_text("text\nWhere is my refund?\nI forgot my password\n")
    for options, rows in (([], 2), (["--append"], len(analysis.documents()) + 2)):
        assert run("place", example / "analysis", tmp_path / "new.csv", "--out", tmp_path / "new", *options)[0] == 0
        documents = foto.load(tmp_path / "new").documents()
        assert len(documents) == rows
        assert documents[["match_refund", "match_password"]][-2:].to_numpy().tolist() == [[True, False], [False, True]]


def test_evaluate_prints_the_papers_measures(run, example):
    options = ["--labels", "channel", "--reference", example / "support.csv", "--json"]
    figures = json.loads(run("evaluate", example / "analysis", *options)[1])
    assert set(figures) >= {"knn", "npmi", "soac", "aucpr_tfidf", "aucpr_desm"}
    assert figures["npmi_coverage"] == 1
    assert f"{figures['npmi']:.3f}" in run("evaluate", example / "analysis")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fit missing.csv", "no file 'missing.csv'"),
        ("fit texts.csv --text txet", "no column 'txet'"),
        ("fit blank.csv", "No usable text"),
        ("fit header.csv", "No usable text"),
        ("fit empty.csv", "it is empty"),
        ("fit bare.csv", "If it is a text"),
        ("fit few.csv", "minimum is 5"),
        ("fit texts.csv --topics 0", "number of topics"),
        ("fit texts.csv --topics many", "'many'"),
        ("fit texts.csv --topics 500", "minimum of 500"),
        ("fit texts.csv --dims 4", "from 2 to 3"),
        ("fit texts.csv --seed -1", "seed"),
        ("fit texts.csv --model lda", "'lda'"),
        ("fit texts.csv --language klingon", "no language 'klingon'"),
        ("fit texts.csv --aspect money=", "no keyword"),
        ("fit texts.csv --aspect fee --aspect fee=bank", "Two aspects"),
        ("fit texts.csv --aspect fee --strike fees=bank", "no aspect 'fees'"),
        ("fit texts.csv --model foto --aspect fee --ranking score", "--ranking takes"),
        ("fit texts.csv --model foto --word-vectors missing.bin", "missing.bin"),
        ("fit texts.csv --model foto --learning-rate nan", "learning rate"),
        ("fit texts.csv --epochs 5", "Add --model foto"),
        ("fit texts.csv --model wtm --encoder x", "option of FocusMap"),
        ("fit texts.csv --model wtm --aspect fee --exclude bank", "keywords only"),
        ("fit texts.csv --aspect fee --cutoff 2", "between 0 and 1"),
        ("fit texts.csv --aspect fee --aspect bank --like hello", "which aspect"),
        ("fit texts.csv --encoder .", "not an encoder"),
        ("fit texts.csv --vectors texts.csv", "numpy.save"),
        ("fit texts.csv --model wtm --fast", "option of FocusMap"),
        ("fit texts.csv --codebook missing.toml", "no code book"),
        ("fit texts.csv --format pdf", "no format 'pdf'"),
        ("fit texts.csv --encoding klingon", "no encoding"),
        ("focus missing --aspect fee", "no analysis 'missing'"),
        ("focus .", "Say what to focus on"),
    ],
)
def test_bad_input_gets_one_message_before_any_work(run, arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, texts in {"texts": themed_texts(50)[0], "blank": ["", " "] * 5, "few": ["a fee"], "header": []}.items():
        pd.DataFrame({"text": texts}).to_csv(f"{name}.csv", index=False)
    (tmp_path / "empty.csv").touch()
    (tmp_path / "bare.csv").write_text("late parcel\n" * 9)
    status, out, err = run(*arguments.split(), "--out", "result")
    assert (status, out, err.count("Error")) == (2, "", 1)
    assert cause in err
    assert "%" not in err
    assert not (tmp_path / "result").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("show analysis --topic 999", "no topic '999'"),
        ("show analysis --aspect refnud", "Did you mean 'refund'"),
        ("show .", "not a foto analysis"),
        ("plot analysis --out map.gif", ".png, .svg, .pdf"),
        ("plot analysis --out map.png --color chanel", "Did you mean 'channel'"),
        ("export analysis --out table.doc", ".csv, .xlsx"),
        ("export analysis --out support.csv", "input of this analysis"),
        ("evaluate analysis --labels channel --k 5000", "neighbours"),
        ("place analysis support.csv --out analysis", "would replace the texts"),
        ("plot analysis --out map.html --columns chanel", "Did you mean 'channel'"),
        ("trends analysis --by channel --period week", "needs dates"),
        ("trends analysis --by date --out support.csv", "input of this analysis"),
        ("audit analysis --aspect refund", "Draw a sheet"),
        ("audit analysis --aspect refund --out support.csv", "left as it is"),
        ("audit analysis --aspect refund --judged support.csv", "not an audit sheet"),
        ("report analysis --out report.pdf", ".html, .xlsx"),
        ("rename analysis 999 name", "no topic '999'"),
        ("merge analysis 1 1", "two different topics"),
        ("split analysis 1 --parts 500", "cannot be split"),
        ("undo analysis", "no edit to undo"),
        ("fit support.csv --out support.csv", "is a file"),
        ("fit support.csv --out .", "left as it is"),
    ],
)
def test_a_bad_request_of_an_analysis_changes_nothing(run, arguments, cause, example, monkeypatch):
    monkeypatch.chdir(example)
    before = {path: path.read_bytes() for path in example.rglob("*") if path.is_file()}
    status, _, err = run(*arguments.split())
    assert status == 2
    assert cause in err
    assert {path: path.read_bytes() for path in example.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "pandas", "jax"}),
        (["show", "analysis"], {"jax", "onnxruntime", "sklearn", "matplotlib"}),
        (["export", "analysis", "--out", "{}/table.csv"], {"jax", "onnxruntime", "sklearn", "matplotlib"}),
        (["trends", "analysis", "--by", "date", "--out", "{}/trends.csv"], {"jax", "onnxruntime", "tokenizers"}),
        (["focus", "analysis", "--aspect", "parcel", "--out", "{}/focused"], {"jax", "onnx", "sklearn"}),
    ],
)
def test_light_commands_start_no_heavy_library(arguments, unwanted, example, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "foto", *(a.format(tmp_path) for a in arguments)]
    report = subprocess.run(command, cwd=example, capture_output=True, text=True, check=True).stderr
    assert not unwanted & {line.split("|")[-1].strip() for line in report.splitlines()}
