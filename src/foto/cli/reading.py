"""Commands that read an analysis: show, search, export and evaluate."""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from foto.cli import options, terminal
from foto.table.reading import Reading

MEASURES = {
    "knn": "k-NN accuracy of the labels on the map",
    "npmi": "coherence of the topics' top ten words",
    "npmi_coverage": "share of those words that the outside corpus holds",
    "npmi_focused": "coherence of the five topics with the highest SOAC",
    "diversity": "share of distinct words among the topics' top ten",
    "soac": "summed cosine of the keywords to those five topics",
    "aucpr_tfidf": "nearness to the aspects, against the top 100 texts by TF-IDF",
    "aucpr_desm": "nearness to the aspects, against the top 100 texts by DESM",
}


def show(
    folder: options.Folder,
    aspect: Annotated[str | None, Option(metavar="NAME", help="One aspect, in more detail.")] = None,
    topic: Annotated[int | None, Option(metavar="ID", help="One topic, with its words and examples.")] = None,
    topics: Annotated[bool, Option("--topics", help="All topics, under their parents.")] = False,
    uncovered: Annotated[bool, Option("--uncovered", help="The texts that no aspect covers.")] = False,
    examples: Annotated[int | None, Option(metavar="N", min=0, help="How many texts to quote.")] = None,
    where: options.Where = None,
    weight: options.Weight = None,
    dates: options.Dates = None,
    decimal: options.Decimal = None,
) -> None:
    """Print the aspects, the topics, or one of them."""
    from foto.api.analysis import load
    from foto.views import summary

    result, many = load(folder)._read(where, weight, dates, decimal), 10 if examples is None else examples
    parts = [summary.topic_list(result)] if topics else []
    if uncovered:
        parts.append(summary.uncovered_list(result, 30 if examples is None else examples))
    if aspect is not None:
        parts.append(summary.aspect_details(result, result.aspect_named(aspect), many, topics=8))
    if topic is not None:
        parts.append(summary.topic_details(result, result.topic_numbered(topic), many))
    terminal.show(*parts or [summary.overview(result, 3 if examples is None else examples)])


def search(
    folder: options.Folder,
    query: Annotated[list[str], Argument(metavar="QUERY", help="Words or a sentence.")],
    top: Annotated[int, Option("--top", "-n", metavar="N", help="How many texts to list.")] = 10,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object for each text.")] = False,
    where: options.Where = None,
    dates: options.Dates = None,
    decimal: options.Decimal = None,
) -> None:
    """List the best texts for any query, with their topics."""
    from foto.api.analysis import load
    from foto.views.summary import search_results

    found = load(folder).search(" ".join(query), top, where=where, dates=dates, decimal=decimal)
    if as_json:
        print(found.to_json(orient="records", lines=True).strip())
    else:
        terminal.show(search_results(found))


def export(
    folder: options.Folder,
    out: Annotated[
        Path, Option(metavar="FILE", help="A .csv, .xlsx, .parquet, .jsonl or .sav file; for the code book also .toml.")
    ],
    table: Annotated[
        Literal[
            "documents", "answers", "codes", "topics", "aspects", "together", "uncovered", "codebook", "new_themes"
        ],
        Option(help="The table. codes has a column of 0 and 1 for each aspect."),
    ] = "documents",
    where: options.Where = None,
    weight: options.Weight = None,
    dates: options.Dates = None,
    decimal: options.Decimal = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a table of results."""
    from foto.api.analysis import load

    load(folder).export(out, table, where=where, weight=weight, dates=dates, decimal=decimal, overwrite=overwrite)
    terminal.show(f"Wrote {out}")


def evaluate(
    folder: options.Folder,
    labels: Annotated[str | None, Option(metavar="COLUMN", help="Known classes, for k-NN accuracy.")] = None,
    k: Annotated[int, Option("--k", "-k", metavar="N", help="Neighbours that vote.")] = 50,
    reference: Annotated[Path | None, Option(metavar="FILE", help="An outside corpus for NPMI.")] = None,
    reference_text: Annotated[str | None, Option(metavar="COLUMN", help="Its column of texts.")] = None,
    window: Annotated[
        int | None, Option(metavar="N", help="For NPMI, words meet within N tokens.  [default: a whole text]")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score an analysis by the papers' measures."""
    from foto.api.analysis import load
    from foto.table.corpus import read_corpus

    analysis = load(folder)
    outside = None if reference is None else read_corpus(reference, Reading(reference_text))
    figures = analysis.evaluate(labels, k=k, reference=outside, window=window)
    if as_json:
        print(json.dumps(figures))
    else:
        terminal.show(*(f"{name:14}{figures[name]:7.3f}  {text}" for name, text in MEASURES.items() if name in figures))
