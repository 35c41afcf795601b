"""Measures each stage of a fit on a Dask cluster on 127.0.0.1, whose workers have one core each. Linux only."""

import argparse
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock, Thread

import pandas as pd
import psutil
from distributed import Client
from markdown_table import markdown

import foto

ASPECTS = {"cats": ["cat", "kitten"], "music": ["album", "song"], "election": ["election"]}
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
FILE_ROWS, SAMPLE = 20_000, 50_000
STAGES = {
    "Reading the table": "reading",
    "Encoding the texts": "encoding",
    "Counting the texts": "sampling",
    "Drawing the sample": "sampling",
    "Placing the rows": "placing",
    "Searching for the keywords": "searching",
    "Searching for their meaning": "searching",
    "Scoring the rows": "scoring",
}
CLIENT = "on the client"


@contextmanager
def cluster(folder: Path, count: int) -> Iterator[tuple[Client, list[psutil.Process]]]:
    with ExitStack() as stack:

        def start(*arguments: object, core: int | None = None) -> psutil.Process:
            command = [Path(sys.executable).with_name("dask"), *arguments, "--scheduler-file", folder / "dask.json"]
            pinned = [] if core is None else ["taskset", "-c", str(core)]
            process = subprocess.Popen([*pinned, *command, *LOOPBACK], cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return psutil.Process(process.pid)

        start("scheduler", "--port", "0")
        client = stack.enter_context(Client(scheduler_file=folder / "dask.json"))
        cores = sorted(os.sched_getaffinity(0))[:count]
        workers = [start("worker", "--no-nanny", "--nthreads", "1", core=core) for core in cores]
        client.wait_for_workers(count)
        yield client, workers


class Meter:
    """Books time, bytes and peak memory to the stage that is running."""

    def __init__(self, workers: list[psutil.Process]) -> None:
        self.client, self.workers, self.stage, self.lock = psutil.Process(), workers, CLIENT, Lock()
        self.figures: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self.last, self.stopped = self.counters(), Event()
        Thread(target=self.watch, daemon=True).start()

    def counters(self) -> dict[str, float]:
        written = sum(process.io_counters().write_chars for process in (self.client, *self.workers))
        sent = psutil.net_io_counters(pernic=True)["lo"].bytes_sent
        return {"seconds": time.perf_counter(), "MB sent": sent / 1e6, "MB written": written / 1e6}

    def book(self) -> None:
        with self.lock:
            now, own = self.counters(), self.figures[self.stage]
            for name in now:
                own[name] += now[name] - self.last[name]
            for name, processes in (("GB, client", [self.client]), ("GB, a worker", self.workers)):
                own[name] = max(own[name], *(process.memory_info().rss / 1e9 for process in processes))
            self.last = now

    def watch(self) -> None:
        while not self.stopped.wait(0.2):
            self.book()

    def __call__(self, stage: str, done: int, total: int) -> None:
        self.book()
        self.stage = STAGES.get(stage, CLIENT) if done < total else CLIENT


def measured(files: Path, workers: int) -> pd.DataFrame:
    with TemporaryDirectory() as name, cluster(folder := Path(name), workers) as (client, processes):
        meter, model = Meter(processes), foto.FocusMap(ASPECTS, sample_size=SAMPLE)
        model.fit(foto.scan_parquet(files), client=client, workdir=folder / "work", progress=meter)
        model.analysis_.save(folder / "fit")
        meter.stopped.set()
        meter.book()
        print(f"Saved: {sum(file.stat().st_size for file in (folder / 'fit').rglob('*')) / 1e6:,.0f} MB", flush=True)
    return (
        pd.DataFrame(meter.figures).T.reindex([*dict.fromkeys(STAGES.values()), CLIENT]).dropna().rename_axis("stage")
    )


def run(titles: pd.DataFrame, rows: int, workers: int) -> pd.DataFrame:
    with TemporaryDirectory() as name, get_context("spawn").Pool(1) as fresh:
        part = titles.sample(rows, random_state=0)
        for start in range(0, rows, FILE_ROWS):
            part[start : start + FILE_ROWS].to_parquet(Path(name, f"part-{start}.parquet"), index=False)
        table = fresh.apply(measured, (Path(name), workers))
    print(markdown(table, f"{rows:,} texts, {workers} of the workers", 1), flush=True)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--rows", type=int, nargs="*", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--speed-up", type=int, default=120_000, metavar="ROWS", help="0 leaves it out")
    options = parser.parse_args()
    titles = pd.read_parquet(options.data / "reddit_titles.parquet")
    for rows in options.rows:
        run(titles, rows, 2)
    if options.speed_up:
        seconds = pd.DataFrame({count: run(titles, options.speed_up, count)["seconds"] for count in (1, 2)})
        seconds.loc["all"] = seconds.sum()
        print(markdown(seconds.assign(**{"speed-up": seconds[1] / seconds[2]}), "Seconds, by workers", 2))


if __name__ == "__main__":
    main()
