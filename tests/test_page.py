"""The offline page, in Chromium."""

import base64
import gzip
import io
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from browsing import (
    aspect,
    download,
    downloaded_rows,
    ink,
    labels,
    lasso,
    move_cutoff,
    open_filter,
    quotes,
    selected,
    settle,
    topic,
    topic_counts,
)
from corpora import QUICK, themed_texts
from matplotlib.image import imread
from playwright.sync_api import expect

import foto

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def file(analysis, tmp_path_factory):
    analysis.plot(path := tmp_path_factory.mktemp("page") / "map.html", columns=["date", "channel"])
    return path


@pytest.fixture(scope="module")
def documents(analysis):
    return analysis.documents()


@pytest.fixture
def page(visit, file):
    return visit(file)


def test_it_opens_from_disk_on_the_answer_and_makes_no_request(page, file, analysis):
    for name, matches in analysis.aspects()[["aspect", "matches"]].to_numpy():
        expect(aspect(page, name).locator(".count")).to_have_text(str(matches))
        assert f"{name} · {matches}" in [text for _, text, _ in labels(page)]
    assert selected(page) == 1039
    assert (ink(page) < 0.9).any(axis=2).mean() > 0.01
    expect(page.get_by_role("group", name="Legend")).to_contain_text("no aspect")
    expect(page.get_by_text("Near means alike")).to_be_visible()
    assert page.requested == [file.as_uri()]


def test_pan_and_zoom_take_labels_from_parents_to_topics_without_overlap(visit, analysis, tmp_path):
    many = analysis
    for number in range(6):
        many = many.split(many.topics().sort_values("size")["topic"].iloc[-1], 2 + number % 2)
    many.plot(tmp_path / "map.html")
    page = visit(tmp_path / "map.html")
    seen = [labels(page)]
    page.mouse.move(700, 400)
    for _ in range(3):
        page.mouse.wheel(0, -220)
        page.wait_for_timeout(50)
        seen.append(labels(page))
    kinds = [{kind for kind, _, _ in shown} for shown in seen]
    assert ("parent" in kinds[0], "topic" in kinds[0], "parent" in kinds[-1], "topic" in kinds[-1]) == (
        True,
        False,
        False,
        True,
    )
    for (_, _, a), (_, _, b) in (pair for shown in seen for pair in combinations(shown, 2)):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]

    before = ink(page)
    page.mouse.down()
    page.mouse.move(760, 400, steps=2)
    page.mouse.up()
    np.testing.assert_allclose(ink(page)[:, 70:-2], before[:, 10:-62], atol=0.2)
    page.get_by_role("button", name="Show the whole map").click()
    assert [text for _, text, _ in labels(page)] == [text for _, text, _ in seen[0]]


def test_hover_and_click_show_a_text_whole(page, analysis, documents):
    text = documents.query("why_refund.str.startswith('close to')", engine="python")["text"].iloc[0]
    page.get_by_role("searchbox").fill(f'"{text}"')
    row = documents.set_index("text").loc[[text]].iloc[0]
    darkness = ink(page).min(axis=2)
    y, x = map(int, np.unravel_index(darkness.argmin(), darkness.shape))
    box = page.locator(".map").bounding_box()
    page.add_style_tag(content=".label { pointer-events: none }")
    page.mouse.move(box["x"] + x, box["y"] + y)
    expect(page.get_by_role("tooltip")).to_contain_text(text[:60])
    page.mouse.click(box["x"] + x, box["y"] + y)
    panel = page.get_by_role("article")
    expect(panel.locator("blockquote")).to_have_text(text)
    expect(panel.locator("dd")).to_have_text([str(row["row"] + 2), row["date"], row["channel"]])
    expect(panel).to_contain_text(f"close to “{documents['quote_refund'][int(row['why_refund'].split()[3][:-1])][:30]}")
    share = analysis.topic_proportions().iloc[row["row"]].max()
    expect(panel.get_by_role("region", name="Topic mixture").get_by_role("button").first).to_have_text(
        re.compile(f"^{re.escape(row['topic_name'])}.*{share:.1%}$")
    )
    assert len(similar := quotes(page, "Similar")) == 4
    assert text not in similar


