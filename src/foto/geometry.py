"""What both the vectors and the numerical core need."""

import numpy as np

BLOCK = 128


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-12)


def widened(vectors: np.ndarray) -> np.ndarray:
    """A copy in 32 bits. For finite 16-bit floats, moving their bits is over twice as fast as NumPy's conversion."""
    if vectors.dtype != np.float16:
        return vectors.astype(np.float32)
    wide = np.empty(vectors.shape, np.float32)
    for rows in (slice(start, start + BLOCK) for start in range(0, len(vectors), BLOCK)):
        (bits := wide[rows].view(np.int32))[:] = vectors[rows].view(np.int16)
        bits <<= 13
        bits &= ~0x70000000  # the copies of the sign
        wide[rows] *= 2.0**112  # the difference of the exponents' biases
    return wide
