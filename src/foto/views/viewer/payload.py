"""What the viewer is told: the corpus once, and the answer after each change. viewer/src/data.ts has the types."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from foto.analysis.result import MODEL_NAMES, Result
from foto.errors import InputError
from foto.findings.columns import Columns
from foto.findings.differences import Differences, Finding
from foto.findings.grouping import Grouping, group_rows
from foto.findings.series import series_of
from foto.findings.shares import Shares
from foto.focusmap.model import FocusMapModel
from foto.table.sheet_rows import numbers_at
from foto.table.text_column import find_column
from foto.table.values import Values, as_categories
from foto.views.audit import in_words
from foto.views.summary import headline
from foto.views.viewer.sample import Shown, choose_texts
from foto.views.viewer.score import Score
from foto.words.index import among
from foto.words.tokens import Tokens

SIMILAR = 4
MOST_CHARTED_GROUPS = 120
SPELLING_SAMPLE = 20_000
FIRST_SPELLINGS, FIRST_ROWS = 200, 40_000
"""So many texts are read at once, from so many rows, which lie in a few shards."""
LOWEST_CUTOFF = 0.01
"""The slider's. Below it no text needs a passage or a sentiment, and zeros pack well."""


class Payload:
    """Of the input's other columns it holds only `columns`. With None it holds all, and a doubtful one as text."""

    def __init__(
        self, result: Result, columns: Sequence[str] | None, limit: int | None, score: Score | None = None
    ) -> None:
        table, self.score = result.corpus.header, score
        if columns is not None and result.corpus.questions:
            columns = [result.corpus.questions.column, *columns]
        if score and columns is not None:
            columns = [*columns, score.scores.name]
        names = table.columns if columns is None else dict.fromkeys(find_column(table, name) for name in columns)
        self.names = [name for name in names if name != result.corpus.text_column]
        self.shown = choose_texts(result, limit)
        self._others = Columns(result)
        self._columns: list[tuple[Values, Grouping | None, str | None]] = []
        for name in self.names:
            try:
                values, note = result.corpus.values(name), None
            except InputError as error:
                if columns is not None and not (score and name == score.scores.name):
                    raise
                values, note = as_categories(result.corpus.column(name)), str(error)
            grouping = None if note else _charted(values, result.answered)
            self._columns.append((values, grouping, note or (grouping.notice if grouping else None)))

    def corpus(self, result: Result) -> dict[str, Any]:
        rows = self.shown.rows
        return {
            "total": int(result.chosen.sum()),
            "answers": int(result.answered.sum()),
            "weight": result.weight,
            "answered": result.answered[rows].astype(np.uint8),
            "parts": self.shown.parts,
            "respondents": result.corpus.respondents[rows].astype(np.int32) if result.corpus.questions else None,
            "textColumn": result.corpus.text_column,
            "texts": result.corpus.texts_at(rows),
            "rows": rows.astype(np.int32),
            "toSheetRow": (numbers_at(result.corpus.sheet_rows, result.corpus.respondents[rows]) - rows).astype(
                np.int32
            ),
            "dimmed": _flat(result.set_aside(rows)),
            "score": self.score and self.score.described(rows),
            "weights": self.shown.weights,
            "similar": _similar(result, self.shown),
            "columns": [_column(result, *column, rows) for column in self._columns],
        }

    def answer(
        self, result: Result, title: str | None = None, aspect: str | None = None, colour: str | None = None
    ) -> dict[str, Any]:
        answer = self.outline(result, title, aspect, colour) | self.places(result) | self.memberships(result)
        for topic, found in zip(answer["topics"], self.topic_findings(result), strict=True):
            topic["findings"] = found
        for s, (own, figures) in enumerate(zip(answer["aspects"], self.figures(result), strict=True)):
            own |= self.columns(result, s) | figures | {"hits": self.spellings(result, s)}
        return answer

    def outline(
        self, result: Result, title: str | None = None, aspect: str | None = None, colour: str | None = None
    ) -> dict[str, Any]:
        """What is small and quick. The methods below give the rest, which the server sends only when it changes."""
        place_of_row = self.shown.place_of_row
        topics = [
            {
                "id": topic.id,
                "name": topic.name,
                "words": topic.words,
                "aspect": topic.aspect,
                "parent": topic.theme,
                "examples": [int(place_of_row[row]) for row in topic.examples if place_of_row[row] >= 0],
                "position": position.tolist(),
            }
            for topic, position in zip(result.topics, result.topic_positions, strict=True)
        ]
        return {
            "title": title or headline(result, range(len(result.aspects))),
            "model": MODEL_NAMES[result.model],
            "learned": result.model == "focus",
            "dims": len(result.axes),
            "topics": topics,
            "layers": [
                {"ids": layer.ids.tolist(), "positions": layer.positions.tolist(), "replaced": layer.replaced}
                for layer in result.layers
            ],
            "aspects": [_aspect(result, s) for s in range(len(result.aspects))],
            "start": {"aspect": aspect and result.aspects[result.aspect_named(aspect)].name, "colour": colour},
        }

    def places(self, result: Result) -> dict[str, Any]:
        rows = self.shown.rows
        return {
            "positions": result.positions[rows].astype(np.float32),
            "overall": None if result.overall is None else (result.overall[rows] + 1).astype(np.uint8),
        }

    def memberships(self, result: Result) -> dict[str, Any]:
        return {"topicOf": result.topic_index[self.shown.rows].astype(np.int16)}

    def columns(self, result: Result, s: int) -> dict[str, Any]:
        asked, rows = result.aspects[s].definition, self.shown.rows
        relevance, tones = result.relevance[rows, s], result.sentiments
        near = relevance >= min(LOWEST_CUTOFF, asked.cutoff)
        return {
            "relevance": relevance.astype(np.float32),
            "matches": result.matches[rows, s].astype(np.uint8),
            "keywordOf": result.keyword_hits[rows, s].astype(np.int32),
            "closeTo": self.shown.place_of_row[result.close_rows[rows, s]],
            "liked": _examples(result, rows, relevance >= (0.5 if tones is None else 1), asked.like),
            "unliked": _examples(result, rows, relevance == 0, asked.unlike),
            "sentiments": None if tones is None else (tones[rows, s] + 1).astype(np.uint8) * near,
            "quotes": _quotes(result, s, self.shown, near),
        }

    def spellings(self, result: Result, s: int) -> list[str]:
        return _spellings(result, s, self.shown.rows, SPELLING_SAMPLE)

    def first_spellings(self, result: Result, s: int) -> list[str]:
        """The common ones, quickly."""
        return _spellings(result, s, self.shown.rows[:FIRST_ROWS], FIRST_SPELLINGS)

    def topic_findings(self, result: Result) -> list[list[dict[str, Any]]]:
        return self._findings(self._compared(result, "topics"), len(result.topics))

    def figures(self, result: Result) -> list[dict[str, Any]]:
        """For each aspect, what depends on the others too."""
        compared = self._compared(result, "aspects") if result.aspects else []
        impacts = self.score.impacts(result) if self.score else {}
        return [
            {"findings": found, "trends": _trends(compared, s), "impacts": impacts.get(result.aspects[s].name)}
            for s, found in enumerate(self._findings(compared, len(result.aspects)))
        ]

    def _compared(self, result: Result, of: str) -> list[Differences]:
        series = series_of(result, of)
        return [Differences(Shares(result, series, own), self._others) for _, own, _ in self._columns if own]

    def _findings(self, compared: Sequence[Differences], count: int) -> list[list[dict[str, Any]]]:
        found: list[list[dict[str, Any]]] = [[] for _ in range(count)]
        for own in compared:
            for verdict in own.verdicts:
                direction = verdict.direction if isinstance(verdict, Finding) and verdict.lasting else 0
                found[verdict.series].append(
                    {"column": own.shares.grouping.column, "text": verdict.text, "direction": int(direction)}
                )
        return found


