"""The folder of a saved analysis, which holds the old analysis or the new one at every moment.

`analysis.json` names a data folder beside it. A save writes a new data folder and then replaces that one file.
The shards of a large corpus lie in a folder of their own, where they stay from one save to the next.
The server's changes since the save are named by `changes.json` in the data folder; see history.py.
"""

import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from foto.errors import InputError
from foto.files import SCRATCH_NAME, SHARD_NAME, copy_access, flush, read_saved, remove_shards, replacing
from foto.storage.migrations import MIGRATIONS

MANIFEST = "analysis.json"
FORMAT, VERSION = "foto-analysis", len(MIGRATIONS) + 1
DATA_NAME = re.compile(r"data-[0-9a-f]{12}")
SHARDS, LOCK = "data-shards", ".foto-lock"
HISTORY, CHANGES = "data-history", "changes.json"
DATA_FILES = (
    "table.parquet",
    *(f"{name}.{end}" for name in ("result", "model", "state") for end in ("json", "safetensors")),
)
"""Of all formats, since a save may replace an earlier one."""
Content = TypeVar("Content")


class ChangedError(InputError):
    """The folder no longer holds what was opened from it."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"Another command has changed '{path.name}' since it was opened here, so it is not overwritten."
        )


def check_target(path: Path) -> None:
    """Raises unless an analysis may be saved here. Cheap, so that it can run before a fit."""
    if path.exists() and not path.is_dir():
        raise InputError(f"'{path}' is a file; an analysis is saved as a folder. Choose another name.")
    if path.is_dir() and not all(map(_is_part_of_a_save, path.iterdir())):
        try:
            _manifest(path)
        except InputError as error:
            raise InputError(f"{error} The folder is left as it is; choose another one.") from None
    existing = next(folder for folder in (path.absolute(), *path.absolute().parents) if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"Cannot save to '{path}': '{existing}' is not a folder that you can write to.")


def write_folder(
    path: Path, write: Callable[[Path], None], shards: Sequence[Path], over: str | None, check: Callable[[], None]
) -> str:
    """Calls `write` with an empty data folder, then publishes what it wrote, and returns that folder's name.

    `check` may refuse to replace what is there. No other save can come between it and this one.
    """
    path, name = path.resolve(), new_data_name()
    check_target(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with _one_writer(path) as root:
        previous = _parts(path)
        if over and previous and stamp_of(data_folder(path)) != over:
            raise ChangedError(path)
        check()
        old = path / next(filter(DATA_NAME.fullmatch, previous), name)
        try:
            (root / name).mkdir(parents=True)
            if previous:
                copy_access(old, root / name)
            write(root / name)
            files = sorted((root / name).iterdir())
            for file in files:
                flush(file)
                if previous:
                    copy_access(old / (file.name if (old / file.name).exists() else DATA_FILES[0]), file)
            sizes = {file.name: file.stat().st_size for file in files if file.name != CHANGES}
            manifest = {"format": FORMAT, "version": VERSION, "data": name, "files": sizes}
            manifest["shards"] = {file.name: _share(file, root / SHARDS) for file in shards}
            (root / name / MANIFEST).write_text(json.dumps(manifest))
            flush(root / name / MANIFEST)
            copy_access(path / MANIFEST, root / name / MANIFEST)
            (root / name / MANIFEST).replace(root / MANIFEST)
            if root != path:
                _remove_unused(root, _parts(root))
                root.rename(path)
        finally:
            _remove_unused(root, _parts(path) if root == path else ())
            if not any(path.glob(f"data-*/{CHANGES}")):
                remove_shards(root / HISTORY)
            if root != path:
                with suppress(OSError):
                    (root / MANIFEST).unlink(missing_ok=True)
                    root.rmdir()
    return name


def new_data_name() -> str:
    return f"data-{secrets.token_hex(6)}"


def data_folder(path: Path) -> Path:
    return path / _manifest(path)["data"]


def stamp_of(data: Path) -> str:
    """Another after each save and each change in the server, but not when the server only folds its changes in."""
    try:
        content = (data / CHANGES).read_bytes()
    except FileNotFoundError:
        return data.name
    return read_saved(data / CHANGES, lambda _: str(json.loads(content)["stamp"]))


@contextmanager
def held(path: Path) -> Iterator[None]:
    """No save can come between the block's reading of the folder and its writing."""
    _manifest(path)
    with _locked(path / LOCK):
        yield


@contextmanager
def _one_writer(path: Path) -> Iterator[Path]:
    """Where to write. A first save is built beside its place, so that an interrupted one leaves no half-made folder."""
    with nullcontext() if path.is_dir() else _locked(path.with_name(f"{LOCK}-{path.name}")):
        exists = path.is_dir()  # another save may have made it in the meantime
        with _locked(path / LOCK) if exists else nullcontext():
            yield path if exists else path.with_name(f".foto-new-{path.name}")


