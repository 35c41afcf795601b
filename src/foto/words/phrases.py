"""Grows a term into the phrase that some texts usually hold it in, such as "top" into "top up"."""

import numpy as np

from foto.words.tokens import Term, Tokens

USUAL_SHARE, FEWEST, LONGEST = 0.35, 4, 4
# Stop words that carry the sense of a phrase, and so may stand at its start or its end.
OPENERS = frozenset({"no", "not", "never", "too", "can't", "cannot", "won't", "didn't", "doesn't", "hasn't", "isn't"})
CLOSERS = frozenset({"up", "back", "out", "off", "down"})


def usual_phrase(term: Term, tokens: Tokens, members: np.ndarray) -> tuple[Term, str]:
    """The longest phrase around the term that holds a good share of its uses among the members, and its spelling."""
    starts = tokens.find(term)
    starts = starts[members[tokens.owners[starts]]]
    starts = starts[:: 1 + len(starts) // 200]
    spans: dict[Term, list[int]] = {}
    for start in starts.tolist():
        for first, last in _spans_around(start, start + len(term) - 1, tokens):
            spans.setdefault(tuple(tokens.keys[i] for i in tokens.key_ids[first : last + 1]), []).append(first)
    usual = [phrase for phrase, found in spans.items() if len(found) >= max(FEWEST, USUAL_SHARE * len(starts))]
    phrase = max(usual, key=lambda phrase: (len(phrase), len(spans[phrase])), default=term)
    return phrase, tokens.commonest_spelling(np.array(spans[phrase]), len(phrase))


def _spans_around(first: int, last: int, tokens: Tokens) -> list[tuple[int, int]]:
    def word(i: int) -> str:
        within = 0 <= i < len(tokens.owners) and tokens.owners[i] == tokens.owners[first]
        spelling = tokens.spellings[tokens.spelling_ids[i]].lower() if within else ""
        return spelling if spelling[:1].isalpha() else ""

    def ends(start: int, step: int, allowed: frozenset[str]) -> list[int]:
        found = [start]
        for i in range(start + step, start + 3 * step, step):
            if not word(i) or tokens.tokenizer.language is None:
                break
            if tokens.is_content[i] or word(i) in allowed:
                found.append(i)
        return found

    return [
        (a, b)
        for a in ends(first, -1, OPENERS)
        for b in ends(last, 1, CLOSERS)
        if b - a < LONGEST or (a, b) == (first, last)
    ]
