"""A result in words, for the terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from foto.analysis.describe import distinct_rows
from foto.analysis.result import MODEL_NAMES, Result
from foto.views.text import counted, one_line

EXAMPLE_WIDTH = 200


def overview(result: Result, examples: int = 3) -> RenderableType:
    """Each aspect with its count, topics and examples; without aspects, the largest topics."""
    parts: list[RenderableType] = list(_heading(result))
    for i in range(len(result.aspects)):
        parts += ["", aspect_details(result, i, examples)]
    if not result.aspects:
        parts += ["", topic_list(result, 10)]
    return Group(*parts)


def _heading(result: Result) -> Iterator[Text]:
    language = f"language {result.tokenizer.language}" if result.tokenizer.language else "pretokenized"
    size = f"{counted(len(result.corpus), 'text')}, {counted(len(result.topics), 'topic')}"
    yield Text.assemble((size, "bold"), f" ({MODEL_NAMES[result.model]}, {language})")
    for note, count in Counter(filter(None, result.notes)).items():
        yield Text(f"{counted(count, 'row')} kept without a position: {note}.", "yellow")
    for notice in result.notices:
        yield Text(one_line(notice), "yellow")


def aspect_details(result: Result, i: int, examples: int, topics: int = 3) -> RenderableType:
    aspect, matches = result.aspects[i], np.flatnonzero(result.matches[:, i])
    share = f" ({len(matches) / len(result.corpus):.1%})" if len(matches) else ""
    count = counted(len(matches), "text") if len(matches) else "no text matches"
    rows = {
        "keywords": [", ".join(aspect.definition.keywords)],
        "not found": [word + (f" (did you mean {near}?)" if near else "") for word, near in aspect.missing.items()],
        "extended with": [", ".join(aspect.extension)] if aspect.extension else [],
        "struck": [", ".join(aspect.definition.strike)] if aspect.definition.strike else [],
    }
    if len(matches):
        distances = np.linalg.norm(result.topic_positions - result.aspect_positions[i], axis=1)
        rows["nearest topics"] = [
            f"{result.topics[z].id} {result.topics[z].name} "
            f"({result.topic_matches[z, i]:,} of its {counted(result.topic_sizes[z], 'text')})"
            for z in [z for z in np.argsort(distances) if result.topic_sizes[z]][:topics]
        ]
        best = matches[np.argsort(-result.relevance[matches, i], kind="stable")]
        rows["examples"] = _quotes(result, distinct_rows(best, result.corpus.texts, examples))
    return Group(Text.assemble((one_line(aspect.name), "bold cyan"), f": {count}{share}"), _fields(rows))


def topic_details(result: Result, z: int, examples: int) -> RenderableType:
    topic = result.topics[z]
    nearest = np.argsort(np.linalg.norm(result.topic_positions - result.topic_positions[z], axis=1))
    members = np.flatnonzero(result.topic_index == z)
    rows = {
        "words": [", ".join(topic.words)],
        "matches": [f"{a.name}: {n:,}" for a, n in zip(result.aspects, result.topic_matches[z], strict=True) if n],
        "neighbours": [f"{result.topics[near].id} {result.topics[near].name}" for near in nearest[:4] if near != z],
        "examples": _quotes(result, distinct_rows([*topic.examples, *members], result.corpus.texts, examples)),
    }
    title = Text.assemble((one_line(f"{topic.id} {topic.name}"), "bold cyan"), f": {counted(len(members), 'text')}")
    return Group(title, _fields(rows))


def topic_list(result: Result, limit: int | None = None) -> RenderableType:
    table = Table(box=None, pad_edge=False)
    for heading, justify in (("topic", "right"), ("texts", "right"), ("name", "left"), ("words", "left")):
        table.add_column(heading, justify=justify)  # type: ignore[arg-type]
    for z in np.argsort(-result.topic_sizes, kind="stable")[:limit]:
        topic = result.topics[z]
        words = Text(one_line(", ".join(topic.words[:8])), "dim")
        table.add_row(str(topic.id), f"{result.topic_sizes[z]:,}", Text(one_line(topic.name)), words)
    return table


def _quotes(result: Result, rows: Iterable[int]) -> list[str]:
    return [f"“{one_line(result.corpus.texts[row], EXAMPLE_WIDTH)}”" for row in rows]


def _fields(rows: dict[str, list[str]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True, min_width=16)
    table.add_column(overflow="fold")
    for label, lines in rows.items():
        for number, line in enumerate(lines):
            table.add_row("" if number else f"  {label}", Text(one_line(line)))
    return table
