"""Commands that edit topics: rename, merge, split and undo."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from foto.cli import options, terminal
from foto.text import counted, one_line

if TYPE_CHECKING:
    from foto.api.analysis import Analysis

TopicId = Annotated[int, Argument(metavar="TOPIC", help="A topic's id, as foto show --topics lists it.")]


def rename(
    folder: options.Folder,
    topic: TopicId,
    name: Annotated[str, Argument(metavar="NAME")],
    out: options.Elsewhere = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Give a topic another name."""
    _edit(folder, out, overwrite, lambda analysis: analysis.rename(topic, name))


def merge(
    folder: options.Folder,
    topics: Annotated[list[int], Argument(metavar="TOPIC TOPIC...", help="The merged topic has the first one's id.")],
    name: Annotated[str | None, Option("--name", metavar="NAME", help="Its name.  [default: the first one's]")] = None,
    out: options.Elsewhere = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Make one topic of several."""
    _edit(folder, out, overwrite, lambda analysis: analysis.merge(topics, name))


def split(
    folder: options.Folder,
    topic: TopicId,
    parts: Annotated[int, Option("--parts", "--into", metavar="N", help="How many.")] = 2,
    out: options.Elsewhere = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Divide a topic where its texts part on the map."""
    _edit(folder, out, overwrite, lambda analysis: analysis.split(topic, parts))


def undo(folder: options.Folder, out: options.Elsewhere = None, overwrite: options.Overwrite = False) -> None:
    """Take back the last rename, merge or split."""
    _edit(folder, out, overwrite, lambda analysis: analysis.undo())


def _edit(folder: Path, out: Path | None, overwrite: bool, change: Callable[["Analysis"], "Analysis"]) -> None:
    from foto.api.analysis import load
    from foto.storage.store import save_result

    analysis = load(folder)
    before, after = analysis._result, change(analysis)._result
    in_place = out is None or options.same_folder(out, folder)
    save_result(after, out or folder, before.stamp if in_place else None, overwrite)
    undone = len(after.layers) < len(before.layers)
    action = f"Undone: {before.layers[-1].action}." if undone else f"{after.layers[-1].action.capitalize()}."
    topics = [
        (topic, size) for topic, size in zip(after.topics, after.topic_sizes, strict=True) if topic not in before.topics
    ]
    terminal.show(action, *(f"  {topic.id} {one_line(topic.name)}: {counted(size, 'text')}" for topic, size in topics))
