"""What is known about an aspect before any learning: the texts that speak for it and against it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from foto.aspects.definition import Aspect
from foto.aspects.keywords import first_keyword, holds_any
from foto.errors import InputError
from foto.words.index import WordIndex, gist
from foto.words.tokens import Tokens

SEEDS, EXAMPLE_SEEDS = 50, 5
FEWEST_HITS = 5
"""Fewer texts than this do not show what a word means in the corpus."""


@dataclass(frozen=True)
class Verdicts:
    """Texts that the user's own words decide, whatever the model thinks."""

    keyword: np.ndarray
    """The first keyword that each text holds; -1 for none."""
    accepted: np.ndarray
    rejected: np.ndarray
    judged: np.ndarray
    """1 for a text given as an example, -1 for one given as an example against, and otherwise 0."""

    def first(self, count: int) -> "Verdicts":
        return Verdicts(self.keyword[:count], self.accepted[:count], self.rejected[:count], self.judged[:count])


@dataclass(frozen=True)
class Evidence:
    verdicts: Verdicts
    support: np.ndarray
    """Weights of the texts to learn from. All zero where the corpus does not hold the aspect."""
    doubt: np.ndarray
    broader: np.ndarray
    """Texts of a wider subject that a phrase picks a part of. The cut-off stays above most of them."""
    query: np.ndarray | None
    """The keywords' mean vector, if there is an encoder."""


def verdicts(aspect: Aspect, texts: Sequence[str], tokens: Tokens) -> Verdicts:
    return decided(aspect, tokens, among(texts, aspect.like), among(texts, aspect.unlike))


def decided(aspect: Aspect, tokens: Tokens | WordIndex, liked: np.ndarray, unliked: np.ndarray) -> Verdicts:
    """An example outweighs an exclusion, and an exclusion a keyword."""
    keyword, rejected = first_keyword(aspect, tokens), unliked | (holds_any(aspect.exclude, tokens) & ~liked)
    return Verdicts(keyword, ((keyword >= 0) | liked) & ~rejected, rejected, (liked & ~unliked).astype(int) - unliked)


def outside(examples: Sequence[str], texts: Sequence[str]) -> list[str]:
    """The examples that are none of the texts."""
    return [
        example
        for example, found in zip(examples, among(examples, texts) if examples else [], strict=True)
        if not found
    ]


def gather(
    aspect: Aspect,
    texts: Sequence[str],
    tokens: Tokens,
    meaning: np.ndarray,
    encoded: Mapping[str, np.ndarray],
    related: float,
) -> Evidence:
    """`encoded` has the vectors of the aspect's phrases, or is empty; `related` is the cosine that means related."""
    given = verdicts(aspect, texts, tokens)
    allowed = ~given.rejected
    seeds = int(np.clip(len(texts) // 40, 3, SEEDS))
    parts, understood, broader = [], False, np.zeros(len(texts), bool)
    for keyword in aspect.keywords:
        holders = _holds_its_words(keyword, tokens) & allowed
        weights = holders.astype(np.float32)
        cosine = np.where(allowed, meaning @ encoded[keyword], -1) if encoded else np.zeros(len(texts))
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
        parts.append((given.judged > 0) + _around(outside(aspect.like, texts), meaning, encoded))
    support = sum(part / np.sqrt(max(part.sum(), 1)) for part in parts) * allowed
    if not (understood or aspect.like or np.count_nonzero(support) >= FEWEST_HITS):
        support = np.zeros(len(texts))

    broader &= support == 0
    against = given.rejected | holds_any(aspect.strike, tokens) | broader
    doubt = against + _around(outside(aspect.unlike, texts), meaning, encoded)
    query = np.mean([encoded[keyword] for keyword in aspect.keywords], axis=0) if encoded else None
    return Evidence(given, support, doubt * ~given.accepted, broader, query)


def among(texts: Sequence[str], examples: Sequence[str]) -> np.ndarray:
    wanted = set(map(gist, examples))
    if not wanted:
        return np.zeros(len(texts), bool)
    return np.array([gist(text) in wanted for text in texts], bool)


def _holds_its_words(keyword: str, tokens: Tokens) -> np.ndarray:
    """A text with the words of a phrase in another order is no hit, but is worth learning from."""
    words = [word for word in tokens.tokenizer.split(keyword) if word.isalnum()]
    scattered = np.all([holds_any([word], tokens) for word in words], axis=0) if len(words) > 1 else False
    return holds_any([keyword], tokens) | scattered


def _of_broader_subject(keyword: str, tokens: Tokens, support: np.ndarray, cosine: np.ndarray) -> np.ndarray:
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
