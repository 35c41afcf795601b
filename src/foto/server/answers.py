"""The viewer's answer in parts, so that a change works out and sends only what it has changed."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from foto.analysis.result import Result
from foto.findings.audit import check_so_far
from foto.views.viewer.packing import pack
from foto.views.viewer.payload import Payload
from foto.views.viewer.score import Score

NO_FIGURES: dict[str, Any] = {"findings": [], "trends": [], "impacts": None}


def _tag(*causes: object) -> str:
    return hashlib.sha256(ascii(causes).encode()).hexdigest()[:16]


class Answers:
    """A part's tag follows from what it depends on, so a page that holds the tag holds the part."""

    def __init__(self, result: Result, score: Score | None) -> None:
        self.payload, self._first = Payload(result, None, None, score), result
        self._spellings: dict[tuple[str, ...], list[str]] = {}
        self._first_spellings: dict[tuple[str, ...], list[str]] = {}
        self._figures: dict[str, dict[str, Any]] = {}
        self._findings: tuple[str, list[list[dict[str, Any]]]] = ("", [])
        self._figured: object = None

    @cached_property
    def corpus(self) -> bytes:
        return pack(self.payload.corpus(self._first), 1)

    def of(self, result: Result, map: str, fit: str, held: Collection[str]) -> dict[str, Any]:
        """`fit` stands for the model that gave the scores."""
        answer, topics = self.payload.outline(result), _topics_tag(result, map)
        parts: dict[str, Callable[[], dict[str, Any]]] = {
            map: partial(self.payload.places, result),
            topics: partial(self.payload.memberships, result),
        }
        (known, findings), figures = self._findings, self._figures
        for z, topic in enumerate(answer["topics"]):
            topic["findings"] = findings[z] if known == _tag(topics, _names(result)) else []
        for s, (aspect, tag) in enumerate(zip(answer["aspects"], _aspect_tags(result, fit), strict=True)):
            parts[tag] = partial(self.payload.columns, result, s)
            keywords = tuple(aspect["keywords"])
            if not (hits := self._spellings.get(keywords) or self._first_spellings.get(keywords)):
                hits = self._first_spellings[keywords] = self.payload.first_spellings(result, s)
            aspect |= {"uses": [tag], "hits": hits, **figures.get(_figures_tag(result, s, tag), NO_FIGURES)}
            found = result.aspects[s]
            aspect["judged"] = sum(verdict is not None for _, verdict in found.judgements)
            aspect["check"] = found.check and {"done": len(check_so_far(found)), "size": len(found.check["rows"])}
        return answer | {
            "uses": [map, topics],
            "parts": {tag: make() for tag, make in parts.items() if tag not in held},
        }

    def complete(self, result: Result, map: str, fit: str, proceed: Callable[[], None] = lambda: None) -> bool:
        """Works out the trends, impacts and spellings, and says whether any were missing. `proceed` may break off."""
        tags = [_figures_tag(result, s, tag) for s, tag in enumerate(_aspect_tags(result, fit))]
        topics, before = _tag(_topics_tag(result, map), _names(result)), (self._figured, self._findings[0])
        if tags != self._figured:
            for s, found in enumerate(result.aspects):
                if (keywords := tuple(found.keywords)) not in self._spellings:
                    proceed()
                    self._spellings[keywords] = self.payload.spellings(result, s)
            proceed()
            self._figures, self._figured = dict(zip(tags, self.payload.figures(result), strict=True)), tags
        if topics != self._findings[0]:
            proceed()
            self._findings = topics, self.payload.topic_findings(result)
        return before != (tags, topics)


def _names(result: Result) -> list[str]:
    return [topic.name for topic in result.topics]


def _topics_tag(result: Result, map: str) -> str:
    return _tag(map, [(edit.ids.tolist(), edit.positions.tolist(), list(edit.replaced)) for edit in result.layers[1:]])


def _aspect_tags(result: Result, fit: str) -> list[str]:
    own = [_tag(fit, replace(aspect, name="-", parent="", notes=())) for aspect in result.book]
    return [_tag([own[member] for member in family]) for family in result.families]


def _figures_tag(result: Result, s: int, columns: str) -> str:
    return _tag(columns, result.aspects[s].name, result.aspects[s].audit)
