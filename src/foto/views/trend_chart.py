"""Shares as a figure: one small panel for each aspect or topic."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from foto.findings import wording
from foto.findings.differences import Differences, Finding
from foto.findings.shares import THIN, Shares
from foto.text import counted, one_line
from foto.views.figure.style import INK, MUTED, percent_axis, plain_axes, wrapped
from foto.views.tabulation import title

BLUE, ORANGE = "#0072B2", "#D55E00"
MOST_PANELS, MOST_BARS = 100, 15
"""Every aspect has its panel. Only topics can be more."""


def trend_figure(found: Differences, among: Sequence[int] | None = None, width: float | None = None) -> Figure:
    """The series with a finding come first, then the largest. With a `width` it is for a page, and has no title."""
    shares = found.shares
    series = list(among or in_order(found)[:MOST_PANELS])
    columns = min(len(series), 2 if len(series) == 4 and not width else 3 if width or len(series) <= 15 else 4)
    rows, size = -(-len(series) // columns), width or max(4.6 * columns, 8)
    height = (1.2 if width else 2.1) if _is_line(shares) else 0.4 + 0.22 * min(len(shares.texts), MOST_BARS)
    note = wrapped(_footnote(found, framed=not width), size)
    figure = Figure(
        (size, 0.4 * (not width) + 0.17 * (1 + note.count("\n")) + rows * (0.4 + height)),
        facecolor="white",
        layout="constrained",
    )
    if not width:
        part = f" ({len(series)} of {len(shares.series)} {shares.of}s)" * (len(series) < len(shares.series))
        heading = f"{one_line(title(shares), int(size * 8.5) - 22)}, with 95% intervals{part}"
        figure.suptitle(heading, x=0.01, ha="left", fontsize=13, fontweight="bold", color=INK)
    for i, s in enumerate(series):
        axes, own = figure.add_subplot(rows, columns, i + 1), shares.series[s]
        name = f"{own.key} {own.name}" if shares.of == "topic" else own.name
        axes.set_title(one_line(name, int(size / columns * 9)), loc="left", fontsize=10.5, fontweight="bold", color=INK)
        adjusted = next((mix.adjusted for mix in found.mixes if mix.series == s), None)
        findings = [finding for finding in found.findings if finding.series == s]
        if _is_line(shares):
            _line(axes, shares, s, findings, adjusted, ticks=3 if width else 4)
        else:
            _bars(axes, shares, s, findings, adjusted)
    figure.supxlabel(note, x=0.01, ha="left", fontsize=9, color=MUTED)
    return figure


def in_order(found: Differences) -> list[int]:
    largest = np.argsort(-found.shares.matches.sum(axis=1), kind="stable").tolist()
    return list(dict.fromkeys([*(finding.series for finding in found.findings), *largest]))


def solid_periods(shares: Shares) -> np.ndarray:
    """Those that carry the line. Where most are thin, only the thinnest are left off it."""
    sizes = shares.effective[: shares.grouping.ordered]
    return sizes >= min(THIN, np.average(sizes, weights=sizes) / 3) - 1e-9


def _is_line(shares: Shares) -> bool:
    return shares.grouping.period is not None and shares.grouping.ordered > 2


def _footnote(found: Differences, framed: bool) -> str:
    shares, line = found.shares, _is_line(found.shares)
    notes = [f"Base: {wording.base(shares.result)}."]
    if line:
        sizes, thin = shares.texts[: shares.grouping.ordered], int((~solid_periods(shares)).sum())
        notes.append(f"{sizes.min():,} to {sizes.max():,} in a {shares.grouping.period}.")
        notes += [f"Crosses on the axis: {counted(thin, str(shares.grouping.period))} with too few to draw."] * bool(
            thin
        )
        notes += [f"Not drawn: {(undated := shares.texts.sum() - sizes.sum()):,} without a date."] * bool(undated)
    else:
        notes.append("Each group's answers are in brackets." + f" Pale: fewer than {THIN}." * bool(shares.thin.any()))
        if len(shares.texts) > MOST_BARS:
            notes.append(f"Of {len(shares.texts)} groups, those that stand apart and the largest are drawn.")
    notes += ["Orange marks a difference that chance does not explain."] * bool(found.findings)
    if mixed := dict.fromkeys(f"'{own.column}'" for mix in found.mixes for own in mix.adjusted.within):
        notes.append(f"{'Dashed' if line else 'Diamonds'}: like with like, without the mix of {' and '.join(mixed)}.")
    return " ".join([*notes, *[wording.errors(shares)] * framed])


def _line(axes: Axes, shares: Shares, s: int, findings: Sequence[Finding], adjusted: Shares | None, ticks: int) -> None:
    count, solid = shares.grouping.ordered, np.flatnonzero(solid_periods(shares))
    at = np.array(shares.grouping.groups[:count], "datetime64[m]").astype(float)
    share, low, high = (values[s, solid] for values in (shares.share, *shares.interval))
    colour = ORANGE if any(not finding.groups for finding in findings) else BLUE
    axes.fill_between(at[solid], low, high, color=colour, alpha=0.16, linewidth=0)
    axes.plot(at[solid], share, color=colour, linewidth=1.8, marker="o", markersize=3)
    for run in (np.intersect1d(finding.groups, solid).astype(int) for finding in findings):
        axes.plot(at[run], shares.share[s, run], color=ORANGE, linewidth=2.2, marker="o", markersize=4.5)
    if adjusted:
        axes.plot(at[solid], adjusted.share[s, solid], color=INK, linewidth=1.2, linestyle="--")
    if len(thin := np.delete(at, solid)):
        axes.plot(thin, 0 * thin, "x", color=MUTED, markersize=4, clip_on=False)
    named = np.unique(np.abs(at - np.linspace(at[0], at[-1], ticks)[:, None]).argmin(axis=1))
    axes.set_xticks(at[named], [shares.grouping.labels[g] for g in named])
    axes.set_ylim(0, 1.04 * max(high.max(), adjusted.share[s, solid].max() if adjusted else 0))
    percent_axis(axes.yaxis)
    plain_axes(axes, "y")


def _bars(axes: Axes, shares: Shares, s: int, findings: Sequence[Finding], adjusted: Shares | None) -> None:
    apart = [g for finding in findings for g in finding.groups or range(shares.grouping.ordered)]
    groups = list(dict.fromkeys([*apart, *np.argsort(-shares.texts, kind="stable").tolist()]))[:MOST_BARS]
    groups.sort(key=None if shares.grouping.ordered else lambda g: (shares.thin[g], -shares.share[s, g]))
    share, low, high = (values[s, groups] for values in (shares.share, *shares.interval))
    colours = [(ORANGE if g in apart else BLUE, 0.2 if shares.thin[g] else 0.6) for g in groups]
    axes.barh(range(len(groups)), share, 0.66, color=colours)
    axes.hlines(range(len(groups)), low, high, color=INK, linewidth=1)
    if adjusted:
        axes.plot(adjusted.share[s, groups], range(len(groups)), "D", color=INK, markersize=4, mfc="white")
    axes.set_yticks(
        range(len(groups)), [f"{one_line(shares.grouping.labels[g], 20)} ({shares.texts[g]:,})" for g in groups]
    )
    # A thin group's bar may run off the panel, but must not flatten the others.
    full = ~shares.thin[groups] | shares.thin[groups].all()
    axes.set(ylim=(len(groups) - 0.4, -0.6), xlim=(0, 1.05 * high[full].max()))
    percent_axis(axes.xaxis)
    plain_axes(axes, "x")
