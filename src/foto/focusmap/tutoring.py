"""The passages of a corpus that the full encoder reads for the fast one, which learns that corpus's words from them."""

from collections.abc import Iterable
from heapq import nsmallest
from zlib import crc32

from foto.focusmap import tuning
from foto.progress import Progress
from foto.words.aside import OwnTexts
from foto.words.passages import split_passages
from foto.words.split import readable
from foto.workers.local import Workers


def tutoring_passages(texts: OwnTexts, language: str, workers: Workers, progress: Progress) -> list[str]:
    """They follow from their wording, so neither the rows' order nor their cut into shards matters."""
    fewest, most = tuning.TUTORING_PASSAGES
    count = min(max(fewest, round(tuning.TUTORING_SHARE * len(texts))), most)
    parts = texts.in_parts(_first, count, workers, "Drawing texts for the encoder", progress)
    drawn = _first([text for part in parts for text in part], count)
    return _first((readable(text[a:b]) for text in drawn for a, b in split_passages(text, language)), count)


def _first(texts: Iterable[str], count: int) -> list[str]:
    return nsmallest(count, set(map(str.strip, texts)) - {""}, lambda text: (crc32(text.encode()), text))
