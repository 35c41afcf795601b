"""The passages that recur in a corpus without being anyone's own words, and where a text holds them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from foto.words import tuning
from foto.words.passages import Span
from foto.words.pieces import Piece, blanked, pattern_of, pieces

SIGNED = "<signature>"
"""The key that stands for any signature."""


def outline(text: str, quoted: Sequence[Span], signed: Sequence[Span]) -> list[Piece]:
    """The pieces outside the quotations, with each signature as one."""
    if not (quoted or signed):
        return pieces(text)
    return sorted([*pieces(blanked(text, [*quoted, *signed])), *(Piece(*span, SIGNED, True) for span in signed)])


@dataclass(frozen=True)
class Recurring:
    keys: tuple[str, ...] = ()
    """Of their pieces, the commonest first."""
    shown: tuple[str, ...] = ()
    """The start of each, for a notice."""
    alone: tuple[int, ...] = ()
    """The pieces that are set aside wherever they stand."""
    pairs: tuple[tuple[int, int], ...] = ()
    """Those that are set aside where one follows the other, such as a form's question and a choice from its list."""

    @cached_property
    def _lookup(self) -> tuple[dict[str, int], set[int], set[tuple[int, int]]]:
        return {key: i for i, key in enumerate(self.keys)}, set(self.alone), set(self.pairs)

    @cached_property
    def _sought(self) -> list[tuple[int, re.Pattern[str]]]:
        long = [i for i, key in enumerate(self.keys) if len(key.split()) >= tuning.SOUGHT_WORDS][: tuning.SOUGHT]
        return [(i, pattern_of(self.keys[i])) for i in long]

    def find(self, text: str, parts: Sequence[Piece]) -> Iterator[tuple[int, int, int]]:
        """Start, end, and which piece. `parts` is the text's outline."""
        index, alone, pairs = self._lookup
        known = [index.get(part.key, -1) for part in parts]
        paired = {i + step for i, pair in enumerate(pairwise(known)) if pair in pairs for step in (0, 1)}
        rest = []
        for i, (part, own) in enumerate(zip(parts, known, strict=True)):
            if part.key == SIGNED:
                continue
            if own in alone or i in paired:
                yield part.start, part.end, own
            else:
                rest.append(part)
        wording = " ".join(part.key for part in rest).replace(" :", "")
        for own, pattern in self._sought if rest else ():
            if self.keys[own].removesuffix(" :") in wording:
                for match in pattern.finditer(text, rest[0].start, rest[-1].end):
                    if own in alone or not match[0][0].islower():
                        yield *match.span(), own
