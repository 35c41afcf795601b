"""The probabilities that a passage is negative, neutral or positive, and the side that keywords carry."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import softmax

from foto.aspects.definition import SENTIMENTS
from foto.sentiment import tuning
from foto.sentiment.network import UNREAD, Head, fit_head, multilingual_head, read_english
from foto.sentiment.tokens import without_emoji
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import MULTILINGUAL_ENCODER

NEGATIVE, NEUTRAL, POSITIVE, MIXED = range(4)
POLARITY = np.array([-1, 0, 1], np.float32)
_PASSAGE, _KEYWORD = slice(0, 3), slice(3, 6)


@dataclass(frozen=True)
class SentimentModel:
    """Without a head it reads English words. With one it reads each text's sentence vector, which must be given."""

    head: Head | None = None

    def predict_proba(self, passages: Sequence[str], vectors: np.ndarray | None = None) -> np.ndarray:
        """Passages x (negative, neutral, positive), each passage read alone."""
        return self._probabilities(passages, vectors, _PASSAGE)

    def side(self, keywords: Sequence[str], vectors: np.ndarray | None = None) -> str | None:
        """An aspect has a side only if every keyword carries it: "clean,dirty" and "speed,late" are subjects."""
        found = self._probabilities(keywords, vectors, _KEYWORD)
        sure = tuning.SURE_SIDE_BY_VECTOR if self.head else tuning.SURE_SIDE
        for side in (NEGATIVE, POSITIVE) if keywords else ():
            if found[:, side].max() >= sure and found[:, side].min() >= tuning.AGREEING_SIDE:
                return SENTIMENTS[side]
        return None

    def _probabilities(self, texts: Sequence[str], vectors: np.ndarray | None, role: slice) -> np.ndarray:
        parted = [without_emoji(text) for text in texts]
        words, emoji = [text for text, _ in parted], np.array([count for _, count in parted], np.float32)
        if self.head is None:
            logits = read_english(words)[:, role]
        else:
            assert vectors is not None
            logits = tuning.SHARPENING * self.head(vectors.astype(np.float32))[:, role]
        wordless = np.array([not re.search(r"\w", text) for text in words], bool)
        logits[wordless] = UNREAD
        # Emoji alone settle the matter. Beside words they only weigh in, since they may be ironic.
        weight = np.where(wordless, tuning.LONE_EMOJI, tuning.EMOJI)
        return softmax(logits + np.outer(weight * np.sign(emoji), POLARITY), axis=1).astype(np.float32)


def sentiment_model(language: str | None, encoder: Encoder | None) -> SentimentModel:
    if language == "en" or encoder is None:
        return SentimentModel()
    return SentimentModel(multilingual_head if encoder.name == MULTILINGUAL_ENCODER else _fitted_head(encoder))


@lru_cache(maxsize=1)
def _fitted_head(encoder: Encoder) -> Head:
    return fit_head(encoder.encode)
