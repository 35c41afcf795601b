"""Noun phrases that could name a group of texts, each with how well its words single the group out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from foto.topics import tuning
from foto.topics.catalogue import catalogue
from foto.words.brands import shared_brands
from foto.words.tagger import ADJECTIVE, CLASSES, ING, NOUN, OTHER, PAST, PERSON, PROPER, VERB, word_classes
from foto.words.tokens import Term, Tokens

PARTICLES = "up", "out", "off", "back"
AND = {"en": " and ", "de": " und ", "fr": " et ", "es": " y ", "it": " e ", "pt": " e ", "nl": " en "} | {
    "zh": "与",
    "ja": "と",
}
_NOMINAL = re.compile(r"(?:ion|ment|al|ance|ence|y|ure)s?")
# Nouns that head no name, and words that narrow none.
_VAGUE = """
    thing things lot bit way time times day days today yesterday tomorrow week month year minute hour people person
    reason kind type sort couple someone anyone thanks thank idea case fact end part point place number example matter
    nothing none minutes hours issue problem experience
"""
_EMPTY = """
    good great bad nice best better worst worse excellent amazing awesome terrible horrible awful poor wonderful lovely
    fantastic perfect brilliant possible able sure little much many several few whole entire certain next last first
    second previous use try take give come put look think see find keep need happen ask love hate wonder like help work
    make say want do get go know tell seem let
"""


class Phrase(NamedTuple):
    text: str
    keys: frozenset[int]
    """Its words. Two phrases of the same words are one name."""
    fit: float
    """The F-measure with which its words find the group."""
    parent: str = ""
    """Of a name from the catalogue."""
    joined: bool = False
    """Whether it is two nouns with "and"."""
    merit: float = 0.0
    """As a name."""


def naming_classes(tokens: Tokens) -> np.ndarray:
    """Each token's word class. What may stand in no name has none: a stop word, a person, or a shared brand."""
    ids, classes = tokens.key_ids, word_classes(tokens)
    persons = np.bincount(ids, classes == PERSON) > tuning.PERSON * np.bincount(ids)
    barred = ~tokens.is_content | persons[ids] | (classes == PERSON) | shared_brands(tokens, classes)
    # A spelling that is mostly a verb is one here too: "did my card arrive".
    spelt, nominal = tokens.spelling_ids, np.isin(classes, (NOUN, PROPER))
    stray = nominal & (np.bincount(spelt, nominal) < tuning.NOUNISH * np.bincount(spelt))[spelt]
    return np.select([barred, stray], [OTHER, VERB], classes).astype(np.int8)


