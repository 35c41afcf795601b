"""A corpus in parts, which are encoded and linked to the sample one by one. A small table is one part, in memory."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from foto import __version__
from foto.files import read_saved, replacing
from foto.focusmap import tuning
from foto.focusmap.encoding import Distinct, Encoded
from foto.focusmap.reader import Reader
from foto.focusmap.reference import LINKS, Batch, Reference
from foto.progress import Progress
from foto.records import Record, as_bytes, mapped_arrays
from foto.sentiment.opinions import question_lean
from foto.table.shards import ShardedTable, read_texts
from foto.vectors.passages import Passages
from foto.vectors.sentences.bridge import unload_bridge
from foto.vectors.sentences.encoder import Encoder
from foto.words.aside import NOTHING, Aside, OwnTexts
from foto.words.index import INDEX_ARRAYS, WordIndex
from foto.workers.local import Workers, checkpoint

_WORDS, _PARTS = ("words", "passage_words"), ("data", "indices", "indptr")


@dataclass(frozen=True)
class MemoryShard:
    start: int
    texts: OwnTexts
    encoded_rows: Distinct
    links: Batch | None = None

    @property
    def size(self) -> int:
        return len(self.texts)

    def distinct(self) -> Distinct:
        return self.encoded_rows

    def opened(self, reference: Reference) -> tuple[Distinct, Batch]:
        assert self.links
        return self.encoded_rows, self.links

    def replace(self, start: int) -> "MemoryShard":
        return replace(self, start=start)

    def linked(self, reference: Reference, folder: Path | None) -> "MemoryShard":
        texts = [text.strip() for text in self.texts.at(self.encoded_rows.rows)]
        return replace(self, links=reference.link(texts, self.encoded_rows.encoded))


class DiskShard(Record, frozen=True):
    """Its files are named by a hash of what they were made from. So one that exists is finished, and never changes.

    Those of format 1 know no passages, so there each text is one.
    """

    start: int
    size: int
    table: Path
    column: str
    keys: Path
    vectors: Path
    links: Path | None = None
    aside: Aside = NOTHING

    def own_words(self, rows: np.ndarray | None = None) -> list[str]:
        return self.aside.own(read_texts(self.table, self.column, rows), np.arange(self.size) if rows is None else rows)

    def distinct(self) -> Distinct:
        """Its arrays are mapped, not read. The vectors are first the texts', then the passages'."""
        saved, vectors = read_saved(self.keys, mapped_arrays), _mapped(self.vectors)
        n, saved["vectors"] = len(saved["keys"]), vectors[len(saved["keys"]) :]
        saved = saved if "counts" in saved else whole_passages(n) | saved
        passages = Passages(*(saved[name] for name in Passages.__struct_fields__))
        return Distinct(saved["rows"], Encoded(saved["keys"], vectors[:n], passages))

    def opened(self, reference: Reference) -> tuple[Distinct, Batch]:
        assert self.links
        saved, distinct = read_saved(self.links, mapped_arrays), self.distinct()
        index = WordIndex(reference.tokenizer, *(saved.get(name, saved["lengths"]) for name in INDEX_ARRAYS))

        def matrix(name: str) -> sparse.csr_array:
            data, indices, indptr = (saved.get(f"{name}.{part}", saved[f"words.{part}"]) for part in _PARTS)
            return sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, len(reference.vocabulary)))

        links: dict[str, Any] = {name: saved[name] for name in LINKS}
        return distinct, Batch(distinct.encoded, index, matrix("words"), matrix("passage_words"), **links)

    def linked(self, reference: Reference, folder: Path | None) -> "DiskShard":
        assert folder
        name = f"{_name(self.keys.name, reference.identity)}.safetensors"
        if self.links and self.links.name == name:
            return self
        if not (folder / name).exists():
            distinct = self.distinct()
            texts = [text.strip() for text in self.own_words(distinct.rows)]
            batch = reference.link(texts, distinct.encoded)
            arrays = {name: getattr(batch, name) for name in LINKS}
            arrays |= {name: getattr(batch.index, name) for name in INDEX_ARRAYS}
            _write(folder / name, arrays | {f"{a}.{b}": getattr(getattr(batch, a), b) for a in _WORDS for b in _PARTS})
        return self.replace(links=folder / name)


Shard = MemoryShard | DiskShard
Stored = Distinct | list[DiskShard]
"""Shards as a model keeps them."""


def whole_passages(count: int) -> dict[str, np.ndarray]:
    """The arrays of `Passages` for texts that were read whole."""
    spans, unknown = np.tile(np.array([0, 2**31 - 1], np.int32), (count, 1)), np.full((count, 3), 1 / 3, np.float16)
    never = {name: np.zeros(count, bool) for name in ("apart", "foreign")}
    return {"counts": np.ones(count, np.int32), "spans": spans, "sentiment": unknown, **never}


def stored(shards: Sequence[Shard]) -> Stored:
    on_disk = [shard for shard in shards if isinstance(shard, DiskShard)]
    return on_disk or reduce(Distinct.followed_by, (shard.distinct() for shard in shards))


def opened(shards: Stored, texts: OwnTexts) -> Sequence[Shard]:
    return shards if isinstance(shards, list) else [MemoryShard(0, texts, shards)]


def encode_shards(
    texts: OwnTexts, reader: Reader, source: Encoder | np.ndarray | Distinct, workers: Workers, progress: Progress
) -> Sequence[Shard]:
    """`source` is an encoder, a vector for each row, or the rows' distinct texts where those are known."""
    shards = _encoded_shards(texts, reader, source, workers, progress)
    if len(texts) >= tuning.UNLOADING_FROM:
        unload_bridge()
    return shards


