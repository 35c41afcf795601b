"""Finds the long endings that texts share word for word, but that their lines and full stops do not mark off.

A disclaimer is like that where it follows a text without a full stop, or is wrapped together with it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from foto.words import tuning
from foto.words.pieces import Piece, key_of, pattern_of

Outline = tuple[str, Sequence[Piece]]


def with_endings(outlines: Sequence[Outline]) -> list[Outline]:
    """Makes one piece of each such ending, which is then judged as any other."""
    words = [" ".join(piece.key for piece in pieces).replace(" :", "").split() for _, pieces in outlines]
    recut = list(outlines)
    for holders, length in _shared(words):
        key = " ".join(words[holders[0]][-length:])
        cuts = Counter(tuple(piece.key for piece in _covering(outlines[i][1], length)) for i in holders)
        usual, count = cuts.most_common(1)[0]
        if count >= tuning.MOSTLY * len(holders) and " ".join(usual).replace(" :", "") == key:
            continue
        pattern = pattern_of(key)
        for i in holders:
            text, pieces = outlines[i]
            first = (own := _covering(pieces, length))[0]
            match = pattern.search(text, first.start)
            # Without a capital, it is more likely the end of the writer's own sentence.
            if match and (length >= tuning.CERTAIN or not match[0][0].islower()):
                before = first._replace(end=match.start(), key=key_of(text[first.start : match.start()]))
                ending = Piece(*match.span(), key, first.opens_line and not before.key)
                recut[i] = text, [*pieces[: -len(own)], *[before] * bool(before.key), ending]
    return recut


def _shared(words: Sequence[list[str]]) -> Iterator[tuple[list[int], int]]:
    """The texts that share an ending, and its number of words. It reaches back to where they part ways."""
    by_ending = defaultdict(list)
    for i, own in enumerate(words):
        if len(own) > tuning.UNLIKELY:
            by_ending[tuple(own[-tuning.UNLIKELY :])].append(i)
    for holders in by_ending.values():
        length = tuning.UNLIKELY
        while len(holders) >= tuning.FEWEST_COMPANIONS:
            before = Counter(words[i][-length - 1] for i in holders if len(words[i]) > length)
            if not before or before.most_common(1)[0][1] < tuning.MOSTLY * before.total():
                yield from [(holders, length)] * (len(before) >= tuning.FEWEST_COMPANIONS)
                break
            length, usual = length + 1, before.most_common(1)[0][0]
            holders = [i for i in holders if words[i][-length:][:1] == [usual] and len(words[i]) >= length]


def _covering(pieces: Sequence[Piece], length: int) -> Sequence[Piece]:
    """The last pieces, which hold so many words."""
    first = len(pieces)
    while length > 0:
        first -= 1
        length -= len(pieces[first].key.removesuffix(" :").split())
    return pieces[first:]
