"""Options that several commands share, and their parsing."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from foto.aspects.definition import Aspect, as_aspects, aspect_index
from foto.errors import InputError

Folder = Annotated[Path, Argument(metavar="DIR", help="A saved analysis.")]
Table = Annotated[Path, Argument(metavar="FILE", help="A table: .csv, .tsv, .xlsx, .parquet, .jsonl or .txt.")]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="The folder to save the analysis in.")]
TextColumn = Annotated[str | None, Option("--text", metavar="COLUMN", help="The column of texts.  [default: text]")]
Aspects = Annotated[
    list[str] | None,
    Option("--aspect", metavar="[NAME=]KEYWORD[,KEYWORD...]", help="Something you care about. Repeat for several."),
]
Strikes = Annotated[
    list[str] | None,
    Option("--strike", metavar="[NAME=]WORD[,WORD...]", help="Do not extend this aspect, or any, with these words."),
]
Rankings = Annotated[
    list[str] | None,
    Option("--ranking", metavar="NAME=COLUMN", help="FoTo: your own scores for an aspect, blank where unknown."),
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print neither progress nor a summary.")]


def named_list(option: str) -> tuple[str, list[str]]:
    name, words = option.split("=", 1) if "=" in option else ("", option)
    return name.strip(), re.split("[,，、]", words)


def parse_aspects(options: Sequence[str] | None) -> list[Aspect]:
    return as_aspects([Aspect(words, name) for name, words in map(named_list, options or [])])


def with_strikes(aspects: Sequence[Aspect], options: Sequence[str] | None) -> list[Aspect]:
    aspects = list(aspects)
    for name, words in map(named_list, options or []):
        for i in [aspect_index(aspects, name)] if name else range(len(aspects)):
            aspects[i] = replace(aspects[i], strike=[*aspects[i].strike, *words])
    return aspects


def parse_rankings(options: Sequence[str] | None) -> dict[str, str] | None:
    rankings = {}
    for option in options or []:
        name, equals, column = option.partition("=")
        if not equals:
            raise InputError(f"--ranking takes an aspect and a column, as in refund=score, not '{option}'.")
        rankings[name.strip()] = column
    return rankings or None
