"""Splits texts into tokens."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import filterfalse

from icu4py.breakers import WordBreaker
from icu4py.locale import Locale

# Exports often lose the ampersand of a numeric entity ("#39;s").
_BARE_ENTITY = re.compile(r" ?(?<!&)#(\d{2,4});|(?<![&\w])(quot|amp|lt|gt|nbsp);")
# Known names only, since "List<String>" is no markup.
_TAG = re.compile(
    r"</?(?:a|b|blockquote|body|br|center|div|em|font|h[1-6]|hr|html|i|img|li|ol|p|pre|small|span|strong|su[bp]"
    r"|table|tbody|t[dhr]|u|ul)(?:\s+[\w-]+=[^<>]{0,2000})?\s*/?>|<!--.{0,500}?-->",
    re.IGNORECASE,
)
# Without a path, "asp.net" and "amazon.com" are names.
_ADDRESS = re.compile(
    r"((?:https?://|www\.|\b(?:[a-z\d-]{1,63}\.){1,4}(?:com|org|gov|edu|co|ly|be|uk|de)/)[!-~]{1,2000}"
    r"|\b[\w.+-]{1,64}@[\w-]{1,64}\.[\w.-]{1,190}\w)",
    re.ASCII | re.IGNORECASE,
)
_MAY_HOLD_DEBRIS = re.compile(r"[&;<@/]|www\.", re.IGNORECASE)
_JOINER = re.compile("[-+#]")
_ELISION = re.compile(r"\b(l|d|j|m|n|s|t|c|qu|un|dell|all|nell)'(?=\w)", re.IGNORECASE)
_TYPOGRAPHY = str.maketrans("’‘–\u00a0", "''- ")
_SPELLING = str.maketrans({"’": "'", "‐": "-", "\u00ad": None, "\u200b": " ", "\ufe0f": None, "\\": " "})


def _without_markup(text: str) -> str:
    text = html.unescape(_BARE_ENTITY.sub(lambda m: f"&#{m[1]};" if m[1] else f"&{m[2]};", text))
    return _TAG.sub(" ", html.unescape(text))  # escaped twice on its way through two programs


def readable(text: str) -> str:
    """Without markup and addresses, unless there is nothing else, and the same from any keyboard."""
    text = text if text.isascii() else unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
    if not _MAY_HOLD_DEBRIS.search(text) or (cleaned := _ADDRESS.sub(" ", _without_markup(text))) == text:
        return text
    return " ".join(cleaned.split()) or text


def split_words(text: str, language: str) -> list[str]:
    """Words, links and punctuation marks, in order. Marks stay so that no phrase is found across them."""
    littered = _MAY_HOLD_DEBRIS.search(text)
    text = _without_markup(text) if littered else text
    text = text.replace("\\", " ") if text.isascii() else unicodedata.normalize("NFKC", text).translate(_SPELLING)
    if not {"fr", "it", "ca"}.isdisjoint(language.split(",")):
        text = _ELISION.sub(r"\1 ", text)
    tokens: list[str] = []
    for position, part in enumerate(_ADDRESS.split(text) if littered else [text]):
        pieces = [part] if position % 2 else list(WordBreaker(part, _locale(language)))
        tokens += _rejoin(pieces) if _JOINER.search(part) else filterfalse(str.isspace, pieces)
    return tokens


@cache
def _locale(language: str) -> Locale:
    return Locale(language.partition(",")[0])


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
