"""From the sentiments of passages to those of texts."""

import re

import numpy as np

from foto.sentiment import tuning
from foto.sentiment.model import MIXED, NEGATIVE, NEUTRAL, POLARITY, POSITIVE
from foto.vectors.passages import Passages

_ASKS_FOR_FAULTS = re.compile(r"improv|\b(?:better|dislike|least|worst|wrong|complain|suggest|dissatisf|cons\b)")
_ASKS_FOR_PRAISE = re.compile(r"\b(?:good|best|well|liked? (?:most|about)|you like\W*$|enjoy|satisf|pros\b)")


def question_lean(question: str) -> int:
    """-1 for an English question or column name that asks for faults, 1 for praise, 0 for both or neither."""
    asked = question.lower().replace("_", " ")
    if re.search(r"\bhow (?:good|well|satisfied)|\bor\b", asked):
        return 0
    return bool(_ASKS_FOR_PRAISE.search(asked)) - bool(_ASKS_FOR_FAULTS.search(asked))


def in_context(alone: np.ndarray, owner: np.ndarray, lean: int | np.ndarray = 0) -> np.ndarray:
    """Each passage's probabilities, given the tone of the rest of its text, `owner`, and its question's `lean`."""
    polarity, counts = alone @ POLARITY, np.bincount(owner)
    tone = (np.bincount(owner, polarity)[owner] - polarity) / (counts[owner] - 1 + tuning.TONE_SHRINKAGE)
    shift = tuning.TONE * tone + tuning.QUESTION * lean
    shifted = alone * np.exp(np.outer(shift, POLARITY))
    return (shifted / shifted.sum(axis=1, keepdims=True)).astype(np.float32)


def aspect_sentiment(passages: Passages, weights: np.ndarray) -> np.ndarray:
    """Each text's place in SENTIMENTS. `weights` say how much each passage is about the aspect; only ratios count."""
    weights = np.maximum(weights.astype(np.float32), 1e-9)
    weighted = passages.sentiment.T.astype(np.float32, order="C") * (
        weights / passages.highest(weights)[passages.owners]
    )
    negative, neutral, positive = map(passages.total, weighted)
    surest = np.minimum(passages.highest(weighted[NEGATIVE]), passages.highest(weighted[POSITIVE]))
    balanced = np.minimum(negative, positive) >= tuning.MIXED_SHARE * (negative + positive)
    verdicts = {
        MIXED: balanced & (surest >= tuning.MIXED),
        NEUTRAL: neutral >= tuning.NEUTRAL * (negative + neutral + positive),
        NEGATIVE: negative >= tuning.COMPLAINT_ODDS * positive,
    }
    return np.select(list(verdicts.values()), list(verdicts), POSITIVE).astype(np.int8)


def overall_sentiment(passages: Passages) -> np.ndarray:
    """A passage counts as far as it holds an opinion, so that a long story does not drown its one verdict."""
    return aspect_sentiment(passages, np.minimum(2 * (1 - passages.sentiment[:, NEUTRAL]), 1))
