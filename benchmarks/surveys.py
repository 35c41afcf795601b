"""Analyses whose matches and sentiments are set by hand, so that the right finding is known. Tests use them too."""

import numpy as np
import pandas as pd

from foto.analysis.result import FittedModel, FoundAspect, Result
from foto.analysis.settings import Settings
from foto.api.analysis import Analysis
from foto.aspects.definition import Aspect
from foto.table.corpus import as_corpus
from foto.topics.tree import Layer, Topic
from foto.words.tokens import Tokenizer

NEGATIVE, NEUTRAL, POSITIVE = 0, 1, 2


class SetByHand(FittedModel, frozen=True):
    def options(self) -> dict:
        return {}


def survey(matches: np.ndarray, sentiments: np.ndarray | None = None, blank: object = False, **columns) -> Analysis:
    """`matches` is texts by aspects, which are named a, b, c and so on."""
    matches, blank = np.reshape(matches, (len(matches), -1)), np.broadcast_to(blank, len(matches))
    rows, count = matches.shape
    sentiments = None if sentiments is None else np.reshape(sentiments, matches.shape)
    texts = np.where(blank, "", np.char.add("answer ", np.arange(rows).astype(str)))
    return Analysis(
        Result(
            model="focus",
            settings=Settings(),
            corpus=as_corpus(pd.DataFrame({"text": texts, **columns})),
            tokenizer=Tokenizer("en"),
            vocabulary=None,
            layers=[Layer([Topic(0, "all", ["answer"], [0])], np.zeros((1, 2)), np.ones((1, 1)))],
            aspects=[FoundAspect(Aspect(chr(97 + s)), {}, {}) for s in range(count)],
            positions=np.where(blank[:, None], np.nan, np.zeros((rows, 2))),
            relevance=matches * 0.8 + 0.1,
            matches=matches & ~blank[:, None],
            keyword_hits=np.full(matches.shape, -1),
            close_rows=np.full(matches.shape, -1),
            aspect_positions=np.zeros((count, 2)),
            fitted=SetByHand(),
            sentiments=sentiments,
            overall=None if sentiments is None else np.where(matches[:, 0], sentiments[:, 0], NEUTRAL),
        )
    )


def months(numbers: np.ndarray) -> np.ndarray:
    """The 15th of each, from 0 for January 2025."""
    return (np.datetime64("2025-01") + numbers).astype("datetime64[D]") + 14


def exactly(shares: list[float], size: int) -> np.ndarray:
    """Groups of one size, each with just its share of matches."""
    return np.concatenate([np.arange(size) < round(share * size) for share in shares])
