"""Learns which passages of a corpus are templates: disclaimers, fixed signatures, and the wording of forms.

Pieces that recur beside many different texts are joined into blocks where they keep to each other. A block is a
template if it is laid out as one, or if it is prose that so many people would not write alike by chance.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

import numpy as np
from scipy import sparse

from foto.text import one_line
from foto.words import tuning
from foto.words.endings import Outline, with_endings
from foto.words.pieces import CONTACT, FIRST_PERSON, Piece
from foto.words.recurring import SIGNED, Recurring

Block = tuple[str, ...]
"""The keys of pieces that follow each other."""
_MARKUP = re.compile(r"#{1,6} |(?:[-*] )?\[[ xX]\] |[☐☑☒]|<!--|_[^_]+_$")
_LABEL = re.compile(r"[:：?？]\**$|^\*\*.+\*\*$")


@dataclass(frozen=True)
class _Text:
    wording: str
    pieces: Sequence[Piece]
    copies: int

    @cached_property
    def keys(self) -> Block:
        return tuple(piece.key for piece in self.pieces)

    def at(self, i: int) -> str:
        return self.wording[self.pieces[i].start : self.pieces[i].end]


@dataclass(frozen=True)
class _Place:
    """Where a text holds a block."""

    text: _Text
    start: int
    end: int

    @property
    def rest(self) -> Block:
        return tuple(key for key in self.text.keys[: self.start] + self.text.keys[self.end :] if key != SIGNED)

    @property
    def has_own_lines(self) -> bool:
        return all(piece.opens_line for i in (self.start, self.end) for piece in self.text.pieces[i : i + 1])

    @property
    def layout(self) -> int:
        """How far its lines are those of a signature, counted as words."""
        pieces, last = self.text.pieces, self.end - 1
        further = sum(piece.opens_line for piece in pieces[self.start + 1 : self.end])
        unended = self.start > 0 and pieces[last].opens_line and self.text.at(last)[-1].isalnum()
        return tuning.OWN_LINE * self.has_own_lines + tuning.PER_LINE * further + tuning.UNENDED * unended


def find_templates(outlines: Sequence[Outline]) -> Recurring:
    """From texts with their outlines."""
    by_keys = defaultdict(list)
    for text, pieces in with_endings(outlines):
        by_keys[tuple(piece.key for piece in pieces)].append((text, pieces))
    study = _Study([_Text(*min(own), len(own)) for keys, own in sorted(by_keys.items()) if keys])
    blocks = {block: places for block, places in study.blocks.items() if study.is_template(block, places)}
    wording = {key: own[0].text.at(own[0].start + i) for block, own in blocks.items() for i, key in enumerate(block)}
    keys = sorted(wording, key=lambda key: (-study.counts[key], key))
    index = {key: i for i, key in enumerate(keys)}
    alone = {
        key for block, own in blocks.items() for i, key in enumerate(block) if len(block) == 1 or study.tells(own, i)
    }
    return Recurring(
        tuple(keys),
        tuple("" if key == SIGNED else _shown(wording[key]) for key in keys),
        tuple(sorted(index[key] for key in alone)),
        tuple(sorted({(index[first], index[second]) for block in blocks for first, second in pairwise(block)})),
    )


def _shown(wording: str) -> str:
    """Its first words, up to any number or address."""
    words = _MARKUP.sub(lambda mark: mark[0].strip("_") * mark[0].startswith("_"), wording).strip("*-_= ").split()
    plain = list(takewhile(lambda word: not re.search(r"\d|@|/|www\.", word), words[: tuning.SHOWN_WORDS]))
    return one_line(" ".join(plain) + "…" * (len(plain) < len(words)), tuning.SHOWN_WIDTH) if plain else ""


class _Study:
    def __init__(self, texts: list[_Text]) -> None:
        self.texts = texts
        self.counts = Counter(key for text in texts for key in set(text.keys))

    @cached_property
    def recurring(self) -> set[str]:
        """Beside much rarer pieces. So a corpus that is all made of some stock sentences has none."""
        companions = defaultdict(list)
        for text in self.texts:
            rarest = min(text.keys, key=lambda key: (self.counts[key], -len(key)))
            for key in set(text.keys):
                if self.counts[key] >= tuning.FEWEST_COMPANIONS * self.counts[rarest]:
                    companions[key].append(rarest)
        return {SIGNED} | {
            key
            for key, own in companions.items()
            if len(set(own)) >= tuning.FEWEST_COMPANIONS and 2 * len(own) >= self.counts[key]
        }

    @cached_property
    def blocks(self) -> dict[Block, list[_Place]]:
        """Two pieces keep to each other if a free text seldom follows the first, or precedes the second."""
        holders = [text for text in self.texts if not self.recurring.isdisjoint(text.keys)]
        after, before = defaultdict(list), defaultdict(list)
        for text in holders:
            for first, second in pairwise(text.keys):
                after[first].append(second in self.recurring)
                before[second].append(first in self.recurring)
        closed_after, closed_before = (
            {key for key in self.recurring & side.keys() if np.mean(side[key]) >= tuning.MOSTLY}
            for side in (after, before)
        )
        blocks = defaultdict(list)
        for text in holders:
            keys = text.keys
            cuts = [i for i in range(1, len(keys)) if keys[i - 1] not in closed_after or keys[i] not in closed_before]
            for start, end in pairwise([0, *cuts, len(keys)]):
                if keys[start] in self.recurring and keys[start:end] != (SIGNED,):
                    blocks[keys[start:end]].append(_Place(text, start, end))
        return blocks

    def is_template(self, block: Block, places: list[_Place]) -> bool:
        if SIGNED in block or _mostly(self._is_laid_out(place) for place in places):
            return True
        if any(FIRST_PERSON.search(places[0].text.at(i)) for i in range(places[0].start, places[0].end)):
            return False  # a firm's template says "we", and people do copy a letter
        beside = [place for place in places if place.rest]
        alone = sum(place.text.copies for place in places if not place.rest)
        if len(beside) < tuning.FEWEST_COMPANIONS or alone >= tuning.OFTEN_ALONE * sum(p.text.copies for p in places):
            return False
        layout = float(np.median([place.layout for place in beside]))
        if layout + sum(len(key.split()) for key in block) < tuning.UNLIKELY or not self._keeps_its_side(beside):
            return False
        unlikeliness = layout + sum(map(self._own_words, block))
        return unlikeliness >= tuning.CERTAIN or (unlikeliness >= tuning.UNLIKELY and self._is_apart(beside))

    def tells(self, places: list[_Place], i: int) -> bool:
        """Whether a piece of a template would be known without the others."""
        place = _Place(places[0].text, places[0].start + i, places[0].start + i + 1)
        key = place.text.keys[place.start]
        return key != SIGNED and (self._is_laid_out(place) or self._own_words(key) >= tuning.UNLIKELY)

    def _is_laid_out(self, place: _Place) -> bool:
        """With a form's marks, as lines with an address, as a greeting, or as one of a form's labels."""
        text, own = place.text, range(place.start, place.end)
        if any(_MARKUP.match(text.at(i)) for i in own):
            return True
        if place.start and place.has_own_lines and any(CONTACT.search(text.at(i)) for i in own):
            return True
        if (place.start, place.end) == (0, 1) and place.has_own_lines and text.at(0).endswith(","):
            return True
        labels = list(self._labels(text))
        # One label alone is mostly the writer's: "Excel: how do I…".
        return any(
            i in own and (len({text.keys[i] for i in labels}) > 1 or 2 * self.counts[text.keys[i]] > len(self.texts))
            for i in labels
        )

    def _labels(self, text: _Text) -> Iterator[int]:
        for i, (piece, following) in enumerate(pairwise(text.pieces)):
            if piece.key in self.recurring and _LABEL.search(text.at(i)):
                share = tuning.LABEL_SHARE if piece.key.endswith(":") else tuning.QUESTION_SHARE
                if self.counts[piece.key] >= share * len(self.texts) or (piece.opens_line and following.opens_line):
                    yield i

    def _keeps_its_side(self, places: list[_Place]) -> bool:
        """A program puts it in the same place each time; people do not."""
        sides = Counter(
            tuple(not self.recurring.issuperset(own) for own in (p.text.keys[: p.start], p.text.keys[p.end :]))
            for p in places
        )
        return max(sides.values()) >= tuning.MOSTLY * len(places)

    def _own_words(self, key: str) -> int:
        """How many of its words follow one that they hardly follow in the texts' free parts."""
        pairs = pairwise(["", *key.removesuffix(" :").split()])
        return sum(self._pairs[pair] <= tuning.ELSEWHERE * self.counts[key] for pair in pairs)

    def _free(self, text: _Text) -> list[str]:
        return [key for key in text.keys if key not in self.recurring]

    @cached_property
    def _pairs(self) -> Counter[tuple[str, str]]:
        """Without the pieces that merely have a recurring one stuck to them."""
        long = [key for key in self.recurring if len(key.split()) >= tuning.SOUGHT_WORDS]
        long = sorted(long, key=lambda key: (-self.counts[key], key))[: tuning.SOUGHT]
        free = (key for text in self.texts for key in self._free(text) if not any(own in key for own in long))
        return Counter(pair for key in free for pair in pairwise(["", *key.split()]))

    def _is_apart(self, places: list[_Place]) -> bool:
        """Whether the texts beside it have little more in common than any others."""
        rows, words = self._words
        own = words[sorted({rows[place.text.keys] for place in places})]
        return _mean_cosine(own) - _mean_cosine(words) < tuning.RELATED

    @cached_property
    def _words(self) -> tuple[dict[Block, int], sparse.csr_array]:
        """The texts' free parts, by TF-IDF."""
        index: dict[str, int] = {}
        held = [
            {index.setdefault(w, len(index)) for key in self._free(text) for w in key.split()} for text in self.texts
        ]
        columns, rows = (
            np.array([i for own in held for i in own], int),
            np.repeat(range(len(held)), list(map(len, held))),
        )
        weights = np.log((len(held) + 1) / np.bincount(columns))[columns]
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        words = sparse.csr_array((weights, (rows, columns)), shape=(len(held), len(index)))
        return {text.keys: i for i, text in enumerate(self.texts)}, words


def _mean_cosine(words: sparse.csr_array) -> float:
    count = np.count_nonzero(np.diff(words.indptr))
    return float(((words.sum(axis=0) ** 2).sum() - count) / max(count * (count - 1), 1))


def _mostly(holds: Iterator[bool]) -> bool:
    return bool(np.mean(list(holds)) >= tuning.MOSTLY)
