import re

import numpy as np
import pandas as pd
import pytest
import simulations
from corpora import themed_texts
from matplotlib.text import Text
from scipy.stats import binomtest
from surveys import NEGATIVE, POSITIVE, exactly, months, survey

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


def test_blank_answers_are_no_part_of_the_base(model, texts):
    table = pd.DataFrame(
        {"text": [*texts, *[""] * 300], "group": [*np.resize(["A", "A", "A", "B", "B", "B"], 300), *["B"] * 300]}
    )
    analysis = model.analysis_.place(table)
    trends = analysis.trends("group")
    assert trends.findings() == trends.mixes() == []
    assert trends.table()["texts"].tolist() == [150] * 4
    assert "Base: 300 answers" in repr(trends)
    assert analysis.documents()["answered"].tolist() == [True] * 300 + [False] * 300
    assert analysis.aspects()["share"].tolist() == (analysis.aspects()["matches"] / 300).tolist()


def two_shops(surge=0.1, second=0.3):
    """Steady at 10% and 30%. The second opens in July."""
    shares = [0.1, 0.1, surge, surge] + [0.1] * 8 + [second] * 6
    dates, shops = months(np.repeat([*range(12), *range(6, 12)], 100)), ["Leeds"] * 1200 + ["York"] * 600
    return survey(exactly(shares, 100), date=dates, shop=shops)


def test_a_mix_is_named_without_its_values_and_is_no_rise():
    trends = two_shops().trends("date")
    assert trends.findings() == []
    assert trends.mixes() == [
        "a: the difference over time comes from the mix of 'shop'. Like with like, it does not stand out from chance."
    ]
    assert not re.search("rose|Leeds|York", repr(trends))
    within = two_shops().trends("date", within="shop")
    assert within.findings() == within.mixes() == []
    assert within.table()["share"].tolist() == pytest.approx([1 / 6] * 12, abs=1e-5)
    assert set(two_shops().trends("date", where="shop=york").table()["share"]) == {0.3}


def test_a_surge_is_found_behind_a_mix():
    (finding,) = two_shops(surge=0.27, second=0.6).trends("date").findings()
    assert finding.startswith("a was more common from Mar 2025 to Apr 2025")


def test_a_surge_of_two_months_is_found_and_no_score_or_calendar_explains_it_away():
    matches, month = exactly([0.16] * 7 + [0.29] * 2 + [0.16] * 3, 100), np.arange(1200) // 100
    quiet = [np.resize(exactly([0.1], 100), 1200)] * 3
    others = {"stars": np.where(matches, 1, 5), "month": month + 1, "reason": np.where(matches, "late", "other")}
    trends = survey(np.column_stack([matches, *quiet]), date=months(month), **others).trends("date")
    assert trends.findings() == [
        "a was more common from Aug 2025 to Sep 2025: 29.0% of 200 answers, against 16.0% of 1,000 at other times."
        " The mix of 'reason' goes with it too closely to tell the two apart."
    ]


def test_the_examples_surge_in_deliveries_is_found(analysis):
    (finding,) = analysis.focus({"delivery": ["delivery", "parcel", "courier"]}).trends("date").findings()
    assert re.match("delivery (rose|was more common)", finding)


def test_only_time_rises_and_falls():
    rating = np.arange(1000) // 200 + 1
    (finding,) = survey(exactly([0.3, 0.24, 0.17, 0.1, 0.04], 200), rating=rating).trends("rating").findings()
    assert finding.startswith("a is more common where rating is 1 to 2: 27.0% of 400 answers, against 7.0% of 400")


