"""A result in words, for the terminal."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from foto.analysis.result import MODEL_NAMES, Result
from foto.aspects.definition import CUTOFF, SENTIMENTS
from foto.findings import wording
from foto.findings.quotes import own_quotes
from foto.findings.series import rows_of, sides_of
from foto.focusmap.model import FocusMapModel
from foto.text import counted, listed, one_line, percent
from foto.views.audit import in_words, reading
from foto.views.news import news
from foto.views.tabulation import SIDE_NAMES

EXAMPLE_WIDTH = 200
MOST_IN_DETAIL = 8
"""More aspects are listed a line each."""


def headline(result: Result, shown: Sequence[int]) -> str:
    names, texts = [result.aspects[s].name for s in shown], counted(result.answered.sum(), "text")
    texts += f" {result.part.words}" if result.part else ""
    if not names:
        return f"The topics of {texts}"
    count = counted(sum(bool(result.aspects[s].definition.keywords) for s in shown) or len(names), "aspect")
    return f"{texts}, focused on {listed(names) if len(listed(names)) <= 60 else count}"


def overview(result: Result, examples: int = 3) -> RenderableType:
    """Each aspect with its count, topics and examples, then what the whole corpus is about."""
    parts: list[RenderableType] = list(_heading(result))
    if result.novelty or result.batches:
        parts += ["", news(result, 0 if result.batches else examples)]
    if result.batches and result.aspects:
        parts += ["", Text("All texts, earlier and new", "bold")]
    if len(result.aspects) > MOST_IN_DETAIL or len(result.leaves) < len(result.aspects):
        parts += [
            "",
            aspect_list(result, range(len(result.aspects))),
            "",
            Text("For one aspect's topics and quotes: foto show DIR --aspect NAME", "dim"),
        ]
        return Group(*parts, coverage(result))
    for i in range(len(result.aspects)):
        parts += ["", aspect_details(result, i, examples)]
    if result.aspects:
        parts += ["", coverage(result)]
    if len({topic.theme for topic in result.topics}) > 1:
        parts += ["", parent_list(result)]
    elif not result.aspects:
        parts += ["", topic_list(result)]
    return Group(*parts)


def aspect_list(result: Result, shown: Sequence[int]) -> RenderableType:
    """A line for each, below its parent."""
    tones = ["negative", "positive"] * (result.sentiments is not None)
    numbers = (
        Column(heading, justify="right") for heading in ("texts", "share", *(SIDE_NAMES[tone] for tone in tones))
    )
    table = Table("aspect", *numbers, "keywords", box=None, pad_edge=False)
    for i, aspect in ((i, result.aspects[i]) for i in shown):
        matches, indent = result.matches[:, i], "  " * (int(result.covers[:, i].sum()) - 1)
        table.add_row(
            Text(indent + one_line(aspect.name, 40), "" if indent else "bold cyan"),
            f"{matches.sum():,}",
            percent(result.share_of(matches)),
            *(f"{result.sentiment_counts(i)[tone]:,}" for tone in tones),
            Text(one_line(", ".join(aspect.definition.keywords), 50), "dim"),
        )
    absent = [f"{found.name}: {', '.join(found.missing_in_words)}" for found in result.aspects if found.missing]
    return Group(table, Text(one_line(f"In no text: {'; '.join(absent)}."), "yellow")) if absent else table


def coverage(result: Result, advice: bool = True) -> Text:
    count = f"{counted(result.uncovered.sum(), 'text')} ({percent(result.share_of(result.uncovered))})"
    hint = " To list them: foto show DIR --uncovered. To find aspects for them: foto propose DIR."
    return Text(f"No aspect covers {count}.{hint * bool(advice and result.uncovered.any())}")


def uncovered_list(result: Result, count: int) -> RenderableType:
    """One text from each topic in turn, the topics with most of them first."""
    rows = np.flatnonzero(result.uncovered)
    by_topic = pd.Series(rows).groupby(result.topic_index[rows])
    rows = rows[np.lexsort((-by_topic.transform("size"), by_topic.cumcount()))[:count]]
    table, names = _table("row", "topic", "text"), [*(str(topic.id) for topic in result.topics), ""]
    for row, text in zip(rows.tolist(), result.own_texts.at(rows), strict=True):
        table.add_row(str(row), names[result.topic_index[row]], Text(one_line(text, EXAMPLE_WIDTH)))
    rest = ["For all of them: foto export DIR --table uncovered --out FILE"] * bool(len(rows) < result.uncovered.sum())
    return Group(f"No aspect covers {counted(result.uncovered.sum(), 'text')}.", *[table] * bool(len(rows)), *rest)


def appended(result: Result) -> RenderableType:
    """The new texts alone."""
    return Group(*_heading(result), "", news(result, 2))


def _heading(result: Result) -> Iterator[Text]:
    language = f"language {result.tokenizer.language}" if result.tokenizer.language else "pretokenized"
    size = f"{counted(result.chosen.sum(), 'text')}, {counted(len(result.topics), 'topic')}"
    yield Text.assemble((size, "bold"), f" ({MODEL_NAMES[result.model]}, {language})")
    if isinstance(model := result.fitted, FocusMapModel) and model.sample and not model.sample.complete:
        sample = len(model.reference)
        yield Text(f"The map was fitted on a sample of {sample:,} texts. All rows were searched, scored and placed.")
    if result.part or result.weight or not result.answered.all():
        yield Text(one_line(f"Shares are of {wording.base(result)}."))
    for note, holds in result.notes.items():
        if holds.any():
            yield Text(f"{counted(holds.sum(), 'row')} kept without a position: {note}.", "yellow")
    for notice in (*result.unread, *result.notices):
        yield Text(one_line(notice), "yellow")


def aspect_details(result: Result, i: int, examples: int, topics: int = 3) -> RenderableType:
    aspect, total = result.aspects[i], int(result.matches[:, i].sum())
    asked, with_keyword = aspect.definition, int((result.matches[:, i] & (result.keyword_hits[:, i] >= 0)).sum())
    share = f"{percent(result.share_of(result.matches[:, i]))} of {result.answered.sum():,}"
    share += ", weighted" * bool(result.weight)
    count = f"{counted(total, 'text')} ({share})" if total else "no text matches"
    if with_keyword < total:
        count += f", {with_keyword:,} with a keyword and {total - with_keyword:,} by meaning"
    tones = [f"{number:,} {name}" for name, number in result.sentiment_counts(i).items() if number]
    labelled = len(asked.model_like) + len(asked.model_unlike)
    check = f"foto audit DIR --aspect {shlex.quote(aspect.name)} --out sheet.csv"
    unsure = Text(f" (unsure; to check it: {one_line(check)})" * (aspect.unsure and not aspect.audit), "yellow")
    rows = {
        "audit": ["Of all texts, not only these: " * bool(result.part) + in_words(aspect.audit)]
        if aspect.audit
        else [],
        "description": _joined([asked.description]),
        "parent": _joined([asked.parent]),
        "children": _joined(own.name for own in result.book if own.parent == aspect.name),
        "keywords": _joined(asked.keywords),
        "read as": [reading(aspect) + "; --side overrules that" * bool(aspect.side and asked.side == "auto")]
        * (result.sentiments is not None),
        "sentiment": _joined(tones),
        "in no text": aspect.missing_in_words,
        "added words": _joined(aspect.extension),
        "struck": _joined(asked.strike),
        "excluded": _joined(asked.exclude),
        "model-labelled": [counted(labelled, "text")] * bool(labelled),
        "cut-off": [f"{asked.cutoff:g}"] if asked.cutoff != CUTOFF else [],
        **(_findings(result, i, examples, topics) if total else {}),
    }
    return Group(Text.assemble((one_line(aspect.name), "bold cyan"), f": {count}", unsure), _fields(rows))


def _findings(result: Result, i: int, examples: int, topics: int) -> dict[str, list[str]]:
    """An aspect's topics, typical texts, and the weakest matches, which show whether the cut-off is right."""
    matches = np.flatnonzero(result.matches[:, i])
    nearest = np.argsort(np.linalg.norm(result.topic_positions - result.aspect_positions[i], axis=1)).tolist()
    own = sorted((z for z in result.topics_of(i) if result.topic_sizes[z]), key=lambda z: -result.topic_matches[z, i])
    lines = [
        f"{result.topics[z].id} {result.topics[z].name} "
        f"({result.topic_matches[z, i]:,} of its {counted(result.topic_sizes[z], 'text')})"
        for z in own or [z for z in nearest if result.topic_sizes[z]][:topics]
    ]
    best = matches[np.argsort(-result.relevance[matches, i], kind="stable")]
    # One example from each topic says more than several from the largest.
    in_turn = [row for turn in zip_longest(*(result.topics[z].examples for z in own)) for row in turn]
    typical = [row for row in in_turn if row is not None and result.matches[row, i]]
    by_meaning, few = best[result.keyword_hits[best, i] < 0], -(-examples // 3)

    def quoted(rows: Iterable[int], count: int) -> list[str]:
        return [f"“{one_line(passage, EXAMPLE_WIDTH)}”" for passage in result.distinct_passages(rows, i, count)]

    return {
        "topics" if own else "nearest topics": lines,
        **(_by_side(result, i, examples) or {"examples": quoted([*typical, *best], examples)}),
        "by meaning": quoted(by_meaning, few),
        "weakest": quoted(by_meaning[:few:-1], few),
    }


def _by_side(result: Result, i: int, examples: int) -> dict[str, list[str]]:
    """Each side that the aspect has gets quotes by its size, and at least one."""
    sides = {side: rows_of(result, i, side) for side in sides_of(result)[1:]}
    total = sum(map(len, sides.values()))
    return {
        SIDE_NAMES[side]: [f"“{quote}”" for quote in own_quotes(result, i, rows, -(-examples * len(rows) // total))]
        for side, rows in sides.items()
        if len(rows)
    }


def topic_details(result: Result, z: int, examples: int) -> RenderableType:
    topic = result.topics[z]
    nearest = np.argsort(np.linalg.norm(result.topic_positions - result.topic_positions[z], axis=1))
    members = np.flatnonzero(result.topic_index == z)
    rows = {
        "words": [", ".join(topic.words)],
        "matches": [f"{a.name}: {n:,}" for a, n in zip(result.aspects, result.topic_matches[z], strict=True) if n],
        "sentiment": _joined(f"{n:,} {name}" for name, n in _tones(result, members).items() if n),
        "neighbours": [f"{result.topics[near].id} {result.topics[near].name}" for near in nearest[:4] if near != z],
        "examples": [
            f"“{one_line(text, EXAMPLE_WIDTH)}”"
            for text in result.examples(topic, [*topic.examples, *members], examples)
        ],
    }
    title = Text.assemble((one_line(f"{topic.id} {topic.name}"), "bold cyan"), f": {counted(len(members), 'text')}")
    return Group(title, _fields(rows))


def _tones(result: Result, rows: np.ndarray) -> dict[str, int]:
    if result.overall is None:
        return {}
    return {name: int((result.overall[rows] == code).sum()) for code, name in enumerate(SENTIMENTS)}


def topic_list(result: Result) -> RenderableType:
    table = _table("topic", "texts", "name", "words")
    for parent, members in _by_parent(result):
        if parent:
            table.add_row()
            table.add_row("", f"{result.topic_sizes[members].sum():,}", Text(one_line(parent)), style="bold cyan")
        for z in members:
            topic = result.topics[z]
            words = Text(one_line(", ".join(topic.words[:8])), "dim")
            table.add_row(str(topic.id), f"{result.topic_sizes[z]:,}", Text(one_line(topic.name)), words)
    return table


def parent_list(result: Result) -> RenderableType:
    table = _table("texts", "topics", "parent of the topics")
    for parent, members in _by_parent(result):
        table.add_row(f"{result.topic_sizes[members].sum():,}", str(len(members)), Text(one_line(parent or "")))
    return table


def search_results(found: pd.DataFrame) -> RenderableType:
    table = _table("row", "score", "text", "topic")
    for text in found.to_dict("records"):
        topic = Text("" if pd.isna(text["topic"]) else one_line(f"{text['topic']} {text['topic_name']}"), "dim")
        table.add_row(str(text["row"]), f"{text['score']:.2f}", Text(one_line(text["text"], EXAMPLE_WIDTH)), topic)
    if found["match"].any():
        return table
    return Group("No text matches. The nearest are:", table) if len(found) else "No text matches."


def _by_parent(result: Result) -> list[tuple[str | None, list[int]]]:
    """Parents and their topics, both from the largest down."""
    parents: dict[str | None, list[int]] = {}
    for z in np.argsort(-result.topic_sizes, kind="stable").tolist()[
        : np.count_nonzero(result.topic_sizes) if result.part else None
    ]:
        parents.setdefault(result.topics[z].theme, []).append(z)
    return sorted(parents.items(), key=lambda parent: -result.topic_sizes[parent[1]].sum())


def _table(*headings: str) -> Table:
    """The first two columns are numbers."""
    columns = (
        Column(heading, justify="right" if i < 2 else "left", overflow="fold") for i, heading in enumerate(headings)
    )
    return Table(*columns, box=None, pad_edge=False)


def _joined(words: Iterable[str]) -> list[str]:
    return [line] if (line := ", ".join(words)) else []


def _fields(rows: dict[str, list[str]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True, min_width=16)
    table.add_column(overflow="fold")
    for label, lines in rows.items():
        for number, line in enumerate(lines):
            table.add_row("" if number else f"  {label}", Text(one_line(line)))
    return table
