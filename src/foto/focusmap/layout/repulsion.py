"""The neighbour term's repulsion between all pairs of texts, in time that grows only with their number."""

from functools import cache
from itertools import product
from math import prod
from typing import Any

import numpy as np

from foto.focusmap.layout import tuning
from foto.focusmap.layout.arrays import fft_for, totals


def repulsion_gradient(points: Any, moving: int) -> Any:
    """∇ N·log Σ_ij (1 + ‖x_i − x_j‖²)⁻¹ at the first `moving` points, which are given as dimensions by texts.

    The texts are spread onto a grid, convolved with the kernel by FFT, and read the slope where they stand.
    """
    xp, fft, (dims, n) = points.__array_namespace__(), fft_for(points), points.shape
    size = tuning.SMALL_GRID if dims == 2 and n < tuning.SMALL_BELOW else tuning.GRID[dims]
    above = points - points.min(axis=1, keepdims=True)
    spacing = (above.max() + 1e-3) / (size - 3)
    scaled = above / spacing + 1
    offset, cell = scaled - xp.floor(scaled), scaled.astype(int)
    first, sides = sum(cell[d] * size ** (dims - 1 - d) for d in range(dims)), (1 - offset, offset)
    corners = list(product((0, 1), repeat=dims))
    nodes = xp.stack([first + sum(c[d] * size ** (dims - 1 - d) for d in range(dims)) for c in corners])
    shares = xp.stack([prod(sides[c[d]][d] for d in range(dims)) for c in corners])
    mass = totals(nodes.ravel(), shares.ravel(), size**dims).reshape((size,) * dims)

    kernel = 1 / (1 + spacing**2 * _squared_steps(size, dims))
    potential = fft.irfftn(fft.rfftn(mass, kernel.shape) * fft.rfftn(kernel), kernel.shape)[(slice(size),) * dims]
    nodes, shares = nodes[:, :moving], shares[:, :moving]
    slopes = xp.stack([(slope.ravel().take(nodes) * shares).sum(axis=0) for slope in xp.gradient(potential)])
    return slopes * (2 * n / spacing / (potential * mass).sum())


@cache
def _squared_steps(size: int, dims: int) -> np.ndarray:
    """On a grid of twice the size, so that the convolution does not wrap around."""
    steps = np.minimum(np.arange(2 * size), np.arange(2 * size, 0, -1)).astype(np.float32) ** 2
    return np.sum(np.meshgrid(*[steps] * dims), axis=0)
