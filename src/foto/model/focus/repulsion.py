"""The neighbour term's repulsion between all pairs of texts, in time that grows only with their number."""

from itertools import product
from math import prod

import jax.numpy as jnp
import numpy as np
from jax import Array

GRID = {2: 128, 3: 32}


def repulsion_gradient(points: Array) -> Array:
    """∇ N·log Σ_ij (1 + ‖x_i − x_j‖²)⁻¹ for points given as dimensions by texts.

    The texts are spread onto a grid, convolved with the kernel by FFT, and read the slope where they stand.
    """
    dims, n = points.shape
    size = GRID[dims]
    low = points.min(axis=1, keepdims=True)
    spacing = ((points - low).max() + 1e-3) / (size - 3)
    scaled = (points - low) / spacing + 1
    cell = jnp.floor(scaled).astype(jnp.int32)
    offset = scaled - cell
    corners = list(product((0, 1), repeat=dims))
    nodes = jnp.stack([sum((cell[d] + c[d]) * size ** (dims - 1 - d) for d in range(dims)) for c in corners])
    shares = jnp.stack([prod(offset[d] if c[d] else 1 - offset[d] for d in range(dims)) for c in corners])
    mass = jnp.zeros(size**dims).at[nodes].add(shares).reshape((size,) * dims)

    # Twice the size, so that the convolution does not wrap around.
    steps = np.minimum(np.arange(2 * size), np.arange(2 * size, 0, -1)).astype(np.float32) ** 2
    kernel = 1 / (1 + spacing**2 * sum(np.meshgrid(*[steps] * dims)))
    spectrum = jnp.fft.rfftn(mass, kernel.shape) * jnp.fft.rfftn(kernel)
    potential = jnp.fft.irfftn(spectrum, kernel.shape)[(slice(size),) * dims]
    slopes = jnp.stack([(slope.ravel()[nodes] * shares).sum(axis=0) for slope in jnp.gradient(potential, spacing)])
    return 2 * n * slopes / (potential * mass).sum()
