"""Splits texts into tokens."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from icu4py.breakers import WordBreaker
from icu4py.locale import Locale

# Exports often lose the ampersand of a numeric entity ("#39;s").
_BARE_ENTITY = re.compile(r" ?(?<!&)#(\d{2,4});|(?<![&\w])(quot|amp|lt|gt|nbsp);")
_TAG = re.compile(r"</?(?:a|b|br|div|em|font|i|img|li|p|span|strong|ul)(?:\s+\w+=[^<>]*)?\s*/?>", re.IGNORECASE)
_ADDRESS = re.compile(r"((?:https?://|www\.)\S{1,2000}|\b[\w.+-]{1,64}@[\w-]{1,64}\.[\w.-]{1,190}\w)")
_ELISION = re.compile(r"\b(l|d|j|m|n|s|t|c|qu|un|dell|all|nell)'(?=\w)", re.IGNORECASE)
_SPELLING = str.maketrans({"’": "'", "‐": "-", "\u00ad": None, "\u200b": " ", "\ufe0f": None, "\\": " "})


def split_words(text: str, language: str) -> list[str]:
    """Words, links and punctuation marks, in order. Marks stay so that no phrase is found across them."""
    text = html.unescape(_BARE_ENTITY.sub(lambda m: f"&#{m[1]};" if m[1] else f"&{m[2]};", text))
    text = unicodedata.normalize("NFKC", _TAG.sub(" ", text)).translate(_SPELLING)
    if language in ("fr", "it", "ca"):
        text = _ELISION.sub(r"\1 ", text)
    tokens: list[str] = []
    for position, part in enumerate(_ADDRESS.split(text)):
        tokens += [part] if position % 2 else _rejoin(list(WordBreaker(part, _locale(language))))
    return tokens


@cache
def _locale(language: str) -> Locale:
    return Locale(language)


def _rejoin(pieces: list[str]) -> Iterator[str]:
    """Keeps "C++" and "C#" whole, and reads "top-up" as "top up"."""
    pieces = [*pieces, " ", " ", " "]
    i = 0
    while i < len(pieces) - 3:
        piece, following = pieces[i], pieces[i + 1]
        if piece[-1].isalpha():
            if following == "+" == pieces[i + 2]:
                piece, i = piece + "++", i + 2
            elif following == "#" and len(piece) == 1 and piece.isascii() and not pieces[i + 2][0].isalpha():
                piece, i = piece + "#", i + 1
        if piece[-1].isalnum() and following == "-" and pieces[i + 2][0].isalnum():
            i += 1
        if not piece.isspace():
            yield piece
        i += 1
