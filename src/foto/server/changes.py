"""The changes that the server's page can ask for, each from one result to the next."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from foto.analysis import editing
from foto.analysis.result import Result
from foto.aspects.definition import Aspect, parse_aspect, split_list
from foto.aspects.hierarchy import with_more
from foto.errors import InputError, require_whole
from foto.findings import audit, coding
from foto.server import book, marks
from foto.server.request import Request
from foto.text import counted, listed, one_line
from foto.views.audit import in_words

Changed = tuple[Result, str | None]
"""With what happened, in words. Without those it is no step that can be undone."""
Change = Callable[[Result, Request], Changed]


def _count(before: Result, changed: Result, name: str) -> Changed:
    def size(result: Result) -> int:
        return int(result.matches[:, result.aspect_named(name)].sum())

    was = f", before {size(before):,}" if any(found.name == name for found in before.aspects) else ""
    return changed, f"{name}: {counted(size(changed), 'text')}{was}."


def _add(result: Result, request: Request) -> Changed:
    """A colon ends the name as "=" does, unless it is a time's or an address's."""
    words = request.get("words", str)
    aspect = parse_aspect(words if "=" in words else re.sub(r"[:：](?!//|(?<=\d.)\d)", "=", words, count=1))
    book.require_free(result, aspect.name)
    return _count(result, book.recounted(result, [*result.book, aspect]), aspect.name)


def accept(result: Result, request: Request, proposed: Sequence[Aspect]) -> Changed:
    names = request.each("names", str)
    if not names or not set(names) <= {aspect.name for aspect in proposed}:
        raise InputError("These proposals are no longer at hand. Propose again.")
    chosen = [aspect for aspect in proposed if aspect.name in names or not aspect.keywords]
    added = listed(names) if len(names) <= 3 else counted(len(names), "aspect")
    return book.recounted(result, with_more(result.book, chosen)), f"Added {added}."


def _altering(alter: Callable[[Aspect, Request], Aspect]) -> Change:
    def change(result: Result, request: Request) -> Changed:
        aspects, s = result.book, result.aspect_named(name := request.get("aspect", str))
        aspects[s] = alter(aspects[s], request)
        changed, message = _count(result, book.recounted(result, aspects), name)
        return changed, f"{message}{_lapsed(result, changed, name)}"

    return change


def _lapsed(before: Result, changed: Result, *names: str) -> str:
    had, has = (
        any(found.audit or found.judgements for found in result.aspects if found.name in names)
        for result in (before, changed)
    )
    return " The check was of other keywords, and is not kept." * (had and not has)


def _keywords(aspect: Aspect, request: Request) -> Aspect:
    if not (changed := replace(aspect, keywords=split_list(request.get("words", str)))).keywords:
        raise InputError("An aspect needs a keyword.")
    return changed


def _remove(result: Result, request: Request) -> Changed:
    name = request.get("aspect", str)
    return book.recounted(result, book.without(result, name)), f"Removed {name}."


def _rename_aspect(result: Result, request: Request) -> Changed:
    old, new = request.get("aspect", str), request.get("name", str)
    return book.renamed(result, old, new), f"Renamed {old} to {one_line(new)}."


def _move(result: Result, request: Request) -> Changed:
    name, parent = request.get("aspect", str), book.as_spelt(result, one_line(request.get("parent", str)))
    place = f"under {parent}" if parent else "to the top"
    return book.recounted(result, book.moved(result, name, parent)), f"Moved {name} {place}."


def _edit(result: Result, request: Request) -> Changed:
    """The fields of an aspect's form that were changed: all of them, or none."""
    messages = []
    for field, action in (("words", "keywords"), ("parent", "move"), ("name", "rename-aspect")):
        if request.optional(field, str) is not None:
            result, message = CHANGES[action](result, request)
            messages.append(message or "")
    return result, " ".join(messages) or None


def _merge_aspects(result: Result, request: Request) -> Changed:
    name, into = request.get("aspect", str), request.get("into", str)
    changed, message = _count(result, book.recounted(result, book.merged(result, name, into)), into)
    return changed, f"Merged {name} into {message}{_lapsed(result, changed, name, into)}"


def _row(result: Result, request: Request) -> int:
    require_whole("The row", row := request.get("row", int), 0, len(result.corpus) - 1)
    return row


def _mark(result: Result, request: Request) -> Changed:
    name, relevant = request.get("aspect", str), request.optional("relevant", bool)
    return _count(result, marks.marked(result, {name: {_row(result, request): relevant}}, {}), name)


