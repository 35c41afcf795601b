"""Finds an aspect's keywords in the corpus."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from foto.aspects.definition import Aspect
from foto.words.index import WordIndex
from foto.words.tokens import Tokens


def keyword_counts(aspect: Aspect, tokens: Tokens) -> np.ndarray:
    """How often each text holds a keyword. Two keywords that start at one word count once."""
    return tokens.count(np.unique(np.concatenate([tokens.find_keyword(keyword) for keyword in aspect.keywords])))


def holds_any(keywords: Sequence[str], tokens: Tokens | WordIndex) -> np.ndarray:
    holds = np.zeros(tokens.n_texts, bool)
    for keyword in keywords:
        holds[tokens.texts_of(tokens.find_keyword(keyword))] = True
    return holds


def first_keyword(aspect: Aspect, tokens: Tokens | WordIndex) -> np.ndarray:
    """For each text, the index of the first keyword that it holds; -1 for none."""
    holds = np.array([holds_any([keyword], tokens) for keyword in aspect.keywords])
    return np.where(holds.any(axis=0), holds.argmax(axis=0), -1)


def missing_keywords(aspect: Aspect, tokens: Tokens) -> dict[str, str | None]:
    """The keywords that no text holds, each with the nearest spelling that one does, if there is any."""
    return {word: _nearest_spelling(word, tokens) for word in aspect.keywords if not len(tokens.find_keyword(word))}


def _nearest_spelling(keyword: str, tokens: Tokens) -> str | None:
    spellings = {spelling.lower(): spelling for spelling in tokens.spellings}
    words = []
    for word in tokens.tokenizer.split(keyword):
        if len(tokens.find_keyword(word)):
            words.append(word)
        elif close := get_close_matches(word.lower(), spellings, n=1, cutoff=0.82):
            words.append(close[0] if tokens.tokenizer.language else spellings[close[0]])
        else:
            return None
    return " ".join(words) if len(tokens.find_keyword(" ".join(words))) else None
