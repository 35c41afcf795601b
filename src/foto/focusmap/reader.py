"""Reads rows of text: finds the distinct ones, cuts them into passages, and gives those vectors and sentiments."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from foto.analysis.settings import Settings
from foto.aspects.definition import Aspect
from foto.errors import InputError
from foto.focusmap.encoding import Distinct, Encoded
from foto.focusmap.minority import Minority, MixedPassages, find_minority
from foto.focusmap.tutoring import tutoring_passages
from foto.geometry import unit
from foto.labels import first_copies
from foto.progress import Progress
from foto.records import Record
from foto.relevance.protocol import Embed
from foto.sentiment.model import sentiment_model
from foto.sentiment.opinions import in_context, question_lean
from foto.topics.groups import Meaning
from foto.vectors.passages import Passages
from foto.vectors.sentences.adapter import adapter_for
from foto.vectors.sentences.distilled import Corrections, DistilledEncoder
from foto.vectors.sentences.encoder import PRECISION, Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from foto.vectors.sentences.static import StaticEncoder
from foto.words.aside import OwnTexts
from foto.words.detection import detect_language
from foto.words.passages import split_passages
from foto.words.split import readable
from foto.words.tokens import Tokenizer
from foto.workers.local import Workers

KEY_BYTES = 16


class Reader(Record, frozen=True):
    encoder_name: str | None
    identity: str | None
    static: bool
    own_vectors: bool
    """Whether the texts' vectors are the caller's. An encoder, if one is named, then reads only the aspects."""
    language: str | None
    """None in an analysis of format 1, whose texts are read whole until it is asked another question."""
    lean: int = 0
    """Of the question that the texts answer: -1 if it asks for faults, 1 for praise."""
    ignored: tuple[str, ...] = ()
    """Words whose meaning is taken out of the vectors that texts are mapped by."""
    revision: str | None = None
    minority: Minority | None = None
    corrections: Corrections | None = None
    """Of the fast English encoder, for this corpus."""

    @cached_property
    def encoder(self) -> Encoder | None:
        if self.encoder_name is None:
            return None
        if self.corrections:
            encoder = DistilledEncoder(self.encoder_name, self.revision, self.identity)
            encoder.corrections = self.corrections
            return encoder
        return (StaticEncoder if self.static else Encoder)(self.encoder_name, self.revision, self.identity)

    def tutored(self, texts: OwnTexts, workers: Workers, progress: Progress) -> "Reader":
        """With the distilled encoder, where there is one, fitted to these texts."""
        if self.own_vectors or not (self.language and self.encoder_name and DistilledEncoder.serves(self.encoder)):
            return self
        if not (passages := tutoring_passages(texts, self.language, workers, progress)):
            return self
        (encoder := DistilledEncoder(self.encoder_name, self.revision, self.identity)).fit(passages, progress)
        vars(reader := self.replace(corrections=encoder.corrections)).update(encoder=encoder)
        return reader

    def with_languages_of(
        self, texts: OwnTexts, vectors: np.ndarray | None, workers: Workers, progress: Progress
    ) -> tuple["Reader", list[str]]:
        """Ready for the texts that are not in the main language; with notices."""
        if not self.language:
            return self, []
        encoder = self.encoder if vectors is None else None
        minority, notices = find_minority(texts, self.language, self.minority, encoder, workers, progress)
        vars(reader := self.replace(minority=minority)).update(vars(self))  # keeps the encoder
        return reader, notices

    def tokenizer(self, plain: Tokenizer) -> Tokenizer:
        return replace(plain, others=tuple(self.minority.languages)) if self.minority else plain

    @property
    def has_sentiment(self) -> bool:
        """Outside English it takes an encoder's network. Static vectors are no better than chance."""
        return self.language == "en" or bool(self.language and self.encoder_name and not self.static)

    def ignoring(self, words: tuple[str, ...]) -> "Reader":
        vars(reader := self.replace(ignored=words)).update(vars(self))  # keeps the encoder
        return reader

    def source(self, vectors: np.ndarray | None) -> Encoder | np.ndarray:
        """Where texts get their vectors from."""
        if vectors is not None:
            return vectors
        if self.own_vectors or not self.encoder:
            raise InputError("This analysis was made from your own vectors, so new texts need theirs too (--vectors).")
        return self.encoder

    def phrases(self, phrases: Sequence[str]) -> dict[str, np.ndarray]:
        """Their vectors; nothing without an encoder."""
        return dict(zip(phrases, self.encoder.encode(phrases).astype(np.float32), strict=True)) if self.encoder else {}

    @property
    def embed(self) -> Embed | None:
        """Gives phrases vectors that can be compared with the passages'."""
        encoder, adapter = self.encoder, adapter_for(self.encoder) if self.language else None
        if encoder is None:
            return None
        return lambda phrases: (adapter or np.asarray)(encoder.exact.encode(phrases).astype(np.float32))

    def meaning_of(self, texts: Encoded) -> Meaning | None:
        """For choosing among names."""
        if (encoder := self.encoder) is None:
            return None
        return Meaning(texts.meaning, lambda phrases: encoder.encode(phrases).astype(np.float32))

    def side(self, aspect: Aspect) -> str | None:
        """Whether an aspect is "positive" or "negative"."""
        if aspect.side == "both" or (aspect.side == "auto" and not self.has_sentiment):
            return None
        if not self.has_sentiment:
            raise InputError(
                f"'{aspect.name}' has a side. Outside English that needs an encoder, and does not work with --fast."
            )
        model = sentiment_model(self.language, self.encoder)
        vectors = self.encoder.encode(aspect.keywords) if self.encoder and model.head else None
        return model.side(aspect.keywords, vectors) if aspect.side == "auto" else aspect.side

    def read(
        self,
        of_rows: Sequence[str],
        source: Encoder | np.ndarray,
        progress: Progress,
        first_row: int = 0,
        leans: np.ndarray | None = None,
    ) -> Distinct:
        """`source` is the encoder, or the caller's vector for each row. `leans` overrule `lean`, row by row."""
        rows = np.array([row for row, text in enumerate(of_rows) if text.strip()], int)
        contents = [of_rows[row].strip().encode() for row in rows]
        if isinstance(source, np.ndarray):
            source = _normalised(source[rows], first_row + rows)
            contents = [content + vector.tobytes() for content, vector in zip(contents, source, strict=True)]
        leans = np.full(len(rows), self.lean) if leans is None else leans[rows]
        # "The staff" is praise under one question and a complaint under another, and so is two texts.
        for i in np.flatnonzero(leans != self.lean).tolist():
            contents[i] += b"\xff%d" % leans[i]
        firsts, inverse = first_copies(contents)
        of_row = np.full(len(of_rows), -1, np.int32)
        of_row[rows] = inverse
        keys = np.frombuffer(b"".join(hashlib.sha256(contents[i]).digest()[:KEY_BYTES] for i in firsts), np.uint8)
        texts = [of_rows[row].strip() for row in rows[firsts]]
        source = source[firsts] if isinstance(source, np.ndarray) else source
        encoded = self._encoded(texts, source, progress, leans[firsts])
        return Distinct(of_row, Encoded(keys.reshape(-1, KEY_BYTES), *encoded))

    def _encoded(
        self, texts: list[str], source: Encoder | np.ndarray, progress: Progress, leans: np.ndarray
    ) -> tuple[np.ndarray, Passages]:
        cuts = [split_passages(text, self.language) if self.language else [(0, len(text))] for text in texts]
        counts = np.fromiter(map(len, cuts), np.int32, len(texts))
        spans = np.array([span for own in cuts for span in own], np.int32).reshape(-1, 2)
        wording = [
            readable(text[a:b] if len(own) > 1 else text) for text, own in zip(texts, cuts, strict=True) for a, b in own
        ]
        apart, several = np.repeat(counts > 1, counts) & isinstance(source, Encoder), np.flatnonzero(counts > 1)
        encoder = source if isinstance(source, Encoder) else self.encoder
        mixed = MixedPassages(self.minority, wording, counts, encoder, progress)
        if isinstance(source, Encoder):
            # The mean of a text's passages maps it as well as a second pass over the whole would.
            own = mixed.vectors()
            vectors, weighted = own[np.cumsum(counts) - counts], own[apart] * np.sqrt(np.diff(spans[apart]), dtype="f4")
            vectors[several] = unit(np.add.reduceat(weighted, np.cumsum(counts[several]) - counts[several]))
        else:
            vectors, own = source, np.repeat(source, counts, axis=0)
        sentiment = np.full((len(spans), 3), 1 / 3, PRECISION)
        if texts and self.has_sentiment:
            alone = mixed.sentiments(self.language, own)
            sentiment[:] = in_context(alone, np.repeat(np.arange(len(texts)), counts), np.repeat(leans, counts))
        if self.language and (adapter := adapter_for(encoder)):
            own, apart = adapter(own).astype(PRECISION), np.ones_like(apart)
        if self.ignored and encoder:
            # Relevance is read from the passages, which stay as they are.
            vectors, apart = _without(encoder.encode(self.ignored), vectors), np.ones_like(apart)
        return vectors, Passages(counts, spans, apart, own[apart], sentiment, mixed.foreign)


