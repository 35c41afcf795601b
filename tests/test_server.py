"""foto serve: its page in Chromium, and its guards."""

import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from threading import Thread

import httpx
import pandas as pd
import pytest
from browsing import (
    AXE,
    aspect,
    axe_faults,
    chips,
    downloaded_rows,
    labels,
    open_filter,
    quotes,
    selected,
    topic,
    topic_counts,
)
from playwright.sync_api import expect

import foto
from foto.server import intake
from foto.server.intake import Intake
from foto.server.session import Session
from foto.server.web import Server
from foto.storage.store import open_result

SCRIPT = AXE.read_text("utf-8") if AXE.exists() else "window.axe = { run: async () => ({ violations: [] }) }"
"""axe-core comes with npm ci in viewer/. Without it, test_overview.py reports a skip."""
DROP = """([name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture
def folder(small, tmp_path):
    return shutil.copytree(small, tmp_path / "analysis")


@contextmanager
def serving(first, port=0):
    running = Server(first, port)
    (thread := Thread(target=running.run)).start()
    try:
        yield running
    finally:
        running.stop()
        thread.join()


@pytest.fixture
def server(folder):
    with serving(Session(folder)) as running:
        yield running


def client_of(address):
    base, token = address.split("/?token=")
    return httpx.Client(base_url=base, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=30)


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def do(page, control, message):
    control.click()
    expect(page.locator(".notice")).to_contain_text(message)


def book(folder):
    return {aspect.name: aspect for aspect in open_result(folder)[0].book}


def test_the_count_comes_first_and_the_map_follows_without_losing_the_place(visit, server, folder):
    page = visit(server.address)
    page.get_by_label("New aspect").fill("kitchen: kettle, oven")
    do(page, button(page, "Add"), "kitchen:")
    expect(page.locator(".details h2")).to_have_text("kitchen")
    assert book(folder)["kitchen"].keywords == ("kettle", "oven")
    page.locator(".quote").nth(5).click()
    text = page.locator("blockquote").text_content()
    expect(page.locator(".saved")).to_have_text("Saved")
    assert page.locator("blockquote").text_content() == text
    assert any(text.startswith("kitchen ·") for _, text, _ in labels(page))
    page.keyboard.press("Backspace")
    expect(page.locator(".quote").first).to_be_in_viewport()
    button(page, "Topics and chart").click()
    largest = page.get_by_role("region", name="Where its texts lie").locator(".name span").first.text_content()
    expect(page.locator(".keys > span").first).to_have_text(largest)
    button(page, "Keywords and cut-off").click()
    page.get_by_role("slider").fill("0.7")
    expect(page.locator(".notice")).to_be_hidden()  # its count no longer holds
    do(page, button(page, "Keep this cut-off"), f"kitchen: {selected(page)} texts")

    # Ten marks, all made before the first is answered.
    held, marked = [], quotes(page)[:10]
    page.route("**/api/mark", lambda route: route.continue_() if held else held.append(route))
    for place in range(10):
        button(page.get_by_role("list", name="Texts", exact=True), "Not relevant").nth(place).click()
    expect(page.locator(".saved")).to_have_text("Saving…")
    held[0].continue_()
    expect(page.locator(".saved")).to_contain_text("Saved")
    assert set(book(folder)["kitchen"].unlike) == set(marked)
    assert not set(marked) & set(quotes(page))
    do(page, button(page, "Undo"), "Undone")
    assert len(book(folder)["kitchen"].unlike) == 9

    open_filter(page, "channel")
    page.get_by_role("checkbox", name="channel 1").check()
    assert {row["channel"] for row in downloaded_rows(page)} == {"channel 1"}
    page.get_by_label("New aspect").fill("Money")
    button(page, "Add").click()
    expect(page.get_by_role("alert")).to_contain_text("already an aspect 'money'")
    assert {url.split("/")[2] for url in page.requested} == {server.address.split("/")[2]}


def test_topics_are_edited_once_for_a_double_click_and_a_commands_change_comes_in(visit, server, folder, run):
    page, topics = visit(server.address), foto.load(folder).topics()
    topic(page, topics["name"][0]).click()
    button(page, "Rename, merge or split").click()
    page.get_by_label("New name").fill("<b>Mine</b>")
    page.keyboard.press("Enter")
    expect(page.locator(".details h2")).to_have_text("<b>Mine</b>")
    page.get_by_label("Merge with").select_option(label=topics["name"][1])
    button(page, "Merge").dblclick(delay=100)
    expect(page.locator(".notice")).to_contain_text("Merged")
    assert selected(page) == topics["size"][:2].sum()
    do(page, button(page, "Split"), "Split topic")
    assert len(topic_counts(page)) == len(topics)
    do(page, button(page, "Undo"), "Undone")
    assert foto.load(folder).topics()["name"].tolist() == ["<b>Mine</b>", *topics["name"][2:]]
    assert run("rename", folder, topics["topic"][2], "From a command")[0] == 0
    expect(page.get_by_role("region", name="Topics", exact=True)).to_contain_text("From a command")

    topic(page, topics["name"].iloc[-1]).click()
    before = set(quotes(page))
    with client_of(server.address) as other_tab:
        other_tab.post("/api/remove", json={"aspect": "shipping", "revision": 5}).raise_for_status()
    expect(page.locator(".notice")).to_contain_text("The topics were brought up to date")
    assert chips(page)[0].startswith("Topic: ")
    assert before & set(quotes(page))


def test_a_review_loses_no_tick_and_is_undone_text_by_text(visit, server, folder):
    page, held = visit(server.address), []
    dialog, press = page.get_by_role("dialog"), page.keyboard.press
    text, shown = dialog.locator("blockquote"), []
    button(page, "Review").click()
    page.route("**/api/review", lambda route: route.continue_() if held else held.append(route))
    for _ in range(3):
        shown.append(text.text_content())
        press("Enter")
    shown.append(text.text_content())
    dialog.get_by_role("button", name="Confirm").dblclick(delay=50)
    held[0].continue_()
    expect(dialog).to_contain_text("on 4 reviewed texts")
    button(dialog, "Undo").click()
    expect(text).to_have_text(shown[3])
    assert set(book(folder)["money"].examples) == set(shown[:3])

    for key in ("/", *"invo", "Enter", "m", "Escape"):
        press(key)
    button(page, "Code book").click()
    button(dialog, "Review").click()
    expect(text).to_have_text(shown[3])
    with client_of(server.address) as other_tab:
        page.route("**/api/status", lambda route: None)
        other_tab.post("/api/edit", json={"aspect": "money", "name": "cash", "revision": 3}).raise_for_status()
    press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("'money', so this was not saved")
    expect(dialog).to_contain_text("“money” is now “cash”")
    expect(text).to_have_text(shown[3])
    press("Enter")
    expect(dialog).to_contain_text("on 4 reviewed texts")
    assert (shown[3], "mixed") in book(folder)["cash"].sentiments


def test_texts_are_reviewed_by_keys_and_marks_are_taken_back(visit, server, folder):
    page, result = visit(server.address, SCRIPT), foto.load(folder)._result
    dialog, press = page.get_by_role("dialog"), page.keyboard.press
    button(page, "Review").click()
    first, doubt = dialog.locator("blockquote").text_content(), (0.5 - abs(result.relevance - 0.5)).sum(axis=1)
    assert doubt[list(result.corpus.texts).index(first)] == pytest.approx(doubt.max())
    names, ticked = dialog.locator(".judged .name").all_inner_texts(), dialog.locator(".ticked").count()
    assert ticked < 2
    for key in ("ArrowDown", "p", "Enter", "Enter", "s"):
        press(key)
    agreement = dialog.get_by_role("region", name="Agreement")
    expect(agreement).to_contain_text("whole texts right: 1 of 2")
    expect(agreement).to_contain_text("hardest texts")
    assert (first, "positive") in book(folder)[names[1]].sentiments
    assert not axe_faults(page)
    for key in ("Backspace", "Backspace", "Backspace"):
        press(key)
    expect(dialog.locator("blockquote")).to_have_text(first)
    press("2")
    press("Enter")
    expect(agreement).to_contain_text("whole texts right: 2 of 2")

    button(dialog, "Marks").click()
    items = dialog.get_by_role("listitem")
    expect(items).to_have_count(2)
    assert not axe_faults(page)
    items.filter(has_text=first).get_by_role("button", name=f"Take back {names[1]}").click()
    expect(dialog).to_contain_text("Took back a mark")
    assert first not in book(folder)[names[1]].examples
    assert first in book(folder)[names[0]].examples
    button(dialog, "Take all back").dblclick()
    expect(items).to_have_count(1)
    press("Escape")
    expect(button(page, "Review")).to_be_focused()


def test_the_code_book_is_edited_on_a_phone_in_the_dark(visit, server, folder):
    page = visit(server.address, SCRIPT, viewport={"width": 390, "height": 800}, color_scheme="dark")
    aspect(page, "money").click()
    button(page, "Code book").click()
    dialog = page.get_by_role("dialog")

    def edit(label, value, message):
        dialog.get_by_label(label, exact=True).fill(value)
        page.keyboard.press("Enter")
        expect(dialog.locator(".news")).to_contain_text(message)

    button(dialog, "Propose more").click()
    proposals = dialog.locator(".proposal")
    proposals.first.wait_for()
    declined, *accepted = proposals.locator("b").all_inner_texts()
    proposals.first.click()
    dialog.get_by_role("button", name=re.compile("^money")).click()
    assert not axe_faults(page)
    assert dialog.evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")
    button(dialog, f"Accept {len(accepted)}").click()
    expect(proposals).to_have_count(1)
    assert set(accepted) <= set(book(folder))
    assert declined not in book(folder)

    dialog.get_by_label("Keywords").fill("refund, invoice, bill")
    edit("Name", "<i>cash</i>", "Renamed")
    expect(page.locator(".details h2")).to_have_text("<i>cash</i>")
    edit("Parent", "Sales", "Moved")
    assert book(folder)["<i>cash</i>"].parent == "Sales"
    dialog.get_by_label("Merge into").select_option("shipping")
    button(dialog, "Merge").dblclick()
    expect(dialog.locator(".news")).to_contain_text("Merged")
    assert book(folder)["shipping"].keywords == ("parcel", "refund", "invoice", "bill")
    button(dialog, "Remove it").click()
    expect(dialog.locator(".news")).to_contain_text("Removed shipping")
    assert {name for name, own in book(folder).items() if own.keywords} == set(accepted)


def test_a_check_survives_marks_another_tab_and_a_server_that_is_down(visit, server, folder):
    page, documents = visit(server.address, SCRIPT), foto.load(folder).documents()
    truth, dialog = documents.drop_duplicates("text").set_index("text")["match_money"], page.get_by_role("dialog")
    text = dialog.locator("blockquote")

    def judge(count):
        for _ in range(count):
            page.keyboard.press("y" if truth[text.text_content()] else "n")

    aspect(page, "money").click()
    button(page, "Check it on a sample").click()
    expect(dialog).to_contain_text("0 of 150")
    first = text.text_content()
    page.keyboard.press("s")
    dialog.get_by_role("button", name="Back").click()
    expect(text).to_have_text(first)
    judge(15)
    expect(dialog).to_contain_text("15 of 150")
    assert not axe_faults(page)

    waiting = text.text_content()
    page.route("**/api/*", lambda route: route.abort())
    judge(3)
    expect(dialog.get_by_role("alert")).to_contain_text("not saved")
    expect(dialog.get_by_role("button", name="Yes")).to_be_disabled()
    expect(text).to_have_text(waiting)
    expect(dialog).to_contain_text("15 of 150")
    page.unroute("**/api/*")
    with client_of(server.address) as other_tab:
        assert other_tab.post("/api/mark", json={"aspect": "money", "row": 1, "relevant": True}).status_code == 200
        assert other_tab.post("/api/remove", json={"aspect": "money", "revision": 0}).status_code == 409
    expect(dialog.get_by_role("button", name="Yes")).to_be_enabled()
    button(dialog, "Pause").click()
    do(page, button(page, "Not relevant").first, "before")
    button(page, "Go on with the check (15 of 150)").click()
    expect(dialog).to_contain_text("15 of 150")
    expect(text).to_have_text(waiting)

    dialog.get_by_role("button", name="Yes" if truth[waiting] else "No").dblclick(delay=50)
    judge(4)
    button(dialog, "Estimate the count").click()
    expect(dialog).to_contain_text("20 judged texts")
    dialog.get_by_role("button", name="Improve the aspect").click()
    expect(dialog).to_have_count(0)
    assert len(book(folder)["money"].examples) >= 20


def test_a_dropped_file_becomes_an_analysis(visit, encoder, texts, tmp_path):
    with pd.ExcelWriter(file := tmp_path / "answers 1.xlsx") as workbook:
        for sheet in ("2024", "2025"):
            pd.DataFrame({"id": range(300), "Why?": texts, "stars": [1, 3, 5] * 100}).to_excel(
                workbook, sheet_name=sheet, index=False
            )
    with serving(Intake(tmp_path, lambda path, said: Session(path, greeting=said), str(encoder))) as server:
        page = visit(server.address, SCRIPT, ready=".drop")
        page.evaluate(DROP, ["few.csv", "id,text\n1,a parcel\n2,a refund\n"])
        button(page, "Analyse").click()
        expect(page.get_by_role("alert")).to_contain_text("minimum")
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_role("radio", name="2025").check()
        page.get_by_label("Is there a score").select_option("stars")
        expect(page.get_by_role("checkbox", name="Why?")).to_be_checked()
        expect(page.locator(".start")).to_contain_text(str(saved := tmp_path / "answers 1-analysis"))
        assert not axe_faults(page)
        button(page, "Analyse").click()
        expect(page.locator(".notice")).to_contain_text(f"saved in {saved}")
        name = next(name for name, own in book(saved).items() if own.keywords)
        expect(page.get_by_role("region", name="Aspects")).to_contain_text(name)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["answers 1-analysis", "answers 1.xlsx"]

    with serving(Intake(tmp_path, lambda path, _: Session(path)), httpx.URL(server.address).port) as again:
        expect(page.get_by_role("alert")).to_contain_text("started again")
        page.goto(again.address)
        page.get_by_role("button", name="answers 1-analysis").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("answers 1-analysis")
        expect(aspect(page, name).first.locator(".impact")).to_contain_text("0.")
        page.get_by_label("Score", exact=True).select_option("")
        expect(page.locator(".impact")).to_have_count(0)


def test_an_upload_is_guarded_and_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "LARGEST_FILE", 1000)
    with serving(Intake(tmp_path, Session)) as server, client_of(server.address) as client:
        for header, status in (({"Authorization": ""}, 401), ({"Origin": "null"}, 403), ({"Host": "example.org"}, 403)):
            assert client.post("/api/upload", content=b"a", headers=header).status_code == status
        assert "up to 500 MB" in client.post("/api/upload", content=iter([b"a" * 600] * 2)).text
        file = client.post("/api/upload", params={"name": "../../a.csv"}, content=b"text\ncaf\xc3\xa9 \xff\n").json()
        preview = client.post("/api/read", json=file).json()
        assert preview["folder"] == str(tmp_path / "a-analysis")
        assert "utf-8:replace under “Encoding”" in preview["problem"]
        assert client.post("/api/read", json={**file, "encoding": "utf-8:replace"}).json()["rows"] == 1
        assert client.post("/api/read", json={"file": "another"}).status_code == 400
        assert "no analysis" in client.post("/api/open", json={"name": ".."}).text


def test_only_its_own_page_with_the_token_is_answered(server):
    with client_of(server.address) as client:
        assert client.get(server.address).status_code == client.get("/api/corpus").status_code == 200
        for path in ("/", "/?token=wrong", "/?token=é", "/api/corpus", "/api/status"):
            assert client.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert client.post("/api/undo", json={"revision": 0}, headers={"Authorization": ""}).status_code == 401
        for header in ({"Host": "example.org"}, {"Origin": "http://example.org"}, {"Origin": "null"}):
            assert client.get("/api/corpus", headers=header).status_code == 403
        for path in ("/analysis.json", "/api/..%2Fanalysis.json", "/%2e%2e/support.csv"):
            assert client.get(path).status_code == 404
        assert client.post("/api/upload", content=b"text").status_code == 404
        assert client.post("/api/rename", content=iter([b" " * 100_000] * 3)).status_code == 413
        bodies = [b"[1]", b"{", b'{"revision":0}', b'{"revision":0,"topic":true,"name":"a"}']
        for body in (*bodies, b'{"revision":0,"topic":0,"name":"\\ud83d"}'):
            assert client.post("/api/rename", content=body).status_code == 400
        for text in (1, {"row": 0, "verdicts": {"money": [1]}, "shown": {}}, {"row": 400}):
            assert client.post("/api/review", json={"reviewed": [text]}).status_code == 400
    assert server.address.startswith("http://127.0.0.1:")


def test_the_command_names_an_old_rescue_and_finishes_the_map_when_it_is_stopped(folder):
    folder.with_name("analysis-unsaved").mkdir()
    command = [sys.executable, "-m", "foto", "serve", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            with client_of(process.stdout.readline().split()[1]) as client:
                assert client.post("/api/mark", json={"aspect": "money", "row": 1, "relevant": True}).status_code == 200
        finally:
            process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=60)
    assert (process.returncode, err.count("analysis-unsaved"), "Traceback" in err) == (0, 1, False)
    saved = open_result(folder)[2]
    assert (len(saved.book[0].like), saved.fitted.is_mapped) == (1, True)
