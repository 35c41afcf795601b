"""Times each command as a whole process on a million titles and on a random tenth, and the page and the server."""

import argparse
import os
import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from markdown_table import markdown
from peers import in_server
from playwright.sync_api import Page, sync_playwright
from processes import foto_command, timed

ASPECTS = ["--aspect", "cats=cat,kitten", "--aspect", "music=album,song", "--aspect", "election"]
QUESTIONS = ["dog", "chess", "coffee", "game", "bike"]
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


def commands(file: Path, out: Path, options: list[str]) -> dict[str, list]:
    fit = out / "fit"
    return {
        "fit": ["fit", file, *ASPECTS, *options, "--out", fit],
        "focus": ["focus", fit, "--aspect", "dog", "-q", "--out", out / "focus"],
        "export to CSV": ["export", fit, "--out", out / "documents.csv"],
        "show": ["show", fit],
        "search": ["search", fit, "how to brew better coffee"],
        "trends": ["trends", fit, "--by", "label"],
        "audit": ["audit", fit, "--aspect", "cats", "--out", out / "sheet.csv"],
        "figure": ["plot", fit, "--out", out / "map.png"],
        "page": ["plot", fit, "--out", out / "map.html"],
    }


def opened(page: Page, address: str, what: str) -> None:
    start, times = time.perf_counter(), []
    page.goto(address)
    page.wait_for_selector(".label")
    page.evaluate(TYPE, "")
    usable = time.perf_counter() - start
    for word in ("kitten", "the best", "2013"):
        for end in range(len(word)):
            page.wait_for_timeout(400)
            times.append(page.evaluate(TYPE, word[: end + 1]))
    page.evaluate(TYPE, "")
    listed, drawn = np.median(times, axis=0)
    print(f"{what} is usable after {usable:.1f} s; a key gives the list in {listed:.0f} ms, the map in {drawn:.0f} ms.")


def served(page: Page, folder: Path) -> None:
    server = subprocess.Popen(foto_command("serve", folder, "--no-browser"), stdout=subprocess.PIPE, text=True)
    try:
        opened(page, server.stdout.readline().split()[1], "The server's page")
        for aspect in ("tea", "piano", "garden"):
            page.get_by_label("New aspect").fill(aspect)
            start = time.perf_counter()
            page.get_by_role("button", name="Add", exact=True).click()
            page.wait_for_selector(f".notice:has-text('{aspect}:')")
            print(f"A new aspect takes {time.perf_counter() - start:.1f} s.")
    finally:
        server.terminate()
    print(f"The server took at most {os.wait4(server.pid, 0)[2].ru_maxrss / 1e6:.2f} GB.")


def in_browser(out: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=SOFTWARE)
        page = browser.new_page(viewport={"width": 1440, "height": 860})
        page.set_default_timeout(300_000)
        opened(page, (out / "map.html").as_uri(), f"The page of {(out / 'map.html').stat().st_size / 1e6:.0f} MB")
        served(page, out / "fit")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--fast", action="store_true", help="only fit, focus and export, with the fast setting")
    arguments, rows = parser.parse_args(), []
    with TemporaryDirectory() as name:
        titles = pd.read_parquet(whole := arguments.data / "reddit_titles.parquet")
        for size in [5000, 50_000] * arguments.fast + [len(titles) // 10, len(titles)]:
            if (file := whole if size == len(titles) else Path(name, "part.parquet")) != whole:
                titles.sample(size, random_state=0).to_parquet(file, index=False)
            steps = commands(file, out := Path(name, str(size)), ["--fast"] * arguments.fast)
            for step, command in list(steps.items())[: 3 if arguments.fast else None]:
                run = timed(foto_command(*command), FOTO_CACHE=str(out / "cache"))
                rows += [(step, f"seconds, {size:,}", run.seconds), (step, f"GB, {size:,}", run.gigabytes)]
        table = pd.DataFrame(rows, columns=["command", "figure", "value"])
        print(markdown(table.pivot_table("value", "command", "figure", sort=False), "Growth", 2), flush=True)
        if not arguments.fast:
            in_browser(out)
        live = in_server(out / "fit", QUESTIONS)
        print("Without a browser, in seconds:", ", ".join(f"{name} {seconds:.1f}" for name, seconds in live.items()))


if __name__ == "__main__":
    main()
