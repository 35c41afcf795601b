"""Learns each aspect on its own: from its keywords, and then from the texts that the user has coded."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from foto.aspects.definition import CUTOFF, SENTIMENTS, Aspect
from foto.errors import InputError
from foto.focusmap import tuning
from foto.focusmap.oversampling import Oversample, Oversampler, link_subset
from foto.focusmap.reader import Reader
from foto.focusmap.reference import Batch, Reference
from foto.focusmap.sample import Sample
from foto.focusmap.sampling import Subset, priorities
from foto.progress import silent
from foto.records import Record
from foto.relevance.learner import PassageScorer
from foto.relevance.protocol import Labels, Prediction, Texts
from foto.relevance.teaching import Correction, Inputs
from foto.relevance.tuning import MOST_EXAMPLES
from foto.relevance.whole_texts import GraphScorer
from foto.vectors.neighbours import Features, as_graph
from foto.words.index import among


class Extra(Record, frozen=True):
    """The texts beyond the sample that a rare aspect was learned with."""

    subset: Subset
    words: sparse.csr_array
    reach: float
    """Only a text that is screened this high looks for neighbours among them."""


class Learned(Record, frozen=True):
    scorer: PassageScorer | GraphScorer
    extra: Extra | None = None
    side: str | None = None
    correction: Correction | None = None

    def predict(self, batch: Batch, labels: Labels, reference: Reference) -> Prediction:
        found = self.scorer.predict(texts := self.texts(batch, reference), labels)
        if self.correction is None:
            return found
        relevance = self.correction.relevance(Inputs.of(texts, labels, found))
        attention = self.correction.attention(texts, found.attention)
        if self.side:
            # Teaching widens the subject, but lets in no text of the other side.
            opposite = texts.passages.sentiment[texts.passages.best(attention), 2 - SENTIMENTS.index(self.side)]
            relevance = np.minimum(relevance, np.maximum(found.relevance, 1 - opposite))
        return Prediction(relevance, attention)

    def texts(self, batch: Batch, reference: Reference) -> Texts:
        known, neighbours, size = batch.fitted, batch.neighbours.astype(np.int32), len(reference)
        if extra := self.extra:
            encoded = extra.subset.encoded
            known, size = batch.known(reference, encoded), size + len(encoded)
            near = np.flatnonzero(self.scorer.screen(batch.features) >= extra.reach)
            more = Features(encoded.meaning, extra.words)
            neighbours[near] = reference.lookup.with_extra(batch.features[near], neighbours[near], more, known[near])
        return batch.texts(as_graph(neighbours, size), known)


def substance(aspect: Aspect) -> Aspect:
    """What learning depends on."""
    return replace(aspect, name="", cutoff=CUTOFF, sentiments=(), parent="", notes=())


def learn_aspects(
    aspects: Sequence[Aspect], known: dict[Aspect, Learned], oversampler: Oversampler, reader: Reader
) -> list[Learned]:
    """`known` has, by `substance`, those that need not be learned again."""
    sides = {substance(aspect): reader.side(aspect) for aspect in aspects if substance(aspect) not in known}
    drawn = oversampler.draw(
        list(map(_as_taught, sides)), [reader.phrases([*a.keywords, *filter(None, [a.description])]) for a in sides]
    )
    read: dict[tuple[str, ...], Batch] = {}  # a review gives all aspects the same examples
    new = {
        a: _learn(_as_taught(a), side, oversampler.sample, own, reader, read)
        for (a, side), own in zip(sides.items(), drawn, strict=True)
    }
    return [(known | new)[substance(aspect)] for aspect in aspects]


def _as_taught(aspect: Aspect) -> Aspect:
    """A language model's labels are examples here, and only here. The user's own come first."""

    def with_labels(own: Sequence[str], labelled: Sequence[str]) -> list[str]:
        coded = among(labelled, [*aspect.like, *aspect.unlike])
        return [*own, *(text for text, is_coded in zip(labelled, coded, strict=True) if not is_coded)]

    like, unlike = with_labels(aspect.like, aspect.model_like), with_labels(aspect.unlike, aspect.model_unlike)
    return replace(aspect, like=like, unlike=unlike)


def _learn(
    aspect: Aspect,
    side: str | None,
    sample: Sample,
    drawn: Oversample | None,
    reader: Reader,
    read: dict[tuple[str, ...], Batch],
) -> Learned:
    reference, batch = sample.reference, drawn and link_subset(drawn.extra, sample.reference)
    learner = sample.learner(reader)
    if drawn and batch:
        joined = sample.followed_by(drawn.extra, batch, with_terms=False)
        learner = joined.learner(reader, drawn.weights(joined.batch))

    def learned(examples: np.ndarray | None = None) -> Learned:
        scorer = learner.learn(aspect, side, examples)
        if not (drawn and batch):
            return Learned(scorer, None, side)
        reach = np.quantile(scorer.screen(sample.batch.features), 1 - tuning.WITHIN_REACH)
        return Learned(scorer, Extra(drawn.extra, batch.words, float(reach)), side)

    if not (aspect.like or aspect.unlike):
        return learned()
    if (texts := tuple(sorted({*aspect.like, *aspect.unlike}))) not in read:
        read[texts] = _coded(texts, sample, drawn, reader)
    coded, untaught = read[texts], learned()
    labelled = [(own, Labels.of(aspect, own.index)) for own in (coded, sample.batch)]
    relevant = labelled[0][1].judged > 0
    inputs, of_all = (_inputs(untaught, *pair, reference) for pair in labelled)
    if (of_all.log_odds >= 0).sum() < tuning.FEWEST_FOUND and relevant.any():
        # The keywords find next to nothing, so the examples have to say what the aspect is.
        untaught = learned(inputs.vectors[relevant][: tuning.MOST_PHRASES])
        inputs, of_all = (_inputs(untaught, *pair, reference) for pair in labelled)
    return untaught.replace(correction=Correction.of(inputs, relevant, of_all.centre()))


def _inputs(learned: Learned, batch: Batch, labels: Labels, reference: Reference) -> Inputs:
    return Inputs.of(texts := learned.texts(batch, reference), labels, learned.scorer.predict(texts, labels))


def _coded(examples: Sequence[str], sample: Sample, drawn: Oversample | None, reader: Reader) -> Batch:
    """The examples as texts on the map, in an order that does not depend on how they were given."""
    texts = sorted(set(map(sample.reference.tokenizer.own_words.of_example, examples)))
    if reader.own_vectors:
        known = [*sample.texts, *(drawn.extra.texts if drawn else [])]
        vectors = np.vstack([sample.distinct.encoded.vectors, *([drawn.extra.encoded.vectors] if drawn else [])])
        outside = [text for text, found in zip(texts, among(texts, known), strict=True) if not found]
        if outside and not reader.encoder:
            raise InputError(f"Without an encoder an example must be one of the texts, and '{outside[0]}' is not.")
        rows, more = np.flatnonzero(among(known, texts)), list(reader.phrases(outside).values())
        texts, source = [*(known[row] for row in rows), *outside], np.vstack([vectors[rows], *more])
    distinct = reader.read(texts, source if reader.own_vectors else reader.source(None), silent)
    kept = np.argsort(priorities(distinct.encoded.ids, 0))[:MOST_EXAMPLES]
    return sample.reference.link([texts[row] for row in distinct.rows[kept]], distinct.encoded[kept])
