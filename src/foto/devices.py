"""Where the heavy work runs. Without a GPU, FocusMap needs no JAX and does not start it."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import find_spec
from threading import Lock
from typing import Any

from foto.errors import InputError, unknown

CHOICES = "auto", "cpu", "gpu", "jax"
THREADED_FROM = 5000
"""Rows. Below that, BLAS's threads save little, and on a busy machine they wait for each other at every product."""
THREADED_QUESTION_FROM = 30_000
"""A question has only small products."""


@dataclass(frozen=True)
class Device:
    name: str = "CPU"
    handle: Any = None
    """JAX's own; None where NumPy and ONNX Runtime do the work."""
    choice: str = field(default="auto", compare=False)
    """What was asked for, which a cluster's workers follow too."""


_current: ContextVar[Device | None] = ContextVar("device", default=None)
_tasks: ContextVar[int] = ContextVar("tasks", default=1)


def find(choice: str) -> Device:
    """The choice "jax" runs the GPU's code on whatever JAX has, even the CPU."""
    if choice not in CHOICES:
        raise unknown("device", choice, CHOICES)
    if choice == "jax":
        require_jax("The device 'jax'", "Or choose the device 'cpu'")
    if choice == "jax" or (choice != "cpu" and find_spec("jax_plugins")):
        import jax

        handle = jax.devices()[0]
        if choice == "jax" or handle.platform == "gpu":
            return Device(f"{handle.device_kind} through JAX", handle, choice)
    if choice == "gpu":
        raise InputError("No GPU was found. It needs an NVIDIA card, its driver, and foto-topics[cuda].")
    return Device(choice=choice)


def require_jax(user: str, otherwise: str, *also: str) -> None:
    if missing := [name for name in ("jax", "jaxlib", *also) if not find_spec(name)]:
        raise InputError(
            f"{user} needs packages that are not installed: {', '.join(missing)}. JAX has no wheels for Intel Macs; "
            f"elsewhere, pip install {' '.join(missing)}. {otherwise}, which does without."
        )


def current() -> Device:
    return _current.get() or find("auto")


@contextmanager
def using(choice: str) -> Iterator[Device]:
    token = _current.set(device := find(choice))
    try:
        yield device
    finally:
        _current.reset(token)


def put(arrays: Any) -> Any:
    """Hands arrays to JAX on the current device. What is computed from them stays there."""
    import jax

    return jax.device_put(arrays, current().handle or jax.devices("cpu")[0])


@contextmanager
def shared_by(tasks: int) -> Iterator[None]:
    """For one of several tasks that run at once, which then keeps to its share of the cores."""
    token = _tasks.set(tasks)
    try:
        yield
    finally:
        _tasks.reset(token)


def cores() -> int:
    """This task's share of what the affinity and a container's quota allow."""
    from joblib import cpu_count

    return max(cpu_count() // _tasks.get(), 1)


def threads_for(rows: int, least: int | None = None) -> AbstractContextManager[None]:
    """For all the work on a corpus of this size."""
    return blas_threads(cores() if rows >= (least or THREADED_FROM) else 1)


_limits: list[int] = []
_unlimited: list[tuple[Any, int]] = []
_limiting = Lock()


@contextmanager
def blas_threads(most: int) -> Iterator[None]:
    """Never more than the user has set. The limit is the whole process's, so the last to leave lifts it."""

    def apply() -> None:
        for library, own in _unlimited:
            library.set_num_threads(min([own, *_limits]))

    with _limiting:
        if not _limits:
            libraries = _blas_libraries(len(sys.modules))
            _unlimited[:] = [(library, library.num_threads) for library in libraries if library.num_threads]
        _limits.append(most)
        apply()
    try:
        yield
    finally:
        with _limiting:
            _limits.remove(most)
            apply()


@lru_cache(maxsize=1)
def _blas_libraries(imported: int) -> list[Any]:
    """Finding them takes milliseconds, and only an import brings another."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers
