"""Mentions against impact: what is said often and costs much lies at the lower right."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from foto.findings import wording
from foto.findings.drivers import Drivers
from foto.text import one_line
from foto.views.figure.labels import Label, place_labels
from foto.views.figure.style import INK, MUTED, SIDE_COLOURS, percent_axis, plain_axes, wrapped
from foto.views.tabulation import SIDE_NAMES, score_words

MOST_LABELS = 24


def driver_figure(drivers: Drivers, framed: bool = True) -> Figure:
    """Without `framed`, it has neither title nor footnote, for a page that gives them."""
    table = drivers.table[drivers.table["texts"] > 0]
    sided = table["side"] != "all"
    table = table[sided | ~table["aspect"].isin(table.loc[sided, "aspect"])]
    figure = Figure((9, 6.4) if framed else (8, 4.6), dpi=100, facecolor="white", layout="constrained")
    FigureCanvasAgg(figure)
    axes = figure.add_subplot()
    colours = table["side"].map(SIDE_COLOURS).tolist()
    axes.axhline(0, color="#999999", linewidth=0.8)
    axes.vlines(table["share"], table["low"], table["high"], colors=colours, alpha=0.45, linewidth=1.4)
    fill = np.where(table["stands_out"], colours, "white").tolist()
    axes.scatter(table["share"], table["impact"], 46, fill, edgecolors=colours, zorder=3)
    axes.set_xlim(0, 1.18 * max(table["share"], default=1))
    axes.margins(y=0.08)
    axes.yaxis.set_inverted(not drivers.high_is_good)
    axes.set_xlabel(f"Mentions, as a share of {drivers.scored:,} {drivers.unit}s with a score", color=MUTED)
    axes.set_ylabel(f"Impact on the mean {one_line(drivers.score, 30)} (lower down is worse)", color=MUTED)
    percent_axis(axes.xaxis)
    plain_axes(axes, "both")
    keys = {SIDE_NAMES[side]: (colour, colour) for side, colour in SIDE_COLOURS.items() if side in set(table["side"])}
    keys |= {"within chance": ("white", MUTED)}
    marks = [Line2D([], [], marker="o", linestyle="", mfc=inner, mec=edge) for inner, edge in keys.values()]
    axes.legend(
        marks, keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False, fontsize=9, handletextpad=0
    )
    if framed:
        heading = f"What moves the {one_line(drivers.score, 50)}, with 95% intervals"
        figure.suptitle(heading, x=0.01, ha="left", fontsize=14, fontweight="bold", color=INK)
        note = f"{score_words(drivers)} Base: {wording.base(drivers.result)}. Association, not proof of cause."
        note += f" At most the {MOST_LABELS} largest impacts are named." * (len(table) > MOST_LABELS)
        figure.supxlabel(wrapped(note, 9), x=0.01, ha="left", fontsize=9, color=MUTED)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    largest = table.sort_values("impact", key=abs, ascending=False)[:MOST_LABELS].to_dict("records")
    labels = [
        Label(
            np.array([row["share"], row["impact"]]), [one_line(row["aspect"], 28)], 5, 70, {"fontsize": 9, "color": INK}
        )
        for row in largest
    ]
    place_labels(axes, labels)
    return figure
