"""Which encoder an analysis uses."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from foto.analysis.settings import Settings
from foto.errors import InputError
from foto.records import Record
from foto.vectors.sentences.calibration import related_cosine
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from foto.vectors.sentences.static import StaticEncoder
from foto.words.detection import detect_language
from foto.words.tokens import Tokenizer


class EncoderChoice(Record, frozen=True):
    name: str | None = None
    identity: str | None = None
    static: bool = False
    own_vectors: bool = True
    """Whether the texts' vectors are the caller's. An encoder, if one is named, then reads only the aspects."""
    related: float = 0.5
    """The cosine that it gives a word and a text about that word."""

    @cached_property
    def loaded(self) -> Encoder | None:
        if self.name is None:
            return None
        encoder = (StaticEncoder if self.static else Encoder)(self.name)
        if encoder.identity != self.identity:
            raise InputError(f"The encoder '{encoder.name}' has changed since this analysis was made. Fit it again.")
        return encoder

    def phrases(self, phrases: Sequence[str]) -> dict[str, np.ndarray]:
        """Their vectors; nothing without an encoder."""
        return dict(zip(phrases, self.loaded.encode(phrases).astype(np.float32), strict=True)) if self.loaded else {}

    def source(self, vectors: np.ndarray | None) -> Encoder | np.ndarray:
        """Where texts get their vectors from."""
        if vectors is not None:
            return vectors
        if self.own_vectors or not self.loaded:
            raise InputError("This analysis was made from your own vectors, so new texts need theirs too (--vectors).")
        return self.loaded


def choose_encoder(
    name: str | None, vectors: np.ndarray | None, settings: Settings, tokenizer: Tokenizer, texts: Sequence[str]
) -> EncoderChoice:
    if vectors is None and not name:
        english = (tokenizer.language or settings.language or detect_language(texts)) == "en"
        name = DEFAULT_ENCODER if english else MULTILINGUAL_ENCODER
    if not name:
        return EncoderChoice()
    encoder = (StaticEncoder if settings.fast else Encoder)(name)
    if vectors is not None and encoder.width != vectors.shape[1]:
        raise InputError(f"The vectors have {vectors.shape[1]} dimensions, and the encoder's have {encoder.width}.")
    choice = EncoderChoice(encoder.name, encoder.identity, settings.fast, vectors is not None, related_cosine(encoder))
    vars(choice).update(loaded=encoder)
    return choice
