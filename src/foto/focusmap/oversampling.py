"""Searches all rows for the texts that a rare aspect needs beyond the sample, to be learned and to get a topic.

It takes keyword hits and examples, and then the texts nearest to those and to its keywords. Each stratum is drawn in
every shard, and once more among what the shards sent, by the same rule; what one aspect takes never depends on another.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foto.aspects.definition import Aspect
from foto.aspects.keywords import holds_any
from foto.focusmap import tuning
from foto.focusmap.reference import Batch, Reference
from foto.focusmap.sample import Sample
from foto.focusmap.sampling import Shards, Subset, priorities
from foto.focusmap.shards import Shard
from foto.geometry import unit
from foto.vectors.lookup import rounded


@dataclass(frozen=True)
class KeywordStratum:
    """The texts that hold one of some words, as far as their priority is below a limit."""

    words: Sequence[str]
    limit: float
    most: int

    def draw(self, batch: Batch, priority: np.ndarray) -> np.ndarray:
        return _first(priority, holds_any(self.words, batch.index) & (priority < self.limit), self.most)

    def inclusion_probability(self, batch: Batch) -> np.ndarray:
        return holds_any(self.words, batch.index) * min(self.limit, 1)


@dataclass(frozen=True)
class ExampleStratum:
    texts: Sequence[str]

    def draw(self, batch: Batch, priority: np.ndarray) -> np.ndarray:
        return batch.index.among(self.texts) & np.isfinite(priority)

    def inclusion_probability(self, batch: Batch) -> np.ndarray:
        return batch.index.among(self.texts).astype(float)


@dataclass(frozen=True)
class NeighbourhoodStratum:
    """The texts near a direction. The one of rank r is taken with the probability `count` / r."""

    direction: np.ndarray
    count: int
    limit: float
    rate: float
    """The sample's share of the corpus."""
    highest: np.ndarray
    """The sample's highest products with the direction, rising, from which a text's rank is estimated."""

    def draw(self, batch: Batch, priority: np.ndarray) -> np.ndarray:
        drawn, within = np.zeros(len(priority), bool), np.flatnonzero(priority < self.limit)
        products = batch.encoded.products(self.direction, within)
        above = len(self.highest) - np.searchsorted(self.highest, products)
        allowed, turns = above < len(self.highest), priority[within] * (above + 0.5) / self.rate
        nearest = _first(-products, allowed & (above <= self.count * self.rate + 3), self.count)
        drawn[within] = nearest | _first(turns, allowed & (turns < self.count), 4 * self.count)
        return drawn

    def inclusion_probability(self, batch: Batch) -> np.ndarray:
        above = len(self.highest) - np.searchsorted(self.highest, batch.encoded.products(self.direction))
        return (above < len(self.highest)) * np.minimum(self.count * self.rate / (above + 0.5), min(self.limit, 1))


Stratum = KeywordStratum | ExampleStratum | NeighbourhoodStratum


@dataclass(frozen=True)
class Oversample:
    extra: Subset
    strata: Sequence[Stratum]
    rate: float

    def weights(self, batch: Batch) -> np.ndarray:
        """Horvitz and Thompson's: the inverse of each text's probability to be in the sample or among the extra."""
        return 1 / np.max([stratum.inclusion_probability(batch) for stratum in self.strata], axis=0).clip(self.rate)


