"""Aspects as the user states them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from foto import limits
from foto.errors import InputError, unknown

CUTOFF = 0.5


@dataclass(frozen=True)
class Aspect:
    """Something that the user cares about."""

    keywords: Sequence[str]
    """Words, phrases or, for FocusMap, plain sentences."""
    name: str = ""
    """By default, the first keyword."""
    strike: Sequence[str] = ()
    """Words that the aspect must not be extended with."""
    exclude: Sequence[str] = ()
    """FocusMap: a text that holds one of these words or phrases does not match."""
    like: Sequence[str] = ()
    """FocusMap: example texts that are about the aspect."""
    unlike: Sequence[str] = ()
    """FocusMap: example texts that are not."""
    cutoff: float = CUTOFF
    """FocusMap: the relevance from which a text matches. Relevance is scaled so that the data's own cut-off is 0.5."""

    def __post_init__(self) -> None:
        for field in ("keywords", "strike", "exclude", "like", "unlike"):
            object.__setattr__(self, field, _strings(getattr(self, field)))
        if not (isinstance(self.cutoff, int | float) and 0 < self.cutoff < 1):
            raise InputError(f"A cut-off must lie between 0 and 1, not {self.cutoff!r}.")
        limits.check(len(self.keywords) + len(self.exclude) + len(self.strike), limits.KEYWORDS, "words in an aspect")
        if not self.keywords:
            raise InputError(f"Aspect '{self.name}' has no keyword." if self.name else "An aspect has no keyword.")
        object.__setattr__(self, "name", str(self.name).strip() or self.keywords[0])

    @property
    def is_keywords_only(self) -> bool:
        return not (self.exclude or self.like or self.unlike) and self.cutoff == CUTOFF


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
    """Takes a mapping from names to keywords, or a list of keywords, of lists of keywords or of aspects."""
    if isinstance(aspects, Mapping):
        result = [
            replace(value, name=name) if isinstance(value, Aspect) else Aspect(value, name)
            for name, value in aspects.items()
        ]
    elif aspects is None:
        result = []
    else:
        values = aspects if isinstance(aspects, Iterable) and not isinstance(aspects, str) else [aspects]
        result = [value if isinstance(value, Aspect) else Aspect(value) for value in values]
    names = [aspect.name for aspect in result]
    limits.check(len(names), limits.ASPECTS, "aspects")
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two aspects are named '{name}'. Give each its own name.")
    return result


def aspect_index(aspects: Sequence[Aspect], name: str) -> int:
    names = [aspect.name for aspect in aspects]
    if name not in names:
        raise unknown("aspect", name, names)
    return names.index(name)
