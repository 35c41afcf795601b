"""The tables of a result."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from foto.analysis.result import Result
from foto.aspects.definition import SENTIMENTS
from foto.table.shards import as_texts
from foto.text import one_line


def documents(result: Result) -> pd.DataFrame:
    """One row for each input row, in input order and with the input's index."""
    blocks = list(document_blocks(result))
    return blocks[0] if len(blocks) == 1 else pd.concat(blocks)


def uncovered(result: Result) -> pd.DataFrame:
    """The answers that no aspect matches, each with its topic."""
    return pd.concat(uncovered_blocks(result))


def uncovered_blocks(result: Result) -> Iterator[pd.DataFrame]:
    for table, rows in _blocks(result):
        own = rows[kept := result.uncovered[rows]]
        tones = {} if result.overall is None else {"sentiment": _sentiments(result.overall[own])}
        yield _after(table[kept], {"row": own, **_topic_columns(result, own), **tones})


def _blocks(result: Result) -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
    """The input's chosen rows in pieces, with their numbers."""
    start = 0
    for table in result.corpus.blocks():
        rows, start = np.arange(start, start + len(table)), start + len(table)
        if not result.part:
            yield table, rows
        elif (chosen := result.chosen[rows]).any():
            yield table[chosen], rows[chosen]


def _after(table: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    own = table.set_axis(_beside(table.columns, columns), axis="columns").reset_index(drop=True)
    return pd.concat([own, pd.DataFrame(columns)], axis="columns").set_axis(table.index)


def codes(result: Result) -> pd.DataFrame:
    """The hand-over table: the input, then 0 or 1 for each aspect. A row without an answer has neither."""
    return pd.concat(code_blocks(result))


def code_blocks(result: Result) -> Iterator[pd.DataFrame]:
    names = [f"aspect_{a.name}" if a.name in ("row", "answered") else a.name for a in result.aspects]
    for table, rows in _blocks(result):
        answered = result.answered[rows]
        marks = (pd.arrays.IntegerArray(own.astype(np.int8), ~answered) for own in result.matches[rows].T)
        yield _after(table, {"row": rows, "answered": answered.astype(np.int8), **dict(zip(names, marks, strict=True))})


def document_blocks(result: Result) -> Iterator[pd.DataFrame]:
    """`documents` in pieces, for a corpus that is kept in shards."""
    quotes, notes = _quotes(result), result.notes
    new_theme = np.full(len(result.corpus) if result.novelty else 0, -2)
    if result.novelty:
        new_theme[list(result.novelty.rows)] = result.novelty.theme_of
    for table, rows in _blocks(result):
        columns: dict[str, Any] = {
            "row": rows,
            **dict(zip(result.axes, result.positions[rows].T.astype(float), strict=True)),
            **_topic_columns(result, rows),
            "answered": result.answered[rows],
        }
        texts = as_texts(table[result.corpus.text_column]).to_numpy()
        if result.overall is not None:
            columns["sentiment"] = _sentiments(result.overall[rows])
        for i, aspect in enumerate(result.aspects):
            columns[f"relevance_{aspect.name}"] = result.relevance[rows, i]
            columns[f"match_{aspect.name}"] = result.matches[rows, i]
            columns[f"why_{aspect.name}"] = _reasons(result, rows, i, quotes)
            matches = result.matches[rows, i]
            if result.sentiments is not None:
                columns[f"sentiment_{aspect.name}"] = _sentiments(np.where(matches, result.sentiments[rows, i], -1))
            if result.quotes is not None:
                columns[f"quote_{aspect.name}"] = _passages(texts, result.quotes[rows, i], matches)
        if result.batches and "batch" not in table:
            columns["batch"] = result.batch_of_row[rows]
        if result.novelty:
            columns["fits_nothing"] = new_theme[rows] > -2
            columns["new_theme"] = pd.arrays.IntegerArray(new_theme[rows], new_theme[rows] < 0)
        columns["note"] = pd.array(np.full(len(rows), None), "str")
        for note, holds in notes.items():
            columns["note"][holds[rows]] = note
        yield _after(table, columns)


def _sentiments(codes: np.ndarray) -> Any:
    return pd.array(SENTIMENTS, "str").take(codes, allow_fill=True)


def _passages(texts: np.ndarray, spans: np.ndarray, matches: np.ndarray) -> Any:
    quotes = np.full(len(texts), None, object)
    quotes[matches] = [text.strip()[a:b] for text, (a, b) in zip(texts[matches], spans[matches].tolist(), strict=True)]
    return pd.array(quotes, "str")


def _beside(names: Collection[str], taken: Collection[str]) -> list[str]:
    """The input's names, with a prefix where the results have them too."""
    renamed: list[str] = []
    for name in names:
        changed = name
        while changed in taken or changed in renamed or (changed != name and changed in names):
            changed = f"input_{changed}"
        renamed.append(changed)
    return renamed


def _quotes(result: Result) -> dict[int, str]:
    """The rows that others are close to. They lie all over the corpus, so they are read together."""
    rows = np.unique(result.close_rows[(result.close_rows >= 0) & (result.keyword_hits < 0)])
    return dict(zip(rows.tolist(), result.own_texts.at(rows), strict=True))


def _reasons(result: Result, rows: np.ndarray, aspect: int, quotes: Mapping[int, str]) -> Any:
    """Why each text matches; missing if it does not."""
    keywords, reasons = result.aspects[aspect].keywords, np.full(len(rows), None, object)

    @cache
    def close_to(row: int) -> str:
        passage = quotes[row] if result.quotes is None else quotes[row].strip()[slice(*result.quotes[row, aspect])]
        return f"close to row {row}: “{one_line(passage, 120)}”"

    def reason(row: int, keyword: int, close: int) -> str:
        if keyword >= 0:
            return f"holds “{keywords[keyword]}”"
        if close == row:
            return "given as an example"
        return close_to(close) if close >= 0 else "close in meaning to the aspect"

    own = rows[matches := result.matches[rows, aspect]]
    evidence = own, result.keyword_hits[own, aspect], result.close_rows[own, aspect]
    reasons[matches] = list(map(reason, *(column.tolist() for column in evidence)))
    for child in reversed(result.families[aspect][1:]):
        if result.aspects[child].definition.parent == result.aspects[aspect].name:
            reasons[result.matches[rows, child]] = f"matches “{result.aspects[child].name}”"
    return pd.array(reasons, "str")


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
            "examples": [result.examples(topic, topic.examples, len(topic.examples)) for topic in result.topics],
            **{f"relevance_{aspect.name}": result.topic_relevance[:, i] for i, aspect in enumerate(result.aspects)},
        }
    )


