"""Renaming, merging and splitting topics."""

import shutil

import numpy as np
import pandas as pd
import pytest
from corpora import positions, themed_texts
from sklearn.metrics import adjusted_rand_score

import foto


def described(analysis, ids):
    return analysis.topics().set_index("topic").loc[ids, ["name", "size", "words", "examples"]]


def test_merging_two_named_topics_leaves_the_other_three(model):
    named = model.analysis_
    for topic in range(5):
        named = named.rename(topic, f"Mine {topic}")
    merged, before = named.merge([3, 1]), named.documents()
    pd.testing.assert_frame_equal(described(merged, [0, 2, 4]), described(named, [0, 2, 4]))
    assert merged.topics()["name"].tolist() == ["Mine 0", "Mine 2", "Mine 3", "Mine 4"]
    assert merged.documents()["topic"].tolist() == before["topic"].replace(1, 3).tolist()
    np.testing.assert_array_equal(positions(merged.documents()), positions(before))
    np.testing.assert_allclose(merged.topic_proportions()[3], named.topic_proportions()[[1, 3]].sum(axis=1))


def test_a_split_finds_the_parts_and_touches_no_other_text(model):
    merged = model.analysis_.merge([0, 1], "Both")
    split, before = merged.split(0), model.analysis_.documents()["topic"]
    assert split.topics()["topic"].tolist() == [2, 3, 4, 5, 6]
    assert adjusted_rand_score(before, split.documents()["topic"]) > 0.98
    pd.testing.assert_frame_equal(described(split, [2, 3, 4]), described(model.analysis_, [2, 3, 4]))
    for topic in split.topics().itertuples():
        assert set(topic.examples) <= set(split.documents().query("topic == @topic.topic")["text"])
    np.testing.assert_allclose(split.topic_proportions().sum(axis=1), 1)
    np.testing.assert_allclose(split.word_distributions().sum(axis=1), 1, atol=1e-4)


def test_edits_survive_saving_and_placing_and_can_then_be_undone(model, tmp_path):
    edited = model.analysis_.merge([0, 1], "Both").split(2).rename(3, "Mine")
    edited.save(tmp_path / "edited")
    opened = foto.load(tmp_path / "edited")
    pd.testing.assert_frame_equal(opened.topics(), edited.topics())
    new = themed_texts(50, seed=2)[0]
    grown = opened.place(new, append=True)
    assert grown.documents()["topic_name"][:300].tolist() == edited.documents()["topic_name"].tolist()
    assert (grown.documents()["topic_name"][300:] == "Both").sum() == 20
    assert set(sum(opened.place(new).undo().topics()["examples"], [])) <= set(new)  # noqa: RUF017
    pd.testing.assert_frame_equal(opened.undo().undo().undo().topics(), model.analysis_.topics())


def test_edits_survive_focus_or_are_said_to_stay_behind(model, run, tmp_path):
    kitchen, garden = model.labels_[3], model.labels_[4]
    edited = model.analysis_.merge([kitchen, garden], "At home").rename(model.labels_[2], "Signing in")
    edited.save(tmp_path / "edited")
    out = run("focus", tmp_path / "edited", "--aspect", "password", "--aspect", "parcel", "--out", tmp_path / "new")[1]
    focused = foto.load(tmp_path / "new")
    if isinstance(model, foto.FocusMap):
        themes = themed_texts(300)[1]
        for analysis in (focused, focused.focus(["kettle"])):
            documents = analysis.documents()
            assert ((documents["topic_name"] == "At home") == (themes >= 3)).mean() > 0.98
            assert ((documents["topic_name"] == "Signing in") == (themes == 2)).mean() > 0.98
            assert documents["topic"][3] == kitchen
    else:
        assert "stay behind" in out
        assert run("focus", tmp_path / "edited", "--aspect", "fee", "--out", tmp_path / "edited")[0] == 2


def test_the_commands_edit_in_place_and_undo(run, example, analysis, tmp_path):
    folder = shutil.copytree(example / "analysis", tmp_path / "analysis")
    assert "0 Mine" in run("rename", folder, 0, "Mine")[1]
    assert "Merged topics 1, 2" in run("merge", folder, 1, 2, "--name", "Both")[1]
    assert run("split", folder, 3, "--parts", 3)[1].count(" texts") == 3
    assert foto.load(folder).topics()["name"][:2].tolist() == ["Mine", "Both"]
    assert [run("undo", folder)[0] for _ in range(4)] == [0, 0, 0, 2]
    pd.testing.assert_frame_equal(foto.load(folder).documents(), analysis.documents())


@pytest.mark.parametrize(("name", "message"), [(" ", "1 to 200"), (None, "1 to 200"), ("Mine", "already named")])
def test_a_bad_name_is_refused(analysis, name, message):
    with pytest.raises(foto.InputError, match=message):
        analysis.rename(0, "Mine").rename(1, name)


def test_another_cutoff_does_not_pull_a_merged_topic_apart(analysis):
    topics = analysis.topics().sort_values("size")
    kind, other = topics.query("kind_of == 'refund'")["topic"].iloc[-1], topics["topic"].iloc[-1]
    merged = analysis.merge([kind, other], "Mine")
    stricter = merged.focus([foto.Aspect(["refund", "money back"], cutoff=0.7), "password"])
    before, after = (a.documents()["topic_name"] == "Mine" for a in (merged, stricter))
    assert after[before].mean() > 0.9
