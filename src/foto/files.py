"""Where foto writes, and how: whole or not at all, and never over its input."""

import hashlib
import os
import re
import secrets
import shutil
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from safetensors import SafetensorError

from foto.errors import InputError

VECTORS, REPLIES, WRITTEN = "vectors.sqlite", "replies.sqlite", "written"
"""What the cache folder holds."""
SCRATCH_NAME = re.compile(r"\.foto-[0-9a-f]{12}\.\w+")
SHARD_NAME = re.compile(r"[0-9a-f]{32}\.(parquet|npy|safetensors)")
Content = TypeVar("Content")


def scratch_in(folder: Path, ending: str) -> Path:
    """A free name by which a file that a killed run left behind is known as foto's."""
    return folder / f".foto-{secrets.token_hex(6)}{ending}"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path, which takes the place of `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_in(path.parent, path.suffix)
    try:
        if path.exists():
            scratch.touch(0o600)  # private while it is written, too
        yield scratch
        flush(scratch)
        copy_access(path, scratch)
        try:
            scratch.replace(path)
        except PermissionError as error:
            raise _in_use(path) from error
    except OSError as error:
        if str(error.filename) == str(scratch):
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def copy_access(old: Path, new: Path) -> None:
    """Whoever could not read the old file or folder cannot read the new one. On Windows, the folder decides that."""
    if os.name != "posix" or not old.exists():
        return
    status = old.stat()
    mode = stat.S_IMODE(status.st_mode) | (stat.S_IRWXU if new.is_dir() else 0)
    with suppress(OSError):  # some drives keep no permissions
        shutil.copystat(old, new)  # for an access list, which is among the extended attributes
        os.utime(new)
    for owner in (status.st_uid, -1):
        with suppress(OSError):
            os.chown(new, owner, status.st_gid)
            break
    with suppress(OSError):
        new.chmod(mode if new.stat().st_gid == status.st_gid else mode & ~stat.S_IRWXG)


def check_closed(path: Path) -> None:
    """Windows lets nobody replace a file that is open in Excel."""
    try:
        if os.name == "nt":
            path.open("rb+").close()
    except PermissionError as error:
        raise _in_use(path) from error


def _in_use(path: Path) -> InputError:
    return InputError(
        f"Cannot replace '{path}': it is open in another program, such as Excel, or it is protected. "
        "Close it and try again, or choose another name."
    )


def write_by_content(folder: Path, ending: str, write: Callable[[Path], None]) -> Path:
    """Names a file by what it holds, so that a second run, or a second worker, makes the very same one."""
    scratch = scratch_in(folder, ending)
    try:
        write(scratch)
        if not (path := folder / f"{fingerprint(scratch)[:32]}{ending}").exists():
            flush(scratch)
            scratch.replace(path)
        return path
    finally:
        scratch.unlink(missing_ok=True)


def remove_shards(folder: Path, is_unused: Callable[[str], bool] = bool) -> None:
    """Only files with foto's own names, and the folder if that leaves it empty."""
    with suppress(OSError):
        for file in [] if folder.is_symlink() else list(folder.iterdir()):
            if (SHARD_NAME.fullmatch(file.name) or SCRATCH_NAME.fullmatch(file.name)) and is_unused(file.name):
                file.unlink(missing_ok=True)
        folder.rmdir()


def read_saved(file: Path, reader: Callable[[Path], Content]) -> Content:
    try:
        return reader(file)
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"'{file}' is gone. If the analysis has been replaced or moved, open it again.") from error
    except (ValueError, KeyError, TypeError, OSError, EOFError, SafetensorError) as error:
        raise InputError(f"'{file}' is damaged, so the analysis cannot be opened.") from error


def flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def fingerprint(path: Path) -> str:
    """Identifies a file by its content, so that an analysis can know its input without naming a path."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def output_format(path: Path, formats: Collection[str], inputs: Collection[str]) -> str:
    """The format that an output's name asks for. Refuses a path that holds one of the fingerprinted inputs."""
    kind = path.suffix.lower().lstrip(".")
    if kind not in formats:
        raise InputError(f"Cannot write '{path}': the name must end in {', '.join(f'.{f}' for f in formats)}.")
    if path.is_dir():
        raise InputError(f"Cannot write '{path}': it is a folder.")
    if inputs and path.is_file() and fingerprint(path) in inputs:
        raise InputError(f"'{path}' is the input of this analysis and will not be overwritten. Choose another name.")
    return kind


def cache_folder() -> Path:
    """Where foto keeps what it can compute again. Only the user can read it."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("FOTO_CACHE") or user_cache_path("foto-topics"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def remember(path: Path, written: bool = False) -> None:
    """Notes a file that foto has read, or what it has just written there. A cache that fails only loses the note."""
    with suppress(OSError):
        if path.is_file():
            (note := _note_on(path)).parent.mkdir(exist_ok=True)
            line = f"{fingerprint(path)}\n" if written else ""
            with note.open("a+") as file:
                file.seek(0)
                file.write("" if line in file.read() else line)


def versions_written(path: Path) -> list[str] | None:
    """The fingerprints of all that foto has written under this name. None for a file that it has never met."""
    try:
        return _note_on(path).read_text().split()
    except OSError:
        return None


def _note_on(path: Path) -> Path:
    return cache_folder() / WRITTEN / hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()[:32]


def cached_files() -> list[Path]:
    """By foto's own names, since $FOTO_CACHE may be a folder that holds other things too."""
    return [file for name in (VECTORS, f"{VECTORS}-journal", REPLIES) if (file := cache_folder() / name).is_file()]
