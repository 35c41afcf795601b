"""What is known about an aspect before any learning: the texts that speak for it and against it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from foto.aspects.keywords import holds_any
from foto.errors import InputError
from foto.relevance.protocol import Labels, Query, Texts
from foto.words.index import WordIndex

SEEDS, EXAMPLE_SEEDS = 50, 5
FEWEST_HITS = 5
"""Fewer texts than this do not show what a word means in the corpus."""


@dataclass(frozen=True)
class Seeds:
    labels: Labels
    support: np.ndarray
    """Weights of the texts to learn from. All zero where the corpus does not hold the aspect."""
    against: np.ndarray
    broader: np.ndarray
    """Texts of a wider subject that a phrase picks a part of. The cut-off stays above most of them."""
    query: np.ndarray | None
    """The keywords' mean vector, if there is an encoder."""


def gather(texts: Texts, asked: Query) -> Seeds:
    aspect, encoded, related, tokens, meaning = (
        asked.aspect,
        asked.vectors,
        asked.related,
        texts.index,
        texts.features.meaning,
    )
    given = Labels.of(aspect, tokens)
    allowed = ~given.rejected
    seeds = int(np.clip(len(meaning) // 40, 3, SEEDS))
    parts, understood, broader = [], False, np.zeros(len(meaning), bool)
    for keyword in aspect.keywords:
        holders = _holds_its_words(keyword, tokens) & allowed
        weights = holders.astype(np.float32)
        cosine = np.where(allowed, meaning @ encoded[keyword], -1) if encoded else np.zeros(len(meaning))
        # Texts that hold the keyword show what it means here. Where they are few, the encoder's idea of it fills in.
        if holders.sum() < seeds and np.sort(cosine[~holders])[-min(seeds, 5) :].sum() >= related * min(seeds, 5):
            nearest = np.argsort(-cosine, kind="stable")[:seeds]
            fading = np.linspace(2, 0.1, len(nearest))
            weights[nearest] += fading / fading.mean() * (1 - holders.sum() / seeds)
            understood = True
        parts.append(weights)
        if encoded:
            broader |= _of_broader_subject(keyword, tokens, weights, cosine)
    if aspect.like:
        parts.append((given.judged > 0) + _around(_outside(aspect.like, tokens), meaning, encoded))
    support = sum(part / np.sqrt(max(part.sum(), 1)) for part in parts) * allowed
    if not (understood or aspect.like or np.count_nonzero(support) >= FEWEST_HITS):
        support = np.zeros(len(meaning))

    broader &= support == 0
    against = given.rejected | holds_any(aspect.strike, tokens) | broader
    against = against + _around(_outside(aspect.unlike, tokens), meaning, encoded)
    query = np.mean([encoded[keyword] for keyword in aspect.keywords], axis=0) if encoded else None
    return Seeds(given, support, against * ~given.accepted, broader, query)


def _outside(examples: Sequence[str], index: WordIndex) -> list[str]:
    return [example for example in examples if not index.among([example]).any()]


def _holds_its_words(keyword: str, tokens: WordIndex) -> np.ndarray:
    """A text with the words of a phrase in another order is no hit, but is worth learning from."""
    words = [word for word in tokens.tokenizer.split(keyword) if word.isalnum()]
    scattered = np.all([holds_any([word], tokens) for word in words], axis=0) if len(words) > 1 else False
    return holds_any([keyword], tokens) | scattered


def _of_broader_subject(keyword: str, tokens: WordIndex, support: np.ndarray, cosine: np.ndarray) -> np.ndarray:
    """The phrase "late refund" asks for less than "refund" does, so the refund texts least like it count against it."""
    broader, words = np.zeros(len(cosine), bool), [word for word in tokens.tokenizer.split(keyword) if word.isalnum()]
    for word in filter(tokens.tokenizer.is_content, words) if len(words) > 1 else ():
        holders = holds_any([word], tokens)
        if support[holders].sum() > 0.6 * support.sum() and holders.sum() > 2.5 * np.count_nonzero(support):
            broader |= holders & (cosine <= np.median(cosine[holders]))
    return broader


def _around(examples: Sequence[str], meaning: np.ndarray, encoded: Mapping[str, np.ndarray]) -> np.ndarray:
    """Weights for the examples' nearest texts."""
    weights = np.zeros(len(meaning), np.float32)
    for example in examples:
        if example not in encoded:
            raise InputError(f"Without an encoder an example must be one of the texts, and '{example}' is not.")
        weights[np.argsort(-(meaning @ encoded[example]), kind="stable")[:EXAMPLE_SEEDS]] += 1
    return weights
