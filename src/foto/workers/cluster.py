"""Runs the same functions on a Dask cluster whose workers share a folder with this machine.

The scheduler sees only bytes, and so needs no foto. What all tasks of a stage share goes through the folder, not
through the scheduler, so a worker that dies takes nothing with it but its running tasks.
"""

import hashlib
import logging
import pickle
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from foto import __version__, devices
from foto.errors import InputError
from foto.files import scratch_in
from foto.progress import Progress, silent
from foto.workers.local import Submit, Workers

CONNECTING, PATIENCE = 5, 60
"""Seconds to wait for the scheduler; and for a worker, unless the cluster is known to have asked for one."""
_opening = Lock()


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client that only connects. It starts no cluster and listens on no port."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install foto-topics[dask].") from None
    # Its tracebacks on a lost connection would bury the message that says what to do.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address.strip() or "?", timeout=CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}'. Give its address as `dask scheduler` printed it, such as "
            "tcp://127.0.0.1:8786."
        ) from error
    with client:
        yield client


def workers_for(client: Any, folder: str | Path | None) -> Workers:
    return Workers(folder) if client is None else Cluster(client, folder)


class Cluster(Workers):
    remote = True

    def __init__(self, client: Any, folder: str | Path | None = None) -> None:
        """Checks now that every worker can do the work. An adaptive cluster may have none until it gets a task."""
        super().__init__(folder)
        if not hasattr(client, "get_executor"):
            raise InputError(f"The client must be a dask.distributed.Client, not a {type(client).__name__}.")
        self._client, self._seen, self._had_workers = client, 0.0, False
        self._per_host: Counter[str] = Counter()
        with self._parcel(None) as parcel:
            # One that is just being retired gives no reply.
            task = pickle.dumps((_try_folder, self.folder, "cpu", parcel, {}))
            replies = client.run(_guarded(), task, on_error="ignore")
        for reply in replies.values():
            _unwrapped(reply)

    def _outcome(self, future: Future) -> Any:
        return _unwrapped(future.result())

    def _threads(self, progress: Progress = silent) -> int:
        """Asked anew as the run goes on, since workers come and go."""
        from distributed.comm import get_address_host

        if (now := time.monotonic()) - self._seen > 1 or not self._per_host:
            self._per_host = Counter()
            for address, threads in self._client.nthreads().items():
                self._per_host[get_address_host(address)] += threads
            if self._per_host:
                self._seen, self._had_workers = now, True
            elif now - self._seen <= PATIENCE or self._awaits_workers():
                progress("Waiting for a Dask worker", min(int(now - self._seen), PATIENCE - 1), PATIENCE)
            elif self._had_workers:
                raise InputError("The Dask cluster has lost all its workers.")
            else:
                raise InputError("The Dask cluster has no worker. Start one with `dask worker ADDRESS`.")
        return max(self._per_host.total(), 1)

    def _awaits_workers(self) -> bool:
        """A batch system may keep them queued for long."""
        return bool(getattr(self._client.cluster, "plan", None))

    @contextmanager
    def _running(self, function: Callable, shared: Any, count: int) -> Iterator[Submit]:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        executor, run, device = self._client.get_executor(pure=False), _guarded(), devices.current().choice
        self._seen, self._per_host = time.monotonic(), Counter()
        try:
            with self._parcel(shared) as parcel:
                yield lambda item: executor.submit(run, pickle.dumps((function, item, device, parcel, self._per_host)))
        except KilledWorker as error:
            raise InputError("One shard has ended several Dask workers. Give each about 2 GB a thread.") from error
        except (CancelledError, CommClosedError) as error:
            raise InputError("The connection to the Dask scheduler was lost.") from error
        finally:
            with suppress(Exception):  # there is nothing to cancel on a scheduler that is gone
                executor.shutdown(wait=False)

    @contextmanager
    def _parcel(self, shared: Any) -> Iterator[tuple[Path, bytes]]:
        content, path = pickle.dumps(shared, protocol=5), scratch_in(self.folder, ".shared")
        try:
            path.write_bytes(content)
            yield path, hashlib.sha256(content).digest()
        finally:
            path.unlink(missing_ok=True)


def _guarded() -> Callable[[bytes], bytes | str]:
    """A function that travels as its own code, and so runs on a worker with another foto, or none, to say so."""
    version = __version__

    def foto_shard(task: bytes) -> bytes | str:
        try:
            import foto

            found = getattr(foto, "__version__", None)
        except ImportError:
            found = None
        if found != version:
            has = f"foto {found}" if found else "no foto"
            return f"A Dask worker has {has}, and this machine has foto {version}. Install the same version on all."
        from foto.workers.cluster import run_task

        return run_task(task)

    return foto_shard


def run_task(task: bytes) -> bytes:
    """On a worker."""
    from tokenizers import set_max_threads

    function, item, device, parcel, per_host = pickle.loads(task)
    with _opening:
        shared = _opened(*parcel)
    with devices.using(device), devices.shared_by(_tasks_here(per_host)), devices.blas_threads(devices.cores()):
        set_max_threads(devices.cores())
        return pickle.dumps(function(item, shared), protocol=5)


def _tasks_here(per_host: Mapping[str, int]) -> int:
    """The threads of all workers on this host. One that has just joined is not counted yet."""
    from distributed import get_worker
    from distributed.comm import get_address_host

    try:
        worker = get_worker()
    except ValueError:  # outside a task
        return 1
    return max(per_host.get(get_address_host(worker.address), 0), worker.state.nthreads)


@lru_cache(maxsize=1)
def _opened(path: Path, digest: bytes) -> Any:
    """Once for each worker and stage. The digest came with the task, so the folder cannot slip in other code."""
    with suppress(OSError):
        if hashlib.sha256(content := path.read_bytes()).digest() == digest:
            return pickle.loads(content)
    raise _not_shared(path.parent)


def _try_folder(folder: Path, nothing: None) -> None:
    try:
        (trial := scratch_in(folder, ".shared")).touch()
        trial.unlink()
    except OSError:
        raise _not_shared(folder) from None


def _not_shared(folder: Path) -> InputError:
    return InputError(
        f"A Dask worker cannot read and write '{folder}'. Choose a place for --out (in Python, workdir=) that all "
        "workers have mounted under the same path."
    )


def _unwrapped(reply: bytes | str) -> Any:
    if isinstance(reply, str):
        raise InputError(reply)
    return pickle.loads(reply)
