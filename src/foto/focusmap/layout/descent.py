"""Follows the gradient, with NumPy or, compiled, with JAX."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import sparse

from foto import devices
from foto.focusmap.layout.objective import Focus, Links, gradient
from foto.progress import Progress

REPORT_EVERY = 25
PIECE = 150_000
WORTH_A_THREAD = 50_000
"""Pairs. With fewer, a step is over before a second thread has taken up its half."""
WORTH_COMPILING = 20_000
"""For fewer moving texts than this, NumPy is done before a GPU's program is compiled."""


def _step(
    state: tuple[Any, ...],
    links: list[Links],
    attraction: Any,
    rate: Any,
    focus: Focus | None,
    beside: Executor | None = None,
) -> tuple[Any, ...]:
    """t-SNE's descent: momentum, and a gain for each coordinate that grows while its direction holds."""
    points, velocity, gains = state
    xp, slope, moving = (
        points.__array_namespace__(),
        gradient(points, links, attraction, focus, beside),
        velocity.shape[1],
    )
    gains = xp.maximum(xp.where(slope * velocity < 0, gains + 0.2, gains * 0.8), 0.01)
    velocity = 0.8 * velocity - xp.clip(rate / attraction * gains * slope, -1, 1)
    return xp.concat([points[:, :moving] + velocity, points[:, moving:]], axis=1), velocity, gains


@cache
def _compiled_step() -> Callable:
    import jax

    return jax.jit(_step)


def _in_pieces(links: Links, n_texts: int) -> list[Links]:
    """NumPy is several times faster on pieces that stay in the cache."""
    pieces = []
    for start in range(0, max(len(links.first), 1), size := max(PIECE, n_texts)):
        first, second, weights = (column[start : start + size] for column in links[:3])
        signs, pairs = (
            np.repeat(np.array([1, -1], np.float32), len(first)),
            np.tile(np.arange(len(first), dtype=np.int32), 2),
        )
        entries = signs, (np.r_[first, second].astype(np.int32), pairs)
        pieces.append(Links(first, second, weights, sparse.csr_array(entries, shape=(n_texts, len(first)))))
    return pieces


def descend(
    start: np.ndarray, links: Links, schedule: np.ndarray, focus: Focus | None, stage: str, progress: Progress
) -> np.ndarray:
    """`schedule` has each step's attraction and rate."""
    progress(stage, 0, len(schedule))
    points = np.ascontiguousarray(start.T, np.float32)
    still = np.zeros((points if focus is None else focus.base).shape, np.float32)
    state: tuple[Any, ...] = points, still, still + 1
    step: Callable = _step
    with ExitStack() as stack:
        if (handle := devices.current().handle) and (handle.platform == "cpu" or len(still.T) >= WORTH_COMPILING):
            step, (state, pieces, focus) = _compiled_step(), devices.put((state, [links], focus))
        else:
            pieces = _in_pieces(links, points.shape[1])
            if len(links.first) >= WORTH_A_THREAD and devices.cores() > 1:
                stack.enter_context(devices.blas_threads(devices.cores() - 1))
                step = partial(_step, beside=stack.enter_context(ThreadPoolExecutor(1)))
        for done, (attraction, rate) in enumerate(schedule.astype(np.float32), start=1):
            state = step(state, pieces, attraction, rate, focus)
            if done % REPORT_EVERY == 0 or done == len(schedule):
                progress(stage, done, len(schedule))
    return np.array(state[0]).T
