"""The audit's sheet, out and back in, and its result in words."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from foto.analysis.result import FoundAspect, Result
from foto.errors import InputError
from foto.findings.audit import Judgements, Sample, redraw
from foto.table.read import read_table
from foto.table.text_column import has_column
from foto.text import counted
from foto.views.sheets import LONGEST_QUOTE, cells_of, check_texts, judgements_in, questions_of


def sheet(result: Result, sample: Sample) -> pd.DataFrame:
    """In random order, and without the model's verdict."""
    texts = [result.corpus.texts[row][:LONGEST_QUOTE] for row in sample.rows]
    aspect = result.aspects[sample.aspect].name
    shown = {"row": sample.rows, "text": texts, **questions_of(result, sample.rows)}
    return pd.DataFrame({**shown, "relevant": "", "aspect": aspect, "sheet": sample.id})


def read_sheet(result: Result, aspect: str, source: str | Path | pd.DataFrame) -> tuple[Sample, Judgements]:
    table = source if isinstance(source, pd.DataFrame) else read_table(source, "relevant")
    if not (has_column(table, "row") and has_column(table, "relevant")):
        raise InputError("This is not an audit sheet: it needs the columns 'row' and 'relevant'.")
    if others := set(cells_of(table, "aspect")) - {"", aspect, f"'{aspect}"}:
        result.aspect_named(aspect)
        if others & {found.name for found in result.aspects}:
            raise InputError(f"This sheet is for the aspect '{min(others)}', not for '{aspect}'.")
    judgements = judgements_in(table, "relevant")
    sample = redraw(result, aspect, " ".join(set(cells_of(table, "sheet")) - {""}) or None, judgements)
    check_texts(result, table)
    return sample, judgements


def reading(found: FoundAspect) -> str:
    """How an aspect's side was read."""
    return {"positive": "praise only", "negative": "complaints only", None: "praise and complaints alike"}[found.side]


def in_words(audit: Mapping[str, Any]) -> str:
    count = audit["count"]
    words = (
        f"Checked on {counted(audit['judged'], 'judged text')}: about {counted(round(count['estimate']), 'text')} "
        f"(95% interval {count['low']:,.0f} to {count['high']:,.0f}). "
    )
    if audit.get("matches"):
        right, found = (
            "{estimate:.0%} ({low:.0%} to {high:.0%})".format(**audit[key]) for key in ("precision", "recall")
        )
        words += f"Of the model's {audit['matches']:,} matches {right} are right, and they hold {found} of all. "
    return words + (f"{counted(audit['blank'], 'row')} left blank did not count. " if audit["blank"] else "")
