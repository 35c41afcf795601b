"""Sentiment's hand-set numbers. A shift is in logits: added to that of positive, and taken from that of negative."""

from typing import Final

TONE: Final = 1.5  # the most that the rest of a text shifts a passage: it settles a doubtful one, and turns no other
TONE_SHRINKAGE: Final = 0.5  # neutral passages imagined beside the real ones, so that one says less than five
QUESTION: Final = 1.0  # the shift from a leading question; more would misread the praise that people write anyway
EMOJI: Final = 1.0  # the shift from emoji beside words, where they may be ironic
LONE_EMOJI: Final = 7.0  # enough to outweigh the neutral reading of a passage without words
SHARPENING: Final = 1.5  # a head on vectors is less sure than it is right
RIDGE: Final = 1.0  # in mean variances, for a head that is fitted on the spot; from 0.3 to 3 it matters little
NEUTRAL: Final = 0.5  # the probability from which a verdict is neutral
COMPLAINT_ODDS: Final = 0.6  # the odds against praise that make a complaint: a kind tone hides mild ones
MIXED: Final = 0.8  # a verdict is mixed when both sides have a relevant passage this sure,
MIXED_SHARE: Final = 0.25  # and the lesser has this share, so that one niggle leaves a glowing review positive
SURE_SIDE: Final = 0.9  # one keyword must be this sure of a side, since a wrong one halves a count,
SURE_SIDE_BY_VECTOR: Final = 0.75  # or so sure in other languages, where the model is more hesitant,
AGREEING_SIDE: Final = 0.65  # and each of the others this sure
