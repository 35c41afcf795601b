"""A result as it may be passed on: with the contact details masked wherever a view could show them."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from foto.analysis.result import FoundAspect, Result
from foto.analysis.selection import values_of
from foto.findings.columns import Columns
from foto.findings.differences import Differences
from foto.findings.drivers import Drivers
from foto.findings.grouping import group_rows
from foto.findings.series import series_of
from foto.findings.shares import Shares
from foto.table.corpus import Corpus
from foto.table.shards import ShardedTable, as_texts, write_block
from foto.table.text_column import find_column, has_column
from foto.table.values import MOSTLY
from foto.topics.tree import Topic
from foto.words.contacts import dotted, find_contacts, hidden, in_words, mask_contacts

KEEP = "To keep what is masked, add --keep-contacts (in Python, keep_contacts=True)."
UNFOUND = "Names and postal addresses are not found."
TELLING_USES = 20
"""So many uses of a word show whether it is a piece of a number."""
_PIECE = re.compile(r"[^\s,“”…]*(?:\d{3}|@)[^\s,“”…]*|(?<![^\s,“])[A-Za-z]{2}\d\d\b")


@dataclass(frozen=True)
class Masked:
    result: Result
    """For showing only. It is never saved, and no table of the user's own is exported from it."""
    counts: Counter[str] = field(default_factory=Counter)
    names: Mapping[str, str] = field(default_factory=dict)
    """What each aspect is called in it."""
    kept: bool = False

    def aspect(self, name: str | None) -> str | None:
        return name and self.names.get(name, name)

    def summary(self, scope: str = "") -> str:
        """For the sender, who cannot search a compressed file."""
        if self.kept:
            return "E-mail addresses, phone numbers and card numbers were kept, as you asked."
        if not self.counts:
            return f"No e-mail address, phone number or card number was found{scope}. {UNFOUND}"
        return f"Masked {in_words(self.counts)}{scope}. {UNFOUND} {KEEP}"

    def warn(self) -> None:
        """For a view that returns no sentence of its own."""
        if self.counts:
            warnings.warn(self.summary(), stacklevel=3)


def masked(result: Result, columns: Iterable[str | None], keep: bool = False, texts: bool = True) -> Masked:
    """`columns` are those that the view may show, beside the texts. The counts are of the chosen rows."""
    if keep:
        return Masked(result, kept=True)
    corpus = result.corpus
    shown = [find_column(corpus.header, name) for name in columns if name and has_column(corpus.header, name)]
    cells, counts = {}, Counter[str]()
    for name in dict.fromkeys([corpus.text_column] * texts + shown):
        changed, found = (_texts if name == corpus.text_column else _cells)(corpus, name, result.chosen)
        counts += found
        if changed:
            cells[name] = changed
    words = _Words(result)
    shown_result = words.applied_to(result)
    if cells:
        corpus, scratch = _with_cells(corpus, cells)
        shown_result = replace(shown_result, corpus=corpus, scratch=(*result.scratch, *scratch))
    # A topic's words come from the texts, and are counted there.
    return Masked(shown_result, counts if texts and counts else counts + words.counts, words.names)


def masked_for_figure(result: Result, color: str | None, keep: bool) -> Masked:
    """A figure shows texts only in the legend of a column that quotes them."""
    quoting = color is not None and not has_column(result.corpus.header, color) and color.startswith(("why", "quote"))
    return masked(result, [color], keep, texts=quoting)


def masked_trends(found: Differences) -> Differences:
    """For a chart, which names the groups and what is counted. Warns of what it masks."""
    shares, grouping = found.shares, found.shares.grouping
    if not (shown := masked(shares.result, [grouping.column], texts=False)).counts:
        return found
    shown.warn()
    result = shown.result
    if result.corpus is not shares.result.corpus:
        grouping = group_rows(values_of(result, grouping.column), result.answered)
    series = series_of(result, f"{shares.of}s", shares.series[0].side)
    return Differences(Shares(result, series, grouping, shares.within), Columns(shares.result))


