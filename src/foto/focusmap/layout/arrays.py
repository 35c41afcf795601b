"""The two operations in which NumPy and JAX differ. With them, the layout's one code runs on both."""

from typing import Any

import numpy as np
import scipy.fft


def totals(index: Any, values: Any, size: int) -> Any:
    """The sum of the values at each index."""
    if isinstance(values, np.ndarray):
        return np.bincount(index, values, size).astype(np.float32)
    return values.__array_namespace__().zeros(size, values.dtype).at[index].add(values)


def fft_for(array: Any) -> Any:
    """SciPy's is several times faster than NumPy's."""
    return scipy.fft if isinstance(array, np.ndarray) else array.__array_namespace__().fft
