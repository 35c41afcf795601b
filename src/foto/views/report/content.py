"""What a report says, as tables that the page and the workbook share."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from foto import __version__
from foto.analysis.result import MODEL_NAMES, Result
from foto.aspects.codebook import codebook
from foto.errors import InputError
from foto.findings.grouping import group_rows
from foto.findings.shares import Shares, count_shares
from foto.text import counted, one_line
from foto.topics.tree import Layer
from foto.views.audit import reading

QUOTES, QUOTE_LENGTH, UNCOVERED = 3, 400, 8
KIND_SHARE = 0.05
"""Any topic that holds this share of an aspect's texts is listed among its kinds."""
COVERED = 0.25
"""A topic counts as covered once this share of its texts matches some aspect."""


@dataclass(frozen=True)
class Content:
    counts: pd.DataFrame
    kinds: pd.DataFrame
    trends: list[Shares]
    uncovered: pd.DataFrame
    settings: dict[str, str]
    notes: list[str]


def gather(result: Result, by: Sequence[str]) -> Content:
    """A column of dates is always used. Other columns may name people, so only those in `by` are."""
    corpus, notes = result.corpus, list[str]()
    columns = {values.name: values for values in map(corpus.values, by)}
    for name in corpus.header.columns.drop(corpus.text_column):
        try:
            if (
                all(values.kind != "date" for values in columns.values())
                and (own := corpus.values(name)).kind == "date"
            ):
                columns = {name: own, **columns}
        except InputError as error:
            notes += [str(error)] * ("dates" in str(error))
    groupings = [group_rows(values) for values in columns.values()]
    notes += [grouping.notice for grouping in groupings if grouping.notice]
    trends = [count_shares(result, g, "aspects") for g in groupings if result.aspects and len(g.groups) > 1]
    return Content(_counts(result), _kinds(result), trends, _uncovered(result), _settings(result), notes)


def _counts(result: Result) -> pd.DataFrame:
    rows = []
    for s, (aspect, matches) in enumerate(zip(result.aspects, result.matches.sum(axis=0).tolist(), strict=True)):
        audit = aspect.audit or {}
        count = audit.get("count", {"estimate": matches})
        unchecked = "the model's count, " + ("of which it is unsure" if aspect.unsure else "not checked")
        accuracy = {
            f"{key}_{end}": value for key in ("precision", "recall") for end, value in audit.get(key, {}).items()
        }
        rows.append(
            {
                "aspect": aspect.name,
                "count": round(count["estimate"]),
                "share": count["estimate"] / len(result.corpus),
                "basis": f"checked on {audit['judged']:,} judged texts" if audit else unchecked,
                "count_low": count.get("low"),
                "count_high": count.get("high"),
                "model_count": matches,
                "keywords": list(aspect.definition.keywords),
                "description": aspect.definition.description,
                "read_as": reading(aspect) if result.sentiments is not None else "",
                **result.sentiment_counts(s),
                **accuracy,
            }
        )
    return pd.DataFrame(rows)


def _kinds(result: Result) -> pd.DataFrame:
    """An aspect's rows add up to the model's count."""
    rows = []
    for s, aspect in enumerate(result.aspects):
        counts, rest = result.topic_matches[:, s], result.matches[:, s].copy()
        total = int(rest.sum())
        for z in np.argsort(-counts, kind="stable").tolist():
            if counts[z] and (result.topics[z].aspect == aspect.name or counts[z] >= KIND_SHARE * total):
                members = result.matches[:, s] & (result.topic_index == z)
                best = np.flatnonzero(members)[np.argsort(-result.relevance[members, s], kind="stable")]
                quotes = _quotes(result, [*(row for row in result.topics[z].examples if members[row]), *best], s)
                rows.append(
                    (aspect.name, result.topics[z].id, result.topics[z].name, counts[z], counts[z] / total, quotes)
                )
                rest &= ~members
        if rest.any():
            rows.append((aspect.name, None, "Others", rest.sum(), rest.sum() / total, []))
    return pd.DataFrame(rows, columns=["aspect", "topic", "name", "texts", "share", "quotes"]).astype(
        {"topic": "Int64"}
    )


def _uncovered(result: Result) -> pd.DataFrame:
    sizes, matched = (
        result.topic_sizes,
        result.topic_totals(np.asarray(result.matches.any(axis=1, keepdims=True)))[:, 0],
    )
    largest = [z for z in np.argsort(-sizes, kind="stable") if matched[z] < COVERED * sizes[z]][:UNCOVERED]
    rows = [
        (topic.id, topic.name, size, size / len(result.corpus), list(topic.words[:8]), _quotes(result, topic.examples))
        for topic, size in ((result.topics[z], sizes[z]) for z in largest)
    ]
    return pd.DataFrame(rows, columns=["topic", "name", "texts", "share", "words", "quotes"])


def _quotes(result: Result, rows: Sequence[int], aspect: int | None = None) -> list[str]:
    return [one_line(passage, QUOTE_LENGTH) for passage in result.distinct_passages(rows, aspect, QUOTES)]


def _settings(result: Result) -> dict[str, str]:
    options = {
        "text": result.corpus.text_column,
        "codebook": "aspects.toml" if result.aspects else None,
        "model": result.model,
        **asdict(result.settings),
        "language": result.tokenizer.language or result.settings.language,
        **result.fitted.options(),
        **asdict(result.corpus.spelling),
    }
    command = ["foto", "fit", "FILE"]
    for name, value in options.items():
        if value is not None and value is not False:
            command += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    # Coded texts are the user's data, and a report is passed on.
    aspects = [found.definition for found in result.aspects]
    taught = [
        f"“{aspect.name}” was taught with {counted(count, 'text')}, which this report leaves out."
        for aspect in aspects
        if (count := len(aspect.like) + len(aspect.unlike))
    ]
    edits = list(map(_as_command, result.layers[1:]))
    later = "Texts were placed on a finished map; a new fit lays them out anew." if result.novelty else ""
    settings = {
        "Program": f"foto {__version__}, model {MODEL_NAMES[result.model]}",
        "Command": shlex.join([*command, "--out", "DIR"]),
        "aspects.toml": codebook([replace(aspect, like=(), unlike=(), sentiments=()) for aspect in aspects]),
        "SHA-256 of FILE": "\n".join(result.corpus.sources[:5]),
        "Afterwards": "\n".join(filter(None, [*taught, *edits, later])),
    }
    return {name: value for name, value in settings.items() if value}


def _as_command(edit: Layer) -> str:
    ids, name = [str(topic) for topic in edit.replaced], edit.topics[0].name
    if not edit.action:
        return f"Topic {edit.topics[0].id}, “{name}”, was edited before the aspects last changed."
    if len(edit.topics) > 1:
        return f"foto split DIR {ids[0]} --parts {len(edit.topics)}"
    return shlex.join(
        ["foto", "merge", "DIR", *ids, "--name", name] if len(ids) > 1 else ["foto", "rename", "DIR", *ids, name]
    )
