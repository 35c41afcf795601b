"""The server's changes without a browser: on disk at once, whole after a kill, and never over a command's."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from corpora import assert_same_answers

import foto
from foto import operations
from foto.errors import InputError
from foto.server.request import Request
from foto.server.session import OvertakenError, Session, StaleError
from foto.storage.store import open_result, save_result
from foto.text import percent

KILLED = """
import json, os, signal, sys
from pathlib import Path
import scipy.linalg, foto.focusmap.pipeline, foto.proposals.pipeline, onnxruntime, filelock
from foto.server.request import Request
from foto.server.session import Session

for line in sys.stdin:
    action, fields, writes = json.loads(line)
    if not (child := os.fork()):
        def replace(*paths, replace=os.replace):
            global writes
            if (writes := writes - 1) == 0:
                os.kill(os.getpid(), signal.SIGKILL)
            replace(*paths)
        session = Session(Path(sys.argv[1]))
        if action == "accept":
            fields = {"names": [session.handle("propose", Request({}))["aspects"][0]["name"]]}
        os.replace = replace
        session.fold() if action == "fold" else session.handle(action, Request({"revision": 0, **fields}))
        print("done", end=" ", flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    print(os.waitpid(child, 0)[1], flush=True)
"""


@pytest.fixture
def folder(small, tmp_path):
    return shutil.copytree(small, tmp_path / "analysis")


def do(session, action, **fields):
    content = gzip.decompress(session.handle(action, Request({"revision": session.revision, **fields})))
    return json.loads(content[4 : 4 + int.from_bytes(content[:4], "little")])


def judge(session, aspect, count):
    result, rows = session.result, do(session, "draw", aspect=aspect)["session"]["check"]["rows"]
    for row in rows[:count]:
        do(session, "note", aspect=aspect, row=row, relevant=bool(result.matches[row, result.aspect_named(aspect)]))
    return rows


def shown(result):
    """All that a user can see of it, but for the judgements of a check."""
    arrays = [array.tobytes() for array in (*result.row_arrays.values(), result.topic_index)]
    found = [(own.definition, own.audit, list(map(tuple, own.reviews))) for own in result.aspects]
    return found, [(topic.id, topic.name, topic.aspect) for topic in result.topics], arrays


def on_disk(folder):
    return shown(open_result(folder)[0])


@pytest.mark.skipif(sys.platform == "win32", reason="It forks.")
def test_a_kill_during_each_change_leaves_it_undone_or_whole_and_all_can_be_undone(folder):
    judge(Session(folder), "money", 12)
    review = {"row": 7, "verdicts": {"money": "positive", "shipping": False}, "shown": {"money": False}}
    steps = [
        ("estimate", {"aspect": "money"}),
        ("merge", {"topic": 0, "other": 1}),
        ("split", {"topic": 2, "parts": 2}),
        ("rename", {"topic": 0, "name": "Mine"}),
        ("add", {"words": "kitchen=kettle"}),
        ("fold", {}),
        ("learn", {"aspect": "money"}),
        ("mark", {"aspect": "kitchen", "row": 3, "relevant": False}),
        ("review", {"reviewed": [review]}),
        ("unmark", {"aspect": "kitchen"}),
        ("cutoff", {"aspect": "kitchen", "cutoff": 0.7}),
        ("strike", {"aspect": "kitchen", "word": "oven"}),
        ("keywords", {"aspect": "kitchen", "words": "kettle,teapot"}),
        ("rename-aspect", {"aspect": "money", "name": "cash"}),
        ("move", {"aspect": "cash", "parent": "Orders"}),
        ("accept", {}),
        ("merge-aspects", {"aspect": "shipping", "into": "cash"}),
        ("fold", {}),
        ("remove", {"aspect": "kitchen"}),
    ]
    command = [sys.executable, "-W", "ignore", "-c", KILLED, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as killer:

        def killed(action, fields, at):
            """Whether the kill came before the end; `at` counts the files that take their place."""
            killer.stdin.write(json.dumps([action, fields, at]) + "\n")
            *done, status = killer.stdout.readline().split()
            assert status == "9"
            return not done

        earlier = []
        for action, fields in steps:
            if action == "unmark":
                texts = Session(folder).handle("marks", Request({}))["texts"]
                fields |= {"key": next(own["key"] for own in texts if own["marks"][-1]["aspect"] == "kitchen")}
            before, at = on_disk(folder), 1 if action == "fold" else 2
            while killed(action, fields, at):
                assert on_disk(folder) == before, action
                at += 2 if action == "fold" else 1
            assert at > 2
            assert on_disk(folder) != before, action
            earlier += [before] * (action != "fold")

        assert killed("note", {"aspect": "cash", "row": 5, "relevant": True}, 2)
        before = on_disk(folder)
        assert killed("undo", {}, 2)
        assert on_disk(folder) == before
        assert not killed("undo", {}, 9)
        killer.stdin.close()
    assert on_disk(folder) == earlier.pop()
    session = Session(folder)
    while earlier:
        do(session, "undo")
        assert shown(session.result) == earlier.pop()
    assert on_disk(folder) == shown(session.result)
    assert len(session.result.aspects[0].judgements) == 12
    session.fold()
    assert [len(list(own.iterdir())) for own in folder.glob("data-*")] == [6]


def test_readers_see_the_same_end_state_before_and_after_the_map_is_saved(folder, small, run):
    session = Session(folder)
    held = do(session, "answer")["parts"]
    answer = do(session, "add", words="kitchen=kettle", held=list(held))
    assert (list(answer["parts"]), answer["session"]["mapped"]) == (answer["aspects"][2]["uses"], False)
    assert {file.name: file.read_bytes() for file in small.glob("data-*/*")}.items() < {
        file.name: file.read_bytes() for file in folder.glob("data-*/*")
    }.items()

    wanted = foto.load(small).focus(session.result.book).documents()
    assert "kitchen" in run("show", folder)[1]
    assert_same_answers((early := foto.load(folder)).documents(), wanted, 1)
    session.fold()
    assert_same_answers(foto.load(folder).documents(), wanted, 1)
    # The map alone is no change, so a command that began before it may still save.
    save_result(early.rename(0, "Mine")._result, folder, early._result.stamp)


def test_a_map_never_overwrites_a_newer_change(folder):
    session = Session(folder)
    do(session, "add", words="kitchen=kettle")

    def meanwhile(*_):
        if len(session.result.aspects) == 3:
            do(session, "add", words="garden")

    with pytest.raises(OvertakenError):
        session.fold(meanwhile)
    assert foto.load(folder).aspects()["aspect"].tolist()[2:] == ["kitchen", "garden"]


def test_the_server_and_a_command_keep_each_others_changes(folder, run, encoder):
    session, opened = Session(folder), foto.load(folder)
    do(session, "mark", aspect="money", row=1, relevant=True)
    with pytest.raises(InputError, match="Another command has changed"):
        save_result(opened._result, folder, opened._result.stamp)
    with pytest.raises(InputError, match="1 text that 'money' was taught with"):
        opened.save(folder)

    topic = foto.load(folder).topics()["topic"][0]
    assert run("rename", folder, topic, "From a command")[0] == 0
    assert not (folder / "data-history").exists()
    with pytest.raises(StaleError):
        do(session, "remove", aspect="money")
    do(session, "mark", aspect="money", row=2, relevant=True)
    saved = foto.load(folder)
    assert (len(saved._result.book[0].like), "From a command" in set(saved.topics()["name"])) == (2, True)


def test_two_servers_on_one_folder_take_turns(folder):
    first, second = Session(folder), Session(folder)
    do(first, "add", words="kitchen=kettle")
    do(second, "answer")
    first.fold()
    with pytest.raises((InputError, OSError)):
        second.fold()
    do(second, "mark", aspect="kitchen", row=1, relevant=True)
    assert on_disk(folder) == shown(second.result)
    assert second.result.topics_of(2) == first.result.topics_of(2) != []


def test_a_renamed_or_moved_aspect_keeps_its_marks_audit_and_topics_and_a_merge_its_texts(folder):
    session = Session(folder)
    do(session, "mark", aspect="money", row=1, relevant=False)  # about a parcel
    do(session, "mark", aspect="money", row=3, relevant=False)
    session.fold()
    judge(session, "money", 12)
    do(session, "estimate", aspect="money")
    before = session.result
    do(session, "rename-aspect", aspect="money", name="cash")
    do(session, "move", aspect="cash", parent="Orders")
    after = foto.load(folder)._result
    old, new = before.aspects[0], after.aspects[s := after.aspect_named("cash")]
    assert (new.definition.unlike, new.audit, new.check) == (old.definition.unlike, old.audit, old.check)
    assert after.topics_of(s) == after.topics_of(after.aspect_named("Orders")) == before.topics_of(0) != []
    np.testing.assert_array_equal(after.positions, before.positions)
    for action, fields in {"move": {"parent": "cash"}, "rename-aspect": {"name": "Shipping"}}.items():
        with pytest.raises(InputError, match=r"under itself|already an aspect"):
            do(session, action, aspect="Orders", **fields)

    do(session, "edit", aspect="shipping", parent="orders")
    assert {aspect.parent for aspect in session.result.book} == {"", "Orders"}
    do(session, "undo")
    do(session, "merge-aspects", aspect="cash", into="shipping")
    assert [aspect.name for aspect in session.result.book] == ["shipping"]
    assert session.result.matches[[0, 1, 3], 0].tolist() == [True, True, False]


def test_a_check_outlasts_marks_and_then_gives_only_the_count(folder):
    rows = judge(session := Session(folder), "money", 20)
    do(session, "mark", aspect="money", row=rows[100], relevant=True)
    session = Session(folder)
    assert judge(session, "money", 0) == rows
    do(session, "estimate", aspect="money")
    audit = foto.load(folder).audits()["money"]
    assert (audit["judged"], "precision" in audit) == (20, False)
    assert audit["count"]["low"] <= 80 <= audit["count"]["high"]


@pytest.mark.parametrize("case", ["placed", "paper"])
def test_changes_that_need_a_new_fit_are_saved_and_undone_across_a_restart(folder, texts, case):
    if case == "placed":
        foto.load(folder).place(texts[:40], append=True).save(folder)
    else:
        shutil.copytree(Path(__file__).parent / "saved/wtm", folder := folder.with_name("wtm"))
    first = foto.load(folder)._result
    do(Session(folder), "rename-aspect", aspect=first.book[0].name, name="mine")
    assert foto.load(folder)._result.book[0].name == "mine"
    do(Session(folder), "move", aspect="mine", parent="All")
    assert "All" in foto.load(folder).aspects()["aspect"].tolist()
    for _ in range(2 if case == "paper" else 1):
        do(Session(folder), "undo")
    last = foto.load(folder)._result
    assert [own.keywords for own in last.book] == [own.keywords for own in first.book]
    assert case == "placed" or shown(last) == shown(first)


def test_an_unmapped_save_is_mapped_by_the_server(folder):
    result = foto.load(folder)._result
    save_result(operations.recount(result, result.book[:1]), folder)
    (session := Session(folder)).stop()
    session.work()
    assert open_result(folder)[2].fitted.is_mapped


def test_a_half_is_rounded_up():
    assert [percent(359 / 2000), percent(1 / 8), percent(0.17949), percent(1)] == ["18.0%", "12.5%", "17.9%", "100.0%"]
