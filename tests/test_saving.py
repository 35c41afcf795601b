import errno
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import foto


def assert_equal_analyses(first, second):
    for table in ("documents", "topics", "aspects", "word_distributions"):
        pd.testing.assert_frame_equal(getattr(first, table)(), getattr(second, table)())


@pytest.fixture
def saved(example, tmp_path):
    return shutil.copytree(example / "analysis", tmp_path / "analysis")


def test_an_analysis_opens_as_it_was_saved(model, tmp_path):
    frame = pd.DataFrame(
        {
            "text": ["refund", None, 42],
            "id": ["007", "008", None],
            "when": pd.to_datetime(["2025-01-01", None, "2025-03-01"]),
            "mixed": [1, "a", [2]],
            5: [1.5, None, 2],
        },
        index=["a", "b", "b"],
    )
    for analysis in (model.analysis_, model.analysis_.place(frame)):
        analysis.save(tmp_path / "deep" / "analysis")
        assert_equal_analyses(foto.load(tmp_path / "deep" / "analysis"), analysis)
    assert {path.suffix for path in tmp_path.rglob("*") if path.is_file()} == {".json", ".parquet", ".safetensors"}


@pytest.mark.parametrize("name", ["focus", "foto", "wtm", "plsv"])
def test_an_analysis_of_format_1_opens_whole(name):
    analysis = foto.load(Path(__file__).with_name("saved") / name)
    for table in ("documents", "topics", "aspects"):
        expected = pd.read_parquet(Path(__file__).with_name("saved") / name / f"{table}.parquet")
        got = getattr(analysis, table)()[expected.columns]
        assert json.loads(got.to_json()) == json.loads(expected.to_json())
    assert (analysis.audits()["money"]["judged"], len(analysis.undo().topics())) == (20, 5)
    documents = analysis.documents()
    vectors = {"vectors": np.eye(6)[[0]]} if name == "focus" else {}
    assert analysis.place(documents["text"][:1], **vectors).documents()["topic"][0] == documents["topic"][0]
    assert name != "focus" or analysis.focus(["parcel"]).aspects()["matches"][0] > 0


def test_an_analysis_of_format_1_with_placed_and_taught_texts_opens_whole_and_is_saved_anew(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("saved") / "placed", tmp_path / "placed")
    foto.load(folder).save(folder)
    assert len(list(folder.glob("data-*"))) == 1
    analysis, expected = foto.load(folder), pd.read_parquet(folder / "documents.parquet")
    pd.testing.assert_frame_equal(analysis.documents()[expected.columns], expected)
    later = pd.read_parquet(folder / "later.parquet").filter(regex="^(text|match_|relevance_)")
    pd.testing.assert_frame_equal(analysis.place(later["text"]).documents()[later.columns], later, rtol=0.2, atol=0.01)
    holds = expected["text"].str.contains("password")
    assert analysis.focus(["password"]).documents()["match_password"][holds].all()


def test_an_analysis_of_format_1_in_shards_opens_whole():
    analysis = foto.load(folder := Path(__file__).with_name("saved") / "shards")
    expected, documents = pd.read_parquet(folder / "documents.parquet"), analysis.documents()
    pd.testing.assert_frame_equal(documents[expected.columns], expected)
    assert analysis.focus(["volcano"]).documents()["match_volcano"].equals(documents["match_rare"])
    rare = documents[documents["match_rare"]][:1]
    assert analysis.place(rare["text"], vectors=np.eye(6)[[5]]).documents()["match_rare"].all()


def test_replacing_an_analysis_keeps_the_users_files_and_no_old_data(analysis, saved):
    (saved / "notes.txt").write_text("mine")
    analysis.place(["refund"]).save(saved)
    assert len(foto.load(saved).documents()) == 1
    assert (saved / "notes.txt").read_text() == "mine"
    assert len(list(saved.glob("data-*"))) == 1


@pytest.mark.parametrize("name", ["thesis.txt", "analysis.json"])
def test_a_folder_that_is_no_analysis_is_never_replaced(analysis, tmp_path, name):
    (tmp_path / name).write_text('{"mine": true}')
    with pytest.raises(foto.InputError, match="left as it is"):
        analysis.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_save_that_fails_leaves_things_as_they_were(analysis, saved, tmp_path, monkeypatch):
    def full_disk(arrays):
        raise OSError("No space left on device")

    before = sorted(tmp_path.rglob("*"))
    monkeypatch.setattr("foto.records.save", full_disk)
    for target in (saved, tmp_path / "new"):
        with pytest.raises(OSError, match="No space"):
            analysis.place(["refund"]).save(target)
    assert sorted(tmp_path.rglob("*")) == before
    assert_equal_analyses(foto.load(saved), analysis)


@pytest.mark.parametrize("drive", ["with locks", "without locks"])
def test_saves_at_once_take_turns_and_leave_no_lock_behind(analysis, tmp_path, monkeypatch, drive):
    def refuse(*arguments):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    if drive == "without locks":
        monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    renamed = [analysis.rename(0, name) for name in "ABCD"]
    for _ in ("a new folder", "an old one"):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda own: own.save(tmp_path / "analysis", overwrite=True), renamed))
        assert foto.load(tmp_path / "analysis").topics()["name"][0] in "ABCD"
        assert (len(list(tmp_path.iterdir())), len(list((tmp_path / "analysis").iterdir()))) == (1, 2)


def test_a_save_clears_what_a_killed_first_save_left(analysis, tmp_path):
    (tmp_path / ".foto-new-analysis" / "data-0123456789ab").mkdir(parents=True)
    (tmp_path / ".foto-lock-analysis").touch()
    analysis.save(tmp_path / "analysis")
    assert (len(list(tmp_path.iterdir())), len(list((tmp_path / "analysis").iterdir()))) == (1, 2)


def test_a_newer_format_is_refused_with_both_versions(saved):
    manifest = json.loads((saved / "analysis.json").read_text())
    (saved / "analysis.json").write_text(json.dumps({**manifest, "version": 99}))
    with pytest.raises(foto.InputError, match=f"version 99.*version {manifest['version']}"):
        foto.load(saved)


def test_a_file_cut_short_is_named(saved):
    for file in [path for path in saved.rglob("*") if path.is_file()]:
        whole = file.read_bytes()
        for damaged in (whole[: len(whole) // 2], bytes(len(whole))):
            file.write_bytes(damaged)
            with pytest.raises(foto.InputError, match=file.name):
                foto.load(saved)
        file.write_bytes(whole)


def test_a_manifest_cannot_point_outside_its_folder(analysis, saved, tmp_path):
    (tmp_path / "precious.txt").write_text("mine")
    manifest = json.loads((saved / "analysis.json").read_text())
    (saved / "analysis.json").write_text(json.dumps({**manifest, "files": {"../../precious.txt": 4}}))
    with pytest.raises(foto.InputError, match="damaged"):
        analysis.save(saved)
    assert (tmp_path / "precious.txt").exists()
