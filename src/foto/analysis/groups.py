"""Words and names for groups of texts, from the texts themselves."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import sparse

from foto.analysis.describe import EXAMPLES, WORDS, distinct_names, distinct_rows, distinctiveness, top_terms
from foto.text import one_line
from foto.words.phrases import usual_phrase
from foto.words.tokens import Tokens
from foto.words.vocabulary import Vocabulary

PRIOR_WORDS = 1.0
OWNERSHIP, RARE = 1.4, 3.0
"""A term's weight is multiplied by (its uses in the group / (all its uses + RARE))^OWNERSHIP."""
SHORT = 8
"""A text with more terms than this counts for less in each."""
COMPANY_WEIGHT = 1.0
"""How much a term's company counts beside its weight, in the order of a group's words."""
LONE_CHARACTER = 0.1
"""The weight of a one-character term in Chinese, where that is mostly a piece of a name or of a new word."""
_PLAIN_ANSWER = re.compile(r"(?!.*\w[.:]\S)\w[\w\s'’/.,!?-]*")


class Groups:
    """Describes any subset of a corpus's distinct texts."""

    def __init__(self, texts: Sequence[str], copies: np.ndarray, tokens: Tokens, vocabulary: Vocabulary) -> None:
        self.texts, self.copies, self.tokens, self.vocabulary = texts, copies, tokens, vocabulary
        self.holds = sparse.csr_array(vocabulary.count(tokens) > 0, dtype=np.float32)
        self._by_term = sparse.csr_array(self.holds.T)
        # Neither a repeated text nor a long one may drown the others.
        self.weights = np.sqrt(copies * np.minimum(1, SHORT / np.diff(self.holds.indptr).clip(1)))
        self.totals = self.weights @ self.holds + 1e-3
        self.background = self.totals / self.totals.sum()
        chinese = "zh" in str(tokens.tokenizer.language).split(",")
        self._clarity = np.array([LONE_CHARACTER if chinese and len(label) == 1 else 1 for label in vocabulary.labels])

    def uses(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each term, how many of the members hold it, and their summed weight."""
        own = self.holds[np.flatnonzero(members)]
        weights = np.repeat(self.weights[members], np.diff(own.indptr))
        return np.bincount(own.indices, None, own.shape[1]), np.bincount(own.indices, weights, own.shape[1])

    def _smoothed(self, totals: np.ndarray) -> np.ndarray:
        return (totals + PRIOR_WORDS * self.background) / (totals.sum() + PRIOR_WORDS)

    def distribution(self, members: np.ndarray) -> np.ndarray:
        return self._smoothed(self.uses(members)[1])

    def words(self, members: np.ndarray) -> list[str]:
        """Terms that set the group apart and occur together, so that they read as one subject."""
        holders, totals = self.uses(members)
        held = holders > 0
        # A word of which the group holds only a small part describes other groups better.
        weights = (
            distinctiveness(self._smoothed(totals), self.background) * (totals / (self.totals + RARE)) ** OWNERSHIP
        )
        weights *= self._clarity
        weights *= 1 - 0.9 / holders.clip(1)  # one text alone is next to no evidence
        candidates = np.array(
            top_terms(np.where(held, weights.clip(1e-9), self.background - 1), self.vocabulary, 40), int
        )
        holders_of = self._by_term[candidates]
        meets = (holders_of @ holders_of.T).toarray() > 0
        merit, chosen = -0.15 * np.log1p(np.arange(len(candidates))) - 9 * ~held[candidates], list[int]()
        for _ in range(min(WORDS, len(candidates))):
            company = meets[chosen].mean(axis=0) if len(chosen) >= 3 else 0
            total = merit + COMPANY_WEIGHT * company
            total[chosen] = -np.inf
            chosen.append(int(total.argmax()))
        return [self.vocabulary.labels[i] for i in candidates[chosen]]

    def examples(self, members: np.ndarray) -> list[int]:
        """The members that are made of most words that set the group apart."""
        evidence = self.holds @ distinctiveness(self.distribution(members), self.background)
        ranked = np.argsort(-evidence / (np.diff(self.holds.indptr) + 3), kind="stable")
        return distinct_rows(ranked[members[ranked]], self.texts, EXAMPLES)

    def name_parts(self, members: np.ndarray) -> Iterator[str]:
        """Candidates for a name, best first: each telling term as the phrase that it usually stands in."""
        holders, totals = self.uses(members)
        weights = distinctiveness(self._smoothed(totals), self.background) * self._clarity
        terms = [i for i in top_terms(weights, self.vocabulary) if holders[i]]
        if not terms:
            yield from self._commonest_texts(members) or ["(no words)" if members.any() else "empty"]
        elif np.average(np.diff(self.holds.indptr)[members] == 0, weights=self.copies[members]) > 0.4:
            yield from self._commonest_texts(members)
        seen = set[str]()
        for i in terms:
            if seen.isdisjoint(self.vocabulary.terms[i]):
                term, label = usual_phrase(self.vocabulary.terms[i], self.tokens, members)
                if not seen.isdisjoint(term):
                    term, label = self.vocabulary.terms[i], self.vocabulary.labels[i]
                yield label
                seen.update(term)

    def names(self, groups: Iterable[np.ndarray], taken: Iterable[str] = ()) -> list[str]:
        return distinct_names([self.name_parts(members) for members in groups], taken)

    def _commonest_texts(self, members: np.ndarray) -> list[str]:
        """A group of answers such as "No" and "N/A" has no words but those."""
        counts: Counter[str] = Counter()
        for i in np.flatnonzero(members).tolist():
            if _PLAIN_ANSWER.fullmatch(self.texts[i]):
                counts[one_line(self.texts[i].lower().rstrip("."), 24)] += self.copies[i]
        return [f"“{text}”" for text, _ in counts.most_common(2)]
