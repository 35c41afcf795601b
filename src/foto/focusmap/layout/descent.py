"""Follows the gradient, with NumPy or, compiled, with JAX."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from foto import devices
from foto.focusmap.layout.objective import Focus, Links, gradient
from foto.progress import Progress

REPORT_EVERY = 25
PIECE = 40_000
WORTH_COMPILING = 20_000
"""For fewer moving texts than this, NumPy is done before a GPU's program is compiled."""


def _step(
    state: tuple[Any, ...], links: list[Links], attraction: Any, rate: Any, focus: Focus | None
) -> tuple[Any, ...]:
    """t-SNE's descent: momentum, and a gain for each coordinate that grows while its direction holds."""
    points, velocity, gains = state
    xp, slope, moving = points.__array_namespace__(), gradient(points, links, attraction, focus), velocity.shape[1]
    gains = xp.maximum(xp.where(slope * velocity < 0, gains + 0.2, gains * 0.8), 0.01)
    velocity = 0.8 * velocity - xp.clip(rate / attraction * gains * slope, -1, 1)
    return xp.concat([points[:, :moving] + velocity, points[:, moving:]], axis=1), velocity, gains


@cache
def _compiled_step() -> Callable:
    import jax

    return jax.jit(_step)


def _in_pieces(links: Links, size: int) -> list[Links]:
    """NumPy is several times faster on pieces that stay in the cache, and sums faster where no index repeats."""
    count = 1 + len(links.first) // size
    return [Links(*(np.ascontiguousarray(column[i::count]) for column in links)) for i in range(count)]


def descend(
    start: np.ndarray, links: Links, schedule: np.ndarray, focus: Focus | None, stage: str, progress: Progress
) -> np.ndarray:
    """`schedule` has each step's attraction and rate."""
    progress(stage, 0, len(schedule))
    points = np.ascontiguousarray(start.T, np.float32)
    still = np.zeros((points if focus is None else focus.base).shape, np.float32)
    state: tuple[Any, ...] = points, still, still + 1
    step: Callable = _step
    pieces = _in_pieces(links, max(PIECE, points.shape[1]))
    if (handle := devices.current().handle) and (handle.platform == "cpu" or len(still.T) >= WORTH_COMPILING):
        step, (state, pieces, focus) = _compiled_step(), devices.put((state, [links], focus))
    for done, (attraction, rate) in enumerate(schedule.astype(np.float32), start=1):
        state = step(state, pieces, attraction, rate, focus)
        if done % REPORT_EVERY == 0 or done == len(schedule):
            progress(stage, done, len(schedule))
    return np.array(state[0]).T
