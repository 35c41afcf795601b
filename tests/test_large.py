"""A corpus in shards, at a small scale: 3,000 rows in shards of 500, with a sample of 200."""

import pickle
import re
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from corpora import assert_same_answers, large_table, map_width, themed_texts
from matplotlib.text import Text
from sklearn.metrics import adjusted_rand_score

import foto
from foto.geometry import unit
from foto.progress import silent
from foto.server.request import Request
from foto.server.session import Session
from foto.table import splitting
from foto.table.corpus import as_corpus
from foto.vectors import tuning
from foto.vectors.lookup import Lookup
from foto.vectors.neighbours import Features
from foto.workers.local import Workers

pytestmark = pytest.mark.xdist_group("large")
ASPECTS = {"money": ["refund", "invoice"], "rare": ["volcano"]}
TABLE = large_table()
PLANTED = (TABLE["theme"] == -1).to_numpy()
KILLED_AT_THE_THIRD_SHARD = """
import os, foto.cli, foto.table.splitting, foto.workers.local
from foto.focusmap import shards
foto.table.splitting.SHARD_ROWS, foto.workers.local.MOST_THREADS, encode = 500, 1, shards._encode
shards._encode = lambda shard, encoder: encode(shard, encoder) if shard.start < 1000 else os.kill(os.getpid(), 9)
foto.cli.main()
"""


@pytest.fixture(scope="module", autouse=True)
def small_shards():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "SHARD_ROWS", 500)
        patch.setattr("foto.focusmap.tuning.FEWEST_SCREENED", 50)
        yield


@pytest.fixture(scope="module")
def sampled(encoder):
    return lambda aspects=ASPECTS, **options: foto.FocusMap(aspects, encoder=encoder, **{"sample_size": 200, **options})


@pytest.fixture(scope="module")
def large(sampled):
    return sampled().fit(TABLE)


@pytest.fixture(scope="module")
def saved(large, tmp_path_factory):
    large.analysis_.save(folder := tmp_path_factory.mktemp("large") / "analysis")
    return folder


def test_every_row_comes_out_once_with_its_cells_and_answers(large):
    documents = large.analysis_.documents()
    pd.testing.assert_frame_equal(documents[list(TABLE)], TABLE)
    blank = documents["note"].notna()
    assert documents.index[blank].tolist() == [3, 2997]
    assert documents.loc[~blank, ["x", "y", "topic", "relevance_money", "relevance_rare"]].notna().all(axis=None)
    assert documents.loc[[10, 2990], ["x", "y", "topic", "relevance_money"]].nunique().max() == 1
    assert (documents["match_money"] == (TABLE["theme"] == 0))[~blank].mean() > 0.99
    others = ~blank & (TABLE["theme"] > 0)
    assert adjusted_rand_score(TABLE["theme"][others], documents["topic"][others]) > 0.9
    assert large.analysis_.topics()["size"].sum() == len(TABLE) - 2


def test_planted_texts_that_the_sample_lacks_are_found_and_get_their_own_topic(large):
    documents, topics = large.analysis_.documents(), large.analysis_.topics()
    assert documents["match_rare"][PLANTED].mean() >= 0.95
    assert documents["match_rare"][~PLANTED].sum() <= 2
    kinds = topics[topics["kind_of"] == "rare"]
    within = documents["topic"].isin(kinds["topic"])
    assert min(within[PLANTED].mean(), PLANTED[within].mean()) >= 0.9
    assert "volcano" in kinds["words"].sum()
    by_meaning = documents["why_rare"].str.extract(r"close to row (\d+)")[0].dropna().astype(int)
    assert len(by_meaning) > 5
    assert TABLE["text"][by_meaning].str.contains("volcano").all()


