"""Finds the language of a corpus, or its languages."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from foto.words.language import ALIASES, languages, stop_words
from foto.words.split import readable

SAMPLE, MOST_LANGUAGES = 500, 6
LEAST_SHARE, FEWEST_TEXTS = 0.03, 3
"""A language with fewer of the texts than this is a few strays, not a reason for another encoder."""
_WORD = re.compile(r"[^\W\d_]+")


def telling_rows(count: int) -> range:
    """The texts that decide. Given only those, detection takes them all, and so agrees."""
    return range(0, count, max(-(-count // SAMPLE), 1))


def detect_language(texts: Sequence[str]) -> str:
    """A code, or several joined by commas, the commonest first."""
    sample = [readable(text[:400]) for text in map(texts.__getitem__, telling_rows(len(texts)))]
    sample = [text for text in sample if _WORD.search(text)]
    least = max(LEAST_SHARE * len(sample), FEWEST_TEXTS)
    # The classifier needs sentences; lists of English nouns and product names mislead it.
    others = [text for text in sample if not _is_english(text)]
    mostly_english = 2 * len(others) <= len(sample)
    if mostly_english and len(others) < least:
        return "en"
    by_language = defaultdict(list)
    for text in sample:
        language = _classify(text)
        if (language == "en") == _is_english(text) and _shows(text, language):
            by_language[language].append(text)
    found = [code for code, own in by_language.items() if len(own) >= least and _classify(" ".join(own)) == code]
    found.sort(key=lambda code: -len(by_language[code]))
    main = "en" if mostly_english else found[0] if found else _classify(" ".join(others))
    return ",".join(list(dict.fromkeys([main, *found]))[:MOST_LANGUAGES])


def _is_english(text: str) -> bool:
    import simplemma

    words = [word for word in _WORD.findall(text.lower()) if len(word) > 2 or not word.isascii()]
    known = sum(len(word) for word in words if word.isascii() and simplemma.is_known(word, "en"))
    return known >= 0.6 * sum(map(len, words))


def _shows(text: str, language: str) -> bool:
    """A line of jargon gets some language too. A real sentence has that language's script or its small words."""
    words = set(_WORD.findall(text.casefold()))
    own = stop_words(language) - (stop_words("en") if language != "en" else set())
    return len(words & own) > 0 if text.isascii() else True


def _classify(text: str) -> str:
    code = classifier().classify(text)[0]
    return ALIASES.get(code, code)


@cache
def classifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    classifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    classifier.set_languages([code for code in classifier.labels if ALIASES.get(code, code) in languages()])
    return classifier
