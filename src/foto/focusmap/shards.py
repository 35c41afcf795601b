"""A corpus in parts, which are encoded and linked to the sample one by one. A small table is one part, in memory."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy import sparse

from foto import __version__
from foto.files import read_saved, replacing
from foto.focusmap.encoding import Distinct, Encoded, encode_rows
from foto.focusmap.reference import Batch, Reference
from foto.progress import Progress
from foto.records import Record, as_bytes
from foto.table.corpus import Corpus
from foto.table.shards import ShardedTable, read_texts
from foto.vectors.sentences.encoder import Encoder
from foto.words.index import WordIndex
from foto.workers.local import Workers, checkpoint

_LINKS = "fitted", "neighbours", "likeness", "anchors", "offsets"
_INDEX = "hashes", "lengths", "gists"
_WORDS = "data", "indices", "indptr"


@dataclass(frozen=True)
class MemoryShard:
    start: int
    texts: Sequence[str]
    encoded_rows: Distinct
    links: Batch | None = None

    @property
    def size(self) -> int:
        return len(self.texts)

    def distinct(self) -> Distinct:
        return self.encoded_rows

    def batch(self, reference: Reference) -> Batch:
        assert self.links
        return self.links

    def replace(self, start: int) -> "MemoryShard":
        return replace(self, start=start)

    def linked(self, reference: Reference, folder: Path | None) -> "MemoryShard":
        texts = [self.texts[row].strip() for row in self.encoded_rows.rows.tolist()]
        return replace(self, links=reference.link(texts, self.encoded_rows.encoded))


class DiskShard(Record, frozen=True):
    """Its files are named by a hash of what they were made from. So one that exists is finished, and never changes."""

    start: int
    size: int
    table: Path
    column: str
    keys: Path
    vectors: Path
    links: Path | None = None

    def distinct(self) -> Distinct:
        """The vectors are mapped, not read."""
        saved = read_saved(self.keys, load_file)
        vectors = read_saved(self.vectors, lambda path: np.load(path, mmap_mode="r", allow_pickle=False))
        return Distinct(saved["rows"], Encoded(saved["keys"], np.asarray(vectors)))

    def batch(self, reference: Reference) -> Batch:
        assert self.links
        saved, encoded = read_saved(self.links, load_file), self.distinct().encoded
        index = WordIndex(reference.tokenizer, *(saved[name] for name in _INDEX))
        entries = tuple(saved[f"words.{name}"] for name in _WORDS)
        words = sparse.csr_array(entries, shape=(len(encoded), len(reference.vocabulary)))
        return Batch(encoded, index, words, *(saved[name] for name in _LINKS))

    def linked(self, reference: Reference, folder: Path | None) -> "DiskShard":
        assert folder
        name = f"{_name(self.keys.name, reference.identity)}.safetensors"
        if self.links and self.links.name == name:
            return self
        if not (folder / name).exists():
            distinct = self.distinct()
            texts = [text.strip() for text in read_texts(self.table, self.column, distinct.rows)]
            batch = reference.link(texts, distinct.encoded)
            arrays = {name: getattr(batch, name) for name in _LINKS}
            arrays |= {name: getattr(batch.index, name) for name in _INDEX}
            _write(folder / name, arrays | {f"words.{name}": getattr(batch.words, name) for name in _WORDS})
        return self.replace(links=folder / name)


Shard = MemoryShard | DiskShard
Stored = Distinct | list[DiskShard]
"""Shards as a model keeps them."""


def stored(shards: Sequence[Shard]) -> Stored:
    on_disk = [shard for shard in shards if isinstance(shard, DiskShard)]
    return on_disk or reduce(Distinct.followed_by, (shard.distinct() for shard in shards))


def opened(shards: Stored, corpus: Corpus) -> Sequence[Shard]:
    return shards if isinstance(shards, list) else [MemoryShard(0, corpus.texts, shards)]


def encode_shards(
    corpus: Corpus, source: Encoder | np.ndarray | Distinct, workers: Workers, progress: Progress
) -> Sequence[Shard]:
    """`source` is an encoder, a vector for each row, or the rows' distinct texts where those are known."""
    if not isinstance(table := corpus.stored, ShardedTable):
        return opened(source if isinstance(source, Distinct) else encode_rows(corpus.texts, source, progress), corpus)
    parts = zip(table.starts.tolist(), table.sizes, table.paths, strict=False)
    shards = [DiskShard(*part, corpus.text_column, workers.folder, workers.folder) for part in parts]
    if not isinstance(source, Encoder):
        return Workers().map(_store, shards, source, "Storing the vectors", progress)  # they are on this machine
    shards = [_named(shard, f"{type(source).__name__} {source.identity}") for shard in shards]
    workers.map(_encode, [shard for shard in shards if not shard.keys.exists()], source, "Encoding the texts", progress)
    return shards


def link_shards(shards: Sequence[Shard], reference: Reference, workers: Workers, progress: Progress) -> Sequence[Shard]:
    folder = workers.folder if isinstance(shards[0], DiskShard) else None
    return workers.map(_link, shards, (reference, folder), "Placing the rows", progress)


def _link(shard: Shard, shared: tuple[Reference, Path | None]) -> Shard:
    return shard.linked(*shared)


def _named(shard: DiskShard, made_by: str) -> DiskShard:
    """From a shard whose `keys` and `vectors` are still only their folder."""
    name = _name(shard.table.name, shard.column, made_by, __version__)
    return shard.replace(keys=shard.keys / f"{name}.safetensors", vectors=shard.vectors / f"{name}.npy")


def _name(*ingredients: str) -> str:
    return hashlib.sha256(repr(ingredients).encode()).hexdigest()[:32]


def _encode(shard: DiskShard, encoder: Encoder) -> None:
    _write_distinct(shard, encode_rows(read_texts(shard.table, shard.column), encoder, checkpoint))


def _store(shard: DiskShard, source: np.ndarray | Distinct) -> DiskShard:
    start, stop = shard.start, shard.start + shard.size
    if isinstance(source, Distinct):
        distinct = source.of_rows(start, stop)
    else:
        distinct = encode_rows(read_texts(shard.table, shard.column), source[start:stop], checkpoint, start)
    content = b"".join(array.tobytes() for array in (distinct.of_row, distinct.encoded.keys, distinct.encoded.vectors))
    _write_distinct(shard := _named(shard, hashlib.sha256(content).hexdigest()), distinct)
    return shard


def _write_distinct(shard: DiskShard, distinct: Distinct) -> None:
    """The keys come last, and so mark the shard as finished."""
    with replacing(shard.vectors) as scratch:
        np.save(scratch, distinct.encoded.vectors)
    _write(shard.keys, {"rows": distinct.of_row, "keys": distinct.encoded.keys})


def _write(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(as_bytes(arrays))
