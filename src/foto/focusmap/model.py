"""A fitted FocusMap: all that it needs to place new texts and to answer another question."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from foto.analysis.result import FittedModel
from foto.focusmap.encoding import Distinct, Encoded
from foto.focusmap.learned import Learned
from foto.focusmap.reader import Reader
from foto.focusmap.reference import Reference
from foto.focusmap.sample import Sample
from foto.focusmap.sampling import Shards
from foto.focusmap.shards import Stored
from foto.focusmap.steadying import LaidOut
from foto.records import Record
from foto.relevance.corpus import Study
from foto.words.aside import OwnTexts
from foto.words.tokens import SavedTokens, Tokens


class SampleRows(Record, frozen=True):
    """Where the reference's texts stand in the corpus, and their tokens."""

    of_row: np.ndarray
    tokens: SavedTokens
    complete: bool
    study: Study | None = None
    word_classes: np.ndarray | None = None

    @cached_property
    def _opened(self) -> list[Sample]:
        return []

    @classmethod
    def of(cls, sample: Sample) -> "SampleRows":
        known = sample.studied, sample.groups.phrases.given_classes
        (rows := cls(sample.distinct.of_row, sample.tokens.saved, sample.complete, *known))._opened.append(sample)
        return rows

    def opened(self, reference: Reference, own: OwnTexts) -> Sample:
        """Reads the texts, once."""
        if not self._opened:
            distinct = Distinct(self.of_row, reference.affinities.encoded)
            texts = [text.strip() for text in own.at(distinct.rows)]
            tokens = Tokens.restored(self.tokens, reference.tokenizer)
            tokens.remember_keys()
            self._opened.append(
                Sample(reference, distinct, texts, tokens, self.complete, self.study, self.word_classes)
            )
        return self._opened[0]


class FocusMapModel(FittedModel, frozen=True, tag="focusmap"):
    reader: Reader
    reference: Reference
    sample: SampleRows | None
    """None where the corpus's texts were only placed. The next question then draws a sample of them."""
    shards: Stored
    learned: list[Learned]
    """For each aspect."""
    outdated: bool
    """Whether a question must learn them anew, since texts have been placed."""
    extra: Encoded
    """The texts from beyond the sample that the map was focused with."""
    positions: np.ndarray
    """Of the reference's texts, and after them of the extra ones."""
    mapped_for: list[str] | None = None
    """Where the aspects have changed since the map was focused: the names of the earlier ones."""
    laid_out: LaidOut | None = None

    @property
    def is_mapped(self) -> bool:
        return self.mapped_for is None

    @cached_property
    def resampled(self) -> list[tuple[Shards, Sample]]:
        """Keeps that sample, once it is drawn."""
        return []

    def options(self) -> dict[str, Any]:
        name = self.reader.encoder_name
        return {
            # A folder's path would tell of the author's machine.
            "encoder": Path(name).name if name and Path(name).is_absolute() else name,
            "vectors": "YOUR_VECTORS.npy" if self.reader.own_vectors else None,
        }

    def without_links(self) -> "FocusMapModel":
        """For an analysis of other texts, which are linked to a sample of their own at the next question."""
        shards = [shard.replace(links=None) for shard in self.shards] if isinstance(self.shards, list) else self.shards
        return self.replace(sample=None, shards=shards)
