"""Learns each aspect on its own, and scores any texts for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from foto.aspects.definition import CUTOFF, Aspect
from foto.focusmap import tuning
from foto.focusmap.encoder import EncoderChoice
from foto.focusmap.oversampling import Oversample, Oversampler, link_subset
from foto.focusmap.reference import Batch, Reference
from foto.focusmap.sample import Sample
from foto.focusmap.sampling import Subset
from foto.records import Record
from foto.relevance import AnyScorer, learn
from foto.relevance.protocol import Labels, Query, Texts
from foto.vectors.neighbours import Features, as_graph
from foto.words.index import among


class Extra(Record, frozen=True):
    """The texts beyond the sample that a rare aspect was learned with."""

    subset: Subset
    words: sparse.csr_array
    reach: float
    """Only a text that is screened this high looks for neighbours among them."""


class Learned(Record, frozen=True):
    scorer: AnyScorer
    extra: Extra | None = None

    def predict(self, batch: Batch, labels: Labels, reference: Reference) -> np.ndarray:
        known, neighbours, size = batch.fitted, batch.neighbours.astype(np.int32), len(reference)
        if extra := self.extra:
            encoded = extra.subset.encoded
            known, size = batch.known(reference, encoded), size + len(encoded)
            near = np.flatnonzero((self.scorer.screen(batch.features) >= extra.reach) & (known < 0))
            more = Features(encoded.meaning, extra.words)
            neighbours[near] = reference.lookup.with_extra(batch.features[near], neighbours[near], more)
        return self.scorer.predict(Texts(batch.features, batch.index, as_graph(neighbours, size), known), labels)


@dataclass(frozen=True)
class Scores:
    """Aspects by distinct texts."""

    relevance: np.ndarray
    keywords: np.ndarray
    accepted: np.ndarray
    cutoffs: np.ndarray

    @property
    def matches(self) -> np.ndarray:
        return self.relevance >= self.cutoffs[:, None]

    def followed_by(self, other: "Scores") -> "Scores":
        pairs = (self.relevance, other.relevance), (self.keywords, other.keywords), (self.accepted, other.accepted)
        relevance, keywords, accepted = map(np.hstack, pairs)
        return Scores(relevance, keywords, accepted, self.cutoffs)

    def rescaled(self) -> np.ndarray:
        """Relevance with each aspect's own cut-off moved to ½."""
        relevance, cutoffs = self.relevance, self.cutoffs[:, None]
        return np.where(
            self.matches, 1 - (1 - relevance) / (1 - cutoffs) / 2, (relevance / cutoffs / 2).clip(max=0.499)
        )

    def primary(self, among: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """For each text, the place in `among` of the aspect whose kinds it belongs to, or -1.

        A keyword hit and a rarer aspect have the better claim.
        """
        claims = self.matches * (self.rescaled() - 0.45 + 0.5 * self.accepted) / np.sqrt(sizes[:, None] + 1)
        return np.vstack([np.zeros((1, claims.shape[1])), claims[among]]).argmax(axis=0) - 1


def learn_aspects(
    aspects: Sequence[Aspect], known: dict[Aspect, Learned], oversampler: Oversampler, encoder: EncoderChoice
) -> list[Learned]:
    """`known` has, by `substance`, those that need not be learned again."""
    new = [aspect for aspect in dict.fromkeys(map(substance, aspects)) if aspect not in known]
    drawn = oversampler.draw(new, [encoder.phrases([*aspect.keywords, *aspect.like]) for aspect in new])
    known = known | {a: _learn(a, oversampler.sample, own, encoder) for a, own in zip(new, drawn, strict=True)}
    return [known[substance(aspect)] for aspect in aspects]


def _learn(aspect: Aspect, sample: Sample, drawn: Oversample | None, encoder: EncoderChoice) -> Learned:
    batch = drawn and link_subset(drawn.extra, sample.reference)
    training = sample.followed_by(drawn.extra, batch) if drawn and batch else sample
    examples = [*aspect.like, *aspect.unlike]
    outside = [text for text, found in zip(examples, among(examples, training.texts), strict=True) if not found]
    query = Query(aspect, encoder.phrases([*aspect.keywords, *outside]), encoder.related)
    affinities = training.reference.affinities
    texts = Texts(affinities.features, training.batch.index, affinities.graph, training.batch.fitted)
    scorer = learn(texts, query, drawn.weights(training.batch) if drawn else None)
    if not (drawn and batch):
        return Learned(scorer)
    reach = np.quantile(scorer.screen(sample.batch.features), 1 - tuning.WITHIN_REACH)
    return Learned(scorer, Extra(drawn.extra, batch.words, float(reach)))


def score(batch: Batch, reference: Reference, aspects: Sequence[Aspect], learned: Sequence[Learned]) -> Scores:
    shape = len(aspects), len(batch.encoded)
    cutoffs = np.array([aspect.cutoff for aspect in aspects])
    scores = Scores(np.empty(shape), np.empty(shape, np.int32), np.empty(shape, bool), cutoffs)
    for s, (aspect, own) in enumerate(zip(aspects, learned, strict=True)):
        labels = Labels.of(aspect, batch.index)
        scores.relevance[s] = own.predict(batch, labels, reference)
        scores.keywords[s], scores.accepted[s] = labels.keyword, labels.accepted
    return scores


def substance(aspect: Aspect) -> Aspect:
    """What learning depends on."""
    return replace(aspect, name="", cutoff=CUTOFF)


def by_name(aspects: Sequence[Aspect]) -> np.ndarray:
    """The order in which aspects are worked on, so that the order in which they were given changes nothing."""
    return np.array(sorted(range(len(aspects)), key=lambda s: aspects[s].name), int)
