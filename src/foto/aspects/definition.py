"""Aspects as the user states them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from foto import limits
from foto.errors import InputError, unknown

OF_PARENT = "Any of: "
"""How a proposed parent's description begins."""
CUTOFF = 0.5
SENTIMENTS = "negative", "neutral", "positive", "mixed"
"""Arrays hold a sentiment as its place here, and -1 for none."""
SIDES = "auto", "positive", "negative", "both"


@dataclass(frozen=True)
class Aspect:
    """Something that the user cares about."""

    keywords: Sequence[str]
    """Words, phrases or, for FocusMap, plain sentences. Only a parent can do without."""
    name: str = ""
    """By default, the first keyword."""
    strike: Sequence[str] = ()
    """Words that must not be added to it."""
    exclude: Sequence[str] = ()
    """FocusMap: a text that holds one of these words or phrases does not match."""
    like: Sequence[str] = ()
    """FocusMap: example texts that are about the aspect."""
    unlike: Sequence[str] = ()
    """FocusMap: example texts that are not."""
    cutoff: float = CUTOFF
    """FocusMap: the relevance from which a text matches."""
    description: str = ""
    """What belongs to it, in a sentence. FocusMap learns from that too."""
    side: str = "auto"
    """FocusMap: whether it is praise, a complaint, or takes both. By default its keywords tell."""
    sentiments: Sequence[tuple[str, str]] = ()
    """FocusMap: examples, each with the sentiment that the user has given it."""
    parent: str = ""
    """The name of the aspect that also counts all of this one's texts."""
    notes: Sequence[tuple[str, str]] = ()
    """A code book's further columns, each with its cell. foto only keeps them."""
    model_like: Sequence[str] = ()
    model_unlike: Sequence[str] = ()
    """FocusMap: texts that a language model has labelled. They teach, but are not taken as true."""

    def __post_init__(self) -> None:
        for field in ("keywords", "strike", "exclude", "like", "unlike", "model_like", "model_unlike"):
            object.__setattr__(self, field, _strings(getattr(self, field)))
        if not (isinstance(self.cutoff, int | float) and 0 < self.cutoff < 1):
            raise InputError(f"A cut-off must lie between 0 and 1, not {self.cutoff!r}.")
        for field in ("description", "parent"):
            if not isinstance(value := getattr(self, field), str):
                raise InputError(f"A {field} must be a string, not {value!r}.")
            object.__setattr__(self, field, value.strip())
        if self.side not in SIDES:
            raise unknown("side", self.side, SIDES)
        object.__setattr__(self, "notes", _notes(self.notes))
        object.__setattr__(self, "sentiments", tuple(map(_coded, self.sentiments)))
        limits.check(len(self.keywords) + len(self.exclude) + len(self.strike), limits.KEYWORDS, "words in an aspect")
        if not (self.keywords or str(self.name).strip()):
            raise InputError("An aspect has no keyword.")
        object.__setattr__(self, "name", str(self.name).strip() or self.keywords[0])

    @property
    def examples(self) -> list[str]:
        """All texts that it is taught with."""
        return [*self.like, *self.unlike, *self.model_like, *self.model_unlike]

    @property
    def is_keywords_only(self) -> bool:
        return not (self.exclude or self.examples) and self.cutoff == CUTOFF and self.side in ("auto", "both")


FIELDS = {field.name: field.default for field in fields(Aspect) if field.name != "name"}
FINDINGS = "count", "quotes"
"""What a proposed code book tells its reader. They are no part of an aspect."""


def entries_of(book: Mapping[str, Any]) -> Mapping[str, Any]:
    """A code book may keep them all under the one key "aspects"."""
    inner = book.get("aspects") if len(book) == 1 else None
    return inner if isinstance(inner, Mapping) and "keywords" not in inner else book


def from_entry(name: str, entry: Any) -> Aspect:
    """A code book's entry: an aspect, its keywords, or a mapping of its fields."""
    if isinstance(entry, Aspect):
        return replace(entry, name=name)
    if not isinstance(entry, Mapping):
        return Aspect(entry, name)
    given = {"keywords": [], **{field: value for field, value in entry.items() if field not in FINDINGS}}
    for field, value in given.items():
        if field not in FIELDS:
            raise unknown("field", field, FIELDS)
        if field in ("keywords", "strike", "exclude") and isinstance(value, str):
            given[field] = split_list(value)
    return Aspect(name=name, **given)


def _coded(pair: Any) -> tuple[str, str]:
    match pair:
        case [str(text), str(sentiment)] if sentiment in SENTIMENTS:
            return text, sentiment
    raise InputError(f"A coded sentiment is a text and one of {', '.join(SENTIMENTS)}, not {pair!r}.")


def _notes(notes: Any) -> tuple[tuple[str, str], ...]:
    try:
        return tuple((str(column), str(cell)) for column, cell in dict(notes).items())
    except (TypeError, ValueError):
        raise InputError(f"Notes are a table of names and texts, not {notes!r}.") from None


def _strings(values: Any) -> tuple[str, ...]:
    values = [values] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)
    for value in values:
        if not isinstance(value, str):
            raise InputError(f"Keywords and examples must be strings, not {value!r}.")
    return tuple(dict.fromkeys(value.strip() for value in values if value.strip()))


def split_name(typed: str) -> tuple[str, str]:
    """The two parts of [NAME=]VALUE."""
    name, value = typed.split("=", 1) if "=" in typed else ("", typed)
    return name.strip(), value


def split_list(typed: str) -> list[str]:
    return re.split("[,，、]", typed)


def parse_aspect(typed: str) -> Aspect:
    """From [NAME=]KEYWORD[,KEYWORD...]."""
    name, words = split_name(typed)
    return Aspect(split_list(words), name)


def as_aspects(aspects: Any) -> list[Aspect]:
    """Takes a code book as a mapping, or a list of keywords, of lists of keywords or of aspects."""
    from foto.aspects.hierarchy import in_tree_order

    if isinstance(aspects, Mapping):
        result = [from_entry(name, entry) for name, entry in entries_of(aspects).items()]
    elif aspects is None:
        result = []
    else:
        values = aspects if isinstance(aspects, Iterable) and not isinstance(aspects, str) else [aspects]
        result = [value if isinstance(value, Aspect) else _listed(value) for value in values]
    names = [aspect.name for aspect in result]
    limits.check(len(names), limits.ASPECTS, "aspects")
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two aspects are named '{name}'. Give each its own name.")
    return in_tree_order(result)


def _listed(value: Any) -> Aspect:
    if isinstance(value, Mapping):
        return from_entry(value.get("name", ""), {field: own for field, own in value.items() if field != "name"})
    return Aspect(value)


def aspect_index(aspects: Sequence[Aspect], name: str) -> int:
    names = [aspect.name for aspect in aspects]
    if name not in names:
        raise unknown("aspect", name, names)
    return names.index(name)
