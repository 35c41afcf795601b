"""FocusMap's loss. Points are dimensions by texts, which compiles to faster loops than the other way round."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.lax import stop_gradient

from foto.model.focus.repulsion import repulsion_gradient
from foto.model.mixture import topic_logits
from foto.model.ranking import log_order_probability

PULL, ORDER, MIXTURE, ANCHOR = 0.3, 10.0, 0.1, 0.3
ROOM = 6.0
"""Within this squared distance neighbours hardly attract each other, so that groups do not shrink to dots."""
SHARPNESS = 0.25
"""Eq. 2 is trained in a smaller unit than it is read in, so that it moves only the texts at a topic's border."""


class Focus(NamedTuple):
    """What the aspects and the topics ask of the map."""

    base: np.ndarray
    """The points of the map without aspects."""
    unit: np.ndarray
    """The length that is 1 in Eq. 2."""
    topics: np.ndarray
    topic_sizes: np.ndarray
    standing: np.ndarray
    """Aspects by texts: relevance, shifted so that the aspect's cut-off is at ½."""
    centre_weights: np.ndarray
    """Aspects by texts: an aspect stands at this weighted mean of the texts."""
    rivals: np.ndarray
    """Aspects by a few texts on both sides of the cut-off, which every text is ranked against."""


def neighbour_term(points: Array, neighbours: Array, weights: Array, attraction: Array) -> Array:
    """a·Σ_ij w_ij log(1 + d⁴/(d² + ROOM)) + N·log Σ_ij (1 + d²)⁻¹. The second sum is there only as its gradient."""
    squared = sum((axis[:, None] - axis[neighbours]) ** 2 for axis in points)
    repulsion = (repulsion_gradient(stop_gradient(points)) * points).sum()
    return attraction * (weights[None] * jnp.log1p(squared**2 / (squared + ROOM))).sum() + repulsion


def mixture_term(points: Array, focus: Focus) -> Array:
    """−Σ_i log θ_i,z(i) by Eq. 2, with each topic at the mean of its texts."""
    unit = SHARPNESS * focus.unit
    positions = points.T / unit
    centres = jax.ops.segment_sum(stop_gradient(positions), focus.topics, len(focus.topic_sizes))
    log_proportions = jax.nn.log_softmax(topic_logits(positions, centres / focus.topic_sizes[:, None]))
    return -jnp.take_along_axis(log_proportions, focus.topics[:, None], axis=1).sum() * unit**2


def ranking_term(points: Array, focus: Focus) -> Array:
    """Eq. 3 for each text against the rivals, and a pull that reaches the matches too far away for Eq. 3 to move."""
    aspects = stop_gradient(points) @ focus.centre_weights.T
    squared = sum((axis[None] - at[:, None]) ** 2 for axis, at in zip(points, aspects, strict=True))
    pull = (jnp.maximum(2 * focus.standing - 1, 0) * jnp.sqrt(squared + 1)).sum()

    # With 2·log(1 + d²) for d², Eq. 3's Gaussian kernels become the neighbour term's Cauchy kernels.
    own = 2 * jnp.log1p(squared)
    rival = jnp.take_along_axis(stop_gradient(own), focus.rivals, axis=1)[:, :, None]
    lead = focus.standing[:, None] - jnp.take_along_axis(focus.standing, focus.rivals, axis=1)[:, :, None]
    ahead = jnp.sign(lead)
    order = jnp.abs(lead) * log_order_probability(ahead * own[:, None], ahead * rival)
    return PULL * pull - ORDER * order.sum() / focus.rivals.shape[1]


def loss(points: Array, neighbours: Array, weights: Array, attraction: Array, focus: Focus | None) -> Array:
    total = neighbour_term(points, neighbours, weights, attraction)
    if focus is None:
        return total
    # Texts that no aspect wants are tied to where they were, so that the map stays recognisable.
    tied = jnp.maximum(1 - 2 * focus.standing.max(axis=0, initial=0), 0) ** 2
    anchor = (tied * jnp.sqrt(1 + ((points - focus.base) ** 2).sum(axis=0))).sum()
    return total + ranking_term(points, focus) + MIXTURE * mixture_term(points, focus) + ANCHOR * anchor
