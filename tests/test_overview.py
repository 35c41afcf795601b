"""The page's overview, its address, its keys and its form on a phone, in Chromium."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from browsing import (
    AXE,
    aspect,
    axe_faults,
    bars,
    chips,
    download,
    downloaded_rows,
    ink,
    lasso,
    move_cutoff,
    open_all,
    open_filter,
    quotes,
    selected,
    topic,
    topic_counts,
)
from corpora import THEMES
from playwright.sync_api import expect

import foto
from foto.analysis.result import Result
from foto.text import percent

PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
LEFT_HALF = [(0.5, 0.005), (0.5, 0.995), (0.005, 0.995), (0.005, 0.005)]
TONES = {"negative": "complaint", "mixed": "mixed", "neutral": "neutral", "positive": "praise"}
BOOK = [
    foto.Aspect(["refund", "money back"], "Refunds", parent="Money"),
    foto.Aspect(["charged", "payment"], "Payments", parent="Money"),
    foto.Aspect(["delivery", "parcel"], "Delivery"),
    foto.Aspect(["password"], "Passwords"),
]
LEAVES = [own.name for own in BOOK]


@pytest.fixture(scope="module")
def rated(analysis):
    """The example under a parent, with stars that complaints about passwords lower most, though they are few."""
    focused = analysis.focus(BOOK)
    found = focused.documents()
    harm = 3 * (found["sentiment_Passwords"] == "negative") + 0.5 * (found["sentiment_Delivery"] == "negative")
    stars = (4.5 - harm + np.random.default_rng(0).normal(0, 0.6, len(found))).round().clip(1, 5)
    table = found[["text", "date", "channel"]].assign(
        stars=stars.astype(int).astype(str).mask(found["row"] % 20 == 0, "9")
    )
    result = focused._result
    return foto.Analysis(replace(result, corpus=replace(result.corpus, stored=table)))


@pytest.fixture(scope="module")
def documents(rated):
    return rated.documents()


@pytest.fixture(scope="module")
def file(rated, tmp_path_factory):
    path = tmp_path_factory.mktemp("overview") / "map.html"
    rated.plot(path, columns=["date", "channel"], score="stars", missing=[9])
    return path


@pytest.fixture
def page(visit, file):
    return visit(file)


def assert_counts(page, documents):
    shown = bars(page)
    for name in ["Money", *LEAVES]:
        tones = documents[f"sentiment_{name}"][documents[f"match_{name}"]].value_counts()
        assert shown["count"][name] == tones.sum()
        assert shown["tones"][name] == ", ".join(
            f"{word} {tones[tone]}" for tone, word in TONES.items() if tones.get(tone)
        )
    assert shown["count"]["No aspect"] == (~documents.filter(like="match_").any(axis=1)).sum()


def assert_impacts(page, drivers):
    impacts = drivers.table().query("side == 'all' and texts >= 5").set_index("aspect")["impact"]
    shown = bars(page)["impact"][impacts.index].str.replace("−", "-").astype(float)
    np.testing.assert_allclose(shown, impacts, atol=0.00501)


def test_it_opens_on_sorted_bars_with_the_librarys_figures(page, rated, documents):
    shown, sizes = bars(page), documents.filter(like="match_").sum().rename(lambda name: name.removeprefix("match_"))
    assert_counts(page, documents)
    assert_impacts(page, rated.drivers("stars", missing=[9]))
    assert shown["share"][sizes.index].tolist() == [percent(size / len(documents)) for size in sizes]
    assert shown.query("depth == 0")["count"][:-1].is_monotonic_decreasing
    money = shown.index.get_loc("Money")
    assert shown.index[money + 1 : money + 3].tolist() == sizes[["Refunds", "Payments"]].nlargest(2).index.tolist()
    expect(page.get_by_role("region", name="Aspects")).to_contain_text("Shares of all 1,039 texts")
    moved = dict(re.findall(r"^(\w+) (rose|fell)", "\n".join(rated.trends("date").findings()), re.MULTILINE))
    assert shown.query("change != ''")["change"].to_dict() == moved
    assert page.locator(".spark path").count() >= len(shown)

    glance = page.get_by_role("region", name="At a glance")
    expect(glance.locator(".leader .name")).to_have_text(shown.query("depth == 0").index[:3].tolist())
    expect(glance.locator(".negative")).to_contain_text(f"texts: {shown['impact']['Passwords']}")
    assert not re.search(r"(?i)\b(theme|kind|subject|extension)s?\b", page.locator(".overview").inner_text())
    page.get_by_label("Sort by").select_option("impact")
    assert bars(page).index[0] == "Passwords"
    glance.locator(".negative").get_by_role("button", name="Passwords").click()
    assert selected(page) == (documents["sentiment_Passwords"] == "negative").sum()
    assert set(page.locator(".texts .sentiment").all_inner_texts()) == {"complaint"}


def test_every_count_follows_a_choice(page, rated, documents):
    aspect(page, "Delivery").click()
    assert_counts(page, own := documents.query("match_Delivery"))
    assert topic_counts(page).to_dict() == own["topic_name"].value_counts().to_dict()
    aspect(page, "No aspect").click()
    assert selected(page) == (~documents.filter(like="match_").any(axis=1)).sum()
    aspect(page, "No aspect").click()

    topic(page, name := own["topic_name"].mode()[0]).click()
    assert chips(page) == [f"Topic: {name}"]
    assert_counts(page, own := documents[documents["topic_name"] == name])
    expect(page.get_by_role("region", name="Aspects")).to_contain_text(f"Shares of these {len(own)} texts")
    assert (
        bars(page, "Topics")
        .query("not parent")["words"][name]
        .startswith(rated.topics().set_index("name")["words"][name][0])
    )

    page.locator("[aria-label=Topics] .parent .summary").first.click()
    parent = chips(page)[0].removeprefix("Topics: ")
    under = [own.id for own in rated._result.topics if own.theme == parent]
    assert_counts(page, own := documents[documents["topic"].isin(under)])
    assert selected(page) == len(own)

    page.get_by_role("button", name="Clear all").click()
    open_filter(page, "channel")
    page.get_by_role("checkbox", name="email").check()
    assert_counts(page, documents.query("channel == 'email'"))
    assert_impacts(page, rated.drivers("stars", missing=[9], where="channel=email"))
    open_filter(page, "stars")
    page.get_by_role("checkbox", name=re.compile("^5 ")).check()
    assert set(bars(page)["impact"]) == {""}
    page.get_by_role("searchbox").fill("crash")
    assert selected(page) < 5
    expect(page.locator(".foremost, .spark path")).to_have_count(0)


def test_a_parent_follows_its_childs_cutoff_and_parts_have_colours_of_their_own(page, documents):
    def colours():
        return set(page.locator(".keys .swatch").evaluate_all("all => all.map(e => e.style.background)"))

    of_aspects = colours()
    aspect(page, "Money").click()
    assert len(colours()) == 2
    assert not colours() & of_aspects
    aspect(page, "Refunds").click()
    assert not colours() & of_aspects
    move_cutoff(page, 0.9)
    page.get_by_role("button", name="Remove Aspect").click()
    united = (documents["relevance_Refunds"] >= 0.9) | documents["match_Payments"]
    assert bars(page)["count"]["Money"] == united.sum() < documents["match_Money"].sum()
    assert chips(page) == ["Cut-off of Refunds moved to 0.90"]
    page.keyboard.press("Escape")
    assert_counts(page, documents)


def test_the_list_marks_passages_and_dims_what_the_writer_did_not_write(visit, rated, documents, tmp_path, monkeypatch):
    own = documents.query("match_Refunds and not (match_Payments or match_Delivery or match_Passwords)")
    row = own[(own["text"].str.len() > own["quote_Refunds"].str.len() + 20) & ~own["text"].str.contains('"')].iloc[0]
    start = 0 if row["text"].find(row["quote_Refunds"]) > 8 else len(row["text"]) - 8
    monkeypatch.setattr(
        Result, "set_aside", lambda _, rows: [[(start, start + 8)] * int(r == row["row"]) for r in rows]
    )
    rated.plot(tmp_path / "map.html")
    page = visit(tmp_path / "map.html")
    page.get_by_role("searchbox").fill(f'"{row["text"]}"')
    line = page.locator(".texts li").first
    expect(line.locator(".quote")).to_have_text(row["text"])
    expect(line.locator(".passage")).to_have_text(row["quote_Refunds"])
    expect(line.locator(".dimmed")).to_have_text(row["text"][start : start + 8])
    expect(line.locator(".meta")).to_contain_text(f"{TONES[row['sentiment_Refunds']]}: Refunds")


def test_reload_back_and_a_copied_address_keep_the_selection(page, visit, file):
    def seen():
        return selected(page), chips(page), quotes(page)[:3]

    steps = [seen()]
    lasso(page, [(0.005, 0.005), (0.8, 0.005), (0.8, 0.995), (0.005, 0.995)])
    steps.append(seen())
    aspect(page, "Money").click()
    steps.append(seen())
    page.get_by_role("searchbox").press_sequentially("my")
    steps.append(seen())
    open_filter(page, "channel")
    page.get_by_role("checkbox", name="email").check()
    steps.append(seen())
    assert selected(page) > 0
    copy = visit(page.url)
    assert (selected(copy), chips(copy), quotes(copy)[:3]) == steps[-1]
    page.locator(".quote").first.click()
    text = page.locator("blockquote").inner_text()
    page.reload()
    expect(page.locator("blockquote")).to_have_text(text)
    for step in reversed(steps):
        page.go_back()
        assert seen() == step
    page.go_forward()
    assert seen() == steps[1]

    page.goto(f"{file.as_uri()}#aspect=Gone&from.date=1e300&lasso=1_x&search=parcel")
    expect(page.get_by_role("alert")).to_contain_text("aspect “Gone”")
    assert chips(page) == ["Search: parcel"]
    aspect(page, "Delivery").click()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_dates_are_typed_key_by_key_and_escape_clears_from_anywhere(page, documents):
    open_filter(page, "date")
    page.get_by_label("date from").press_sequentially("10012025")
    page.get_by_label("date to").press_sequentially("11302025")
    assert chips(page) == ["date from 2025-10-01 until 2025-11-30"]
    page.reload()
    assert selected(page) == documents["date"].between("2025-10-01", "2025-11-30").sum()

    def tick():
        open_filter(page, "channel")
        page.get_by_role("checkbox", name="email").check()

    def remove_a_chip():
        tick()
        page.get_by_role("button", name="Remove channel").click()

    for action in (tick, remove_a_chip, page.locator(".quote").first.click, page.get_by_role("searchbox").click):
        aspect(page, "Delivery").click()
        action()
        page.keyboard.press("Escape")
        assert (chips(page), selected(page), page.get_by_role("article").count()) == ([], len(documents), 0)


def test_a_text_is_opened_by_keyboard_and_the_place_is_kept(page):
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".quote").first).to_be_focused()
    for _ in range(20):
        page.keyboard.press("ArrowDown")
    line = page.locator(".listed .quote").nth(20)
    place = line.bounding_box()
    for back in (lambda: page.keyboard.press("Enter"), lambda: page.keyboard.press("Backspace"), page.go_back):
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Back to the list")).to_be_focused()
        back()
        expect(line).to_be_focused()
        assert line.bounding_box() == place

    page.get_by_label("Sort by").focus()
    for key in ("Tab", "Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert chips(page) == [f"Aspect: {bars(page).index[1]}"]


def test_a_picture_names_the_choices_and_their_texts(visit, file):
    script = """window.written = []; const real = CanvasRenderingContext2D.prototype.fillText;
        CanvasRenderingContext2D.prototype.fillText = function (...all) {
            written.push(all[0]); real.apply(this, all) }"""
    page = visit(file, script)
    page.get_by_role("searchbox").fill("order")
    open_filter(page, "channel")
    page.get_by_role("checkbox", name="email").check()
    page.get_by_role("heading", level=1).click()
    lasso(page, LEFT_HALF)
    assert download(page, "as PNG").startswith(b"\x89PNG")
    written = page.evaluate("written")
    for words in (f"{selected(page)} of 1,039 texts", "Search: order", "channel: email", "Lasso"):
        assert words in "".join(written)
    assert not any(text.endswith("· 0") for text in written)


def test_on_a_phone_the_page_alone_scrolls_and_texts_come_into_view(visit, file):
    page = visit(file, **PHONE)
    boxes = """[...document.querySelectorAll("body *")]
        .filter((e) => /auto|scroll/.test(getComputedStyle(e).overflow)).length"""
    for part in (page.get_by_role("region", name="At a glance"), page.locator(".summary").first):
        expect(part).to_be_in_viewport(ratio=1)
    open_filter(page, "channel")
    assert page.evaluate(boxes) == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    open_filter(page, "channel")
    aspect(page, "Delivery").tap()
    expect(way := page.get_by_role("button", name=f"Read {selected(page)} of")).to_be_in_viewport()
    way.tap()
    expect(page.locator(".quote").first).to_be_in_viewport()
    (line := page.locator(".listed .quote").nth(30)).tap()
    expect(page.locator("blockquote")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Back to the list").tap()
    expect(line).to_be_in_viewport()

    page.add_style_tag(content=".label { pointer-events: none }")
    darkness = ink(page).min(axis=2)
    y, x = map(int, np.unravel_index(darkness.argmin(), darkness.shape))
    page.locator(".map").tap(position={"x": x, "y": y})
    expect(page.locator("blockquote")).to_be_in_viewport(ratio=1)
    page.get_by_role("searchbox").tap()
    page.keyboard.type("parcel")
    expect(page.get_by_role("searchbox")).to_be_in_viewport()
    expect(page.locator(".quote").first).to_be_in_viewport()


@pytest.mark.parametrize(
    "options", [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}], ids=["light", "phone"]
)
def test_axe_finds_no_fault(visit, file, options):
    if not AXE.exists():
        pytest.skip("axe-core comes with npm ci in viewer/.")
    page = visit(file, AXE.read_text("utf-8"), **options)

    assert not axe_faults(page)
    aspect(page, "Refunds").click()
    move_cutoff(page, 0.7)
    open_filter(page, "date")
    assert not axe_faults(page)
    page.locator(".quote").first.click()
    assert not axe_faults(page)


def test_search_finds_whole_words_in_any_order(visit, encoder, texts, tmp_path):
    own = [
        "I didn't go",
        "She didn’t stay",
        "No parking.",
        "Staff were rude",
        "rude staff",
        "I was ill",
        "I'll still bill",
        "illness",
        "停车位太少",
    ]
    foto.FocusMap(encoder=encoder).fit([*own, *texts]).analysis_.plot(tmp_path / "map.html")
    page = visit(tmp_path / "map.html")
    wanted = {
        "didn't": [0, 1],
        "DIDN’T": [0, 1],
        "parking ": [2],
        "park": [2],
        "staff rude": [3, 4],
        '"rude staff"': [4],
        "车位": [8],
        "ill": [5],
    }
    for query, rows in wanted.items():
        page.get_by_role("searchbox").clear()
        page.keyboard.type(query)
        assert quotes(page) == [own[row] for row in rows]
        assert page.locator("mark.found").count() >= len(rows)
    page.get_by_role("button", name="Add 1 with longer words").click()
    assert quotes(page) == [own[5], own[7]]
    page.get_by_role("searchbox").fill("  ")
    assert (chips(page), page.get_by_role("region", name="Aspects").count()) == ([], 0)
    expect(page.locator(".leader")).to_have_count(3)


def test_thirty_aspects_under_six_parents_start_closed(visit, encoder, texts, tmp_path):
    words = " ".join(THEMES).split()[:30]
    book = [foto.Aspect([word], parent=f"Parent {i // 5}") for i, word in enumerate(words)]
    table = pd.DataFrame({"text": texts, "shop": [f"shop {i % 9}" for i in range(len(texts))]})
    # The texts on the first words come late in the year, and the others are spread over it.
    table["day"] = [f"2025-{11 + i % 2 if i % 5 == 0 else 1 + i * 12 // len(texts):02}-15" for i in range(len(texts))]
    foto.FocusMap(book, encoder=encoder).fit(table).analysis_.plot(tmp_path / "map.html", columns=["shop", "day"])
    page = visit(tmp_path / "map.html")
    assert len(bars(page)) == page.locator(".keys .swatch").count() == 7
    assert bars(page)["change"]["Parent 0"] == "rose"
    aspect(page, "Parent 2").click()
    assert set(bars(page).query("depth == 1").index) == set(words[10:15])
    page.get_by_label("Share by").select_option(label="Share by shop")
    expect(page.get_by_role("region", name="Trend")).to_contain_text("1 more group.")
    open_all(page, "Aspects")
    assert len(bars(page)) == 37


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_row_has_the_number_that_a_spreadsheet_shows(visit, run, encoder, texts, ending, tmp_path):
    rows = [
        ["Export of May", ""],
        ["", ""],
        ["id", "text"],
        [1, "two\nlines"],
        ["", ""],
        *map(list, enumerate(texts)),
        [0, "volcano"],
    ]
    write = pd.DataFrame(rows).to_csv if ending == "csv" else pd.DataFrame(rows).to_excel
    write(path := tmp_path / f"sheet.{ending}", header=False, index=False)
    assert run("fit", path, "--encoder", encoder, "--out", tmp_path / "a")[0] == 0
    run("plot", tmp_path / "a", "--out", tmp_path / "map.html")
    page = visit(tmp_path / "map.html")
    assert all(rows[int(row["sheet_row"]) - 1][1] == row["text"] for row in downloaded_rows(page))
    page.get_by_role("searchbox").fill("volcano")
    page.locator(".quote").click()
    expect(page.locator("dd").first).to_have_text(str(len(rows)))


def test_the_command_reads_a_score_as_drivers_does(run, visit, rated, tmp_path):
    rated.save(tmp_path / "a")
    plot = "plot", tmp_path / "a", "--out", tmp_path / "map.html"
    assert "the column stars" in run(*plot, "--score", "stars", "--missing", "9", "--best", "low")[1]
    expect(aspect(visit(tmp_path / "map.html"), "Passwords").locator(".impact.positive")).to_contain_text("−")
    assert "Cannot read" in run(*plot, "--score", "channel")[2]
    assert "--score" in run(*plot, "--missing", "9")[2]


def test_intervals_under_a_search_count_respondents(visit, encoder, texts, tmp_path):
    table = pd.DataFrame({"first": texts[:200], "second": texts[:200], "shop": ["a", "b"] * 100})
    table[["first", "second"]] += " today"
    analysis = foto.FocusMap({"money": ["refund"]}, text=["first", "second"], encoder=encoder).fit(table).analysis_
    analysis.plot(tmp_path / "map.html", columns=["shop"], aspect="money")
    page = visit(tmp_path / "map.html")
    page.get_by_label("Share by").select_option(label="Share by shop")

    def intervals():
        return sorted(page.locator(".trend .bar").evaluate_all("bars => bars.map(bar => bar.title)"))

    of_the_library = intervals()
    page.get_by_role("searchbox").fill("today")
    assert (chips(page)[-1], len(of_the_library), intervals()) == ("Search: today", 2, of_the_library)