def test_an_aspect_shows_density_topics_and_its_best_texts_with_hits_marked(page, documents):
    painted = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
    assert not page.locator(".density").evaluate(painted)
    aspect(page, "refund").click()
    settle(page)
    matches = documents.query("match_refund")
    assert page.locator(".density").evaluate(painted)
    assert selected(page) == len(matches)
    sizes = list(map(int, page.get_by_role("region", name="Where its texts lie").locator(".count").all_inner_texts()))
    assert (sizes[0], sum(sizes)) == (matches["topic"].value_counts().max(), len(matches))
    assert quotes(page)[0] == documents["text"][documents["relevance_refund"].idxmax()]
    page.get_by_role("button", name="Show more").click()
    assert {"refund", "refunded", "money back"} <= {word.lower() for word in page.locator("mark").all_inner_texts()}


def test_the_slider_moves_the_cutoff_and_shows_both_sides(page, documents):
    aspect(page, "refund").click()
    move_cutoff(page, 0.8)
    ranked = documents.sort_values("relevance_refund", ascending=False)
    count = (ranked["relevance_refund"] >= 0.8).sum()
    assert selected(page) == count < documents["match_refund"].sum()
    expect(aspect(page, "refund").locator(".count")).to_have_text(str(count))
    assert quotes(page, "Just above the cut-off")[-1][:99] == ranked["text"].iloc[count - 1][:99]
    assert quotes(page, "Just below the cut-off")[0][:99] == ranked["text"].iloc[count][:99]
    page.get_by_role("button", name="Reset").click()
    assert selected(page) == documents["match_refund"].sum()


def test_a_topic_shows_its_words_examples_and_neighbours(page, analysis):
    chosen = analysis.topics().iloc[3]
    topic(page, chosen["name"]).click()
    assert selected(page) == chosen["size"]
    expect(page.get_by_role("region", name="Words").locator(".tag")).to_have_text(chosen["words"])
    assert quotes(page)[:5] == chosen["examples"]
    expect(page.get_by_role("heading", name=f"topic {chosen['topic']}")).to_be_visible()
    neighbour = page.get_by_role("region", name="Neighbours").get_by_role("button").first
    name = neighbour.locator(".name span").inner_text()
    neighbour.click()
    expect(page.locator(".details h2")).to_have_text(name)


def test_search_filters_list_counts_map_and_download_agree(page, documents):
    everything = (ink(page) < 0.7).any(axis=2).sum()
    page.get_by_role("searchbox").press_sequentially("ORDer")
    wanted = documents["text"].str.contains(r"\border\b", case=False)
    assert selected(page) == wanted.sum()
    assert all("order" in text.lower() for text in quotes(page))

    open_filter(page, "channel")
    page.get_by_role("checkbox", name="email").check()
    open_filter(page, "date")
    page.get_by_label("date from").fill("2025-03-01")
    page.get_by_label("date to").fill(last := documents["date"][wanted & (documents["channel"] == "email")].iloc[-9])
    wanted &= (documents["channel"] == "email") & documents["date"].between("2025-03-01", last)
    assert 0 < selected(page) == wanted.sum()
    assert topic_counts(page).sum() == wanted.sum()
    expect(aspect(page, "refund").locator(".count")).to_have_text(str(documents["match_refund"][wanted].sum()))
    assert 0 < (ink(page) < 0.5).any(axis=2).sum() < everything / 2
    rows = pd.DataFrame(downloaded_rows(page))
    assert rows["row"].astype(int).tolist() == documents["row"][wanted].tolist()
    assert (
        rows[["text", "date", "topic_name"]].to_numpy().tolist()
        == documents[wanted][["text", "date", "topic_name"]].to_numpy().tolist()
    )


def test_a_lasso_selects_what_it_encloses(page, documents):
    lasso(page, [(0.5, 0.005), (0.5, 0.995), (0.005, 0.995), (0.005, 0.005)])
    left = documents["x"] < (documents["x"].min() + documents["x"].max()) / 2
    chosen = documents["row"].isin([int(row["row"]) for row in downloaded_rows(page)])
    assert (chosen != left).sum() <= 3
    assert selected(page) == chosen.sum()
    page.get_by_role("button", name="Remove lasso").click()
    assert selected(page) == len(documents)


def test_colours_follow_topic_or_any_column_and_the_view_downloads(page, documents):
    pictures = [ink(page)]
    for choice, legend in (("topic", "topics differ"), ("channel", "email"), ("date", documents["date"].min())):
        page.get_by_label("Colour by").select_option(label=f"Colour: {choice}")
        expect(page.get_by_role("group", name="Legend")).to_contain_text(legend)
        pictures.append(ink(page))
    assert not any(np.array_equal(a, b) for a, b in combinations(pictures, 2))
    picture = imread(io.BytesIO(download(page, "as PNG")))[..., :3]
    assert (np.ptp(picture, axis=2) > 0.2).mean() > 0.01


def test_trends_show_the_librarys_shares_and_findings(visit, analysis, tmp_path):
    analysis = analysis.focus(["delivery"])
    analysis.plot(tmp_path / "map.html", columns=["date", "channel"])
    aspect(page := visit(tmp_path / "map.html"), "delivery").click()
    panel, trends = page.get_by_role("region", name="Trend"), analysis.trends("date")
    first = trends.table().iloc[0]
    expect(panel.get_by_role("img")).to_have_attribute(
        "aria-label", re.compile(f"^Jan 2025: {first['matches']} of {first['texts']},")
    )
    expect(panel).to_contain_text(next(text for text in trends.findings() if text.startswith("delivery")))
    panel.get_by_role("combobox").select_option(label="Share by channel")
    expect(panel.locator(".bar")).to_have_count(analysis.documents()["channel"].nunique())


def test_dark_narrow_and_by_keyboard(visit, file, analysis):
    page = visit(file, color_scheme="dark", viewport={"width": 380, "height": 700})
    assert ink(page).mean() < 0.3
    assert page.locator(".foto").evaluate("e => e.scrollWidth <= e.clientWidth")
    for _ in range(8):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert selected(page) == analysis.aspects()["matches"][0]
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    page.keyboard.type("parcel")
    assert all("parcel" in text.lower() for text in quotes(page))
    before = ink(page)
    page.get_by_role("application").press("ArrowLeft")
    assert not np.array_equal(ink(page), before)
    page.get_by_role("button", name="Dark colours").press("Space")
    assert ink(page).mean() > 0.8


def test_without_webgl_lists_and_dots_still_work(visit, file, analysis):
    script = """const real = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind) {
            return kind === "2d" ? real.call(this, kind) : null }"""
    page = visit(file, script)
    aspect(page, "password").click()
    assert selected(page) == analysis.aspects()["matches"][1]
    assert quotes(page)
    assert (ink(page) < 0.6).any()


def test_three_dimensions_rotate(visit, encoder, texts, tmp_path):
    foto.FocusMap(["refund"], n_components=3, encoder=encoder).fit(texts).analysis_.plot(tmp_path / "map.html")
    page = visit(tmp_path / "map.html")

    def distances():
        centres = np.array([[box["x"], box["y"]] for _, _, box in sorted(labels(page), key=lambda label: label[1])])
        return np.linalg.norm(centres[:, None] - centres, axis=2).sum()

    before = distances()
    page.mouse.move(560, 130)
    page.mouse.down()
    page.mouse.move(710, 190, steps=2)
    page.mouse.up()
    assert abs(distances() / before - 1) > 0.02


