"""Shares as a figure: one small panel for each aspect or topic."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from foto.findings.shares import Shares
from foto.text import one_line
from foto.views.figure.style import INK, MUTED

BLUE, ORANGE = "#0072B2", "#D55E00"
MOST_PANELS, MOST_BARS = 12, 15


def trend_figure(shares: Shares) -> Figure:
    """The series with a finding come first, then the largest."""
    noted = [finding.series for finding in shares.findings]
    series = list(dict.fromkeys([*noted, *np.argsort(-shares.matches.sum(axis=1), kind="stable").tolist()]))[
        :MOST_PANELS
    ]
    columns = min(len(series), 2 if len(series) == 4 else 3)
    rows = -(-len(series) // columns)
    figure = Figure(
        (max(5 * columns, 8), 0.7 + rows * (0.5 + _height(shares))), facecolor="white", layout="constrained"
    )
    title = f"Share of texts by {one_line(shares.grouping.unit, 60)}, with 95% intervals"
    if len(series) < len(shares.names):
        title += f" ({len(series)} of {len(shares.names)} {shares.of}s)"
    figure.suptitle(title, x=0.01, ha="left", fontsize=14, fontweight="bold", color=INK)
    for i, s in enumerate(series):
        axes = figure.add_subplot(rows, columns, i + 1)
        name = f"{shares.keys[s]} {shares.names[s]}" if shares.of == "topic" else shares.names[s]
        axes.set_title(one_line(name, 44), loc="left", fontsize=11, fontweight="bold", color=INK)
        _draw(axes, shares, s)
    figure.supxlabel(_footnote(shares), x=0.01, ha="left", fontsize=9, color=MUTED)
    return figure


def series_figure(shares: Shares, s: int) -> Figure:
    figure = Figure((7, _height(shares)), facecolor="white", layout="constrained")
    _draw(figure.add_subplot(), shares, s)
    return figure


def _percent(share: float, tick: int) -> str:
    return f"{100 * share:g}%"


def _is_line(shares: Shares) -> bool:
    return shares.grouping.period is not None and shares.grouping.ordered > 2


def _height(shares: Shares) -> float:
    return 2.1 if _is_line(shares) else 0.5 + 0.24 * min(len(shares.texts), MOST_BARS)


def _footnote(shares: Shares) -> str:
    notes = ["Orange marks a difference that chance does not explain."] * bool(shares.findings)
    if _is_line(shares) and (undated := shares.texts[shares.grouping.ordered :].sum()):
        notes.append(f"Not drawn: {undated:,} without a date.")
    if not _is_line(shares) and len(shares.texts) > MOST_BARS:
        notes.append(f"Of {len(shares.texts)} groups, those that stand apart and the largest are drawn.")
    return " ".join(notes)


def _draw(axes: Axes, shares: Shares, s: int) -> None:
    apart = [finding.group for finding in shares.findings if finding.series == s]
    (_line if _is_line(shares) else _bars)(axes, shares, s, apart)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color("#BBBBBB")
    axes.tick_params(colors=MUTED, labelsize=9, length=0)
    axes.set_axisbelow(True)


def _line(axes: Axes, shares: Shares, s: int, apart: Sequence[int | None]) -> None:
    count = shares.grouping.ordered
    at = np.array(shares.grouping.groups[:count], "datetime64[m]").astype(float)
    share, low, high = (values[s, :count] for values in (shares.share, *shares.interval))
    colour = ORANGE if None in apart else BLUE
    axes.fill_between(at, low, high, color=colour, alpha=0.16, linewidth=0)
    axes.plot(at, share, color=colour, linewidth=1.8, marker="o", markersize=3)
    peaks = [g for g in apart if g is not None and g < count]
    axes.plot(at[peaks], share[peaks], "o", color=ORANGE, markersize=7)
    ticks = np.unique(np.abs(at - np.linspace(at[0], at[-1], 4)[:, None]).argmin(axis=1))
    axes.set_xticks(at[ticks], [shares.grouping.labels[g] for g in ticks])
    # A thin period's interval reaches far up, and would flatten all the others.
    full = shares.texts[:count] >= np.median(shares.texts[:count]) / 3
    axes.set_ylim(0, 1.04 * max(share.max(), high[full].max()))
    axes.yaxis.set(major_formatter=_percent, major_locator=MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.grid(axis="y", color="#EAEAEA")


def _bars(axes: Axes, shares: Shares, s: int, apart: Sequence[int | None]) -> None:
    by_size = np.argsort(-shares.texts, kind="stable").tolist()
    groups = list(dict.fromkeys([*(g for g in apart if g is not None), *by_size]))[:MOST_BARS]
    groups.sort(key=None if shares.grouping.ordered else lambda g: -shares.share[s, g])
    share, low, high = (values[s, groups] for values in (shares.share, *shares.interval))
    colours = [ORANGE if g in apart or None in apart else BLUE for g in groups]
    axes.barh(range(len(groups)), share, 0.66, color=colours, alpha=0.55)
    axes.hlines(range(len(groups)), low, high, color=INK, linewidth=1)
    axes.set_yticks(range(len(groups)), [one_line(shares.grouping.labels[g], 28) for g in groups])
    axes.set(ylim=(len(groups) - 0.4, -0.6), xlim=(0, None))
    axes.xaxis.set(major_formatter=_percent, major_locator=MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="x", color="#EAEAEA")
