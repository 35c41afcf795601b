"""Writes the report as one offline page or as a workbook."""

import base64
import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from foto.analysis import tables
from foto.files import output_format, replacing
from foto.findings import wording
from foto.findings.differences import Differences, Finding, Mix
from foto.findings.series import series_of
from foto.findings.shares import overall
from foto.text import counted, listed, one_line, percent
from foto.views import tabulation
from foto.views.audit import in_words
from foto.views.crosstab_sheet import banner_sheet
from foto.views.report.content import QUOTES, Content
from foto.views.report.settings import settings
from foto.views.workbook import EXCEL_CELL, Sheet, write_workbook

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PANELS_A_FIGURE, MOST_TOPICS, MOST_TOLD, MOST_PAIRS, PAGE_WIDTH = 12, 12, 8, 6, 9.0


def write_report(content: Content, path: Path, title: str | None, masking: str) -> str:
    """Returns some sentences on what the report holds, with `masking` among them."""
    kind = output_format(path, ["html", "xlsx"], content.result.corpus.sources)
    with replacing(path) as scratch:
        if kind == "xlsx":
            write_workbook(_sheets(content), scratch)
        else:
            scratch.write_text(_page(content, title), encoding="utf-8")
    units = dict.fromkeys(f"by {own.shares.grouping.unit}" for own in (*content.over_time.values(), *content.by_group))
    shown = [f"shares {listed(list(units))}"] * bool(units)
    shown += [f"the impacts on {content.drivers.score}"] if content.drivers else []
    hints = ["To rank by impact, add --score." * (not content.drivers), "Add groups with --by." * (not content.by)]
    holds = f"The report quotes some texts, and shows {', and '.join(shown) or 'no other column'}."
    return one_line(" ".join([holds, masking, *hints, *content.notes]))


def _about(content: Content) -> dict[str, str]:
    result = content.result
    about = {
        "Period": content.timeline.span,
        "Base": wording.base(result),
        "Score": tabulation.score_words(content.drivers) if content.drivers else "",
        "Impact": tabulation.ASSOCIATION if content.drivers else "",
        "Checks": wording.errors(overall(result, series_of(result, content.of))),
    }
    return {name: value for name, value in about.items() if value}


def _sheets(content: Content) -> dict[str, Sheet]:
    every = [*content.over_time.values(), *content.by_group]
    findings = [
        (found.shares.series[own.series].name, found.shares.grouping.column, own.text, isinstance(own, Mix))
        for found in every
        for own in found.verdicts
    ]
    trends = [found.shares.table().assign(by=found.shares.grouping.column) for found in every]
    lines = [
        (name, line[:EXCEL_CELL])
        for name, value in (_about(content) | settings(content.result)).items()
        for line in value.splitlines()
    ]
    leading = {"base": int(content.result.answered.sum()), "period": content.timeline.span}
    frames = {
        "Fix first": _with_quote_columns(content.fix_first.assign(**leading)),
        "Praise": _with_quote_columns(content.praise.assign(**leading)),
        "Findings": pd.DataFrame(findings, columns=["aspect", "by", "finding", "only_a_mix"]),
        "Not covered": _with_quote_columns(content.uncovered),
        "Counts": content.counts,
        "Drivers": content.drivers.table if content.drivers else pd.DataFrame(),
        "Topics": _with_quote_columns(content.kinds),
        "Trends": pd.concat(trends) if trends else pd.DataFrame(),
        "Together": tables.together(content.result),
    }
    sheets: dict[str, Sheet] = {name: [table] for name, table in frames.items() if len(table.columns)}
    if content.crosstab:
        sheets["Cross-table"] = banner_sheet(content.crosstab)
    return sheets | {"Settings": [pd.DataFrame(lines, columns=["setting", "value"])]}


def _with_quote_columns(table: pd.DataFrame) -> pd.DataFrame:
    if not len(table):
        return table
    quotes = {f"quote_{i + 1}": [own[i] if i < len(own) else None for own in table["quotes"]] for i in range(QUOTES)}
    return table.drop(columns="quotes").assign(**quotes)


