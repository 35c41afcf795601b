"""What is kept on disk for each part of a large corpus."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from foto.files import SCRATCH_NAME

FILES = "table", "keys", "vectors", "links"
FILE_NAME = re.compile(r"[0-9a-f]{32}\.(parquet|npy|safetensors)")
"""A hash of what the file holds or was made from. So a file that exists is finished, and never changes."""


@dataclass(frozen=True)
class Shard:
    start: int
    size: int
    column: str
    """That of the texts."""
    table: Path
    keys: Path
    """Each row's distinct text, and a hash of each of those."""
    vectors: Path
    links: Path | None = None
    """The texts' words, and their neighbours in the sample that the map was made with."""

    @property
    def files(self) -> dict[str, Path]:
        return {role: path for role in FILES if (path := getattr(self, role))}


def remove_shards(folder: Path, is_unused: Callable[[str], bool] = bool) -> None:
    """Only files with foto's own names, and the folder if that leaves it empty."""
    with suppress(OSError):
        for file in [] if folder.is_symlink() else list(folder.iterdir()):
            if (FILE_NAME.fullmatch(file.name) or SCRATCH_NAME.fullmatch(file.name)) and is_unused(file.name):
                file.unlink(missing_ok=True)
        folder.rmdir()
