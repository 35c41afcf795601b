"""What is new in a batch of placed texts, in words."""

from collections.abc import Sequence

import numpy as np

from foto.analysis.groups import Groups
from foto.analysis.result import Novelty, Result
from foto.analysis.topics import Topic
from foto.fitting import pipeline
from foto.fitting.settings import first_copies
from foto.model.novelty import NEIGHBOURS, Nearest, unfamiliar
from foto.vectors.search import nearest
from foto.words.tokens import Tokens
from foto.words.vocabulary import build_vocabulary

KNOWN_SAMPLE, MAX_TERMS = 2000, 20_000


def find_novelty(earlier: Result, placed: Result, first_row: int) -> Novelty:
    """Of the rows from `first_row` on. A text that the map was made with is not new, and copies count once."""
    known, new, of_row = pipeline(placed.model).known_and_new(earlier, placed, first_row)
    if not len(new) or len(known) < 2:
        return Novelty([], [], [])
    sample = known[:: 1 + len(known) // KNOWN_SAMPLE]
    to_known, to_new = Nearest(*nearest(new, known, NEIGHBOURS)), Nearest(*nearest(new, None, NEIGHBOURS))
    strange, groups = unfamiliar(to_known, to_new, nearest(sample, known, NEIGHBOURS)[1][:, 1:], len(known))
    strange, group_of_row = np.r_[strange, False][of_row], np.r_[groups, -1][of_row]

    found, sizes = np.unique(group_of_row[group_of_row >= 0], return_counts=True)
    theme_of_row = np.full(len(of_row), -1)
    for theme, group in enumerate(found[np.argsort(-sizes, kind="stable")]):
        theme_of_row[group_of_row == group] = theme
    themes = _described(earlier, placed.corpus.texts[first_row:], theme_of_row, first_row) if len(found) else []
    return Novelty((first_row + np.flatnonzero(strange)).tolist(), theme_of_row[strange].tolist(), themes)


def _described(earlier: Result, batch: Sequence[str], theme_of_row: np.ndarray, first_row: int) -> list[Topic]:
    """In the batch's own words, which the map may never have seen, against some of the earlier texts."""
    rows, of_row = first_copies(batch)
    background = earlier.corpus.texts[:: 1 + len(earlier.corpus) // KNOWN_SAMPLE]
    texts = [*(batch[row] for row in rows), *background]
    tokens, copies = Tokens(texts, earlier.tokenizer), np.r_[np.bincount(of_row), np.ones(len(background))]
    groups = Groups(texts, copies, tokens, build_vocabulary(tokens, MAX_TERMS))
    members = [
        np.r_[theme_of_row[rows], np.full(len(background), -1)] == theme for theme in range(theme_of_row.max() + 1)
    ]
    return [
        Topic(theme, name, groups.words(own), (first_row + rows[groups.examples(own)]).tolist())
        for theme, (name, own) in enumerate(zip(groups.names(members), members, strict=True))
    ]
