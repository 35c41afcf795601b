"""Makes a code book of a corpus's passages: clusters become aspects, and those that differ enough are kept."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from foto import limits
from foto.aspects.definition import Aspect
from foto.geometry import unit
from foto.labels import group_means
from foto.proposals import tuning
from foto.proposals.clusters import recurring_clusters
from foto.proposals.keywords import Keywords, keywords_of
from foto.proposals.parents import Proposed, under_parents
from foto.relevance.protocol import Embed
from foto.text import listed
from foto.topics.groups import Groups
from foto.topics.names import ranked_phrases, shared_out
from foto.topics.phrases import Phrase


@dataclass(frozen=True)
class Material:
    groups: Groups
    """With each passage as a text."""
    vectors: np.ndarray
    term_vectors: np.ndarray | None
    order: np.ndarray
    """The passages, in an order that does not depend on the rows'."""
    claims: Callable[[Aspect], np.ndarray]
    """Learns an aspect, and tells which passages make their texts match it."""

    @cached_property
    def centred(self) -> np.ndarray:
        return unit(self.vectors - self.vectors.mean(axis=0))


class Cluster(NamedTuple):
    members: np.ndarray
    centre: np.ndarray
    keywords: Keywords
    phrases: list[Phrase]

    @property
    def clearness(self) -> float:
        """A subject has words that find it, and a name that fits it."""
        if not (self.phrases and self.keywords.words):
            return 0
        return (self.keywords.explained + self.phrases[0].fit) / 2 * max(self.phrases[0].merit, 0)

    @property
    def is_of_names(self) -> bool:
        return self.keywords.proper and not any(phrase.parent for phrase in self.phrases[:2])


def code_book(material: Material, present: Sequence[Aspect]) -> list[Aspect]:
    """What the present aspects miss, in tree order."""
    groups, covered = material.groups, np.zeros(len(material.vectors), bool)
    for aspect in (own for own in present if own.keywords):
        covered |= material.claims(aspect)
    if (most := min(tuning.MOST_ASPECTS, limits.ASPECTS - tuning.MOST_PARENTS - len(present))) < 1:
        return []
    kept, tried = list[Proposed](), list[Cluster]()
    # What the first round leaves over is clustered again, since a subject may have been spread among others.
    for _ in range(tuning.ROUNDS):
        free = (np.diff(groups.holds.indptr) > 0) & ~np.any([covered, *(own.passages for own in kept)], axis=0)
        found = list(_clusters(material, material.order[free[material.order]][: tuning.MOST_PASSAGES]))
        for cluster in _worth_trying(found, tried := tried or found):
            if proposed := _learned(material, cluster):
                kept = _with(proposed, kept, covered, material)
            if len(kept) >= most:
                return under_parents(_named(kept, material, present), groups, present)
    return under_parents(_named(kept, material, present), groups, present)


def _learned(material: Material, cluster: Cluster) -> Proposed | None:
    """With as many of its keywords as keep its matches on the subject."""
    words = cluster.keywords.words
    nearness = (material.centred @ cluster.centre).astype(np.float32)
    for count in dict.fromkeys([len(words), min(len(words), 2), 1]):
        # Praise and complaint of one subject are one aspect, even if its words are "rude" and "unfriendly".
        aspect = Aspect(words[:count], description=_described(material.groups, cluster, words[:count]), side="both")
        claimed = (proposed := _proposed(aspect, material)).passages
        if claimed.any() and nearness[claimed].mean() >= tuning.FAITHFUL * nearness[cluster.members].mean():
            return proposed
    return None


def _named(kept: Sequence[Proposed], material: Material, present: Sequence[Aspect]) -> list[Proposed]:
    """After what each really counts, which may be more than its cluster. One that no name fits is dropped."""
    groups = material.groups
    found = ranked_phrases(groups, [own.passages for own in kept], tuning.CATALOGUE, tuning.JOINED)
    if groups.meaning and any(found):
        found = _true_to(kept, found, material, groups.meaning[1])
    kept, ranked, named = list(compress(kept, found)), list(filter(None, found)), []
    names = shared_out(groups, [own.passages for own in kept], ranked, [aspect.name for aspect in present])
    for own, name, phrases in zip(kept, names, ranked, strict=True):
        near = (phrase for phrase in (name, *phrases) if phrase.merit > name.merit - tuning.NEARLY_AS_GOOD)
        usual = next((phrase.parent for phrase in near if phrase.parent), "")
        named.append(own._replace(aspect=replace(own.aspect, name=name.text), usual_parent=usual))
    return named


