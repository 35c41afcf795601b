"""From passages to texts. `owner` gives each passage's text: it rises from 0, and every text has a passage."""

import re

import numpy as np

from foto.sentiment import tuning
from foto.sentiment.model import MIXED, NEGATIVE, NEUTRAL, POLARITY, POSITIVE

_ASKS_FOR_FAULTS = re.compile(r"improv|\b(?:better|dislike|least|worst|wrong|complain|suggest|dissatisf|cons\b)")
_ASKS_FOR_PRAISE = re.compile(r"\b(?:good|best|well|liked? (?:most|about)|you like\W*$|enjoy|satisf|pros\b)")


def question_lean(question: str) -> int:
    """-1 for an English question or column name that asks for faults, 1 for praise, 0 for both or neither."""
    asked = question.lower().replace("_", " ")
    if re.search(r"\bhow (?:good|well|satisfied)|\bor\b", asked):
        return 0
    return bool(_ASKS_FOR_PRAISE.search(asked)) - bool(_ASKS_FOR_FAULTS.search(asked))


def in_context(alone: np.ndarray, owner: np.ndarray, lean: int | np.ndarray = 0) -> np.ndarray:
    """Each passage's probabilities, given the tone of the rest of its text and the `lean` of its question."""
    polarity, counts = alone @ POLARITY, np.bincount(owner)
    tone = (np.bincount(owner, polarity)[owner] - polarity) / (counts[owner] - 1 + tuning.TONE_SHRINKAGE)
    shift = tuning.TONE * tone + tuning.QUESTION * lean
    shifted = alone * np.exp(np.outer(shift, POLARITY))
    return (shifted / shifted.sum(axis=1, keepdims=True)).astype(np.float32)


def aspect_sentiment(probabilities: np.ndarray, owner: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each text's place in SENTIMENTS. `weights` say how much each passage is about the aspect; only ratios count."""

    def highest(values: np.ndarray) -> np.ndarray:
        np.maximum.at(found := np.zeros(owner.max(initial=-1) + 1, values.dtype), owner, values)
        return found

    weights = np.maximum(weights.astype(np.float32), 1e-9)
    weighted = probabilities.T.astype(np.float32, order="C") * (weights / highest(weights)[owner])
    negative, neutral, positive = (np.bincount(owner, own) for own in weighted)
    surest = np.minimum(highest(weighted[NEGATIVE]), highest(weighted[POSITIVE]))
    balanced = np.minimum(negative, positive) >= tuning.MIXED_SHARE * (negative + positive)
    verdicts = {
        MIXED: balanced & (surest >= tuning.MIXED),
        NEUTRAL: neutral >= tuning.NEUTRAL * (negative + neutral + positive),
        NEGATIVE: negative >= tuning.COMPLAINT_ODDS * positive,
    }
    return np.select(list(verdicts.values()), list(verdicts), POSITIVE).astype(np.int8)


def overall_sentiment(probabilities: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """A passage counts as far as it holds an opinion, so that a long story does not drown its one verdict."""
    return aspect_sentiment(probabilities, owner, np.minimum(2 * (1 - probabilities[:, NEUTRAL]), 1))