def aspects(result: Result) -> pd.DataFrame:
    counts = pd.DataFrame(map(result.sentiment_counts, range(len(result.aspects))), columns=SENTIMENTS, dtype="Int64")
    return pd.DataFrame(
        {
            "aspect": [aspect.name for aspect in result.aspects],
            **dict(zip(result.axes, result.aspect_positions.T.astype(float), strict=True)),
            "keywords": [list(aspect.definition.keywords) for aspect in result.aspects],
            "extension": [list(aspect.extension) for aspect in result.aspects],
            "not_found": [list(aspect.missing) for aspect in result.aspects],
            "matches": result.matches.sum(axis=0),
            "texts": int(result.answered.sum()),
            "share": np.array([result.share_of(own) for own in result.matches.T], float),
            "parent": pd.array([aspect.definition.parent or None for aspect in result.aspects], "str"),
            "description": pd.array([aspect.definition.description or None for aspect in result.aspects], "str"),
            "side": pd.array([aspect.side for aspect in result.aspects], "str"),
            **{name: counts[name] for name in ("positive", "negative", "neutral", "mixed")},
            "unsure": np.array([aspect.unsure for aspect in result.aspects], bool),
        }
    )


def together(result: Result) -> pd.DataFrame:
    """Pairs of aspects that some text names both of, the commonest first. `lift` is 1 where chance explains that."""
    matches, names = sparse.csr_array(result.matches).astype(float), np.array([a.name for a in result.aspects], object)
    texts = (matches.T @ matches).toarray()
    shares = (matches.T @ matches.multiply(result.weights[:, None])).toarray() / (result.weights.sum() or 1)
    first, second = np.nonzero(np.triu(shares * ~result.covers, 1))
    both, alone = shares[first, second], shares.diagonal()
    columns = {
        "aspect": names[first],
        "other": names[second],
        "texts": texts[first, second].astype(int),
        "share": both,
        "of_aspect": both / alone[first],
        "of_other": both / alone[second],
        "lift": both / alone[first] / alone[second],
        "base": int(result.answered.sum()),
    }
    return pd.DataFrame(columns).sort_values("share", ascending=False, kind="stable", ignore_index=True)


def new_themes(result: Result) -> pd.DataFrame:
    themes, theme_of = (result.novelty.themes, list(result.novelty.theme_of)) if result.novelty else ([], [])
    return pd.DataFrame(
        {
            "new_theme": [theme.id for theme in themes],
            "name": [theme.name for theme in themes],
            "size": [theme_of.count(theme.id) for theme in themes],
            "words": [list(theme.words) for theme in themes],
            "examples": [[result.own_texts[row] for row in theme.examples] for theme in themes],
        }
    )


def found_texts(result: Result, rows: list[int], scores: np.ndarray, matches: np.ndarray) -> pd.DataFrame:
    columns = {
        "row": rows,
        "text": [result.corpus.texts[row] for row in rows],
        "score": scores[rows],
        "match": matches[rows],
        **_topic_columns(result, np.array(rows, int)),
    }
    return pd.DataFrame(columns, index=result.corpus.index[rows])


def _topic_columns(result: Result, rows: np.ndarray) -> dict[str, Any]:
    ids = pd.array([topic.id for topic in result.topics], "Int64")
    names, own = pd.array([topic.name for topic in result.topics], "str"), result.topic_index[rows]
    return {"topic": ids.take(own, allow_fill=True), "topic_name": names.take(own, allow_fill=True)}


TABLES = {
    "documents": documents,
    "topics": topics,
    "aspects": aspects,
    "new_themes": new_themes,
    "codes": codes,
    "together": together,
    "uncovered": uncovered,
}
BY_ROW = {"documents": document_blocks, "codes": code_blocks, "uncovered": uncovered_blocks}
