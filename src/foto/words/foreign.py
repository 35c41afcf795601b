"""Finds the texts that are not in a corpus's main language.

Jargon, names and typos fail a dictionary, and a short line gets some language from any classifier. So a text is foreign
only if it fails the dictionary and the classifier finds it far likelier in another language.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, lru_cache, partial

from foto.text import counted
from foto.words.detection import classifier
from foto.words.language import ALIASES, is_word_of
from foto.words.split import readable

BEGINNING = 400
"""The characters of a text that decide."""
FEWEST_UNKNOWN = 3
"""Words. Hardly any English text has so many, and an English corpus is then spared loading the classifier."""
SURE, LIKELY = (0.6, 25), (0.85, 10)
"""The most of a text's letters that lie in known words, and the least log-odds against the main language.

The second is enough for a language that other texts have shown to be there.
"""
KEPT_RUNS = 100_000
"""About 20 MB. Every shard is asked twice, and the shards share most of their words."""
_WORD = re.compile(r"[^\W\d_]+")
_HANDLE = re.compile(r"[@#]\w+")
_BEYOND_LATIN = "\u0370"


@lru_cache(KEPT_RUNS)
def _unknown_words(language: str, run: str) -> int:
    """In a run of characters between spaces."""
    words = [word for word in _WORD.findall(run.lower()) if not is_word_of(word, language)]
    # A script may have no spaces, and then one run is a whole sentence.
    return sum(len(set(word)) if max(word) >= _BEYOND_LATIN else 1 for word in words)


def _dictionary_test(main: str, fewest: int, most_known: float) -> Callable[[str], tuple[str, int, float] | None]:
    """For a text that fails it: its plain form, its unknown words, and the share of its letters in known ones."""
    unknown = partial(_unknown_words, main)

    def failed(text: str) -> tuple[str, int, float] | None:
        if sum(map(unknown, (text := text[:BEGINNING]).split())) < fewest:
            return None
        text = _HANDLE.sub(" ", unicodedata.normalize("NFKC", readable(text)))
        words = set(_WORD.findall(text.lower()))
        known = sum(len(word) for word in words if is_word_of(word, main)) / max(sum(map(len, words)), 1)
        strange = sum(map(unknown, words))
        return (text, strange, known) if strange >= fewest and known <= most_known else None

    return failed


def doubtful_share(texts: Sequence[str], main: str) -> float:
    """Of the texts that the looser test would hand to the classifier."""
    return sum(map(bool, map(_dictionary_test(main, 1, LIKELY[0]), texts))) / max(len(texts), 1)


def foreign_languages(texts: Sequence[str], main: str, expected: Collection[str] = ()) -> list[str | None]:
    """For each text its language, or None for the main one."""
    failed = _dictionary_test(main, 1, LIKELY[0]) if expected else _dictionary_test(main, FEWEST_UNKNOWN, SURE[0])

    @cache
    def language_of(text: str, strange: int, known: float) -> str | None:
        scores: dict[str, float] = {}
        for code, score in classifier().rank(text):
            scores.setdefault(ALIASES.get(code, code), score)
        if main not in scores:
            return None
        best, likeliest = next(iter(scores)), next((code for code in scores if code in expected), main)
        # A short text is easily taken for a sister language, so one that is expected has the better claim.
        if scores[likeliest] - scores[main] >= LIKELY[1] > scores[best] - scores[likeliest]:
            return likeliest
        sure = strange >= FEWEST_UNKNOWN and known <= SURE[0] and scores[best] - scores[main] >= SURE[1]
        return best if sure else None

    return [found and language_of(*found) for found in map(failed, texts)]


def count_foreign(texts: Sequence[str], main: str, expected: Collection[str] = ()) -> Counter[str]:
    return Counter(filter(None, foreign_languages(texts, main, expected)))


def in_words(counts: Mapping[str, int], main: str, most: int = 6) -> str:
    """Such as "9 texts are not in English: 7 in German, 2 in French"."""
    ranked, total = sorted(counts.items(), key=lambda own: (-own[1], own[0])), sum(counts.values())
    parts = [f"{count:,} in {_name(code)}" for code, count in ranked[:most]]
    parts += [f"{sum(count for _, count in ranked[most:]):,} in other languages"] * (len(ranked) > most)
    return f"{counted(total, 'text')} {'is' if total == 1 else 'are'} not in {_name(main)}: {', '.join(parts)}"


def keywords_only_notices(texts: Sequence[str], language: str | None) -> list[str]:
    """For a model that knows no meaning across languages."""
    if not language or not (sure := count_foreign(texts, main := language.partition(",")[0])):
        return []
    found = in_words(count_foreign(texts, main, list(sure)), main)
    return [f"{found}. This model finds those only by keywords in their own language; FocusMap finds them by meaning."]


def _name(code: str) -> str:
    from babel import Locale

    return Locale("en").languages.get({"hbs": "sh"}.get(code, code), code)
