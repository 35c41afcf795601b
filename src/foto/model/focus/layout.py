"""Minimises FocusMap's loss: once without aspects, and from that map again for each question."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from foto.model.focus.communities import group_means
from foto.model.focus.descent import descend
from foto.model.focus.objective import Focus, Links, sharp_proportions
from foto.model.focus.placement import densest
from foto.model.mixture import nearest_topic
from foto.progress import Progress

BASE_STEPS, QUICK_STEPS, FOCUS_STEPS = 400, 160, 50
SETTLING, MARGIN = 0.2, 2.0
"""Settling takes this share of the base steps again, with Eq. 2 this much softer than a question has it."""
EARLY_ATTRACTION = 4.0
RIVALS, SMOOTHED_AXES = 12, 32
TOPIC_SAMPLE, TOPIC_STEPS, TOPIC_RATE, TOPIC_TIE = 5000, 20, 0.2, 0.03
CONCERNED = 0.1
"""The standing from which a question may move a text."""


class Focused(NamedTuple):
    """In Eq. 2's units. An aspect without matches is at NaN."""

    texts: np.ndarray
    topics: np.ndarray
    aspects: np.ndarray


def _links(pairs: sparse.coo_array, place: np.ndarray | None = None, moving: int | None = None) -> Links:
    """With `place`, the texts are renumbered by it, and only the pairs with a moving text are kept."""
    if place is None:
        return Links(pairs.row.astype(np.intp), pairs.col.astype(np.intp), pairs.data)
    first, second = place[pairs.row], place[pairs.col]
    kept = np.minimum(first, second) < moving
    return Links(first[kept], second[kept], pairs.data[kept])


def _attraction(n_texts: int) -> float:
    """Stronger attraction keeps a large corpus's subjects in one piece, and would shrink a small one's to dots."""
    return 0.8 + 0.5 * min(n_texts / 10_000, 1)


