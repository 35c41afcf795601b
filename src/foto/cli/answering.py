"""Commands that give figures to pass on: trends, drivers, cross-tables, audits and the report."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from foto.cli import options, terminal
from foto.errors import InputError, describe
from foto.text import one_line

if TYPE_CHECKING:
    from foto.api.analysis import Analysis
    from foto.api.findings import Crosstab, Drivers, Trends

Period = Literal["hour", "day", "week", "month", "quarter", "year"]
Periods = Annotated[Period | None, Option(help="For dates.  [default: by their span and number]")]
Counted = Annotated[Literal["aspects", "topics"], Option(help="What to count.")]
Outputs = Annotated[
    list[Path] | None,
    Option(
        metavar="FILE",
        help="The table (.csv, .xlsx, .parquet, .jsonl, .sav) or chart (.png, .svg, .pdf). Repeat for both.",
    ),
]


def trends(
    folder: options.Folder,
    by: Annotated[str, Option(metavar="COLUMN", help="A column of dates or groups.")],
    out: Outputs = None,
    of: Counted = "aspects",
    side: Annotated[Literal["all", "negative", "positive"], Option(help="Count only complaints, or praise.")] = "all",
    period: Periods = None,
    within: options.Within = None,
    where: options.Where = None,
    weight: options.Weight = None,
    dates: options.Dates = None,
    decimal: options.Decimal = None,
    keep_contacts: options.KeepContacts = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Shares over time or between groups, and the differences that neither chance nor a mix explains."""
    analysis = _opened(folder, out, overwrite)
    found = analysis.trends(
        by,
        of=of,
        side=side,
        period=period,
        within=_columns(analysis, within),
        where=where,
        weight=weight,
        dates=dates,
        decimal=decimal,
    )
    _deliver(found, out, overwrite=overwrite, keep_contacts=keep_contacts)


def drivers(
    folder: options.Folder,
    score: Annotated[str, Option(metavar="COLUMN", help="Stars, 0 to 10, the labels of a scale, or yes and no.")],
    out: Outputs = None,
    best: options.Best = None,
    scale: options.Scale = None,
    missing: options.Missing = None,
    nps: options.Nps = None,
    within: options.Within = None,
    where: options.Where = None,
    weight: options.Weight = None,
    dates: options.Dates = None,
    decimal: options.Decimal = None,
    keep_contacts: options.KeepContacts = False,
    overwrite: options.Overwrite = False,
) -> None:
    """How far each aspect, its complaints and its praise move a score."""
    analysis = _opened(folder, out, overwrite)
    found = analysis.drivers(
        score,
        best=best,
        scale=options.items(scale),
        missing=options.items(missing),
        nps=nps,
        within=_columns(analysis, within),
        where=where,
        weight=weight,
        dates=dates,
        decimal=decimal,
    )
    _deliver(found, out, overwrite=overwrite, keep_contacts=keep_contacts)


def crosstab(
    folder: options.Folder,
    by: Annotated[list[str], Option(metavar="A,B", help="The columns of the banner.")],
    out: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Laid out, .xlsx; or its cells, .csv, .parquet, .jsonl or .sav.")
    ] = None,
    of: Counted = "aspects",
    period: Periods = None,
    where: options.Where = None,
    weight: options.Weight = None,
    dates: options.Dates = None,
    decimal: options.Decimal = None,
    overwrite: options.Overwrite = False,
) -> None:
    """A cross-table of the aspects by any columns, with bases and the differences marked."""
    analysis = _opened(folder, out, overwrite)
    found = analysis.crosstab(
        _columns(analysis, by), of=of, period=period, where=where, weight=weight, dates=dates, decimal=decimal
    )
    _deliver(found, out, overwrite=overwrite)


def _opened(folder: Path, outputs: list[Path] | None, overwrite: bool) -> "Analysis":
    """A refusal of any output comes before the work, and before another output is written."""
    from foto.api.analysis import load
    from foto.views.overwriting import check_output

    analysis = load(folder)
    for path in outputs or []:
        check_output(analysis._result, path, overwrite)
    return analysis


def _columns(analysis: "Analysis", given: list[str] | None) -> list[str]:
    return options.column_names(given, analysis._result.corpus.header.columns)


def _deliver(found: "Trends | Drivers | Crosstab", paths: list[Path] | None, **choices: bool) -> None:
    with terminal.plain_warnings():
        for path in paths or []:
            found.save(path, **choices)
    terminal.show(repr(found), *(f"Wrote {path}" for path in paths or []))


