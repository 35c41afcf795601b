"""Texts as hashes, in which any keyword or example is found without reading or splitting them again."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foto.labels import members
from foto.words.tokens import Tokenizer, Tokens

INDEX_ARRAYS = "hashes", "lengths", "gists", "passage_lengths"


def gist(text: str) -> str:
    """What an example and a text must share to be the same."""
    return " ".join(text.casefold().split())


def among(texts: Sequence[str], examples: Sequence[str]) -> np.ndarray:
    wanted = set(map(gist, examples)) if len(texts) else set()
    return np.array([gist(text) in wanted for text in texts], bool) if wanted else np.zeros(len(texts), bool)


@dataclass(frozen=True)
class WordIndex:
    tokenizer: Tokenizer
    hashes: np.ndarray
    """Of each token's base form. The lowest bit says whether it was written in capitals."""
    lengths: np.ndarray
    texts: np.ndarray | Sequence[str]
    """Their `gists`, or what those are made from once an example needs them."""
    passage_lengths: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str], tokens: Tokens) -> "WordIndex":
        capitals = np.array([spelling.isupper() for spelling in tokens.spellings], np.uint64)[tokens.spelling_ids]
        hashes = _hashed(tokens.keys)[tokens.key_ids] << 1 | capitals
        return cls(tokens.tokenizer, hashes, tokens.saved.lengths, texts, tokens.saved.passage_lengths)

    def of_texts(self, texts: np.ndarray, passages: np.ndarray) -> "WordIndex":
        """`passages` are all of theirs."""
        hashes = self.hashes[members(self.lengths, texts)]
        return WordIndex(self.tokenizer, hashes, self.lengths[texts], self.gists[texts], self.passage_lengths[passages])

    @classmethod
    def joined(cls, parts: Sequence["WordIndex"]) -> "WordIndex":
        return cls(
            parts[0].tokenizer, *(np.concatenate([getattr(part, name) for part in parts]) for name in INDEX_ARRAYS)
        )

    @property
    def n_texts(self) -> int:
        return len(self.lengths)

    @cached_property
    def gists(self) -> np.ndarray:
        return self.texts if isinstance(self.texts, np.ndarray) else _hashed(map(gist, self.texts))

    def texts_of(self, tokens: np.ndarray) -> np.ndarray:
        return self._ends[0].searchsorted(tokens, "right")

    def passages_of(self, tokens: np.ndarray) -> np.ndarray:
        return self._ends[1].searchsorted(tokens, "right")

    @cached_property
    def _ends(self) -> list[np.ndarray]:
        return [np.cumsum(lengths, dtype=np.intp) for lengths in (self.lengths, self.passage_lengths)]

    @cached_property
    def _found(self) -> dict[str, np.ndarray]:
        return {}

    def find_keyword(self, keyword: str) -> np.ndarray:
        """As `Tokens.find_keyword`. Every step of a question asks again, so the places are kept."""
        if keyword not in self._found:
            self._found[keyword] = self._search(keyword)
        return self._found[keyword]

    def _search(self, keyword: str) -> np.ndarray:
        if not len(term := _hashed(self.tokenizer.term(keyword)) << 1 | 1):
            return np.empty(0, np.intp)
        starts = np.flatnonzero(self.hashes[: max(len(self.hashes) - len(term) + 1, 0)] | 1 == term[0])
        for step, key in enumerate(term[1:], start=1):
            starts = starts[self.hashes[starts + step] | 1 == key]
        starts = starts[self.texts_of(starts) == self.texts_of(starts + len(term) - 1)]
        return starts[self.hashes[starts] & 1 == 1] if self.tokenizer.needs_capitals(keyword) else starts

    def among(self, examples: Sequence[str]) -> np.ndarray:
        if not len(examples):
            return np.zeros(self.n_texts, bool)
        return np.isin(self.gists, _hashed(map(gist, map(self.tokenizer.own_words.of_example, examples))))


def _hashed(texts: Iterable[str]) -> np.ndarray:
    digests = (hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")
