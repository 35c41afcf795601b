"""What depends on a corpus's language: its stop words and the base forms of its words."""

import ast
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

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
# What the multilingual encoder was trained on, and other widely written languages.
_MORE_LANGUAGES = "af am ar bn eu gu he ja ka kk km kn lo ml mn mr my ne pa si sw ta te th ur uz vi"
ALIASES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}


@cache
def _with_lemmas() -> frozenset[str]:
    # Imported late: a question in the corpus's own words needs no dictionary.
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return frozenset(SUPPORTED_LANGUAGES)


@cache
def languages() -> list[str]:
    return sorted({*_with_lemmas(), *_STOP_LISTS, *_MORE_LANGUAGES.split()} - {"la", "lb", "enm", "ast", "eo"})


def checked_language(typed: str) -> str:
    """Takes codes such as "de", "pt-BR" or "en,de"."""
    codes = [re.split("[-_]", code.strip().lower())[0] for code in str(typed).split(",")]
    for code in codes:
        if ALIASES.get(code, code) not in languages():
            raise unknown("language", code, languages())
    return ",".join(dict.fromkeys(ALIASES.get(code, code) for code in codes))


@cache
def stop_words(language: str) -> frozenset[str]:
    if "," in language:
        return frozenset().union(*map(stop_words, language.split(",")))
    if language not in _STOP_LISTS:
        # These lists are longer than one would like, but cover many more languages.
        from stopwordsiso import stopwords

        return frozenset(stopwords({"hbs": "hr", "nn": "no"}.get(language, language)))
    # Importing bm25s would start JAX, so its lists are read as data. No other package has the same ones.
    package = find_spec("bm25s")
    assert package and package.origin
    lists = ast.parse(Path(package.origin).with_name("stopwords.py").read_bytes())
    named = {ast.unparse(node.targets[0]): node.value for node in lists.body if isinstance(node, ast.Assign)}
    words = ast.literal_eval(named[f"STOPWORDS_{_STOP_LISTS[language]}"])
    return frozenset(word.casefold() for word in (*words, *(_MORE_ENGLISH.split() if language == "en" else ())))


@cache
def stop_words_with(language: str, others: tuple[str, ...]) -> frozenset[str]:
    """Without those of the others that mean something in the main language, as German "war" does in English."""
    own = language.split(",")
    more = {word for code in others if code not in own for word in stop_words(code)}
    return stop_words(language) | {word for word in more if not is_word_of(word, own[0])}


def is_word_of(word: str, language: str) -> bool:
    """For a word in lower case. The dictionaries hold nearly every pair of letters, so those must be stop words."""
    import simplemma

    if word in stop_words(language) or (len(word) == 1 and word.isascii()):
        return True
    return len(word) > 2 and language in _with_lemmas() and simplemma.is_known(word, language)


def base_form(spelling: str, language: str) -> str:
    """The key that all forms of a word share: "Refunds" and "refunded" give "refund". It is never shown."""
    import simplemma

    word = spelling.lower()
    if "," in language:
        codes = language.split(",")
        language = next((c for c in codes if c in _with_lemmas() and simplemma.is_known(word, c)), codes[0])
    if language == "en":
        word = word.removesuffix("'s") or word
    if language in _with_lemmas() and word.isalpha():
        if language == "en" and re.fullmatch(r"\w\w[^\Wsiu]s", word[-4:]) and not simplemma.is_known(word, language):
            word = word[:-1]  # a plural that the dictionary lacks, such as "ATMs"
        word = simplemma.lemmatize(word, language)
    if language == "en" and len(word) > 5 and word.endswith("ell"):
        word = word[:-1]  # the dictionary gives "cancell" for "cancelled"
    return word.casefold()
