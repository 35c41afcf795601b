"""Real kills, a full disk and two writers: the old analysis or the new one, whole."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest

import foto

WITH_LITTLE_ROOM = """
import resource, foto.cli
resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))
foto.cli.main()
"""
SAVE_FOREVER = """
import os, sys, foto
folder, name = sys.argv[1:]
analysis = foto.load(folder).rename(0, name)
while sys.stdin.readline():
    if not (child := os.fork()):
        while True:
            analysis.save(folder, overwrite=True)
    print(child, flush=True)
    os.waitpid(child, 0)
    print("gone", flush=True)
"""


@pytest.fixture
def folder(example, tmp_path):
    return shutil.copytree(example / "analysis", tmp_path / "analysis")


def test_two_writers_that_are_killed_at_any_moment_leave_a_whole_analysis(folder, analysis):
    command = [sys.executable, "-W", "ignore", "-c", SAVE_FOREVER, folder]
    writers = [
        subprocess.Popen([*command, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        for name in "AB"
    ]
    seen = set()
    for pause in np.random.default_rng(0).uniform(0, 0.25, 12):
        for writer in writers:
            writer.stdin.write("\n")
        children = [int(writer.stdout.readline()) for writer in writers]
        try:
            time.sleep(pause)
            assert len(foto.load(folder).documents()) == 1039
        finally:
            for child in children:
                os.kill(child, signal.SIGKILL)
        assert [writer.stdout.readline() for writer in writers] == ["gone\n"] * 2
        seen.add(foto.load(folder).topics()["name"][0])
    for writer in writers:
        writer.communicate()
    assert seen & {"A", "B"}
    analysis.save(folder, overwrite=True)
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize(
    "arguments", ["rename analysis 0 Mine", "rename analysis 0 Mine --out new", "export analysis --out old.xlsx"]
)
def test_a_disk_that_takes_no_more_changes_nothing(folder, tmp_path, arguments):
    (tmp_path / "old.xlsx").write_text("an earlier export")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    done = subprocess.run(
        [sys.executable, "-B", "-c", WITH_LITTLE_ROOM, *arguments.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (1, "Error: File too large\n")
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_ctrl_c_exits_cleanly_and_keeps_the_vectors_so_far(example, tmp_path):
    texts = [f"{text} {number}" for text in foto.load_example()["text"] for number in range(30)]
    (tmp_path / "many.txt").write_text("\n".join(" ".join(text.split()) for text in texts))
    command = [sys.executable, "-m", "foto", "fit", "many.txt", "--out", "result"]

    def cached():
        with closing(sqlite3.connect(tmp_path / "vectors.sqlite")) as database:
            tables = database.execute("SELECT name FROM sqlite_master").fetchall()
            return database.execute("SELECT count(*) FROM vectors").fetchone()[0] if tables else 0

    with subprocess.Popen(
        command, cwd=tmp_path, env={**os.environ, "FOTO_CACHE": "."}, stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and cached() < 100:
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert 100 <= cached() < len(texts)
    assert not (tmp_path / "result").exists()
