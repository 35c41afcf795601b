"""Options that several commands share, and their parsing."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from foto.aspects.definition import Aspect, as_aspects, aspect_index, parse_aspect, split_list, split_name
from foto.errors import InputError

Folder = Annotated[Path, Argument(metavar="DIR", help="A saved analysis.")]
Table = Annotated[
    str,
    Argument(
        metavar="FILE",
        help="A table; a folder of text files; a folder, glob or URL of Parquet files; or - for standard input.",
    ),
]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="The folder to save the analysis in.")]
TextColumn = Annotated[
    list[str] | None,
    Option("--text", metavar="COLUMN", help="The column of texts. Repeat for several.  [default: the evident one]"),
]
Sheet = Annotated[str | None, Option(metavar="NAME|N", help="The workbook's sheet to read.")]
Format = Annotated[
    str | None, Option("--format", metavar="csv|txt|json|...", help="For a file whose name does not tell.")
]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the first line holds names.", show_default=False)
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Such as cp1250.  [default: detected]")]
Dates = Annotated[
    Literal["day-first", "month-first", "year-first"] | None, Option(help="How to read a date such as 01/02/2024.")
]
Decimal = Annotated[Literal["point", "comma"] | None, Option(help="The decimal mark in a number such as 1.234.")]
Codebook = Annotated[
    str | None,
    Option("--codebook", "--aspects", metavar="FILE|auto", help="Aspects in a CSV, Excel or TOML file, or proposed."),
]
AUTO = "auto"
Llm = Annotated[
    str | None, Option(metavar="URL", help="A server with OpenAI's chat protocol. Passages of your texts go to it.")
]
LlmModel = Annotated[str | None, Option(metavar="NAME", help="Its model.  [default: the only one]")]
LlmCalls = Annotated[int | None, Option(metavar="N", help="The most requests to make.  [default: 200]")]
Elsewhere = Annotated[Path | None, Option("--out", metavar="DIR", help="Save there.  [default: in place]")]
Device = Annotated[
    Literal["auto", "cpu", "gpu", "jax"], Option(help="Where to compute. jax runs the GPU's code anywhere.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="FocusMap: run on this Dask cluster, which must see the --out folder.")
]
Title = Annotated[str | None, Option(metavar="TEXT", help="The title.")]
Aspects = Annotated[
    list[str] | None,
    Option("--aspect", metavar="[NAME=]KEYWORD[,KEYWORD...]", help="Something you care about. Repeat for several."),
]
Strikes = Annotated[
    list[str] | None,
    Option("--strike", metavar="[NAME=]WORD[,WORD...]", help="Added words that do not belong to this aspect, or any."),
]
Exclusions = Annotated[
    list[str] | None,
    Option("--exclude", metavar="[NAME=]WORD[,WORD...]", help="FocusMap: texts with these words do not match."),
]
Likes = Annotated[list[str] | None, Option("--like", metavar="[NAME=]TEXT", help="FocusMap: a text that should match.")]
Unlikes = Annotated[list[str] | None, Option("--unlike", metavar="[NAME=]TEXT", help="FocusMap: one that should not.")]
Cutoffs = Annotated[
    list[str] | None,
    Option("--cutoff", metavar="[NAME=]X", help="FocusMap: the relevance from which a text matches.  [default: 0.5]"),
]
Descriptions = Annotated[
    list[str] | None, Option("--description", metavar="[NAME=]TEXT", help="What belongs to the aspect, in a sentence.")
]
Sides = Annotated[
    list[str] | None,
    Option("--side", metavar="[NAME=]positive|negative|both", help="FocusMap: overrules how the keywords were read."),
]
Vectors = Annotated[Path | None, Option("--vectors", metavar="FILE.npy", help="FocusMap: your own, one for each row.")]
Rankings = Annotated[
    list[str] | None,
    Option("--ranking", metavar="NAME=COLUMN", help="FoTo: your own scores for an aspect, blank where unknown."),
]
Where = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=VALUE", help="Only these rows; also with != < <= > >=, A,B or A..B. Repeat for several."),
]
Within = Annotated[list[str] | None, Option(metavar="COLUMN", help="Compare like with like in this column.")]
Weight = Annotated[
    str | None, Option(metavar="COLUMN", help="The column of survey weights, or none.  [default: as in the fit]")
]
Best = Annotated[
    Literal["high", "low"] | None, Option(help="The good end of the score.  [default: by its labels and the texts]")
]
Scale = Annotated[
    list[str] | None, Option(metavar="A,B,C", help="The score's labels from worst to best, or each as LABEL=NUMBER.")
]
Missing = Annotated[list[str] | None, Option(metavar="A,B", help="Scores that mean no answer, such as 6 or 99.")]
Nps = Annotated[
    bool | None,
    Option("--nps/--no-nps", help="Also the Net Promoter Score.  [default: for 0 to 10]", show_default=False),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what is there, even if work of yours is lost.")]
KeepContacts = Annotated[
    bool, Option("--keep-contacts", help="Do not mask e-mail addresses, phone numbers, card numbers and IBANs.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only notices and errors.")]


def parse_aspects(options: Sequence[str] | None, codebook: str | None) -> list[Aspect]:
    """Without those that are yet to be proposed."""
    from foto.aspects.codebook import read_codebook
    from foto.files import remember

    if codebook := None if codebook == AUTO else codebook:
        remember(Path(codebook))
    return as_aspects([*(read_codebook(codebook) if codebook else []), *map(parse_aspect, options or [])])


def language_model(url: str | None, model: str | None, calls: int | None, keep_contacts: bool = False) -> Any:
    if url is None:
        if model is not None or calls is not None:
            raise InputError("Name the language model's server too, with --llm URL.")
        return None
    from foto.language_model.chat import LanguageModel

    chosen = LanguageModel(
        url, model, calls=LanguageModel.calls if calls is None else calls, keep_contacts=keep_contacts
    )
    _ = chosen.name  # a wrong address is refused before any long work
    return chosen


def same_folder(out: Path, folder: Path) -> bool:
    return out.exists() and out.samefile(folder)


def column_names(options: Sequence[str] | None, known: Collection[str]) -> list[str]:
    """Each option is a list with commas, unless it is a column's own name."""
    return [name for option in options or [] for name in ([option] if option in known else split_list(option)) if name]


