"""What is new in a batch of placed texts, in words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from foto.analysis.groups import Groups
from foto.analysis.result import Novelty, Result
from foto.analysis.topics import Topic
from foto.fitting import pipeline
from foto.fitting.rows import first_copies, some_rows
from foto.model.novelty import NEIGHBOURS, Nearest, loneliness, unfamiliar
from foto.vectors.search import nearest
from foto.words.tokens import Tokens
from foto.words.vocabulary import build_vocabulary

KNOWN_SAMPLE = 2000


class Strangers(NamedTuple):
    strange: np.ndarray
    """For each row, whether it fits nothing."""
    groups: np.ndarray
    lonely: float
    """The likeness to the known texts below which a single text fits nothing."""


def find_novelty(earlier: Result, placed: Result, first_row: int) -> Novelty:
    """Of the rows from `first_row` on. A text that the map was made with is not new, and copies count once."""
    found = find_strangers(*pipeline(placed.model).known_and_new(earlier, placed, first_row))
    return in_words(found, earlier, lambda rows: placed.corpus.texts_at(first_row + rows), first_row)


def find_strangers(known: np.ndarray, new: np.ndarray, of_row: np.ndarray) -> Strangers:
    """From unit vectors, and each row's new text or -1."""
    if not len(new) or len(known) < 2:
        return Strangers(np.zeros(len(of_row), bool), np.full(len(of_row), -1), -np.inf)
    among_known = nearest(known[:: 1 + len(known) // KNOWN_SAMPLE], known, NEIGHBOURS)[1][:, 1:]
    to_known, to_new = Nearest(*nearest(new, known, NEIGHBOURS)), Nearest(*nearest(new, None, NEIGHBOURS))
    strange, groups = unfamiliar(to_known, to_new, among_known, len(known))
    return Strangers(np.r_[strange, False][of_row], np.r_[groups, -1][of_row], loneliness(among_known))


def in_words(found: Strangers, earlier: Result, texts_at: Callable[[np.ndarray], list[str]], first_row: int) -> Novelty:
    """Themes are numbered by size. `texts_at` takes rows of the batch."""
    groups, sizes = np.unique(found.groups[found.groups >= 0], return_counts=True)
    theme_of_row, themes = np.full(len(found.groups), -1), []
    for theme, group in enumerate(groups[np.argsort(-sizes, kind="stable")]):
        theme_of_row[found.groups == group] = theme
    if len(groups):
        rows = some_rows(theme_of_row)
        themes = _described(earlier, texts_at(rows), theme_of_row[rows], first_row + rows)
    strange = np.flatnonzero(found.strange)
    return Novelty((first_row + strange).tolist(), theme_of_row[strange].tolist(), themes)


def _described(earlier: Result, batch: Sequence[str], theme_of: np.ndarray, rows: np.ndarray) -> list[Topic]:
    """In the batch's own words, which the map may never have seen, against some of the earlier texts."""
    firsts, of_row = first_copies(batch)
    background = earlier.corpus.texts[:: 1 + len(earlier.corpus) // KNOWN_SAMPLE]
    texts = [*(batch[i] for i in firsts), *background]
    tokens, copies = Tokens(texts, earlier.tokenizer), np.r_[np.bincount(of_row), np.ones(len(background))]
    groups = Groups(texts, copies, tokens, build_vocabulary(tokens))
    members = [np.r_[theme_of[firsts], np.full(len(background), -1)] == theme for theme in range(theme_of.max() + 1)]
    return [
        Topic(theme, name, groups.words(own), rows[firsts[groups.examples(own)]].tolist())
        for theme, (name, own) in enumerate(zip(groups.names(members), members, strict=True))
    ]