def audit(
    folder: options.Folder,
    aspect: Annotated[str | None, Option(metavar="NAME", help="The aspect to check.  [default: all]")] = None,
    out: Annotated[Path | None, Option(metavar="SHEET", help="The sheet to write, .csv or .xlsx.")] = None,
    sample: Annotated[int, Option(metavar="N", help="How many texts to draw.")] = 150,
    seed: Annotated[int, Option(metavar="N", help="Another seed draws another sample.")] = 0,
    judged: Annotated[Path | None, Option(metavar="SHEET", help="The sheet, once it is filled in.")] = None,
    learn: Annotated[
        Path | None, Option(metavar="DIR2", help="Also improve the aspect from it, and save there.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the estimates as one JSON object.")] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Check a count: draw a sample to judge, then estimate the true count, precision and recall from it."""
    from foto.api.analysis import load
    from foto.views.sheets import write_sheet

    if (out is None) == (judged is None) or (learn and out):
        raise InputError("Draw a sheet with --out SHEET.csv. Once it is filled in, give it with --judged SHEET.csv.")
    analysis = load(folder)
    if judged:
        _estimate(analysis, folder, aspect, judged, learn, as_json, overwrite)
    elif out:
        write_sheet(analysis._result, drawn := analysis.audit_sheet(aspect, sample, seed=seed), out, overwrite)
        where = "'relevant'" if aspect else "each aspect"
        terminal.show(f"Wrote {len(drawn):,} texts to {out}. Fill in {where} with yes or no, then use --judged.")


def _estimate(
    analysis: "Analysis",
    folder: Path,
    aspect: str | None,
    sheet: Path,
    learn: Path | None,
    as_json: bool,
    overwrite: bool,
) -> None:
    from foto.cli.teaching import check_taught
    from foto.files import remember
    from foto.storage.store import save_result
    from foto.views.audit import in_words, read_sheet
    from foto.views.coding_sheet import read_coding_sheet

    checked, result = analysis.audit(aspect, sheet), analysis._result
    remember(sheet)
    in_place = learn is not None and options.same_folder(learn, folder)
    if learn:
        codes = {aspect: read_sheet(result, aspect, sheet)[1]} if aspect else read_coding_sheet(result, sheet).codes
        check_taught(result, codes, learn, overwrite)
    improved = learn and (analysis.learn(aspect, sheet) if aspect else analysis.teach(sheet))
    audits = {name: audit for name, audit in checked.audits().items() if aspect in (None, name)}
    try:
        if not in_place:
            save_result(checked._result, folder, result.stamp)
    except (InputError, OSError) as error:
        terminal.warn([f"The estimates were not kept with the analysis, so a report will lack them. {describe(error)}"])
    terminal.warn([] if aspect else checked._result.notices)
    for name, audit in audits.items():
        if blank := audit.get("blank_rows"):
            rows, under = one_line(", ".join(map(str, blank)), 200), "" if aspect else f" under '{name}'"
            terminal.warn([f"{len(blank)} rows were left blank{under} and did not count: {rows}"])
    lines = [one_line(f"{name}: {in_words(audit)}") for name, audit in audits.items()]
    if learn and improved:
        save_result(improved._result, learn, result.stamp if in_place else None, overwrite)
        counts = improved.aspects().set_index("aspect")["matches"]
        matches = f": {counts[aspect]:,} matches" if aspect else ""
        lines.append(f"Saved the improved analysis to {learn}{matches}. To know its accuracy, audit it anew.")
    if as_json:
        figures = {
            name: {k: audit[k] for k in ("count", "precision", "recall") if k in audit}
            for name, audit in audits.items()
        }
        print(json.dumps(figures[aspect] if aspect else figures))
    else:
        terminal.show(*lines)


def report(
    folder: options.Folder,
    out: Annotated[Path, Option(metavar="FILE", help="An .html or .xlsx file.")],
    score: Annotated[str | None, Option(metavar="COLUMN", help="Rank by the impact on this score.")] = None,
    by: Annotated[
        list[str] | None, Option(metavar="A,B", help="Columns of groups, or of dates if foto takes the wrong one.")
    ] = None,
    period: Annotated[
        str | None,
        Option(metavar="2025-09|month|...", help="The time to report on, or the length of the trends' periods."),
    ] = None,
    title: options.Title = None,
    best: options.Best = None,
    scale: options.Scale = None,
    missing: options.Missing = None,
    nps: options.Nps = None,
    within: options.Within = None,
    where: options.Where = None,
    weight: options.Weight = None,
    dates: options.Dates = None,
    decimal: options.Decimal = None,
    keep_contacts: options.KeepContacts = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a report that leads with what to fix first, for someone who will never run foto."""
    from foto.api.analysis import load

    analysis = load(folder)
    with terminal.plain_warnings():
        holds = analysis.report(
            out,
            by=_columns(analysis, by),
            title=title,
            period=period,
            score=score,
            best=best,
            scale=options.items(scale),
            missing=options.items(missing),
            nps=nps,
            within=_columns(analysis, within),
            where=where,
            weight=weight,
            dates=dates,
            decimal=decimal,
            keep_contacts=keep_contacts,
            overwrite=overwrite,
        )
    terminal.show(f"Wrote {out}", holds)
