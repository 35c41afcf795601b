"""Searches all rows for the texts that a rare aspect needs beyond the sample, to be learned and to get a topic.

It takes keyword hits and examples, and then the texts nearest to those and to its keywords. Each stratum is drawn in
every shard, and once more among what the shards sent, by the same rule; what one aspect takes never depends on another.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from foto.aspects.definition import Aspect
from foto.aspects.keywords import holds_any
from foto.focusmap import tuning
from foto.focusmap.reference import Batch, Reference
from foto.focusmap.sample import Sample
from foto.focusmap.sampling import Shards, Subset, priorities
from foto.focusmap.shards import Shard
from foto.geometry import along, unit
from foto.vectors.lookup import LONGEST, products_above, rounded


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
    """The texts near some directions. The one of rank r along one is taken with the probability `count` / r."""

    directions: np.ndarray
    highest: Sequence[np.ndarray]
    """For each, the sample's `count` highest products with it, rising. A text's rank is estimated from them."""
    counts: Sequence[int]
    limit: float
    rate: float
    """The sample's share of the corpus."""

    def draw(self, batch: Batch, priority: np.ndarray) -> np.ndarray:
        within = np.flatnonzero(priority < self.limit) if self.limit < 1 else slice(None)
        drawn, priority = np.zeros(len(priority), bool), priority[within]
        for count, products, above, ranked in self._ranks(batch.encoded.vectors[within]):
            allowed, turns = ranked & np.isfinite(priority), priority * (above + 0.5) / self.rate
            nearest = _first(-products, allowed & (above <= count * self.rate + 3), count)
            drawn[within] |= nearest | _first(turns, allowed & (turns < count), 4 * count)
        return drawn

    def inclusion_probability(self, batch: Batch) -> np.ndarray:
        ranks, most = self._ranks(batch.encoded.vectors), min(self.limit, 1)
        return np.max(
            [ranked * (count * self.rate / (above + 0.5)).clip(max=most) for count, _, above, ranked in ranks], 0
        )

    def _ranks(self, vectors: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
        """By direction: its count, the products, how many sampled texts are above each, and whether that is known."""
        floors = np.array([highest[0] for highest in self.highest])
        found = products_above(vectors, self.directions, floors)
        for count, highest, products in zip(self.counts, self.highest, found, strict=True):
            above = len(highest) - np.searchsorted(highest, products)
            yield count, products, above, above < len(highest)


Stratum = KeywordStratum | ExampleStratum | NeighbourhoodStratum


class Found(NamedTuple):
    """The same texts in the same order: where they stand in the corpus, and their links to the sample."""

    subset: Subset
    batch: Batch

    @classmethod
    def joined(cls, parts: Sequence["Found | None"]) -> "Found | None":
        if len(found := [part for part in parts if part]) <= 1:
            return next(iter(found), None)
        subset, batch = Subset.joined([own.subset for own in found]), Batch.joined([own.batch for own in found])
        ids, firsts = np.unique(batch.encoded.ids, return_index=True)
        return cls(subset, batch[firsts[ids.searchsorted(subset.encoded.ids)]])

    def only(self, chosen: np.ndarray) -> "Found | None":
        return Found(self.subset.only(chosen), self.batch[np.flatnonzero(chosen)]) if chosen.any() else None


@dataclass(frozen=True)
class Oversample:
    extra: Subset
    batch: Batch
    strata: Sequence[Stratum]
    rate: float
    shards: Shards

    @cached_property
    def texts(self) -> list[str]:
        """Reading them opens every shard's table, and most aspects are learned without."""
        return self.shards.wording(self.extra)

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
        return [
            Oversample(*found, [*first, *second], self._rate, self.shards) if found else None
            for found, first, second in zip(
                map(Found.joined, zip(hits, near, strict=True)), for_hits, around, strict=True
            )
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

    def _around(self, aspect: Aspect, phrases: Mapping[str, np.ndarray], hits: Found | None) -> list[Stratum]:
        if (limit := self._limit(aspect.keywords, tuning.HITS)) <= self._rate:
            return []
        batches = [self.sample.batch, *([hits.batch] if hits else [])]
        holders = {word: sum(holds_any([word], batch.index).sum() for batch in batches) for word in aspect.keywords}
        # The encoder's idea of a phrase fills in only where few texts hold it.
        scarce = [word for word in phrases if holders.get(word, 0) < tuning.SCARCE_HITS]
        probes = [(phrases[word], tuning.AROUND_PHRASE) for word in scarce[: tuning.MOST_PHRASES]]
        seeds = (b.encoded.meaning[holds_any(aspect.keywords, b.index) | b.index.among(aspect.like)] for b in batches)
        if len(known := np.vstack(list(seeds))):
            probes.append((known.mean(axis=0) - self.sample.reference.affinities.features.centre, tuning.AROUND_HITS))
        elif probes:
            probes.append((np.mean([vector for vector, _ in probes], axis=0), tuning.AROUND_HITS))
        if not probes:
            return []
        directions, counts = rounded(unit(np.array([vector for vector, _ in probes]))), [n for _, n in probes]
        sampled = np.rint(LONGEST * along(self.sample.batch.encoded.meaning, directions))
        highest = [np.sort(products)[-n:] for products, n in zip(sampled, counts, strict=True)]
        return [NeighbourhoodStratum(directions, highest, counts, limit, self._rate)]

    def _gather(self, strata: Sequence[Sequence[Stratum]], stage: str) -> list[Found | None]:
        if not any(strata):
            return [None] * len(strata)
        shared = self.sample.reference, [one for own in strata for one in own], self.seed
        sent = Found.joined(self.shards.map(_search, shared, stage))
        return [sent and sent.only(_drawn(sent.batch, own, self.seed)) for own in strata]


def _search(shard: Shard, shared: tuple[Reference, Sequence[Stratum], int]) -> Found | None:
    reference, strata, seed = shared
    distinct, batch = shard.opened(reference)
    if not (chosen := _drawn(batch, strata, seed)).any():
        return None
    return Found(Subset.of(distinct, shard.start, chosen, batch.neighbours), batch[np.flatnonzero(chosen)])


def _drawn(batch: Batch, strata: Sequence[Stratum], seed: int) -> np.ndarray:
    priority = np.where(batch.fitted < 0, priorities(batch.encoded.ids, seed), np.inf)
    return np.any([np.zeros(len(priority), bool), *(stratum.draw(batch, priority) for stratum in strata)], axis=0)


def _first(order: np.ndarray, allowed: np.ndarray, most: int) -> np.ndarray:
    """Of the allowed texts, those lowest in `order`. Ties all count, so that the texts' own order does not matter."""
    values = order[allowed]
    return allowed if len(values) <= most else allowed & (order <= np.partition(values, most - 1)[most - 1])