def masked_drivers(found: Drivers) -> Drivers:
    (shown := masked(found.result, [], texts=False)).warn()
    return replace(found, result=shown.result, table=found.table.assign(aspect=found.table["aspect"].map(shown.aspect)))


def _texts(corpus: Corpus, name: str, chosen: np.ndarray) -> tuple[dict[int, str], Counter[str]]:
    """The changed texts, by row."""
    changed, counts = {}, Counter[str]()
    blocks = corpus.stored.blocks([name]) if isinstance(corpus.stored, ShardedTable) else [corpus.table]
    for row, text in enumerate(text for block in blocks for text in as_texts(block[name]).tolist()):
        if contacts := find_contacts(text):
            changed[row] = hidden(text, contacts)
            counts.update(contact.what for contact in contacts if chosen[row])
    return changed, counts


def _cells(corpus: Corpus, name: str, chosen: np.ndarray) -> tuple[dict[int, str], Counter[str]]:
    """The changed cells, by row. Different cells stay different, so that groups keep their figures."""
    codes, distinct = pd.factorize(_as_typed(corpus.column(name)).str.strip())
    cells, label = distinct.tolist(), re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    found = [find_contacts(cell, label) for cell in cells]
    # Among amounts or ids, some pass for a phone's or a card's number by chance.
    bare = [i for i, cell in enumerate(cells) if cell.isdecimal() and len(cell) > 6]
    if sum(bool(found[i]) for i in bare) < MOSTLY * len(bare):
        for i in bare:
            found[i] = []
    hits = [i for i, own in enumerate(found) if own]
    shown = dict(zip(hits, _numbered([hidden(cells[i], found[i]) for i in hits]), strict=True))
    rows = np.flatnonzero(np.isin(codes, hits))
    counts = Counter(contact.what for code in codes[rows[chosen[rows]]].tolist() for contact in found[code])
    return dict(zip(rows.tolist(), map(shown.__getitem__, codes[rows].tolist()), strict=True)), counts


def _as_typed(cells: pd.Series) -> pd.Series:
    """Beside a blank, whole numbers have become fractions."""
    typed = cells.astype("str")
    return typed.str.removesuffix(".0") if pd.api.types.is_float_dtype(cells) else typed


def _numbered(masks: Sequence[str]) -> list[str]:
    """Masks of the same shape, told apart."""
    uses, names = Counter[str](), []
    for mask in masks:
        uses[mask] += 1
        names.append(mask if uses[mask] == 1 else f"{mask} ({uses[mask]})")
    return names


def _with_cells(corpus: Corpus, cells: Mapping[str, Mapping[int, str]]) -> tuple[Corpus, list[object]]:
    """With the temporary folder that holds a large table's masked shards."""
    changes = {name: (np.fromiter(own, int), np.array(list(own.values()), object)) for name, own in cells.items()}

    def changed(block: pd.DataFrame, start: int) -> pd.DataFrame:
        block = block.copy(deep=False)
        for name, (rows, values) in changes.items():
            own, column = (rows >= start) & (rows < start + len(block)), _as_typed(block[name]).array.copy()
            column[rows[own] - start] = values[own]
            block[name] = column
        return block

    if not isinstance(table := corpus.stored, ShardedTable):
        return replace(corpus, stored=changed(corpus.table, 0)), []
    folder = TemporaryDirectory(prefix="foto-")
    blocks = zip(table.blocks(), table.starts.tolist(), strict=False)
    paths = [write_block(changed(block, start), Path(folder.name)) for block, start in blocks]
    return replace(corpus, stored=replace(table, paths=paths, header=changed(table.header, 0))), [folder]