@contextmanager
def _locked(file: Path) -> Iterator[None]:
    """The lock is freed when its process dies."""
    from filelock import FileLock, SoftFileLock

    try:
        held = FileLock(file).acquire()
    except OSError:  # some network drives have no locks
        held = SoftFileLock(f"{file}.soft").acquire()
    with held:
        try:
            yield
        finally:
            # While it is held: filelock tries again if the file that it has locked is gone. Windows removes its own.
            with suppress(OSError):
                file.unlink()


def _share(file: Path, folder: Path) -> int:
    """Gives the folder the file, if possible without a copy, and returns its size."""
    folder.mkdir(exist_ok=True)
    target, size = folder / file.name, read_saved(file, Path.stat).st_size
    if not target.is_file() or target.stat().st_size != size:
        with replacing(target) as scratch:
            try:
                scratch.unlink(missing_ok=True)
                scratch.hardlink_to(file)
            except OSError:  # another disk, or one without links
                shutil.copyfile(file, scratch)
    return size


def _parts(path: Path) -> set[str]:
    """The names of the data folder and the shards of the analysis that is saved there."""
    if not (path / MANIFEST).exists():
        return set()
    manifest = _manifest(path)
    return {manifest["data"], *manifest["shards"]}


def _remove_unused(root: Path, used: Collection[str]) -> None:
    """Earlier and interrupted saves. Only files with foto's own names go: anything else is the user's."""
    remove_shards(root / SHARDS, lambda name: name not in used)
    for folder in filter(_is_data_folder, root.iterdir() if root.is_dir() else []):
        if folder.name not in used:
            remove_data(folder)


def remove_data(folder: Path) -> None:
    with suppress(OSError):
        for name in (*DATA_FILES, CHANGES, MANIFEST):
            (folder / name).unlink(missing_ok=True)
        remove_shards(folder, lambda name: bool(SCRATCH_NAME.fullmatch(name)))


def _is_part_of_a_save(path: Path) -> bool:
    return _is_data_folder(path) or path.name in (SHARDS, HISTORY) or path.name.startswith(LOCK)


def _is_data_folder(path: Path) -> bool:
    return bool(DATA_NAME.fullmatch(path.name)) and path.is_dir() and not path.is_symlink()


def free_path(path: Path) -> Path:
    names = (path.with_name(f"{path.name}-{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not name.exists())


def read_folder(path: Path, read: Callable[[Path, int], Content]) -> Content:
    """Calls `read` with the data folder and its format version, after a check that all its files are whole."""
    if not path.exists():
        raise InputError(f"There is no analysis '{path}'. Make one with foto fit.")
    while True:
        stamp = stamp_of(path / (manifest := _manifest(path))["data"])
        try:
            files = {path / manifest["data"] / name: size for name, size in manifest["files"].items()}
            for file, size in (files | {path / SHARDS / name: n for name, n in manifest["shards"].items()}).items():
                if not file.is_file() or file.stat().st_size != size:
                    raise InputError(f"'{file}' is missing, cut short or changed, so the analysis cannot be opened.")
            content = read(path / manifest["data"], manifest["version"])
            if _manifest(path) == manifest:  # or else a missing file of changes may only have been taken away
                return content
        except (InputError, OSError):
            # A save in the meantime takes the old files away.
            if _manifest(path) == manifest and stamp_of(path / manifest["data"]) == stamp:
                raise


def _manifest(path: Path) -> dict[str, Any]:
    file = path / MANIFEST
    if not file.is_file():
        raise InputError(f"'{path}' is not a foto analysis: it has no {MANIFEST}.")
    damaged = InputError(f"'{file}' is damaged, or was not written by foto.")
    try:
        manifest = json.loads(file.read_bytes())
        if manifest["format"] != FORMAT or manifest["version"] < 1:
            raise damaged
        if manifest["version"] > VERSION:
            raise InputError(
                f"'{path}' has format version {manifest['version']}, and this foto reads up to version {VERSION}. "
                "Upgrade foto to open it."
            )
        # Names from a file that someone sent must not lead out of the folder.
        plain = all(re.fullmatch(r"\w+\.\w+", name) for name in manifest["files"].keys())  # noqa: SIM118
        plain &= all(map(SHARD_NAME.fullmatch, manifest["shards"].keys()))
        plain &= not any((path / name).is_symlink() for name in (SHARDS, HISTORY))
        if not plain or not DATA_NAME.fullmatch(manifest["data"]) or (path / manifest["data"]).is_symlink():
            raise damaged
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged from error
    return manifest