def _flat(spans: Sequence[Sequence[tuple[int, int]]]) -> np.ndarray:
    """Three numbers for each span: its text, its start and its end."""
    return np.array([(text, *span) for text, own in enumerate(spans) for span in own], np.int32)


def _trends(compared: Sequence[Differences], s: int) -> list[dict[str, Any]]:
    """The figures of `foto trends`, which know of audits and of the rows that a sample leaves out."""
    return [
        {
            "column": own.grouping.column,
            "texts": own.texts.tolist(),
            "matches": own.matches[s].tolist(),
            "share": own.share[s].tolist(),
            "low": own.interval[0][s].tolist(),
            "high": own.interval[1][s].tolist(),
            "corrected": bool((accuracy := own.series[s].accuracy) and accuracy.audited),
        }
        for own in (found.shares for found in compared)
    ]


def _charted(values: Values, rows: np.ndarray) -> Grouping | None:
    with suppress(InputError):
        if 1 < len((grouping := group_rows(values, rows)).groups) <= min(MOST_CHARTED_GROUPS, len(values.codes) // 2):
            return grouping
    return None


def _column(result: Result, values: Values, grouping: Grouping | None, note: str | None, rows: np.ndarray) -> dict:
    """The levels are the shown rows' cells as they were typed, for the download."""
    cells = result.corpus.column(values.name).iloc[rows].astype("str").fillna("")
    codes, levels = pd.factorize(cells.str.strip() if values.kind == "category" else cells)
    own = values.codes[rows][np.unique(codes, return_index=True)[1]]
    parsed = values.parsed.iloc[own]
    if values.kind == "date":
        parsed = (parsed - pd.Timestamp(0)) / pd.Timedelta(milliseconds=1)
    return {
        "name": values.name,
        "kind": values.kind,
        "levels": levels.tolist(),
        "codes": codes.astype(np.int32),
        "values": None if values.kind == "category" else parsed.to_numpy(float),
        "groups": grouping
        and {
            "unit": grouping.unit,
            "labels": grouping.labels,
            "ordered": grouping.ordered,
            "ofLevel": grouping.of_level[own].astype(np.int32),
        },
        "note": note,
    }


def _aspect(result: Result, s: int) -> dict[str, Any]:
    found, position = result.aspects[s], result.aspect_positions[s]
    asked = found.definition
    return {
        "name": asked.name,
        "parent": result.aspect_named(asked.parent) if asked.parent else None,
        "family": result.families[s],
        "keywords": found.keywords,
        "ownKeywords": len(asked.keywords),
        "extension": list(found.extension),
        "struck": asked.strike,
        "missing": found.missing_in_words,
        "cutoff": asked.cutoff,
        "position": position.tolist() if np.isfinite(position).all() else None,
        "description": asked.description,
        "reading": {"positive": "praise only", "negative": "complaints only"}.get(found.side or ""),
        "unsure": found.unsure,
        "checked": found.audit and "Of all texts, not only these: " * bool(result.part) + in_words(found.audit),
    }


def _quotes(result: Result, s: int, shown: Shown, near: np.ndarray) -> np.ndarray | None:
    """Each passage's start and end in code points of the stripped text."""
    return None if result.quotes is None else (result.quotes[shown.rows, s] * near[:, None]).astype(np.int32)


def _examples(result: Result, rows: np.ndarray, possible: np.ndarray, examples: Sequence[str]) -> list[int]:
    """Which of the shown rows they are. An example's score says where to look."""
    places = np.flatnonzero(possible & bool(examples))
    return places[among(result.corpus.texts_at(rows[places]), examples)].tolist()


def _spellings(result: Result, s: int, rows: np.ndarray, sample: int) -> list[str]:
    """How the texts spell an aspect's keywords, such as "Refunded" for "refund"."""
    holders = rows[result.keyword_hits[rows, s] >= 0]
    texts = set(result.own_texts.at(holders[:: 1 + len(holders) // sample]))
    tokens, keywords = Tokens(list(texts), result.tokenizer), result.aspects[s].keywords
    spelt = set(keywords)
    for keyword in keywords:
        runs = tokens.spelling_ids[
            tokens.find_keyword(keyword)[:, None] + np.arange(len(result.tokenizer.term(keyword)))
        ]
        spelt |= {" ".join(tokens.spellings[i] for i in run).lower() for run in set(map(tuple, runs.tolist()))}
    return sorted(spelt)


def _similar(result: Result, shown: Shown) -> np.ndarray:
    """FocusMap's own neighbours where they are all at hand, and otherwise the nearest texts on the map."""
    similar = np.full((len(shown.rows), SIMILAR), -1, np.int32)
    placed, model = np.flatnonzero(result.placed[shown.rows]), result.fitted
    if (
        isinstance(model, FocusMapModel)
        and model.sample
        and model.sample.complete
        and shown.weights is None
        and not result.part
    ):
        distinct, nearest = model.sample.of_row[placed], model.reference.affinities.neighbours[:, :SIMILAR]
        firsts = np.unique(distinct, return_index=True)[1]
    elif len(placed):
        from scipy.spatial import KDTree

        points, firsts, distinct = np.unique(result.positions[shown.rows[placed]], True, True, axis=0)
        nearest = KDTree(points).query(points, range(2, SIMILAR + 2))[1][:, : len(points) - 1]
    if len(placed):
        similar[placed, : nearest.shape[1]] = placed[firsts][nearest[distinct]]
    return similar
