"""The command that learns from rows that the user has coded."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from foto.cli import options, terminal
from foto.errors import InputError
from foto.text import counted, one_line

if TYPE_CHECKING:
    from foto.analysis.result import Result
    from foto.findings.coding import Codes


def teach(
    folder: options.Folder,
    sheet: Annotated[
        Path | None,
        Argument(metavar="[SHEET]", help="A table with 'row', and yes, no or a sentiment under each aspect."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR2", help="The folder to save the taught analysis in.")] = None,
    column: Annotated[
        str | None,
        Option("--column", metavar="COLUMN", help="Instead of a sheet: the column that lists earlier codes."),
    ] = None,
    at_random: Annotated[
        bool, Option("--random", help="The coded rows were chosen at random, and so also check every count.")
    ] = False,
    draw: Annotated[
        Path | None, Option(metavar="SHEET", help="Write the rows that are most worth coding next.")
    ] = None,
    rows: Annotated[int, Option(metavar="N", help="How many to draw.")] = 100,
    seed: Annotated[int, Option(metavar="N", help="Another seed draws other rows.")] = 0,
    llm: options.Llm = None,
    llm_model: options.LlmModel = None,
    llm_calls: options.LlmCalls = None,
    keep_contacts: options.KeepContacts = False,
    device: options.Device = "auto",
    quiet: options.Quiet = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Improve all aspects from rows that you or a language model have coded, or draw the rows to code."""
    from foto.api.analysis import load
    from foto.files import remember
    from foto.findings.coding import earlier_codes
    from foto.storage.store import save_result
    from foto.views.audit import in_words
    from foto.views.coding_sheet import read_coding_sheet
    from foto.views.sheets import check_sheet, write_sheet

    teacher = sheet or column or llm
    if not (draw or (teacher and out)) or (out and not teacher):
        raise InputError("Draw a sheet with --draw SHEET.csv. Once it is coded: foto teach DIR SHEET.csv --out DIR2.")
    analysis, lines = load(folder, device=device), []
    if draw:
        check_sheet(draw, overwrite)
    if teacher:
        if not out:
            raise InputError("Say where to save the taught analysis, with --out DIR2.")
        before = analysis._result
        analysis._require_teachable()
        codes = read_coding_sheet(before, sheet).codes if sheet else earlier_codes(before, column)[0] if column else {}
        check_taught(before, codes, out, overwrite)
        judge = options.language_model(llm, llm_model, llm_calls, keep_contacts)
        if sheet:
            remember(sheet)
        with terminal.working(device, quiet) as progress:
            analysis = analysis.teach(sheet, column=column, random=at_random, llm=judge, progress=progress)
        after = analysis._result
        save_result(after, out, before.stamp if options.same_folder(out, folder) else None, overwrite)
        terminal.warn(after.notices)
        for found, now, then in zip(after.aspects, after.matches.sum(axis=0), before.matches.sum(axis=0), strict=True):
            examples = counted(len(found.definition.like) + len(found.definition.unlike), "coded text")
            if labelled := len(found.definition.model_like) + len(found.definition.model_unlike):
                examples += f" and {labelled:,} model-labelled"
            examples = examples if found.definition.keywords else "its children"
            check = in_words(found.audit) if found.audit else ""
            lines.append(one_line(f"{found.name}: {counted(now, 'text')}, before {then:,}; from {examples}. {check}"))
        lines.append(f"Saved to {out}.")
    if draw:
        write_sheet(analysis._result, drawn := analysis.coding_sheet(rows, seed=seed), draw, overwrite)
        lines.append(f"Wrote {counted(len(drawn), 'text')} to {draw}. Under each aspect write yes, no or a sentiment.")
    if not quiet:
        terminal.show(*lines)


def check_taught(result: "Result", codes: "Codes", out: Path, overwrite: bool) -> None:
    """Before the learning: whether what it gives may be saved there."""
    from foto.findings.coding import taught
    from foto.storage.store import check_save
    from foto.storage.work import Work

    given = {name: {row: code for row, code in own.items() if code is not None} for name, own in codes.items()}
    check_save(replace(Work.after_focus(result, taught(result, given)), audits_follow=True), out, overwrite)
