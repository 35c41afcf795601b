"""Noun phrases that could name a group of texts, each with how well its words single the group out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from foto.topics import tuning
from foto.topics.catalogue import catalogue
from foto.topics.usage import NOUNS, POSSESSIVE, Grammar, Usage, any_of
from foto.words.brands import shared_brands
from foto.words.tagger import ADJECTIVE, ING, NOUN, OTHER, PERSON, PROPER, VERB, word_classes
from foto.words.tokens import Term, Tokens
from foto.words.vocabulary import contains

AND = {
    **{"en": " and ", "de": " und ", "fr": " et ", "es": " y ", "it": " e ", "pt": " e ", "nl": " en "},
    **{"zh": "与", "ja": "と"},
}
MODIFIERS = any_of(NOUN, PROPER, ADJECTIVE, ING)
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
_BEFORE_PERSON = (
    "thank, thanks, thank you, thank to, thanks to, speak to, speak with, talk to, ask for, name, serve by, see by, "
    "help by, dr, doctor, nurse, mr, mrs, ms, miss, agent, driver, waiter, waitress, manager, lady, gentleman"
)


class Phrase(NamedTuple):
    text: str
    keys: frozenset[int]
    """Its words; none for a name from the catalogue."""
    fit: float
    """The F-measure with which its words find the group."""
    parent: str = ""
    """Of a name from the catalogue."""
    joined: bool = False
    """Whether it is two nouns with "and"."""
    merit: float = 0.0
    """As a name."""


def naming_classes(tokens: Tokens) -> np.ndarray:
    """Each token's word class. A stop word and a shared brand have none, since they may stand in no name."""
    ids, classes = tokens.key_ids, word_classes(tokens)
    persons = np.bincount(ids, (classes == PERSON) | _spoken_of(tokens, classes)) > tuning.PERSON * np.bincount(ids)
    person, barred = persons[ids] | (classes == PERSON), ~tokens.is_content | shared_brands(tokens, classes)
    if tokens.tokenizer.language == "en":  # such as the "de" and "la" of a few Spanish texts
        barred |= np.array([len(word) < 3 and word.islower() for word in tokens.spellings], bool)[tokens.spelling_ids]
    # A spelling that is mostly a verb is one here too: "did my card arrive".
    spelt, nominal = tokens.spelling_ids, NOUNS[classes]
    stray = nominal & (np.bincount(spelt, nominal) < tuning.NOUNISH * np.bincount(spelt))[spelt]
    return np.select([person, barred, stray], [PERSON, OTHER, VERB], classes).astype(np.int8)


def _spoken_of(tokens: Tokens, classes: np.ndarray) -> np.ndarray:
    """The proper names that stand where a person's would: "thank you Priya", "spoke to Priya", "Priya who"."""
    found = np.zeros(len(classes), bool)
    for cue in _BEFORE_PERSON.split(", ") if tokens.tokenizer.language == "en" else ():
        ends = tokens.find(term := tuple(cue.split())) + len(term)
        found[ends[ends < len(found)]] = True
    found[:-1] |= tokens.key_ids[1:] == tokens.key_index.get("who", -1)
    return found & (classes == PROPER)