@dataclass(frozen=True)
class Oversampler:
    shards: Shards
    sample: Sample
    seed: int

    @cached_property
    def _rate(self) -> float:
        """A sample's priorities are spread evenly up to its share of the corpus."""
        return min(2 * float(np.median(priorities(self.sample.distinct.encoded.ids, self.seed))), 1.0)

    def draw(self, aspects: Sequence[Aspect], phrases: Sequence[Mapping[str, np.ndarray]]) -> list[Oversample | None]:
        """`phrases` has the vectors of each aspect's keywords and description."""
        if self.sample.complete:
            return [None] * len(aspects)
        for_hits = [self._for_hits(aspect) for aspect in aspects]
        hits = self._gather(for_hits, "Searching for the keywords")
        around = [self._around(*asked) for asked in zip(aspects, phrases, hits, strict=True)]
        near = self._gather(around, "Searching for their meaning")
        found = [[part for part in parts if part] for parts in zip(hits, near, strict=True)]
        return [
            Oversample(Subset.joined(parts), [*first, *second], self._rate) if parts else None
            for parts, first, second in zip(found, for_hits, around, strict=True)
        ]

    def _limit(self, words: Sequence[str], wanted: int) -> float:
        """The priority below which about so many texts hold the words."""
        sampled = int(holds_any(words, self.sample.tokens).sum())
        return self._rate * wanted / sampled if sampled else np.inf

    def _for_hits(self, aspect: Aspect) -> list[Stratum]:
        wanted = [(aspect.keywords, tuning.HITS), *(([word], tuning.KEYWORD_HITS) for word in aspect.keywords)]
        holders = (KeywordStratum(words, self._limit(words, count), 2 * count) for words, count in wanted)
        examples = [ExampleStratum(texts)] if (texts := [*aspect.like, *aspect.unlike]) else []
        return [*(stratum for stratum in holders if stratum.limit > self._rate), *examples]

    def _around(self, aspect: Aspect, phrases: Mapping[str, np.ndarray], hits: Subset | None) -> list[Stratum]:
        if (limit := self._limit(aspect.keywords, tuning.HITS)) <= self._rate:
            return []
        batches = [self.sample.batch, *([link_subset(hits, self.sample.reference)] if hits else [])]
        counts = {word: sum(holds_any([word], batch.index).sum() for batch in batches) for word in aspect.keywords}
        # The encoder's idea of a phrase fills in only where few texts hold it.
        scarce = [word for word in phrases if counts.get(word, 0) < tuning.SCARCE_HITS]
        probes = [(phrases[word], tuning.AROUND_PHRASE) for word in scarce[: tuning.MOST_PHRASES]]
        seeds = (b.encoded.meaning[holds_any(aspect.keywords, b.index) | b.index.among(aspect.like)] for b in batches)
        if len(known := np.vstack(list(seeds))):
            probes.append((known.mean(axis=0) - self.sample.reference.affinities.features.centre, tuning.AROUND_HITS))
        elif probes:
            probes.append((np.mean([vector for vector, _ in probes], axis=0), tuning.AROUND_HITS))
        directions, sampled = [(rounded(unit(vector)), n) for vector, n in probes], self.sample.batch.encoded
        return [
            NeighbourhoodStratum(own, n, limit, self._rate, np.sort(sampled.products(own))[-n:])
            for own, n in directions
        ]

    def _gather(self, strata: Sequence[Sequence[Stratum]], stage: str) -> list[Subset | None]:
        if not any(strata):
            return [None] * len(strata)
        reference = self.sample.reference
        sent = self.shards.gather(_search, (reference, [one for own in strata for one in own], self.seed), stage)
        batch = link_subset(sent, reference)
        return [sent.only(_drawn(batch, own, self.seed)) or None for own in strata]


def link_subset(subset: Subset, reference: Reference) -> Batch:
    return reference.link(subset.texts, subset.encoded, subset.neighbours)


def _search(shard: Shard, shared: tuple[Reference, Sequence[Stratum], int]) -> Subset:
    reference, strata, seed = shared
    batch = shard.batch(reference)
    return Subset.of(shard, _drawn(batch, strata, seed), batch.neighbours)


def _drawn(batch: Batch, strata: Sequence[Stratum], seed: int) -> np.ndarray:
    priority = np.where(batch.fitted < 0, priorities(batch.encoded.ids, seed), np.inf)
    return np.any([np.zeros(len(priority), bool), *(stratum.draw(batch, priority) for stratum in strata)], axis=0)


def _first(order: np.ndarray, allowed: np.ndarray, most: int) -> np.ndarray:
    """Of the allowed texts, those lowest in `order`. Ties all count, so that the texts' own order does not matter."""
    values = order[allowed]
    return allowed if len(values) <= most else allowed & (order <= np.partition(values, most - 1)[most - 1])
