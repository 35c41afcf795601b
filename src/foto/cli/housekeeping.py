"""Commands that need no analysis: example and cache."""

from pathlib import Path
from typing import Annotated

from typer import Option

from foto.cli import terminal
from foto.errors import InputError
from foto.files import cache_folder, cached_files, output_format, replacing


def example(
    out: Annotated[Path | None, Option(metavar="FILE", help="The file to write.  [default: support.csv]")] = None,
    survey: Annotated[bool, Option("--survey", help="A survey with a score and weights instead.")] = False,
) -> None:
    """Write a made-up table of support messages to try foto on."""
    from foto.example import PATH
    from foto.example.survey import make_survey

    output_format(out := out or Path("survey.csv" if survey else "support.csv"), ["csv"], inputs=[])
    content = make_survey().to_csv(index=False, lineterminator="\n").encode() if survey else PATH.read_bytes()
    if out.exists() and out.read_bytes() != content:
        raise InputError(f"'{out}' exists and is left as it is. Choose another name with --out.")
    with replacing(out) as scratch:
        scratch.write_bytes(content)
    terminal.show(f"Wrote {out}")


def cache(clear: Annotated[bool, Option("--clear", help="Delete it. No analysis needs it.")] = False) -> None:
    """Show the size of the cache of vectors and replies, or clear it."""
    files = cached_files()
    size = f"{sum(file.stat().st_size for file in files) / 1e6:,.1f} MB"
    for file in files if clear else []:
        file.unlink(missing_ok=True)
    terminal.show(f"Cleared {size} from {cache_folder()}" if clear else f"The cache in {cache_folder()} holds {size}.")