def test_complaints_can_rise_while_mentions_stay():
    sentiments = np.where(exactly([0.1] * 6 + [0.3] * 6, 100), NEGATIVE, POSITIVE)
    analysis = survey(exactly([0.4] * 12, 100), sentiments, date=months(np.arange(1200) // 100))
    assert analysis.trends("date").findings() == []
    assert analysis.trends("date", side="negative").findings() == [
        "Complaints about a rose from 10.0% of 600 answers (Jan 2025 to Jun 2025) "
        "to 30.0% of 600 (Jul 2025 to Dec 2025)."
    ]
    assert "40.0%" in repr(analysis.trends("date"))


def test_a_thin_period_does_not_flatten_the_chart_and_every_aspect_is_drawn():
    matches = np.tile(np.r_[exactly([0.1] * 5, 100), True][:, None], 15)
    figure = survey(matches, date=months(np.arange(501) // 100)).trends("date", period="month").plot()
    assert len(figure.axes) == 15
    assert figure.axes[0].get_ylim()[1] < 0.25
    assert "1 month with too few to draw" in " ".join(figure.get_supxlabel().split())


def test_weights_give_the_share_and_the_effective_size():
    matches = np.r_[exactly([0.5], 100), exactly([0.1], 300)]
    analysis = survey(matches, w=["3,0"] * 100 + ["1"] * 300, team="x")
    (row,) = analysis.trends("team", weight="w").table().to_dict("records")
    expected = binomtest(90, 300).proportion_ci(method="wilson")
    assert [row[name] for name in ("texts", "effective", "share", "low", "high")] == pytest.approx(
        [400, 300, 0.3, *expected]
    )


@pytest.mark.parametrize("bad", ["", "-1", "heavy"])
def test_a_bad_weight_is_refused_by_its_row(bad, run, tmp_path, texts):
    pd.DataFrame({"text": texts, "w": ["1.250"] * 7 + [bad] + ["1"] * 292}).to_csv(tmp_path / "in.csv", index=False)
    status, _, err = run("fit", tmp_path / "in.csv", "--weight", "w", "--out", tmp_path / "out")
    assert (status, "row 7" in err) == (2, True)


@pytest.mark.parametrize("make_model", ["FocusMap", "FoTo"], indirect=True)
def test_weights_are_kept_through_a_save_a_focus_and_an_append(make_model, texts, tmp_path):
    table = pd.DataFrame({"text": texts, "w": np.resize([4, 1, 1, 1, 1], 300)})
    make_model(["parcel"], n_topics=5, weight="w").fit(table).analysis_.save(tmp_path / "saved")
    analysis = foto.load(tmp_path / "saved").focus(["refund"]).place(table[:50], append=True)
    rows = analysis.documents()
    assert analysis.aspects()["share"][0] == pytest.approx(np.average(rows["match_refund"], weights=rows["w"]))
    assert analysis.aspects(weight="none")["share"][0] == pytest.approx(rows["match_refund"].mean())
    with pytest.raises(foto.InputError, match="weighted by 'w'"):
        analysis.place(texts[:5], append=True)


def test_an_audit_corrects_shares_and_widens_their_intervals():
    rng, team = np.random.default_rng(0), np.arange(2000) % 2
    about = rng.random(2000) < np.array([0.1, 0.4])[team]
    analysis = survey(about & (rng.random(2000) < 0.6), team=team)
    sheet = analysis.audit_sheet("a", 400)
    checked = analysis.audit("a", sheet.assign(relevant=about[sheet["row"]]))
    before, after = analysis.trends("team").table(), checked.trends("team").table()
    assert before["high"][1] < 0.3 < after["low"][1] + 0.05 < 0.4 < after["high"][1]
    assert after["share"].mean() * 2000 == pytest.approx(checked.audits()["a"]["count"]["estimate"])
    assert "Nobody has checked" in repr(analysis.trends("team"))
    assert "Corrected" in repr(checked.trends("team"))


@pytest.mark.parametrize("mixed", [False, True])
def test_weighted_tables_without_an_effect_seldom_get_a_finding(mixed):
    rng = np.random.default_rng(0)
    opened = (simulations.MONTH >= 6) & (rng.random(1200) < 0.5)
    columns = {"date": months(simulations.MONTH), "shop": opened, "weight": rng.lognormal(0, 0.8, 1200)}
    assert (
        simulations.rates(simulations.LEVELS * (0.5 + mixed * opened[:, None]), "date", 200, **columns)["finding"] < 5
    )
