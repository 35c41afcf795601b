"""A proposed code book, counted and written."""

from pathlib import Path
from typing import NamedTuple

from foto import operations
from foto.analysis.result import Result
from foto.aspects.definition import Aspect
from foto.files import output_format
from foto.language_model.chat import LanguageModel
from foto.progress import Progress
from foto.views.codebook import FORMATS, findings_of, write_codebook
from foto.views.masking import masked
from foto.views.overwriting import check_output, guarded


class Proposal(NamedTuple):
    aspects: list[Aspect]
    counted: Result
    """With the earlier aspects too."""
    notices: list[str]
    masking: str


def proposal(
    result: Result, path: Path, namer: LanguageModel | None, keep_contacts: bool, overwrite: bool, progress: Progress
) -> Proposal:
    """With nothing to propose, no file is written."""
    output_format(path, FORMATS, result.corpus.sources)
    check_output(result, path, overwrite)
    aspects, notices = operations.propose(result, namer, progress)
    if not aspects:
        return Proposal([], result, notices, "")
    counted = operations.focus(result, [*result.book, *aspects], None, progress)
    shown, own = masked(counted, [], keep_contacts), [counted.aspect_named(aspect.name) for aspect in aspects]
    with guarded(result, path, overwrite):
        write_codebook([shown.result.book[s] for s in own], path, findings_of(shown.result, own))
    return Proposal(aspects, counted, notices, shown.summary(" in the texts that it draws on"))
