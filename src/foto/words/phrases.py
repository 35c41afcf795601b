"""Grows a term into the phrase that some texts usually hold it in, such as "top" into "top up"."""

from collections import Counter
from itertools import product

import numpy as np

from foto.words.tokens import Term, Tokens

USUAL_SHARE, FEWEST, LONGEST, REACH, SAMPLE = 0.35, 4, 4, 2, 200
# Stop words that carry the sense of a phrase, and so may stand at its start or its end.
OPENERS = frozenset({"no", "not", "never", "too", "can't", "cannot", "won't", "didn't", "doesn't", "hasn't", "isn't"})
CLOSERS = frozenset({"up", "back", "out", "off", "down"})


def usual_phrase(term: Term, tokens: Tokens, members: np.ndarray) -> tuple[Term, str]:
    """The longest phrase around the term that holds a good share of its uses among the members, and its spelling."""
    starts = tokens.find(term)
    starts = starts[members[tokens.owners[starts]]]
    starts = starts[:: 1 + len(starts) // SAMPLE]
    least, options = max(FEWEST, USUAL_SHARE * len(starts)), [(len(term), len(starts), term, starts)]
    openings, closings = _ends(starts, -1, OPENERS, tokens), _ends(starts + len(term) - 1, 1, CLOSERS, tokens)
    for (before, opens), (after, closes) in product(enumerate(openings), enumerate(closings)):
        firsts, length = starts[opens & closes] - before, before + len(term) + after
        if len(term) < length <= LONGEST and len(firsts) >= least:
            runs = tokens.key_ids[firsts[:, None] + np.arange(length)]
            run, uses = Counter(map(tuple, runs.tolist())).most_common(1)[0]
            if uses >= least:
                options.append((length, uses, tuple(tokens.keys[i] for i in run), firsts[(runs == run).all(axis=1)]))
    length, _, phrase, found = max(options, key=lambda option: option[:2])
    return phrase, tokens.commonest_spelling(found, length)


def _ends(edges: np.ndarray, step: int, allowed: frozenset[str], tokens: Tokens) -> list[np.ndarray]:
    """For each distance from the term's edge, whether a phrase may end there. It never crosses a mark or a number."""
    ends = [unbroken := np.ones(len(edges), bool)]
    for distance in range(1, REACH + 1 if tokens.tokenizer.language else 1):
        at = (edges + step * distance).clip(0, len(tokens.owners) - 1)
        words = [tokens.spellings[i].lower() for i in tokens.spelling_ids[at].tolist()]
        within = (at == edges + step * distance) & (tokens.owners[at] == tokens.owners[edges])
        unbroken = unbroken & within & [word[0].isalpha() for word in words]
        ends.append(unbroken & (tokens.is_content[at] | [word in allowed for word in words]))
    return ends
