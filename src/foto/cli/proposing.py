"""The command that writes a code book for texts whose aspects are not known yet."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from foto.cli import options, terminal


def propose(
    folder: options.Folder,
    out: Annotated[Path, Option(metavar="CODEBOOK", help="A .csv, .xlsx or .toml file.")],
    llm: options.Llm = None,
    llm_model: options.LlmModel = None,
    llm_calls: options.LlmCalls = None,
    keep_contacts: options.KeepContacts = False,
    device: options.Device = "auto",
    quiet: options.Quiet = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a code book of what the texts are about. With aspects already there, of what those miss."""
    from foto.api.proposing import proposal
    from foto.storage.store import load_result
    from foto.views.summary import aspect_list, coverage

    namer, result = options.language_model(llm, llm_model, llm_calls, keep_contacts), load_result(folder)
    with terminal.working(device, quiet) as progress:
        found = proposal(result, out, namer, keep_contacts, overwrite, progress)
    terminal.warn(found.notices)
    if found.aspects and not quiet:
        use = ["foto", "focus", str(folder), "--codebook", str(out), *["--add"] * bool(result.aspects), "--out", "DIR2"]
        terminal.show(
            aspect_list(found.counted, [found.counted.aspect_named(aspect.name) for aspect in found.aspects]),
            "",
            coverage(found.counted, advice=False),
            f"Wrote {out}. {found.masking}",
            f"Read and edit it, and then: {shlex.join(use)}",
        )
