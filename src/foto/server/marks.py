"""The texts that the user has marked, and what the model had said of them."""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np

from foto.analysis.result import MODEL_NAMES, Result
from foto.aspects.definition import SENTIMENTS
from foto.errors import InputError, unknown
from foto.findings import coding
from foto.server.book import recounted
from foto.text import one_line
from foto.words.index import among, gist

SHOWN_LENGTH = 400


def marked(result: Result, codes: coding.Codes, shown: coding.Codes) -> Result:
    """`shown` is what a review had put to the user. It is noted for untaught texts. None takes a mark back."""
    if result.model != "focus":
        raise InputError(f"{MODEL_NAMES[result.model]} cannot be taught with texts. Use FocusMap.")
    rows, aspects = sorted({row for own in codes.values() for row in own}), list(result.aspects)
    if result.blank[rows].any():
        raise InputError("This row holds no answer, so it cannot be marked.")
    texts = result.corpus.texts_at(np.array(rows, int))
    for name, verdicts in codes.items():
        found = aspects[s := result.aspect_named(name)]
        reviews = {own[0]: own for own in found.reviews}
        taught = dict(zip(rows, among(texts, found.definition.examples), strict=True))
        for row, verdict in verdicts.items():
            predicted = shown.get(name, {}).get(row)
            for own in (verdict, predicted):
                if not isinstance(own, bool | None) and own not in SENTIMENTS:
                    raise unknown("sentiment", own, SENTIMENTS)
            tone = "neutral" if result.sentiments is None else SENTIMENTS[result.sentiments[row, s]]
            if verdict is None:
                reviews.pop(row, None)
            elif row in reviews or (predicted is not None and not taught[row]):
                ours, theirs = (tone if own is True else own or "" for own in (predicted, verdict))
                reviews[row] = row, reviews[row][1] if row in reviews else ours, theirs
        aspects[s] = replace(found, reviews=list(reviews.values()))
    return recounted(replace(result, aspects=aspects), coding.taught(result, codes))


def _key(text: str) -> str:
    return hashlib.sha256(gist(text).encode(errors="replace")).hexdigest()[:16]


def listed(result: Result) -> list[dict[str, Any]]:
    """By text. An example need not be one of the corpus's texts, so it has a key and no row."""
    texts: dict[str, dict[str, Any]] = {}
    for aspect in result.book:
        tones = dict(aspect.sentiments)
        for text, verdict in [*((t, tones.get(t, True)) for t in aspect.like), *((t, False) for t in aspect.unlike)]:
            entry = texts.get(key := _key(text)) or {"key": key, "text": one_line(text, SHOWN_LENGTH), "marks": []}
            texts.setdefault(key, entry)["marks"].append({"aspect": aspect.name, "verdict": verdict})
    return sorted(texts.values(), key=lambda entry: entry["text"].casefold())


def unmarked(result: Result, key: str, name: str | None) -> Result:
    """Takes a text's mark back: for one aspect, or with None for all."""
    aspects, book = list(result.aspects), result.book
    rows = sorted({row for found in aspects for row, *_ in found.reviews})
    gone = {
        row for row, text in zip(rows, result.corpus.texts_at(np.array(rows, int)), strict=True) if _key(text) == key
    }
    for s in range(len(book)) if name is None else [result.aspect_named(name)]:
        like, unlike = ([text for text in own if _key(text) != key] for own in (book[s].like, book[s].unlike))
        tones = [pair for pair in book[s].sentiments if _key(pair[0]) != key]
        book[s] = replace(book[s], like=like, unlike=unlike, sentiments=tones)
        aspects[s] = replace(aspects[s], reviews=[own for own in aspects[s].reviews if own[0] not in gone])
    if book == result.book:
        raise InputError("That mark has been taken back already.")
    return recounted(replace(result, aspects=aspects), book)


def agreement(result: Result) -> dict[str, int]:
    """Counts over the reviewed texts. An aspect that both left out is too common an agreement to count."""
    reviews = [own for found in result.aspects for own in found.reviews]
    rows, wrong = {row for row, *_ in reviews}, {row for row, ours, theirs in reviews if bool(ours) != bool(theirs)}
    return {
        "texts": len(rows),
        "right": len(rows - wrong),
        "predicted": sum(bool(ours) for _, ours, _ in reviews),
        "given": sum(bool(theirs) for *_, theirs in reviews),
        "both": sum(bool(ours and theirs) for _, ours, theirs in reviews),
        "sameTone": sum(bool(ours) and ours == theirs for _, ours, theirs in reviews),
    }
