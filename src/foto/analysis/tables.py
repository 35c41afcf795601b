"""The tables of a result."""

from typing import Any

import numpy as np
import pandas as pd

from foto.analysis.result import Result


def documents(result: Result) -> pd.DataFrame:
    """One row for each input row, in input order and with the input's index."""
    columns: dict[str, Any] = {
        "row": range(len(result.corpus)),
        **dict(zip(result.axes, result.positions.T.astype(float), strict=True)),
        **_topic_columns(result),
    }
    for i, aspect in enumerate(result.aspects):
        columns[f"relevance_{aspect.name}"] = result.relevance[:, i]
        columns[f"match_{aspect.name}"] = result.matches[:, i]
        columns[f"why_{aspect.name}"] = pd.array([result.reason(row, i) for row in columns["row"]], "str")
    if novelty := result.novelty:
        rows = pd.RangeIndex(len(result.corpus))
        columns["fits_nothing"] = rows.isin(novelty.rows)
        columns["new_theme"] = pd.Series(novelty.theme_of, novelty.rows, "Int64").replace(-1, None).reindex(rows).array
    columns["note"] = pd.array(result.notes, "str")

    table = result.corpus.table
    renamed: list[str] = []
    for name in table.columns:
        changed = name
        while changed in columns or changed in renamed or (changed != name and changed in table.columns):
            changed = f"input_{changed}"
        renamed.append(changed)
    parts = [table.set_axis(renamed, axis="columns").reset_index(drop=True), pd.DataFrame(columns)]
    return pd.concat(parts, axis="columns").set_axis(table.index)


def topics(result: Result) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "topic": [topic.id for topic in result.topics],
            "name": [topic.name for topic in result.topics],
            **dict(zip(result.axes, result.topic_positions.T.astype(float), strict=True)),
            "size": result.topic_sizes,
            "kind_of": pd.array([topic.aspect for topic in result.topics], "str"),
            "theme": pd.array([topic.theme for topic in result.topics], "str"),
            "words": [list(topic.words) for topic in result.topics],
            "examples": [[result.corpus.texts[row] for row in topic.examples] for topic in result.topics],
            **{f"relevance_{aspect.name}": result.topic_relevance[:, i] for i, aspect in enumerate(result.aspects)},
        }
    )


def aspects(result: Result) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "aspect": [aspect.name for aspect in result.aspects],
            **dict(zip(result.axes, result.aspect_positions.T.astype(float), strict=True)),
            "keywords": [list(aspect.definition.keywords) for aspect in result.aspects],
            "extension": [list(aspect.extension) for aspect in result.aspects],
            "not_found": [list(aspect.missing) for aspect in result.aspects],
            "matches": result.matches.sum(axis=0),
        }
    )


def new_themes(result: Result) -> pd.DataFrame:
    themes, theme_of = (result.novelty.themes, list(result.novelty.theme_of)) if result.novelty else ([], [])
    return pd.DataFrame(
        {
            "new_theme": [theme.id for theme in themes],
            "name": [theme.name for theme in themes],
            "size": [theme_of.count(theme.id) for theme in themes],
            "words": [list(theme.words) for theme in themes],
            "examples": [[result.corpus.texts[row] for row in theme.examples] for theme in themes],
        }
    )


def found_texts(result: Result, rows: list[int], scores: np.ndarray, matches: np.ndarray) -> pd.DataFrame:
    columns = {
        "row": rows,
        "text": [result.corpus.texts[row] for row in rows],
        "score": scores[rows],
        "match": matches[rows],
        **{name: values[rows] for name, values in _topic_columns(result).items()},
    }
    return pd.DataFrame(columns, index=result.corpus.table.index[rows])


def _topic_columns(result: Result) -> dict[str, Any]:
    ids = pd.array([topic.id for topic in result.topics], "Int64")
    names = pd.array([topic.name for topic in result.topics], "str")
    return {
        "topic": ids.take(result.topic_index, allow_fill=True),
        "topic_name": names.take(result.topic_index, allow_fill=True),
    }


TABLES = {"documents": documents, "topics": topics, "aspects": aspects, "new_themes": new_themes}
