"""With several questions, turns a table of answers back into one of respondents."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from foto.analysis.result import Result
from foto.table.questions import Questions

Blocks = Iterable[pd.DataFrame]
"""A table of the input's columns and then the results, with `row` among those."""


def by_answer(result: Result, blocks: Blocks) -> Iterator[pd.DataFrame]:
    """With each answer's respondent."""
    for block in blocks:
        if result.corpus.questions:
            block = block.rename(columns={"respondent": _beside("respondent", block.columns)})
            block.insert(block.columns.get_loc("row") + 1, "respondent", result.corpus.respondents[block["row"]])
        yield block


def by_respondent(result: Result, blocks: Blocks) -> Iterator[pd.DataFrame]:
    """The input as it came, what holds for any of a respondent's answers, and then the results for each question."""
    if not (questions := result.corpus.questions):
        yield from blocks
        return
    asked = questions.question_of_row()
    chosen = np.unique(asked[result.chosen]).tolist()
    for block in _whole_respondents(result, blocks):
        yield _side_by_side(result, questions, block, asked[block["row"]], chosen)


def _whole_respondents(result: Result, blocks: Blocks) -> Iterator[pd.DataFrame]:
    """A shard can end between two answers of one respondent."""
    waiting = None
    for block in blocks:
        if waiting is not None:
            respondents = result.corpus.respondents
            same = respondents[block["row"]] == respondents[waiting["row"].iloc[-1]]
            waiting, block = pd.concat([waiting, block[same]]), block[~same]
            if not len(block):
                continue
            yield waiting
        waiting = block
    if waiting is not None:
        yield waiting


def _side_by_side(
    result: Result, questions: Questions, block: pd.DataFrame, asked: np.ndarray, chosen: list[int]
) -> pd.DataFrame:
    header, names = list(result.corpus.header), questions.names
    own, found = block.iloc[:, : len(header)].set_axis(header, axis="columns"), block.iloc[:, len(header) :]
    found = found.rename(columns={"respondent": "aspect_respondent"})
    numbers, firsts, of_row = np.unique(result.corpus.respondents[block["row"]], return_index=True, return_inverse=True)
    inputs = {
        name: own[name].array.take(firsts) for name in own.columns.drop([questions.column, questions.text_column])
    }

    anywhere = [name for name in found if _holds_for_any(name, found[name])]
    results: dict[str, Any] = {"respondent": numbers}
    results |= {name: cells.array for name, cells in found[anywhere].groupby(of_row).max().items()}
    for q in chosen:
        rows = np.full(len(numbers), -1)
        rows[of_row[asked == q]] = np.flatnonzero(asked == q)
        answers = own[questions.text_column].array.take(rows, allow_fill=True)
        # One wave's question can be an ordinary column of another.
        earlier = inputs.get(names[q])
        inputs[names[q]] = (
            answers if earlier is None else pd.Series(answers).fillna(pd.Series(earlier, dtype="str")).array
        )
        for name in found.columns.drop("batch", errors="ignore"):
            results[f"{name} [{names[q]}]"] = _with_gaps(found[name]).take(rows, allow_fill=True)

    order = [name for name in dict.fromkeys([*questions.header, *inputs]) if name in inputs]
    columns = {_beside(name, [*results, *order]) if name in results else name: inputs[name] for name in order}
    is_numbered = block.index.equals(pd.Index(block["row"]))
    return pd.DataFrame(columns | results).set_axis(numbers if is_numbered else block.index[firsts])


def _holds_for_any(name: str, cells: pd.Series) -> bool:
    """Yes or no, as a truth value or a code, and what is the highest or the same among a respondent's answers."""
    is_mark = pd.api.types.is_bool_dtype(cells) or str(cells.dtype).lower() == "int8"
    return is_mark or name == "batch" or name.startswith("relevance_")


def _with_gaps(cells: pd.Series) -> Any:
    """In a type that has a missing value, so that all blocks agree."""
    return (
        pd.array(cells.to_numpy()) if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iub" else cells.array
    )


def _beside(name: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    while name in taken:
        name = f"input_{name}"
    return name
