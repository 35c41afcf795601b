"""Chooses the keywords by which a cluster of passages is found again."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from foto.aspects.keywords import holds_any
from foto.geometry import unit
from foto.labels import membership
from foto.proposals import tuning
from foto.relevance.tuning import KNOWN_TERMS
from foto.topics.groups import Groups
from foto.topics.phrases import Phrase


class Keywords(NamedTuple):
    words: list[str]
    explained: float
    """The F1 with which they find the cluster."""
    proper: bool
    """Whether they are mostly proper names."""


def keywords_of(
    groups: Groups,
    clusters: np.ndarray,
    centres: np.ndarray,
    terms: np.ndarray | None,
    names: Sequence[Sequence[Phrase]],
) -> list[Keywords]:
    """`terms` are the commonest terms' centred vectors. Each term serves only the cluster that it says most of."""
    holds = sparse.csc_array(groups.holds[:, :KNOWN_TERMS])
    members = membership(clusters, len(centres))
    joint, totals = (holds.T @ members).toarray(), holds.sum(axis=0)[:, None]
    merit = (joint / (totals + 2)) ** 1.5 * np.sqrt(joint) * (joint > 1)
    if terms is not None:
        near = (unit(terms) @ centres.T).clip(0)
        merit *= near**2 * (near >= tuning.NEAR_KEYWORD * (near * (merit > 0)).max(axis=0))
    usable, proper = groups.phrases.shares(groups.vocabulary.terms[:KNOWN_TERMS])
    merit *= usable[:, None] >= 0.5
    merit *= merit == merit.max(axis=1, keepdims=True)
    found = []
    for cluster, own in enumerate(merit.T):
        ranked = [term for term in np.argsort(-own, kind="stable")[: 3 * tuning.KEYWORDS].tolist() if own[term] > 0]
        is_proper = own[ranked] @ (proper[ranked] - 0.5) > 0
        words = [
            groups.vocabulary.labels[term]
            for term in _without_parts(ranked, groups, joint[:, cluster])
            if own[term] > tuning.KEYWORD_MERIT * own.max()
        ]
        # A phrase such as "top up" is no term, and may still be the best name.
        named = [p.text for p in names[cluster][:1] if p.keys and not p.joined and p.fit > tuning.NAME_AS_KEYWORD]
        # "Hotel's location" is no other aspect than "location".
        words = [re.sub(r"^\w+['’]s ", "", word) for word in (*named, *words)]
        found.append(Keywords(*_covering(words, groups, clusters == cluster), is_proper))
    return found


def _without_parts(ranked: list[int], groups: Groups, uses: np.ndarray) -> list[int]:
    """A word gives way to the phrase that it nearly always stands in: "customer" to "customer service"."""
    terms = groups.vocabulary.terms

    def whole(term: int) -> int:
        wider = (i for i in ranked if set(terms[i]) > set(terms[term]) and uses[i] >= tuning.BOUND * uses[term])
        return next(wider, term)

    return list(dict.fromkeys(map(whole, ranked)))


def _covering(words: Sequence[str], groups: Groups, inside: np.ndarray) -> tuple[list[str], float]:
    """Those that each find more of the cluster, with the F1 of them all."""
    chosen, hits = list[str](), np.zeros(len(inside), bool)
    for word in words:
        more = holds_any([word], groups.tokens) & ~hits
        if len(chosen) < tuning.KEYWORDS and (more & inside).sum() >= max(2, tuning.LEAST_GAIN * inside.sum()):
            chosen, hits = [*chosen, word], hits | more
    return chosen, 2 * (hits & inside).sum() / max(hits.sum() + inside.sum(), 1)
