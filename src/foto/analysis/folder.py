"""The folder of a saved analysis, which holds the old analysis or the new one at every moment.

`analysis.json` names a data folder beside it. A save writes a new data folder and then replaces that one file.
"""

import json
import os
import re
import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from foto.errors import InputError
from foto.files import flush, replacing

MANIFEST = "analysis.json"
FORMAT, VERSION = "foto-analysis", 1


def check_target(path: Path) -> None:
    """Raises unless an analysis may be saved here. Cheap, so that it can run before a fit."""
    if path.exists() and not path.is_dir():
        raise InputError(f"'{path}' is a file; an analysis is saved as a folder. Choose another name.")
    if path.is_dir() and any(path.iterdir()):
        try:
            _manifest(path)
        except InputError as error:
            raise InputError(f"{error} The folder is left as it is; choose another one.") from None
    existing = next(folder for folder in (path.absolute(), *path.absolute().parents) if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"Cannot save to '{path}': '{existing}' is not a folder that you can write to.")


def write_folder(path: Path, write: Callable[[Path], None]) -> None:
    """Calls `write` with an empty data folder, then publishes what it wrote."""
    check_target(path)
    name = f"data-{secrets.token_hex(6)}"
    previous = _manifest(path) if (path / MANIFEST).exists() else None
    # A first save is built beside its place, so that an interrupted one leaves no half-made folder there.
    root = path if path.is_dir() else path.with_name(f".foto-{name}")
    (root / name).mkdir(parents=True)
    try:
        write(root / name)
        files = sorted((root / name).iterdir())
        for file in files:
            flush(file)
        sizes = {file.name: file.stat().st_size for file in files}
        with replacing(root / MANIFEST) as scratch:
            scratch.write_text(json.dumps({"format": FORMAT, "version": VERSION, "data": name, "files": sizes}))
        if root != path:
            root.rename(path)
    except BaseException:
        if root != path:
            shutil.rmtree(root, ignore_errors=True)
        elif not (path / MANIFEST).exists() or _manifest(path)["data"] != name:
            shutil.rmtree(root / name, ignore_errors=True)
        raise
    if previous:
        # Only what the old manifest lists goes: anything else in the folder is the user's.
        for file_name in previous["files"]:
            (path / previous["data"] / file_name).unlink(missing_ok=True)
        with suppress(OSError):
            (path / previous["data"]).rmdir()


def data_folder(path: Path) -> Path:
    """The folder with the analysis's files, after a check that all of them are whole."""
    if not path.exists():
        raise InputError(f"There is no analysis '{path}'. Make one with foto fit.")
    manifest = _manifest(path)
    for name, size in manifest["files"].items():
        file = path / manifest["data"] / name
        if not file.is_file() or file.stat().st_size != size:
            raise InputError(f"'{file}' is missing, cut short or changed, so the analysis cannot be opened.")
    return path / manifest["data"]


def _manifest(path: Path) -> dict[str, Any]:
    file = path / MANIFEST
    if not file.is_file():
        raise InputError(f"'{path}' is not a foto analysis: it has no {MANIFEST}.")
    damaged = InputError(f"'{file}' is damaged, or was not written by foto.")
    try:
        manifest = json.loads(file.read_bytes())
        if manifest["format"] != FORMAT:
            raise damaged
        if manifest["version"] > VERSION:
            raise InputError(
                f"'{path}' has format version {manifest['version']}, and this foto reads up to version {VERSION}. "
                "Upgrade foto to open it."
            )
        # Names from a file that someone sent must not lead out of the folder.
        plain = all(re.fullmatch(r"\w+\.\w+", name) for name in manifest["files"].keys())  # noqa: SIM118
        if not plain or not re.fullmatch(r"data-[0-9a-f]+", manifest["data"]) or (path / manifest["data"]).is_symlink():
            raise damaged
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged from error
    return manifest
