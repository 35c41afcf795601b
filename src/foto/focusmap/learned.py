"""An aspect as it has been learned and is saved, and what it says of any texts."""

import numpy as np
from scipy import sparse

from foto.aspects.definition import SENTIMENTS
from foto.focusmap import tuning
from foto.focusmap.oversampling import Oversample
from foto.focusmap.reference import Batch, Reference
from foto.focusmap.sampling import Subset
from foto.focusmap.screening import Screen
from foto.labels import members
from foto.records import Record
from foto.relevance.learner import PassageScorer
from foto.relevance.protocol import Labels, Prediction, Texts
from foto.relevance.teaching import Correction, Inputs
from foto.relevance.whole_texts import GraphScorer
from foto.vectors.lookup import Extended
from foto.vectors.neighbours import Features, as_graph


class Extra(Record, frozen=True):
    """The texts beyond the sample that a rare aspect was learned with."""

    subset: Subset
    words: sparse.csr_array
    reach: float
    """Only a text with a rough score this high looks for neighbours among them."""

    @classmethod
    def of(cls, drawn: Oversample, sampled: np.ndarray) -> "Extra":
        """`sampled` are the sample's rough scores. Few extra texts rank below its first AROUND_HITS."""
        share = min(tuning.WITHIN_REACH, tuning.AROUND_HITS / len(sampled))
        return cls(drawn.extra, drawn.batch.words, float(np.quantile(sampled, 1 - share)))

    def lookup(self, reference: Reference) -> Extended:
        """Made once for all shards."""
        if "_lookup" not in vars(self):
            vars(self)["_lookup"] = reference.lookup.extended(Features(self.subset.encoded.meaning, self.words))
        return vars(self)["_lookup"]


class Learned(Record, frozen=True):
    scorer: PassageScorer | GraphScorer
    extra: Extra | None = None
    side: str | None = None
    correction: Correction | None = None
    screen: Screen | None = None
    """Where the sample is not all texts."""

    def predict(self, batch: Batch, labels: Labels, reference: Reference, cutoff: float) -> Prediction:
        if (known := vars(self).get("_of_sample")) and known[0]() is batch:
            return known[1]
        if not self.screen:
            return self._in_full(batch, labels, reference)
        passages, rough = batch.encoded.passages, self.scorer.rough_score(batch.encoded.vectors, batch.words)
        relevance, possible = self.screen.sift(batch, rough, cutoff)
        possible |= labels.accepted
        possible |= rough >= (self.extra.reach if self.extra else np.inf)  # the sample's graph knows nothing of those
        attention = np.ones(len(passages.spans), np.float32)
        if len(chosen := np.flatnonzero(possible)):
            found = self._in_full(batch[chosen], labels[chosen], reference)
            relevance[chosen], attention[members(passages.counts, chosen)] = found
        return Prediction(relevance, attention)

    def _in_full(self, batch: Batch, labels: Labels, reference: Reference) -> Prediction:
        found = self.scorer.predict(texts := self.texts(batch, reference), labels)
        return self.corrected(texts, found, Inputs.of(texts, labels, found)) if self.correction else found

    def corrected(self, texts: Texts, untaught: Prediction, inputs: Inputs) -> Prediction:
        assert self.correction
        relevance, attention = self.correction.relevance(inputs), self.correction.attention(texts, untaught.attention)
        if self.side:
            # Teaching widens the subject, but lets in no text of the other side.
            opposite = texts.passages.sentiment[texts.passages.best(attention), 2 - SENTIMENTS.index(self.side)]
            relevance = np.minimum(relevance, np.maximum(untaught.relevance, 1 - opposite))
        return Prediction(relevance, attention)

    def texts(self, batch: Batch, reference: Reference) -> Texts:
        known, neighbours, size = batch.fitted, batch.neighbours.astype(np.int32), len(reference)
        if extra := self.extra:
            encoded = extra.subset.encoded
            known, size = batch.known(reference, encoded), size + len(encoded)
            near = np.flatnonzero(self.scorer.rough_score(batch.encoded.meaning, batch.words) >= extra.reach)
            neighbours[near] = extra.lookup(reference).neighbours(batch.features[near], neighbours[near], known[near])
        return batch.texts(as_graph(neighbours, size), known)
