"""What all figures share."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from foto.files import replacing
from foto.views.figure.fonts import fonts_for

FORMATS = ("png", "svg", "pdf")
INK, MUTED = "#1A1A1A", "#5A5A5A"
# Users' text is never read as mathematics, and the same analysis gives the same file.
STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.hashsalt": "foto",
    "pdf.fonttype": 42,
    "font.size": 10,
}
UNDATED: dict[str, dict] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextmanager
def styled(labels: Iterable[str]) -> Iterator[None]:
    """With fonts that can draw the labels."""
    with matplotlib.rc_context({**STYLE, "font.family": fonts_for(" ".join(labels))}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def save_figure(figure: Figure, path: Path) -> None:
    kind = path.suffix.lower().lstrip(".")
    with replacing(path) as scratch:
        figure.savefig(scratch, format=kind, dpi=180, metadata=UNDATED[kind])
