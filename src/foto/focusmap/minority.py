"""The texts of a corpus that are in other languages than most: how they are counted, read and linked to the rest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from foto.geometry import along_from, unit
from foto.labels import at_most
from foto.progress import Progress
from foto.records import Record
from foto.sentiment.model import sentiment_model
from foto.vectors.passages import Passages
from foto.vectors.sentences.bridge import Bridge, bridge_to
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import MULTILINGUAL_ENCODER, PINNED
from foto.vectors.sentences.hub import Unavailable
from foto.vectors.sentences.static import StaticEncoder
from foto.words.aside import OwnTexts
from foto.words.foreign import count_foreign, doubtful_share, foreign_languages, in_words
from foto.workers.local import Workers

LEAST_SHARE = 0.001
"""Fewer foreign texts than this are strays, which are not worth the download and the memory of a second encoder."""
LEAST_OF_DOUBTFUL = 0.05
"""Where fewer of the texts that fail the dictionary are surely foreign, most of the others hold names or jargon."""
LOOKED_AT, BLOCK = 5000, 128
NEAR_ENOUGH = 0.2
"""The centred cosine from which a text in the main language is on the same matter as a foreign one.

At 0.3 islands remain. Lower, a matter that only foreign texts raise is dissolved among unrelated ones.
"""


class Minority(Record, frozen=True):
    main: str
    languages: list[str]
    strict: bool = False
    """Whether only a text that is surely foreign counts."""

    @property
    def expected(self) -> list[str]:
        return [] if self.strict else self.languages

    def among(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([bool(code) for code in foreign_languages(texts, self.main, self.expected)], bool)


def across_languages(neighbours: np.ndarray, passages: Passages, meaning: np.ndarray, first: int = 0) -> np.ndarray:
    """Every other neighbour of a foreign text, from the `first` on, becomes one in the main language, if that is near.

    Foreign texts resemble each other more than their translations. Left alone they form an island in the graph, which
    is then taken for another matter than the aspect's.
    """
    foreign = passages.foreign[passages.starts]
    if not foreign[first:].any() or foreign.all():
        return neighbours
    rows, k, neighbours = first + np.flatnonzero(foreign[first:]), neighbours.shape[1], neighbours.copy()
    for row, cosines in zip(rows, _centred_cosines(meaning, rows), strict=True):
        near = np.flatnonzero((cosines >= NEAR_ENOUGH) & ~foreign)
        near = near[np.argsort(-cosines[near], kind="stable")[:k]]
        turns = np.argsort(np.r_[np.arange(len(near)), np.arange(k)], kind="stable")
        merged = list(dict.fromkeys(np.r_[near, neighbours[row]][turns].tolist()))
        neighbours[row] = np.resize(merged, k)
    return neighbours


def _centred_cosines(meaning: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Each row's to all texts."""
    centre = meaning.mean(axis=0)
    for block in np.array_split(rows, 1 + len(rows) // BLOCK):
        yield from along_from(centre, meaning, unit(meaning[block] - centre))


@dataclass(frozen=True)
class MixedPassages:
    """Some texts' passages, of which the foreign ones are read by the multilingual encoder."""

    minority: Minority | None
    wording: Sequence[str]
    counts: np.ndarray
    encoder: Encoder | None
    progress: Progress

    @cached_property
    def foreign(self) -> np.ndarray:
        """A passage is too short to tell by, so it has its text's language."""
        if not self.minority:
            return np.zeros(len(self.wording), bool)
        spans = zip(np.cumsum(self.counts).tolist(), self.counts.tolist(), strict=True)
        texts = [" ".join(self.wording[end - count : end]) for end, count in spans]
        return np.repeat(self.minority.among(texts), self.counts)

    @cached_property
    def _bridge(self) -> Bridge | None:
        return bridge_to(self.encoder) if self.foreign.any() else None

    @cached_property
    def _multilingual(self) -> np.ndarray:
        assert self._bridge
        return self._bridge.source.encode(list(compress(self.wording, self.foreign)), self.progress)

    def vectors(self) -> np.ndarray:
        assert self.encoder
        if not self._bridge:
            return self.encoder.encode(self.wording, self.progress)
        usual = self.encoder.encode(list(compress(self.wording, ~self.foreign)), self.progress)
        vectors = np.empty((len(self.wording), usual.shape[1]), usual.dtype)
        vectors[~self.foreign], vectors[self.foreign] = usual, self._bridge(self._multilingual)
        return vectors

    def sentiments(self, language: str | None, vectors: np.ndarray) -> np.ndarray:
        """The model of English words makes nonsense of others, so those are read by their vectors or not at all."""
        found = sentiment_model(language, self.encoder).predict_proba(self.wording, vectors)
        if language == "en" and (foreign := self.foreign).any():
            encoder = self._bridge.source if self._bridge else self.encoder
            if encoder is None or isinstance(encoder, StaticEncoder):
                found[foreign] = 0, 1, 0
            else:
                own = self._multilingual if self._bridge else vectors[foreign]
                found[foreign] = sentiment_model(None, encoder).predict_proba(
                    list(compress(self.wording, foreign)), own
                )
        return found


def find_minority(
    texts: OwnTexts,
    language: str,
    known: Minority | None,
    encoder: Encoder | None,
    workers: Workers,
    progress: Progress,
) -> tuple[Minority | None, list[str]]:
    """From all rows, with a notice. `encoder` is None for the caller's own vectors."""
    main, *named = language.split(",")
    sure = _count(texts, Minority(main, []), workers, progress)
    languages = sorted({*named, *sure, *(known.languages if known else ())})
    if not languages:
        return None, []
    multilingual = bool(encoder and encoder.identity == PINNED[MULTILINGUAL_ENCODER].identity)
    static = isinstance(encoder, StaticEncoder)
    if not (known or named) and sure.total() < LEAST_SHARE * len(texts):
        codes = ",".join([main, *sorted(sure, key=lambda code: (-sure[code], code))[:5]])
        remedy = f"So few are found by meaning only after a fit with --language {codes}."
        return None, [] if multilingual and not static else [f"{in_words(sure, main)}. {remedy}"]
    if known or named:
        strict = bool(known and known.strict)
    else:
        some = texts.at(at_most(np.arange(len(texts)), LOOKED_AT), workers)
        strict = sure.total() / len(texts) < LEAST_OF_DOUBTFUL * doubtful_share(some, main)
    minority = Minority(main, languages, strict)
    if not (counts := sure if strict else _count(texts, minority, workers, progress)):
        return minority, []
    try:
        bridged = bridge_to(encoder)
    except Unavailable as error:
        if known:
            raise
        return None, [f"{in_words(counts, main)}. Only keywords in their own language find them. {error}"]
    if bridged or (multilingual and not static):
        how = "They were read with the multilingual encoder."
    elif multilingual:
        how = "With --fast, only keywords in their own language find them. Without it, their meaning does."
    else:
        how = f"A keyword finds them only if your {'encoder is' if encoder else 'vectors are'} multilingual."
    return minority, [f"{in_words(counts, main)}. {how}"]


def _count(texts: OwnTexts, minority: Minority, workers: Workers, progress: Progress) -> Counter[str]:
    return sum(texts.in_parts(_count_part, minority, workers, "Telling the languages", progress), Counter())


def _count_part(texts: Sequence[str], minority: Minority) -> Counter[str]:
    return count_foreign(texts, minority.main, minority.expected)
