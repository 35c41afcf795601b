"""Proposes aspects from the passages of the texts that a FocusMap is fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from foto.aspects.definition import Aspect, as_aspects
from foto.focusmap.learning import learn_aspects
from foto.focusmap.oversampling import Oversampler
from foto.focusmap.reader import Reader
from foto.focusmap.sample import Sample
from foto.focusmap.sampling import Shards, priorities
from foto.language_model.chat import LanguageModel
from foto.language_model.naming import named_by
from foto.proposals import tuning
from foto.proposals.book import Material, code_book
from foto.relevance.protocol import Labels
from foto.text import counted
from foto.topics.describe import distinct_rows
from foto.topics.groups import Meaning

STAGE = "Proposing aspects"


@dataclass
class Proposer:
    """Called with a map's texts, it gives all aspects that have keywords: the present ones and what they miss."""

    present: Sequence[Aspect]
    seed: int
    namer: LanguageModel | None = None
    proposed: list[Aspect] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def book(self) -> list[Aspect]:
        return as_aspects([*self.present, *self.proposed])

    def __call__(self, shards: Shards, sample: Sample, reader: Reader) -> list[Aspect]:
        learner, encoded = sample.learner(reader), sample.distinct.encoded
        owners, vectors, claimed = encoded.passages.owners, learner.texts.parts.meaning, dict[tuple, np.ndarray]()

        def claims(aspect: Aspect) -> np.ndarray:
            shards.progress(STAGE, min(len(claimed), tuning.MOST_ASPECTS - 1), tuning.MOST_ASPECTS)
            labels = Labels.of(aspect, sample.batch.index)
            if aspect in self.present:
                (own,) = learn_aspects([aspect], {}, Oversampler(shards, sample, self.seed), reader)
                relevance, attention = own.predict(sample.batch, labels, sample.reference, aspect.cutoff)
            else:
                relevance, attention = learner.learn(aspect, None).predict(learner.texts, labels)
            claimed[key := tuple(aspect.keywords)] = (relevance >= aspect.cutoff)[owners] & (attention >= tuning.CLAIM)
            return claimed[key]

        passages = [piece for pieces in encoded.passages.pieces(sample.texts) for piece in pieces]
        groups = sample.groups.by_passage(passages, owners, reader.embed and Meaning(vectors, reader.embed))
        order = np.argsort(priorities(encoded.ids, 0)[owners], kind="stable")
        terms = learner.term_vectors if reader.embed else None
        book = code_book(Material(groups, vectors, terms, order, claims), self.present)
        shards.progress(STAGE, tuning.MOST_ASPECTS, tuning.MOST_ASPECTS)
        # A side is only worth stating where the keywords would otherwise be read as one.
        plain = (replace(aspect, side="auto") for aspect in book)
        self.proposed = [own if reader.side(other) else other for own, other in zip(book, plain, strict=True)]
        if self.namer and book:

            def shown(aspect: Aspect) -> list[str]:
                family = [own for own in book if own.keywords and aspect.name in (own.name, own.parent)]
                members = np.any([claimed[tuple(own.keywords)] for own in family], axis=0)
                return [passages[i] for i in distinct_rows(order[members[order]], passages, tuning.SHOWN_PASSAGES)]

            examples, taken = {aspect.name: shown(aspect) for aspect in book}, [own.name for own in self.present]
            self.proposed, count = named_by(self.namer, self.proposed, examples, taken, shards.progress)
            self.notices.append(f"The language model named {count} of {counted(len(book), 'aspect')}.")
        if not book:
            self.notices.append("No aspect is proposed: too few texts are left that are about the same thing.")
        return [aspect for aspect in self.book if aspect.keywords]
