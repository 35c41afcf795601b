"""Moves the texts that a question concerns, starting from the base map."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from foto.focusmap.layout import tuning
from foto.focusmap.layout.base import fading_schedule, links_of
from foto.focusmap.layout.descent import descend
from foto.focusmap.layout.objective import Focus, sharp_proportions
from foto.focusmap.layout.placement import densest
from foto.labels import group_means
from foto.progress import Progress
from foto.topics.mixture import nearest_topic

TOPIC_SAMPLE = 5000


class Focused(NamedTuple):
    """In Eq. 2's units. An aspect without matches is at NaN."""

    texts: np.ndarray
    topics: np.ndarray
    aspects: np.ndarray


def focused_map(
    base: np.ndarray,
    unit: float,
    neighbours: np.ndarray,
    pairs: sparse.coo_array,
    topics: np.ndarray,
    kind_of: np.ndarray,
    exclusive: np.ndarray,
    relevance: np.ndarray,
    progress: Progress,
) -> Focused:
    """`relevance` is aspects by texts, with matches at ½ or more. `topics` is the topic that each text should get,
    `kind_of` each topic's aspect or -1, and `exclusive` marks the topics that must hold no other text."""
    matched = (relevance >= 0.5).any(axis=1)
    active = relevance[matched].astype(np.float32)
    centre_weights = np.where(active >= 0.5, active - 0.49, 0) ** 2
    centre_weights /= centre_weights.sum(axis=1, keepdims=True)
    each = np.clip(tuning.ALL_PIVOTS // max(len(active), 1), *tuning.PIVOTS)
    pivots = np.zeros((len(active), each), np.int32)
    start, radius = base.copy(), 2 * np.linalg.norm(base.std(axis=0))
    for s, scores in enumerate(active):
        ranked, count = np.argsort(-scores, kind="stable"), int((scores >= 0.5).sum())
        pivots[s] = ranked[np.linspace(0.1 * count, min(2 * count, len(base) - 1), each).astype(int)]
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
            place[pivots],
            np.ascontiguousarray(active[:, None, own] - np.take_along_axis(active, pivots, axis=1)[:, :, None]),
            np.maximum(1 - 2 * active[:, own].max(axis=0, initial=0), 0) ** 2,
        )
        schedule = fading_schedule(tuning.FOCUS_STEPS, len(base))
        links = links_of(pairs, place, len(own))
        texts = descend(start[order], links, schedule, focus, "Focusing the map", progress)[place]
    texts = (texts / unit).astype(np.float32)
    aspects = np.full((len(relevance), base.shape[1]), np.nan, np.float32)
    aspects[matched] = centre_weights @ texts
    centres = _topic_positions(texts, topics)
    texts = _within_topics(texts, _nearer_if_more_relevant(texts, aspects[matched], active), centres, topics, kind_of)
    texts = _kept_apart(texts, centres, topics, exclusive) if exclusive.any() else texts
    return Focused(texts, centres, aspects)


def _nearer_if_more_relevant(start: np.ndarray, aspects: np.ndarray, relevance: np.ndarray) -> np.ndarray:
    """Gives the places nearest to each aspect to its matches. A text keeps its direction, and so its neighbours.

    Descent alone leaves the bystanders that are held there by their own links.
    """
    texts, highest = start.copy(), relevance.max(axis=0, initial=0)
    for aspect, scores in zip(aspects, relevance, strict=True):
        offsets, matches = texts - aspect, scores >= 0.5
        distances = np.linalg.norm(offsets, axis=1) + 1e-6
        places = np.sort(distances)
        rim = places[min(matches.sum(), len(places) - 1)]
        due = places[np.argsort(np.argsort(-scores, kind="stable"))]
        inside = distances < rim
        wanted = np.where(matches, np.where(inside, np.sqrt(distances * due), due), rim + tuning.RIM * distances)
        moves = np.where(matches, scores >= highest, inside & (highest < 0.5))
        texts[moves] = aspect + offsets[moves] * (wanted / distances)[moves, None]
    return texts


def _within_topics(
    start: np.ndarray, goal: np.ndarray, centres: np.ndarray, topics: np.ndarray, kind_of: np.ndarray
) -> np.ndarray:
    """Moves each text as far towards its goal as it can without draining its topic or entering another aspect's."""
    texts, moving = start.copy(), np.flatnonzero((start != goal).any(axis=1))
    before, own = nearest_topic(start[moving], centres), topics[moving]
    leaving = np.bincount(own, nearest_topic(goal[moving], centres) != own, len(centres))
    may_leave = (leaving <= tuning.MOST_LEAVING * np.bincount(topics))[own]
    for share in np.linspace(0, 1, 7)[1:]:
        now = nearest_topic(tried := start[moving] + share * (goal - start)[moving], centres)
        allowed = (now == before) | (now == own) | (may_leave & (kind_of[now] == kind_of[own]))
        texts[moving[allowed]] = tried[allowed]
    return texts


def _kept_apart(start: np.ndarray, centres: np.ndarray, topics: np.ndarray, exclusive: np.ndarray) -> np.ndarray:
    """Gives the `exclusive` topics their own texts and no others, by moving a stray just far enough towards its topic.

    A few dozen texts that are not each other's neighbours cannot clear a place among tens of thousands.
    """
    texts = start.copy()
    for share in np.linspace(0, 1, 9)[1:]:
        now = nearest_topic(texts, centres)
        strays = (now != topics) & (exclusive[now] | exclusive[topics])
        texts[strays] = start[strays] + share * (centres[topics[strays]] - start[strays])
    return texts


def _may_move(
    start: np.ndarray,
    base: np.ndarray,
    unit: float,
    topics: np.ndarray,
    relevance: np.ndarray,
    centre_weights: np.ndarray,
) -> np.ndarray:
    """The texts that an aspect concerns or has to push aside, and those at a topic's border. All others hold still."""
    moves = (relevance >= tuning.MOVES_FROM).any(axis=0) | (start != base).any(axis=1)
    for scores, centre in zip(relevance, centre_weights @ start, strict=True):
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
    sizes = own.sum(axis=1, keepdims=True)
    for rate in np.linspace(tuning.TOPIC_RATE, 0, tuning.TOPIC_STEPS, endpoint=False, dtype=np.float32):
        wrong = sharp_proportions(sample.T, positions.T, 1.0) - own
        slope = wrong @ sample - wrong.sum(axis=1, keepdims=True) * positions
        slope += tuning.TOPIC_TIE * sizes * (positions - means)
        positions -= rate * slope / (np.abs(wrong).sum(axis=1, keepdims=True) + 0.1 * sizes + 1)
    for _ in range(3):
        for z in np.setdiff1d(np.arange(len(positions)), nearest_topic(texts, positions)):
            members = texts[topics == z]
            positions[z] = members[np.linalg.norm(members - positions[z], axis=1).argmin()]
    return positions
