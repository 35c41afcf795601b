"""The `foto` command. Commands import what they need when they run, so that `--help` answers at once."""

import atexit
import errno
import gc
import sys
from typing import Annotated

import typer

from foto import __version__
from foto.cli import answering, editing, fitting, housekeeping, proposing, reading, teaching, viewing
from foto.errors import InputError, describe

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    fitting.fit,
    reading.show,
    viewing.plot,
    viewing.serve,
    reading.export,
    reading.search,
    proposing.propose,
    fitting.focus,
    teaching.teach,
    fitting.place,
    answering.trends,
    answering.drivers,
    answering.crosstab,
    answering.audit,
    answering.report,
    editing.rename,
    editing.merge,
    editing.split,
    editing.undo,
    reading.evaluate,
    housekeeping.example,
    housekeeping.cache,
):
    app.command()(command)


def _version(asked: bool) -> None:
    if asked:
        print(f"foto {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version and exit.")] = False,
) -> None:
    """Focused analysis of short texts: name what you care about, get its texts, its topics and one map."""


def main(arguments: list[str] | None = None) -> None:
    from foto.text import one_line

    atexit.register(gc.freeze)  # spares half a second of collecting what the process is about to drop
    gc.set_threshold(100_000)  # and the collections during imports, which find nothing
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # a pipe in a narrow encoding must not end a finished fit
    try:
        app(arguments, prog_name="foto")
    except (InputError, OSError) as error:
        print(f"Error: {one_line(describe(error))}", file=sys.stderr)
        sys.exit(1 if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO) else 2)
    except MemoryError:
        sys.exit("Error: There is not enough memory for this. Nothing was changed.")
