"""Searches all rows for the texts that an aspect needs beyond the sample.

A rare aspect has too few texts in the sample to be learned, or to get a topic. So it takes keyword hits and examples
from all rows, and then the texts nearest to those and to its keywords. Each choice is made in every shard, and once
more among what the shards sent, with the same rule; what one aspect takes never depends on another.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from foto.analysis.shards import Shard
from foto.aspects.definition import Aspect
from foto.aspects.evidence import SEEDS, among
from foto.aspects.keywords import holds_any
from foto.fitting.focus.batch import Batch, Fitted
from foto.fitting.focus.ground import Ground
from foto.fitting.focus.large.sample import Excerpt, luck_of
from foto.fitting.focus.large.stages import open_batch
from foto.fitting.focus.meaning import short_keys
from foto.geometry import unit
from foto.progress import Progress
from foto.vectors.lookup import LONGEST, rounded
from foto.workers.local import Workers

HITS, KEYWORD_HITS = 200, 20
"""Enough to learn an aspect from, and to show what one of its keywords means."""
AROUND_HITS, AROUND_PHRASE, MOST_PHRASES = 500, 100, 8
"""So many nearest texts are all taken. Beyond them ever fewer are, so that the aspect meets no sudden edge."""


@dataclass(frozen=True)
class Holders:
    """The texts that hold one of some words, as far as their luck is below a limit."""

    words: Sequence[str]
    limit: float
    most: int

    def among(self, batch: Batch, luck: np.ndarray) -> np.ndarray:
        return _first(luck, holds_any(self.words, batch.index) & (luck < self.limit), self.most)

    def chance(self, ground: Ground) -> np.ndarray:
        return holds_any(self.words, ground.tokens) * min(self.limit, 1)


@dataclass(frozen=True)
class Examples:
    texts: Sequence[str]

    def among(self, batch: Batch, luck: np.ndarray) -> np.ndarray:
        return batch.index.among(self.texts) & np.isfinite(luck)

    def chance(self, ground: Ground) -> np.ndarray:
        return among(ground.texts, self.texts).astype(float)


@dataclass(frozen=True)
class Surroundings:
    """The texts near a direction. The one of rank r is taken with the chance `count` / r."""

    direction: np.ndarray
    count: int
    limit: float
    share: float
    """That of the sample in the corpus."""
    ladder: np.ndarray
    """The sample's highest products with the direction, rising, from which a text's rank is estimated."""

    def among(self, batch: Batch, luck: np.ndarray) -> np.ndarray:
        products = batch.distinct.rounded @ self.direction
        above = len(self.ladder) - np.searchsorted(self.ladder, products)
        allowed, turns = (luck < self.limit) & (above < len(self.ladder)), luck * (above + 0.5) / self.share
        nearest = _first(-products, allowed & (above <= self.count * self.share + 3), self.count)
        return nearest | _first(turns, allowed & (turns < self.count), 4 * self.count)

    def chance(self, ground: Ground) -> np.ndarray:
        above = len(self.ladder) - np.searchsorted(self.ladder, ground.distinct.meaning @ self.direction * LONGEST)
        return (above < len(self.ladder)) * np.minimum(self.count * self.share / (above + 0.5), min(self.limit, 1))


Wish = Holders | Examples | Surroundings


@dataclass(frozen=True)
class Found:
    extra: Excerpt
    wishes: Sequence[Wish]
    share: float

    def stands_for(self, joined: Ground) -> np.ndarray:
        """For each text of the sample and the extra ones, the inverse of its chance to be among them."""
        return 1 / np.max([wish.chance(joined) for wish in self.wishes], axis=0).clip(self.share)


@dataclass(frozen=True)
class Searcher:
    shards: Sequence[Shard]
    ground: Ground
    fitted: Fitted
    seed: int
    workers: Workers
    progress: Progress

    def extras(self, aspects: Sequence[Aspect], phrases: Sequence[Mapping[str, np.ndarray]]) -> list[Found | None]:
        """`phrases` has the vectors of each aspect's keywords and examples."""
        # A sample's luck is spread evenly up to its share of the corpus.
        share = min(2 * float(np.median(luck_of(short_keys(self.ground.distinct.keys), self.seed))), 1.0)
        for_hits = [self._for_hits(aspect, share) for aspect in aspects]
        hits = self._gather(for_hits, "Searching for the keywords")
        around = [self._around(*asked, share) for asked in zip(aspects, phrases, hits, strict=True)]
        near = self._gather(around, "Searching for their meaning")
        found = [[part for part in parts if part] for parts in zip(hits, near, strict=True)]
        return [
            Found(Excerpt.joined(parts), [*first, *second], share) if parts else None
            for parts, first, second in zip(found, for_hits, around, strict=True)
        ]

    def _limit(self, words: Sequence[str], wanted: int, share: float) -> float:
        """The luck below which about so many texts hold the words."""
        sampled = int(holds_any(words, self.ground.tokens).sum())
        return share * wanted / sampled if sampled else np.inf

    def _for_hits(self, aspect: Aspect, share: float) -> list[Wish]:
        wanted = [(aspect.keywords, HITS), *(([keyword], KEYWORD_HITS) for keyword in aspect.keywords)]
        holders = (Holders(words, self._limit(words, count, share), 2 * count) for words, count in wanted)
        examples = [Examples(texts)] if (texts := [*aspect.like, *aspect.unlike]) else []
        return [*(wish for wish in holders if wish.limit > share), *examples]

    def _around(
        self, aspect: Aspect, phrases: Mapping[str, np.ndarray], hits: Excerpt | None, share: float
    ) -> list[Wish]:
        ground, limit = self.ground, self._limit(aspect.keywords, HITS, share)
        if limit <= share:
            return []
        vectors = [ground.distinct.meaning[holds_any(aspect.keywords, ground.tokens)]]
        counts = {word: int(holds_any([word], ground.tokens).sum()) for word in aspect.keywords}
        if hits:
            batch = self.batch(hits)
            vectors.append(batch.distinct.meaning[batch.verdicts(aspect).accepted])
            counts = {word: count + int(holds_any([word], batch.index).sum()) for word, count in counts.items()}
        # The encoder's idea of a phrase fills in only where few texts hold it.
        scarce = [word for word in (*aspect.keywords, *aspect.like) if word in phrases and counts.get(word, 0) < SEEDS]
        probes = [(phrases[word], AROUND_PHRASE) for word in scarce[:MOST_PHRASES]]
        if len(known := np.vstack(vectors)):
            probes.append((known.mean(axis=0) - ground.features.centre, AROUND_HITS))
        elif probes:
            probes.append((np.mean([vector for vector, _ in probes], axis=0), AROUND_HITS))
        wishes: list[Wish] = []
        for vector, count in probes:
            direction = rounded(unit(vector))
            wishes.append(
                Surroundings(direction, count, limit, share, np.sort(ground.distinct.rounded @ direction)[-count:])
            )
        return wishes

    def batch(self, excerpt: Excerpt) -> Batch:
        return self.fitted.link(excerpt.texts, excerpt.distinct(), excerpt.neighbours)

    def _gather(self, wishes: Sequence[Sequence[Wish]], stage: str) -> list[Excerpt | None]:
        if not any(wishes):
            return [None] * len(wishes)
        shared = self.fitted, [wish for own in wishes for wish in own], self.seed
        sent = Excerpt.joined(self.workers.map(_search, self.shards, shared, stage, self.progress))
        batch = self.batch(sent)
        return [sent.only(_granted(batch, own, self.seed)) or None for own in wishes]


def _search(shard: Shard, shared: tuple[Fitted, Sequence[Wish], int]) -> Excerpt:
    fitted, wishes, seed = shared
    batch = open_batch(shard, fitted)
    return Excerpt.of(shard, batch.distinct, _granted(batch, wishes, seed), batch.neighbours)


def _granted(batch: Batch, wishes: Sequence[Wish], seed: int) -> np.ndarray:
    luck = np.where(batch.fitted < 0, luck_of(short_keys(batch.distinct.keys), seed), np.inf)
    return np.any([np.zeros(len(luck), bool), *(wish.among(batch, luck) for wish in wishes)], axis=0)


def _first(order: np.ndarray, allowed: np.ndarray, most: int) -> np.ndarray:
    """Of the allowed texts, those lowest in `order`. Ties all count, so that the texts' own order does not matter."""
    values = order[allowed]
    return allowed if len(values) <= most else allowed & (order <= np.partition(values, most - 1)[most - 1])
