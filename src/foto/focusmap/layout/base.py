"""The base map: FocusMap's loss, minimised without any aspect."""

import numpy as np
from scipy import sparse

from foto.focusmap.layout import tuning
from foto.focusmap.layout.descent import descend
from foto.focusmap.layout.objective import Focus, Links
from foto.progress import Progress

SMOOTHED_AXES = 32


def links_of(pairs: sparse.coo_array, place: np.ndarray | None = None, moving: int | None = None) -> Links:
    """With `place`, the texts are renumbered by it, and only the pairs with a moving text are kept."""
    if place is None:
        return Links(pairs.row.astype(np.intp), pairs.col.astype(np.intp), pairs.data)
    first, second = place[pairs.row], place[pairs.col]
    kept = np.minimum(first, second) < moving
    return Links(first[kept], second[kept], pairs.data[kept])


def _steps(fast: bool) -> int:
    return tuning.FAST_STEPS if fast else tuning.BASE_STEPS


def _attraction(n_texts: int) -> float:
    """Stronger attraction keeps a large corpus's subjects in one piece, and would shrink a small one's to dots."""
    return 0.8 + 0.5 * min(n_texts / 10_000, 1)


def base_positions(
    vectors: np.ndarray,
    graph: sparse.csr_array,
    pairs: sparse.coo_array,
    dims: int,
    fast: bool,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Starts from the principal axes of the smoothed vectors, so that the map's overall shape hardly varies."""
    widest = np.linalg.eigh(vectors.T @ vectors)[1][:, -SMOOTHED_AXES:]
    smooth = graph @ (graph @ (graph @ (vectors @ widest)))
    smooth -= smooth.mean(axis=0)
    axes = np.linalg.eigh(smooth.T @ smooth)[1][:, ::-1][:, :dims]
    start = rng.normal(0, 1e-3, (len(vectors), dims))
    start[:, : axes.shape[1]] += smooth @ axes * (0.1 / max((smooth @ axes).std(), 1e-9))
    done = np.arange(steps := _steps(fast)) / steps
    attraction = np.exp(np.interp(done, [0.25, 0.5], np.log([tuning.EARLY_EXAGGERATION, _attraction(len(vectors))])))
    schedule = np.column_stack([attraction, np.full(steps, 0.25)])
    return descend(start, links_of(pairs), schedule, None, "Laying out the map", progress)


def settled_positions(
    base: np.ndarray, unit: float, pairs: sparse.coo_array, topics: np.ndarray, fast: bool, progress: Progress
) -> np.ndarray:
    """Moves the subjects apart until each text is nearest to its own, so that a question has little left to move."""
    none, steps = np.zeros((0, len(base)), np.float32), int(tuning.SETTLING * _steps(fast))
    unasked = Focus(
        np.ascontiguousarray(base.T),
        np.array(tuning.SETTLING_MARGIN * unit, np.float32),
        topics,
        np.bincount(topics).astype(np.float32),
        none,
        none,
        np.zeros((0, 1), np.intp),
        np.zeros((0, 1, len(base)), np.float32),
        np.zeros(len(base), np.float32),
    )
    return descend(base, links_of(pairs), fading_schedule(steps, len(base)), unasked, "Settling the topics", progress)


def fading_schedule(steps: int, n_texts: int) -> np.ndarray:
    return np.column_stack([np.full(steps, _attraction(n_texts)), 0.25 * np.minimum(1, np.linspace(3, 0.02, steps))])