def test_users_text_stays_text(visit, encoder, texts, tmp_path):
    odd = [f"refund {HOSTILE}", '=HYPERLINK("x") refund', 'a "quoted",\nrefund', "", "(a+b* Straße"]
    table = pd.DataFrame({"text": [*odd, *texts], HOSTILE: "=1+1"})
    analysis = foto.FocusMap({HOSTILE: ["refund", "(a+b*"]}, encoder=encoder).fit(table).analysis_.rename(0, HOSTILE)
    analysis.plot(tmp_path / "map.html", columns=[HOSTILE], title=HOSTILE)
    page = visit(tmp_path / "map.html")
    assert page.title() == page.get_by_role("heading", level=1).inner_text() == HOSTILE
    expect(page.get_by_role("status")).to_contain_text("1 without an answer")
    rows = sorted(downloaded_rows(page), key=lambda row: int(row["row"]))
    assert [row["text"] for row in rows[:5]] == [odd[0], f"'{odd[1]}", *odd[2:]]
    assert {row[HOSTILE] for row in rows} == {"'=1+1"}

    aspect(page, "script").click()
    for query, found in (("(A+B* STRASSE", odd[4]), ("</script>", odd[0])):
        page.get_by_role("searchbox").fill(query)
        assert quotes(page) == [found]
    page.locator(".quote").first.click()
    expect(page.locator("dt").last).to_have_text(HOSTILE)
    assert page.locator("img").count() == 0
    assert len(page.requested) == 1


def test_only_named_columns_travel_and_the_command_says_so(run, analysis, tmp_path):
    table = pd.DataFrame(
        {"text": ["a refund", "a parcel"], "mail": ["ann@example.org", "bo@example.org"], "team": "north"}
    )
    analysis.place(table).save(tmp_path / "placed")
    out = run("plot", tmp_path / "placed", "--out", tmp_path / "map.html", "--columns", "team")[1]
    html = (tmp_path / "map.html").read_bytes()
    content = html + b"".join(
        gzip.decompress(base64.b64decode(part)) for part in re.findall(rb'id="foto-\w+">(H4s[^<]+)', html)
    )
    assert (b"north" in content, b"example.org" in content, str(tmp_path).encode() in content) == (True, False, False)
    assert "the column team. Left out: mail" in out


def test_a_sample_is_labelled_and_has_true_counts(visit, analysis, tmp_path):
    assert "a sample of" in analysis.plot(tmp_path / "map.html", max_texts=200)
    page = visit(tmp_path / "map.html")
    expect(page.get_by_role("banner")).to_contain_text("hold a sample of")
    assert sorted(topic_counts(page)) == sorted(analysis.topics()["size"])
    assert len(downloaded_rows(page)) <= 200
    aspect(page, "refund").click()
    assert selected(page) == analysis.aspects()["matches"][0]
    page.get_by_role("searchbox").fill("my")
    expect(page.get_by_role("status")).to_contain_text("≈")


@pytest.mark.parametrize("case", ["copies", 1, 2, 4, "FoTo"])
def test_small_and_odd_analyses_open(visit, encoder, case, tmp_path):
    texts = ["my refund is late"] * 60 if case == "copies" else themed_texts(300)[0]
    model = foto.FoTo(n_topics=5, **QUICK) if case == "FoTo" else foto.FocusMap(encoder=encoder)
    model.set_params(aspects=["refund", "volcano"], **{"n_topics": case} if isinstance(case, int) else {})
    model.fit(texts).analysis_.plot(tmp_path / "map.html")
    page = visit(tmp_path / "map.html")
    aspect(page, "volcano").click()
    expect(page.get_by_text("No text fits")).to_be_visible()
    aspect(page, "refund").click()
    assert selected(page) == model.analysis_.aspects()["matches"][0]
    page.locator(".quote").first.click()
    expect(page.get_by_role("article")).to_contain_text("Matches")
    assert (ink(page) < 0.9).any()
