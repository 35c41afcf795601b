"""Drives the viewer in Chromium."""

import csv
import io
import json
import re
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

expect.set_options(timeout=20_000)
AXE = Path(__file__).parent.parent / "viewer/node_modules/axe-core/axe.min.js"


def settle(page):
    """Waits until the map has drawn the present state."""
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def axe_faults(page):
    found = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
    return [(fault["id"], node["html"], node["failureSummary"]) for fault in found for node in fault["nodes"][:3]]


def selected(page):
    """The count that the viewer states."""
    return int(re.match(r"≈?([\d,]+)", page.get_by_role("status").inner_text())[1].replace(",", ""))


def quotes(page, name="Texts"):
    return page.get_by_role("list", name=name, exact=True).locator(".quote").all_text_contents()


def aspect(page, name):
    return page.get_by_role("region", name="Aspects").locator(f".summary:has(.name:has-text({json.dumps(name)}))")


def topic(page, name):
    open_all(page, "Topics")
    return page.locator("[aria-label=Topics] .entry:not(.parent) .summary").filter(
        has=page.get_by_text(name, exact=True)
    )


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    return started.value.path().read_bytes()


def downloaded_rows(page):
    return list(csv.DictReader(io.StringIO(download(page, "as CSV").decode("utf-8-sig"), newline="")))


def labels(page):
    """Each label's class, text and box."""
    settle(page)
    return page.eval_on_selector_all(
        ".label", "all => all.map(e => [e.classList[1], e.textContent, e.getBoundingClientRect().toJSON()])"
    )


def ink(page):
    """The dots alone, as an array of pixels."""
    from matplotlib.image import imread

    settle(page)
    alone = ".marks, .density, .label, .tools, .tooltip, .shortcut { visibility: hidden }"
    return imread(io.BytesIO(page.locator(".map").screenshot(style=alone)))[..., :3]


def lasso(page, corners):
    """Corners are shares of the map's width and height."""
    page.get_by_role("button", name="Lasso", exact=True).click()
    box = page.locator(".map").bounding_box()
    points = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
    page.mouse.move(*points[0])
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*point)
    page.mouse.up()


def bars(page, name="Aspects"):
    """The overview's rows as they read, by name."""
    rows = (
        page.get_by_role("region", name=name, exact=True)
        .locator(".summary")
        .evaluate_all(
            """rows => rows.map(row => ({
            ...Object.fromEntries(["name", "count", "share", "impact", "words"].map(
                part => [part, row.querySelector("." + part)?.textContent ?? ""])),
            tones: row.querySelector(".split").ariaLabel ?? "",
            change: row.querySelector(".spark b")?.ariaLabel ?? "",
            depth: Number(row.parentElement.style.getPropertyValue("--depth")),
            parent: row.parentElement.classList.contains("parent"),
        }))"""
        )
    )
    table = pd.DataFrame(rows).set_index("name")
    return table.assign(count=table["count"].str.replace(r"\D", "", regex=True).astype(int))


def open_all(page, name):
    if (link := page.get_by_role("region", name=name, exact=True).get_by_role("button", name="Open all")).count():
        link.click()


def topic_counts(page):
    open_all(page, "Topics")
    return bars(page, "Topics").query("not parent")["count"]


def chips(page):
    return page.locator(".chip").all_inner_texts()


def open_filter(page, column):
    page.get_by_role("group", name="Filters").get_by_role("button", name=column, exact=True).click()


def move_cutoff(page, cutoff):
    page.get_by_role("button", name="Keywords and cut-off").click()
    page.get_by_role("slider", name="Cut-off").fill(str(cutoff))