def base_map(
    vectors: np.ndarray,
    graph: sparse.csr_array,
    pairs: sparse.coo_array,
    dims: int,
    steps: int,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Starts from the principal axes of the smoothed vectors, so that the map's overall shape hardly varies."""
    widest = np.linalg.eigh(vectors.T @ vectors)[1][:, -SMOOTHED_AXES:]
    smooth = graph @ (graph @ (graph @ (vectors @ widest)))
    smooth -= smooth.mean(axis=0)
    axes = np.linalg.eigh(smooth.T @ smooth)[1][:, ::-1][:, :dims]
    start = rng.normal(0, 1e-3, (len(vectors), dims))
    start[:, : axes.shape[1]] += smooth @ axes * (0.1 / max((smooth @ axes).std(), 1e-9))
    done = np.arange(steps) / steps
    attraction = np.exp(np.interp(done, [0.25, 0.5], np.log([EARLY_ATTRACTION, _attraction(len(vectors))])))
    schedule = np.column_stack([attraction, np.full(steps, 0.25)])
    return descend(start, _links(pairs), schedule, None, "Laying out the map", progress)


def settled_map(
    base: np.ndarray, unit: float, pairs: sparse.coo_array, topics: np.ndarray, steps: int, progress: Progress
) -> np.ndarray:
    """Moves the subjects apart until each text is nearest to its own, so that a question has little left to move."""
    none, steps = np.zeros((0, len(base)), np.float32), int(SETTLING * steps)
    unasked = Focus(
        np.ascontiguousarray(base.T),
        np.array(MARGIN * unit, np.float32),
        topics,
        np.bincount(topics).astype(np.float32),
        none,
        none,
        np.zeros((0, RIVALS), np.intp),
        np.zeros((0, RIVALS, len(base)), np.float32),
        np.zeros(len(base), np.float32),
    )
    return descend(base, _links(pairs), _fading(steps, len(base)), unasked, "Settling the topics", progress)


def _fading(steps: int, n_texts: int) -> np.ndarray:
    return np.column_stack([np.full(steps, _attraction(n_texts)), 0.25 * np.minimum(1, np.linspace(3, 0.02, steps))])


def focused_map(
    base: np.ndarray,
    unit: float,
    neighbours: np.ndarray,
    pairs: sparse.coo_array,
    topics: np.ndarray,
    standing: np.ndarray,
    progress: Progress,
) -> Focused:
    """`standing` is aspects by texts, with matches at ½ or more. `topics` is the topic that each text should get."""
    matched = (standing >= 0.5).any(axis=1)
    active = standing[matched].astype(np.float32)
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
    moves = _may_move(start, base, unit, topics, active, centre_weights)
    order, own = np.argsort(~moves, kind="stable"), np.flatnonzero(moves)
    place, texts = np.argsort(order), start
    if len(own):
        focus = Focus(
            np.ascontiguousarray(base[own].T, np.float32),
            np.array(unit, np.float32),
            topics[order],
            np.bincount(topics).astype(np.float32),
            active[:, own],
            centre_weights[:, own],
            place[rivals],
            np.ascontiguousarray(active[:, None, own] - np.take_along_axis(active, rivals, axis=1)[:, :, None]),
            np.maximum(1 - 2 * active[:, own].max(axis=0, initial=0), 0) ** 2,
        )
        schedule = _fading(FOCUS_STEPS, len(base))
        texts = descend(start[order], _links(pairs, place, len(own)), schedule, focus, "Focusing the map", progress)[
            place
        ]
    texts = (texts / unit).astype(np.float32)

    aspects = np.full((len(standing), base.shape[1]), np.nan, np.float32)
    aspects[matched] = centre_weights @ texts
    return Focused(texts, _topic_positions(texts, topics), aspects)


def _may_move(
    start: np.ndarray,
    base: np.ndarray,
    unit: float,
    topics: np.ndarray,
    standing: np.ndarray,
    centre_weights: np.ndarray,
) -> np.ndarray:
    """The texts that an aspect concerns or has to push aside, and those at a topic's border. All others hold still."""
    moves = (standing >= CONCERNED).any(axis=0) | (start != base).any(axis=1)
    for scores, centre in zip(standing, centre_weights @ start, strict=True):
        distances = np.linalg.norm(start - centre, axis=1)
        moves |= distances <= 1.3 * np.quantile(distances[scores >= 0.5], 0.9)
    shares = sharp_proportions(start.T, group_means(start, topics).T, unit)
    return moves | (shares[topics, np.arange(len(topics))] < 0.99)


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
    strays = np.flatnonzero(~at_home)
    guides = at_home[neighbours[strays]] & (topics[neighbours[strays]] == topics[strays, None])
    strays, guide = strays[guides.any(axis=1)], neighbours[strays, guides.argmax(axis=1)][guides.any(axis=1)]
    offsets, joined = points[strays] - points[guide], points.copy()
    joined[strays] = points[guide] + offsets / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), 1)
    return joined


def _topic_positions(texts: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """From each topic's mean, Eq. 2's likelihood moves it as far as its borders need: away from a larger neighbour.

    A topic that no text is then nearest to stands on its most central text.
    """
    means = group_means(texts, topics)
    positions, stride = means.copy(), 1 + len(texts) // TOPIC_SAMPLE
    sample, own = texts[::stride], np.eye(len(means), dtype=np.float32)[:, topics[::stride]]
    for rate in np.linspace(TOPIC_RATE, 0, TOPIC_STEPS, endpoint=False, dtype=np.float32):
        wrong = sharp_proportions(sample.T, positions.T, 1.0) - own
        slope = wrong @ sample - wrong.sum(axis=1, keepdims=True) * positions
        slope += TOPIC_TIE * own.sum(axis=1, keepdims=True) * (positions - means)
        positions -= (
            rate * slope / (np.abs(wrong).sum(axis=1, keepdims=True) + 0.1 * own.sum(axis=1, keepdims=True) + 1)
        )
    for _ in range(3):
        for z in np.setdiff1d(np.arange(len(positions)), nearest_topic(texts, positions)):
            members = texts[topics == z]
            positions[z] = members[np.linalg.norm(members - positions[z], axis=1).argmin()]
    return positions
