"""All tokens of a corpus in one array, and the search for words and phrases in it."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from foto.records import Record
from foto.words.language import base_form, stop_words_with
from foto.words.own_words import OwnWords
from foto.words.split import split_words

Term = tuple[str, ...]
"""A word or phrase, as the base forms of its words."""
_NO_SPACES = "[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]"
_UNSPACED = re.compile(f"(?<={_NO_SPACES}) | (?={_NO_SPACES})")
# One Latin letter; a name blacked out as XXXX; or hiragana alone, in which Japanese writes particles and endings.
_SLIGHT = re.compile("[a-zA-Z]|[xX]{3,}|[ぁ-ゖ]+")


@dataclass(frozen=True)
class Tokenizer:
    language: str | None
    """A code, or several joined by commas. None for pretokenized texts, which are only split on white space."""
    own_words: OwnWords = field(default_factory=OwnWords)
    """Which part of a text is read at all."""
    ignored: tuple[str, ...] = ()
    """Words and phrases that describe no topic. They can still be asked for."""
    others: tuple[str, ...] = ()
    """Languages of a few texts, which only add their stop words."""

    @cached_property
    def known_keys(self) -> dict[str, str]:
        return {}

    def split(self, text: str) -> list[str]:
        return split_words(text, self.language) if self.language else text.split()

    def key(self, spelling: str) -> str:
        return self.known_keys.get(spelling) or (base_form(spelling, self.language) if self.language else spelling)

    def term(self, keyword: str) -> Term:
        return tuple(map(self.key, self.split(keyword)))

    def has_word(self, text: str) -> bool:
        return any(map(self.is_content, self.split(text)))

    def is_stop_word(self, spelling: str) -> bool:
        word = spelling.casefold().removesuffix("'s")
        return self.language is not None and word in stop_words_with(self.language, self.others)

    def needs_capitals(self, keyword: str) -> bool:
        """The keywords "US" and "IT" do not match the pronouns."""
        return len(keyword) > 1 and keyword.isupper() and self.is_stop_word(keyword)

    def is_content(self, spelling: str) -> bool:
        """Whether a token can describe a topic: no stop word, number, mark, link or address."""
        if not self.language:
            return True
        address = "@" in spelling or "/" in spelling or spelling.lower().startswith("www.")
        letters = any(map(str.isalpha, spelling))
        return letters and not (address or _SLIGHT.fullmatch(spelling) or self.is_stop_word(spelling))


class SavedTokens(Record, frozen=True):
    spellings: list[str]
    keys: list[str]
    ids: np.ndarray
    lengths: np.ndarray
    passage_lengths: np.ndarray


class Tokens:
    """The texts' tokens, end to end. Token i is `spellings[spelling_ids[i]]` and stands in text `owners[i]`."""

    def __init__(self, texts: Iterable[str | Sequence[str]], tokenizer: Tokenizer) -> None:
        """A text may be given as its passages."""
        spellings: dict[str, int] = {}
        ids, lengths, passage_lengths = array("i"), array("i"), array("i")
        for text in texts:
            before = len(ids)
            for tokens in map(tokenizer.split, [text] if isinstance(text, str) else text):
                ids.extend([spellings.setdefault(token, len(spellings)) for token in tokens])
                passage_lengths.append(len(tokens))
            lengths.append(len(ids) - before)
        arrays = (np.array(numbers, np.int32) for numbers in (ids, lengths, passage_lengths))
        self._set(SavedTokens(list(spellings), list(map(tokenizer.key, spellings)), *arrays), tokenizer)

    @classmethod
    def restored(cls, saved: SavedTokens, tokenizer: Tokenizer) -> "Tokens":
        (tokens := cls([], tokenizer))._set(saved, tokenizer)
        return tokens

    def _set(self, saved: SavedTokens, tokenizer: Tokenizer) -> None:
        keys, ids, lengths = saved.keys, saved.ids, saved.lengths
        self.saved, self.tokenizer, self.spellings, self.spelling_ids = saved, tokenizer, saved.spellings, ids
        self.n_texts = len(lengths)
        self.owners = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        self.key_index: dict[str, int] = {}
        self.key_ids = np.array([self.key_index.setdefault(key, len(self.key_index)) for key in keys], np.int32)[ids]

    def of_texts(self, rows: np.ndarray) -> "Tokens":
        """The tokens of some texts, given in rising order, each as one passage."""
        ids, lengths = self.spelling_ids[np.isin(self.owners, rows)], self.saved.lengths[rows]
        return Tokens.restored(self.saved.replace(ids=ids, lengths=lengths, passage_lengths=lengths), self.tokenizer)

    def by_passage(self) -> "Tokens":
        """With each passage as a text."""
        return Tokens.restored(self.saved.replace(lengths=self.saved.passage_lengths), self.tokenizer)

    def followed_by(self, other: "Tokens") -> "Tokens":
        own, later = self.saved, other.saved
        spellings = {spelling: i for i, spelling in enumerate(own.spellings)}
        added = [key for word, key in zip(later.spellings, later.keys, strict=True) if word not in spellings]
        ids = np.array([spellings.setdefault(word, len(spellings)) for word in later.spellings], np.int32)
        lengths = np.r_[own.lengths, later.lengths], np.r_[own.passage_lengths, later.passage_lengths]
        joined = SavedTokens(list(spellings), own.keys + added, np.r_[own.ids, ids[later.ids]], *lengths)
        return Tokens.restored(joined, self.tokenizer)

    def remember_keys(self) -> None:
        """Spares the tokenizer its dictionary for these spellings from now on."""
        self.tokenizer.known_keys.update(zip(self.spellings, self.saved.keys, strict=True))

    @cached_property
    def keys(self) -> list[str]:
        return list(self.key_index)

    @cached_property
    def is_content(self) -> np.ndarray:
        content = np.array([self.tokenizer.is_content(spelling) for spelling in self.spellings], bool)
        content = content[self.spelling_ids]
        if self.tokenizer.language:
            # Mentions and hashtags can be asked for, but describe no topic.
            marks = np.r_[self.find(("@",)), self.find(("#",))]
            marks = marks[marks + 1 < len(content)]
            content[marks[self.owners[marks] == self.owners[marks + 1]] + 1] = False
        for term in map(self.tokenizer.term, self.tokenizer.ignored):
            content[self.find(term)[:, None] + np.arange(len(term))] = False
        return content

    @cached_property
    def is_content_key(self) -> np.ndarray:
        """A key counts with all its spellings, so one that is mostly a stop word ("this", "tis") describes nothing."""
        uses, as_content = (np.bincount(self.key_ids, own, len(self.keys)) for own in (None, self.is_content))
        return 2 * as_content >= uses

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

    def texts_of(self, tokens: np.ndarray) -> np.ndarray:
        return self.owners[tokens]

    def find_keyword(self, keyword: str) -> np.ndarray:
        """Like `find`, for a keyword as typed."""
        starts = self.find(self.tokenizer.term(keyword))
        if self.tokenizer.needs_capitals(keyword):
            return starts[np.array([self.spellings[i].isupper() for i in self.spelling_ids[starts]], bool)]
        return starts

    def count(self, starts: np.ndarray) -> np.ndarray:
        """How many of these tokens each text holds."""
        return np.bincount(self.owners[starts], minlength=self.n_texts)

    def commonest_spelling(self, starts: np.ndarray, length: int) -> str:
        """How the runs of tokens that begin at `starts` are usually written."""
        runs = self.spelling_ids[starts[:: 1 + len(starts) // 200, None] + np.arange(length)]
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        for ids, uses in Counter(map(tuple, runs.tolist())).items():
            form = _UNSPACED.sub("", " ".join(self.spellings[i] for i in ids))
            forms[form.lower()][form] += uses
        lower, cased = max(forms.items(), key=lambda item: item[1].total())
        usual = cased.most_common(1)[0][0]
        # A first capital stays only where it is the rule, as in names, not where a sentence or a headline began.
        return lower if usual.istitle() and cased[lower] >= 0.15 * cased.total() else usual
