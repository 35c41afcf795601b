"""Edits of the code book."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foto import operations
from foto.analysis.parents import with_keywords, with_parents, without_parents
from foto.analysis.result import MODEL_NAMES, Result
from foto.aspects.definition import Aspect, as_aspects
from foto.aspects.hierarchy import with_more, without_childless
from foto.errors import InputError
from foto.findings.audit import with_audits
from foto.findings.quotes import own_quotes
from foto.text import one_line
from foto.words.index import gist

LONGEST_NAME = 200


def recounted(result: Result, aspects: Sequence[Aspect]) -> Result:
    """The map stays as it is if only parents or sentiments have changed."""
    book = as_aspects(without_childless(aspects))
    same_map = _for_the_map(book) == _for_the_map(result.book)
    if result.model == "focus":
        counted = operations.recount(result, book)
        if same_map and counted.positions is result.positions:
            return replace(counted, fitted=counted.fitted.replace(mapped_for=result.fitted.mapped_for))
        return counted
    if same_map and not any(found.inherited and found.definition.keywords for found in result.aspects):
        plain, by_name = without_parents(result), {aspect.name: aspect for aspect in book}
        plain = replace(plain, aspects=[replace(found, definition=by_name[found.name]) for found in plain.aspects])
        return with_audits(with_parents(plain, book), result)
    if len(result.layers) > 1:
        raise InputError(
            f"{MODEL_NAMES[result.model]} would be fitted anew, and your edits of the topics would stay behind. "
            "Run foto focus into a new folder instead."
        )
    return operations.focus(result, book)


def _for_the_map(book: Sequence[Aspect]) -> set[Aspect]:
    return {replace(aspect, parent="", sentiments=()) for aspect in with_keywords(book)}


def checked_name(name: str) -> str:
    if not 0 < len(name := one_line(name)) <= LONGEST_NAME:
        raise InputError(f"A name is a text of 1 to {LONGEST_NAME} characters.")
    return name


def as_spelt(result: Result, name: str) -> str:
    """The code book's own spelling of a name, since two that differ only in case would be taken for one."""
    names = [aspect.name for aspect in result.aspects]
    return name if name in names else next((own for own in names if own.casefold() == name.casefold()), name)


def require_free(result: Result, name: str, but_for: str | None = None) -> None:
    for aspect in result.aspects:
        if aspect.name != but_for and aspect.name.casefold() == name.casefold():
            raise InputError(f"There is already an aspect '{aspect.name}'. Choose another name, or merge the two.")


def renamed(result: Result, old: str, new: str) -> Result:
    """Nothing is counted again, so its marks, audit and topics stay."""
    result.aspect_named(old)
    require_free(result, new := checked_name(new), old)

    def now(name: str) -> str:
        return new if name == old else name

    book, model = (replace(own, name=now(own.name), parent=now(own.parent)) for own in result.book), result.fitted
    if result.model != "focus":
        model = model.replace(rankings={now(name): ranking for name, ranking in model.rankings.items()})
    elif not model.is_mapped:
        model = model.replace(mapped_for=list(map(now, model.mapped_for)))
    layers = [
        replace(layer, topics=[replace(topic, aspect=topic.aspect and now(topic.aspect)) for topic in layer.topics])
        for layer in result.layers
    ]
    aspects = [replace(found, definition=own) for found, own in zip(result.aspects, book, strict=True)]
    return replace(result, aspects=aspects, layers=layers, fitted=model)


def moved(result: Result, name: str, parent: str) -> list[Aspect]:
    """A parent that does not exist is made. Without one, it stands at the top."""
    book, s = result.book, result.aspect_named(name)
    if parent in (book[member].name for member in result.families[s]):
        raise InputError(f"'{name}' cannot stand under itself, or under one of its own children.")
    book[s] = replace(book[s], parent=parent and checked_name(parent))
    return book


def without(result: Result, name: str) -> list[Aspect]:
    """Its children move up."""
    gone = result.book[result.aspect_named(name)]
    return [replace(own, parent=gone.parent) if own.parent == name else own for own in result.book if own is not gone]


def merged(result: Result, name: str, into: str) -> list[Aspect]:
    """`into` takes the other's keywords, marks and children."""
    book, s, t = result.book, result.aspect_named(name), result.aspect_named(into)
    if s == t:
        raise InputError("Choose another aspect to merge it into.")
    if book[s].keywords:
        book[t] = _united(result, t, s) if book[t].keywords else replace(book[s], name=into, parent=book[t].parent)
    for child in (i for i, own in enumerate(book) if own.parent == name):
        book[child] = replace(book[child], parent=book[s].parent if result.covers[child, t] else into)
    return [own for i, own in enumerate(book) if i != s]


def _united(result: Result, t: int, s: int) -> Aspect:
    """A text is about the whole if it is about either, so a "no" holds only where the other does not match."""
    first, second = result.book[t], result.book[s]
    like, unlike = [*first.like, *second.like], list[str]()
    for own, other in ((first, s), (second, t)):
        if own.unlike:
            claimed = {*map(gist, [*like, *result.corpus.texts_at(np.flatnonzero(result.matches[:, other]))])}
            unlike += [text for text in own.unlike if gist(text) not in claimed]
    tones = dict(first.sentiments)
    for text, tone in second.sentiments:
        sides = {tones.get(text, tone), tone} - {"neutral"}
        tones[text] = "mixed" if len(sides) > 1 else next(iter(sides), "neutral")
    keywords, side = [*first.keywords, *second.keywords], result.aspects[t].side
    return replace(
        first,
        keywords=keywords,
        strike=[word for word in (*first.strike, *second.strike) if word not in keywords],
        exclude=[word for word in first.exclude if word in second.exclude],
        like=sorted(like),
        unlike=sorted(unlike),
        sentiments=sorted(tones.items()),
        description=" ".join(dict.fromkeys(filter(None, (first.description, second.description)))),
        side=first.side if side == result.aspects[s].side else "both",
        notes=tuple((dict(second.notes) | dict(first.notes)).items()),
        model_like=[*first.model_like, *second.model_like],
        model_unlike=[text for text in first.model_unlike if text in second.model_unlike],
    )


def offer(result: Result, proposed: Sequence[Aspect]) -> list[dict]:
    """What each would count, so that the user can choose."""
    counted = operations.recount(result, with_more(result.book, proposed)) if proposed else result
    places = [(aspect, counted.aspect_named(aspect.name)) for aspect in with_keywords(proposed)]
    return [
        {
            "name": aspect.name,
            "parent": aspect.parent,
            "keywords": aspect.keywords,
            "count": int(counted.matches[:, s].sum()),
            "quotes": own_quotes(counted, s, np.flatnonzero(counted.matches[:, s]), 1),
        }
        for aspect, s in places
    ]
