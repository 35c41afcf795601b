"""Cuts a text where a signature or a form's wording can begin or end: at lines, sentences and a field's label."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from foto.words.passages import Span

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W_{_UNSPACED}]+")
_NUMBER = re.compile(r"\d+(?: \d+)*")
_PLAIN = bytes(ord("0" if c.isdigit() else c.lower() if c.isalpha() else " ") for c in map(chr, range(128))).ljust(256)
BREAK = re.compile(r"[\r\n]|<br ?/?>|</?(?:p|div)>", re.IGNORECASE)
_CUT = re.compile(
    r"""[.!?:。！？：](?:(?<=[。！？：])|(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St)\.)(?<!\b(?:Mrs|Tel)\.)["”)*_]{0,4}\s)"""
)
# An export may have lost the line breaks before a form's headings and boxes.
_FIELD = re.compile(r" (?=#{2,6} |[-*] \[[ xX]\] )")
LONGEST_LABEL = 60
FIRST_PERSON = re.compile(r"\bI\b|(?i:\b(?:my|me|ich|mein\w{0,2}|je|mon|yo|mi|ik|mijn)\b)")
CONTACT = re.compile(r"\w@[\w-]+\.\w|https?://|www\.|(?:\+|\(|\b0)\d[\d ()./-]{7,20}\d|\d{3}[ .-]\d{3}[ .-]\d{4}")


class Piece(NamedTuple):
    start: int
    end: int
    key: str
    """What its copies share."""
    opens_line: bool


def key_of(wording: str) -> str:
    """The words in lower case, with 0 for any number or date. A label keeps its colon."""
    if wording.isascii():  # the same, many times as fast
        words = " ".join(wording.encode().translate(_PLAIN).decode().split())
    else:
        words = " ".join(WORD.findall(wording.lower()))
    if "0" in words or not wording.isascii():
        words = _NUMBER.sub("0", words)
    return words and words + " :" * wording.rstrip("* ").endswith((":", "："))


def pattern_of(key: str) -> re.Pattern[str]:
    """Finds a key's words in a text, however they are spaced."""
    words = (re.escape(word).replace("0", r"\d[\d\W]{0,20}") for word in key.removesuffix(" :").split())
    return re.compile("(?<![a-z])" + r"[\W_]{0,20}".join(words) + "(?![a-z])[.!?:。]*", re.IGNORECASE)


def lines(text: str) -> Iterator[Span]:
    """Those that are not empty, without the space around them."""
    start, breaks = 0, BREAK.finditer(text) if "\n" in text or "\r" in text or "<" in text else ()
    for end, following in [*(match.span() for match in breaks), (len(text), 0)]:
        if line := text[start:end].strip():
            yield (first := text.index(line[0], start)), first + len(line)
        start = following


def pieces(text: str) -> list[Piece]:
    """Those that hold a word."""
    found, has_fields = [], "## " in text or "] " in text
    for line, end in lines(text):
        cuts, marks = [line], list(_CUT.finditer(text, line, end))
        for match in sorted([*marks, *_FIELD.finditer(text, line, end)], key=re.Match.end) if has_fields else marks:
            if match[0][0] not in ":：" or match.start() - cuts[-1] <= LONGEST_LABEL:
                cuts.append(match.end())
        opens = True
        for start, stop in zip(cuts, [*cuts[1:], end], strict=True):
            if key := key_of(wording := text[start:stop].strip()):
                found.append(Piece(first := text.index(wording[0], start), first + len(wording), key, opens))
                opens = False
    return found


def blanked(text: str, spans: list[Span]) -> str:
    """With line breaks in place of those parts, so that all else stays where it is."""
    parts, kept = [], 0
    for start, end in sorted(spans):
        if end > kept:
            parts += [text[kept:start], "\n" * (end - max(start, kept))]
            kept = end
    return "".join([*parts, text[kept:]])
