"""What is new in a batch of placed texts, in words."""

from collections.abc import Callable, Sequence

import numpy as np

from foto.analysis.result import Novelty, Result
from foto.analysis.rows import some_rows
from foto.labels import first_copies
from foto.topics.groups import Groups
from foto.topics.names import name_groups
from foto.topics.novelty import Outliers
from foto.topics.tree import Topic
from foto.topics.tuning import KNOWN_SAMPLE
from foto.words.tokens import Tokens
from foto.words.vocabulary import build_vocabulary


def describe_novelty(
    found: Outliers, earlier: Result, texts_at: Callable[[np.ndarray], list[str]], first_row: int
) -> Novelty:
    """Themes are numbered by size. `texts_at` takes rows of the batch."""
    groups, sizes = np.unique(found.groups[found.groups >= 0], return_counts=True)
    theme_of_row, themes = np.full(len(found.groups), -1), []
    for theme, group in enumerate(groups[np.argsort(-sizes, kind="stable")]):
        theme_of_row[found.groups == group] = theme
    if len(groups):
        rows = some_rows(theme_of_row)
        themes = _described(earlier, texts_at(rows), theme_of_row[rows], first_row + rows)
    outlying = np.flatnonzero(found.outlying)
    return Novelty((first_row + outlying).tolist(), theme_of_row[outlying].tolist(), themes)


def _described(earlier: Result, batch: Sequence[str], theme_of: np.ndarray, rows: np.ndarray) -> list[Topic]:
    """In the batch's own words, which the map may never have seen, against some of the earlier texts."""
    firsts, of_row = first_copies(batch)
    background = earlier.own_texts[:: 1 + len(earlier.corpus) // KNOWN_SAMPLE]
    texts = [*(batch[i] for i in firsts), *background]
    tokens, copies = Tokens(texts, earlier.tokenizer), np.r_[np.bincount(of_row), np.ones(len(background))]
    groups = Groups(texts, copies, tokens, build_vocabulary(tokens))
    members = [np.r_[theme_of[firsts], np.full(len(background), -1)] == theme for theme in range(theme_of.max() + 1)]
    return [
        Topic(theme, name, groups.words(own), rows[firsts[groups.examples(own)]].tolist())
        for theme, (name, own) in enumerate(zip(name_groups(groups, members), members, strict=True))
    ]
