"""Lays out the figure: title, panels and legends."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from foto.analysis.result import MODEL_NAMES, Result
from foto.errors import InputError
from foto.files import output_format
from foto.text import counted, one_line
from foto.views.figure.colours import TONES, Colouring, colour_texts
from foto.views.figure.panels import Scene, draw_density, draw_map
from foto.views.figure.style import FORMATS, INK, MUTED, save_figure, styled
from foto.views.summary import headline


def plot(result: Result, path: Path | None, color: str | None, aspect: str | None, title: str | None) -> Figure:
    if path:
        output_format(path, [*FORMATS, "html"], result.corpus.sources)
    if not result.placed.any():
        raise InputError("No text has a position, so there is nothing to draw.")
    shown = range(len(result.aspects)) if aspect is None else [result.aspect_named(aspect)]
    scene = Scene(result, shown)
    colouring = colour_texts(result, color, scene.camera.project(result.topic_positions))
    title = one_line(title or headline(result, shown), 90 if scene.aspects else 55)
    names = [topic.name for topic in result.topics] + [aspect.name for aspect in result.aspects]
    with styled([title, colouring.caption, *colouring.legend, *names]):
        figure = _compose(scene, colouring, title, shown)
        if path:
            save_figure(figure, path)
    return figure


def map_figure(result: Result) -> Figure:
    """The map without any frame, for a report."""
    scene = Scene(result, range(len(result.aspects)), numbered=False)
    figure = Figure((8, 6.4), dpi=100, facecolor="white")
    FigureCanvasAgg(figure)
    colours = colour_texts(result, None, scene.camera.project(result.topic_positions)).colours
    draw_map(figure.add_axes((0.002, 0.002, 0.996, 0.996)), scene, colours)
    return figure


def _compose(scene: Scene, colouring: Colouring, title: str, shown: Sequence[int]) -> Figure:
    result, both = scene.result, bool(scene.aspects)
    figure = Figure((16, 9) if both else (10, 9), dpi=100, facecolor="white")
    FigureCanvasAgg(figure)
    left = 0.02 if both else 0.03
    figure.text(left, 0.955, title, fontsize=19, fontweight="bold", color=INK)
    guide = "Each dot is a text, each ring a topic" + (", each star an aspect" if both else "") + ". Near means alike."
    guide += f" {MODEL_NAMES[result.model]}, {counted(len(result.topics), 'topic')}."
    if unplaced := int(result.chosen.sum()) - len(scene.rows):
        guide += f" Not drawn: {counted(unplaced, 'row')} without a position."
    if absent := [one_line(result.aspects[s].name, 20) for s in shown if not result.matches[:, s].any()]:
        guide += f" No text matches {', '.join(absent)}."
    figure.text(left, 0.925, one_line(guide, 175 if both else 110), fontsize=11, color=MUTED)

    axes = _panel(figure, left, 0.475 if both else 0.94, f"All texts, coloured by {one_line(colouring.caption, 40)}")
    draw_map(axes, scene, colouring.colours)
    if colouring.legend:
        _legend(axes, {one_line(name, 20): colour for name, colour in colouring.legend.items()})
    elif colouring.scale:
        bar = _colour_bar(axes, colouring.scale, 0.2)
        if colouring.is_date:
            locator = dates.AutoDateLocator(maxticks=7)
            bar.set_ticks(locator)
            bar.formatter = dates.ConciseDateFormatter(locator)
    if both:
        axes = _panel(figure, 0.505, 0.475, "Relevance density")
        bar = _colour_bar(axes, draw_density(axes, scene), 0.38)
        bar.set_label("mean relevance nearby (the best matches are 1)", color=MUTED, labelpad=2)
        _legend(
            axes,
            {"matching text": INK}
            if result.sentiments is None
            else {"complaint": TONES["negative"], "praise": TONES["positive"], "other": INK},
            3,
        )
    return figure


def _panel(figure: Figure, left: float, width: float, heading: str) -> Axes:
    axes = figure.add_axes((left, 0.085, width, 0.785))
    axes.set_title(heading, loc="left", fontsize=12.5, fontweight="bold", color=INK)
    return axes


def _legend(axes: Axes, entries: dict[str, str], columns: int = 5) -> None:
    handles = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in entries.values()]
    legend = axes.legend(
        handles,
        ["-"] * len(entries),  # Matplotlib would hide a label that starts with an underscore
        loc="upper left",
        bbox_to_anchor=(0, 0),
        ncols=columns,
        frameon=False,
        handletextpad=0,
        columnspacing=0.8,
        fontsize=9.5,
    )
    for text, name in zip(legend.get_texts(), entries, strict=True):
        text.set_text(name)


def _colour_bar(axes: Axes, scale: ScalarMappable, start: float) -> Colorbar:
    bar = axes.figure.colorbar(scale, axes.inset_axes((start, -0.035, 0.6, 0.016)), orientation="horizontal")
    bar.ax.tick_params(labelsize=9, colors=MUTED)
    bar.ax.spines["outline"].set_color("#DDDDDD")
    return bar