def _page(content: Content, title: str | None) -> str:
    from jinja2 import Environment, StrictUndefined

    result, drivers = content.result, content.drivers
    decimals = tabulation.digits(drivers) if drivers else 0
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"whole": "{:,.0f}".format, "percent": percent, "counted": counted, "listed": listed}
    environment.filters["signed"] = lambda number, places=decimals: tabulation.signed(number, places)
    impacts = drivers.table.set_index(["aspect", "side"])["impact"] if drivers else None
    aspects = [
        {
            **row,
            "audit": aspect.audit and in_words(aspect.audit),
            "impact": None if impacts is None else impacts[aspect.name, "all"],
            "kinds": content.kinds[content.kinds["aspect"] == aspect.name].to_dict("records"),
        }
        for aspect, row in zip(result.aspects, content.counts.to_dict("records"), strict=True)
    ]
    pairs = tables.together(result)
    return environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8")).render(
        title=title or f"What {counted(result.answered.sum(), 'answer')} say",
        about=_about(content),
        base=int(result.answered.sum()),
        is_part=bool(result.part),
        has_sides=content.has_sides,
        drivers=drivers,
        unsure={aspect.name for aspect in result.aspects if aspect.unsure and not aspect.audit},
        fix_first=_leading(content, content.fix_first),
        praise=_leading(content, content.praise),
        over_time=content.timeline.grouping,
        changes=_told(content.changes),
        groups=[(found.shares.grouping.unit, _told(found.verdicts)) for found in content.by_group],
        without_aspect={"texts": len(content.without_aspect), "share": result.share_of(content.without_aspect)},
        uncovered=content.uncovered.to_dict("records"),
        aspects=sorted(aspects, key=lambda aspect: -aspect["share"]),
        pairs=pairs[pairs["lift"] > 1][:MOST_PAIRS].to_dict("records"),
        notes=drivers.notices if drivers else [],
        settings=settings(result),
        **_figures(content),
    )


def _told(verdicts: list[Finding | Mix]) -> dict[str, Any]:
    """Each aspect's strongest finding. Many aspects are often moved by one mix, which is then told once."""
    every = [own for own in verdicts if isinstance(own, Finding)]
    findings = list({own.series: own for own in sorted(every, key=lambda own: -own.p)}.values())
    findings = sorted(findings, key=lambda own: own.p)[:MOST_TOLD]
    mixes: dict[str, list[str]] = {}
    for own in verdicts:
        if isinstance(own, Mix):
            columns = listed([f"'{name}'" for name in own.columns])
            mixes.setdefault(columns, []).append(own.adjusted.series[own.series].name)
    return {"findings": [own.text for own in findings], "more": len(every) - len(findings), "mixes": mixes}


def _leading(content: Content, table: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {**row, "checked": not pd.isna(row["checked_share"]), "line": _spark(content.over_time.get(row["side"]), s)}
        for s, row in zip(table.index, table.to_dict("records"), strict=True)
    ]


def _spark(found: Differences | None, s: int) -> str:
    """The points of a small line from 0 up, like with like where a mix would mislead."""
    from foto.views.trend_chart import solid_periods

    if found is None or len(solid := np.flatnonzero(solid_periods(found.shares))) < 2:
        return ""
    share = next((mix.adjusted for mix in found.mixes if mix.series == s), found.shares).share[s, solid]
    x, y = 2 + 106 * (solid - solid[0]) / np.ptp(solid), 28 - 26 * share / (share.max() or 1)
    return " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True))


def _figures(content: Content) -> dict[str, Any]:
    from foto.views.driver_chart import driver_figure
    from foto.views.figure.compose import map_figure
    from foto.views.figure.style import styled
    from foto.views.trend_chart import in_order, trend_figure

    result, over_time = content.result, content.over_time
    charted = [*(over_time[side] for side in ("negative", "all") if side in over_time), *content.by_group]
    words = [label for found in charted for label in (found.shares.grouping.unit, *found.shares.grouping.labels)]
    words += [*(topic.name for topic in result.topics), *(aspect.name for aspect in result.aspects)]

    def chart(found: Differences) -> dict[str, Any]:
        shares = found.shares
        # Where complaints have their charts, all mentions need one only for something to see.
        noted = {own.series for own in found.verdicts}
        brief = found is over_time.get("all") and "negative" in over_time
        order = [s for s in in_order(found) if shares.matches[s].any() and (s in noted or not brief)][
            : None if result.aspects else MOST_TOPICS
        ]
        parts = (order[i : i + PANELS_A_FIGURE] for i in range(0, len(order), PANELS_A_FIGURE))
        part = f" ({len(order)} of {counted(len(shares.series), shares.of)})" * (len(order) < len(shares.series))
        images = [_image(trend_figure(found, own, PAGE_WIDTH)) for own in parts]
        return {"title": tabulation.title(shares) + part, "images": images}

    with styled([*words, wording.base(result), content.drivers.score if content.drivers else ""]):
        return {
            "impact_chart": content.drivers and _image(driver_figure(content.drivers, framed=False)),
            "charts": list(map(chart, charted)),
            "map": _image(map_figure(result)) if result.placed.any() else None,
        }


def _image(figure: "Figure") -> str:
    figure.savefig(picture := io.BytesIO(), format="png", dpi=150)
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
