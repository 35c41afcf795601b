"""What all figures share."""

import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from foto.files import replacing
from foto.text import one_line
from foto.views.figure.fonts import fonts_for

FORMATS = ("png", "svg", "pdf")
INK, MUTED = "#1A1A1A", "#5A5A5A"
SIDE_COLOURS = {"negative": "#D55E00", "positive": "#0072B2", "all": "#555555"}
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


def wrapped(note: str, inches: float) -> str:
    """For a footnote at 9 points."""
    return textwrap.fill(one_line(note), int(14.5 * inches))


def percent_axis(axis: Axis) -> None:
    axis.set(major_formatter=lambda share, _: f"{100 * share:g}%", major_locator=MaxNLocator(4, steps=[1, 2, 5, 10]))


def plain_axes(axes: Axes, grid: Any) -> None:
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color("#BBBBBB")
    axes.tick_params(colors=MUTED, labelsize=9, length=0, pad=5)
    axes.grid(axis=grid, color="#EAEAEA")
    axes.set_axisbelow(True)


def save_figure(figure: Figure, path: Path) -> None:
    kind = path.suffix.lower().lstrip(".")
    with replacing(path) as scratch:
        figure.savefig(scratch, format=kind, dpi=180, metadata=UNDATED[kind])
