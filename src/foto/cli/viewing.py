"""Commands that show the map: plot and serve."""

import re
import signal
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from foto.cli import options, terminal

if TYPE_CHECKING:
    from foto.analysis.result import Result
    from foto.views.viewer.score import Score as Scored

Score = Annotated[str | None, Option(metavar="COLUMN", help="Show each aspect's and topic's impact on this score.")]


def plot(
    folder: options.Folder,
    out: Annotated[Path, Option(metavar="FILE", help="An interactive page, .html; or a figure, .png, .svg or .pdf.")],
    columns: Annotated[
        list[str] | None,
        Option(
            "--columns", "--column", metavar="A,B", help="The input's columns that the page may hold.  [default: none]"
        ),
    ] = None,
    color: Annotated[str | None, Option("--color", "--colour", metavar="COLUMN", help="Colour by a column.")] = None,
    aspect: Annotated[str | None, Option(metavar="NAME", help="Show this aspect alone, or first.")] = None,
    title: options.Title = None,
    max_texts: Annotated[
        int | None, Option(metavar="N", help="Past this, a page holds a sample.  [default: 200000]")
    ] = None,
    score: Score = None,
    best: options.Best = None,
    scale: options.Scale = None,
    missing: options.Missing = None,
    where: options.Where = None,
    weight: options.Weight = None,
    dates: options.Dates = None,
    decimal: options.Decimal = None,
    keep_contacts: options.KeepContacts = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Draw the map, as a page to explore and pass on, or as a figure."""
    from foto.api.analysis import load

    analysis = load(folder)
    names = options.column_names(columns, analysis._result.corpus.header.columns)
    with terminal.plain_warnings():
        made = analysis.plot(
            out,
            color=color,
            aspect=aspect,
            title=title,
            columns=names,
            max_texts=max_texts,
            score=score,
            best=best,
            scale=options.items(scale),
            missing=options.items(missing),
            where=where,
            weight=weight,
            dates=dates,
            decimal=decimal,
            keep_contacts=keep_contacts,
            overwrite=overwrite,
        )
    terminal.show(f"Wrote {out}", *[made] * isinstance(made, str))


def serve(
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="A saved analysis. Without one, choose one or a file on the page.")
    ] = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="On 127.0.0.1.  [default: a free one]", show_default=False)
    ] = 0,
    browser: Annotated[bool, Option("--browser/--no-browser", help="Open the address in the browser.")] = True,
    score: Score = None,
    best: options.Best = None,
    scale: options.Scale = None,
    missing: options.Missing = None,
    dates: options.Dates = None,
    decimal: options.Decimal = None,
) -> None:
    """Work in the browser: start from a file, edit the code book, review texts, check counts."""
    import sys
    import webbrowser
    from contextlib import suppress
    from threading import Thread

    from foto.errors import InputError
    from foto.server.intake import Intake
    from foto.server.session import Session
    from foto.server.web import Server
    from foto.views.viewer.score import read_score

    def opened(path: Path, message: str = "") -> Session:
        def scored(result: "Result") -> "Scored | None":
            return read_score(result, score, best, options.items(scale), options.items(missing))

        if message:
            print(message, flush=True)
        return Session(
            path, lambda result: replace(result, corpus=result.corpus.spelt(dates, decimal)), scored, message
        )

    if folder is None and (score or best or scale or missing):
        raise InputError("A score is a column of a saved analysis. Name its folder, or leave out --score.")
    server = Server(Intake(Path.cwd(), opened) if folder is None else opened(folder), port)
    # A change must not wait long for its turn while the map is worked out in another thread.
    sys.setswitchinterval(0.0005)
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        signal.signal(getattr(signal, name), lambda *_: server.stop())
    print(f"Open {server.address}\nEvery change is saved at once. Stop with Ctrl-C.", flush=True)
    if folder is not None:
        terminal.warn(_left_behind(folder.resolve()))
    if browser:
        Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    with suppress(KeyboardInterrupt):  # a second Ctrl-C leaves the map for the next start
        server.run(print)


def _left_behind(folder: Path) -> list[str]:
    name = re.compile(rf"{re.escape(folder.name)}-unsaved(-\d+)?")
    return [
        f"'{other}' holds changes that an earlier foto had not saved when it was stopped. They are not in this "
        "analysis. Open that folder with foto serve, or delete it."
        for other in sorted(folder.parent.glob("*-unsaved*"))
        if name.fullmatch(other.name) and other.is_dir()
    ]
