"""Measures how a fit and its export grow with the texts, and the interactive page at 100,000 of them."""

import argparse
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from markdown_table import markdown
from playwright.sync_api import sync_playwright
from processes import foto_command, timed

SIZES = 10_000, 100_000
ASPECTS = ["--aspect", "cats=cat,kitten", "--aspect", "music=album,song", "--aspect", "election"]
SOFTWARE = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"]
# From the key to the second frame after it, by which time list and map have both been drawn.
TYPE = """async (query) => {
    const box = document.querySelector("[role=searchbox]"), start = performance.now();
    box.value = query;
    box.dispatchEvent(new Event("input"));
    const listed = performance.now() - start;
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    return [listed, performance.now() - start];
}"""


def page_speed(file: Path, size: int) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=SOFTWARE)
        page, start = browser.new_page(viewport={"width": 1440, "height": 860}), time.perf_counter()
        page.goto(file.as_uri())
        page.wait_for_selector(".label")
        page.evaluate(TYPE, "")
        opened, times = time.perf_counter() - start, []
        for word in ("kitten", "the best", "2013"):
            for end in range(len(word)):
                page.wait_for_timeout(400)
                times.append(page.evaluate(TYPE, word[: end + 1]))
    (listed, drawn), worst = np.median(times, axis=0), np.max(times, axis=0)
    print(f"The page of {size:,} texts: {file.stat().st_size / size:.0f} bytes a text, usable after {opened:.1f} s.")
    print(f"A key in the search box gives list and counts after {listed:.0f} ms (at worst {worst[0]:.0f}),", end=" ")
    print(f"and the map after {drawn:.0f} ms (at worst {worst[1]:.0f}).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="passed to foto fit")
    arguments, rows = parser.parse_args(), []
    titles = pd.read_parquet(arguments.data / "reddit_titles.parquet")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        for size in SIZES:
            titles.sample(size, random_state=0).to_csv(scratch / "texts.csv", index=False)
            commands = {
                "fit": ["fit", scratch / "texts.csv", *ASPECTS, *arguments.options, "-q", "--out", scratch / "fit"],
                "focus": ["focus", scratch / "fit", "--aspect", "dog", "-q", "--out", scratch / "focus"],
                "export": ["export", scratch / "fit", "--out", scratch / "documents.csv"],
                "page": ["plot", scratch / "fit", "--out", scratch / "map.html"],
            }
            for step, command in commands.items():
                run = timed(foto_command(*command), FOTO_CACHE=str(scratch / f"cache{size}"))
                rows += [(step, f"seconds, {size:,}", run.seconds), (step, f"GB, {size:,}", run.gigabytes)]
        table = pd.DataFrame(rows, columns=["command", "figure", "value"])
        print(markdown(table.pivot_table("value", "command", "figure", sort=False), "Growth", 2))
        page_speed(scratch / "map.html", SIZES[-1])


if __name__ == "__main__":
    main()
