"""Which part of a text is its writer's own answer. The rules are learned once, at the fit, and saved."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from foto.words import tuning
from foto.words.mail import History, quoted_replies, signatures
from foto.words.non_answers import is_non_answer
from foto.words.passages import Span
from foto.words.pieces import blanked, key_of
from foto.words.recurring import Recurring, outline

QUOTED, SIGNATURE, RECURRING = range(3)
"""Why a part is set aside. A recurring passage adds its number to the last."""
Part = tuple[int, int, int]
"""Start, end and cause."""
# Space, ruled lines and the tags that break a line, all backwards.
_FILLING = re.compile(r"(?:>/? ?(?:rb|p|vid)/?<|[-\s_=*~—–#|])*", re.IGNORECASE)


@dataclass(frozen=True)
class OwnWords:
    """As it is by default, and in an analysis that was saved without it, every text is read whole."""

    trims: bool = False
    """Whether quoted replies, signatures and recurring passages are set aside."""
    recurring: Recurring = field(default_factory=Recurring)
    covers: tuple[str, ...] = ()
    """The keys of what a program writes above the mail that it passes on."""
    language: str | None = None
    """Of the non-answers. None where they count as answers."""

    def aside(self, text: str) -> list[Part]:
        """The parts of a stripped text that are not the writer's, in order and with the space around them."""
        if not self.trims:
            return []
        quoted, history = quoted_replies(text)
        if history and history.is_earlier and key_of(text[: history.start]) not in self.covers:
            parts = self._with_passages(text, [*quoted, (history.start, len(text))])
            if kept(text, parts):
                return parts
        # Mail that is passed on without a word is itself the text.
        return self._with_passages(text, [*quoted, _header(text, history, self.covers)] if history else quoted)

    def _with_passages(self, text: str, quoted: list[Span]) -> list[Part]:
        signed = list(signatures(blanked(text, quoted) if quoted else text))
        parts = [(*span, cause) for cause, spans in ((QUOTED, quoted), (SIGNATURE, signed)) for span in spans]
        if self.recurring.keys:
            found = self.recurring.find(text, outline(text, quoted, signed))
            parts += [(start, end, RECURRING + i) for start, end, i in found]
        return parts and _joined(text, parts)

    def declines(self, own: str) -> bool:
        return bool(own and self.language and is_non_answer(own, self.language))

    @cached_property
    def _examples(self) -> dict[str, str]:
        return {}

    def of_example(self, text: str) -> str:
        """An example is read as the row that it came from is. One without own words stays whole."""
        if text not in self._examples:
            self._examples[text] = kept(text.strip(), self.aside(text.strip())) or text
        return self._examples[text]


def _header(text: str, history: History, covers: Sequence[str]) -> Span:
    """With what stands above it, unless someone wrote that."""
    is_written = not history.is_earlier and key_of(text[: history.start]) not in covers
    return history.start * is_written, history.body


def kept(text: str, parts: Sequence[Sequence[int]]) -> str:
    """What is left of a stripped text, with a line break for each gap."""
    starts, ends = [0, *(part[1] for part in parts)], [*(part[0] for part in parts), len(text)]
    return "\n".join(text[start:end] for start, end in zip(starts, ends, strict=True) if start < end)


def _joined(text: str, parts: list[Part]) -> list[Part]:
    """Each takes in the space and the ruled lines beside it. Neighbours with a like cause become one."""
    joined: list[Part] = []
    last = len(_without_filling(text))
    for start, end, cause in sorted(parts):
        earliest = joined[-1][1] if joined else 0
        if end <= earliest:
            continue
        start = earliest + len(_without_filling(text[earliest:start]))
        end = len(text) if end >= last else next(i for i in range(end, last) if not text[i].isspace())
        if joined and start == earliest and min(cause, RECURRING) == min(joined[-1][2], RECURRING):
            start, _, cause = joined.pop()
        joined.append((start, end, cause))
    return joined


def _without_filling(text: str) -> str:
    """At its end."""
    filling = _FILLING.match(text[::-1])
    return text[: len(text) - filling.end()] if filling else text


def learn_own_words(texts: Sequence[str]) -> OwnWords:
    """From stripped texts. It knows no language yet, since that is told from the own words."""
    from foto.words.templates import find_templates

    replies = list(map(quoted_replies, texts))
    above = Counter(key_of(text[: own.start]) for text, (_, own) in zip(texts, replies, strict=True) if own)
    least = max(tuning.COVER_SHARE * len(texts), tuning.FEWEST_COMPANIONS)
    covers = tuple(sorted({"", *(key for key, count in above.items() if count >= least)}))

    def hidden(text: str, history: History | None) -> list[Span]:
        if history is None:
            return []
        is_quoted = history.is_earlier and key_of(text[: history.start]) not in covers
        return [(history.start, len(text)) if is_quoted else _header(text, history, covers)]

    outlines = []
    for text, (quoted, history) in zip(texts, replies, strict=True):
        quoted = [*quoted, *hidden(text, history)]
        outlines.append((text, outline(text, quoted, list(signatures(blanked(text, quoted))))))
    return OwnWords(True, find_templates(outlines), covers)
