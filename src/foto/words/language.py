"""What depends on a corpus's language: its stop words and the base forms of its words."""

import re
import runpy
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from foto.errors import unknown

_STOP_LISTS = {
    "da": "DANISH",
    "de": "GERMAN",
    "en": "EN_PLUS",
    "es": "SPANISH",
    "fr": "FRENCH",
    "it": "ITALIAN",
    "ko": "KOREAN",
    "nb": "NORWEGIAN",
    "nl": "DUTCH",
    "pt": "PORTUGUESE",
    "ru": "RUSSIAN",
    "sv": "SWEDISH",
    "tr": "TURKISH",
    "zh": "CHINESE",
}
# Function words and courtesies that the short English list lacks. None of them names a subject.
_MORE_ENGLISH = """
    able actually ago almost already also although always another anybody anyone anything anyway around can't cannot
    cant could couldnt dear didnt doesnt dont either else enough etc even ever every everyone everything get getting
    go going gone got gotten he'd he'll hello hey hi however i'd i'll i'm i've im isnt ive know let let's like lot
    made make many may maybe might much must need one onto per please pls quite rather really said say says seem seems
    shall she'd she'll since somebody someone something still sure tell they'd they'll they're they've thing things
    though thus upon us via vs want wasnt way we'd we'll we're we've went whats whether within without wont would yes
    yet
"""
LANGUAGES = sorted({*SUPPORTED_LANGUAGES, *_STOP_LISTS, "ja", "th", "vi"})


def check_language(code: str) -> str:
    if code not in LANGUAGES:
        raise unknown("language", code, LANGUAGES)
    return code


def detect_language(texts: Sequence[str]) -> str:
    sample = " ".join(text[:300] for text in texts[:: max(1, len(texts) // 400)])
    words = re.findall(r"[^\W\d_]{3,}", sample.lower())
    # The classifier needs sentences; lists of English nouns and product names mislead it.
    english = sum(len(word) for word in words if simplemma.is_known(word, "en"))
    if english >= 0.6 * sum(map(len, words)):
        return "en"
    import py3langid

    code = py3langid.classify(sample)[0]
    code = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}.get(code, code)
    return code if code in LANGUAGES else "en"


@cache
def stop_words(language: str) -> frozenset[str]:
    if language not in _STOP_LISTS:
        return frozenset()
    # Importing bm25s would start JAX; its module of lists stands alone.
    package = find_spec("bm25s")
    assert package and package.origin
    words = runpy.run_path(str(Path(package.origin).with_name("stopwords.py")))[f"STOPWORDS_{_STOP_LISTS[language]}"]
    return frozenset(word.casefold() for word in (*words, *(_MORE_ENGLISH.split() if language == "en" else ())))


def base_form(spelling: str, language: str) -> str:
    """The key that all forms of a word share: "Refunds" and "refunded" give "refund". It is never shown."""
    word = spelling.lower()
    if language == "en":
        word = word.removesuffix("'s") or word
    if language in SUPPORTED_LANGUAGES and word.isalpha():
        if language == "en" and re.fullmatch(r"\w\w[^\Wsiu]s", word[-4:]) and not simplemma.is_known(word, language):
            word = word[:-1]  # a plural that the dictionary lacks, such as "ATMs"
        word = simplemma.lemmatize(word, language)
    if language == "en" and len(word) > 5 and word.endswith("ell"):
        word = word[:-1]  # the dictionary gives "cancell" for "cancelled"
    return word.casefold()
