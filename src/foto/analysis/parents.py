"""A parent counts a text once if any of its children does. The models know only the aspects that have keywords."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foto.analysis.result import BY_ASPECT, FoundAspect, Result
from foto.aspects.definition import Aspect
from foto.aspects.hierarchy import families
from foto.sentiment.model import MIXED, NEGATIVE, NEUTRAL, POSITIVE


def with_keywords(aspects: Sequence[Aspect]) -> list[Aspect]:
    return [aspect for aspect in aspects if aspect.keywords]


def without_parents(result: Result) -> Result:
    """As its model made it."""
    own = [s for s, found in enumerate(result.aspects) if found.definition.keywords]
    if len(own) == len(result.aspects):
        return result
    return replace(result, aspects=[result.aspects[s] for s in own], **_columns(result, own))


def with_parents(result: Result, book: Sequence[Aspect]) -> Result:
    """`book` is in tree order, and the result has those of its aspects that have keywords."""
    if not any(aspect.parent for aspect in book):
        return result
    places = {found.name: s for s, found in enumerate(result.aspects)}
    arrays, found = _columns(result, [places.get(aspect.name, 0) for aspect in book]), []
    for s, (aspect, family) in enumerate(zip(book, families(book), strict=True)):
        members = [places[book[member].name] for member in family if book[member].keywords]
        own = result.aspects[members[0]] if aspect.keywords else FoundAspect(aspect, {}, {})
        if len(family) > 1:
            below, sizes = [result.aspects[member] for member in members], result.matches[:, members].sum(axis=0)
            for name, column in _united(result, members).items():
                arrays[name][:, s] = column
            arrays["aspect_positions"][s] = _centre(result.aspect_positions[members], sizes)
            own = replace(
                own,
                inherited=[word for each in below if each.name != aspect.name for word in each.definition.keywords],
                side=below[0].side if len({each.side for each in below}) == 1 else None,
                unsure=bool(2 * (sizes @ [each.unsure for each in below]) > sizes.sum()),
            )
        found.append(own)
    return replace(result, aspects=found, **arrays)


def _columns(result: Result, aspects: list[int]) -> dict:
    arrays = {name: array[:, aspects] for name, array in result.row_arrays.items() if name in BY_ASPECT}
    return arrays | {"aspect_positions": result.aspect_positions[aspects]}


def _united(result: Result, members: list[int]) -> dict[str, np.ndarray]:
    """Each row's evidence is that of its best child: one that matches, with the parent's tone, by a keyword."""
    matches, relevance, hits = (own[:, members] for own in (result.matches, result.relevance, result.keyword_hits))
    united = {"matches": matches.any(axis=1), "relevance": relevance.max(axis=1)}
    merit = 4 * matches + (hits >= 0) + relevance / (1 + relevance)
    if result.sentiments is not None:
        tones = result.sentiments[:, members]
        negative, positive = ((matches & np.isin(tones, (side, MIXED))).any(axis=1) for side in (NEGATIVE, POSITIVE))
        choices = [~result.placed, negative & positive, negative, positive]
        united["sentiments"] = np.select(choices, [-1, MIXED, NEGATIVE, POSITIVE], NEUTRAL)
        merit += 2 * (tones == united["sentiments"][:, None])
    rows, best = np.arange(len(matches)), merit.argmax(axis=1)
    firsts = np.cumsum([0, *(len(result.aspects[s].definition.keywords) for s in members)])
    united["keyword_hits"] = np.where(hits[rows, best] < 0, -1, firsts[best] + hits[rows, best])
    chosen = {name: array for name, array in result.row_arrays.items() if name in ("close_rows", "quotes")}
    return united | {name: array[rows, np.array(members)[best]] for name, array in chosen.items()}


def _centre(positions: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    placed = np.isfinite(positions).all(axis=1)
    return np.average(positions[placed], axis=0, weights=sizes[placed] + 1e-6) if placed.any() else positions[0]
