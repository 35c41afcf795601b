"""Writes the report as one offline page or as a workbook."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from foto.analysis.result import Result
from foto.files import output_format, replacing
from foto.text import counted, one_line
from foto.views.audit import in_words
from foto.views.report.content import QUOTES, Content, gather
from foto.views.summary import headline
from foto.views.workbook import EXCEL_CELL, write_workbook

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def write_report(result: Result, path: Path, by: Sequence[str], title: str | None) -> str:
    """Returns a sentence on what the report holds."""
    kind, content = output_format(path, ["html", "xlsx"], result.corpus.sources), gather(result, by)
    with replacing(path) as scratch:
        if kind == "xlsx":
            write_workbook(_sheets(content), scratch)
        else:
            title = title or headline(result, range(len(result.aspects)))
            scratch.write_text(_page(result, content, title), encoding="utf-8")
    columns = " and by ".join(shares.grouping.unit for shares in content.trends)
    holds = f"The report quotes some texts, and shows {f'shares by {columns}' if columns else 'no other column'}."
    return one_line(" ".join([holds, "Add a column of groups with --by." * (not by), *content.notes]))


def _sheets(content: Content) -> dict[str, list[pd.DataFrame]]:
    findings = [(s.names[f.series], s.grouping.column, f.text) for s in content.trends for f in s.findings]
    trends = [shares.table().assign(by=shares.grouping.column) for shares in content.trends]
    settings = [(name, line[:EXCEL_CELL]) for name, value in content.settings.items() for line in value.splitlines()]
    sheets = {
        "Counts": content.counts,
        "Kinds": _with_quote_columns(content.kinds),
        "Findings": pd.DataFrame(findings, columns=["aspect", "by", "finding"]),
        "Trends": pd.concat(trends) if trends else pd.DataFrame(),
        "Not covered": _with_quote_columns(content.uncovered),
        "Settings": pd.DataFrame(settings, columns=["setting", "value"]),
    }
    return {name: [table] for name, table in sheets.items() if len(table)}


def _with_quote_columns(table: pd.DataFrame) -> pd.DataFrame:
    quotes = {f"quote_{i + 1}": [own[i] if i < len(own) else None for own in table["quotes"]] for i in range(QUOTES)}
    return table.drop(columns="quotes").assign(**quotes)


def _page(result: Result, content: Content, title: str) -> str:
    from jinja2 import Environment, StrictUndefined

    from foto.views.figure.compose import map_figure
    from foto.views.figure.style import styled
    from foto.views.trend_chart import series_figure

    labels = [label for shares in content.trends for label in shares.grouping.labels]
    with styled([*labels, *(named.name for named in (*result.topics, *result.aspects))]):  # type: ignore[attr-defined]
        overview = _image(map_figure(result, None)) if result.placed.any() else None
        aspects = [
            {
                **count,
                "audit": aspect.audit and in_words(aspect.audit),
                "unsure": aspect.unsure,
                "sentiments": {name: n for name, n in result.sentiment_counts(s).items() if n},
                "kinds": content.kinds[content.kinds["aspect"] == aspect.name].to_dict("records"),
                "trends": [
                    {
                        "unit": shares.grouping.unit,
                        "chart": _image(series_figure(shares, s)),
                        "findings": [finding.text for finding in shares.findings if finding.series == s],
                    }
                    for shares in content.trends
                    if count["model_count"]
                ],
                "map": count["model_count"] and overview and _image(map_figure(result, s)),
            }
            for s, (aspect, count) in enumerate(zip(result.aspects, content.counts.to_dict("records"), strict=True))
        ]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"whole": "{:,.0f}".format, "percent": "{:.1%}".format}
    return environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8")).render(
        title=title,
        texts=counted(len(result.corpus), "text"),
        aspects=aspects,
        overview=overview,
        uncovered=content.uncovered.to_dict("records"),
        settings=content.settings,
    )


def _image(figure: "Figure") -> str:
    figure.savefig(picture := io.BytesIO(), format="png", dpi=170)
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
