"""The public face of a result."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from foto import devices, operations
from foto.analysis import editing, tables
from foto.analysis.result import MODEL_NAMES, Result
from foto.analysis.selection import selected, values_of
from foto.api.findings import Crosstab, Drivers, Trends
from foto.aspects.definition import Aspect, as_aspects
from foto.errors import InputError, require_whole
from foto.findings import audit, coding
from foto.findings.columns import Columns
from foto.findings.crosstab import cross_table
from foto.findings.differences import Differences
from foto.findings.drivers import find_drivers
from foto.findings.grouping import Grouping, group_rows
from foto.findings.series import series_of
from foto.findings.shares import Shares
from foto.progress import Progress, silent
from foto.storage.store import load_result, packed, save_result, unpacked
from foto.table.corpus import as_corpus
from foto.table.header import plain_name
from foto.table.scores import Scale, read_scores
from foto.topics.describe import distinct_rows
from foto.topics.tree import proportions
from foto.views.audit import read_sheet, sheet
from foto.views.coding_sheet import NOT_RANDOM, RANDOM, UNCERTAIN, coding_sheet, read_coding_sheet
from foto.views.export import export, row_blocks
from foto.views.masking import masked, masked_for_figure
from foto.views.overwriting import check_output, guarded
from foto.workers.cluster import workers_for

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from foto.language_model.chat import LanguageModel
    from foto.views.viewer.widget import MapWidget

Names = str | Sequence[str]
Where = str | Sequence[str] | Mapping[str, Any] | None
"""Such as "shop=north", ["shop=north", "date>=2025-03"] or {"shop": ["north", "south"]}."""


class Analysis:
    """Texts, topics and aspects on one map. It never changes: what would change it returns a new one."""

    def __init__(self, result: Result, device: str = "auto") -> None:
        self._result, self._device = result, device
        self._widget: MapWidget | None = None

    def _with(self, result: Result) -> "Analysis":
        return Analysis(result, self._device)

    def __reduce__(self) -> tuple:
        if self._result.corpus.is_sharded:
            return _unpacked, (packed(self._result), self._device)
        return Analysis, (self._result, self._device)

    def __repr__(self) -> str:
        result = self._result
        aspects = [aspect.name for aspect in result.aspects]
        size = f"{len(result.corpus):,} texts, {len(result.topics)} topics"
        return f"<{MODEL_NAMES[result.model]} analysis: {size}, aspects {aspects}>"

    def documents(self, *, where: Where = None) -> pd.DataFrame:
        """One row for each input row, with its position, its topic, and its relevance to each aspect."""
        return pd.concat(row_blocks(self._read(where), "documents"))

    def answers(self, *, where: Where = None) -> pd.DataFrame:
        """`documents` with one row for each answer, where several questions were mapped together."""
        return pd.concat(row_blocks(self._read(where), "answers"))

    def topics(self, *, where: Where = None) -> pd.DataFrame:
        """One row for each topic, with its name, position, size, words and examples."""
        return tables.topics(self._read(where))

    def aspects(self, *, where: Where = None, weight: str | None = None) -> pd.DataFrame:
        """One row for each aspect, with its position, keywords, added words and number of matches."""
        return tables.aspects(self._read(where, weight))

    def codes(self, *, where: Where = None) -> pd.DataFrame:
        """The input's columns, and then a column of 0 and 1 for each aspect."""
        return pd.concat(row_blocks(self._read(where), "codes"))

    def together(self, *, where: Where = None, weight: str | None = None) -> pd.DataFrame:
        """One row for each pair of aspects that some text names both of."""
        return tables.together(self._read(where, weight))

    def uncovered(self, *, where: Where = None) -> pd.DataFrame:
        """The answers that no aspect matches, each with its topic."""
        return pd.concat(row_blocks(self._read(where), "uncovered"))

    def new_themes(self, *, where: Where = None) -> pd.DataFrame:
        """After `place`: one row for each group of new texts that fit nothing on the map."""
        return tables.new_themes(self._read(where))

    def topic_proportions(self) -> pd.DataFrame:
        """θ: texts by topic ids. Rows sum to 1, or are NaN for a text without a position."""
        result = self._result
        return pd.DataFrame(proportions(result.layers, result.positions), result.corpus.index, self._topic_ids())

    def word_distributions(self) -> pd.DataFrame:
        """β: topic ids by terms. Rows sum to 1."""
        return pd.DataFrame(self._result.word_distributions, self._topic_ids(), self._result.vocabulary.labels)

    def _topic_ids(self) -> pd.Index:
        return pd.Index([topic.id for topic in self._result.topics], name="topic")

    def focus(self, aspects: Any, *, ranking: Any = None, progress: Progress = silent) -> "Analysis":
        """The same texts with other aspects. FocusMap keeps the rest of the map; FoTo, WTM and PLSV fit anew."""
        with devices.using(self._device):
            return self._with(operations.focus(self._result, as_aspects(aspects), ranking, progress))

    def propose(
        self,
        path: str | Path | None = None,
        *,
        llm: "str | LanguageModel | None" = None,
        keep_contacts: bool = False,
        overwrite: bool = False,
        progress: Progress = silent,
    ) -> list[Aspect]:
        """FocusMap: aspects for what the texts are about and the present aspects miss. `focus` takes them.

        With `path` they are also written as a code book, with counts and quotes. `llm` names and describes them.
        """
        from foto.api.proposing import proposal

        namer = None if llm is None else _language_model(llm, keep_contacts)
        with devices.using(self._device):
            if path is None:
                return operations.propose(self._result, namer, progress)[0]
            return proposal(self._result, Path(path), namer, keep_contacts, overwrite, progress).aspects

    def place(
        self,
        texts: Any,
        *,
        text: Names | None = None,
        append: bool = False,
        vectors: Any = None,
        client: Any = None,
        workdir: str | Path | None = None,
        progress: Progress = silent,
    ) -> "Analysis":
        """New texts on the same map, without a refit: alone, or with `append` after the present ones.

        An analysis that was made from your own `vectors` needs those of the new texts too. `client` and `workdir`
        are as in `FocusMap.fit`.
        """
        corpus = as_corpus(texts, text, self._result.corpus.text_columns)
        with devices.using(self._device):
            return self._with(
                operations.place(self._result, corpus, append, vectors, progress, workers_for(client, workdir))
            )

    def rename(self, topic: int, name: str) -> "Analysis":
        return self._with(editing.rename(self._result, topic, name))

    def merge(self, topics: Sequence[int], name: str | None = None) -> "Analysis":
        """The merged topic has the first one's id and, unless another is given, its name."""
        return self._with(editing.merge(self._result, topics, name))

    def split(self, topic: int, parts: int = 2) -> "Analysis":
        """Divides a topic where its texts part on the map. The parts get new ids."""
        return self._with(editing.split(self._result, topic, parts))

    def undo(self) -> "Analysis":
        """Without the last `rename`, `merge` or `split`."""
        return self._with(editing.undo(self._result))

    def audit_sheet(self, aspect: str | None = None, n: int = audit.USUAL_SAMPLE, *, seed: int = 0) -> pd.DataFrame:
        """A sample to judge with yes or no, and pass to `audit`. Without an aspect, a random one for all of them."""
        if aspect is None:
            return coding_sheet(self._result, coding.rows_to_code(self._result, n, seed, True), True)
        return sheet(self._result, audit.draw(self._result, aspect, n, seed))

    def audit(self, aspect: str | None, judged: str | Path | pd.DataFrame) -> "Analysis":
        """With the aspect's count, or with None every count, checked against a sheet; `audits` has the estimates."""
        if aspect is not None:
            return self._with(audit.judged(self._result, *read_sheet(self._result, aspect, judged)))
        if (coded := read_coding_sheet(self._result, judged)).drawn != RANDOM:
            raise InputError(NOT_RANDOM)
        checked, unchecked = audit.checked_at_random(self._result, coded.codes)
        if len(unchecked) == len(coded.codes):
            raise InputError(unchecked[0])
        return self._with(replace(checked, notices=[*coded.notices, *unchecked]))

    def coding_sheet(self, n: int = coding.USUAL_ROWS, *, seed: int = 0) -> pd.DataFrame:
        """The rows that are most worth coding next, with a column to fill in for each aspect. `teach` takes it."""
        self._require_teachable()
        return coding_sheet(self._result, coding.rows_to_code(self._result, n, seed, False), False)

    def teach(
        self,
        sheet: str | Path | pd.DataFrame | None = None,
        *,
        column: str | None = None,
        random: bool = False,
        llm: "str | LanguageModel | None" = None,
        progress: Progress = silent,
    ) -> "Analysis":
        """FocusMap: improves the aspects from a coded sheet, or from the `column` that lists each row's earlier codes.

        `random` says that the coded rows were chosen at random, so that they also check the counts. With `llm`
        instead, a language model labels the texts that foto is least sure of; that checks nothing.
        """
        self._require_teachable()
        if llm is not None:
            from foto.language_model.judging import judged_by

            if sheet is not None or column is not None or random:
                raise InputError("A language model's labels are kept apart from yours. Teach from one at a time.")
            book, notices = judged_by(_language_model(llm), self._result, progress)
            with devices.using(self._device):
                return self._with(replace(operations.focus(self._result, book, None, progress), notices=notices))
        if sheet is not None and column is None:
            codes, drawn, notices = read_coding_sheet(self._result, sheet)
        elif column is not None and sheet is None:
            (codes, notices), drawn = coding.earlier_codes(self._result, column), None
        else:
            raise InputError("Teach from either a sheet or a column of earlier codes.")
        if random and drawn == UNCERTAIN:
            raise InputError(NOT_RANDOM)
        checked, unchecked = audit.checked_at_random(self._result, codes if random or drawn == RANDOM else {})
        codes = {name: {row: own for row, own in given.items() if own is not None} for name, given in codes.items()}
        with devices.using(self._device):
            taught = operations.focus(checked, coding.taught(checked, codes), None, progress)
        return self._with(replace(taught, notices=[*taught.notices, *notices, *unchecked]))

    def _require_teachable(self) -> None:
        if self._result.model != "focus":
            raise InputError(
                f"{MODEL_NAMES[self._result.model]} matches keywords only, and cannot be taught. Use FocusMap."
            )

    def audits(self) -> dict[str, dict[str, Any]]:
        """For each checked aspect, `count`, `precision` and `recall`, each with `estimate`, `low` and `high`."""
        return {aspect.name: deepcopy(dict(aspect.audit)) for aspect in self._result.aspects if aspect.audit}

    def learn(self, aspect: str, judged: str | Path | pd.DataFrame, *, progress: Progress = silent) -> "Analysis":
        """FocusMap: improves the aspect from a judged sheet. Its new accuracy needs a new sheet."""
        sample, judgements = read_sheet(self._result, aspect, judged)
        checked = audit.judged(self._result, sample, judgements)
        with devices.using(self._device):
            return self._with(operations.focus(checked, coding.taught(checked, {aspect: judgements}), None, progress))

    def trends(
        self,
        by: str,
        *,
        of: str = "aspects",
        side: str = "all",
        period: str | None = None,
        within: Names = (),
        where: Where = None,
        weight: str | None = None,
        dates: str | None = None,
        decimal: str | None = None,
    ) -> Trends:
        """Shares of the `aspects` or `topics` by a column of dates or groups.

        `side` counts only the `negative` or `positive` mentions, and `within` compares like with like.
        """
        result = self._read(where, weight, dates, decimal)
        (grouping,), strata = _groupings(result, by, period), _groupings(result, within)
        if grouping.column in (own.column for own in strata):
            raise InputError(f"Within '{grouping.column}' there is nothing to compare by it. Name another column.")
        return Trends(Differences(Shares(result, series_of(result, of, side), grouping, strata), Columns(result)))

    def drivers(
        self,
        score: str,
        *,
        best: str | None = None,
        scale: Scale = (),
        missing: Sequence[object] = (),
        nps: bool | None = None,
        within: Names = (),
        where: Where = None,
        weight: str | None = None,
        dates: str | None = None,
        decimal: str | None = None,
    ) -> Drivers:
        """How far each aspect, its complaints and its praise move the mean of the column `score`.

        `best` is "high" or "low". `scale` lists labels from worst to best, or maps them to numbers. `missing` are the
        cells that mean no answer.
        """
        result = self._read(where, weight, dates, decimal)
        scores = read_scores(result.corpus, score, scale, missing)
        return Drivers(find_drivers(result, scores, best, nps, _groupings(result, within)))

    def crosstab(
        self,
        by: Names,
        *,
        of: str = "aspects",
        period: str | None = None,
        where: Where = None,
        weight: str | None = None,
        dates: str | None = None,
        decimal: str | None = None,
    ) -> Crosstab:
        """Aspects by the columns in `by`, side by side, with bases and the differences marked."""
        result = self._read(where, weight, dates, decimal)
        return Crosstab(cross_table(result, _groupings(result, by, period), of, Columns(result)))

    def search(
        self, query: str, n: int = 10, *, where: Where = None, dates: str | None = None, decimal: str | None = None
    ) -> pd.DataFrame:
        """The n best texts for any words or sentence, with their topics. `match` is as for an aspect."""
        require_whole("The number of texts", n, 1, 10**9)
        if not query.strip():
            raise InputError("The query is empty.")
        result = self._result
        with devices.using(self._device), devices.threads_for(len(result.corpus)):
            scores, matches = operations.pipeline(result.model).search(result, Aspect(query))
        ranked, chosen = np.argsort(-scores, kind="stable"), self._read(where, None, dates, decimal).chosen
        rows = distinct_rows(ranked[(scores[ranked] > 0) & chosen[ranked]], result.own_texts, n)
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
        from foto.findings.evaluation import evaluate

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
        columns: str | Sequence[str] = (),
        max_texts: int | None = None,
        score: str | None = None,
        best: str | None = None,
        scale: Scale = (),
        missing: Sequence[object] = (),
        where: Where = None,
        weight: str | None = None,
        dates: str | None = None,
        decimal: str | None = None,
        keep_contacts: bool = False,
        overwrite: bool = False,
    ) -> "Figure | str":
        """The map beside the relevance density, saved to `path` (.png, .svg or .pdf) if one is given.

        With a path that ends in .html it writes the interactive page instead, and says what that holds: of the
        input's other columns, only `columns`, `color` and `score`. `aspect` shows one aspect instead of all.
        With a `score`, read as in `drivers`, the page shows impacts.
        """
        result = self._read(where, weight, dates, decimal)
        if path is not None and Path(path).suffix.lower() == ".html":
            from foto.views.viewer.page import write_page
            from foto.views.viewer.score import read_score

            with guarded(result, path, overwrite):
                shown = masked(result, [*_names(columns), color, score], keep_contacts)
                aspect, scored = shown.aspect(aspect), read_score(shown.result, score, best, scale, missing)
                holds = write_page(shown.result, Path(path), _names(columns), color, aspect, title, max_texts, scored)
            return f"{holds} {shown.summary()}"
        if columns or max_texts or score:
            raise InputError("Only a page (.html) holds columns, a score or a sample. To colour a figure, use --color.")
        from foto.views.figure.compose import plot

        with guarded(result, path, overwrite):
            shown = masked_for_figure(result, color, keep_contacts)
            shown.warn()
            return plot(shown.result, None if path is None else Path(path), color, shown.aspect(aspect), title)

    def report(
        self,
        path: str | Path,
        *,
        by: Names = (),
        title: str | None = None,
        period: str | None = None,
        score: str | None = None,
        best: str | None = None,
        scale: Scale = (),
        missing: Sequence[object] = (),
        nps: bool | None = None,
        within: Names = (),
        where: Where = None,
        weight: str | None = None,
        dates: str | None = None,
        decimal: str | None = None,
        keep_contacts: bool = False,
        overwrite: bool = False,
    ) -> str:
        """Writes a report (.html or .xlsx) that leads with what to fix first, and says what it holds.

        `period` is the time that it is of, such as "2025-09", or the length of its trends' periods. The options from
        `score` on are those of `drivers`.
        """
        from foto.views.report.content import Content
        from foto.views.report.timeline import timeline
        from foto.views.report.write import write_report

        result = self._read(where, weight, dates, decimal)
        check_output(result, Path(path), overwrite)
        shown = masked(result, [*_names(by), *_names(within), score], keep_contacts)
        result = shown.result
        scores = None if score is None else read_scores(result.corpus, score, scale, missing)
        line = timeline(result, _names(by), period, scores.name if scores else None)
        drivers = find_drivers(line.current, scores, best, nps, _groupings(line.current, within)) if scores else None
        groups = [name for name in _names(by) if not (line.dates and plain_name(name) == plain_name(line.dates.name))]
        content = Content(line.current, line, groups, _names(within), drivers)
        with guarded(self._result, path, overwrite):
            return write_report(content, Path(path), title, shown.summary(" in the rows that it draws on"))

    def widget(
        self,
        columns: str | Sequence[str] = (),
        *,
        score: str | None = None,
        best: str | None = None,
        scale: Scale = (),
        missing: Sequence[object] = (),
        dates: str | None = None,
        decimal: str | None = None,
        keep_contacts: bool = False,
    ) -> "MapWidget":
        """The interactive map for a notebook. Saved notebooks travel, so it holds only the named columns."""
        from foto.views.viewer.score import read_score
        from foto.views.viewer.widget import MapWidget

        shown = masked(result := self._spelt(dates, decimal), [*_names(columns), score], keep_contacts)
        shown.warn()
        scored = read_score(shown.result, score, best, scale, missing)
        self._widget = MapWidget(shown.result, _names(columns), result, scored)
        return self._widget

    def selection(self) -> pd.DataFrame:
        """The rows of `answers()` that are selected in the map that was last shown."""
        return self.answers() if self._widget is None else self._widget.selection

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if self._widget is None:
            self.widget()
        assert self._widget
        content, about = self._widget._repr_mimebundle_(**options) or ({}, {})
        return {**content, "text/plain": repr(self)}, about

    def _spelt(self, dates: str | None, decimal: str | None) -> Result:
        return replace(self._result, corpus=self._result.corpus.spelt(dates, decimal))

    def _read(
        self, where: Where, weight: str | None = None, dates: str | None = None, decimal: str | None = None
    ) -> Result:
        return selected(self._spelt(dates, decimal) if dates or decimal else self._result, where, weight)

    def export(
        self,
        path: str | Path,
        table: str = "documents",
        *,
        where: Where = None,
        weight: str | None = None,
        dates: str | None = None,
        decimal: str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Writes a table as .csv, .xlsx, .parquet, .jsonl or .sav; or the `codebook` as .csv, .xlsx or .toml."""
        with guarded(self._result, path, overwrite):
            export(self._read(where, weight, dates, decimal), table, Path(path))

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Saves to a folder, whole or not at all. Replaces only an analysis, and loses no work without `overwrite`."""
        save_result(self._result, Path(path), overwrite=overwrite)


def _language_model(llm: "str | LanguageModel", keep_contacts: bool = False) -> "LanguageModel":
    from foto.language_model.chat import LanguageModel

    return LanguageModel(llm, keep_contacts=keep_contacts) if isinstance(llm, str) else llm


def _unpacked(files: dict[str, bytes], device: str) -> Analysis:
    return Analysis(unpacked(files), device)


def _groupings(result: Result, names: Names, period: str | None = None) -> list[Grouping]:
    """`period` is for those that hold dates."""
    columns = [values_of(result, name) for name in _names(names)]
    dated = any(own.kind == "date" for own in columns)
    return [group_rows(own, result.answered, period if own.kind == "date" or not dated else None) for own in columns]


def _names(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def load(path: str | Path, *, device: str = "auto") -> Analysis:
    """Opens a saved analysis."""
    return Analysis(load_result(Path(path)), device)
