"""Finds the Parquet files that a name stands for: one file, a folder or a glob, here or through fsspec."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from foto.errors import InputError

ENDINGS = ".parquet", ".parq", ".pq"
_URL, _GLOB = re.compile(r"\w[\w+.-]+(://|::)"), re.compile(r"[*?\[]")


def is_parquet(location: str) -> bool:
    """Whether a name leads to files that `scan_parquet` reads. A folder of text files does not."""
    if (path := Path(location)).is_dir():
        return any(_is_data(file.relative_to(path).as_posix()) for file in path.rglob("*") if file.is_file())
    if path.is_file():
        return path.suffix.lower() in ENDINGS and _starts_as_parquet(path)
    return not path.exists() and bool(_URL.match(location) or _GLOB.search(location))


def _starts_as_parquet(path: Path) -> bool:
    with naming(str(path)), path.open("rb") as file:
        return file.read(4) == b"PAR1"


def listed(location: str) -> tuple[Any, str, list[str]]:
    """The file system, the folder below which names count, and the files."""
    import fsspec

    exists = Path(location).exists()
    system, path = (
        (fsspec.filesystem("file"), Path(location).absolute().as_posix()) if exists else fsspec.url_to_fs(location)
    )
    if not exists and (wild := _GLOB.search(path)) and "http" not in system.protocol:
        root, starts = path[: wild.start()].rpartition("/")[0], system.glob(path)
    else:
        root, starts = path if system.isdir(path) else path.rpartition("/")[0], [path] * system.exists(path)
    files = set()
    for start in starts:
        below = start.removeprefix(root).lstrip("/")
        if system.isdir(start):
            files |= {file for file in system.find(start) if _is_data(file.removeprefix(root).lstrip("/"))}
        elif start == path or _is_data(below):
            files.add(start)
    if not files:
        raise InputError(f"no {ENDINGS[0]} file has that name. Only Parquet is read from a pattern or a URL.")
    return system, root, sorted(files, key=natural_order)


def natural_order(name: object) -> tuple[str, str]:
    """As a file manager lists them: part-2 before part-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name).casefold()), str(name)


def _is_data(name: str) -> bool:
    """Spark and its like keep logs and unfinished files under names that start with an underscore."""
    path = PurePosixPath(name)
    return path.suffix.lower() in ENDINGS and not any(part.startswith((".", "_")) for part in path.parts)


@contextmanager
def naming(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError, ImportError, pa.ArrowException) as error:
        raise InputError(f"Cannot read '{name}': {error}" if name else str(error)) from error
