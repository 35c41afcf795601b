"""Cuts a corpus into shards. The workers read the user's Parquet files themselves."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from foto.progress import Progress
from foto.table.cell_types import with_fixed_types
from foto.table.corpus import Corpus, check_lengths
from foto.table.parquet import ParquetFiles
from foto.table.shards import ShardedTable, write_block
from foto.workers.local import Workers

SHARD_ROWS = 20_000
STAGE = "Reading the table"


class _Plan(NamedTuple):
    folder: Path
    text_column: str
    names: Mapping[str, str]
    rows: int


def in_shards(corpus: Corpus, workers: Workers, progress: Progress, names: Mapping[str, str] | None = None) -> Corpus:
    """`names` renames columns."""
    if isinstance(stored := corpus.stored, ShardedTable):
        return corpus
    plan = _Plan(workers.folder, corpus.text_column, names or {}, SHARD_ROWS)
    if isinstance(stored, ParquetFiles):
        parts = stored.parts(plan.rows)
        starts = accumulate(map(len, parts), initial=0)
        written = workers.map(_split_part, list(zip(parts, starts, strict=False)), plan, STAGE, progress)
        header, sources = corpus.header, tuple(source for _, own in written for source in own)
        shards = [shard for own, _ in written for shard in own]
    else:
        table, size = with_fixed_types(stored), _even_size(len(stored), plan.rows)
        blocks = [table.iloc[start : start + size] for start in range(0, len(table), size)]
        header, sources, shards = table[:0], corpus.sources, Workers().map(_write, blocks, plan, STAGE, progress)
    header = header.reset_index(drop=True).rename(columns=plan.names)
    sharded = ShardedTable([path for path, _ in shards], [size for _, size in shards], header)
    text_column = plan.names.get(corpus.text_column, corpus.text_column)
    return replace(corpus, stored=sharded, text_column=text_column, sources=sources)


def _even_size(total: int, usual: int) -> int:
    return -(-total // max(round(total / usual), 1))


def _split_part(part: tuple[ParquetFiles, int], plan: _Plan) -> tuple[list[tuple[Path, int]], tuple[str, ...]]:
    (files, start), shards = part, []
    size = _even_size(len(files), plan.rows)
    for block in _regrouped(files.frames(size), size):
        check_lengths(block[plan.text_column], start)
        shards.append(_write(block, plan))
        start += len(block)
    return shards, files.fingerprints()


def _write(block: pd.DataFrame, plan: _Plan) -> tuple[Path, int]:
    return write_block(block.rename(columns=plan.names), plan.folder), len(block)


def _regrouped(frames: Iterable[pd.DataFrame], size: int) -> Iterator[pd.DataFrame]:
    waiting: list[pd.DataFrame] = []
    for frame in frames:
        waiting.append(frame)
        if sum(map(len, waiting)) >= size:
            joined = pd.concat(waiting, ignore_index=True)
            yield joined.iloc[:size]
            waiting = [joined.iloc[size:]]
    if sum(map(len, waiting)):
        yield pd.concat(waiting, ignore_index=True)
