import numpy as np
import pandas as pd
import pytest
import simulations
from matplotlib.text import Text
from surveys import NEGATIVE, POSITIVE, survey

import foto

ROWS = np.arange(400)
COMPLAINS, PRAISES = ROWS % 10 < 2, ROWS % 10 == 2
STARS = 4 - 2 * COMPLAINS + PRAISES


def scored(cells, sides=True, **columns):
    """a's complaints cost two stars, and its praise brings one. b comes with the complaints, and costs nothing."""
    matches = np.column_stack([COMPLAINS | PRAISES, (ROWS % 20 < 2) | (ROWS % 40 == 5)])
    sentiments = np.column_stack([np.where(PRAISES, POSITIVE, NEGATIVE), np.full(400, NEGATIVE)])
    return survey(matches, sentiments if sides else None, score=cells, **columns)


def impacts(analysis, column="impact", **options):
    return analysis.drivers("score", **options).table().set_index(["aspect", "side"])[column]


def test_an_impact_is_the_mean_less_what_it_would_be_without_and_a_bystander_has_none():
    found = scored(STARS).drivers("score")
    table = found.table().set_index(["aspect", "side"])
    assert table["impact"]["a"].to_dict() == pytest.approx({"negative": -0.4, "all": -0.3, "positive": 0.1}, abs=0.003)
    assert table.loc[("a", "negative"), ["texts", "mean_with", "mean_without"]].tolist() == [80, 2, 4.125]
    bystander = table.loc["b", "negative"]
    assert bystander["mean_with"] < 2.5
    assert bystander["low"] < 0 < bystander["high"] < 0.01
    assert [text.split(" (")[0] for text in found.findings()] == ["Complaints about a", "Praise for a"]
    assert "association" in repr(found)
    assert {"a", "b"} <= {text.get_text() for text in found.plot().findobj(Text)}


@pytest.mark.parametrize(
    ("spelt", "expected"),
    [
        (["2 stars", "4 Stars", "5 stars"], -0.4),
        (["2/5", "4 out of 5", "5/5"], -0.4),
        (["★★☆☆☆", "★★★★☆", "★★★★★"], -0.4),
        (["2 - Poor", "4 - Good", "Very good (5)"], -0.4),
        (["2,5", "4,5", "5"], -0.4),
        (["Poor", "good", "Very good"], -0.2),
        (["Strongly disagree", "Neither agree nor disagree", "Agree"], -0.2),
        (["unzufrieden", "zufrieden", "sehr zufrieden"], -0.2),
        (["No", "Yes", "yes"], -0.2),
        ([False, True, True], -0.2),
        (["4 - Poor", "2 - Good", "1 - Very good"], 0.4),
    ],
)
def test_scores_are_read_as_people_save_them(spelt, expected):
    table = scored(np.array(spelt)[1 - COMPLAINS + PRAISES]).drivers("score").table()
    assert table.iloc[0][["aspect", "impact"]].tolist() in [["a", pytest.approx(expected, abs=0.003)]]


@pytest.mark.parametrize("none", ["Don't know", "", "N/A", "99"])
def test_rows_without_a_score_are_left_out(none):
    analysis = scored(np.where(ROWS < 100, none, STARS.astype(str)))
    assert impacts(analysis)["a", "negative"] == pytest.approx(-0.4, abs=0.003)
    assert "of 300 answers with a score" in repr(analysis.drivers("score"))


def test_unknown_labels_are_named_and_can_be_given():
    medals = scored(np.array(["tin", "silver", "gold"])[1 - COMPLAINS + PRAISES])
    with pytest.raises(foto.InputError, match=r"'silver', 'tin', 'gold'.*--scale"):
        medals.drivers("score")
    assert impacts(medals, scale=["tin", "silver", "gold"])["a", "negative"] == pytest.approx(-0.2, abs=0.003)
    ends = scored(np.where(ROWS == 2, "Extremely likely", STARS.astype(str)))
    with pytest.raises(foto.InputError, match="Extremely likely"):
        ends.drivers("score")
    assert impacts(ends, "mean_with", scale=["Extremely likely=5"])["a", "positive"] == 5


def test_the_texts_show_that_low_is_good_and_where_the_scale_ends():
    cells = np.where(ROWS % 10 == 9, 7, np.where(ROWS % 10 == 8, 3, 6 - STARS))
    assert "--missing 7" in repr(scored(cells).drivers("score"))
    found = scored(cells).drivers("score", missing=[7])
    assert "(low is good)" in repr(found)
    assert found.table().iloc[0][["aspect", "side"]].tolist() == ["a", "negative"]
    assert "--best low" in repr(scored(cells, sides=False).drivers("score"))


def test_a_scale_from_zero_to_ten_gets_its_nps():
    analysis = scored(np.array([0, 8, 10])[1 - COMPLAINS + PRAISES])
    assert "the NPS is -10.0" in repr(analysis.drivers("score"))
    assert impacts(analysis, "nps_impact")["a", "negative"] == pytest.approx(-20, abs=0.2)


def test_weights_move_an_impact_and_their_scale_does_not():
    analysis = scored(STARS, w=1 + 3 * COMPLAINS, large=1000 + 3000 * COMPLAINS)
    assert impacts(analysis, weight="w")["a", "negative"] == pytest.approx(-1, abs=0.005)
    pd.testing.assert_series_equal(impacts(analysis, "low", weight="w"), impacts(analysis, "low", weight="large"))


def test_within_takes_out_what_a_group_explains():
    shop = (ROWS % 10 < 2) ^ (ROWS % 7 == 0)
    analysis = scored(5 - 2 * shop, shop=shop)
    assert impacts(analysis)["a", "negative"] < -0.2
    assert impacts(analysis, within="shop")["a", "negative"] == pytest.approx(0, abs=0.003)


def test_two_aspects_with_the_same_texts_claim_nothing_of_their_own():
    noisy = STARS + np.random.default_rng(0).normal(size=400)
    assert survey(np.column_stack([COMPLAINS, COMPLAINS]), score=noisy).drivers("score").findings() == []


def test_intervals_cover_planted_impacts():
    rng = np.random.default_rng(0)
    truth, covered = simulations.planted(rng, 100_000, "weighted")[-1], []
    for _ in range(30):
        matches, sentiments, weights, scores, _ = simulations.planted(rng, 500, "weighted")
        table = survey(matches, sentiments, score=scores, w=weights).drivers("score", weight="w").table()
        table = table.set_index(["aspect", "side"]).loc[truth.index]
        covered.append((table["low"] <= truth) & (truth <= table["high"]))
    assert 0.92 <= np.mean(covered) <= 0.99


def test_the_command_writes_the_table_for_every_model(model, texts, run, tmp_path):
    table = pd.DataFrame({"text": texts, "stars": [2 if "refund" in text else 5 for text in texts]})
    model.analysis_.place(table).save(tmp_path / "saved")
    assert run("drivers", tmp_path / "saved", "--score", "stars", "--best", "high", "--out", tmp_path / "d.csv")[0] == 0
    found = pd.read_csv(tmp_path / "d.csv")
    assert {"aspect", "side", "texts", "mean_with", "mean_without", "impact", "low", "high"} <= set(found)
    assert found["aspect"][0] == "money"
