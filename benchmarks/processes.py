"""Times a whole process, from outside."""

import json
import os
import subprocess
import sys
import time
from threading import Timer
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    finished: bool


def timed(command: list, limit: float = 1e6, **environment: str) -> Run:
    """Stops it after `limit` seconds. A small process starts it, since a child's peak memory includes its parent's."""
    starter = [sys.executable, __file__, str(limit), *map(str, command)]
    report = subprocess.run(starter, env={**os.environ, **environment}, stdout=subprocess.PIPE, check=True).stdout
    return Run(*json.loads(report))


def foto_command(*arguments: object) -> list:
    return [sys.executable, "-m", "foto", *arguments]


def _run(limit: float, command: list[str]) -> Run:
    start, process = time.perf_counter(), subprocess.Popen(command, stdout=sys.stderr)
    (timer := Timer(limit, process.kill)).start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    timer.cancel()
    if status and seconds < limit:
        raise SystemExit(f"Failed: {command}")
    return Run(seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6), not status)


if __name__ == "__main__":
    print(json.dumps(_run(float(sys.argv[1]), sys.argv[2:])))
