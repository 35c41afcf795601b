"""A ranking that the user supplies in place of Eq. 4."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from foto.aspects.definition import Aspect, aspect_index
from foto.errors import InputError
from foto.table.corpus import Corpus
from foto.table.values import read_numbers


def supplied_rankings(ranking: Any, aspects: Sequence[Aspect], corpus: Corpus) -> dict[str, np.ndarray]:
    """Per aspect a score for each text, higher for more relevant and NaN where unknown.

    `ranking` maps an aspect's name to a column's name or to the scores themselves.
    """
    if ranking is None:
        return {}
    if not isinstance(ranking, Mapping | pd.DataFrame):
        raise InputError("A ranking maps each aspect's name to its scores, or to the column that holds them.")
    for name in ranking:
        aspect_index(aspects, name)
    return {name: _scores(name, ranking[name], corpus) for name in ranking}


def _scores(name: str, source: Any, corpus: Corpus) -> np.ndarray:
    cells = corpus.column(source) if isinstance(source, str) else pd.Series(source)
    if len(cells) != len(corpus):
        raise InputError(f"The ranking for '{name}' has {len(cells)} scores for {len(corpus)} texts.")
    index = corpus.table.index
    if isinstance(source, pd.Series) and index.is_unique and cells.index.is_unique and cells.index.isin(index).all():
        cells = cells.reindex(index)
    values = read_numbers(cells.rename(source if isinstance(source, str) else name), corpus.spelling)
    scores, wrong = values.parsed.to_numpy()[values.codes], values.unread
    if len(wrong):
        raise InputError(
            f"The ranking for '{name}' holds '{cells.iloc[wrong[0]]}' in row {wrong[0]} (counted from 0). "
            "Scores are numbers such as 2 or 0.5; leave unknown ones blank."
        )
    if len(np.unique(scores[~np.isnan(scores)])) < 2:
        raise InputError(f"The ranking for '{name}' needs at least two different scores; blank means unknown.")
    return scores
