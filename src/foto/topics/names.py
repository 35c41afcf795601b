"""Names for groups of texts: noun phrases. A name is only ever shown, and nothing is read back from it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice

import numpy as np

from foto.geometry import unit
from foto.labels import at_most
from foto.topics import tuning
from foto.topics.groups import Groups
from foto.topics.phrases import Phrase

Namer = Callable[[Groups, Sequence[np.ndarray], Sequence[str]], list[str]]
"""From the texts, each group's members and the names in use, to a different new name for each group."""
_PLAIN_ANSWER = re.compile(r"[^\W\d](?:[^\W\d]|[ '’/-]){0,29}")


def name_groups(groups: Groups, members: Sequence[np.ndarray], taken: Sequence[str] = ()) -> list[str]:
    return NAMER(groups, members, taken)


def by_phrases(groups: Groups, members: Sequence[np.ndarray], taken: Sequence[str]) -> list[str]:
    return [phrase.text for phrase in shared_out(groups, members, ranked_phrases(groups, members), taken)]


NAMER: Namer = by_phrases


def ranked_phrases(
    groups: Groups, members: Sequence[np.ndarray], catalogue: float = 0.0, joined: float = tuning.JOINED
) -> list[list[Phrase]]:
    """For each group, the best first: by how well its words find the group, and how near it is in meaning.

    The catalogue's names need the second test, or a table in a database would be "Seating". `catalogue` favours them.
    """
    found = [[phrase for phrase in groups.phrases.of(own, joined) if phrase.fit >= tuning.LEAST_FIT] for own in members]
    if not groups.meaning:
        return found
    found = [
        own[: tuning.SHORTLIST] + groups.phrases.catalogued(group) for own, group in zip(found, members, strict=True)
    ]
    vectors, embed = groups.meaning
    texts, mean = sorted({phrase.text for own in found for phrase in own}), vectors.mean(axis=0)
    named = dict(zip(texts, embed(texts), strict=True)) if texts else {}

    def rated(phrases: list[Phrase], group: np.ndarray) -> Iterable[Phrase]:
        rows = at_most(np.flatnonzero(group), tuning.NAMING_TOKENS)
        centre = unit(groups.weights[rows].astype(np.float32) @ (vectors[rows] - mean))
        for phrase in phrases:
            nearness = float(unit(named[phrase.text] - mean) @ centre)
            merit = tuning.WORDING * phrase.fit + nearness + tuning.SPECIFIC * (" " in phrase.text)
            merit -= phrase.joined * (1 - joined) * tuning.WORDING
            if not phrase.parent or nearness >= tuning.LEAST_NEARNESS * (1 - phrase.fit):
                yield phrase._replace(merit=merit + catalogue * bool(phrase.parent))

    return [sorted(rated(*pair), key=lambda phrase: -phrase.merit) for pair in zip(found, members, strict=True)]


def shared_out(
    groups: Groups, members: Sequence[np.ndarray], ranked: Sequence[Sequence[Phrase]], taken: Sequence[str]
) -> list[Phrase]:
    """A phrase goes to the group that it fits best."""

    def gist(text: str) -> frozenset[str]:
        return frozenset(groups.phrases.base_form(word) for word in text.casefold().split()) - {"and"}

    used, chosen = set(map(gist, taken)), dict[int, Phrase]()
    claims = [(phrase, group) for group, own in enumerate(ranked) for phrase in own]
    for phrase, group in sorted(claims, key=lambda claim: -claim[0].merit):
        if group not in chosen and gist(phrase.text) not in used:
            chosen[group] = phrase._replace(text=_capitalised(phrase.text))
            used.add(gist(phrase.text))
    for group in (group for group in range(len(members)) if group not in chosen):
        first = _capitalised(ranked[group][0].text) if ranked[group] else "Other texts"
        numbered = ((first if members[group].any() else "No texts") + f" ({n})" * (n > 1) for n in count(1))
        others = chain(_answers(groups, members[group]), _partly_true(groups, members[group]), numbered)
        name = next(own for own in others if gist(own) not in used)
        chosen[group] = Phrase(name, frozenset(), 0)
        used.add(gist(name))
    return [chosen[group] for group in range(len(members))]


def _capitalised(text: str) -> str:
    """An "iPhone" stays as it is."""
    return text[0].upper() + text[1:] if text.split()[0].islower() else text


def _answers(groups: Groups, members: np.ndarray) -> list[str]:
    """A group without nouns, such as of "Very good", is best named by a short answer that is common or typical."""
    counts: Counter[str] = Counter()
    rows, typical = np.flatnonzero(members & ~groups.phrases.names_someone), set()
    likeness = np.zeros(len(rows))
    if groups.meaning and len(rows):
        centred = unit(groups.meaning[0][rows] - groups.meaning[0].mean(axis=0))
        likeness = centred @ centred.mean(axis=0)
    for i in np.argsort(-likeness, kind="stable").tolist():
        if _PLAIN_ANSWER.fullmatch(text := groups.texts[rows[i]].strip(" .!")):
            counts[text := " ".join(text.split()).capitalize()] += groups.copies[rows[i]]
            typical |= {text} if likeness[i] >= tuning.TYPICAL_ANSWER else set()
    least = tuning.COMMON_ANSWER * groups.copies[members].sum()
    found = (text for text, uses in counts.most_common() if uses >= least or text in typical)
    return [f"“{text}”" for text in islice((text for text in found if not groups.phrases.is_ignored(text)), 3)]


def _partly_true(groups: Groups, members: np.ndarray) -> Iterator[str]:
    """For a mixed group, of which no phrase fits enough."""
    for phrase in groups.phrases.of(members, 0)[:3] if members.any() else ():
        if phrase.fit:
            yield f"{_capitalised(phrase.text)} and more"
