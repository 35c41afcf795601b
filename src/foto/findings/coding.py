"""Rows that the user codes, for all aspects at once: which to code next, and what the aspects learn from them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from foto.analysis.result import Result
from foto.aspects.definition import SENTIMENTS, Aspect
from foto.errors import InputError, quoted, require_whole
from foto.findings.audit import LARGEST_SAMPLE, Judgements, untaught_rows
from foto.table.header import plain_name
from foto.topics.describe import distinct_rows
from foto.words.index import gist

USUAL_ROWS = 100
Codes = Mapping[str, Judgements]
"""By aspect."""


def rows_to_code(result: Result, size: int, seed: int, at_random: bool) -> np.ndarray:
    """Uncertainty sampling: a row's chance follows its share in each aspect's doubt, Σ p(1 − p).

    Drawn rather than taken from the top, where many texts say the same.
    """
    require_whole("The number of rows", size, 1, LARGEST_SAMPLE)
    require_whole("The seed", seed, 0, 2**32 - 1)
    if not result.aspects:
        raise InputError("This analysis has no aspect. Add one with foto focus.")
    rng, doubt = np.random.default_rng(seed), np.zeros(len(result.corpus))
    open_rows = [untaught_rows(result, s) for s in range(len(result.aspects))]
    if not len(rows := np.unique(np.concatenate(open_rows))):
        raise InputError("No text is left to code.")
    if at_random:
        return rng.permutation(rows)[:size]
    for own, chances in zip(open_rows, result.relevance.T, strict=True):
        variance = (chances[own] * (1 - chances[own])) ** 2 + 1e-12
        doubt[own] += variance / variance.sum()
    ranked = rows[np.argsort(rng.exponential(size=len(rows)) / doubt[rows])]
    return rng.permutation(distinct_rows(ranked, result.own_texts, size))


def earlier_codes(result: Result, column: str) -> tuple[Codes, list[str]]:
    """From cells that list a row's codes; with notices. A blank cell is a row that nobody has coded."""
    if len(result.corpus.text_columns) > 1:
        raise InputError(
            f"'{column}' does not tell which of a respondent's answers its codes are for. Fit that question alone, "
            "teach it there, and export its aspects as a code book."
        )
    cells = result.corpus.column(column).astype("str").fillna("").str.strip().to_numpy()
    rows, names = np.flatnonzero(cells != ""), {plain_name(own.name): own.name for own in result.book if own.keywords}
    of_row, kinds = pd.factorize(cells[rows])
    listed = [_listed(cell, names) for cell in kinds]
    used = {code for codes in listed for code in codes}
    if not (present := [name for name in names.values() if name in used]):
        raise InputError(f"No code in '{column}' is an aspect's name. It holds {quoted(sorted(used), 8) or 'nothing'}.")
    codes = {
        name: dict(zip(rows.tolist(), np.array([name in own for own in listed])[of_row].tolist(), strict=True))
        for name in present
    }
    # A code that the column never holds was not in the earlier code book, so its absence says nothing.
    left = {
        "Not in the column, and so not taught": set(names.values()) - used,
        "Codes that are no aspect": used - {*present},
    }
    return codes, [f"{what}: {quoted(sorted(own))}." for what, own in left.items() if own]


def _listed(cell: str, names: Mapping[str, str]) -> set[str]:
    """A comma parts two codes unless it is within an aspect's name."""
    parts = [cell] if plain_name(cell) in names else re.split("[;|\n]", cell)
    codes = (code for part in parts for code in ([part] if plain_name(part) in names else part.split(",")))
    return {names.get(plain_name(code), code.strip()) for code in codes if code.strip()}


def taught(result: Result, codes: Codes) -> list[Aspect]:
    """All aspects, with the coded texts as examples. A new code replaces an earlier one, and None takes that back."""
    aspects = result.book
    for name, judgements in codes.items():
        s, texts = result.aspect_named(name), result.corpus.texts_at(np.array(list(judgements), int))
        aspects[s] = _with_examples(aspects[s], texts, judgements)
    return aspects


def _with_examples(aspect: Aspect, texts: list[str], judgements: Judgements) -> Aspect:
    votes, wording = defaultdict[str, Counter](Counter), dict[str, str]()
    for text, verdict in zip(texts, judgements.values(), strict=True):
        votes[key := gist(text)][verdict] += 1
        wording[key] = min(text.strip(), wording.get(key, text.strip()))
    like, unlike = ([text for text in own if gist(text) not in votes] for own in (aspect.like, aspect.unlike))
    sentiments = [pair for pair in aspect.sentiments if gist(pair[0]) not in votes]
    # Among copies of a text the majority decides, and a tie teaches nothing.
    for key, given in votes.items():
        if lead := given.total() - given[None] - 2 * given[False]:
            (like if lead > 0 else unlike).append(wording[key])
        if lead > 0 and given[side := max(SENTIMENTS, key=given.__getitem__)]:
            sentiments.append((wording[key], side))
    return replace(aspect, like=sorted(like), unlike=sorted(unlike), sentiments=sorted(sentiments))
