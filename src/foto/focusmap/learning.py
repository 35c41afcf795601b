"""Learns each aspect on its own: from its keywords, and then from the texts that the user has coded."""

import weakref
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foto.aspects.definition import CUTOFF, Aspect
from foto.errors import InputError
from foto.focusmap import tuning
from foto.focusmap.learned import Extra, Learned
from foto.focusmap.oversampling import Oversample, Oversampler
from foto.focusmap.reader import Reader
from foto.focusmap.reference import Batch, Reference
from foto.focusmap.sample import Sample
from foto.focusmap.sampling import priorities
from foto.focusmap.screening import Screen
from foto.progress import silent
from foto.relevance.keywords import with_compounds
from foto.relevance.protocol import Labels, Prediction, Scorer
from foto.relevance.teaching import Correction, Inputs
from foto.relevance.tuning import MOST_EXAMPLES
from foto.words.index import among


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
    reference, learner, labels = sample.reference, sample.learner(reader), Labels.of(aspect, sample.batch.index)
    texts, training_labels, near_examples = learner.texts, labels, []
    if drawn:
        weights = np.r_[drawn.weights(sample.batch), drawn.weights(drawn.batch)]
        learner = sample.learner_with(drawn.batch, weights, reader)
        training_labels = Labels.of(aspect, learner.texts.index)

    def untaught(examples: np.ndarray | None = None) -> tuple[Learned, Prediction]:
        """With what it says of the sample, whose texts the learner has first."""
        scorer = learner.learn(aspect, side, examples)
        relevance, attention = scorer.predict(learner.texts, training_labels)
        found = Prediction(relevance[: len(texts.whole)], attention[: len(texts.parts)])
        return Learned(scorer, Extra.of(drawn, _rough_score(scorer, sample)) if drawn else None, side), found

    learned, found = untaught()
    if examples := tuple(sorted({*aspect.like, *aspect.unlike})):
        coded = read[examples] = read.get(examples) or _coded(examples, sample, drawn, reader)
        relevant = (verdicts := Labels.of(aspect, coded.index)).judged > 0
        if (found.relevance >= 0.5).sum() < tuning.FEWEST_FOUND and relevant.any():
            # The keywords find next to nothing, so the examples have to say what the aspect is.
            vectors = _inputs(learned, coded, verdicts, reference).vectors
            learned, found = untaught(vectors[relevant][: tuning.MOST_PHRASES])
        inputs, shuffled = Inputs.of(texts, labels, found), np.argsort(sample.batch.encoded.ids)
        unmarked = shuffled[labels.judged[shuffled] == 0]
        correction = Correction.of(_inputs(learned, coded, verdicts, reference), relevant, inputs, unmarked)
        learned, near_examples = learned.replace(correction=correction), np.unique(coded.neighbours[relevant]).tolist()
        found = learned.corrected(texts, found, inputs)
    if sample.complete:
        vars(learned)["_of_sample"] = weakref.ref(sample.batch), found  # spares scoring it again
    elif screen := Screen.of(found.relevance, _rough_score(learned.scorer, sample), texts.graph, labels):
        screen = screen.replace(keywords=with_compounds(aspect.keywords, learner), near_examples=near_examples)
        return learned.replace(screen=screen)
    return learned


def _rough_score(scorer: Scorer, sample: Sample) -> np.ndarray:
    return scorer.rough_score(sample.batch.encoded.meaning, sample.batch.words)


def _inputs(learned: Learned, batch: Batch, labels: Labels, reference: Reference) -> Inputs:
    return Inputs.of(texts := learned.texts(batch, reference), labels, learned.scorer.predict(texts, labels))


def _coded(examples: Sequence[str], sample: Sample, drawn: Oversample | None, reader: Reader) -> Batch:
    """The examples as texts on the map, in an order that does not depend on how they were given."""
    texts = sorted(set(map(sample.reference.tokenizer.own_words.of_example, examples)))
    if reader.own_vectors:
        known = [*sample.texts, *(drawn.texts if drawn else [])]
        vectors = np.vstack([sample.distinct.encoded.vectors, *([drawn.extra.encoded.vectors] if drawn else [])])
        outside = [text for text, found in zip(texts, among(texts, known), strict=True) if not found]
        if outside and not reader.encoder:
            raise InputError(f"Without an encoder an example must be one of the texts, and '{outside[0]}' is not.")
        rows, more = np.flatnonzero(among(known, texts)), list(reader.phrases(outside).values())
        texts, source = [*(known[row] for row in rows), *outside], np.vstack([vectors[rows], *more])
    distinct = reader.read(texts, source if reader.own_vectors else reader.source(None), silent)
    kept = np.argsort(priorities(distinct.encoded.ids, 0))[:MOST_EXAMPLES]
    return sample.reference.link([texts[row] for row in distinct.rows[kept]], distinct.encoded[kept])
