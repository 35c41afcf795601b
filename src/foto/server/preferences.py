"""What the user has chosen on the page that is no part of the analysis. It lies beside it, and outlasts any save."""

import json
from contextlib import suppress
from pathlib import Path

from foto.files import copy_access, replacing
from foto.storage.folder import MANIFEST

FILE = "serve.json"


def chosen_score(folder: Path) -> str | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        if isinstance(name := json.loads((folder / FILE).read_bytes())["score"], str):
            return name
    return None


def choose_score(folder: Path, column: str | None) -> None:
    with replacing(folder / FILE) as scratch:
        scratch.write_text(json.dumps({"score": column}))
        copy_access(folder / MANIFEST, scratch)
