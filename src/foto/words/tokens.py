"""All tokens of a corpus in one array, and the search for words and phrases in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foto.words.language import base_form, stop_words
from foto.words.split import split_words

Term = tuple[str, ...]
"""A word or phrase, as the base forms of its words."""


@dataclass(frozen=True)
class Tokenizer:
    language: str | None
    """None for pretokenized texts, which are split on white space and left as they are."""

    def split(self, text: str) -> list[str]:
        return split_words(text, self.language) if self.language else text.split()

    def key(self, spelling: str) -> str:
        return base_form(spelling, self.language) if self.language else spelling

    def term(self, keyword: str) -> Term:
        return tuple(map(self.key, self.split(keyword)))

    def has_word(self, text: str) -> bool:
        return any(map(self.is_content, self.split(text)))

    def is_stop_word(self, spelling: str) -> bool:
        return self.language is not None and spelling.casefold().removesuffix("'s") in stop_words(self.language)

    def is_content(self, spelling: str) -> bool:
        """Whether a token can describe a topic: no stop word, number, mark, link or address."""
        if not self.language:
            return True
        address = "@" in spelling or spelling.lower().startswith(("http", "www."))
        letters = sum(character.isalpha() for character in spelling)
        # Japanese has no list of stop words, but writes its particles and endings in hiragana alone.
        slight = (len(spelling) == 1 and spelling.isascii()) or all("ぁ" <= letter <= "ゖ" for letter in spelling)
        return letters > 0 and not (address or slight or self.is_stop_word(spelling))


class Tokens:
    """The texts' tokens, end to end. Token i is `spellings[spelling_ids[i]]` and stands in text `owners[i]`."""

    def __init__(self, texts: Sequence[str], tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.n_texts = len(texts)
        spellings: dict[str, int] = {}
        ids: list[int] = []
        lengths = []
        for text in texts:
            tokens = tokenizer.split(text)
            ids += [spellings.setdefault(token, len(spellings)) for token in tokens]
            lengths.append(len(tokens))
        self.spellings = list(spellings)
        self.spelling_ids = np.array(ids, np.int32)
        self.owners = np.repeat(np.arange(len(texts), dtype=np.int32), lengths)
        self.key_index: dict[str, int] = {}
        keys = [self.key_index.setdefault(tokenizer.key(spelling), len(self.key_index)) for spelling in spellings]
        self.key_ids = np.array(keys, np.int32)[self.spelling_ids]

    def of_texts(self, rows: np.ndarray) -> "Tokens":
        """The tokens of some texts, given in rising order."""
        kept = np.isin(self.owners, rows)
        subset = Tokens([], self.tokenizer)
        subset.n_texts, subset.spellings, subset.key_index = len(rows), self.spellings, self.key_index
        subset.spelling_ids, subset.key_ids = self.spelling_ids[kept], self.key_ids[kept]
        subset.owners = np.searchsorted(rows, self.owners[kept]).astype(np.int32)
        return subset

    @cached_property
    def keys(self) -> list[str]:
        return list(self.key_index)

    @cached_property
    def is_content(self) -> np.ndarray:
        content = np.array([self.tokenizer.is_content(spelling) for spelling in self.spellings], bool)
        content = content[self.spelling_ids]
        if self.tokenizer.language and "@" in self.key_index:
            mentions = self.find(("@",)) + 1
            content[mentions[mentions < len(content)]] = False
        return content

    @cached_property
    def _by_key(self) -> tuple[np.ndarray, np.ndarray]:
        ends = np.cumsum(np.bincount(self.key_ids, minlength=len(self.key_index)))
        return np.argsort(self.key_ids, kind="stable"), np.r_[0, ends]

    def find(self, term: Term) -> np.ndarray:
        """Where each occurrence of the term starts."""
        if not term or any(key not in self.key_index for key in term):
            return np.empty(0, np.intp)
        order, bounds = self._by_key
        first = self.key_index[term[0]]
        starts = order[bounds[first] : bounds[first + 1]]
        for step, key in enumerate(term[1:], start=1):
            starts = starts[starts + step < len(self.key_ids)]
            same_text = self.owners[starts + step] == self.owners[starts]
            starts = starts[same_text & (self.key_ids[starts + step] == self.key_index[key])]
        return starts

    def find_keyword(self, keyword: str) -> np.ndarray:
        """Like `find`, for a keyword as typed. "US" and "IT" do not match the pronouns."""
        starts = self.find(self.tokenizer.term(keyword))
        if len(keyword) > 1 and keyword.isupper() and self.tokenizer.is_stop_word(keyword):
            return starts[np.array([self.spellings[i].isupper() for i in self.spelling_ids[starts]], bool)]
        return starts

    def count(self, starts: np.ndarray) -> np.ndarray:
        """How many of these tokens each text holds."""
        return np.bincount(self.owners[starts], minlength=self.n_texts)

    def commonest_spelling(self, starts: np.ndarray, length: int) -> str:
        """How the runs of tokens that begin at `starts` are usually written."""
        forms: dict[str, list[str]] = defaultdict(list)
        joint = "" if self.tokenizer.language in ("zh", "ja", "th") else " "
        for ids in self.spelling_ids[starts[:: 1 + len(starts) // 200, None] + np.arange(length)].tolist():
            form = joint.join(self.spellings[i] for i in ids)
            forms[form.lower()].append(form)
        lower, cased = max(forms.items(), key=lambda item: len(item[1]))
        usual = max(cased, key=cased.count)
        # A first capital stays only where it is the rule, as in names, not where a sentence or a headline began.
        return lower if usual.istitle() and cased.count(lower) >= 0.15 * len(cased) else usual
