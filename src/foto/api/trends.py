"""The public face of shares over time and between groups."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from foto.files import output_format
from foto.findings.shares import Shares
from foto.views.export import WRITERS, write_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Trends:
    def __init__(self, shares: Shares, inputs: Collection[str]) -> None:
        self._shares, self._inputs = shares, inputs

    def __repr__(self) -> str:
        grouping, found = self._shares.grouping, self.findings()
        heading = f"Shares by {grouping.unit}: {len(grouping.groups)} groups."
        return "\n".join(
            filter(None, [heading, grouping.notice, *(found or ["No difference stands out from chance."])])
        )

    def table(self) -> pd.DataFrame:
        """One row for each aspect or topic in each group, with its share and a 95% interval."""
        return self._shares.table()

    def findings(self) -> list[str]:
        """What rose, fell or sets a group apart, corrected for multiple comparisons; the strongest first."""
        return [finding.text for finding in self._shares.findings]

    def plot(self) -> "Figure":
        return self._draw(None)

    def save(self, path: str | Path) -> None:
        """The table as .csv, .xlsx, .parquet or .jsonl, or the chart as .png, .svg or .pdf."""
        if output_format(Path(path), [*WRITERS, "png", "svg", "pdf"], self._inputs) in WRITERS:
            write_table(self.table(), Path(path), self._inputs)
        else:
            self._draw(Path(path))

    def _draw(self, path: Path | None) -> "Figure":
        from foto.views.figure.style import save_figure, styled
        from foto.views.trend_chart import trend_figure

        with styled([self._shares.grouping.unit, *self._shares.grouping.labels, *self._shares.names]):
            figure = trend_figure(self._shares)
            if path:
                save_figure(figure, path)
        return figure