def test_a_keyword_in_one_row_is_found_and_one_in_none_is_named(sampled):
    table = TABLE.assign(text=TABLE["text"].where(TABLE.index != 2500, "The IT Gift-Cards never came"))
    aspects = {"gift": ["gift card"], "it": ["IT"], "none": ["unicorn"]}
    analysis = sampled(aspects).fit(table).analysis_
    assert analysis.aspects()["not_found"].tolist() == [[], [], ["unicorn"]]
    assert analysis.documents().loc[2500, ["why_gift", "why_it"]].tolist() == ["holds “gift card”", "holds “IT”"]
    assert analysis.aspects()["matches"][2] == 0


def test_how_the_rows_are_cut_changes_nothing(large, sampled, tmp_path):
    for number, (start, stop) in enumerate([(0, 7), (7, 1900), (1900, 1900), (1900, 3000)], start=8):
        TABLE[start:stop].to_parquet(tmp_path / f"part-{number}.parquet", row_group_size=300)
    documents = sampled().fit(foto.scan_parquet(tmp_path)).analysis_.documents()
    assert_same_answers(documents, large.analysis_.documents(), map_width(large))
    assert documents["id"].tolist() == TABLE["id"].tolist()
    assert documents["why_rare"].equals(large.analysis_.documents()["why_rare"])


def test_a_table_gives_the_same_whole_and_in_shards(sampled, tmp_path):
    table, model = TABLE[:1500], sampled(sample_size=None)
    shards = splitting.in_shards(as_corpus(table), Workers(tmp_path), silent)
    whole, sharded = (model.fit(corpus, workdir=tmp_path).analysis_ for corpus in (table, shards))
    assert len(list(tmp_path.glob("*.npy"))) == 3
    steps = (
        lambda analysis: analysis,
        lambda analysis: analysis.focus(["kettle", "xylophone"]),
        lambda analysis: analysis.place(TABLE[1500:1800], append=True),
        lambda analysis: analysis.place(TABLE[1500:1800], append=True).focus(["parcel"]),
    )
    for step in steps:
        first, second = step(whole), step(sharded)
        for name in ("documents", "topics", "aspects"):
            pd.testing.assert_frame_equal(getattr(first, name)(), getattr(second, name)(), atol=1e-5)
    pd.testing.assert_frame_equal(whole.search("garden"), sharded.search("garden"))


def test_rows_placed_singly_together_or_in_the_fit_get_the_same(large, saved):
    rows = np.r_[np.flatnonzero(PLANTED)[:10], 100:140]
    expected, analysis = large.analysis_.documents().iloc[rows], foto.load(saved)
    assert_same_answers(analysis.place(TABLE.iloc[rows]).documents(), expected, map_width(large))
    singly = pd.concat([analysis.place(TABLE.iloc[[row]]).documents() for row in rows[5:15]])
    assert_same_answers(singly, expected[5:15], map_width(large))
    assert_same_answers(analysis.place(TABLE).documents(), large.analysis_.documents(), map_width(large))


def test_an_aspects_scores_depend_on_no_other_and_not_on_when_it_is_asked(large, saved):
    asked = foto.load(saved).focus({"rare": ["volcano"], "other": ["xylophone", "parcel"]})
    np.testing.assert_allclose(
        asked.documents()["relevance_rare"], large.analysis_.documents()["relevance_rare"], atol=1e-4
    )


def test_examples_and_exclusions_count_in_rows_beyond_the_sample(large):
    like, unlike = TABLE["text"][2001], TABLE["text"][2000]
    aspect = foto.Aspect(["refund"], "money", exclude=["wallet"], like=[like.upper()], unlike=[unlike])
    documents = large.analysis_.focus([aspect]).documents()
    assert documents["match_money"][[2000, 2001]].tolist() == [False, True]
    assert documents["why_money"][2001] == "given as an example"
    assert not documents["match_money"][TABLE["text"].str.contains("wallet")].any()


