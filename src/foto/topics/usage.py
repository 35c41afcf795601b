"""How a group's texts use one word, and so what form it takes in a name."""

import re
from functools import cached_property

import numpy as np

from foto.topics import tuning
from foto.words.tagger import ADJECTIVE, CLASSES, ING, NOUN, PAST, PROPER, VERB
from foto.words.tokens import Tokens

PARTICLES = "up", "out", "off", "back"
POSSESSIVE = re.compile("['’]s$")
_NOMINAL = re.compile(r"(?:icat|l?at|t|e)?(?:ion|ment|al|ance|ence|y|ure)s?")


def any_of(*classes: int) -> np.ndarray:
    """By word class, whether it is one of these."""
    return np.bincount(classes, minlength=len(CLASSES)) > 0


NOUNS, VERBS = any_of(NOUN, PROPER), any_of(VERB, PAST, ING)


class Grammar:
    """A corpus's tokens with their word classes."""

    def __init__(self, tokens: Tokens, classes: np.ndarray) -> None:
        self.tokens, self.classes = tokens, classes
        self.language = (tokens.tokenizer.language or "").partition(",")[0]

    @cached_property
    def nouns(self) -> dict[str, list[str]]:
        """By their first four letters: in lower case, the commonest first."""
        uses, found = np.bincount(self.tokens.spelling_ids[self.classes == NOUN]), dict[str, list[str]]()
        for i in np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)].tolist():
            found.setdefault((word := self.tokens.spellings[i].lower())[:4], []).append(word)
        return found

    def nearest_nouns(self, places: np.ndarray) -> np.ndarray:
        """For each place, the keys of the last noun before it and of the first after it; -1 if that is not near."""
        nouns, owners = self._noun_places, self.tokens.owners
        at = nouns.take(np.c_[nouns.searchsorted(places) - 1, nouns.searchsorted(places, "right")], mode="clip")
        near = (abs(at - places[:, None]) <= tuning.NEAR) & (owners[at] == owners[places, None])
        return np.where(near, self.tokens.key_ids[at], -1)

    @cached_property
    def _noun_places(self) -> np.ndarray:
        return np.flatnonzero(NOUNS[self.classes])

    def keys_around(self, places: np.ndarray, *steps: int) -> np.ndarray:
        return self.tokens.key_ids.take(places[:, None] + np.array(steps), mode="clip")

    def are(self, keys: np.ndarray, *words: str) -> np.ndarray:
        return np.any([keys == self.tokens.key_index.get(word, -1) for word in words], axis=0)


class Usage:
    def __init__(self, grammar: Grammar, key: int, places: np.ndarray) -> None:
        self.grammar, self.tokens, self.key, self.places = grammar, grammar.tokens, key, places
        self.classes = grammar.classes[places]
        self.shares = np.bincount(self.classes, minlength=len(CLASSES)) / len(places)

    def _spelt(self, classes: np.ndarray) -> str:
        spelling = self.tokens.commonest_spelling(self.places[classes[self.classes]], 1)
        return POSSESSIVE.sub("", spelling) + self.particle

    @cached_property
    def particle(self) -> str:
        """The " up" of "top up"."""
        following = self.grammar.keys_around(self.places, 1)[:, 0]
        word = self.tokens.keys[commonest := np.bincount(following).argmax()]
        # After any other word, "in" is a preposition.
        fits = word in PARTICLES or (word == "in" and self.tokens.keys[self.key] in ("log", "sign", "check"))
        return f" {word}" * bool(fits and (following == commonest).mean() > tuning.PARTICLE)

    @cached_property
    def noun(self) -> str:
        if self.particle and self.grammar.language == "en":
            return self.tokens.keys[self.key] + self.particle
        return self._spelt(NOUNS) if self.shares @ NOUNS >= tuning.NOUNISH else ""

    @cached_property
    def nominal(self) -> str:
        """For a verb, the noun that the corpus makes of it: "activation"."""
        stem = re.sub("(ate|e|y)$", "", self.tokens.keys[self.key])
        nouns = self.grammar.nouns.get(stem[:4], []) if self.shares @ VERBS >= 0.5 and not self.particle else []
        return next((own for own in nouns if own.startswith(stem) and _NOMINAL.fullmatch(own, len(stem))), "")

    def with_noun(self, head: "Usage") -> str:
        """In English: "my transfer was declined" gives "declined transfer". Empty unless it is said of that noun."""
        if self.shares @ NOUNS > 0.5:
            return f"{head.singular} {self.noun}" * self._is_head_of(head)
        said = np.count_nonzero((self._nouns_beside == head.key).any(axis=1))
        if said < max(min(tuning.FEWEST_USES, len(self.places)), tuning.SAID_OF * len(self.places)):
            return ""
        if self._class == ADJECTIVE:
            # "User friendly" makes no "friendly user".
            follows = (self.grammar.keys_around(self.places, -1) == head.key).mean() > 0.5
            return "" if follows else f"{self._modifier} {head.noun}"
        if head.shares[PROPER] > 0.5 and head.noun.istitle():
            return ""
        if self._modifier or not self.nominal:
            return f"{self._modifier or self._gerund} {head.noun}" * bool(self._modifier or self._gerund)
        return f"{head.singular} {self.nominal}"

    @cached_property
    def singular(self) -> str:
        """Before another noun: "item refund"."""
        key = self.tokens.keys[self.key]
        return key if self.noun in (f"{key}s", f"{key}es", f"{key[:-1]}ies") else self.noun

    @cached_property
    def _nouns_beside(self) -> np.ndarray:
        return self.grammar.nearest_nouns(self.places)

    @cached_property
    def _class(self) -> int:
        return max((ADJECTIVE, PAST, ING, VERB), key=self.shares.__getitem__)

    @cached_property
    def _modifier(self) -> str:
        """A "stolen card" is one, but "I received my card" makes no "received card"."""
        if self._class == PAST:
            before = self.grammar.keys_around(self.places[self.classes == PAST], -1, -2, -3)
            if self.grammar.are(before, "be", "get").any(axis=1).mean() < tuning.PASSIVE:
                return ""
        return self._spelt(any_of(self._class)) if self._class != VERB and self.shares[self._class] else ""

    def _is_head_of(self, other: "Usage") -> bool:
        """A "fee for a transfer" is a "transfer fee"."""
        return int((self._linked == other.key).any(axis=1).sum()) >= tuning.FEWEST_USES

    @cached_property
    def _linked(self) -> np.ndarray:
        ahead = self.grammar.keys_around(self.places, 1, 2, 3, 4)
        return ahead[self.grammar.are(ahead[:, 0], "for", "of", "on")]

    @cached_property
    def _gerund(self) -> str:
        uses = self.tokens.find((self.tokens.keys[self.key],))
        uses = uses[self.grammar.classes[uses] == ING]
        takes_for = self.grammar.are(self.grammar.keys_around(self.places, 1), "for").mean() > tuning.SAID_OF
        ending = self.particle or " for" * bool(takes_for)
        return self.tokens.commonest_spelling(uses, 1).lower() + ending if len(uses) else ""