def _true_to(
    kept: Sequence[Proposed], ranked: Sequence[Sequence[Phrase]], material: Material, embed: Embed
) -> list[list[Phrase]]:
    """Of each aspect's names, those that would lead a reader to its passages. They should agree with its keywords."""
    mean = material.vectors.mean(axis=0)
    texts = sorted({*(p.text for own in ranked for p in own), *(word for own in kept for word in own.aspect.keywords)})
    vectors = dict(zip(texts, unit(embed(texts) - mean), strict=True))
    rated = []
    for own, phrases in zip(kept, ranked, strict=True):
        words = unit(np.mean([vectors[word] for word in own.aspect.keywords], axis=0))
        passages = material.centred[own.passages].mean(axis=0)
        rated.append([(p, float(vectors[p.text] @ passages), float(vectors[p.text] @ words)) for p in phrases])
    least = tuning.LEAST_TELLING * np.median([own[0][1] for own in rated if own])
    return [
        sorted(
            (
                p._replace(merit=p.merit + tuning.AS_KEYWORDS * agreeing)
                for p, telling, agreeing in own
                if telling >= least
            ),
            key=lambda phrase: -phrase.merit,
        )
        for own in rated
    ]


def _clusters(material: Material, free: np.ndarray) -> Iterator[Cluster]:
    """Like clusters that would get one name are one."""
    groups, mean = material.groups, material.vectors.mean(axis=0)
    labels, vectors = np.full(len(material.vectors), -1), material.centred[free]
    labels[free] = recurring_clusters(vectors)
    while labels.max() >= 0:
        members = [labels == cluster for cluster in range(labels.max() + 1)]
        centres, ranked = (
            unit(group_means(vectors, labels[free])),
            ranked_phrases(groups, members, tuning.CATALOGUE, tuning.JOINED),
        )
        names = np.array([own[0].text.casefold() if own else str(i) for i, own in enumerate(ranked)])
        count, merged = connected_components((names[:, None] == names) & (centres @ centres.T > tuning.ALIKE))
        if count == len(members):
            terms = None if material.term_vectors is None else material.term_vectors - mean
            yield from map(Cluster, members, centres, keywords_of(groups, labels, centres, terms, ranked), ranked)
            return
        labels = np.r_[merged, -1][labels]


def _worth_trying(clusters: list[Cluster], usual: list[Cluster]) -> list[Cluster]:
    """The best first. Clusters of places and companies are subjects only in a corpus that is mostly about such."""
    least = tuning.LEAST_CLEAR * np.quantile([0, *(own.clearness for own in usual)], 0.75)
    of_names = [own.is_of_names for own in usual if own.clearness > least]
    names_count = sum(of_names) >= tuning.OF_NAMES * len(of_names)
    clear = [own for own in clusters if own.clearness > least and (names_count or not own.is_of_names)]
    return sorted(clear, key=lambda own: -own.clearness * own.members.sum() ** tuning.SIZE)


def _with(proposed: Proposed, kept: list[Proposed], covered: np.ndarray, material: Material) -> list[Proposed]:
    """An aspect that no reader would tell from an earlier one only lends that its best keywords."""
    size = (claimed := proposed.passages).sum()
    if size < max(tuning.FEWEST_MATCHES, tuning.LEAST_SHARE * len(claimed)):
        return kept
    if (claimed & covered).sum() >= tuning.ALREADY_COVERED * size:
        return kept
    if not (twins := [i for i, own in enumerate(kept) if _are_one(own, proposed)]):
        return [*kept, proposed]
    twin, others = kept[first := twins[0]], [own for i, own in enumerate(kept) if i != twins[0]]
    words = [*twin.aspect.keywords, *proposed.aspect.keywords[: tuning.LENT_KEYWORDS]]
    if len(words) > tuning.KEYWORDS + tuning.LENT_KEYWORDS:
        return kept
    both = _proposed(replace(twin.aspect, keywords=words), material)
    return kept if any(_are_one(own, both) for own in others) else [*others[:first], both, *others[first:]]


def _are_one(one: Proposed, other: Proposed) -> bool:
    shared, total = (one.passages & other.passages).sum(), one.passages.sum() + other.passages.sum()
    return bool(2 * shared >= tuning.REPEAT * total or one.centre @ other.centre >= tuning.TWINS)


def _proposed(aspect: Aspect, material: Material) -> Proposed:
    return Proposed(aspect, claimed := material.claims(aspect), unit(material.centred[claimed].sum(axis=0)))


def _described(groups: Groups, cluster: Cluster, words: Sequence[str]) -> str:
    """In the texts' own phrases. The learner reads it too, so it says nothing but what belongs."""
    written = groups.phrases.written(cluster.members, words)
    phrases = list({text.casefold(): text for text in [*words[:1], *written[:3], *words[1:]]}.values())[:5]
    if groups.phrases.language != "en":
        return ", ".join([*phrases, "…"])
    return f"Mentions of {listed([*(f'“{text}”' for text in phrases), 'the like'])}."
