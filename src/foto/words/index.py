"""Texts as hashes, in which any keyword or example is found without reading or splitting them again."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foto.words.tokens import Tokenizer, Tokens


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

    @property
    def n_texts(self) -> int:
        return len(self.lengths)

    @cached_property
    def gists(self) -> np.ndarray:
        return self.texts if isinstance(self.texts, np.ndarray) else _hashed(map(gist, self.texts))

    @cached_property
    def owners(self) -> np.ndarray:
        return np.repeat(np.arange(self.n_texts, dtype=np.int32), self.lengths)

    @cached_property
    def passages(self) -> np.ndarray:
        """Each token's."""
        return np.repeat(np.arange(len(self.passage_lengths), dtype=np.int32), self.passage_lengths)

    @cached_property
    def _keys(self) -> np.ndarray:
        return self.hashes >> 1 << 1

    def find_keyword(self, keyword: str) -> np.ndarray:
        """As `Tokens.find_keyword`."""
        if not len(term := _hashed(self.tokenizer.term(keyword)) << 1):
            return np.empty(0, np.intp)
        starts = np.flatnonzero(self._keys[: max(len(self._keys) - len(term) + 1, 0)] == term[0])
        for step, key in enumerate(term[1:], start=1):
            starts = starts[(self._keys[starts + step] == key) & (self.owners[starts + step] == self.owners[starts])]
        return starts[self.hashes[starts] & 1 == 1] if self.tokenizer.needs_capitals(keyword) else starts

    def among(self, examples: Sequence[str]) -> np.ndarray:
        if not len(examples):
            return np.zeros(self.n_texts, bool)
        return np.isin(self.gists, _hashed(map(gist, map(self.tokenizer.own_words.of_example, examples))))


def _hashed(texts: Iterable[str]) -> np.ndarray:
    digests = (hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")
