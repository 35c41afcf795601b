"""The two long stages, which leave files for each shard: its vectors, and its links to the fitted texts."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from foto import __version__
from foto.analysis.shards import Shard
from foto.files import read_saved, replacing
from foto.fitting.focus.batch import Batch, Fitted
from foto.fitting.focus.meaning import Distinct, distinct_texts
from foto.progress import Progress
from foto.table.corpus import Corpus
from foto.table.shards import ShardedTable, read_texts
from foto.vectors.sentences.encoder import Encoder
from foto.workers.local import Workers, checkpoint

ENCODING = "Encoding the texts"


def encoded(
    corpus: Corpus, source: Encoder | np.ndarray | Distinct | None, workers: Workers, progress: Progress
) -> list[Shard]:
    """`source` is an encoder, a vector for each row, or the rows' distinct texts where those are known."""
    assert source is not None
    if isinstance(source, Encoder):
        made_by = f"{type(source).__name__} {source.identity}"
        shards = [_shard(corpus, part, made_by, workers.folder) for part in _parts(corpus)]
        workers.map(_encode, [shard for shard in shards if not shard.keys.exists()], source, ENCODING, progress)
        return shards
    # What is on this machine already is cut up here.
    return Workers().map(
        _store, list(_parts(corpus)), (corpus, source, workers.folder), "Storing the vectors", progress
    )


def linked(shards: Sequence[Shard], fitted: Fitted, workers: Workers, progress: Progress) -> list[Shard]:
    """Shards that are linked to these very texts stay as they are."""
    renewed, waiting = [], []
    for shard in shards:
        name = f"{_name(shard.keys.name, fitted.identity)}.safetensors"
        if not shard.links or shard.links.name != name:
            shard = replace(shard, links=(path := workers.folder / name))
            waiting += [] if path.exists() else [shard]
        renewed.append(shard)
    workers.map(_link, waiting, fitted, "Placing the rows", progress)
    return renewed


def open_distinct(shard: Shard) -> Distinct:
    """The vectors are mapped, not read."""
    saved = read_saved(shard.keys, load_file)
    vectors = read_saved(shard.vectors, lambda path: np.load(path, mmap_mode="r", allow_pickle=False))
    return Distinct(saved["rows"], saved["keys"], np.asarray(vectors))


def open_batch(shard: Shard, fitted: Fitted) -> Batch:
    assert shard.links
    distinct = open_distinct(shard)
    return read_saved(shard.links, lambda path: Batch.from_state(load_file(path), distinct, fitted))


def texts_in(shard: Shard, rows: np.ndarray) -> list[str]:
    """As they were encoded. Rows are counted within the shard."""
    return [text.strip() for text in read_texts(shard.table, shard.column, rows)] if len(rows) else []


def _parts(corpus: Corpus) -> Iterator[tuple[Path, int, int]]:
    table = corpus.stored
    assert isinstance(table, ShardedTable)
    return zip(table.paths, table.starts.tolist(), table.sizes, strict=False)


def _shard(corpus: Corpus, part: tuple[Path, int, int], made_by: str, folder: Path) -> Shard:
    table, start, size = part
    name = _name(table.name, corpus.text_column, made_by, __version__)
    return Shard(start, size, corpus.text_column, table, folder / f"{name}.safetensors", folder / f"{name}.npy")


def _name(*ingredients: str) -> str:
    return hashlib.sha256(repr(ingredients).encode()).hexdigest()[:32]


def _encode(shard: Shard, encoder: Encoder) -> None:
    _write_distinct(shard, distinct_texts(read_texts(shard.table, shard.column), encoder, checkpoint))


def _store(part: tuple[Path, int, int], given: tuple[Corpus, np.ndarray | Distinct, Path]) -> Shard:
    (table, start, size), (corpus, source, folder) = part, given
    if isinstance(source, Distinct):
        distinct = source.of_rows(start, start + size)
    else:
        distinct = distinct_texts(
            read_texts(table, corpus.text_column), source[start : start + size], checkpoint, start
        )
    content = b"".join(array.tobytes() for array in (distinct.of_row, distinct.keys, distinct.vectors))
    _write_distinct(shard := _shard(corpus, part, hashlib.sha256(content).hexdigest(), folder), distinct)
    return shard


def _write_distinct(shard: Shard, distinct: Distinct) -> None:
    """The keys come last, and so mark the shard as finished."""
    with replacing(shard.vectors) as scratch:
        np.save(scratch, distinct.vectors)
    _write(shard.keys, {"rows": distinct.of_row.astype(np.int32), "keys": distinct.keys})


def _link(shard: Shard, fitted: Fitted) -> None:
    assert shard.links
    distinct = open_distinct(shard)
    texts = texts_in(shard, distinct.rows)
    _write(shard.links, fitted.link(texts, distinct).to_state())


def _write(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))
