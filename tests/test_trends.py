import numpy as np
import pandas as pd
import pytest
from corpora import themed_texts
from matplotlib.text import Text
from scipy.stats import binomtest

import foto

TEXTS, THEME = themed_texts(1500)


@pytest.fixture(scope="module")
def planted(encoder):
    """Money grows through 2024, and one team gets most of the parcels."""
    rng = np.random.default_rng(0)
    share = np.where(THEME == 0, rng.random(1500) ** 0.5, rng.random(1500))
    dates = (
        (pd.Timestamp("2024-01-01") + pd.to_timedelta((366 * share).astype(int), "D"))
        .strftime("%d.%m.%Y")
        .to_numpy(copy=True)
    )
    dates[:40], dates[40] = "", "31.02.2024"
    table = pd.DataFrame({"text": TEXTS, "date": dates, "team": rng.choice(["north", "south", "west", ""], 1500)})
    table.loc[(THEME == 1) & (rng.random(1500) < 0.5), "team"] = "west"
    table["weeks"] = pd.Timestamp("2024-03-04") + pd.to_timedelta(np.arange(1500) % 300 * 100, "min")
    table["months"] = pd.date_range("2023-01-01", periods=6, freq="MS")[np.arange(1500) % 6]
    table["age"], table["unclear"] = rng.integers(18, 90, 1500), np.resize(["01/02/2024", "01/03/2024"], 1500)
    for number in range(20):
        table[f"shuffled{number}"] = rng.permutation(dates)
    return foto.FocusMap(["refund", "parcel", "kettle"], encoder=encoder).fit(table).analysis_


@pytest.mark.parametrize("by", ["date", "team", "age"])
def test_totals_add_up_and_intervals_are_wilsons(planted, by):
    table, topics = planted.trends(by).table(), planted.trends(by, of="topics").table()
    assert set(table.groupby("aspect")["texts"].sum()) == {1500}
    assert table.groupby("aspect", sort=False)["matches"].sum().tolist() == planted.aspects()["matches"].tolist()
    assert topics.groupby("topic")["matches"].sum().tolist() == planted.topics()["size"].tolist()
    row = table.iloc[1]
    expected = binomtest(row["matches"], row["texts"]).proportion_ci(method="wilson")
    assert (row["share"], row["low"], row["high"]) == pytest.approx((row["matches"] / row["texts"], *expected))


def test_rows_without_a_date_are_a_group_and_unreadable_ones_are_named(planted):
    trends = planted.trends("date")
    assert trends.table()["group"][:13].tolist() == [f"2024-{month:02}-01" for month in range(1, 13)] + ["(no date)"]
    assert trends.table()["texts"][12] == 41
    assert "'31.02.2024' in row 40" in repr(trends)


def test_it_names_what_rose_and_what_sets_a_group_apart(planted):
    assert planted.trends("date").findings()[0].startswith("refund rose from")
    assert planted.trends("team").findings()[0].startswith("parcel is more common where team is west")


def test_shuffled_dates_give_no_finding(planted):
    assert not [
        text
        for n in range(20)
        for of in ("aspects", "topics")
        for text in planted.trends(f"shuffled{n}", of=of).findings()
    ]


@pytest.mark.parametrize(
    ("by", "period", "unit", "count"),
    [("weeks", None, "day", 21), ("weeks", "week", "week", 3), ("months", None, "month", 6)],
)
def test_periods_are_sensible_and_the_chart_names_them(planted, by, period, unit, count):
    trends = planted.trends(by, period=period)
    assert trends.table()["group"].nunique() == count
    assert any(f"by {unit} of {by}" in text.get_text() for text in trends.plot().findobj(Text))


def test_the_command_writes_table_and_chart_and_never_guesses_an_order(planted, run, tmp_path):
    planted.save(tmp_path / "saved")
    options = [
        "trends",
        tmp_path / "saved",
        "--by",
        "unclear",
        "--out",
        tmp_path / "t.csv",
        "--out",
        tmp_path / "t.svg",
    ]
    status, _, err = run(*options)
    assert (status, "--dates day-first" in err) == (2, True)
    assert run(*options, "--dates", "day-first")[0] == 0
    table = pd.read_csv(tmp_path / "t.csv")
    assert list(table)[:7] == ["group", "aspect", "texts", "matches", "share", "low", "high"]
    assert set(table["group"]) == {"2024-02-01", "2024-03-01"}
    assert (tmp_path / "t.svg").stat().st_size > 5000
