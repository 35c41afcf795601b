"""What was set aside of a corpus's texts. `OwnTexts` gives the rest, and is what every model reads."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from foto.progress import Progress
from foto.records import Record
from foto.table.corpus import Corpus
from foto.table.shards import ShardedTable, read_texts
from foto.text import counted, listed, one_line
from foto.words import tuning
from foto.words.own_words import QUOTED, RECURRING, SIGNATURE, OwnWords, kept
from foto.words.passages import Span
from foto.workers.local import Workers

Outcome = TypeVar("Outcome")
BLOCK = 50_000


class Aside(Record, frozen=True):
    parts: np.ndarray
    """Row, start, end and cause, in rising order. Start and end are in the stripped text."""
    non_answers: np.ndarray
    """Their rows."""

    @classmethod
    def of(cls, texts: Sequence[str], rules: OwnWords) -> "Aside":
        parts, non_answers = [], []
        for row, text in enumerate(map(str.strip, texts) if rules.trims or rules.language else ()):
            if own := rules.aside(text):
                parts += [(row, *part) for part in own]
            if rules.declines(kept(text, own) if own else text):
                non_answers.append(row)
        return cls(np.array(parts, np.int32).reshape(-1, 4), np.array(non_answers, np.int32))

    @classmethod
    def joined(cls, asides: Sequence["Aside"], starts: Sequence[int]) -> "Aside":
        """`starts` has the first row of each."""
        moved = [own._moved(start) for own, start in zip(asides, starts, strict=False)]
        return cls(np.vstack([own.parts for own in moved]), np.concatenate([own.non_answers for own in moved]))

    def _moved(self, rows: int) -> "Aside":
        return Aside(self.parts + np.array([rows, 0, 0, 0], np.int32), self.non_answers + np.int32(rows))

    def between(self, start: int, stop: int) -> "Aside":
        parts, non_answers = (slice(*rows.searchsorted([start, stop])) for rows in (self._rows, self.non_answers))
        return Aside(self.parts[parts], self.non_answers[non_answers])._moved(-start)

    @cached_property
    def _rows(self) -> np.ndarray:
        return self.parts[:, 0].astype(np.int64)

    def spans(self, rows: np.ndarray) -> list[list[Span]]:
        """For each of these rows."""
        bounds = zip(
            self._rows.searchsorted(rows).tolist(), self._rows.searchsorted(rows, "right").tolist(), strict=True
        )
        return [[(start, end) for start, end in self.parts[a:b, 1:3].tolist()] if a < b else [] for a, b in bounds]

    def own(self, texts: Sequence[str], rows: np.ndarray) -> list[str]:
        """From those rows' texts to their own words. A non-answer has none."""
        own = list(texts)
        trimmed = np.flatnonzero(_among(rows, self._rows))
        for i, spans in zip(trimmed.tolist(), self.spans(rows[trimmed]), strict=True):
            own[i] = kept(own[i].strip(), spans)
        for i in np.flatnonzero(_among(rows, self.non_answers)).tolist():
            own[i] = ""
        return own

    def in_whole(self, quotes: np.ndarray) -> np.ndarray:
        """From spans of the own words, rows by aspects by 2, to spans of the whole texts.

        One that runs across a gap is cut to the side on which its middle lies.
        """
        if not len(self.parts):
            return quotes
        rows, starts, ends, _ = self.parts.astype(np.int64).T
        trimmed, firsts, of_part = np.unique(rows, return_index=True, return_inverse=True)
        touching = np.r_[False, (rows[1:] == rows[:-1]) & (starts[1:] == ends[:-1])]
        lost = np.cumsum(removed := ends - starts - ((starts > 0) & ~touching))  # a gap leaves a line break
        lost -= (lost - removed)[firsts][of_part]
        resumes, quotes = (rows << 32) + ends - lost, quotes.copy()
        for own in quotes.swapaxes(0, 1):
            following = resumes.searchsorted((trimmed << 32) + own[trimmed].sum(axis=1) // 2, "right")
            shift, least = (np.where(following > firsts, values[following - 1], 0) for values in (lost, ends))
            most = np.where(np.r_[rows, -1][following] == trimmed, np.r_[starts, 0][following], 2**31 - 1)
            own[trimmed] = (own[trimmed] + shift[:, None]).clip(least[:, None], most[:, None])
        return quotes

    def _commonest(self, corpus: Corpus) -> str:
        """Of the first rows' non-answers, so that the user sees what was taken for one."""
        rows = self.non_answers[self.non_answers < BLOCK][: tuning.LOOKED_AT]
        own = (kept(text.strip(), spans) for text, spans in zip(corpus.texts_at(rows), self.spans(rows), strict=True))
        spelt = Counter(one_line(text.strip(" .!") or text, tuning.SHOWN_WIDTH) for text in own)
        different = {text.casefold(): f"“{text}”" for text, _ in spelt.most_common()[::-1]}
        first = list(dict.fromkeys(text.casefold() for text, _ in spelt.most_common()))[: tuning.MOST_SHOWN]
        return f", such as {listed([different[text] for text in first])}" if first else ""

    def notes(self, unanswered: np.ndarray) -> dict[str, np.ndarray]:
        """Shares the rows without an answer out among the reasons."""
        declined, trimmed = np.zeros((2, len(unanswered)), bool)
        declined[self.non_answers], trimmed[self._rows] = True, True
        return {
            "the text is blank": unanswered & ~declined & ~trimmed,
            "the text is a non-answer": unanswered & declined,
            "the text holds none of its writer's own words": unanswered & ~declined & trimmed,
        }

    def notices(self, rules: OwnWords, chosen: np.ndarray, corpus: Corpus) -> list[str]:
        """What was set aside of the chosen rows, and how often."""
        rows, causes = np.divmod(np.unique((self._rows << 32 | self.parts[:, 3])[chosen[self._rows]]), 1 << 32)
        found = {
            "quoted replies": causes == QUOTED,
            "signatures": causes == SIGNATURE,
            "recurring passages": causes >= RECURRING,
        }
        told = [f"{name} in {counted(len(np.unique(rows[own])), 'text')}" for name, own in found.items() if own.any()]
        declined = int(chosen[self.non_answers].sum())
        left_out = f"Left out of all shares: {counted(declined, 'non-answer')}{self._commonest(corpus)}"
        notices = [f"{left_out}. To count them, fit with --keep-non-answers."] * bool(declined)
        if not told:
            return notices
        counts, shown = np.bincount(causes[causes >= RECURRING] - RECURRING), rules.recurring.shown
        commonest = [i for i in np.argsort(-counts, kind="stable").tolist() if counts[i] and shown[i]]
        some = ", ".join(f"“{shown[i]}” in {counts[i]:,}" for i in commonest[: tuning.MOST_SHOWN])
        some = some and f" ({some}{', and others' * (len(commonest) > tuning.MOST_SHOWN)})"
        unread = f"Set aside as not the writer's own words: {listed(told)}{some}"
        return [*notices, f"{unread}. To read them, fit with --whole-texts."]


def _among(rows: np.ndarray, rising: np.ndarray) -> np.ndarray:
    rows = rows.astype(rising.dtype)
    return rising.searchsorted(rows) < rising.searchsorted(rows, "right")


NOTHING = Aside.of([], OwnWords())


@dataclass(frozen=True)
class OwnTexts(Sequence[str]):
    """For each row of a corpus, the writer's own words; empty where there is no answer."""

    corpus: Corpus
    aside: Aside = NOTHING

    def __len__(self) -> int:
        return len(self.corpus)

    def __iter__(self) -> Iterator[str]:
        texts = iter(self.corpus.texts)
        for start in range(0, len(self), BLOCK):
            block = list(islice(texts, BLOCK))
            yield from self.aside.between(start, start + BLOCK).own(block, np.arange(len(block)))

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return self.at(np.arange(len(self))[row])
        return self.aside.own([self.corpus.texts[row]], np.array([range(len(self))[row]]))[0]

    def at(self, rows: np.ndarray, workers: Workers | None = None) -> list[str]:
        return self.aside.own(self.corpus.texts_at(rows, workers), rows)

    def in_parts(
        self,
        function: Callable[[Sequence[str], Any], Outcome],
        shared: Any,
        workers: Workers,
        stage: str,
        progress: Progress,
    ) -> list[Outcome]:
        """`function(texts, shared)` for each shard's texts, or once for a table in memory."""
        if not isinstance(table := self.corpus.stored, ShardedTable):
            return [function(self, shared)]
        parts = zip(table.paths, table.starts.tolist(), table.sizes, strict=False)
        shards = [(path, self.aside.between(start, start + size)) for path, start, size in parts]
        return workers.map(_on_shard, shards, (function, self.corpus.text_column, shared), stage, progress)

    def followed_by(self, other: "OwnTexts") -> "OwnTexts":
        return OwnTexts(self.corpus.followed_by(other.corpus), Aside.joined([self.aside, other.aside], [0, len(self)]))


def _on_shard(shard: tuple[Path, Aside], asked: tuple[Callable[[Sequence[str], Any], Outcome], str, Any]) -> Outcome:
    (path, aside), (function, column, shared) = shard, asked
    texts = read_texts(path, column)
    return function(aside.own(texts, np.arange(len(texts))), shared)


def own_texts(corpus: Corpus, rules: OwnWords, workers: Workers, progress: Progress) -> OwnTexts:
    if not isinstance(table := corpus.stored, ShardedTable):
        return OwnTexts(corpus, Aside.of(corpus.texts, rules))
    found = workers.map(_in_shard, table.paths, (corpus.text_column, rules), "Reading the texts", progress)
    return OwnTexts(corpus, Aside.joined(found, table.starts.tolist()))


def _in_shard(path: Path, shared: tuple[str, OwnWords]) -> Aside:
    return Aside.of(read_texts(path, shared[0]), shared[1])


def studied_texts(corpus: Corpus, workers: Workers) -> list[str]:
    """Those that the rules are learned from, stripped. They are drawn at random, as rows may take turns."""
    rows = np.random.default_rng(0).choice(len(corpus), min(len(corpus), tuning.STUDIED_TEXTS), replace=False)
    texts = [text.strip() for text in corpus.texts_at(rows, workers)]
    return texts[: 1 + np.cumsum(list(map(len, texts))).searchsorted(tuning.STUDIED_CHARACTERS)]
