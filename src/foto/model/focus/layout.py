"""Minimises FocusMap's loss: once without aspects, and from that map again for each question."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy import sparse

from foto.model.focus.communities import group_means
from foto.model.focus.objective import Focus, loss
from foto.model.focus.placement import densest
from foto.model.mixture import nearest_topic
from foto.progress import Progress

BASE_STEPS, FOCUS_STEPS, REPORT_EVERY = 400, 150, 25
EARLY_ATTRACTION = 4.0
RIVALS = 12


class Focused(NamedTuple):
    """In Eq. 2's units. An aspect without matches is at NaN."""

    texts: np.ndarray
    topics: np.ndarray
    aspects: np.ndarray


@jax.jit
def _step(
    state: tuple[Array, ...], neighbours: Array, weights: Array, attraction: Array, rate: Array, focus: Focus | None
) -> tuple[Array, ...]:
    """t-SNE's descent: momentum, and a gain for each coordinate that grows while its direction holds."""
    points, velocity, gains = state
    gradient = jax.grad(loss)(points, neighbours, weights, attraction, focus)
    gains = jnp.maximum(jnp.where(gradient * velocity < 0, gains + 0.2, gains * 0.8), 0.01)
    velocity = 0.8 * velocity - jnp.clip(rate / attraction * gains * gradient, -1, 1)
    return points + velocity, velocity, gains


def _descend(
    start: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    schedule: np.ndarray,
    focus: Focus | None,
    stage: str,
    progress: Progress,
) -> np.ndarray:
    """`schedule` has each step's attraction and rate."""
    progress(stage, 0, len(schedule))
    points = np.ascontiguousarray(start.T, np.float32)
    state = jax.device_put((points, np.zeros_like(points), np.ones_like(points)))
    neighbours, weights, focus = jax.device_put((neighbours, weights, focus))
    for done, (attraction, rate) in enumerate(schedule.astype(np.float32), start=1):
        state = _step(state, neighbours, weights, attraction, rate, focus)
        if done % REPORT_EVERY == 0:
            jax.block_until_ready(state)
            progress(stage, done, len(schedule))
    return np.array(state[0]).T


def _attraction(n_texts: int) -> float:
    """Stronger attraction keeps a large corpus's subjects in one piece, and would shrink a small one's to dots."""
    return 0.8 + 0.5 * min(n_texts / 10_000, 1)


def base_map(
    vectors: np.ndarray,
    graph: sparse.csr_array,
    neighbours: np.ndarray,
    weights: np.ndarray,
    dims: int,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Starts from the principal axes of the smoothed vectors, so that the map's overall shape hardly varies."""
    smooth = graph @ (graph @ (graph @ vectors))
    smooth -= smooth.mean(axis=0)
    axes = np.linalg.eigh(smooth.T @ smooth)[1][:, ::-1][:, :dims]
    start = rng.normal(0, 1e-3, (len(vectors), dims))
    start[:, : axes.shape[1]] += smooth @ axes * (0.1 / max((smooth @ axes).std(), 1e-9))
    done = np.arange(BASE_STEPS) / BASE_STEPS
    attraction = np.exp(np.interp(done, [0.25, 0.5], np.log([EARLY_ATTRACTION, _attraction(len(vectors))])))
    schedule = np.column_stack([attraction, np.full(BASE_STEPS, 0.25)])
    return _descend(start, neighbours, weights, schedule, None, "Laying out the map", progress)


def focused_map(
    base: np.ndarray,
    unit: float,
    neighbours: np.ndarray,
    weights: np.ndarray,
    topics: np.ndarray,
    standing: np.ndarray,
    progress: Progress,
) -> Focused:
    """`standing` is aspects by texts, with matches at ½ or more. `topics` is the topic that each text should get."""
    matched = (standing >= 0.5).any(axis=1)
    sizes, active = np.bincount(topics), standing[matched]
    centre_weights = np.where(active >= 0.5, active - 0.49, 0) ** 2
    centre_weights /= centre_weights.sum(axis=1, keepdims=True)
    rivals = np.zeros((len(active), RIVALS), np.int32)
    start, radius = base.copy(), 2 * np.linalg.norm(base.std(axis=0))
    for s, scores in enumerate(active):
        ranked, count = np.argsort(-scores, kind="stable"), int((scores >= 0.5).sum())
        rivals[s] = ranked[np.linspace(0.1 * count, min(2 * count, len(base) - 1), RIVALS).astype(int)]
        own = ranked[:count][active[:, ranked[:count]].argmax(axis=0) == s]
        start[own] = _gathered(
            base[ranked[:count]], base[own], unit, radius * (count / len(base)) ** (1 / base.shape[1])
        )

    start = _joined_to_topics(start, topics, neighbours)
    focus = Focus(base.T, np.array(unit), topics, sizes, active, centre_weights, rivals)
    rates = 0.25 * np.minimum(1, np.linspace(3, 0.02, FOCUS_STEPS))
    schedule = np.column_stack([np.full(FOCUS_STEPS, _attraction(len(base))), rates])
    texts = _descend(start, neighbours, weights, schedule, focus, "Focusing the map", progress) / np.float32(unit)

    aspects = np.full((len(standing), base.shape[1]), np.nan, np.float32)
    aspects[matched] = centre_weights @ texts
    return Focused(texts, _topic_positions(texts, topics), aspects)


def _gathered(matches: np.ndarray, own: np.ndarray, unit: float, room: float) -> np.ndarray:
    """Brings outlying matches to the rim of the main group, since descent cannot carry them through other topics.

    `room` is the radius that so many texts need, which bounds the rim of a scattered aspect.
    """
    sample = matches[:: 1 + len(matches) // 500]
    centre = densest(sample[None], np.ones(len(sample)), unit)[0]
    rim = min(1.5 * float(np.median(np.linalg.norm(matches - centre, axis=1))), room) + unit
    distances = np.linalg.norm(own - centre, axis=1, keepdims=True)
    return centre + (own - centre) * np.minimum(1, rim / (distances + 1e-9))


def _joined_to_topics(points: np.ndarray, topics: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """A text that lies among another topic's texts starts beside its nearest neighbour that lies in its own."""
    at_home = nearest_topic(points, group_means(points, topics)) == topics
    guides = at_home[neighbours] & (topics[neighbours] == topics[:, None])
    guide = neighbours[np.arange(len(points)), guides.argmax(axis=1)]
    offsets = points - points[guide]
    beside = points[guide] + offsets / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), 1)
    return np.where((~at_home & guides.any(axis=1))[:, None], beside, points)


def _topic_positions(texts: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """Each topic's mean; or, where no text is nearest to that, its most central text."""
    positions = group_means(texts, topics)
    for _ in range(3):
        for z in np.setdiff1d(np.arange(len(positions)), nearest_topic(texts, positions)):
            members = texts[topics == z]
            positions[z] = members[np.linalg.norm(members - positions[z], axis=1).argmin()]
    return positions
