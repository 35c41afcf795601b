"""Names for groups of texts. A name is only ever shown: nothing is read back from it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice, permutations

import numpy as np

from foto.text import one_line
from foto.topics import tuning
from foto.topics.describe import top_terms
from foto.topics.groups import Groups
from foto.words.phrases import usual_phrase

Namer = Callable[[Groups, Sequence[np.ndarray], Sequence[str]], list[str]]
"""From the texts, each group's members and the names in use, to a different new name for each group."""
_PLAIN_ANSWER = re.compile(r"(?!.*\w[.:]\S)\w[\w\s'’/.,!?-]*")


def name_groups(groups: Groups, members: Sequence[np.ndarray], taken: Sequence[str] = ()) -> list[str]:
    return NAMER(groups, members, taken)


def by_phrases(groups: Groups, members: Sequence[np.ndarray], taken: Sequence[str]) -> list[str]:
    return joined_terms([_phrases(groups, own) for own in members], taken)


NAMER: Namer = by_phrases


def joined_terms(candidates: Iterable[Iterable[str]], taken: Iterable[str] = ()) -> list[str]:
    """A name from each list of terms: its first few, or a later one in place of the last where that name is in use."""
    used, names = set(taken), []
    for terms in map(iter, candidates):
        first = list(islice(terms, tuning.NAME_TERMS))
        options = chain([first], ([*first[:-1], other] for other in terms), ([*first, f"part {n}"] for n in count(2)))
        names.append(", ".join(next(o for o in options if o and used.isdisjoint(map(", ".join, permutations(o))))))
        used.add(names[-1])
    return names


def _phrases(groups: Groups, members: np.ndarray) -> Iterator[str]:
    """Best first: each telling term as the phrase that it usually stands in."""
    vocabulary, (holders, totals) = groups.vocabulary, groups.uses(members)
    terms = [i for i in top_terms(groups.telling(totals), vocabulary) if holders[i]]
    if not terms:
        yield from _commonest_texts(groups, members) or ["(no words)" if members.any() else "empty"]
    elif np.average(np.diff(groups.holds.indptr)[members] == 0, weights=groups.copies[members]) > 0.4:
        yield from _commonest_texts(groups, members)
    seen = set[str]()
    for i in terms:
        if seen.isdisjoint(vocabulary.terms[i]):
            term, label = usual_phrase(vocabulary.terms[i], groups.tokens, members)
            if not seen.isdisjoint(term):
                term, label = vocabulary.terms[i], vocabulary.labels[i]
            yield label
            seen.update(term)


def _commonest_texts(groups: Groups, members: np.ndarray) -> list[str]:
    """A group of answers such as "No" and "N/A" has no words but those."""
    counts: Counter[str] = Counter()
    for i in np.flatnonzero(members).tolist():
        if _PLAIN_ANSWER.fullmatch(groups.texts[i]):
            counts[one_line(groups.texts[i].lower().rstrip("."), 24)] += groups.copies[i]
    return [f"“{text}”" for text, _ in counts.most_common(2)]