class NounPhrases(Grammar):
    def __init__(self, tokens: Tokens, weights: np.ndarray, classes: np.ndarray) -> None:
        super().__init__(tokens, np.where(classes == PERSON, OTHER, classes))
        self.weights, self.given_classes = weights.astype(np.float32), classes
        self.names_someone = np.bincount(tokens.owners, classes == PERSON, tokens.n_texts) > 0
        self._usable = np.flatnonzero(self.classes != OTHER)
        ids, size = tokens.key_ids, len(tokens.keys)
        self.holds = sparse.csc_array((np.ones(len(ids), bool), (tokens.owners, ids)), (tokens.n_texts, size))
        self.holds = self.holds.astype(np.float32)
        self.totals, self._by_text = self.weights @ self.holds, sparse.csr_array(self.holds)
        self.vague, self.empty = (
            self._are(words.split() if self.language == "en" else []) for words in (_VAGUE, _EMPTY)
        )
        self.empty |= ~tokens.is_content_key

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
        ids, index = self.tokens.key_ids, self.tokens.key_index
        usable, plain, proper = (self.classes != OTHER) & ~self.empty[ids], self.vague[ids], self.classes == PROPER
        of_words = np.array([np.bincount(ids, own, len(index) + 1) for own in (usable & ~plain, proper)])
        of_words = of_words / np.bincount(ids, None, len(index) + 1).clip(1)
        found = of_words[:, [index.get(term[0], -1) for term in terms]]
        for i, term in enumerate(terms):
            if len(term) > 1 and len(runs := self.tokens.find(term)[:, None] + np.arange(len(term))):
                found[:, i] = (usable[runs].all(1) & ~plain[runs].all(1)).mean(), proper[runs].mean()
        return found

    def _fit(self, within: np.ndarray, everywhere: np.ndarray, size: float) -> np.ndarray:
        """Recall counts for more, since a name must first be true of its texts."""
        return (1 + tuning.RECALL) * within / (tuning.RECALL * size + everywhere + 1e-9)

    def _places(self, members: np.ndarray) -> np.ndarray:
        """The tokens of enough of the members."""
        at = self._usable[members[self._usable_owners]]
        return (
            at[self.tokens.owners[at] % (1 + len(at) // tuning.NAMING_TOKENS) == 0]
            if len(at) > 2 * tuning.NAMING_TOKENS
            else at
        )

    @cached_property
    def _usable_owners(self) -> np.ndarray:
        return self.tokens.owners[self._usable]

    def _within(self, members: np.ndarray) -> np.ndarray:
        """By key, the weight of the members that hold it."""
        return self.weights[members] @ self._by_text[np.flatnonzero(members)]

    def _telling(self, members: np.ndarray, at: np.ndarray) -> list[int]:
        within, size = self._within(members), float(self.weights @ members)
        telling = self._fit(within, self.totals, size) * (np.bincount(self.tokens.key_ids[at], None, len(within)) > 0)
        telling *= (within * self.weights.sum() >= self.totals * size * 0.99) & ~self.empty
        keys = np.flatnonzero(telling)
        return keys[np.argsort(-telling[keys], kind="stable")[: tuning.NAMING_WORDS]].tolist()

    def written(self, members: np.ndarray, around: Sequence[str]) -> list[str]:
        """Phrases with one of some words that stand in the members' texts as they are, the commonest first."""
        keys = [self._key_of.get(word, -1) for own in around for word in own.lower().split()]
        found = self._written(self._places(members), keys)
        return [text for _, text, _ in sorted(found, key=lambda own: -own[2])]

    def of(self, members: np.ndarray, joined: float = tuning.JOINED) -> list[Phrase]:
        """The best first. `joined` is how far the fit of two nouns with "and" counts."""
        weights, size, at = self.weights * members, float(self.weights @ members), self._places(members)
        words = [Usage(self, key, at[self.tokens.key_ids[at] == key]) for key in self._telling(members, at)]
        written = [(keys, text) for keys, text, _ in self._written(at, [word.key for word in words])]
        found = dict([*written, *self._composed(words)][::-1])
        nouns = [word for word in words if word.noun and not self.vague[word.key]][: tuning.JOINED_NOUNS]
        used = sorted({key for own in found for key in own})
        holders = np.zeros((len(used), len(members)), bool)
        for own, key in zip(holders, used, strict=True):
            own[self.holds.indices[self.holds.indptr[key] : self.holds.indptr[key + 1]]] = True
        columns = dict(zip(used, holders, strict=True))

        def fit(holds: np.ndarray) -> float:
            texts = np.flatnonzero(holds)
            return float(self._fit(weights[texts].sum(), self.weights[texts].sum(), size))

        phrases = [Phrase(text, own, fit(np.all([columns[key] for key in own], axis=0))) for own, text in found.items()]
        for first, second in combinations(nouns, 2):
            one, other = columns[first.key], columns[second.key]
            if weights @ (one & other) < tuning.APART * min(weights @ one, weights @ other):
                text = f"{first.noun}{AND.get(self.language, ' & ')}{second.noun}"
                phrases.append(Phrase(text, frozenset({first.key, second.key}), joined * fit(one | other), joined=True))
        return sorted((phrase._replace(merit=phrase.fit) for phrase in phrases), key=lambda phrase: -phrase.merit)

    def _composed(self, words: Sequence[Usage]) -> Iterator[tuple[frozenset[int], str]]:
        """A noun alone, or with what is said of it."""
        for word in words:
            if (noun := word.noun or word.nominal) and not self.vague[word.key]:
                yield frozenset({word.key}), noun
        for word, head in product(words, words) if self.language == "en" else ():
            is_pair = word is not head and head.noun and not (self.vague[head.key] or self.vague[word.key])
            if is_pair and (text := word.with_noun(head)):
                yield frozenset({word.key, head.key}), text

    def _written(self, at: np.ndarray, keys: Sequence[int]) -> Iterator[tuple[frozenset[int], str, int]]:
        """Runs of modifiers and nouns as the texts have them."""
        tokens, classes = self.tokens, self.classes
        heads = at[NOUNS[classes[at]]]
        for length in (2, 3):
            runs = heads[heads >= length - 1, None] + np.arange(1 - length, 1)
            ids, kinds = tokens.key_ids[runs], classes[runs]
            sound = MODIFIERS[kinds[:, :-1]].all(axis=1)
            sound &= (tokens.owners[runs[:, 0]] == tokens.owners[runs[:, -1]]) & ~self.empty[ids].any(axis=1)
            sound &= (
                (ids[..., None] == np.array(keys, int)).any(axis=(1, 2))
                & (ids[:, 0] != ids[:, 1])
                & ~self.vague[ids[:, 0]]
            )
            for run, uses in Counter(map(tuple, ids[sound].tolist())).most_common(tuning.NAMING_WORDS):
                if uses >= tuning.FEWEST_USES:
                    starts = runs[sound & (ids == run).all(axis=1), 0]
                    particle = Usage(self, run[-1], starts + length - 1).particle
                    yield frozenset(run), POSSESSIVE.sub("", tokens.commonest_spelling(starts, length)) + particle, uses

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

    @cached_property
    def _cued_totals(self) -> np.ndarray:
        return self.weights @ self._cued

    def catalogued(self, members: np.ndarray) -> list[Phrase]:
        """The catalogue's names whose cues the group holds, the best first."""
        if self.language != "en":
            return []
        weights = self.weights * members
        fits = self._fit(weights @ self._cued, self._cued_totals, float(weights.sum()))
        held = np.flatnonzero(self._within(members) >= tuning.HELD * weights.sum()).tolist()
        stems, phrases = {_stem(self.tokens.keys[key]) for key in held}, []
        for i in np.argsort(-fits, kind="stable")[: tuning.CATALOGUED].tolist():
            # The cues of "Picture quality" find any texts on images, so the name's own words count too.
            words = [word for word in catalogue()[i].name.lower().split() if self.tokens.tokenizer.is_content(word)]
            fit = fits[i] * (1 - tuning.UNSAID * np.mean([_stem(word) not in stems for word in words] or [False]))
            phrases.append(Phrase(catalogue()[i].name, frozenset(), float(fit), catalogue()[i].parent))
        return [phrase for phrase in phrases if phrase.fit >= tuning.LEAST_CUED and not self.is_ignored(phrase.text)]

    def is_ignored(self, text: str) -> bool:
        """Whether it holds a word that is kept out of topics."""
        tokenizer = self.tokens.tokenizer
        return any(contains(tokenizer.term(text), tokenizer.term(word)) for word in tokenizer.ignored)


def _stem(word: str) -> str:
    """Enough to see "easy" in "ease", and "clean" in "cleanliness"."""
    return word[:4].rstrip("eys")
