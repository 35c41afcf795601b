"""Groups proposed aspects under a few parents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from foto.aspects.definition import OF_PARENT, Aspect
from foto.proposals import tuning
from foto.text import listed
from foto.topics.groups import Groups
from foto.topics.names import ranked_phrases, shared_out
from foto.topics.phrases import Phrase


class Proposed(NamedTuple):
    aspect: Aspect
    passages: np.ndarray
    centre: np.ndarray
    usual_parent: str = ""
    """By the catalogue."""


def under_parents(proposed: Sequence[Proposed], groups: Groups, present: Sequence[Aspect]) -> list[Aspect]:
    """From the largest down. An aspect that is like no other stands alone."""
    book, taken = list[Aspect](), [aspect.name for aspect in present]
    families = sorted(_families(sorted(proposed, key=_size, reverse=True)), key=lambda own: -_united(own).sum())
    for family in families:
        children = [own.aspect for own in family]
        if len(family) == 1 or not (names := _names(family, groups)):
            book += children
            continue
        others = [own.aspect.name for other in families if other is not family for own in other]
        name = shared_out(groups, [_united(family)], [names], [*taken, *others])[0].text
        children = [
            replace(own, parent=name, name=f"{name} in general" if own.name == name else own.name) for own in children
        ]
        book += [Aspect((), name, description=_described(children, groups)), *children]
        taken.append(name)
    return book


def _size(own: Proposed) -> int:
    return int(own.passages.sum())


def _united(family: Sequence[Proposed]) -> np.ndarray:
    return np.any([own.passages for own in family], axis=0)


def _families(proposed: Sequence[Proposed]) -> list[list[Proposed]]:
    """By average linkage. Where that makes too many, the members of the smallest stand alone."""
    if len(proposed) < 3:
        return [[own] for own in proposed]
    usual, centres = np.array([own.usual_parent for own in proposed]), np.array([own.centre for own in proposed])
    likeness = centres @ centres.T + tuning.SAME_PARENT * ((usual[:, None] == usual) & (usual != ""))
    labels = fcluster(linkage(squareform(2 - likeness, checks=False), "average"), 2 - tuning.RELATED, "distance")
    families = [[proposed[i] for i in np.flatnonzero(labels == label).tolist()] for label in np.unique(labels)]
    families = [part for family in families for part in _without_strangers(family)]
    families.sort(key=lambda own: (len(own) == 1, -_united(own).sum()))
    return families[: tuning.MOST_PARENTS] + [[own] for family in families[tuning.MOST_PARENTS :] for own in family]


def _without_strangers(family: list[Proposed]) -> list[list[Proposed]]:
    """Under a parent of the catalogue, an aspect that is not usual there, and is like no sibling, stands alone."""
    usual, votes = Counter(own.usual_parent for own in family).most_common(1)[0]

    def belongs(own: Proposed) -> bool:
        near = (other is not own and other.centre @ own.centre >= tuning.SIBLINGS for other in family)
        return not usual or 2 * votes <= len(family) or own.usual_parent == usual or any(near)

    return [list(filter(belongs, family)), *([own] for own in family if not belongs(own))]


def _names(family: Sequence[Proposed], groups: Groups) -> list[Phrase]:
    """The catalogue's, or two of its names joined, where most of the family stands under them.

    A family that no name fits is none.
    """
    (first, votes), *rest = Counter(own.usual_parent for own in family).most_common()
    usual = [first] * (bool(first) and votes > len(family) / 2)
    if first and rest and (second := rest[0][0]) and rest[0][1] >= len(family) / 3 and " " not in first + second:
        usual.insert(0, f"{first} and {second.lower()}")
    if not usual and len(family) < 3:
        return []
    theirs = {own.aspect.name.casefold() for own in family}
    own = ranked_phrases(groups, [_united(family)], joined=1)[0]
    own = [phrase for phrase in own if phrase.fit >= tuning.PARENT_FIT and phrase.text.casefold() not in theirs]
    return [*(Phrase(name, frozenset(), 1, merit=np.inf) for name in usual), *own]


def _described(children: Sequence[Aspect], groups: Groups) -> str:
    names = [child.name for child in children]
    return f"{OF_PARENT}{listed(names)}." if groups.phrases.language == "en" else ", ".join(names)
