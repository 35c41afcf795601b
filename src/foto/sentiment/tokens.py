"""What the network reads of a passage: its word pieces. Emoji are counted apart, so they serve every language."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

MOST_PIECES = 96
"""A passage has at most 30 words, so only debris is cut."""

_GLAD = "😀😃😄😁😆😊☺🙂😇🥰😍🤩😘😋😎🤗🥳😻😺😸👍👌👏🙌💪🤙🫶❤♥🧡💛💚💙💜🤍💕💖💗💓💞💝💯🎉🎊✨🌟🏆🥇"
_CROSS = "😡😠🤬👿😤😒🙄😑😕🙁☹😞😔😟😢😣😖😫😩😰😨😧🤢🤮🥱😾😿👎🖕💩💔🤦🤡🗑❌🚫⛔"
_EMOJI = re.compile(rf"([{_GLAD}]|(?<![\d(])[:;]-?[)D](?!\w)|<3(?!\d))|([{_CROSS}]|:'?-?\((?!\w))")
_SMILEY = re.compile("[:;<]")
_LINK = re.compile(r"https?://\S+|www\.\S+|@\w+|<br ?/?>|&#?\w{2,6};")
# "Didn't" and "didnt" are one word, and so are "café" and "cafe".
_SILENT = re.compile("['’`\u0300-\u036f]")
_WORD = re.compile(r"[a-z]{1,30}|\d{1,9}|[.,!?$£€%/&\"(-]")


def without_emoji(text: str) -> tuple[str, int]:
    """The rest of the text, and how many more glad emoji it has than cross ones."""
    if text.isascii() and not _SMILEY.search(text):
        return text, 0
    return _EMOJI.sub(" ", text), sum(1 if glad else -1 for glad, _ in _EMOJI.findall(text))


def words_of(text: str) -> list[str]:
    return _WORD.findall(_SILENT.sub("", unicodedata.normalize("NFKD", _LINK.sub(" ", text)).lower()))


class WordPieces:
    """WordPiece: a rare or misspelt word is read as the longest pieces that the vocabulary has."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._ids = {piece: i for i, piece in enumerate(vocabulary)}
        self._pieces = lru_cache(100_000)(self._split)

    def __call__(self, text: str) -> list[int]:
        return [piece for word in words_of(text) for piece in self._pieces(word)][:MOST_PIECES]

    def _split(self, word: str, mark: str = "") -> tuple[int, ...]:
        for end in range(len(word), 0, -1):
            if (piece := self._ids.get(mark + word[:end])) is not None:
                return piece, *self._split(word[end:], "##")
        return ()
