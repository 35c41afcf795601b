"""How to make a report's analysis again."""

import shlex
from dataclasses import asdict, replace

from foto import __version__
from foto.analysis.result import MODEL_NAMES, Result
from foto.text import counted
from foto.topics.tree import Layer
from foto.views.codebook import as_toml


def settings(result: Result) -> dict[str, str]:
    options = {
        "codebook": "aspects.toml" if result.aspects else None,
        "model": result.model,
        **asdict(result.settings),
        "language": result.tokenizer.language or result.settings.language,
        "whole_texts": bool(result.tokenizer.language) and not result.tokenizer.own_words.trims,
        "keep_non_answers": bool(result.tokenizer.language) and not result.tokenizer.own_words.language,
        "ignore": ",".join(result.settings.ignore) or None,
        **result.fitted.options(),
        **asdict(result.corpus.spelling),
        "weight": result.weight,
    }
    command = ["foto", "fit", "FILE", *(word for name in result.corpus.text_columns for word in ("--text", name))]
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
    taught += [
        f"“{aspect.name}” was taught with {counted(count, 'model-labelled text')}, which check no count."
        for aspect in aspects
        if (count := len(aspect.model_like) + len(aspect.model_unlike))
    ]
    edits = list(map(_as_command, result.layers[1:]))
    later = "Texts were placed on a finished map; a new fit lays them out anew." if result.novelty else ""
    lines = {
        "Program": f"foto {__version__}, model {MODEL_NAMES[result.model]}",
        "Command": shlex.join([*command, "--out", "DIR"]),
        "aspects.toml": as_toml(
            [replace(aspect, like=(), unlike=(), sentiments=(), model_like=(), model_unlike=()) for aspect in aspects]
        ),
        "SHA-256 of FILE": "\n".join(result.corpus.sources[:5]),
        "Not read": "\n".join(result.unread),
        "Afterwards": "\n".join(filter(None, [*taught, *edits, later])),
    }
    return {name: value for name, value in lines.items() if value}


def _as_command(edit: Layer) -> str:
    ids, name = [str(topic) for topic in edit.replaced], edit.topics[0].name
    if not edit.action:
        return f"Topic {edit.topics[0].id}, “{name}”, was edited before the aspects last changed."
    if len(edit.topics) > 1:
        return f"foto split DIR {ids[0]} --parts {len(edit.topics)}"
    return shlex.join(
        ["foto", "merge", "DIR", *ids, "--name", name] if len(ids) > 1 else ["foto", "rename", "DIR", *ids, name]
    )
