"""The public face of a result."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from foto.analysis import tables
from foto.analysis.describe import distinct_rows
from foto.analysis.result import MODEL_NAMES, Result
from foto.analysis.store import load_result, save_result
from foto.aspects.definition import Aspect, as_aspects
from foto.errors import InputError, require_whole
from foto.fitting import pipeline
from foto.model.mixture import topic_proportions
from foto.progress import Progress, silent
from foto.table.corpus import as_corpus
from foto.views.export import export

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Analysis:
    """Texts, topics and aspects on one map. It never changes: `focus` and `place` return a new one."""

    def __init__(self, result: Result) -> None:
        self._result = result

    def __repr__(self) -> str:
        result = self._result
        aspects = [aspect.name for aspect in result.aspects]
        size = f"{len(result.corpus):,} texts, {len(result.topics)} topics"
        return f"<{MODEL_NAMES[result.model]} analysis: {size}, aspects {aspects}>"

    def documents(self) -> pd.DataFrame:
        """One row for each input row, with its position, its topic, and its relevance to each aspect."""
        return tables.documents(self._result)

    def topics(self) -> pd.DataFrame:
        """One row for each topic, with its name, position, size, words and examples."""
        return tables.topics(self._result)

    def aspects(self) -> pd.DataFrame:
        """One row for each aspect, with its position, keywords, added words and number of matches."""
        return tables.aspects(self._result)

    def topic_proportions(self) -> pd.DataFrame:
        """θ: texts by topic ids. Rows sum to 1, or are NaN for a text without a position."""
        result = self._result
        proportions = topic_proportions(result.positions.astype(float), result.topic_positions.astype(float))
        return pd.DataFrame(proportions, result.corpus.table.index, self._topic_ids())

    def word_distributions(self) -> pd.DataFrame:
        """β: topic ids by terms. Rows sum to 1."""
        return pd.DataFrame(self._result.word_distributions, self._topic_ids(), self._result.vocabulary.labels)

    def _topic_ids(self) -> pd.Index:
        return pd.Index([topic.id for topic in self._result.topics], name="topic")

    def focus(self, aspects: Any, *, ranking: Any = None, progress: Progress = silent) -> "Analysis":
        """The same texts with other aspects. FocusMap keeps the rest of the map; FoTo, WTM and PLSV fit anew."""
        return Analysis(pipeline(self._result.model).focus(self._result, as_aspects(aspects), ranking, progress))

    def place(
        self,
        texts: Any,
        *,
        text: str | None = None,
        append: bool = False,
        vectors: Any = None,
        progress: Progress = silent,
    ) -> "Analysis":
        """New texts on the same map, without a refit: alone, or with `append` after the present ones.

        An analysis that was made from your own `vectors` needs those of the new texts too.
        """
        known = self._result.corpus.text_column
        if text is None and isinstance(texts, pd.DataFrame) and known in texts.columns:
            text = known
        corpus = as_corpus(texts, text)
        if not len(corpus):
            raise InputError("There is no text to place.")
        placed = pipeline(self._result.model).place(self._result, corpus, append, vectors, progress)
        return Analysis(replace(placed, notices=[]))

    def search(self, query: str, n: int = 10) -> pd.DataFrame:
        """The n best texts for any words or sentence, with their topics. `match` is as for an aspect."""
        require_whole("The number of texts", n, 1, 10**9)
        if not query.strip():
            raise InputError("The query is empty.")
        result = self._result
        scores, matches = pipeline(result.model).search(result, Aspect(query))
        ranked = np.argsort(-scores, kind="stable")
        rows = distinct_rows(ranked[scores[ranked] > 0], result.corpus.texts, n)
        return tables.found_texts(result, rows, scores, matches)

    def evaluate(
        self,
        labels: str | Sequence[Any] | np.ndarray | pd.Series | None = None,
        *,
        k: int = 50,
        reference: Any = None,
        window: int | None = None,
    ) -> dict[str, float]:
        """The papers' measures.

        `labels` is a column's name or a label for each text; `reference` is an outside corpus for NPMI, in which
        words meet within a text, or within `window` tokens.
        """
        from foto.views.evaluation.evaluate import evaluate

        if labels is not None:
            labels = self._result.corpus.column(labels) if isinstance(labels, str) else pd.Series(labels)
        return evaluate(self._result, labels, k, None if reference is None else as_corpus(reference).texts, window)

    def plot(
        self,
        path: str | Path | None = None,
        *,
        color: str | None = None,
        aspect: str | None = None,
        title: str | None = None,
    ) -> "Figure":
        """The map beside the relevance density, saved to `path` (.png, .svg or .pdf) if one is given.

        `color` is any column of `documents()`; `aspect` shows one aspect instead of all.
        """
        from foto.views.figure.compose import plot

        return plot(self._result, None if path is None else Path(path), color, aspect, title)

    def export(self, path: str | Path, table: str = "documents") -> None:
        """Writes `documents`, `topics` or `aspects` as .csv, .xlsx, .parquet or .jsonl."""
        export(self._result, table, Path(path))

    def save(self, path: str | Path) -> None:
        """Saves to a folder, whole or not at all. Replaces an analysis, and nothing else."""
        save_result(self._result, Path(path))


def load(path: str | Path) -> Analysis:
    """Opens a saved analysis."""
    return Analysis(load_result(Path(path)))
