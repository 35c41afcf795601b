"""Aspects under parents."""

from collections.abc import Iterator, Sequence

from foto.aspects.definition import Aspect
from foto.errors import InputError


def in_tree_order(aspects: Sequence[Aspect]) -> list[Aspect]:
    """Each parent and then its children. A parent that is only named by them is added."""
    names, children = {aspect.name for aspect in aspects}, dict[str, list[Aspect]]()
    for aspect in aspects:
        if aspect.parent and aspect.parent not in names:
            names.add(aspect.parent)
            children.setdefault("", []).append(Aspect((), aspect.parent))
        children.setdefault(aspect.parent, []).append(aspect)

    def below(name: str) -> Iterator[Aspect]:
        for child in children.get(name, []):
            yield child
            yield from below(child.name)

    ordered = list(below(""))
    if circle := sorted(names - {aspect.name for aspect in ordered}):
        raise InputError(f"The parents of '{circle[0]}' go round in a circle.")
    for aspect in (own for own in ordered if not own.keywords):
        if aspect.name not in children:
            raise InputError(f"Aspect '{aspect.name}' has no keyword.")
        if not aspect.is_keywords_only or aspect.strike:
            raise InputError(
                f"'{aspect.name}' is a parent, and counts what its children do. Teach or refine those instead."
            )
    return ordered


def families(aspects: Sequence[Aspect]) -> list[list[int]]:
    """For each aspect in tree order, itself and all below it."""
    places, members = {aspect.name: s for s, aspect in enumerate(aspects)}, [[s] for s in range(len(aspects))]
    for s in reversed(range(len(aspects))):
        if (parent := places.get(aspects[s].parent)) is not None:
            members[parent] = sorted(members[parent] + members[s])
    return members


def with_more(aspects: Sequence[Aspect], more: Sequence[Aspect]) -> list[Aspect]:
    """A parent that both have is one."""
    names = {aspect.name for aspect in aspects}
    return [*aspects, *(aspect for aspect in more if aspect.keywords or aspect.name not in names)]


def without_childless(aspects: Sequence[Aspect]) -> list[Aspect]:
    """After some were removed: a parent without keywords goes with its last child."""
    parents = {aspect.parent for aspect in aspects}
    kept = [aspect for aspect in aspects if aspect.keywords or aspect.name in parents]
    return kept if len(kept) == len(aspects) else without_childless(kept)