class NounPhrases:
    def __init__(self, tokens: Tokens, weights: np.ndarray, classes: np.ndarray) -> None:
        self.tokens, self.weights, self.classes = tokens, weights.astype(np.float32), classes
        self.language = (tokens.tokenizer.language or "").partition(",")[0]
        ids, size = tokens.key_ids, len(tokens.keys)
        self.holds = sparse.csc_array((np.ones(len(ids), bool), (tokens.owners, ids)), (tokens.n_texts, size))
        self.holds = self.holds.astype(np.float32)
        self.totals = self.weights @ self.holds
        self.vague, self.empty = (
            self._are(words.split() if self.language == "en" else []) for words in (_VAGUE, _EMPTY)
        )

    def _are(self, words: Sequence[str]) -> np.ndarray:
        return np.isin(np.arange(len(self.tokens.keys)), [self._key_of.get(word, -1) for word in words])

    @cached_property
    def _key_of(self) -> dict[str, int]:
        """By base form or by spelling, which spares the dictionary."""
        index, saved = self.tokens.key_index, self.tokens.saved
        return index | {word.lower(): index[key] for word, key in zip(saved.spellings, saved.keys, strict=True)}

    def base_form(self, word: str) -> str:
        return self.tokens.keys[self._key_of[word]] if word in self._key_of else word

    def shares(self, terms: Sequence[Term]) -> np.ndarray:
        """For each term, the share of its uses that say what a text is about, and the share that are proper names."""
        ids, found = self.tokens.key_ids, np.zeros((2, len(terms)))
        usable, plain = (self.classes != OTHER) & ~self.empty[ids], self.vague[ids]
        for i, term in enumerate(terms):
            if len(runs := self.tokens.find(term)[:, None] + np.arange(len(term))):
                found[:, i] = (usable[runs].all(1) & ~plain[runs].all(1)).mean(), (self.classes[runs] == PROPER).mean()
        return found

    def _fit(self, within: np.ndarray, everywhere: np.ndarray, size: float) -> np.ndarray:
        """Recall counts for more, since a name must first be true of its texts."""
        return (1 + tuning.RECALL) * within / (tuning.RECALL * size + everywhere + 1e-9)

    def _places(self, members: np.ndarray) -> np.ndarray:
        """The tokens of enough of the members."""
        at = np.flatnonzero(members[self.tokens.owners] & (self.classes != OTHER))
        return (
            at[self.tokens.owners[at] % (1 + len(at) // tuning.NAMING_TOKENS) == 0]
            if len(at) > 2 * tuning.NAMING_TOKENS
            else at
        )

    def _telling(self, members: np.ndarray, at: np.ndarray) -> list[int]:
        within, size = (self.weights * members) @ self.holds, float(self.weights @ members)
        telling = self._fit(within, self.totals, size) * (np.bincount(self.tokens.key_ids[at], None, len(within)) > 0)
        telling *= (within * self.weights.sum() >= self.totals * size * 0.99) & ~self.empty
        return [key for key in np.argsort(-telling, kind="stable")[: tuning.NAMING_WORDS].tolist() if telling[key]]

    def written(self, members: np.ndarray, around: Sequence[str]) -> list[str]:
        """Phrases with one of some words that stand in the members' texts as they are, the commonest first."""
        keys = [self._key_of.get(word, -1) for own in around for word in own.lower().split()]
        found = self._written(self._places(members), keys)
        return [text for _, text, _ in sorted(found, key=lambda own: -own[2])]

    def of(self, members: np.ndarray, joined: float = tuning.JOINED) -> list[Phrase]:
        """The best first. `joined` is how far the fit of two nouns with "and" counts."""
        weights, size, at = self.weights * members, float(self.weights @ members), self._places(members)
        words = [_Word(self, key, at[self.tokens.key_ids[at] == key]) for key in self._telling(members, at)]
        written = [(keys, text) for keys, text, _ in self._written(at, [word.key for word in words])]
        found = dict([*written, *self._composed(words)][::-1])
        nouns = [word for word in words if word.noun and not self.vague[word.key]][: tuning.JOINED_NOUNS]
        used = sorted({key for own in found for key in own})
        columns = dict(zip(used, self.holds[:, used].toarray().T > 0, strict=True))

        def fit(holds: np.ndarray) -> float:
            return float(self._fit(weights @ holds, self.weights @ holds, size))

        phrases = [Phrase(text, own, fit(np.all([columns[key] for key in own], axis=0))) for own, text in found.items()]
        for first, second in combinations(nouns, 2):
            one, other = columns[first.key], columns[second.key]
            if weights @ (one & other) < tuning.APART * min(weights @ one, weights @ other):
                text = f"{first.noun}{AND.get(self.language, ' & ')}{second.noun}"
                phrases.append(Phrase(text, frozenset({first.key, second.key}), joined * fit(one | other), joined=True))
        return sorted((phrase._replace(merit=phrase.fit) for phrase in phrases), key=lambda phrase: -phrase.merit)

    def _composed(self, words: Sequence["_Word"]) -> Iterator[tuple[frozenset[int], str]]:
        """A noun alone, or with what is said of it: "my transfer was declined" gives "declined transfer"."""
        for word in words:
            if (noun := word.noun or word.nominal) and not self.vague[word.key]:
                yield frozenset({word.key}), noun
        for word, head in product(words, words) if self.language == "en" else ():
            if word is head or not head.noun or self.vague[head.key] or not len(word.places):
                continue
            after = head.places[np.searchsorted(head.places, word.places - tuning.NEAR).clip(max=len(head.places) - 1)]
            near = (abs(after - word.places) <= tuning.NEAR) & (
                self.tokens.owners[after] == self.tokens.owners[word.places]
            )
            # "User friendly" makes no "friendly user".
            if np.isin(word.places - 1, head.places).mean() > 0.5 and word.shares[ADJECTIVE] > 0.5:
                continue
            if near.sum() >= min(2, len(word.places)) and (text := word.with_noun(head)):
                yield frozenset({word.key, head.key}), text

    def _written(self, at: np.ndarray, keys: Sequence[int]) -> Iterator[tuple[frozenset[int], str, int]]:
        """Runs of modifiers and nouns as the texts have them."""
        tokens, classes = self.tokens, self.classes
        heads = at[np.isin(classes[at], (NOUN, PROPER))]
        for length in (2, 3):
            runs = heads[heads >= length - 1, None] + np.arange(1 - length, 1)
            ids, kinds = tokens.key_ids[runs], classes[runs]
            sound = np.isin(kinds[:, 0], (NOUN, PROPER, ADJECTIVE, ING)) & np.isin(
                kinds[:, -2], (NOUN, PROPER, ADJECTIVE, ING)
            )
            sound &= (tokens.owners[runs[:, 0]] == tokens.owners[runs[:, -1]]) & ~self.empty[ids].any(axis=1)
            sound &= np.isin(ids, keys).any(axis=1) & (ids[:, 0] != ids[:, 1]) & ~self.vague[ids[:, 0]]
            for run, uses in Counter(map(tuple, ids[sound].tolist())).most_common(tuning.NAMING_WORDS):
                if uses >= tuning.FEWEST_USES:
                    starts = runs[sound & (ids == run).all(axis=1), 0]
                    particle = _Word(self, run[-1], starts + length - 1).particle
                    yield frozenset(run), tokens.commonest_spelling(starts, length) + particle, uses

    @cached_property
    def _cued(self) -> sparse.csc_array:
        """Texts by the catalogue's entries: whether it holds one of their cues."""
        tokens, rows = self.tokens, []
        for entry in catalogue():
            terms = ([self._key_of.get(word, -1) for word in cue.split()] for cue in entry.cues)
            starts = [tokens.find(tuple(tokens.keys[key] for key in term)) for term in terms if -1 not in term]
            rows.append(np.unique(tokens.owners[np.concatenate([np.empty(0, int), *starts])]))
        ends = np.cumsum([0, *map(len, rows)])
        return sparse.csc_array(
            (np.ones(ends[-1], np.float32), np.concatenate(rows), ends), (tokens.n_texts, len(rows))
        )

    def catalogued(self, members: np.ndarray) -> list[Phrase]:
        """The catalogue's names whose cues the group holds, the best first."""
        if self.language != "en":
            return []
        weights = self.weights * members
        fits = self._fit(weights @ self._cued, self.weights @ self._cued, float(weights.sum()))
        held = np.flatnonzero(weights @ self.holds >= tuning.HELD * weights.sum()).tolist()
        stems, phrases = {_stem(self.tokens.keys[key]) for key in held}, []
        for i in np.argsort(-fits, kind="stable")[: tuning.CATALOGUED].tolist():
            # The cues of "Picture quality" find any texts on images, so the name's own words count too.
            words = [word for word in catalogue()[i].name.lower().split() if self.tokens.tokenizer.is_content(word)]
            fit = fits[i] * (1 - tuning.UNSAID * np.mean([_stem(word) not in stems for word in words] or [False]))
            phrases.append(Phrase(catalogue()[i].name, frozenset(), float(fit), catalogue()[i].parent))
        return [phrase for phrase in phrases if phrase.fit >= tuning.LEAST_CUED]

    @cached_property
    def nouns(self) -> list[str]:
        """In lower case, the commonest first."""
        uses = np.bincount(self.tokens.spelling_ids[self.classes == NOUN])
        return [self.tokens.spellings[i].lower() for i in np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]]


def _stem(word: str) -> str:
    """Enough to see "easy" in "ease", and "clean" in "cleanliness"."""
    return word[:4].rstrip("eys")


class _Word:
    """One word as a group's texts use it."""

    def __init__(self, phrases: NounPhrases, key: int, places: np.ndarray) -> None:
        self.phrases, self.tokens, self.key, self.places = phrases, phrases.tokens, key, places
        self.classes = phrases.classes[places]
        self.shares = np.bincount(self.classes, minlength=len(CLASSES)) / len(places)

    def _spelt(self, *classes: int) -> str:
        """Its usual spelling in these classes, with the particle of "top up"."""
        if not len(own := self.places[np.isin(self.classes, classes)]):
            return ""
        return self.tokens.commonest_spelling(own, 1) + self.particle

    @cached_property
    def particle(self) -> str:
        following = self.tokens.key_ids[(self.places + 1).clip(max=len(self.tokens.key_ids) - 1)]
        word = self.tokens.keys[commonest := np.bincount(following).argmax()]
        # After any other word, "in" is a preposition.
        fits = word in PARTICLES or (word == "in" and self.tokens.keys[self.key] in ("log", "sign", "check"))
        return f" {word}" * bool(fits and (following == commonest).mean() > tuning.PARTICLE)

    @cached_property
    def noun(self) -> str:
        if self.particle and self.phrases.language == "en":
            return self.tokens.keys[self.key] + self.particle
        return self._spelt(NOUN, PROPER) if self.shares[[NOUN, PROPER]].sum() >= tuning.NOUNISH else ""

    @cached_property
    def nominal(self) -> str:
        """For a verb, the noun that the corpus makes of it: "activation"."""
        base = self.tokens.keys[self.key]
        stem = re.sub("(ate|e|y)$", "", base)
        if self.shares[[VERB, PAST, ING]].sum() < 0.5 or len(stem) < 4 or self.particle:
            return ""
        endings = ((word, word.removeprefix(stem)) for word in self.phrases.nouns if word.startswith(stem))
        return next((word for word, end in endings if _NOMINAL.fullmatch(re.sub("^(icat|l?at|t|e)", "", end))), "")

    def with_noun(self, head: "_Word") -> str:
        kind = max((ADJECTIVE, PAST, ING, VERB), key=self.shares.__getitem__)
        if self.shares[[NOUN, PROPER]].sum() > 0.5:
            return f"{head.noun} {self.noun}" * bool(self.phrases.vague[self.key] == 0 and self._follows(head))
        if kind != ADJECTIVE and head.shares[PROPER] > 0.5 and head.noun.istitle():
            return ""
        if kind in (ADJECTIVE, ING) or (kind == PAST and self._is_passive):
            return f"{self._spelt(kind)} {head.noun}"
        return f"{head.noun} {self.nominal}" if self.nominal else f"{self._gerund} {head.noun}" * bool(self._gerund)

    def _follows(self, head: "_Word") -> bool:
        """Whether it is the head of a compound: "fee for a transfer" gives "transfer fee"."""
        links = [self.tokens.key_index.get(word, -1) for word in ("for", "of", "on")]
        ahead = self.tokens.key_ids[(self.places[:, None] + np.arange(1, 5)).clip(max=len(self.tokens.key_ids) - 1)]
        return int((np.isin(ahead[:, 0], links) & (ahead == head.key).any(axis=1)).sum()) >= tuning.FEWEST_USES

    @cached_property
    def _is_passive(self) -> bool:
        """A "stolen card" is one, but "I received my card" makes no "received card"."""
        own = self.places[self.classes == PAST]
        before = self.tokens.key_ids[(own[:, None] - np.arange(1, 4)).clip(0)]
        return bool(
            np.isin(before, [self.tokens.key_index.get(w, -1) for w in ("be", "get")]).any(axis=1).mean() >= 0.3
        )

    @cached_property
    def _gerund(self) -> str:
        uses = np.flatnonzero((self.tokens.key_ids == self.key) & (self.phrases.classes == ING))
        return self.tokens.commonest_spelling(uses, 1).lower() + self.particle if len(uses) else ""
