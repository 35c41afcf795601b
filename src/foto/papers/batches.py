"""Draws training batches. All randomness is drawn here, on the host, so the compiled step is a plain function."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from foto.papers.recipe import Recipe

HIDDEN = 100
DROPOUT = 0.2
AUTHORS_BATCH = 250
ASPECT_WEIGHT = 2.0
"""An aspect counts as this many texts in every batch, so that some topics form around its words."""
LEADERS, RIVALS = 96, 128
"""Pairs of a step: about this many higher-ranked texts over all aspects, each against this many others."""


@dataclass(frozen=True)
class TrainingData:
    counts: sparse.csr_array
    """Texts by terms."""
    aspect_counts: sparse.csr_array
    """Aspects by terms: the pseudo-documents."""
    word_vectors: np.ndarray
    """Terms by dimensions: Ω transposed."""
    rankings: np.ndarray | None = None
    """Aspects by texts: higher is more relevant, NaN unknown. None leaves out the ranking term."""


class Bags(NamedTuple):
    """The non-zero counts of some texts, padded with zero counts to a fixed length."""

    rows: np.ndarray
    terms: np.ndarray
    counts: np.ndarray


class Pairs(NamedTuple):
    """For each aspect, sampled leaders against sampled rivals, as rows of the batch."""

    leaders: np.ndarray
    rivals: np.ndarray
    leader_scores: np.ndarray
    rival_scores: np.ndarray
    weights: np.ndarray


class Batch(NamedTuple):
    """Its rows are the texts, then the aspects, then guests: texts that are there only to be ranked."""

    members: Bags
    guests: Bags
    member_weights: np.ndarray
    pairs: Pairs | None
    noise: np.ndarray
    """ε of Eq. 10, for each row."""
    word_dropout: np.ndarray
    """A factor for each entry of the members, then of the guests."""
    dropout: np.ndarray
    topic_dropout: np.ndarray


def pair_weight(scores: np.ndarray, ranking_weight: float | None) -> float:
    """What one pair of Eq. 12 weighs.

    The authors sum the pairs within batches of 250, so a text meets 250 others in an epoch, not all of them.
    """
    known = scores[~np.isnan(scores)]
    if ranking_weight is None:
        # The term grows with the texts that start a pair. Unchecked, a common aspect would take over the map.
        ranking_weight = min(3.5, 0.15 * len(scores) / max(int((known > known.min()).sum()), 1))
    return ranking_weight * min(1.0, AUTHORS_BATCH / len(known))


class _PairSampler:
    """Draws pairs whose weighted sum is, in expectation, the batch's share of the sum over all pairs."""

    def __init__(self, rankings: np.ndarray, ranking_weight: float | None, size: int) -> None:
        self.rankings, self.size = rankings.astype(np.float64), size
        self.n_leaders, self.n_rivals = max(4, LEADERS // len(rankings)), min(RIVALS, size)
        self.known = [np.flatnonzero(~np.isnan(scores)) for scores in rankings]
        self.leading = [np.flatnonzero(scores > np.nanmin(scores)) for scores in rankings]
        # Only the order matters, and ranks survive 32-bit floats where raw scores may not.
        for scores, known in zip(self.rankings, self.known, strict=True):
            scores[known] = np.unique(scores[known], return_inverse=True)[1]
        share = size / rankings.shape[1] / (self.n_leaders * self.n_rivals)
        self.weights = np.array(
            [
                pair_weight(scores, ranking_weight) * len(leading) * len(known) * share
                for scores, leading, known in zip(rankings, self.leading, self.known, strict=True)
            ],
            np.float32,
        )

    def draw(self, texts: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, Pairs]:
        """The guests that the pairs need, and the pairs."""
        n_aspects, n_texts = self.rankings.shape
        guests = [rng.choice(leading if len(leading) else [0], self.n_leaders) for leading in self.leading]
        first_guest = self.size + n_aspects
        leaders = first_guest + np.arange(n_aspects * self.n_leaders, dtype=np.int32).reshape(n_aspects, -1)
        rivals = np.tile(np.arange(self.n_rivals, dtype=np.int32), (n_aspects, 1))
        for aspect, known in enumerate(self.known):
            if len(known) < n_texts:  # the batch may hold none of a partial ranking's texts
                rivals[aspect] += first_guest + sum(map(len, guests))
                guests.append(rng.choice(known, self.n_rivals))
        text_of_row = np.concatenate([texts, np.zeros(n_aspects, int), *guests])
        leader_scores, rival_scores = (
            np.take_along_axis(self.rankings, text_of_row[rows], axis=1).astype(np.float32)
            for rows in (leaders, rivals)
        )
        return text_of_row[first_guest:], Pairs(leaders, rivals, leader_scores, rival_scores, self.weights)


class _Packer:
    """Pads bags to a length that rarely has to grow, since each new length is compiled anew."""

    def __init__(self, counts: sparse.csr_array, first_row: int) -> None:
        self.counts, self.first_row, self.capacity = counts, first_row, 0
        self.lengths = np.diff(counts.indptr)

    def pack(self, ids: np.ndarray) -> Bags:
        lengths = self.lengths[ids]
        total = lengths.sum()
        if total > self.capacity:
            self.capacity = int(total + 6 * np.sqrt(len(ids)) * lengths.std()) // 128 * 128 + 128
        entries = np.repeat(self.counts.indptr[ids] - np.cumsum(lengths) + lengths, lengths) + np.arange(total)
        bags = Bags(
            np.full(self.capacity, self.first_row + len(ids) - 1, np.int32),
            np.zeros(self.capacity, np.int32),
            np.zeros(self.capacity, np.float32),
        )
        bags.rows[:total] = self.first_row + np.repeat(np.arange(len(ids)), lengths)
        bags.terms[:total] = self.counts.indices[entries]
        bags.counts[:total] = self.counts.data[entries]
        return bags


def draw_batches(
    data: TrainingData, recipe: Recipe, n_topics: int, dims: int, rng: np.random.Generator
) -> Iterator[Batch]:
    """Batches without end. Each epoch is a new shuffle, and the aspects are in every batch."""
    n_texts, n_aspects = data.counts.shape[0], data.aspect_counts.shape[0]
    size = recipe.size(n_texts)
    members = _Packer(sparse.vstack([data.counts, data.aspect_counts], format="csr"), 0)
    guests = _Packer(data.counts, size + n_aspects)
    sampler = None if data.rankings is None else _PairSampler(data.rankings, recipe.ranking_weight, size)
    queue = np.empty(0, int)
    while True:
        while len(queue) < size:
            queue = np.concatenate([queue, rng.permutation(n_texts)])
        texts, queue = queue[:size], queue[size:]
        invited, pairs = sampler.draw(texts, rng) if sampler else (np.empty(0, int), None)
        n_rows = size + n_aspects + len(invited)
        bags = members.pack(np.concatenate([texts, n_texts + np.arange(n_aspects)])), guests.pack(invited)
        yield Batch(
            *bags,
            np.repeat(np.array([1, ASPECT_WEIGHT], np.float32), [size, n_aspects]),
            pairs,
            rng.standard_normal((n_rows, dims), np.float32),
            _dropout((members.capacity + guests.capacity,), recipe.hidden_share(n_texts), rng),
            _dropout((n_rows, HIDDEN), DROPOUT, rng),
            _dropout((n_topics, HIDDEN), DROPOUT, rng),
        )


def _dropout(shape: tuple[int, ...], share: float, rng: np.random.Generator) -> np.ndarray:
    return (rng.random(shape, np.float32) >= share) * np.float32(1 / (1 - share))
