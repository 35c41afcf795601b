"""Each token's word class, so that a name can be a noun phrase.

English has a small network over a window of hashed words, distilled from spaCy: see training/README.md. Other languages
go by capitals and articles.
"""

import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from foto.words.tokens import Tokens

CLASSES = "other", "noun", "proper", "person", "adjective", "past", "ing", "verb"
OTHER, NOUN, PROPER, PERSON, ADJECTIVE, PAST, ING, VERB = range(len(CLASSES))
BUCKETS, WINDOW, BLOCK = 2**15, (-2, -1, 0, 1), 4096
WEIGHTS = Path(__file__).with_name("tagger.safetensors")
_ARTICLES = {
    "fr": "le la les l un une des du de d au aux mon ma mes votre vos ce cette",
    "es": "el la los las un una del al de mi mis su sus",
    "it": "il lo la i gli le l un una del della dei delle al alla di mio mia",
    "pt": "o a os as um uma do da dos das no na de meu minha",
    "nl": "de het een mijn geen",
}
_TITLES = "herr herrn frau dr mr mme m sr sra señor señora signor signora dhr mevrouw"


def word_classes(tokens: Tokens) -> np.ndarray:
    language = (tokens.tokenizer.language or "").partition(",")[0]
    if not len(tokens.owners):
        return np.empty(0, np.int8)
    if language != "en":
        return _by_signs(tokens, language)
    vectors = _weights()["buckets"][features(tokens.spellings)].sum(axis=1)
    blocks = np.array_split(windows(tokens.spelling_ids, tokens.owners), 1 + len(tokens.owners) // BLOCK)
    return np.concatenate([logits(_weights(), vectors.take(block, axis=0)).argmax(axis=1) for block in blocks]).astype(
        np.int8
    )


def features(spellings: Sequence[str]) -> np.ndarray:
    """The buckets of each spelling's word, ending and shape; and last those of a text's edge."""

    def traits(word: str) -> tuple[str, ...]:
        lower, shape = word.lower(), f"{word[:1].isupper()}{word.isupper()}{word.isalpha()}"
        return f"a{lower}", f"b{lower}", f"c{lower[-3:]}", f"d{lower[-1:]}{shape}"

    return np.array(
        [[zlib.crc32(own.encode(errors="replace")) % BUCKETS for own in traits(w)] for w in [*spellings, ""]]
    )


def windows(ids: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The spellings around each token; -1 beyond its text."""
    places = np.arange(len(ids), dtype=np.int32)[:, None] + np.array(WINDOW, np.int32)
    within = places.clip(0, len(ids) - 1)
    return np.where((places == within) & (owners[within] == owners[:, None]), ids[within], -1)


def logits(weights: Mapping[str, Any], around: Any) -> Any:
    """`around` is tokens by window by features. It serves NumPy and, in training, JAX."""
    hidden = around.reshape(len(around), -1) @ weights["hidden"] + weights["bias"]
    return hidden.clip(0) @ weights["output"]


@cache
def _weights() -> dict[str, np.ndarray]:
    return {name: array.astype(np.float32) for name, array in load_file(WEIGHTS).items()}


def _by_signs(tokens: Tokens, language: str) -> np.ndarray:
    """German capitalises its nouns. Elsewhere a noun often follows an article, and failing those any word may be."""

    def share(holds: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Of the uses of each token's word."""
        return (np.bincount(tokens.key_ids, holds & among) / np.bincount(tokens.key_ids, among).clip(1))[tokens.key_ids]

    def after(words: str) -> np.ndarray:
        return np.r_[np.isin([word.lower() for word in tokens.spellings], words.split()), False][previous]

    previous, content = windows(tokens.spelling_ids, tokens.owners)[:, WINDOW.index(-1)], tokens.is_content
    inside = np.array([*(word.isalpha() for word in tokens.spellings), False])[previous]
    capitals = share(np.array([word[0].isupper() for word in tokens.spellings])[tokens.spelling_ids], inside) > 0.5
    person = capitals & (share(after(_TITLES), content) > 0.2)
    if language == "de" and capitals[content].mean() > 0.1:
        classes = np.where(capitals, NOUN, OTHER)
    elif articles := _ARTICLES.get(language) or (language == "de" and "der die das den dem ein eine einen mein meine"):
        classes = np.select([capitals, share(after(articles), content) > 0.15], [PROPER, NOUN], OTHER)
    else:
        classes = np.where(capitals, PROPER, NOUN)
    return np.select([~content, person], [OTHER, PERSON], classes).astype(np.int8)
