"""Which encoder an analysis uses, and how its settings record that."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from foto.errors import InputError
from foto.fitting.settings import Settings
from foto.vectors.sentences.calibration import related_cosine
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from foto.vectors.sentences.static import StaticEncoder
from foto.words.detection import detect_language
from foto.words.tokens import Tokenizer


def chosen_encoder(
    name: str | None, vectors: np.ndarray | None, settings: Settings, tokenizer: Tokenizer, texts: Sequence[str]
) -> Encoder | None:
    """With the caller's own vectors, an encoder is used only if one is named, and only for the aspects."""
    kind = StaticEncoder if settings.fast else Encoder
    if vectors is None:
        english = (tokenizer.language or settings.language or detect_language(texts)) == "en"
        return kind(name or (DEFAULT_ENCODER if english else MULTILINGUAL_ENCODER))
    encoder = kind(name) if name else None
    if encoder and encoder.width != vectors.shape[1]:
        raise InputError(f"The vectors have {vectors.shape[1]} dimensions, and the encoder's have {encoder.width}.")
    return encoder


def settings_to_save(settings: Settings, encoder: Encoder | None, own_vectors: bool) -> dict[str, Any]:
    return {
        **asdict(settings),
        "own_vectors": own_vectors,
        "encoder": encoder and encoder.name,
        "encoder_identity": encoder and encoder.identity,
        "related_cosine": related_cosine(encoder) if encoder else 0.5,
    }


def saved_encoder(settings: Mapping[str, Any]) -> Encoder | None:
    """The encoder that an analysis was made with."""
    if settings["encoder"] is None:
        return None
    encoder = (StaticEncoder if settings["fast"] else Encoder)(settings["encoder"])
    if encoder.identity != settings["encoder_identity"]:
        raise InputError(f"The encoder '{encoder.name}' has changed since this analysis was made. Fit it again.")
    return encoder
