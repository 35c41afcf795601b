"""Recognises a text that declines to answer, such as "N/A" or "nothing comes to mind", by what it is made of."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files

from foto.words import tuning
from foto.words.split import readable

Words = tuple[str, ...]

# Where spaces are missing or vary, each character passes for a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0963])+")
_SILENT = re.compile("['’‘`´\u0300-\u036f\u064b-\u0655]")
_DRAWN_OUT = re.compile(r"(\D)\1{2,}")
# Smileys, stars, plus signs and money say something; dashes, dots and question marks do not, nor does -99.
_EMPTY = re.compile(r"[\s\-‐-―−ー_.,;:!?¿¡/\\|~=…·•・。、'\"“”#*]*|[xX\s.]+|0+|-(?:9+|66|77|88|9[78])|\(\s*\)|\[\s*\]")
_EXPRESSIVE = re.compile(r"[:;=]-?[/\\|*]|-[_.]+-|[.;]_+[.;]|\*{3,5}")


@dataclass(frozen=True)
class _Lexicon:
    whole: frozenset[Words]
    heads: frozenset[Words]
    fillers: frozenset[Words]

    @cached_property
    def words(self) -> set[str]:
        return {word for entry in self.whole | self.heads | self.fillers for word in entry}

    def makes(self, readings: list[Words]) -> bool:
        """Takes for each word the spellings that it may stand for."""
        words = tuple(next((word for word in own if word in self.words), "") for own in readings)
        # For each place that entries lead up to, whether a head can be among them.
        reached = {0: False}
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1) if start in reached else ():
                if (head := words[start:end] in self.heads) or words[start:end] in self.fillers:
                    reached[end] = reached.get(end, False) or reached[start] or head
        return reached.get(len(words), False) or words in self.whole


def is_non_answer(text: str, language: str) -> bool:
    """`language` is a code, or several joined by commas."""
    if len(text) > tuning.LONGEST_NON_ANSWER:
        return bool(_EMPTY.fullmatch(text))
    if "@" in text or "://" in text or "www." in text:
        return False
    text = _folded(readable(text))
    if _EMPTY.fullmatch(text):
        return not _EXPRESSIVE.fullmatch(text)
    readings = []
    for match in _WORD.finditer(text):
        readings.append(_known_spellings(match[0]))
        if not readings[-1]:
            return False
    spelt, own = "".join(word for word, *_ in readings), ("en", *language.split(","))
    is_plain = len(spelt) >= tuning.FOREIGN_FROM or not spelt.isascii()
    return any(lexicon.makes(readings) for code, lexicon in _lexicons().items() if is_plain or code in own)


def _folded(text: str) -> str:
    if text.isascii():
        return _SILENT.sub("", text.lower())
    return unicodedata.normalize(
        "NFC", _SILENT.sub("", unicodedata.normalize("NFKD", _SILENT.sub("", text.casefold())))
    )


@cache
def _lexicons() -> dict[str, _Lexicon]:
    def entries(listed: str) -> frozenset[Words]:
        return frozenset(tuple(_WORD.findall(_folded(entry))) for entry in listed.split("|") if entry)

    listed = tomllib.loads(files("foto.words").joinpath("non_answers.toml").read_text(encoding="utf-8"))
    return {
        code: _Lexicon(*(entries(own.get(part, "")) for part in ("whole", "heads", "fillers")))
        for code, own in listed.items()
    }


@cache
def _spellings() -> tuple[set[str], dict[str, list[str]]]:
    """The lexicons' words, and the long ones by what is left of them without any one letter."""
    words, near = {word for lexicon in _lexicons().values() for word in lexicon.words}, defaultdict(list)
    for word in sorted(word for word in words if len(word) >= tuning.MISSPELT_FROM):
        for shorter in _shortened(word):
            near[shorter].append(word)
    return words, near


def _shortened(word: str) -> list[str]:
    return [word, *(word[:i] + word[i + 1 :] for i in range(1, len(word)))]


@lru_cache(1 << 16)
def _known_spellings(word: str) -> Words:
    """Allows for letters that are drawn out ("nooo"), and in a long word for one slip ("nohting")."""
    words, near = _spellings()
    if word.isdecimal():
        return ("0",)
    exact = [own for own in (word, _DRAWN_OUT.sub(r"\1", word)) if own in words]
    return (*exact, *(own for shorter in _shortened(word) for own in near.get(shorter, ())))
