"""Finds the nearest of many unit vectors: exactly on a GPU and in a small corpus, and otherwise through an index."""

from collections.abc import Callable
from typing import Any

import numpy as np

from foto import devices
from foto.progress import Progress, silent
from foto.vectors import tuning

BLOCK_CELLS, DEVICE_BLOCK_CELLS = 8_000_000, 500_000_000
INDEX_BLOCK = 8192
GROUP = 8
Search = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def nearest(
    queries: np.ndarray, texts: np.ndarray | None, count: int, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's nearest texts and their cosines, nearest first. Without texts, the nearest other queries."""
    own, texts = texts is None, queries if texts is None else texts
    own &= len(texts) > 1
    wanted = min(count + own, len(texts))
    if devices.current().handle:
        block = min(DEVICE_BLOCK_CELLS // len(texts) + 1, len(queries))
        search = _on_device(texts, wanted, block)
    elif min(len(queries), len(texts)) > tuning.EXACT_UP_TO:
        search, block = _indexed(texts, wanted), INDEX_BLOCK
    else:
        search, block = _exact(texts, wanted), BLOCK_CELLS // len(texts) + 1
    return _in_blocks(search, block, queries, wanted, own, progress)


def exactly_nearest(queries: np.ndarray, texts: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """As `nearest`, but the same at any size and on every device, and for vectors of any length."""
    wanted = min(count, len(texts))
    return _in_blocks(_exact(texts, wanted), BLOCK_CELLS // len(texts) + 1, queries, wanted, False, silent)


def _in_blocks(
    search: Search, block: int, queries: np.ndarray, wanted: int, own: bool, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    shape = len(queries), wanted - own
    indices, cosines = np.empty(shape, np.int32), np.empty(shape, queries.dtype)
    for start in range(0, len(queries), block):
        progress("Finding neighbours", start, len(queries))
        found, values = search(queries[start : start + block])
        if own:
            values = np.where(found == np.arange(start, start + len(found))[:, None], -np.inf, values)
        order = np.argsort(-values, axis=1, kind="stable")[:, : shape[1]]
        indices[start : start + block] = np.take_along_axis(found, order, axis=1)
        cosines[start : start + block] = np.take_along_axis(values, order, axis=1)
    progress("Finding neighbours", len(queries), len(queries))
    return indices, cosines


def _exact(texts: np.ndarray, count: int) -> Search:
    """The best texts lie in the groups with the best maxima, which are far cheaper to select among than all texts."""
    groups = -(-len(texts) // GROUP)
    padded = np.vstack([texts, np.zeros((groups * GROUP - len(texts), texts.shape[1]), texts.dtype)])

    def search(queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        similarity = queries @ padded.T
        similarity[:, len(texts) :] = -np.inf
        best = _top(similarity.reshape(len(queries), GROUP, groups).max(axis=1), min(count, groups))
        members = (best[:, None] + groups * np.arange(GROUP)[:, None]).reshape(len(queries), -1)
        values = similarity.take(members + len(padded) * np.arange(len(queries))[:, None])
        chosen = _top(values, count)
        return np.take_along_axis(members, chosen, axis=1), np.take_along_axis(values, chosen, axis=1)

    return search


def _top(values: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(values, -count, axis=1)[:, -count:]


def _indexed(texts: np.ndarray, count: int) -> Search:
    """Cells of similar texts, scanned in a code of one bit a dimension; the best are then measured exactly."""
    import faiss

    faiss.omp_set_num_threads(devices.cores())
    width, cells = texts.shape[1], min(len(texts) // tuning.CELL_TEXTS, 4 * int(len(texts) ** 0.5))
    code = f"PQ{width // 4}x4fs,RFlat" if width % 8 == 0 else "Flat"
    index = faiss.index_factory(width, f"IVF{cells},{code}", faiss.METRIC_INNER_PRODUCT)
    index.train(texts[np.random.default_rng(0).permutation(len(texts))[: 50 * cells]])
    index.add(texts)
    faiss.extract_index_ivf(index).nprobe = tuning.PROBES
    if isinstance(index, faiss.IndexRefine):
        index.k_factor = 2

    def search(queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, found = index.search(queries, count)
        if len(short := np.flatnonzero((found < 0).any(axis=1))):
            found[short], values[short] = exactly_nearest(queries[short], texts, count)
        return found, values

    return search


def _on_device(texts: np.ndarray, count: int, block: int) -> Search:
    import jax

    @jax.jit
    def best(queries: Any, texts: Any) -> Any:
        return jax.lax.top_k(queries @ texts.T, count)

    held = devices.put(texts)

    def search(queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # Padded, so that the last block is not compiled anew.
        values, found = jax.device_get(best(np.pad(queries, [(0, block - len(queries)), (0, 0)]), held))
        return found[: len(queries)], values[: len(queries)]

    return search
