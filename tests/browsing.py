"""Drives the viewer in Chromium."""

import csv
import io
import re

from playwright.sync_api import expect

expect.set_options(timeout=20_000)


def settle(page):
    """Waits until the map has drawn the present state."""
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def selected(page):
    """The count that the viewer states."""
    return int(re.match(r"≈?([\d,]+)", page.get_by_role("status").inner_text())[1].replace(",", ""))


def quotes(page, name="Texts"):
    return page.get_by_role("list", name=name, exact=True).locator(".quote").all_text_contents()


def aspect(page, name):
    return page.get_by_role("region", name="Aspects").locator(".summary", has_text=name)


def topic(page, name):
    return page.get_by_role("region", name="Topics").get_by_role("button").filter(has_text=name).first


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    return started.value.path().read_bytes()


def downloaded_rows(page):
    return list(csv.DictReader(io.StringIO(download(page, "as CSV").decode("utf-8-sig"), newline="")))


def labels(page):
    """Each label's kind, text and box."""
    settle(page)
    return page.eval_on_selector_all(
        ".label", "all => all.map(e => [e.classList[1], e.textContent, e.getBoundingClientRect().toJSON()])"
    )


def ink(page):
    """The dots alone, as an array of pixels."""
    from matplotlib.image import imread

    settle(page)
    alone = ".marks, .density, .label, .tools, .tooltip { visibility: hidden }"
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
