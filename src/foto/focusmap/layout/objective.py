"""The gradient of FocusMap's loss, for NumPy or JAX. docs/focusmap.md gives the loss.

Points are dimensions by texts. Only the first ones move; the others hold still, and are seen by those.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np

from foto.focusmap.layout import tuning
from foto.focusmap.layout.arrays import totals
from foto.focusmap.layout.repulsion import repulsion_gradient


class Links(NamedTuple):
    """Pairs of neighbours, each pair once."""

    first: np.ndarray
    second: np.ndarray
    weights: np.ndarray
    incidence: Any = None
    """For NumPy: texts by pairs, 1 at the first and -1 at the second. Its product sums twice as fast as counting."""


class Focus(NamedTuple):
    """What the aspects and the topics ask of the map."""

    base: np.ndarray
    """The moving points on the map without aspects."""
    unit: np.ndarray
    """The length that is 1 in Eq. 2."""
    topics: np.ndarray
    topic_sizes: np.ndarray
    relevance: np.ndarray
    """Aspects by moving texts: shifted so that the aspect's cut-off is at ½."""
    centre_weights: np.ndarray
    """Aspects by moving texts: an aspect stands at this weighted mean of them."""
    pivots: np.ndarray
    """Aspects by a few texts on both sides of the cut-off, which every text is ranked against."""
    leads: np.ndarray
    """Aspects by pivots by moving texts: how much more relevant the text is than the pivot."""
    tied: np.ndarray
    """How firmly each moving text is tied to where it was."""


def attraction_gradient(points: Any, links: Links) -> Any:
    """∇ Σ_ij w_ij log(1 + d⁴/(d² + ROOM))."""
    xp, n = points.__array_namespace__(), points.shape[1]
    apart = [axis.take(links.first, mode="wrap") - axis.take(links.second, mode="wrap") for axis in points]
    squared = sum((d * d for d in apart[1:]), apart[0] * apart[0])
    roomy = squared + tuning.ROOM
    strength = links.weights * squared * (roomy + tuning.ROOM) / (roomy * (squared * squared + roomy))
    forces = [strength * d for d in apart]
    if links.incidence is not None:
        return 2 * xp.stack([links.incidence @ force for force in forces])
    return 2 * xp.stack([totals(links.first, force, n) - totals(links.second, force, n) for force in forces])


def sharp_proportions(points: Any, centres: Any, unit: Any) -> Any:
    """Topics by texts: Eq. 2 in the unit of training."""
    xp = points.__array_namespace__()
    logits = (centres.T @ points - 0.5 * (centres**2).sum(axis=0)[:, None]) / (tuning.SHARPNESS * unit) ** 2
    weights = xp.exp(xp.maximum(logits - logits.max(axis=0, keepdims=True), -30))
    return weights / weights.sum(axis=0, keepdims=True)


def mixture_gradient(points: Any, focus: Focus) -> Any:
    """∇ −u² Σ_i log θ_i,z(i), with each topic held at the mean of its texts."""
    xp, moving = points.__array_namespace__(), focus.base.shape[1]
    centres = xp.stack([totals(focus.topics, axis, len(focus.topic_sizes)) / focus.topic_sizes for axis in points])
    return centres @ sharp_proportions(points[:, :moving], centres, focus.unit) - centres[:, focus.topics[:moving]]


def ranking_gradient(points: Any, focus: Focus) -> Any:
    """Eq. 3 for each text against the pivots, and a pull that reaches the matches too far away for Eq. 3 to move."""
    xp, own = points.__array_namespace__(), points[:, : focus.base.shape[1]]
    aspects = (own @ focus.centre_weights.T)[:, :, None]
    apart = own[:, None] - aspects
    spread, pivot = (1 + (d * d).sum(axis=0) for d in (apart, points[:, focus.pivots] - aspects))
    pull = xp.maximum(2 * focus.relevance - 1, 0) / xp.sqrt(spread)

    # Eq. 3 is log σ(ratio), here of the neighbour term's Cauchy kernels. Its slope in log ratio is ratio·σ(−ratio).
    ratio = pivot[:, :, None] / spread[:, None]
    ratio = xp.minimum(xp.where(focus.leads > 0, ratio, 1 / ratio), 30)
    order = 2 * (focus.leads * ratio / (1 + xp.exp(ratio))).mean(axis=1) / spread
    return ((tuning.PULL * pull + tuning.ORDER * order)[None] * apart).sum(axis=1)


def anchor_gradient(points: Any, focus: Focus) -> Any:
    """Texts that no aspect wants are tied to where they were, so that the map stays recognisable."""
    xp, away = points.__array_namespace__(), points[:, : focus.base.shape[1]] - focus.base
    return away * (focus.tied / xp.sqrt(1 + (away * away).sum(axis=0)))[None]


def gradient(
    points: Any, links: Sequence[Links], attraction: Any, focus: Focus | None, beside: Executor | None = None
) -> Any:
    """At the moving points. The neighbours' attraction is about half of the work, and `beside` can do the rest."""
    rest = (
        beside.submit(_unlinked_gradient, points, focus).result if beside else lambda: _unlinked_gradient(points, focus)
    )
    attracted: Any = sum(attraction_gradient(points, piece) for piece in links)
    return attraction * attracted[:, : (points if focus is None else focus.base).shape[1]] + rest()


def _unlinked_gradient(points: Any, focus: Focus | None) -> Any:
    if focus is None:
        return repulsion_gradient(points, points.shape[1])
    sorting = tuning.MIXTURE + (tuning.KIND_MIXTURE - tuning.MIXTURE) * (
        focus.relevance.max(axis=0, initial=0) >= 0.5
    ).astype(points.dtype)
    asked = ranking_gradient(points, focus) + sorting[None] * mixture_gradient(points, focus)
    return repulsion_gradient(points, focus.base.shape[1]) + asked + tuning.ANCHOR * anchor_gradient(points, focus)
