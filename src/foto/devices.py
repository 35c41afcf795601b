"""Where the heavy work runs. Without a GPU, FocusMap needs no JAX and does not start it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from foto.errors import InputError, unknown

CHOICES = "auto", "cpu", "gpu", "jax"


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
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(present // _tasks.get(), 1)
