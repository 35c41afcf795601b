"""The texts that a map is fitted on, with their wording: all of a small corpus, or a sample of a large one."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from foto import devices
from foto.analysis.settings import Settings
from foto.focusmap import tuning
from foto.focusmap.affinities import Affinities
from foto.focusmap.base_map import clustered, fit_base_map
from foto.focusmap.encoding import Distinct, Encoded
from foto.focusmap.minority import across_languages
from foto.focusmap.reader import Reader
from foto.focusmap.reference import Batch, Reference
from foto.focusmap.sampling import Shards, Subset, draw_sample
from foto.labels import renumbered
from foto.relevance.corpus import Study
from foto.relevance.learner import PassageLearner
from foto.relevance.tuning import KNOWN_TERMS
from foto.topics.groups import Groups
from foto.vectors.neighbours import as_graph, build_neighbours
from foto.vectors.passages import Passages
from foto.words.index import WordIndex
from foto.words.tokens import Tokenizer, Tokens
from foto.words.vocabulary import MAX_TERMS, Vocabulary, build_vocabulary


@dataclass(frozen=True)
class Sample:
    reference: Reference
    distinct: Distinct
    texts: list[str]
    tokens: Tokens
    complete: bool
    """Whether it holds every text of the corpus."""
    study: Study | None = None
    word_classes: np.ndarray | None = None
    """These two as an earlier question has worked them out."""

    @cached_property
    def groups(self) -> Groups:
        groups = self.groups_in(self.reference.vocabulary)
        groups.word_classes = self.word_classes
        return groups

    def groups_in(self, vocabulary: Vocabulary) -> Groups:
        groups = Groups(self.texts, self.distinct.copies, self.tokens, vocabulary)
        if "groups" in vars(self):
            vars(groups).update(phrases=self.groups.phrases)  # they need no vocabulary
        return groups

    @cached_property
    def batch(self) -> Batch:
        """Its own texts, as any others are seen."""
        affinities, own = self.reference.affinities, np.arange(len(self.texts), dtype=np.int32)
        links = own, affinities.neighbours, np.ones(len(own), np.float32), own, 0 * self.reference.base.positions
        words = affinities.words, self.reference.passage_words(self.tokens)
        return Batch(affinities.encoded, WordIndex.of(self.texts, self.tokens), *words, *links)

    def learner(self, reader: Reader) -> PassageLearner:
        """Made once."""
        if "_learner" not in vars(self):
            texts = self.batch.texts(self.reference.affinities.graph, self.batch.fitted)
            vars(self)["_learner"] = PassageLearner(texts, self.reference.vocabulary, reader.embed, None, self.study)
        return vars(self)["_learner"]

    def learner_with(self, batch: Batch, weights: np.ndarray, reader: Reader) -> PassageLearner:
        """From more texts. `weights` are the sampling weights of the sample's and then of those."""
        own = self.learner(reader)
        texts = own.texts.followed_by(batch.texts(own.texts.graph, batch.fitted))
        texts = replace(texts, graph=as_graph(self._neighbours_with(batch, texts.passages, texts.whole.meaning)))
        return PassageLearner(texts, own.vocabulary, own.embed, weights, own.known)

    def _neighbours_with(self, extra: Batch, passages: Passages, meaning: np.ndarray) -> np.ndarray:
        """Of all texts, once the extra ones follow the sample's."""
        old, lookup, n = self.reference.affinities, self.reference.lookup.extended(extra.features), len(self.texts)
        own = lookup.neighbours(extra.features, extra.neighbours, n + np.arange(len(extra.features)))
        neighbours, near = np.vstack([old.neighbours, own]), np.unique(extra.neighbours[:, : tuning.LINKED_BACK])
        neighbours[near] = lookup.neighbours(old.features[near], old.neighbours[near])
        return across_languages(neighbours, passages, meaning, n).astype(np.int32)

    @property
    def studied(self) -> Study | None:
        return vars(self)["_learner"].known if "_learner" in vars(self) else self.study

    def followed_by(self, extra: Subset, texts: list[str]) -> "Sample":
        """With more texts in one graph. They lie where they were placed, in the cell and the theme of their anchor."""
        reference, n = self.reference, len(self.texts)
        old, base, batch = reference.affinities, reference.base, reference.link(texts, extra.encoded, extra.neighbours)
        features, encoded = old.features.followed_by(batch.features), Encoded.joined([old.encoded, extra.encoded])
        neighbours = self._neighbours_with(batch, encoded.passages, features.meaning)
        affinities = Affinities(encoded, features.words, neighbours, old.term_weights)
        vars(features).update(centre=old.features.centre)  # a few more texts leave it as it is
        vars(affinities).update(features=features)  # spares a copy
        vars(encoded).update(meaning=features.meaning)
        origins = np.r_[np.arange(n), batch.anchors]
        positions = np.vstack([base.positions, reference.base_positions(batch)])
        base = base.replace(positions=positions, cells=base.cells[origins], themes=base.themes[origins])
        of_row = self.distinct.of_row.copy()
        of_row[extra.rows] = n + extra.of_row
        later = Tokens(extra.encoded.passages.pieces(texts), reference.tokenizer)
        words = build_vocabulary(later, tuning.EXTRA_TERMS)
        joined = Reference(reference.tokenizer, reference.vocabulary.followed_by(words), affinities, base)
        tokens = self.tokens.followed_by(later)
        return Sample(joined, Distinct(of_row, encoded), self.texts + texts, tokens, False)


