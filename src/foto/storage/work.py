"""The user's own work in an analysis, and what of it a save would lose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from foto.analysis.result import FoundAspect, Result
from foto.aspects.definition import Aspect
from foto.findings.audit import means_the_same
from foto.text import counted, one_line
from foto.topics.tree import Layer
from foto.words.index import gist


@dataclass(frozen=True)
class Work:
    """The parts of a result that no command can make again: edits, coded texts, judgements and audits."""

    layers: Sequence[Layer]
    aspects: Sequence[FoundAspect]
    stamp: str | None = None
    """The save that it is, or that it was made from."""
    audits_follow: bool = False
    """Of work that is only planned: whether a sheet may yet check its counts."""

    @classmethod
    def of(cls, result: Result) -> "Work":
        return cls(result.layers, result.aspects, result.stamp)

    @classmethod
    def after_fit(cls, aspects: Sequence[Aspect]) -> "Work":
        return cls([], [FoundAspect(aspect, {}, {}) for aspect in aspects])

    @classmethod
    def after_focus(cls, result: Result, aspects: Sequence[Aspect]) -> "Work":
        """The papers' models are fitted anew, and keep no edit."""
        found = [
            next((replace(old, definition=now) for old in result.aspects if means_the_same(old.definition, now)), None)
            or FoundAspect(now, {}, {})
            for now in aspects
        ]
        return cls(result.layers if result.model == "focus" else [], found, result.stamp)

    @classmethod
    def after_place(cls, result: Result) -> "Work":
        return cls(result.layers, [replace(own, audit=None, judgements=()) for own in result.aspects], result.stamp)


def losses(old: Work, new: Work) -> list[str]:
    """In words. What was made from `old` may change it further: an undo, or a later audit, is what the user asked."""
    follows = new.stamp is not None and new.stamp == old.stamp
    lost = _edits(old.layers, new.layers, follows)
    for aspect in old.aspects:
        before, name = aspect.definition, f"'{one_line(aspect.name, 40)}'"
        heirs = [own for own in new.aspects if own.name == before.name or own.definition.keywords == before.keywords]
        kept = {gist(text) for own in heirs for text in (*own.definition.like, *own.definition.unlike)}
        if texts := {gist(text) for text in (*before.like, *before.unlike)} - kept:
            lost.append(f"{counted(len(texts), 'text')} that {name} was taught with")
        if rows := _judged(aspect).difference(*map(_judged, heirs)):
            lost.append(f"{counted(len(rows), 'judgement')} of {name}")
        if aspect.audit and not any(_keeps_audit(aspect, own, follows, new.audits_follow) for own in heirs):
            lost.append(f"the audit of {name}")
    return lost


def _judged(aspect: FoundAspect) -> set[int]:
    return {row for row, verdict in aspect.judgements if verdict is not None}


def _keeps_audit(old: FoundAspect, new: FoundAspect, follows: bool, pending: bool) -> bool:
    """An audit without its precision was not made in this analysis, but came with the command that saved it."""
    assert old.audit
    carried = "precision" not in old.audit
    if pending and (follows or carried) and means_the_same(old.definition, new.definition):
        return True
    return bool(new.audit) and (follows or carried or (new.audit or {})["count"] == old.audit["count"])


def _edits(old: Sequence[Layer], new: Sequence[Layer], follows: bool) -> list[str]:
    if follows and new and np.array_equal(old[0].positions, new[0].positions):
        return []
    names = {(topic.id, topic.name) for edit in new[1:] for topic in edit.topics}
    actions, ids = {edit.action for edit in new[1:]}, {number for number, _ in names}
    lost, replaced = [], set[int]()
    for edit in reversed(old[1:]):
        own = [topic for topic in edit.topics if topic.id not in replaced]
        replaced.update(edit.replaced)
        # A focus keeps an edited topic, but not the steps that led to it.
        same_step = not edit.action or edit.action in actions or "" in actions
        for topic in own:
            if not (topic.id in ids if follows else same_step and (topic.id, topic.name) in names):
                lost.append(f"the edited topic {topic.id}, '{one_line(topic.name, 40)}'")
    return lost[::-1]
