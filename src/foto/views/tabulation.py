"""Shares, impacts and cross-tables as lines of plain text, for a terminal or a notebook."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len

from foto.findings import wording
from foto.findings.crosstab import LETTER_RATE, Crosstab
from foto.findings.differences import Differences
from foto.findings.drivers import Drivers
from foto.findings.series import SIDES
from foto.findings.shares import THIN, Shares, overall
from foto.text import counted, one_line, percent

WIDTH, MOST_SHOWN = 120, 36
SIDE_NAMES = {"all": "all mentions", "negative": "complaints", "positive": "praise"}
LOW_BASE = f"* Fewer than {THIN} answers, by their effective size: too few to go by."
LETTERS = (
    "A letter names a column in which the share is lower. The chance of any false letter in the whole table is under "
    f"{LETTER_RATE:.0%}."
)
ASSOCIATION = (
    "An impact is the overall mean less what it would be if no text had that mention, adjusted for the other aspects. "
    "It is an association, and does not prove the cause."
)


def grid(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column names the rows, and is repeated where the others do not fit on one line."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    blocks, used = [list[int]()], widths[0]
    for column, width in enumerate(widths[1:], start=1):
        if (used := used + 2 + width) > WIDTH and blocks[-1]:
            blocks, used = [*blocks, []], widths[0] + 2 + width
        blocks[-1].append(column)

    def line(row: Sequence[str], block: list[int]) -> str:
        cells = (" " * (widths[column] - cell_len(row[column])) + row[column] for column in block)
        return "  ".join([row[0] + " " * (widths[0] - cell_len(row[0])), *cells]).rstrip()

    return [own for block in blocks for own in ["", *(line(row, block) for row in rows)]]


def title(shares: Shares) -> str:
    side = shares.series[0].side
    like = f", like with like in {' and '.join(own.column for own in shares.within)}" * bool(shares.within)
    return one_line(f"Share of answers{f' with {SIDE_NAMES[side]}' * (side != 'all')} by {shares.grouping.unit}{like}")


def verdicts(found: Differences) -> list[str]:
    return [one_line(own.text) for own in found.verdicts] or [wording.NOTHING]


def trend_lines(found: Differences) -> list[str]:
    shares, grouping = found.shares, found.shares.grouping
    groups = np.arange(len(shares.texts))
    groups = (
        groups[-MOST_SHOWN:] if grouping.ordered else np.sort(np.argsort(-shares.texts, kind="stable")[:MOST_SHOWN])
    )
    rows = [["", *(one_line(grouping.labels[g], 22) for g in groups)], ["answers", *_bases(shares, groups)]]
    rows += [[one_line(own.name, 36), *map(percent, shares.share[s, groups])] for s, own in enumerate(shares.series)]
    which = "last" if grouping.ordered else "largest"
    notes = [
        f"These are the {which} {MOST_SHOWN} of {len(shares.texts):,} groups; the table has all."
        * (len(groups) < len(shares.texts)),
        LOW_BASE * bool(shares.thin[groups].any()),
        grouping.notice,
        wording.errors(shares),
    ]
    heading = one_line(f"{title(shares)}. Base: {wording.base(shares.result)}.")
    return [heading, *grid(rows), "", *verdicts(found), "", *(one_line(note) for note in notes if note)]


def _bases(shares: Shares, groups: np.ndarray) -> list[str]:
    return [f"{'*' * int(shares.thin[g])}{shares.texts[g]:,}" for g in groups]


def digits(drivers: Drivers) -> int:
    """Two decimals, or more where the largest impact would not have two digits."""
    return int(np.clip(1 - np.floor(np.log10(drivers.table["impact"].abs().max() or 1)), 2, 4))


def signed(number: float, decimals: int) -> str:
    return f"{number:+z.{decimals}f}"


def score_words(drivers: Drivers) -> str:
    nps = "" if drivers.nps is None else f", and the NPS is {signed(drivers.nps, 1)}"
    low = "" if drivers.high_is_good else " (low is good)"
    size = f" (effective size {drivers.effective:,.0f})" * bool(
        drivers.result.weight and drivers.scored < drivers.result.answered.sum()
    )
    base = f"{counted(drivers.scored, drivers.unit)} with a score{size}"
    return f"The mean {drivers.score} is {drivers.mean:.2f}{low}{nps}, of {base}."


def driver_findings(drivers: Drivers) -> list[str]:
    """An aspect's sides speak for it, where it has any."""
    table, decimals = drivers.table, digits(drivers)
    clear = table[table["stands_out"]]
    clear = clear[(clear["side"] != "all") | ~clear["aspect"].isin(clear.loc[clear["side"] != "all", "aspect"])]
    return [
        one_line(
            f"{SIDES[row['side']].format(row['aspect'])} "
            f"({row['texts']:,} of {counted(drivers.scored, drivers.unit)}): "
            f"the mean {drivers.score} is {abs(row['impact']):.{decimals}f} "
            f"{'lower' if row['impact'] < 0 else 'higher'} than it would be without "
            f"(95% interval {signed(row['low'], decimals)} to {signed(row['high'], decimals)})."
        )
        for row in clear.to_dict("records")
    ]


