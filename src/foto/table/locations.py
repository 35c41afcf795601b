"""Finds the Parquet files that a name stands for: one file, a folder or a glob, here or through fsspec."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from foto.errors import InputError
from foto.table.lakes import refuse_lakes

ENDINGS = ".parquet", ".parq", ".pq"
TEXT_FILES = ".txt", ".text", ".md"
NOTES = 2
"""So many text files beside Parquet are a README and a licence, not a folder of texts."""
# Spark and its like keep logs and unfinished files under names with an underscore. The others are foto's own, for an
# analysis that was saved inside its input.
_NO_INPUT = re.compile(r"[._].*|analysis\.json|data-(shards|[0-9a-f]{12})|.*\.unfinished")
_URL, _GLOB = re.compile(r"\w[\w+.-]+(://|::)"), re.compile(r"[*?\[]")


def is_parquet(location: str) -> bool:
    """Whether a name leads to files that `scan_parquet` reads. A folder of text files does not."""
    if (path := Path(location)).is_dir():
        names = [file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file()]
        endings = [PurePosixPath(name).suffix.lower() for name in filter(_is_visible, names)]
        tables = sum(ending in ENDINGS for ending in endings)
        return tables > 0 and sum(ending in TEXT_FILES for ending in endings) <= tables + NOTES
    if path.is_file():
        return path.suffix.lower() in ENDINGS and _starts_as_parquet(path)
    return not path.exists() and bool(_URL.match(location) or _GLOB.search(location))


def _starts_as_parquet(path: Path) -> bool:
    with naming(str(path)), path.open("rb") as file:
        return file.read(4) == b"PAR1"


def listed(location: str) -> tuple[Any, str, list[str], int]:
    """The file system, the folder below which names count, the Parquet files, and the number of others."""
    import fsspec

    exists = Path(location).exists()
    system, path = (
        (fsspec.filesystem("file"), Path(location).absolute().as_posix()) if exists else fsspec.url_to_fs(location)
    )
    if not exists and (wild := _GLOB.search(path)) and "http" not in system.protocol:
        root, starts = path[: wild.start()].rpartition("/")[0], system.glob(path)
    else:
        root, starts = path if system.isdir(path) else path.rpartition("/")[0], [path] * system.exists(path)
    found = {file for start in starts for file in (system.find(start) if system.isdir(start) else [start])}
    found = {file for file in found if file == path or _is_visible(file.removeprefix(root).lstrip("/"))}
    files = [file for file in found if file == path or PurePosixPath(file).suffix.lower() in ENDINGS]
    if not files:
        raise InputError(f"no {ENDINGS[0]} file has that name. Only Parquet is read from a pattern or a URL.")
    if files != [path]:
        refuse_lakes(system, files)
    return system, root, sorted(files, key=natural_order), len(found) - len(files)


def natural_order(name: object) -> tuple[str, str]:
    """As a file manager lists them: part-2 before part-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name).casefold()), str(name)


def _is_visible(name: str) -> bool:
    return not any(map(_NO_INPUT.fullmatch, PurePosixPath(name).parts))


@contextmanager
def naming(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError, ImportError, pa.ArrowException) as error:
        raise InputError(f"Cannot read '{name}': {error}" if name else str(error)) from error
