"""Commands that give figures to pass on: trends, audit and report."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from foto.cli import options, terminal
from foto.errors import InputError, describe
from foto.text import one_line

if TYPE_CHECKING:
    from foto.api.analysis import Analysis

Period = Literal["hour", "day", "week", "month", "quarter", "year"]


def trends(
    folder: options.Folder,
    by: Annotated[str, Option(metavar="COLUMN", help="A column of dates or groups.")],
    out: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="The table (.csv, .xlsx, .parquet, .jsonl) or chart (.png, .svg, .pdf). Repeat for both.",
        ),
    ] = None,
    of: Annotated[Literal["aspects", "topics"], Option(help="What to count.")] = "aspects",
    period: Annotated[Period | None, Option(help="For dates.  [default: by their span and number]")] = None,
    dates: options.Dates = None,
    decimal: options.Decimal = None,
) -> None:
    """Shares over time or between groups, and the differences that chance does not explain."""
    from foto.api.analysis import load

    found = load(folder).trends(by, of=of, period=period, dates=dates, decimal=decimal)
    with terminal.plain_warnings():
        for path in out or []:
            found.save(path)
    terminal.show(*map(one_line, repr(found).split("\n")), *(f"Wrote {path}" for path in out or []))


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
) -> None:
    """Check a count: draw a sample to judge, then estimate the true count, precision and recall from it."""
    from foto.api.analysis import load
    from foto.views.sheets import write_sheet

    if (out is None) == (judged is None) or (learn and out):
        raise InputError("Draw a sheet with --out SHEET.csv. Once it is filled in, give it with --judged SHEET.csv.")
    analysis = load(folder)
    if judged:
        _estimate(analysis, folder, aspect, judged, learn, as_json)
    elif out:
        write_sheet(analysis._result, drawn := analysis.audit_sheet(aspect, sample, seed=seed), out)
        where = "'relevant'" if aspect else "each aspect"
        terminal.show(f"Wrote {len(drawn):,} texts to {out}. Fill in {where} with yes or no, then use --judged.")


def _estimate(
    analysis: "Analysis", folder: Path, aspect: str | None, sheet: Path, learn: Path | None, as_json: bool
) -> None:
    from foto.storage.store import save_result
    from foto.views.audit import in_words

    checked = analysis.audit(aspect, sheet)
    improved = learn and (analysis.learn(aspect, sheet) if aspect else analysis.teach(sheet))
    audits = {name: audit for name, audit in checked.audits().items() if aspect in (None, name)}
    try:
        save_result(checked._result, folder, analysis._result.stamp)
    except (InputError, OSError) as error:
        terminal.warn([f"The estimates were not kept with the analysis, so a report will lack them. {describe(error)}"])
    if aspect and audits[aspect]["blank"]:
        rows = one_line(", ".join(map(str, audits[aspect]["blank_rows"])), 200)
        terminal.warn([f"{audits[aspect]['blank']} rows were left blank and did not count: {rows}"])
    lines = [one_line(f"{name}: {in_words(audit)}") for name, audit in audits.items()]
    if learn and improved:
        improved.save(learn)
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
    by: Annotated[
        list[str] | None, Option(metavar="A,B", help="Columns of groups. One of dates is always used.")
    ] = None,
    title: options.Title = None,
    dates: options.Dates = None,
    decimal: options.Decimal = None,
) -> None:
    """Write a report for someone who will never run foto."""
    from foto.api.analysis import load

    analysis = load(folder)
    names = options.column_names(by, analysis._result.corpus.header.columns)
    with terminal.plain_warnings():
        holds = analysis.report(out, by=names, title=title, dates=dates, decimal=decimal)
    terminal.show(f"Wrote {out}", holds)