def fit_sample(
    shards: Shards, tokenizer: Tokenizer, reader: Reader, settings: Settings, placed_on: Reference | None = None
) -> Sample:
    """Draws the sample, finds its neighbours and lays out its base map. Texts that were placed on a map stay there."""
    (drawn, complete), tokenizer = draw_sample(shards, settings), reader.tokenizer(tokenizer)
    texts = shards.wording(drawn)
    settings.check_size(len(drawn.rows) * any(map(tokenizer.has_word, texts)), len(shards.corpus))
    distinct, tokens = drawn.within(len(shards.corpus)), Tokens(drawn.encoded.passages.pieces(texts), tokenizer)
    tokens.remember_keys()
    vocabulary = build_vocabulary(tokens, settings.max_terms or MAX_TERMS)
    counts, meaning = vocabulary.count(tokens), drawn.encoded.meaning
    words, neighbours, weights = build_neighbours(meaning, counts, tokenizer.language, settings.fast, shards.progress)
    affinities = Affinities(
        drawn.encoded, words, across_languages(neighbours, drawn.encoded.passages, meaning), weights
    )
    groups = Groups(texts, distinct.copies, tokens, vocabulary)
    naming = groups.with_meaning(reader.meaning_of(drawn.encoded))
    if placed_on is None:
        with ThreadPoolExecutor(1) as beside:
            beside.submit(copy_context().run, _cache_terms, reader, vocabulary)
            base = fit_base_map(affinities, naming, settings, shards.progress)
    else:
        batch = placed_on.link(texts, drawn.encoded)
        cells = renumbered(placed_on.base.cells[np.where(batch.fitted >= 0, batch.fitted, batch.neighbours[:, 0])])
        base = clustered(affinities, naming, placed_on.base_positions(batch), cells).replace(unit=placed_on.base.unit)
    sample = Sample(Reference(tokenizer, vocabulary, affinities, base), distinct, texts, tokens, complete)
    vars(sample).update(groups=groups)
    return sample


def _cache_terms(reader: Reader, vocabulary: Vocabulary) -> None:
    """The first aspect needs their vectors, and the layout leaves all cores but one idle."""
    if reader.embed and devices.cores() > 1:
        with devices.shared_by(2):
            reader.embed(vocabulary.labels[:KNOWN_TERMS])
