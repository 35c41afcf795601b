"""Dates and numbers in their usual spellings."""

import numpy as np
import pandas as pd
import pytest

import foto
from foto.findings.grouping import group_rows
from foto.table.values import Spelling, read_values

DAYS = pd.to_datetime(["2024-01-31", "2024-03-05", "2024-12-01"])


def parsed(cells, name="c", **spelling):
    values = read_values(pd.Series(cells, name=name), Spelling(**spelling))
    return values.parsed.iloc[values.codes]


@pytest.mark.parametrize(
    "cells",
    [
        *(
            list(DAYS.strftime(form))
            for form in (
                *("%d/%b/%y 3:15 PM", "%d-%b-%y 10:30", "%a %b %d %Y 10:00:00 GMT+0100 (Central European Time)"),
                *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%y", "%d %B %Y"),
                *("%B %d, %Y", "%Y年%m月%d日", "%Y-%m-%dT23:30:00+09:00", "%Y-%m-%d 10:15:00.123Z", "%m/%d/%Y 3:05 PM"),
                *("%Y-%m-%d 07:00:00 AM US/Eastern", "%Y/%m/%d 11:15:00 PM GMT+1", "%m/%d/%Y 9:00 pm ET"),
                *("%Y-%m-%d 23:00:00 America/Argentina/Buenos_Aires", "%Y-%m-%dT23:30:00+01:00[Europe/Paris]"),
                *("%d.%m.%Y, 17:45", "%a, %d %b %Y 23:59:00 -0500", "%a %b %d 10:00:00 +0000 %Y"),
            )
        ),
        ["31. Januar 2024", "Dienstag, 5. März 2024", "1. Dez. 2024"],
        ["mercredi 31 janvier 2024", "5 de marzo de 2024", "1er décembre 2024"],
        ["1/31/2024", "2024-03-05", "Dec 1st, 2024"],
        ["２０２４／０１／３１", "２０２４年３月５日", "2024-12-01"],
        ["45322", "45356", "45627"],
        [1706659200, 1709596800, 1733011200],
        *([1706659200 * unit, 1709596800 * unit, 1733011200 * unit] for unit in (10**3, 10**6, 10**9)),
        DAYS.tz_localize("Asia/Tokyo"),
    ],
    ids=lambda cells: str(cells[0]),
)
def test_dates(cells):
    assert parsed(cells, "date").dt.normalize().tolist() == DAYS.tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["1234.5", "-2", ".25"],
        ["１２３４．５", "－２", "０.２５"],
        ["1,234.50", "(2)", "0.25"],
        ["1.234,5", "−2", "0,25"],
        ["1 234,5 €", "-2 €", "0,25 €"],
        ["$1'234.5", "2-", "2.5e-1"],
    ],
)
def test_numbers(cells):
    assert parsed([*cells, "n/a", ""]).dropna().tolist() == [1234.5, -2, 0.25]


def test_what_could_be_read_in_two_ways_needs_the_users_word():
    with pytest.raises(foto.InputError, match=r"'01/02/2024'.*--dates day-first"):
        parsed(["01/02/2024", "03/04/2024"])
    assert [parsed(["01/02/2024"], dates=order).iloc[0].month for order in ("day-first", "month-first")] == [2, 1]
    with pytest.raises(foto.InputError, match="year could come first"):
        parsed(["24-03-15", "24-04-20"])
    assert parsed(["24-03-15"], dates="year-first").iloc[0] == pd.Timestamp("2024-03-15")
    with pytest.raises(foto.InputError, match="two orders"):
        parsed(["13/02/2024", "02/13/2024"])
    with pytest.raises(foto.InputError, match="--decimal"):
        parsed(["1.234", "12"])
    assert [parsed(["1.234"], decimal=mark).iloc[0] for mark in ("point", "comma")] == [1.234, 1234]


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "012"],
        ["1.2.10", "2.0.11", "3.1.1"],
        ["May", "June"],
        ["Q1", "Q2"],
        ["18-24", "25-34"],
        ["2009-10", "2010-11"],
    ],
)
def test_codes_and_names_stay_as_they_are(cells):
    assert parsed(cells).tolist() == cells


def test_milliseconds_are_dates_under_any_name_but_a_codes():
    cells = [1706659200000, 1709596800000, 1733011200000]
    assert parsed(cells, "ts").tolist() == parsed(cells, "opened").tolist() == DAYS.tolist()
    assert parsed(cells, "order_id").tolist() == cells


def test_groups_that_differ_only_in_case_are_one_with_a_note():
    values = read_values(pd.Series(["SHOP", "shop", "web", "shop ", ""], name="channel"), Spelling())
    grouping = group_rows(values, np.ones(5, bool))
    assert [grouping.labels[group] for group in grouping.of_row] == ["shop", "shop", "web", "shop", "(blank)"]
    assert "'SHOP' counts as 'shop'" in grouping.notice


def test_durations_are_no_dates_and_versions_no_numbers():
    assert parsed(["21000", "59000"], "response_time").tolist() == [21000, 59000]
    assert parsed(["1.1", "1.10"], "App version").nunique() == 2
