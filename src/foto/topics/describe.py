"""Words and examples for topics."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from foto.topics import tuning
from foto.words.vocabulary import Vocabulary

Item = TypeVar("Item")


def top_terms(weights: np.ndarray, vocabulary: Vocabulary, count: int = tuning.WORDS) -> list[int]:
    """The heaviest terms, without the words that a phrase among them stands for."""
    least = np.partition(weights, -4 * count)[-4 * count] if len(weights) > 4 * count else -np.inf
    heavy = np.flatnonzero(weights >= least)
    ranked = heavy[np.argsort(-weights[heavy], kind="stable")[: 4 * count]].tolist()
    in_phrase: dict[str, float] = defaultdict(lambda: -np.inf)
    for i in ranked:
        for key in vocabulary.terms[i] if len(vocabulary.terms[i]) > 1 else ():
            in_phrase[key] = max(in_phrase[key], weights[i])

    def absorbed(i: int) -> bool:
        return len(vocabulary.terms[i]) == 1 and in_phrase[vocabulary.terms[i][0]] >= tuning.PHRASE_SHARE * weights[i]

    return sorted(ranked, key=absorbed)[:count]


def distinctiveness(distributions: np.ndarray, background: np.ndarray) -> np.ndarray:
    """p·log(p / background): high for a term that is both common in a topic and particular to it."""
    return distributions * np.log((distributions + 1e-12) / (background + 1e-12))


def without_repeats(items: Iterable[Item], text_of: Callable[[Item], str]) -> Iterator[Item]:
    """Those whose texts differ by more than case and punctuation."""
    seen = set()
    for item in items:
        if (gist := "".join(filter(str.isalnum, (text := text_of(item)).casefold())) or text) not in seen:
            seen.add(gist)
            yield item


def distinct_rows(rows: Iterable[int], texts: Sequence[str], count: int) -> list[int]:
    return [int(row) for row in islice(without_repeats(rows, lambda row: texts[row]), count)]


def typical_examples(
    topic_index: np.ndarray, typicality: np.ndarray, texts: Sequence[str], n_topics: int
) -> list[list[int]]:
    ranked = np.argsort(-typicality, kind="stable")
    return [distinct_rows(ranked[topic_index[ranked] == topic], texts, tuning.EXAMPLES) for topic in range(n_topics)]