def driver_notes(drivers: Drivers) -> list[str]:
    like = f"Like with like in {' and '.join(drivers.within)}." * bool(drivers.within)
    errors = "Impacts are of the model's matches, and its errors tend to shrink them."
    return [one_line(note) for note in (f"{ASSOCIATION} {errors}", like, *drivers.notices) if note]


def driver_lines(drivers: Drivers) -> list[str]:
    table, decimals, nps = drivers.table, digits(drivers), drivers.nps is not None
    rows = [["", "texts", "share", "mean with", "without", "impact", "95% interval", *["NPS impact"] * nps]]
    for aspect in table.loc[table["side"] == "all", "aspect"]:
        own = table[table["aspect"] == aspect].sort_values("side")
        for row in own[(own["side"] == "all") | own["texts"].between(1, own["texts"].max() - 1)].to_dict("records"):
            rows.append(
                [
                    one_line(aspect, 36) if row["side"] == "all" else f"  {SIDE_NAMES[row['side']]}",
                    f"{row['texts']:,}",
                    percent(row["share"]),
                    *(f"{row[name]:.2f}".replace("nan", "") for name in ("mean_with", "mean_without")),
                    signed(row["impact"], decimals) + ("*" if row["stands_out"] else " "),
                    f"{signed(row['low'], decimals)} to {signed(row['high'], decimals)}",
                    *([signed(row["nps_impact"], 1)] if nps else []),
                ]
            )
    mark = "* Stands out from chance." if table["stands_out"].any() else "No impact stands out from chance."
    heading = one_line(f"{score_words(drivers)} Base: {wording.base(drivers.result)}.")
    return [heading, *grid(rows), "", mark, *driver_notes(drivers)]


def row_name(shares: Shares, s: int) -> str:
    own = shares.series[s]
    return own.name if own.side == "all" else f"  {SIDE_NAMES[own.side]}"


def crosstab_notes(cross: Crosstab) -> list[str]:
    thin = LOW_BASE * any(banner.thin.any() for banner in cross.banners)
    notices = (banner.grouping.notice for banner in cross.banners)
    aspects = overall(cross.total.result, [own for own in cross.total.series if own.key != ""])
    mixes = [mix.text for found in cross.found for mix in found.mixes]
    small = "Small letters mark a difference that may come from the mix of another column."
    small *= any(mark.islower() for banner in cross.above for row in banner for mark in row)
    return [note for note in (LETTERS, small, *mixes, thin, *notices, wording.errors(aspects)) if note]


def crosstab_lines(cross: Crosstab) -> list[str]:
    total, lines = cross.total, [one_line(f"Share of answers. Base: {wording.base(cross.total.result)}.")]
    for banner, letters, above in zip(cross.banners, cross.letters, cross.above, strict=True):
        heads = (
            f"{one_line(label, 22)} ({letter})" for label, letter in zip(banner.grouping.labels, letters, strict=True)
        )
        rows = [[one_line(banner.grouping.unit, 36), "Total", *heads]]
        rows.append(["answers", f"{total.texts[0]:,}", *_bases(banner, np.arange(len(letters)))])
        for s, own in enumerate(total.series):
            cells = (
                f"{lower} {percent(share)}".strip() for share, lower in zip(banner.share[s], above[s], strict=True)
            )
            rows.append(
                [
                    one_line(own.name, 36) if own.side == "all" else row_name(total, s),
                    percent(total.share[s, 0]),
                    *cells,
                ]
            )
        lines += grid(rows)
    return [*lines, "", *map(one_line, crosstab_notes(cross))]
