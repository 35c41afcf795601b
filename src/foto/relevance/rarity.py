"""Keeps a rare aspect from sliding into the large subject around it, as "coffee" does into drinks.

The calibrators were trained on a few thousand texts, where an aspect with more than a handful of hits is never very
rare. In a large and varied corpus it can be, and the texts on related matters then outnumber its own many times.
"""

from collections.abc import Sequence

import numpy as np

from foto.geometry import unit
from foto.relevance import tuning
from foto.relevance.corpus import Corpus, ramp
from foto.relevance.keywords import Phrase, Statistics


def rarity(known: Statistics) -> float:
    """In log-odds, how much rarer its keywords are than the calibrators expect. A few hits tell nothing of that."""
    below = np.clip(np.log(tuning.USUAL_HIT_RATE) - known["hit_rate"], 0, tuning.MOST_RARITY)
    return float(ramp(known["hits"], *np.log(tuning.TELLING_HITS)) * below)


def drift(found: np.ndarray, phrases: Sequence[Phrase], corpus: Corpus) -> float:
    """From 0 to 1, how much better a term of the corpus names what was found than the user's own words do.

    What "baseball" finds is best named "baseball", and what "ferret" finds, "cat". `found` weighs the passages.
    """
    if not phrases or not len(corpus.term_vectors):
        return 0.0
    direction = unit(found @ corpus.texts.parts.meaning - corpus.parts.mean)
    own = unit(np.array([phrase.directions[1] for phrase in phrases]))
    named = max((own @ direction).max(), unit(own.mean(axis=0)) @ direction)
    return float(ramp((corpus.term_vectors @ direction).max() - named, 0, tuning.FULL_DRIFT))


def swelling(found: float, hits: float, rare: float) -> float:
    """From 0 to 1, how far the share of texts found by meaning exceeds what so small a share of hits can stand for."""
    return float(ramp(np.log((found + 1e-9) / hits), *np.log(tuning.MOST_PER_HIT)) * ramp(rare, 1, tuning.MOST_RARITY))
