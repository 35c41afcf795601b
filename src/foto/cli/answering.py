"""Commands that give figures to pass on: trends, audit and report."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from foto.cli import options, terminal
from foto.errors import InputError, describe
from foto.text import one_line

if TYPE_CHECKING:
    from foto.analysis.result import Result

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
    aspect: Annotated[str, Option(metavar="NAME", help="The aspect to check.")],
    out: Annotated[Path | None, Option(metavar="SHEET", help="The sheet to write, .csv or .xlsx.")] = None,
    sample: Annotated[int, Option(metavar="N", help="How many texts to draw.")] = 150,
    seed: Annotated[int, Option(metavar="N", help="Another seed draws another sample.")] = 0,
    judged: Annotated[Path | None, Option(metavar="SHEET", help="The sheet, with 'relevant' filled in.")] = None,
    learn: Annotated[
        Path | None, Option(metavar="DIR2", help="Also improve the aspect from it, and save there.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the estimates as one JSON object.")] = False,
) -> None:
    """Check a count: draw a sample to judge, then estimate the true count, precision and recall from it."""
    from foto.findings.audit import draw
    from foto.storage.store import load_result
    from foto.views.audit import write_sheet

    if (out is None) == (judged is None) or (learn and out):
        raise InputError("Draw a sheet with --out SHEET.csv. Once it is filled in, give it with --judged SHEET.csv.")
    result = load_result(folder)
    if judged:
        _estimate(result, folder, aspect, judged, learn, as_json)
    elif out:
        write_sheet(result, drawn := draw(result, aspect, sample, seed), out)
        terminal.show(
            f"Wrote {len(drawn.rows):,} texts to {out}. Fill in 'relevant' with yes or no, then use --judged."
        )


def _estimate(result: "Result", folder: Path, aspect: str, sheet: Path, learn: Path | None, as_json: bool) -> None:
    from foto import operations
    from foto.findings.audit import judged, taught
    from foto.storage.store import save_result
    from foto.views.audit import in_words, read_sheet

    sample, judgements = read_sheet(result, aspect, sheet)
    checked = judged(result, sample, judgements)
    improved = learn and operations.focus(checked, taught(checked, aspect, judgements))
    estimates = checked.aspects[sample.aspect].audit or {}
    try:
        save_result(checked, folder, result.stamp)
    except (InputError, OSError) as error:
        terminal.warn([f"The estimates were not kept with the analysis, so a report will lack them. {describe(error)}"])
    if estimates["blank"]:
        rows = one_line(", ".join(map(str, estimates["blank_rows"])), 200)
        terminal.warn([f"{estimates['blank']} rows were left blank and did not count: {rows}"])
    lines = [one_line(f"{aspect}: {in_words(estimates)}")]
    if learn and improved:
        save_result(improved, learn)
        matches = improved.matches[:, sample.aspect].sum()
        lines.append(f"Saved the improved aspect to {learn}: {matches:,} matches. To know its accuracy, audit it anew.")
    if as_json:
        print(json.dumps({key: estimates[key] for key in ("count", "precision", "recall")}))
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
