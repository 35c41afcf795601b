"""Proposes aspects for a fitted FocusMap, from the passages of the texts that its map was fitted on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foto.analysis.result import MODEL_NAMES, Result
from foto.aspects.definition import Aspect
from foto.errors import InputError
from foto.focusmap.learning import learn_aspects
from foto.focusmap.oversampling import Oversampler
from foto.focusmap.pipeline import ready_for_questions
from foto.focusmap.sampling import priorities
from foto.progress import Progress
from foto.proposals import tuning
from foto.proposals.book import Material, code_book
from foto.relevance.protocol import Labels
from foto.topics.groups import Meaning

STAGE = "Proposing aspects"


def propose(result: Result, progress: Progress) -> list[Aspect]:
    """What its own aspects miss. `result` has no parents of its own."""
    if result.model != "focus":
        raise InputError(f"{MODEL_NAMES[result.model]} reads no passages, so it cannot propose aspects. Use FocusMap.")
    shards, sample, reader = ready_for_questions(result, progress)
    learner, encoded = sample.learner(reader), sample.distinct.encoded
    owners, vectors, tried = encoded.passages.owners, learner.texts.parts.meaning, list[Aspect]()

    def claims(aspect: Aspect) -> np.ndarray:
        progress(STAGE, min(len(tried), tuning.MOST_ASPECTS - 1), tuning.MOST_ASPECTS)
        tried.append(aspect)
        labels = Labels.of(aspect, sample.batch.index)
        if aspect in result.book:
            (own,) = learn_aspects([aspect], {}, Oversampler(shards, sample, result.settings.seed), reader)
            relevance, attention = own.predict(sample.batch, labels, sample.reference)
        else:
            relevance, attention = learner.learn(aspect, None).predict(learner.texts, labels)
        return (relevance >= aspect.cutoff)[owners] & (attention >= tuning.CLAIM)

    passages = [piece for pieces in encoded.passages.pieces(sample.texts) for piece in pieces]
    groups = sample.groups.by_passage(passages, owners, reader.embed and Meaning(vectors, reader.embed))
    order = np.argsort(priorities(encoded.ids, 0)[owners], kind="stable")
    book = code_book(Material(groups, vectors, learner.term_vectors if reader.embed else None, order, claims), result.book)
    progress(STAGE, tuning.MOST_ASPECTS, tuning.MOST_ASPECTS)
    # A side is only worth stating where the keywords would otherwise be read as one.
    plain = [replace(aspect, side="auto") for aspect in book]
    return [own if own.keywords and reader.side(other) else other for own, other in zip(book, plain, strict=True)]


def joined(present: Sequence[Aspect], more: Sequence[Aspect]) -> list[Aspect]:
    """A parent that both have is one."""
    names = {aspect.name for aspect in present}
    return [*present, *(aspect for aspect in more if aspect.keywords or aspect.name not in names)]