class _Words:
    """Masks the names and words of topics and aspects."""

    def __init__(self, result: Result) -> None:
        topics = [*(t for layer in result.layers for t in layer.topics), *getattr(result.novelty, "themes", ())]
        labels = [label for t in topics for label in (t.name, t.theme or "", *t.words)]
        labels += [word or "" for found in result.aspects for word in (*found.extension, *found.missing.values())]
        self._pieces = _pieces_of_contacts(labels, result.corpus)
        self._found: dict[str, str] = {}
        names = [found.name for found in result.aspects]
        self.names = dict(zip(names, self._each(names), strict=True))

    @property
    def counts(self) -> Counter[str]:
        return Counter(self._found.values())

    def _one(self, label: str) -> str:
        contacts = find_contacts(label)
        self._found |= {label[start:stop].casefold(): what for start, stop, what in contacts}

        def piece(match: re.Match[str]) -> str:
            if what := self._pieces.get(match[0].casefold()):
                self._found[match[0].casefold()] = what
            return dotted(match[0]) if what else match[0]

        return _PIECE.sub(piece, hidden(label, contacts))

    def _each(self, labels: Iterable[str]) -> list[str]:
        return _numbered([self._one(label) for label in labels])

    def _topic(self, topic: Topic) -> Topic:
        return replace(
            topic,
            name=self._one(topic.name),
            words=self._each(topic.words),
            theme=topic.theme and self._one(topic.theme),
            aspect=topic.aspect and self.names.get(topic.aspect, topic.aspect),
        )

    def _aspect(self, found: FoundAspect) -> FoundAspect:
        asked = found.definition
        # Masked as the texts are, by which the viewer knows the marked ones.
        like, unlike = (mask_contacts(examples)[0] for examples in (asked.like, asked.unlike))
        definition = replace(
            asked,
            name=self.names[asked.name],
            parent=self.names.get(asked.parent, asked.parent),
            keywords=self._each(asked.keywords),
            strike=self._each(asked.strike),
            exclude=self._each(asked.exclude),
            description=self._one(asked.description),
            notes=[(column, self._one(cell)) for column, cell in asked.notes],
            like=like,
            unlike=unlike,
            sentiments=(),
            model_like=mask_contacts(asked.model_like)[0],
            model_unlike=mask_contacts(asked.model_unlike)[0],
        )
        near = [word and self._one(word) for word in found.missing.values()]
        return replace(
            found,
            definition=definition,
            inherited=[self._one(word) for word in found.inherited],
            extension=dict(zip(self._each(found.extension), found.extension.values(), strict=True)),
            missing=dict(zip(self._each(found.missing), near, strict=True)),
        )

    def applied_to(self, result: Result) -> Result:
        novelty, part = result.novelty, result.part
        return replace(
            result,
            layers=[replace(layer, topics=list(map(self._topic, layer.topics))) for layer in result.layers],
            aspects=list(map(self._aspect, result.aspects)),
            novelty=novelty and replace(novelty, themes=list(map(self._topic, novelty.themes))),
            part=part and replace(part, words=self._one(part.words)),
        )


def _pieces_of_contacts(labels: Iterable[str], corpus: Corpus) -> dict[str, str]:
    """A word may be one group of a number, or an address that was cut short. Only its texts show that."""
    wanted = {piece.casefold() for label in labels for piece in _PIECE.findall(label)}
    uses: dict[str, Counter[str]] = {piece: Counter() for piece in wanted}
    pattern = re.compile("|".join(map(re.escape, sorted(wanted, key=len, reverse=True))), re.IGNORECASE)
    for text in corpus.texts if wanted else ():
        if matches := [match for match in pattern.finditer(text) if match[0].casefold() in wanted]:
            contacts = find_contacts(text)
            for match in matches:
                within = (what for start, stop, what in contacts if start < match.end() and match.start() < stop)
                uses[piece := match[0].casefold()][next(within, "")] += 1
                if uses[piece].total() >= TELLING_USES:
                    wanted.discard(piece)
            if not wanted:
                break
    return {piece: what for piece, own in uses.items() if own and (what := own.most_common(1)[0][0])}
