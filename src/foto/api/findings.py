"""The public faces of trends, drivers and cross-tables. Each prints as the command does."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from foto.analysis import tables
from foto.analysis.result import Result
from foto.files import output_format, replacing
from foto.findings import crosstab, drivers
from foto.findings.differences import Differences
from foto.views import tabulation
from foto.views.crosstab_sheet import banner_sheet
from foto.views.export import WRITERS, write_table
from foto.views.masking import masked_drivers, masked_trends
from foto.views.overwriting import guarded
from foto.views.workbook import write_workbook

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = "png", "svg", "pdf"


class _Charted:
    _result: Result

    def table(self) -> pd.DataFrame:
        raise NotImplementedError

    def plot(self, *, keep_contacts: bool = False) -> "Figure":
        return self._draw(None, keep_contacts)

    def save(self, path: str | Path, *, keep_contacts: bool = False, overwrite: bool = False) -> None:
        """The table as .csv, .xlsx, .parquet, .jsonl or .sav, or the chart as .png, .svg or .pdf."""
        with guarded(self._result, path, overwrite):
            if output_format(Path(path), [*WRITERS, *FIGURES], inputs := self._result.corpus.sources) in WRITERS:
                write_table(self.table(), Path(path), inputs)
            else:
                self._draw(Path(path), keep_contacts)

    def _chart(self, keep_contacts: bool) -> tuple[Iterable[str], Callable[[], "Figure"]]:
        """Its words, for the choice of fonts, and how to draw it."""
        raise NotImplementedError

    def _draw(self, path: Path | None, keep_contacts: bool) -> "Figure":
        from foto.views.figure.style import save_figure, styled

        words, draw = self._chart(keep_contacts)
        with styled([repr(self), *words]):
            figure = draw()
            if path:
                save_figure(figure, path)
        return figure


class Trends(_Charted):
    def __init__(self, found: Differences) -> None:
        self._found, self._result = found, found.shares.result

    def __repr__(self) -> str:
        return "\n".join(tabulation.trend_lines(self._found))

    def table(self) -> pd.DataFrame:
        """One row for each aspect or topic in each group, with its share and a 95% interval."""
        return self._found.shares.table()

    def findings(self) -> list[str]:
        """What rose, fell, surged or sets a group apart, beyond chance and any mix; the strongest first."""
        return [finding.text for finding in self._found.findings]

    def mixes(self) -> list[str]:
        """The differences that the mix of another column explains."""
        return [mix.text for mix in self._found.mixes]

    def _chart(self, keep_contacts: bool) -> tuple[Iterable[str], Callable[[], "Figure"]]:
        from foto.views.trend_chart import trend_figure

        found = self._found if keep_contacts else masked_trends(self._found)
        return found.shares.grouping.labels, lambda: trend_figure(found)


class Drivers(_Charted):
    def __init__(self, found: drivers.Drivers) -> None:
        self._found, self._result = found, found.result

    def __repr__(self) -> str:
        return "\n".join(tabulation.driver_lines(self._found))

    def table(self) -> pd.DataFrame:
        """One row for each aspect and side, with its impact and a 95% interval; the most harmful first."""
        return self._found.table.copy()

    def findings(self) -> list[str]:
        """The impacts that stand out from chance."""
        return tabulation.driver_findings(self._found)

    def _chart(self, keep_contacts: bool) -> tuple[Iterable[str], Callable[[], "Figure"]]:
        from foto.views.driver_chart import driver_figure

        return (), lambda: driver_figure(self._found if keep_contacts else masked_drivers(self._found))


class Crosstab:
    def __init__(self, cross: crosstab.Crosstab) -> None:
        self._cross = cross

    def __repr__(self) -> str:
        return "\n".join(tabulation.crosstab_lines(self._cross))

    def table(self) -> pd.DataFrame:
        """One row for each cell. `above` has the letters of the columns in which the share is lower."""
        return self._cross.table()

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """As .xlsx, laid out with a banner; as .csv, .parquet, .jsonl or .sav, one row for each cell."""
        with guarded(self._cross.total.result, path, overwrite):
            self._write(path)

    def _write(self, path: str | Path) -> None:
        result = self._cross.total.result
        if output_format(Path(path), WRITERS, result.corpus.sources) != "xlsx":
            return write_table(self.table(), Path(path), result.corpus.sources)
        sheets = {"Shares": banner_sheet(self._cross), "Counts": banner_sheet(self._cross, counts=True)}
        with replacing(Path(path)) as scratch:
            return write_workbook({**sheets, "Together": [tables.together(result)], "Cells": [self.table()]}, scratch)
