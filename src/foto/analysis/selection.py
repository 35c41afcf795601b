"""The texts that a reading is of: those that pass --where, under the weights that were asked for."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foto.analysis.result import Part, Result
from foto.errors import InputError
from foto.table.conditions import as_conditions
from foto.table.text_column import find_column, has_column
from foto.table.values import Values, read_values
from foto.text import listed
from foto.topics.tree import Topic

BATCH, UNWEIGHTED, EXAMPLES = "batch", "none", 5


def selected(result: Result, where: Any = None, weight: str | None = None) -> Result:
    """For reading only: such a result is never saved or refitted."""
    if conditions := as_conditions(where, result.corpus.header.columns):
        rows = np.logical_and.reduce([own.holds(values_of(result, own.column)) for own in conditions])
        words = f"where {listed([str(own) for own in conditions])}"
        if not (rows & result.answered).any():
            raise InputError(f"There is no text {words}.")
        result = narrowed(result, rows, words)
    return result if weight is None else weighted(result, weight)


def weighted(result: Result, column: str) -> Result:
    header = result.corpus.header
    unweighted = column in ("", UNWEIGHTED) and not has_column(header, column)
    result = replace(result, weight=None if unweighted else find_column(header, column))
    _ = result.weights  # a bad one is refused now
    return result


def values_of(result: Result, column: str) -> Values:
    """After an append there is one more column than the input has."""
    if column == BATCH and result.batches and not has_column(result.corpus.header, BATCH):
        return read_values(pd.Series(result.batch_of_row, name=BATCH), result.corpus.spelling)
    return result.corpus.values(column)


def narrowed(result: Result, rows: np.ndarray, words: str) -> Result:
    """Rows keep their numbers. The others match nothing, lie in no topic, and are never quoted."""
    if result.part:
        rows, words = rows & result.part.rows, f"{result.part.words} and {words.removeprefix('where ')}"
    ids = np.array([*(topic.id for topic in result.topics), -1])[result.topic_index]

    def with_own_examples(topic: Topic, members: np.ndarray) -> Topic:
        kept = [row for row in topic.examples if rows[row]]
        return replace(topic, examples=list(dict.fromkeys([*kept, *members[:EXAMPLES].tolist()])))

    layers = [
        replace(layer, topics=[with_own_examples(t, np.flatnonzero(rows & (ids == t.id))) for t in layer.topics])
        for layer in result.layers
    ]
    if novelty := result.novelty:
        kept = rows[list(novelty.rows)]
        odd, theme_of = np.array(novelty.rows, int)[kept], np.array(novelty.theme_of, int)[kept]
        themes = [with_own_examples(t, odd[theme_of == t.id]) for t in novelty.themes if t.id in theme_of]
        novelty = replace(novelty, rows=odd.tolist(), theme_of=theme_of.tolist(), themes=themes)
    return replace(
        result,
        part=Part(rows, words, result.whole),
        matches=result.matches & rows[:, None],
        close_rows=np.where(rows[result.close_rows], result.close_rows, -1),
        layers=layers,
        novelty=novelty,
    )
