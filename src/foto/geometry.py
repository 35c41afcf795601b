"""What both the vectors and the numerical core need."""

import numpy as np

BLOCK = 512
"""Vectors that stay in the processor's cache."""


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-12)


def widened(vectors: np.ndarray, copy: bool = True) -> np.ndarray:
    """In 32 bits."""
    if vectors.dtype != np.float16:
        return vectors.astype(np.float32, copy=copy)
    wide = np.empty(vectors.shape, np.float32)
    for start in range(0, len(vectors), BLOCK):
        _widen(vectors[start : start + BLOCK], wide[start : start + BLOCK])
    return wide


def along(vectors: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Directions by vectors. Block by block, so that each is read from memory once, and widened in the cache."""
    directions, wide = directions.astype(np.float32), np.empty((BLOCK, vectors.shape[1]), np.float32)
    products = np.empty((len(directions), len(vectors)), np.float32)
    for start in range(0, len(vectors), BLOCK):
        block = vectors[start : start + BLOCK]
        block = _widen(block, wide[: len(block)]) if block.dtype == np.float16 else block
        products[:, start : start + BLOCK] = _products(block, directions)
    return products


def along_from(centre: np.ndarray, vectors: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """directions · unit(v − centre) for unit vectors v, without a copy of those."""
    products = along(vectors, np.vstack([centre, directions]))
    distances = np.sqrt((1 - 2 * products[0] + centre @ centre).clip(1e-4))
    return (products[1:] - (directions @ centre)[:, None]) / distances


def _products(vectors: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """A matrix product first copies the vectors, which pays only for many directions."""
    return directions @ vectors.T if len(directions) > 4 else np.array([vectors @ own for own in directions])


def _widen(narrow: np.ndarray, wide: np.ndarray) -> np.ndarray:
    """For finite 16-bit floats, moving their bits is over twice as fast as NumPy's conversion."""
    (bits := wide.view(np.int32))[:] = narrow.view(np.int16)
    bits <<= 13
    bits &= ~0x70000000  # the copies of the sign
    wide *= 2.0**112  # the difference of the exponents' biases
    return wide
