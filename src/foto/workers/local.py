"""Runs one function over many shards on this machine's cores."""

import ctypes
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any, TypeVar

from foto import devices
from foto.progress import Progress, silent

MOST_THREADS = 4
"""Each holds a shard in memory. Further cores are used within a shard's own work."""
Item = TypeVar("Item")
Shared = TypeVar("Shared")
Outcome = TypeVar("Outcome")
Submit = Callable[[Any], Future]
_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def checkpoint(stage: str, done: int, total: int) -> None:
    """The progress callback within a shard. It ends that work once the run has failed or been interrupted."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise InterruptedError


def _give_memory_back() -> None:
    """glibc keeps what each thread has freed, which after a pass over the shards is hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class Workers:
    remote = False

    def __init__(self, folder: str | Path | None = None) -> None:
        """Finished shards are kept in `folder`. Without one they last as long as something holds `scratch`."""
        self._given = folder
        self.scratch: tuple[TemporaryDirectory, ...] = ()

    @cached_property
    def folder(self) -> Path:
        if self._given is None:
            self.scratch = (TemporaryDirectory(prefix="foto-"),)
        path = Path(self._given or self.scratch[0].name).resolve()
        path.mkdir(parents=True, exist_ok=True)
        return path

    def map(
        self,
        function: Callable[[Item, Shared], Outcome],
        items: Sequence[Item],
        shared: Shared,
        stage: str,
        progress: Progress,
    ) -> list[Outcome]:
        """`function(item, shared)` for each item, in order. It may run twice for one item, and must allow that."""
        if len(items) <= (0 if self.remote else 1):
            return [function(item, shared) for item in items]
        outcomes: dict[int, Outcome] = {}
        running: dict[Future, int] = {}
        progress(stage, 0, len(items))
        with self._running(function, shared, len(items)) as submit:
            while len(outcomes) < len(items):
                started = len(outcomes) + len(running)
                for i in range(started, min(len(outcomes) + 2 * self._threads(progress), len(items))):
                    running[submit(items[i])] = i
                for future in wait(running, 1, FIRST_COMPLETED).done:
                    outcomes[running.pop(future)] = self._outcome(future)
                    progress(stage, len(outcomes), len(items))
        _give_memory_back()
        return [outcomes[i] for i in range(len(items))]

    def _outcome(self, future: Future) -> Any:
        return future.result()

    def _threads(self, progress: Progress = silent) -> int:
        return min(devices.cores(), MOST_THREADS)

    @contextmanager
    def _running(self, function: Callable, shared: Any, count: int) -> Iterator[Submit]:
        threads, abandoned = min(self._threads(), count), Event()

        def run(item: Any) -> Any:
            _abandoned.set(abandoned)
            with devices.shared_by(threads):
                return function(item, shared)

        with devices.blas_threads(devices.cores() // threads), ThreadPoolExecutor(threads) as pool:
            try:
                yield lambda item: pool.submit(copy_context().run, run, item)
            finally:
                abandoned.set()
                pool.shutdown(cancel_futures=True)
