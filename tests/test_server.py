"""foto serve: its page in Chromium, and its guards."""

import re
import shutil
import signal
import subprocess
import sys
from threading import Thread

import httpx
import pytest
from browsing import (
    aspect,
    download,
    downloaded_rows,
    labels,
    lasso,
    open_filter,
    quotes,
    selected,
    topic,
    topic_counts,
)
from playwright.sync_api import expect

import foto
from foto.views.viewer.server import Server
from foto.views.viewer.session import Session


@pytest.fixture
def folder(example, tmp_path):
    return shutil.copytree(example / "analysis", tmp_path / "analysis")


@pytest.fixture
def server(folder):
    running = Server(Session(foto.load(folder)._result, folder), 0)
    (thread := Thread(target=running.run)).start()
    yield running
    running.stop()
    thread.join()


def client_of(address):
    base, token = address.split("/?token=")
    return httpx.Client(base_url=base, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=30)


def do(page, control, message):
    control.click()
    expect(page.locator(".notice")).to_contain_text(message)


def rename(page, old, new):
    topic(page, old).click()
    page.get_by_label("New name").fill(new)
    page.get_by_role("button", name="Rename").click()


def saved(page, folder):
    do(page, page.get_by_role("button", name="Save", exact=True), "Saved to")
    return foto.load(folder)


def test_a_new_aspect_refocuses_and_can_be_struck_cut_and_saved(visit, server, folder):
    page = visit(server.address)
    page.get_by_label("New aspect").fill("delivery=parcel, courier")
    do(page, page.get_by_role("button", name="Add", exact=True), "delivery:")
    expect(page.locator(".details h2")).to_have_text("delivery")
    assert re.search("parcel|courier", quotes(page)[0], re.IGNORECASE)
    assert any(text.startswith("delivery ·") for _, text, _ in labels(page))

    word = page.locator(".tag.added").first.inner_text()
    do(page, page.get_by_role("button", name=f"Strike {word}", exact=True), "before")
    assert word not in page.locator(".tag.added").all_inner_texts()
    page.get_by_role("slider").fill("0.7")
    expect(page.locator(".notice")).to_be_hidden()  # its count no longer holds
    count = selected(page)
    do(page, page.get_by_role("button", name="Keep this cut-off"), f"delivery: {count} texts")
    assert len(foto.load(folder).aspects()) == 2
    kept = saved(page, folder).aspects().iloc[2]
    assert (kept["keywords"], kept["matches"], word in kept["extension"]) == (["parcel", "courier"], count, False)

    do(page, page.get_by_role("button", name="Remove this aspect"), "Removed")
    page.get_by_label("New aspect").fill("refund")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("Two aspects are named 'refund'")
    assert {url.split("/")[2] for url in page.requested} == {server.address.split("/")[2]}


def test_it_is_the_pages_viewer_with_every_column(visit, server, analysis):
    page, documents = visit(server.address), analysis.documents()
    page.get_by_role("searchbox").fill("ORDER")
    open_filter(page, "channel")
    page.get_by_role("checkbox", name="chat").check()
    lasso(page, [(0.005, 0.005), (0.9, 0.005), (0.995, 0.3), (0.995, 0.995), (0.005, 0.995)])
    wanted = documents["text"].str.contains(r"\border\b", case=False) & (documents["channel"] == "chat")
    assert [row["id"] for row in downloaded_rows(page)] == documents["id"][wanted].tolist()
    assert download(page, "as PNG").startswith(b"\x89PNG")


def test_marks_improve_the_ranking(visit, server, folder, analysis):
    page = visit(server.address)
    aspect(page, "refund").click()
    page.get_by_role("searchbox").fill("store credit")
    marked = []
    for _ in range(2):
        marked.append(quotes(page)[0])
        do(page, page.get_by_role("button", name="Not relevant").first, "before")
        assert marked[-1] not in quotes(page)
    before, after = analysis.documents(), saved(page, folder).documents()
    alike = before["text"].str.contains("store credit") & ~before["text"].isin(marked)
    assert after["relevance_refund"][alike].mean() < before["relevance_refund"][alike].mean() - 0.1
    assert after["match_refund"][before["text"].str.contains("Where is my refund")].all()

    do(page, page.get_by_role("button", name="Undo"), "Undone")
    assert marked[-1] in quotes(page)


