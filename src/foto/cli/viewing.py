"""Commands that show the map: plot and serve."""

import signal
from pathlib import Path
from typing import Annotated

from typer import Option

from foto.cli import options, terminal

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
    folder: options.Folder,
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
    """Work on the map in the browser: add and teach aspects, edit topics, check counts."""
    import webbrowser
    from threading import Thread

    from foto.api.analysis import load
    from foto.views.viewer.score import read_score
    from foto.views.viewer.server import Server
    from foto.views.viewer.session import Session

    result = load(folder)._spelt(dates, decimal)
    scored = read_score(result, score, best, options.items(scale), options.items(missing))
    server = Server(Session(result, folder, scored), port)
    # A closed terminal or a shutdown ends it as Ctrl-C does, so that unsaved changes are kept.
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        signal.signal(getattr(signal, name), lambda *_: server.stop())
    print(f"Open {server.address}\nStop with Ctrl-C.", flush=True)
    if browser:
        Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    server.run()
    if rescued := server.session.rescue():
        terminal.show(f"Your changes were not saved to {folder}. They are kept in {rescued}")
