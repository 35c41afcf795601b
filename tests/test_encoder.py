import os
import socket
import sqlite3
import subprocess
import sys

import numpy as np
import pytest
from corpora import THEMES
from tiny_encoder import WINDOW, write_encoder

import foto
from foto.vectors.sentences import bert_cpu
from foto.vectors.sentences.encoder import Encoder

TEXTS = [
    "refund the fee",
    "parcel",
    "refund the fee",
    "kettle toaster oven blender fridge saucepan whisk grater teapot",
]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FOTO_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the network."""
    seen, original = [], Encoder._encode
    monkeypatch.setattr(Encoder, "_encode", lambda self, texts: seen.extend(texts) or original(self, texts))
    return seen


def test_each_distinct_text_is_encoded_once_for_each_encoder(encoder, cache, encoded, tmp_path):
    first = Encoder(str(encoder)).encode(TEXTS)
    np.testing.assert_array_equal(Encoder(str(encoder)).encode(TEXTS[::-1]), first[::-1])
    assert sorted(encoded) == sorted(set(TEXTS))
    assert not np.allclose(Encoder(str(write_encoder(tmp_path, seed=1))).encode(TEXTS), first, atol=0.01)


def test_the_graph_is_built_once_for_each_encoder(encoder, cache, tmp_path, monkeypatch):
    built, original = [], bert_cpu.as_onnx
    monkeypatch.setattr(bert_cpu, "as_onnx", lambda bert: built.append(bert) or original(bert))
    first, again = (Encoder(str(encoder))._encode(TEXTS) for _ in range(2))
    np.testing.assert_array_equal(first, again)
    assert len(built) == 1
    Encoder(str(write_encoder(tmp_path, seed=1))).prepare()
    assert len(built) == 2


def test_the_cache_is_private_and_holds_no_text(encoder, cache):
    Encoder(str(encoder)).encode(TEXTS)
    (file,) = cache.iterdir()
    assert b"refund" not in file.read_bytes()
    assert os.name == "nt" or not (cache.stat().st_mode | file.stat().st_mode) & 0o077


def test_a_damaged_cache_is_computed_again(encoder, cache):
    expected = Encoder(str(encoder)).encode(TEXTS)
    with sqlite3.connect(cache / "vectors.sqlite") as database:
        database.execute("UPDATE vectors SET vector = zeroblob(128)")
    database.close()
    np.testing.assert_array_equal(Encoder(str(encoder)).encode(TEXTS), expected)
    (cache / "vectors.sqlite").write_bytes(b"not a database" * 100)
    np.testing.assert_array_equal(Encoder(str(encoder)).encode(TEXTS), expected)


def test_a_text_longer_than_the_window_is_read_to_its_end(encoder, cache):
    long, ending = Encoder(str(encoder)).encode(["refund " * WINDOW + "garden " * 3 * WINDOW, THEMES[4]])
    assert long @ ending > 0.5


def test_an_analysis_refuses_an_encoder_that_has_changed(tmp_path, texts):
    model = foto.FocusMap(encoder=write_encoder(tmp_path)).fit(texts)
    model.analysis_.save(tmp_path / "saved")
    write_encoder(tmp_path, seed=1)
    with pytest.raises(foto.InputError, match="has changed"):
        foto.load(tmp_path / "saved").place(["refund"])


@pytest.fixture
def without_network():
    """Runs the command with the model hub's address set to a closed port on this machine."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = {**os.environ, "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}

        def run(*arguments, **environment):
            command = [sys.executable, "-m", "foto", *map(str, arguments)]
            return subprocess.run(command, env={**offline, **environment}, capture_output=True, text=True)

        yield run


def test_a_downloaded_encoder_needs_no_network(example, without_network, tmp_path):
    done = without_network("search", example / "analysis", "an unheard-of question", FOTO_CACHE=str(tmp_path))
    assert (done.returncode, done.stderr) == (0, "")


def test_without_network_or_encoder_the_message_says_what_to_do(example, without_network, tmp_path):
    done = without_network("fit", example / "support.csv", "--out", tmp_path / "out", HF_HUB_CACHE=str(tmp_path))
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1
    assert "--encoder FOLDER" in done.stderr


def test_the_cache_command_shows_its_size_and_clears_only_its_own(encoder, cache, run, encoded):
    Encoder(str(encoder)).encode(TEXTS)
    (cache / "mine.txt").write_text("mine")
    assert "MB" in run("cache")[1]
    assert run("cache", "--clear")[0] == 0
    assert [file.name for file in cache.iterdir()] == ["mine.txt"]


def test_no_dependency_keeps_a_telemetry_identity(encoder, tmp_path):
    plain = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name and name != "CI"}
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "FOTO_CACHE"], str(tmp_path))
    code = f"from foto.vectors.sentences.encoder import Encoder; Encoder({str(encoder)!r}).encode(['refund'])"
    subprocess.run([sys.executable, "-c", code], env=plain | homes, check=True)
    assert [file.name for file in tmp_path.rglob("*")] == ["vectors.sqlite"]