def items(options: Sequence[str] | None) -> list[str]:
    """One option is a list with commas. Repeated, each is one item, which may then hold a comma."""
    return (
        list(options) if options and len(options) > 1 else [item for own in options or [] for item in split_list(own)]
    )


def refined(aspects: Sequence[Aspect], **fields: Sequence[str] | None) -> list[Aspect]:
    """Applies options of the form [NAME=]VALUE to the aspect of that name, or without a name to all."""
    aspects = list(aspects)
    for field, given in fields.items():
        for option in given or []:
            name, value = split_name(option)
            if not aspects:
                raise InputError(f"--{field} needs an aspect. Add one with --aspect.")
            if not name and len(aspects) > 1 and field in ("like", "unlike", "description"):
                raise InputError(f"Say which aspect that is for, as in --{field} '{aspects[0].name}={value}'.")
            for i in [aspect_index(aspects, name)] if name else (s for s, a in enumerate(aspects) if a.keywords):
                aspects[i] = replace(aspects[i], **{field: _with_value(aspects[i], field, value)})
    return as_aspects(aspects)


def _with_value(aspect: Aspect, field: str, value: str) -> Any:
    if field in ("description", "side"):
        return value.strip()
    if field != "cutoff":
        return [*getattr(aspect, field), *([value] if field in ("like", "unlike") else split_list(value))]
    try:
        return float(value)
    except ValueError:
        raise InputError(f"--cutoff takes a number between 0 and 1, such as 0.7, not '{value}'.") from None


def read_vectors(path: Path | None) -> Any:
    import numpy as np

    if path is None:
        return None
    try:
        return np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(f"Cannot read '{path}': vectors must be an array of numbers saved by numpy.save.") from error


def parse_rankings(options: Sequence[str] | None) -> dict[str, str] | None:
    rankings = {}
    for option in options or []:
        name, equals, column = option.partition("=")
        if not equals:
            raise InputError(f"--ranking takes an aspect and a column, as in refund=score, not '{option}'.")
        rankings[name.strip()] = column
    return rankings or None
