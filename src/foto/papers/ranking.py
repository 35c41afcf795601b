"""FoTo's ranking term: the more relevant of two texts should lie nearer to the aspect."""

import jax.numpy as jnp
from jax import Array

# Beyond these, σ(exp(·)) is ½ or 1 to within 32-bit precision.
LOWEST_EXPONENT, HIGHEST_EXPONENT = -20.0, 4.0


def log_order_probability(higher: Array, lower: Array) -> Array:
    """log p(i >_s j) of Eq. 3, from the squared distances of texts i and j to the aspect."""
    ratio = jnp.exp(jnp.clip(0.5 * (lower - higher), LOWEST_EXPONENT, HIGHEST_EXPONENT))
    return -jnp.log1p(jnp.exp(-ratio))


def squared_distances(positions: Array, aspect_positions: Array) -> Array:
    """From aspects by texts by dimensions to aspects by texts."""
    return ((positions - aspect_positions[:, None]) ** 2).sum(axis=-1)
