"""Finds the words that only restate a group column: the shop's name in reviews of several shops.

Left in, they would sort the texts into the groups that the table already has.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from foto.words.aside import OwnTexts
from foto.words.brands import is_ordinary
from foto.words.tokens import Tokenizer, Tokens
from foto.workers.local import Workers

MOST_GROUPS, STUDIED_ROWS, FEWEST_TEXTS, SHORTEST = 50, 5000, 10, 4
OWN_GROUP = 0.95
"""The share of a word's texts that lie in the group that it restates."""
OWN_GROUP_OF_NAME = 0.6
"""People mention competitors too."""


def restating_words(texts: OwnTexts, tokenizer: Tokenizer, workers: Workers) -> list[str]:
    """A word that brings a subject of its own, as "refund" does beside a column of categories, is not among them."""
    corpus = texts.corpus
    names = corpus.header.select_dtypes(["str", "category", "object"]).columns.drop(corpus.text_column, errors="ignore")
    if names.empty:
        return []
    rows = np.sort(np.random.default_rng(0).choice(len(texts), min(len(texts), STUDIED_ROWS), replace=False))
    studied, groups = texts.at(rows, workers), dict[str, np.ndarray]()
    written = _letters(" ".join(studied))
    for name in names:
        codes, values = pd.factorize(pd.Series(replace(corpus, text_column=name).texts_at(rows, workers)))
        for code, value in enumerate(map(_letters, values if len(values) <= MOST_GROUPS else ())):
            if len(value) > 2 and written.count(value[:SHORTEST]) >= FEWEST_TEXTS:
                groups[value] = groups.get(value, False) | (codes == code)
    if not groups:
        return []
    tokens, found = Tokens(studied, tokenizer), list[tuple[list[str], np.ndarray]]()
    left_out = np.zeros(len(tokens.owners), bool)
    for value, members in groups.items():
        words, holders = [], np.zeros(len(rows), bool)
        for word in _spellings(value, tokens):
            starts = tokens.find_keyword(word)
            least = OWN_GROUP_OF_NAME if _is_name(word, tokens) else OWN_GROUP
            if len(starts) > 2 and members[tokens.owners[starts]].mean() >= least:
                words.append(word)
                holders[tokens.owners[starts]] = left_out[starts] = left_out[starts + word.count(" ")] = True
        found += [(words, holders)] * bool(holders.sum() >= FEWEST_TEXTS)
    if not found:
        return []
    ordinary = is_ordinary(tokens, sparse.csr_array(np.array([holders for _, holders in found])), left_out)
    return sorted({word for (words, _), only in zip(found, ordinary, strict=True) if only for word in words})


def _is_name(word: str, tokens: Tokens) -> bool:
    """By its capitals, where no sentence begins."""
    starts = tokens.find_keyword(word)
    inside = [start for start in starts.tolist() if start and tokens.owners[start - 1] == tokens.owners[start]]
    pairs = ((tokens.spellings[tokens.spelling_ids[at]] for at in (start - 1, start)) for start in inside)
    capitals = [own[0].isupper() or before == "@" for before, own in pairs if before not in ".!?"]
    return 3 * sum(capitals) > len(capitals)


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.casefold())


def _spellings(value: str, tokens: Tokens) -> Iterator[str]:
    """As one word or two, cut short or drawn out: "ubereats", "uber eats", "uber" and "ubereatsuk"."""
    words = {word for spelling in tokens.spellings if (word := spelling.casefold()).isalpha()}
    for word in words:
        pair = f"{word} {value[len(word) :]}" if value.startswith(word) and value[len(word) :] in words else ""
        yield from filter(None, [pair])
        if word == value or (min(len(word), len(value)) >= SHORTEST and value.startswith(word[: len(value)])):
            # The "door" of "Door Dash" is also a door.
            yield from [word] * (len(word) >= len(value) or _is_name(word, tokens))
