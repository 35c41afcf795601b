"""The user's own work is lost only when they ask for that, and foto's own output is replaced freely."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import foto


@pytest.fixture(scope="module")
def made(texts, encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    pd.DataFrame({"comment": texts, "shop": ["north", "south"] * 150}).to_csv(folder / "in.csv", index=False)
    with pytest.raises(SystemExit, match="0"):
        foto.cli.main(
            f"fit {folder}/in.csv --aspect refund --aspect parcel --out {folder}/a -q --encoder {encoder}".split()
        )
    return folder


@pytest.fixture
def do(made, encoder, run, tmp_path, monkeypatch):
    """Runs a line in a folder with a copy of `in.csv` and its analysis `a`; returns its errors."""
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "here"))

    def call(line):
        status, _, errors = run(*line.split(), *["--encoder", encoder] * line.startswith("fit"))
        return errors if status else ""

    return call


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def judge(do, folder="a", name="sheet.csv"):
    assert not do(f"audit {folder} --aspect refund --sample 30 --out {name}")
    sheet = pd.read_csv(name)
    sheet.assign(relevant=sheet["text"].str.contains("refund")).to_csv(name, index=False)
    return f"audit {folder} --aspect refund --judged {name}"


def test_no_command_loses_work_and_each_refuses_before_its_own(do, monkeypatch):
    shutil.copytree("a", "plain")
    learn = judge(do, "plain", "other.csv")
    pd.DataFrame({"row": [0, 1], "parcel": ["yes", "no"]}).to_csv("coded.csv", index=False)
    assert not do("teach a coded.csv --out a") + do("rename a 0 Mine") + do(judge(do))
    before = contents()
    with monkeypatch.context() as patch:
        for operation in ("fit", "focus", "place"):
            patch.setattr(foto.operations, operation, None)
        for line in (
            "fit in.csv --aspect refund --aspect parcel --out a",
            "focus plain --aspect refund --out a",
            "place plain in.csv --out a",
            "merge plain 0 1 --out a",
            "teach plain coded.csv --out a",
            f"{learn} --learn a",
        ):
            assert all(part in do(line) for part in ("'Mine'", "the audit of 'refund'", "--overwrite")), line
        assert "the audit of 'refund'" in do("focus a --aspect refund=repay --out a")
        assert "2 texts that 'parcel' was taught with" in do("focus a --aspect refund --aspect parcel --out a")
        assert "the audit of 'refund'" in do("place a in.csv --append --out a")
    assert contents() == before
    assert not do("focus a --cutoff refund=0.7 --out a") + do("rename a 0 Other") + do("undo a --out a")
    assert (foto.load("a").topics()["name"][0], list(foto.load("a").audits())) == ("Mine", ["refund"])
    assert not do("fit in.csv --out a --overwrite")
    assert not foto.load("a").audits()


def test_a_script_runs_twice(do):
    learn = judge(do)
    script = [
        "fit in.csv --aspect refund --like repay --out fitted",
        "rename a 0 Mine --out named",
        "focus named --aspect parcel --out focused",
        f"{learn} --learn taught",
        "teach a --draw draw.csv",
        "export a --out all.csv",
        "export a --table codes --out codes.xlsx",
        "trends a --by shop --out trends.csv",
        "plot a --out map.html",
    ]
    assert not any(map(do, script * 2))


def test_outputs_from_another_machine_are_replaced(do, monkeypatch, tmp_path):
    script = [f"export a --table {table} --out {table}.csv" for table in ("documents", "codes", "topics", "aspects")]
    script += ["export a --out all.parquet", "report a --out report.xlsx", "crosstab a --by shop --out cross.xlsx"]
    for machine in "AB":
        monkeypatch.setenv("FOTO_CACHE", str(tmp_path / machine))
        assert not any(map(do, script))


def test_the_library_keeps_work_too(model, tmp_path):
    plain = model.analysis_
    plain.rename(0, "Mine").save(tmp_path)
    with pytest.raises(foto.InputError, match=r"'Mine'.*overwrite=True"):
        plain.save(tmp_path)
    if not isinstance(model, foto.FocusMap):
        with pytest.raises(foto.InputError, match="'Mine'"):
            foto.load(tmp_path).focus(["password"]).save(tmp_path)
    foto.load(tmp_path).undo().save(tmp_path)
    judged = [replace(found, judgements=[(3, True), (4, None)]) for found in plain._result.aspects]
    plain._with(replace(plain._result, aspects=judged)).save(tmp_path)
    with pytest.raises(foto.InputError, match="1 judgement of 'money'"):
        plain.save(tmp_path)
    plain.save(tmp_path, overwrite=True)


def test_of_edits_at_once_one_is_saved_and_the_others_are_told(made, tmp_path):
    def save(topic):
        try:
            return foto.load(made / "a").rename(topic, f"Mine {topic}").save(tmp_path / "b") or f"Mine {topic}"
        except foto.InputError:
            return None

    with ThreadPoolExecutor(3) as pool:
        (saved,) = filter(None, pool.map(save, range(3)))
    assert saved in foto.load(tmp_path / "b").topics()["name"].tolist()


def test_an_edited_input_a_judged_sheet_and_a_changed_export_stay(do):
    table = pd.read_csv("in.csv")
    pd.concat([table, table[:1]]).to_csv("in.csv", index=False)
    table.rename(columns={"comment": "said"}).assign(mine=1).to_excel("in.xlsx", index=False)
    judge(do)
    pd.DataFrame({"row": [0, 1], "parcel": ["yes", "no"]}).to_excel("coded.xlsx", index=False)
    assert not do("export a --out all.csv")
    pd.read_csv("all.csv").assign(mine="checked").to_csv("all.csv", index=False)
    before = contents()
    for line, cause in {
        "trends a --by shop --out new.csv --out in.csv": "input of this analysis",
        "report a --out in.xlsx": "input of this analysis",
        "export a --out sheet.csv": "judgements",
        "crosstab a --by shop --out coded.xlsx": "judgements",
        "teach a --draw sheet.csv": "not an empty sheet",
        "export a --out all.csv": "changed since foto wrote it",
    }.items():
        assert all(part in do(line) for part in (cause, "--overwrite")), line
    assert contents() == before
    assert not do("export a --out all.csv --overwrite") + do("export a --out all.csv")


def test_a_survey_of_several_questions_is_told_from_its_exports(do, texts, monkeypatch, tmp_path):
    survey = pd.DataFrame({"good": texts[:150], "bad": texts[150:]})
    survey.to_csv("survey.csv", index=False)
    assert not do("fit survey.csv --text good --text bad --aspect refund --out b") + do("export b --out all.csv")
    survey.assign(mine=1).to_csv("survey.csv", index=False)
    monkeypatch.setenv("FOTO_CACHE", str(tmp_path / "another machine"))
    assert not do("export b --out all.csv")
    assert "input of this analysis" in do("export b --out survey.csv")


def test_an_input_that_was_rewritten_wholly_stays(do):
    assert not do("fit in.csv --out b")
    Path("in.csv").write_text("other,columns\nand,rows\n")
    assert "foto has read" in do("export b --out in.csv")


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such permissions.")
def test_what_was_private_stays_private(do):
    lines = ["rename a 0 Mine", *(f"export a --out all.{end}" for end in ("csv", "xlsx", "parquet", "sav"))]
    assert not any(map(do, lines := [*lines, "plot a --out map.html"]))
    for path in Path().rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    assert not any(map(do, lines))
    assert {stat.S_IMODE(path.stat().st_mode) for path in Path().rglob("*")} == {0o600, 0o700}


def test_a_file_that_is_open_in_excel_is_named_with_the_remedy(do, monkeypatch):
    def as_on_windows(scratch, path):
        raise PermissionError(13, "Access is denied", str(scratch), None, str(path))

    assert not do("export a --out all.xlsx")
    before = contents()
    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert "'all.xlsx': it is open in another program, such as Excel" in (errors := do("export a --out all.xlsx"))
    assert ("Close it" in errors, ".foto-" in errors, contents()) == (True, False, before)