def test_own_vectors_and_a_shard_of_blank_rows(sampled):
    table, rng = TABLE.assign(text=TABLE["text"].mask(TABLE.index // 500 == 2)), np.random.default_rng(0)
    vectors = np.eye(8)[table["theme"]] + rng.normal(0, 0.1, (len(table), 8))
    model = foto.FocusMap(["refund"], sample_size=200, n_components=3)
    documents = model.fit(table, vectors=vectors).analysis_.documents()
    assert documents["topic"].isna().sum() == 502
    assert (documents["match_refund"] == (table["theme"] == 0))[documents["topic"].notna()].mean() > 0.98
    assert sampled(fast=True).fit(table).analysis_.documents()["topic"].isna().sum() == 502
    vectors[2777, 1] = np.nan
    with pytest.raises(foto.InputError, match="row 2777"):
        model.fit(table, vectors=vectors)
    with pytest.raises(foto.InputError, match="No usable text"):
        sampled().fit([""] * 1000)


def test_it_is_saved_and_pickled_whole_and_old_shards_go(large, saved, tmp_path):
    for copy in (foto.load(saved), pickle.loads(pickle.dumps(large)).analysis_):
        for table in ("documents", "topics", "aspects"):
            pd.testing.assert_frame_equal(getattr(copy, table)(), getattr(large.analysis_, table)())
    foto.load(saved).save(tmp_path / "copy")
    opened = foto.load(tmp_path / "copy")
    opened.rename(0, "Mine").save(tmp_path / "copy")
    assert opened.search("volcano", 1)["match"].all()
    (vectors := next((tmp_path / "copy").rglob("*.npy"))).unlink()
    with pytest.raises(foto.InputError, match=vectors.name):
        foto.load(tmp_path / "copy")
    opened.place(["refund"]).save(tmp_path / "copy")
    assert not list((tmp_path / "copy").rglob("*.npy"))
    assert len(foto.load(saved).documents()) == len(TABLE)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl", "parquet"])
def test_an_export_in_blocks_is_one_table(large, saved, run, tmp_path, ending):
    path = tmp_path / f"all.{ending}"
    assert run("export", saved, "--out", path)[0] == 0
    table, documents = foto.read_table(path), large.analysis_.documents()
    assert list(table) == list(documents)
    assert table["id"].astype(int).tolist() == TABLE["id"].tolist()
    assert table["topic_name"].fillna("").tolist() == documents["topic_name"].fillna("").tolist()


def test_the_commands_that_read_an_analysis_count_all_rows(saved, run, tmp_path):
    shown = run("show", saved)[1]
    assert "3,000 texts" in shown
    assert "sample of 200" in shown
    found = foto.load(saved).search("xylophone", 20)
    assert PLANTED[found["row"]].all()
    assert found["text"].tolist() == TABLE["text"][found["row"]].tolist()
    answers = foto.load(saved).trends("day").table().query("aspect == 'money'")["texts"].sum()
    assert answers == TABLE["text"].fillna("").str.strip().ne("").sum()
    sheet = foto.load(saved).audit_sheet("rare", 100)
    checked = foto.load(saved).audit("rare", sheet.assign(relevant=PLANTED[sheet["row"]])).audits()["rare"]["count"]
    assert checked["low"] <= 40 <= checked["high"]
    assert run("report", saved, "--out", tmp_path / "report.xlsx", "--by", "theme")[0] == 0
    counts = pd.read_excel(tmp_path / "report.xlsx", "Counts").set_index("aspect")["model_count"]
    assert counts["money"] == pytest.approx((TABLE["theme"] == 0).sum(), abs=10)
    assert "The page holds 3,000 texts" in run("plot", saved, "--out", tmp_path / "map.html", "--columns", "theme")[1]
    assert any(f"{answers:,} " in text.get_text() for text in foto.load(saved).plot(color="day").findobj(Text))


def test_the_server_asks_edits_and_saves(saved, tmp_path):
    foto.load(saved).save(folder := tmp_path / "served")
    session = Session(folder)
    changes = [
        ("add", {"words": "kitchen=kettle"}),
        ("mark", {"aspect": "rare", "row": 2001, "relevant": True}),
        ("split", {"topic": 0, "parts": 2}),
    ]
    for action, fields in changes:
        fields = fields | ({"topic": session.result.topics[0].id} if "topic" in fields else {})
        session.handle(action, Request({**fields, "revision": session.revision}))
        if action == "add":
            session.fold()
    documents = foto.load(folder).documents()
    assert (documents["match_kitchen"] == (TABLE["theme"] == 3)).mean() > 0.99
    assert documents["match_rare"][2001]


def test_appended_rows_join_with_their_own_columns_and_later_questions(large):
    later = pd.DataFrame({"Message": themed_texts(30, seed=5)[0] + ["paypal order"] * 2, "id": "T-1", "shop": 7})
    joined = large.analysis_.place(later, text="Message", append=True)
    documents = joined.documents()
    assert_same_answers(documents[:3000], large.analysis_.documents(), map_width(large))
    assert documents["id"][[0, 3000]].tolist() == [str(10**17), "T-1"]
    assert (documents["shop"].isna().sum(), documents["day"].isna().sum(), documents.index[-1]) == (3000, 32, 3031)
    assert joined.focus(["paypal"]).documents()["match_paypal"][3030:].all()


@pytest.mark.parametrize("append", [False, True])
def test_a_large_batch_on_a_small_map_shows_its_new_theme_and_can_be_asked(sampled, append, tmp_path):
    first = sampled(["refund"], sample_size=400).fit(themed_texts(300, seed=9)[0]).analysis_
    batch = pd.concat([TABLE, large_table(200, seed=1), large_table(200, seed=2)], ignore_index=True)
    first.place(batch, append=append).save(tmp_path / "placed")
    placed, new = foto.load(tmp_path / "placed"), (batch["theme"] == -1).to_numpy()
    documents = placed.documents()[300 * append :]
    assert documents["new_theme"].notna()[new].mean() > 0.9
    assert documents["fits_nothing"][~new].mean() < 0.05
    assert (documents["match_refund"].to_numpy() == (batch["theme"] == 0)).mean() > 0.97
    assert placed.focus(["volcano"]).documents()["match_volcano"][300 * append :][new].mean() > 0.9


def test_a_killed_fit_resumes_from_its_finished_shards(large, encoder, run, tmp_path, monkeypatch):
    from foto.focusmap import shards

    TABLE.to_parquet(tmp_path / "all.parquet")
    aspects = ["--aspect", "money=refund,invoice", "--aspect", "rare=volcano"]
    arguments = ["fit", tmp_path / "all.parquet", *aspects, "--encoder", encoder, "--sample", "200"]
    arguments += ["--out", tmp_path / "fit"]
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_THE_THIRD_SHARD, *arguments], capture_output=True)
    assert killed.returncode == -signal.SIGKILL
    assert not (tmp_path / "fit").exists()

    encode, starts = shards._encode, []
    monkeypatch.setattr(shards, "_encode", lambda shard, own: (starts.append(shard.start), encode(shard, own)))
    status, _, progress = run(*arguments)
    assert (status, sorted(starts)) == (0, [1000, 1500, 2000, 2500])
    assert re.search(r"Encoding the texts: 50%, \d+ s left", progress)
    assert_same_answers(foto.load(tmp_path / "fit").documents(), large.analysis_.documents(), map_width(large))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["all.parquet", "fit"]


def test_the_index_finds_the_nearest_and_the_same_for_a_text_alone(monkeypatch):
    rng = np.random.default_rng(0)
    vectors = unit(rng.normal(size=(60, 32))[rng.integers(60, size=6300)] + rng.normal(size=(6300, 32)))
    lookup = Lookup(Features(vectors[:6000].astype(np.float32), None), "en")
    codes = lookup.coded(vectors[6000:].astype(np.float32))
    true = lookup.nearest(codes, 10)[0]
    monkeypatch.setattr(tuning, "EXACT_UP_TO", 1000)
    found = lookup.nearest(codes, 50)[0]
    assert np.mean([np.isin(wanted, got).mean() for wanted, got in zip(true, found, strict=True)]) > 0.95
    assert all((lookup.nearest(codes[[i]], 50)[0] == found[i]).all() for i in range(30))