def test_topics_are_renamed_merged_split_and_undone(visit, server, folder, analysis):
    page, topics = visit(server.address), analysis.topics()
    rename(page, topics["name"][0], "<b>Mine</b>")
    expect(page.locator(".details h2")).to_have_text("<b>Mine</b>")
    page.get_by_label("Merge with").select_option(label=topics["name"][1])
    do(page, page.get_by_role("button", name="Merge", exact=True), "Merged")
    assert selected(page) == topics["size"][:2].sum()
    do(page, page.get_by_role("button", name="Split", exact=True), "Split topic")
    assert len(topic_counts(page)) == len(topics)
    do(page, page.get_by_role("button", name="Undo"), "Undone")
    assert saved(page, folder).topics()["name"].tolist() == ["<b>Mine</b>", *topics["name"][2:]]


def test_a_count_is_checked_by_keyboard(visit, server, folder, analysis):
    page, truth = visit(server.address), analysis.documents().drop_duplicates("text").set_index("text")["match_refund"]
    aspect(page, "refund").click()
    page.get_by_role("button", name="Check it on a sample").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("0 of 150")
    page.keyboard.press("y")
    page.keyboard.press("Backspace")
    for number in range(30):
        page.keyboard.press("y" if truth[dialog.locator("blockquote").text_content()] else "n")
        if number == 14:
            dialog.get_by_role("button", name="Pause").click()
            assert len(saved(page, folder)._result.aspects[0].judgements) == 15
            page.reload()
            page.get_by_role("button", name="Check it on a sample").click()
            expect(dialog).to_contain_text("15 of 150")
    dialog.get_by_role("button", name="Estimate the count").click()
    expect(dialog).to_contain_text("Checked on 30 judged texts")
    dialog.get_by_role("button", name="Improve the aspect").click()
    expect(dialog).to_have_count(0)
    audit = saved(page, folder).audits()["refund"]
    assert audit["count"]["low"] <= analysis.aspects()["matches"][0] <= audit["count"]["high"]
    assert "precision" not in audit


def test_two_tabs_cannot_overwrite_each_other(visit, server, folder, analysis):
    first, second, name = visit(server.address), visit(server.address), analysis.topics()["name"][0]
    rename(first, name, "From the first")
    expect(first.locator(".details h2")).to_have_text("From the first")
    rename(second, name, "From the second")
    expect(second.get_by_role("alert")).to_contain_text("Another tab")
    expect(second.locator(".details h2")).to_have_text("From the first")

    foto.load(folder).rename(1, "From a command").save(folder)
    do(second, second.get_by_role("button", name="Save", exact=True), "Another command has changed")
    assert foto.load(folder).topics()["name"][1] == "From a command"


def test_only_its_own_page_with_the_token_is_answered(server):
    with client_of(server.address) as client:
        assert client.get(server.address).status_code == client.get("/api/corpus").status_code == 200
        for path in ("/", "/?token=wrong", "/?token=é", "/api/corpus", "/api/answer"):
            assert client.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert client.post("/api/save", json={"revision": 0}, headers={"Authorization": ""}).status_code == 401
        for header in ({"Host": "example.org"}, {"Origin": "http://example.org"}, {"Origin": "null"}):
            assert client.get("/api/corpus", headers=header).status_code == 403
        for path in ("/analysis.json", "/api/..%2Fanalysis.json", "/%2e%2e/support.csv"):
            assert client.get(path).status_code == 404
        assert client.post("/api/rename", content=iter([b" " * 100_000] * 3)).status_code == 413
        bodies = [b"[1]", b"{", b'{"revision":0}', b'{"revision":0,"topic":true,"name":"a"}']
        for body in (*bodies, b'{"revision":0,"topic":0,"name":"\\ud83d"}'):
            assert client.post("/api/rename", content=body).status_code == 400
    assert server.address.startswith("http://127.0.0.1:")


def test_the_command_serves_and_keeps_unsaved_changes_when_it_is_stopped(folder):
    command = [sys.executable, "-m", "foto", "serve", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            with client_of(process.stdout.readline().split()[1]) as client:
                assert client.post("/api/rename", json={"revision": 0, "topic": 0, "name": "Mine"}).status_code == 200
        finally:
            process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (0, "")
    assert "analysis-unsaved" in out
    assert foto.load(folder.with_name("analysis-unsaved")).topics()["name"][0] == "Mine"
    assert foto.load(folder).topics()["name"][0] != "Mine"
