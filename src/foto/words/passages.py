"""Cuts a text into passages: its sentences, and their clauses. A passage mostly makes one point."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

Span = tuple[int, int]

FEWEST_WORDS = 2
"""One word ("However," or "Thanks.") says too little alone, and joins a neighbour."""
FEWEST_BEFORE_AND, FEWEST_AFTER_AND = 3, 4
"""With fewer words, "and the" joins two things rather than two clauses."""
MOST_WORDS = 30
"""A longer stretch without punctuation is cut into equal parts, or a point made in it would drown."""

_CONTRASTS = {
    "en": "but|however|although|whereas|except|unfortunately|apart from",
    "de": "aber|jedoch|obwohl|allerdings|sondern",
    "fr": "mais|cependant|pourtant|par contre",
    "es": "pero|aunque|sin embargo",
    "it": "ma|però|tuttavia",
    "pt": "mas|porém|embora",
    "nl": "maar|hoewel",
    "sv": "men",
    "da": "men",
    "no": "men",
    "pl": "ale|jednak",
    "ru": "но|однако|хотя",
    "tr": "ama|fakat|ancak",
    "id": "tapi|tetapi|namun",
}
# "And" begins a clause where a subject follows it.
_ADDITIONS = {
    "en": "(?:and|&|so|because) (?:i|we|you|he|she|it|they|there|the|my|our|their|then|now|when)",
    "de": "und (?:ich|wir|er|sie|es|man|der|die|das|dann)",
    "fr": "et (?:je|j|nous|on|il|elle|ils|le|la|les)",
    "es": "y (?:yo|el|la|los|las|no|me|nos)",
}
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# In a script without spaces, two characters pass for a word. So does an emoji.
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[\U0001f300-\U0001faff☀-➿]|\w[^\s,{_UNSPACED}，。]{{0,39}}")
_MARKS = (
    r"""(?<![.!?…])[.!?…]+["'”’)\]]*(?=\s)|[,;:،؛؟।](?=\s)|[。！？；，]+[”’」』）]*|\s[-–—•|]+(?=\s+\D)|—|\n|<br ?/?>"""
    # People leave out the space. "asp.net" and "Node.JS" stay whole.
    r"|(?<=[^\W\d]{2})(?:[,;!?]+|\.{2,})(?=[^\W\d])|(?<=[a-z]{2})\.(?=[A-Z][a-z]|I\b)"
)
# Links, addresses, entities, tags and abbreviations hold marks that end nothing.
_WHOLE = (
    r"(?:https?://|www\.)[!-~]*[\w/]|@[\w.-]*\w|&#?\w{2,6};|<[a-zA-Z]\w{0,9}\s+[\w-]{1,30}=[^<>]{0,2000}>"
    r"|\b(?:(?i:mrs?|ms|dr|prof|st|vs|approx|appt|dept|nr|ca|bzw|ggf|inkl|sr|sra)|[A-HJ-Z]|[a-zA-Z](?:\.[a-zA-Z])+)\.(?!\.)"
)


@cache
def _boundaries(language: str) -> re.Pattern[str]:
    codes = language.split(",")
    contrasts, additions = (
        "|".join(words[code] for code in codes if code in words) or "(?!)" for words in (_CONTRASTS, _ADDITIONS)
    )
    return re.compile(
        rf"(?P<whole>{_WHOLE})|(?P<mark>{_MARKS})"
        rf"|(?P<contrast>(?<!nothing)(?<!anything) (?=(?i:{contrasts})\b))|(?P<addition> (?=(?i:{additions})\b))"
    )


def split_passages(text: str, language: str | None) -> list[Span]:
    """Where each passage starts and ends, in order and without the space between. There is always at least one.

    `language` is a code, or several joined by commas. It only chooses the conjunctions; marks serve every language.
    """
    cuts = [(m.end(), m.lastgroup) for m in _boundaries(language or "").finditer(text) if m.lastgroup != "whole"]
    if not cuts and len(text) <= 2 * MOST_WORDS and text.isascii():
        return [_trimmed(text, 0, len(text))]
    cuts = [(0, None), *cuts, (len(text), None)]
    sizes = [len(_WORD.findall(text, start, end)) for (start, _), (end, _) in pairwise(cuts)]
    kept, held, left = [0], 0, sum(sizes)
    for (cut, kind), (size, following) in zip(cuts[1:], pairwise(sizes), strict=False):
        held, left = held + size, left - size
        if kind == "addition":
            stands = held >= FEWEST_BEFORE_AND and following >= FEWEST_AFTER_AND
        else:
            stands = min(held, left) >= FEWEST_WORDS
        if stands:
            kept.append(cut)
            held = 0
    spans = pairwise([*kept, len(text)])
    if sum(sizes) > MOST_WORDS:
        return [_trimmed(text, *part) for span in spans for part in _bounded(text, *span)]
    return [_trimmed(text, *span) for span in spans]


def _bounded(text: str, start: int, end: int) -> Iterator[Span]:
    words = [word.start() for word in _WORD.finditer(text, start, end)]
    parts = -(-len(words) // MOST_WORDS)
    return pairwise([start, *(words[i * len(words) // parts] for i in range(1, parts)), end])


def _trimmed(text: str, start: int, end: int) -> Span:
    joints = ",;:，；،|•-–—" if end < len(text) else ""
    piece = text[start:end].rstrip().rstrip(joints).rstrip() or text[start:end]
    return start + len(piece) - len(piece.lstrip() or piece), start + len(piece)