def reviewed(result: Result, texts: Sequence[dict[str, Any]]) -> tuple[Result, str]:
    """Texts that were confirmed while the last was being learned come together, and are learned at once."""
    if not texts:
        raise InputError("The request names no reviewed text.")
    codes, shown = (dict[str, dict[int, audit.Verdict]]() for _ in range(2))
    for text in map(Request, texts):
        row = _row(result, text)
        for name, verdict in text.get("verdicts", dict).items():
            codes.setdefault(name, {})[row] = verdict
            shown.setdefault(name, {})[row] = text.get("shown", dict).get(name)
    return marks.marked(result, codes, shown), f"Reviewed “{one_line(result.corpus.texts[row], 60)}”."


def unknown_aspects(result: Result, request: Request) -> list[str]:
    """Those that a change of one text names, and the code book no longer has."""
    names = [request.optional("aspect", str)]
    names += [name for text in request.each("reviewed", dict) for name in Request(text).get("verdicts", dict)]
    present = {None, *(found.name for found in result.aspects)}
    return [str(name) for name in dict.fromkeys(names) if name not in present]


def _unmark(result: Result, request: Request) -> Changed:
    name = request.optional("aspect", str)
    changed = marks.unmarked(result, request.get("key", str), name)
    return changed, "Took back a text’s marks." if name is None else f"Took back a mark of {name}."


def _note(result: Result, request: Request) -> Changed:
    s = result.aspect_named(request.get("aspect", str))
    judgements = dict(result.aspects[s].judgements) | {_row(result, request): request.optional("relevant", bool)}
    return audit.with_found(result, s, judgements=list(judgements.items())), None


def _estimate(result: Result, request: Request) -> Changed:
    checked = audit.with_estimate(result, name := request.get("aspect", str))
    return checked, in_words(checked.aspects[checked.aspect_named(name)].audit or {})


def _learn(result: Result, request: Request) -> Changed:
    """A sample that has taught the aspect can no longer test it."""
    s = result.aspect_named(name := request.get("aspect", str))
    judgements = {row: own for row, own in audit.check_so_far(result.aspects[s]).items() if own is not None}
    changed = book.recounted(audit.with_found(result, s, check=None), coding.taught(result, {name: judgements}))
    return _count(result, changed, name)


def with_judgements(result: Result, later: Result) -> Result:
    """A judgement is about a text, so no undo outdates it."""
    for s, found in enumerate(result.aspects):
        alike = [
            other
            for other in later.aspects
            if audit.means_the_same(found.definition, replace(other.definition, name=found.name))
            and found.inherited == other.inherited
        ]
        if own := next((other for other in alike if other.name == found.name), alike[0] if len(alike) == 1 else None):
            judgements = list((dict(found.judgements) | dict(own.judgements)).items())
            result = audit.with_found(result, s, judgements=judgements, check=own.check or found.check)
    return result


def _edited(result: Result) -> Changed:
    return result, f"{result.layers[-1].action.capitalize()}."


CHANGES: dict[str, Change] = {
    "add": _add,
    "remove": _remove,
    "rename-aspect": _rename_aspect,
    "move": _move,
    "edit": _edit,
    "merge-aspects": _merge_aspects,
    "keywords": _altering(_keywords),
    "strike": _altering(lambda aspect, request: replace(aspect, strike=[*aspect.strike, request.get("word", str)])),
    "restore": _altering(
        lambda aspect, request: replace(aspect, strike=[w for w in aspect.strike if w != request.get("word", str)])
    ),
    "cutoff": _altering(lambda aspect, request: replace(aspect, cutoff=request.get("cutoff", float))),
    "mark": _mark,
    "review": lambda result, request: reviewed(result, request.each("reviewed", dict)),
    "unmark": _unmark,
    "draw": lambda result, request: (audit.with_check(result, request.get("aspect", str)), None),
    "note": _note,
    "estimate": _estimate,
    "learn": _learn,
    "rename": lambda result, r: _edited(editing.rename(result, r.get("topic", int), r.get("name", str))),
    "merge": lambda result, r: _edited(editing.merge(result, [r.get("topic", int), r.get("other", int)], None)),
    "split": lambda result, r: _edited(editing.split(result, r.get("topic", int), r.get("parts", int))),
}
OF_ONE_TEXT = {"mark", "review", "unmark", "note"}
"""These come in runs, and mean the same whatever another tab has done meanwhile."""
