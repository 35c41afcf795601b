from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from foto.views.figure.density import density_at_texts


def wordings(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def test_labels_stay_inside_their_panel_and_never_overlap(analysis):
    figure = analysis.plot()
    figure.draw_without_rendering()
    assert len(figure.axes) == 2
    for axes in figure.axes:
        boxes = [text.get_window_extent() for text in axes.texts]
        assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
        assert all(axes.bbox.contains(*corner) for box in boxes for corner in (box.p0, box.p1))
    assert len(figure.axes[0].texts) >= 0.9 * len(analysis.topics())


@pytest.mark.parametrize(("ending", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_each_format_is_written_the_same_twice(analysis, tmp_path, ending, start):
    for name in "ab":
        analysis.plot(tmp_path / f"{name}.{ending}")
    assert (tmp_path / f"a.{ending}").read_bytes().startswith(start)
    assert (tmp_path / f"a.{ending}").read_bytes() == (tmp_path / f"b.{ending}").read_bytes()


def test_any_column_can_colour_the_map(analysis):
    def colours(figure):
        return len(np.unique(figure.axes[0].collections[0].get_facecolors(), axis=0))

    by_channel = analysis.plot(color="channel")
    assert {"app", "chat", "email", "phone"} <= set(wordings(by_channel))
    assert colours(by_channel) == 4
    assert colours(analysis.plot(color="match_refund")) == 2
    assert colours(analysis.plot(color="date")) > 100
    assert colours(analysis.plot(color="row")) > 100
    assert any(wording.endswith(" others") for wording in wordings(analysis.plot(color="id")))


def test_one_aspect_can_be_shown_alone(analysis):
    drawn = wordings(analysis.plot(aspect="password"))
    assert "password" in drawn
    assert "refund" not in drawn


def test_users_text_is_not_read_as_mathematics(analysis, tmp_path):
    names = [r"$\bad{$", "_private"]
    placed = analysis.place(pd.DataFrame({"text": ["refund", "password"], "group": names}))
    assert set(names) <= set(wordings(placed.plot(tmp_path / "map.png", color="group", title="$5 or $^6")))


def test_a_script_without_a_font_is_reported(analysis, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    with pytest.warns(UserWarning, match="Noto Sans CJK"):
        analysis.plot(title="退款")


@pytest.mark.parametrize("dims", [2, 3])
def test_density_is_the_mean_relevance_nearby(dims):
    points = np.random.default_rng(0).normal(size=(6000, dims)) * 0.2 + np.repeat([0, 5, 10], 2000)[:, None]
    relevance = np.r_[np.ones(2000), np.arange(2000) % 2, np.zeros(2000)]
    np.testing.assert_allclose(density_at_texts(points, relevance).reshape(3, -1).mean(axis=1), [1, 0.5, 0], atol=0.03)