def _without(words: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """At right angles to the words."""
    axes, vectors = np.linalg.qr(words[: vectors.shape[1] // 4].astype(np.float32).T)[0], vectors.astype(np.float32)
    return unit(vectors - vectors @ axes @ axes.T).astype(PRECISION)


def choose_reader(
    name: str | None, vectors: np.ndarray | None, settings: Settings, language: str, column: str
) -> Reader:
    lean = question_lean(column)
    if vectors is None and not name:
        # The multilingual encoder's static vectors keep languages apart, and the bridge to English does not.
        name = (
            DEFAULT_ENCODER
            if language == "en" or (settings.fast and language.startswith("en,"))
            else MULTILINGUAL_ENCODER
        )
    if not name:
        return Reader(None, None, False, True, language, lean)
    encoder = (StaticEncoder if settings.fast else Encoder)(name)
    if vectors is not None and encoder.width != vectors.shape[1]:
        raise InputError(f"The vectors have {vectors.shape[1]} dimensions, and the encoder's have {encoder.width}.")
    reader = Reader(
        encoder.name, encoder.identity, settings.fast, vectors is not None, language, lean, revision=encoder.revision
    )
    vars(reader).update(encoder=encoder)
    return reader


def language_of(texts: Sequence[str], settings: Settings, tokenizer: Tokenizer) -> str:
    """Pretokenized texts have one too."""
    return tokenizer.language or settings.language or detect_language(texts)


def checked_vectors(vectors: Any, rows: int) -> np.ndarray:
    """An array of numbers is not copied, since it may be mapped from a file larger than the memory."""
    try:
        is_numeric = isinstance(vectors, np.ndarray) and vectors.dtype.kind in "fiub"
        array = np.asarray(vectors, None if is_numeric else np.float32)
    except (TypeError, ValueError) as error:
        raise InputError("The vectors must be a table of numbers, with one row for each text.") from error
    if array.ndim != 2 or len(array) != rows or array.shape[1] < 2:
        raise InputError(f"{rows:,} texts need as many vectors, one a row; their shape is {array.shape}.")
    return array


def _normalised(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    if len(wrong := rows[~np.isfinite(vectors := vectors.astype(np.float32)).all(axis=1)]):
        raise InputError(f"The vector in row {wrong[0]} (counted from 0) holds a value that is not a finite number.")
    return unit(vectors).astype(PRECISION)