def _encoded_shards(
    texts: OwnTexts, reader: Reader, source: Encoder | np.ndarray | Distinct, workers: Workers, progress: Progress
) -> Sequence[Shard]:
    corpus, leans = texts.corpus, np.full(len(texts), reader.lean, np.int8)
    if corpus.questions:
        leans[:] = np.array(list(map(question_lean, corpus.wordings)))[corpus.questions.question_of_row()]
    if not isinstance(table := corpus.stored, ShardedTable):
        distinct = source if isinstance(source, Distinct) else reader.read(list(texts), source, progress, 0, leans)
        return opened(distinct, texts)
    column, folder = corpus.text_column, workers.folder
    shards = [
        DiskShard(start, size, path, column, folder, folder, aside=texts.aside.between(start, start + size))
        for start, size, path in zip(table.starts.tolist(), table.sizes, table.paths, strict=False)
    ]
    if not isinstance(source, Encoder):
        # The vectors are on this machine.
        return Workers().map(_store, shards, (reader, source, leans), "Storing the vectors", progress)
    shards = [_named(shard, repr(reader)) for shard in shards]
    missing = [shard for shard in shards if not shard.keys.exists()]
    workers.map(_encode, missing, (reader, source, leans), "Encoding the texts", progress)
    return shards


def link_shards(shards: Sequence[Shard], reference: Reference, workers: Workers, progress: Progress) -> Sequence[Shard]:
    folder = workers.folder if isinstance(shards[0], DiskShard) else None
    return workers.map(_link, shards, (reference, folder), "Placing the rows", progress)


def _link(shard: Shard, shared: tuple[Reference, Path | None]) -> Shard:
    return shard.linked(*shared)


def _named(shard: DiskShard, made_by: str) -> DiskShard:
    """From a shard whose `keys` and `vectors` are still only their folder."""
    aside = hashlib.sha256(shard.aside.parts.tobytes() + b"|" + shard.aside.non_answers.tobytes()).hexdigest()
    name = _name(shard.table.name, shard.column, aside, made_by, __version__)
    return shard.replace(keys=shard.keys / f"{name}.safetensors", vectors=shard.vectors / f"{name}.npy")


def _name(*ingredients: str) -> str:
    return hashlib.sha256(repr(ingredients).encode()).hexdigest()[:32]


def _encode(shard: DiskShard, shared: tuple[Reader, Encoder, np.ndarray]) -> None:
    reader, encoder, leans = shared
    leans = leans[shard.start : shard.start + shard.size]
    _write_distinct(shard, reader.read(shard.own_words(), encoder, checkpoint, 0, leans))


def _store(shard: DiskShard, shared: tuple[Reader, np.ndarray | Distinct, np.ndarray]) -> DiskShard:
    (reader, source, leans), start, stop = shared, shard.start, shard.start + shard.size
    if isinstance(source, Distinct):
        distinct = source.of_rows(start, stop)
    else:
        distinct = reader.read(shard.own_words(), source[start:stop], checkpoint, start, leans[start:stop])
    content = b"".join(array.tobytes() for array in (distinct.of_row, distinct.encoded.keys, distinct.encoded.vectors))
    _write_distinct(shard := _named(shard, repr(reader) + hashlib.sha256(content).hexdigest()), distinct)
    return shard


def _write_distinct(shard: DiskShard, distinct: Distinct) -> None:
    """The keys come last, and so mark the shard as finished."""
    encoded, passages = distinct.encoded, distinct.encoded.passages
    with replacing(shard.vectors) as scratch:
        np.save(scratch, np.vstack([encoded.vectors, passages.vectors]))
    arrays = {name: getattr(passages, name) for name in Passages.__struct_fields__ if name != "vectors"}
    _write(shard.keys, {"rows": distinct.of_row, "keys": encoded.keys, **arrays})


def _mapped(path: Path) -> np.ndarray:
    return np.asarray(read_saved(path, lambda file: np.load(file, mmap_mode="r", allow_pickle=False)))


def _write(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(as_bytes(arrays))
