"""A real `dask scheduler` with two `dask worker` processes, all on 127.0.0.1."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import psutil
import pytest
from corpora import assert_same_answers, large_table, map_width
from distributed import Client, LocalCluster

import foto
from foto.progress import silent
from foto.table import splitting
from foto.workers import cluster as clusters

pytestmark = pytest.mark.xdist_group("cluster")
ASPECTS = {"money": ["refund", "invoice"], "rare": ["volcano"]}
TABLE = large_table()
CORES = "__import__('foto.devices').devices.cores()"
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


class Processes:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.workers = folder, stack, {}
        self.start("scheduler", "--port", "0", "--scheduler-file", folder / "scheduler.json")
        self.client = stack.enter_context(Client(scheduler_file=folder / "scheduler.json", set_as_default=False))
        self.address = json.loads((folder / "scheduler.json").read_text())["address"]

    def start(self, *arguments):
        environment = {**os.environ, "FOTO_CACHE": str(self.folder / "cache")}
        command = [Path(sys.executable).with_name("dask"), *map(str, arguments), *LOOPBACK]
        process = subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def add_worker(self, name, *options):
        self.workers[name] = self.start("worker", self.address, "--no-nanny", "--nthreads", 1, "--name", name, *options)

    def kill(self, name):
        self.workers.pop(name).kill()

    def settle(self):
        deadline = time.monotonic() + 60
        while len(self.client.nthreads()) != len(self.workers):
            assert time.monotonic() < deadline
            time.sleep(0.1)


@pytest.fixture(scope="module")
def processes(tmp_path_factory):
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "SHARD_ROWS", 250)
        yield Processes(tmp_path_factory.mktemp("dask"), stack)


@pytest.fixture
def cluster(processes):
    for name in {"first", "second"} - set(processes.workers):
        processes.add_worker(name)
    processes.settle()
    return processes


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for start in range(0, len(TABLE), 500):
        TABLE[start : start + 500].to_parquet(folder / f"part-{start}.parquet")
    return folder


@pytest.fixture(scope="module")
def local(encoder):
    return foto.FocusMap(ASPECTS, encoder=encoder, sample_size=200).fit(TABLE)


def test_the_command_fits_and_places_as_it_does_locally(cluster, files, local, encoder, run, tmp_path):
    options = ["--aspect", "money=refund,invoice", "--aspect", "rare=volcano", "--encoder", encoder, "--sample", 200]
    on_cluster = ["--scheduler", cluster.address, "--quiet"]
    assert run("fit", f"file://{files}/part-*.parquet", *options, *on_cluster, "--out", tmp_path / "fit")[0] == 0
    fitted, width = foto.load(tmp_path / "fit"), map_width(local)
    assert_same_answers(fitted.documents(), local.analysis_.documents(), width)
    assert fitted.topics()["name"].tolist() == local.analysis_.topics()["name"].tolist()

    (later := large_table(700, seed=3)).to_parquet(tmp_path / "later.parquet")
    assert run("place", tmp_path / "fit", tmp_path / "later.parquet", *on_cluster, "--out", tmp_path / "placed")[0] == 0
    placed, expected = foto.load(tmp_path / "placed").documents(), local.analysis_.place(later).documents()
    assert_same_answers(placed, expected, width)
    assert placed["fits_nothing"].equals(expected["fits_nothing"])
    assert not list(tmp_path.glob("*.unfinished"))
    assert not (cluster.folder / "cache").exists()


def test_a_small_corpus_gets_the_exact_answer(cluster, encoder, tmp_path):
    model = foto.FocusMap(ASPECTS, encoder=encoder)
    expected = model.fit(TABLE[:600]).analysis_
    found = model.fit(TABLE[:600], client=cluster.client, workdir=tmp_path).analysis_
    pd.testing.assert_frame_equal(found.documents(), expected.documents(), atol=1e-4)
    pd.testing.assert_frame_equal(found.topics(), expected.topics(), atol=1e-4)


def test_a_worker_that_is_killed_in_the_middle_loses_and_doubles_no_row(cluster, files, local, encoder, tmp_path):
    listening = set()

    def progress(stage, done, total):
        listening.update(c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN")
        if stage == "Encoding the texts" and done == 2:
            cluster.kill("first")

    before = {c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN"}
    model = foto.FocusMap(ASPECTS, encoder=encoder, sample_size=200)
    model.fit(foto.scan_parquet(files), client=cluster.client, workdir=tmp_path, progress=progress)
    assert list(cluster.workers) == ["second"]
    assert model.analysis_.documents()["id"].tolist() == TABLE["id"].tolist()
    assert_same_answers(model.analysis_.documents(), local.analysis_.documents(), map_width(local))
    assert listening <= before


def test_the_client_reads_no_shard_and_each_worker_loads_the_encoder_once(
    cluster, files, encoder, tmp_path, monkeypatch
):
    def loads():
        from foto.vectors.sentences.encoder import on_worker

        return on_worker.cache_info().misses

    for name in ("foto.table.shards._read", "foto.focusmap.shards.read_saved"):
        monkeypatch.setattr(name, lambda *arguments: pytest.fail("The client read a shard."))
    model = foto.FocusMap(ASPECTS, encoder=encoder, sample_size=200)
    assert len(model.fit(foto.scan_parquet(files), client=cluster.client, workdir=tmp_path).labels_) == len(TABLE)
    assert list(cluster.client.run(loads).values()) == [1, 1]


def test_bad_input_on_a_worker_is_reported_as_it_is_locally(cluster, encoder, run, tmp_path):
    pd.DataFrame({"text": ["refund"] * 400 + ["x" * 1_000_001]}).to_parquet(tmp_path / "long.parquet")
    arguments = ["--encoder", encoder, "--scheduler", cluster.address, "--out", tmp_path / "fit", "-q"]
    status, _, error = run("fit", tmp_path / "long.parquet", *arguments)
    assert (status, "row 400" in error) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["long.parquet"]


def test_a_worker_with_another_version_is_named_before_any_work(cluster, files, run, tmp_path):
    cluster.add_worker("old", "--preload", "import foto; foto.__version__ = '0.0.1'")
    try:
        cluster.settle()
        status, _, error = run("fit", files, "--scheduler", cluster.address, "--out", tmp_path / "fit")
    finally:
        cluster.kill("old")
    assert (status, len(error.splitlines())) == (2, 1)
    assert f"has foto 0.0.1, and this machine has foto {foto.__version__}" in error
    assert not list(tmp_path.iterdir())


def test_a_folder_that_the_workers_do_not_share_is_named(cluster, files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A relative path leads each process to a folder of its own.
    monkeypatch.setattr(clusters.Cluster, "folder", Path("work"))
    Path("work").mkdir()
    with pytest.raises(foto.InputError, match="cannot read and write 'work'"):
        foto.FocusMap().fit(foto.scan_parquet(files), client=cluster.client)


def test_the_workers_on_one_host_share_its_cores(cluster, tmp_path):
    eight = "import joblib; joblib.cpu_count = lambda: 8"
    cluster.client.run(exec, eight)
    try:
        shares = clusters.Cluster(cluster.client, tmp_path).map(eval, [CORES] * 4, {}, "", silent)
    finally:
        cluster.client.run(exec, "import joblib, importlib; importlib.reload(joblib)")
    assert shares == [4] * 4


def test_an_adaptive_cluster_gets_its_first_worker_from_the_work(tmp_path, monkeypatch):
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "processes": False,
        "protocol": "tcp",
        "threads_per_worker": 1,
    }
    with LocalCluster(n_workers=0, **options) as own, Client(own, set_as_default=False) as client:
        workers = clusters.Cluster(client, tmp_path)
        with monkeypatch.context() as patch, pytest.raises(foto.InputError, match="has no worker"):
            patch.setattr(clusters, "PATIENCE", 0)
            workers.map(pow, [2], 2, "", silent)
        own.adapt(minimum=0, maximum=1, interval="100ms")
        assert workers.map(pow, [2, 3], 2, "", silent) == [4, 9]


def test_an_unreachable_scheduler_is_named(files, run, tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "CONNECTING", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        status, _, error = run("fit", files, "--scheduler", address, "--out", tmp_path / "fit")
    assert (status, len(error.splitlines())) == (2, 1)
    assert f"No Dask scheduler answers at '{address}'" in error
