"""The viewer in Firefox, and the widget in JupyterLab."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from browsing import aspect, chips, lasso, selected
from playwright.sync_api import expect

FIREFOX = Path(__file__).parent.parent / "build/firefox/bin"
"""Where .ci/install-firefox puts it."""


@pytest.fixture
def firefox():
    webdriver = pytest.importorskip("selenium.webdriver")
    path = os.pathsep.join([str(FIREFOX / "FirefoxApp"), str(FIREFOX), os.environ["PATH"]])
    program, driver = (shutil.which(name, path=path) for name in ("firefox", "geckodriver"))
    if not (program and driver):
        pytest.skip("This needs Firefox and geckodriver: on the PATH, or from .ci/install-firefox.")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as window:
        window.set_window_size(1280, 860)
        window.implicitly_wait(60)
        yield window


def test_a_run_through_in_firefox(firefox, analysis, tmp_path):
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.support.wait import WebDriverWait

    def find(selector):
        return firefox.find_element("css selector", selector)

    def shows(texts):
        WebDriverWait(firefox, 20).until(lambda _: find("[role=status]").text.startswith(f"{texts.sum():,} "))

    def press(*keys):
        ActionChains(firefox).send_keys(*keys).perform()

    documents = analysis.documents()
    analysis.plot(tmp_path / "map.html", columns=["date"])
    firefox.get((tmp_path / "map.html").as_uri())
    assert find(".label.aspect").is_displayed()
    find("[data-focus='aspect:refund']").click()
    shows(refunds := documents["match_refund"])
    press("/", "order ")
    shows(found := refunds & documents["text"].str.contains(r"(?i)\border\b"))
    press(Keys.ENTER, Keys.ENTER)
    assert "order" in find("blockquote").text.lower()
    firefox.refresh()
    shows(found)
    firefox.back()
    firefox.back()
    shows(refunds)
    find(".filter button").click()
    press(Keys.TAB, "10012025")
    shows(refunds & (documents["date"] >= "2025-10-01"))
    press(Keys.ESCAPE)
    shows(documents["answered"])


@pytest.fixture
def lab(example, tmp_path):
    """The address of a notebook that shows the example."""
    pytest.importorskip("jupyterlab")
    sources = [
        f"import foto\nanalysis = foto.load({str(example / 'analysis')!r})\nanalysis",
        "f'held {len(analysis.selection())}.'",
    ]
    cells = [
        {"cell_type": "code", "source": own, "metadata": {}, "outputs": [], "execution_count": None} for own in sources
    ]
    about = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    (tmp_path / "map.ipynb").write_text(
        json.dumps({"cells": cells, "metadata": about, "nbformat": 4, "nbformat_minor": 4})
    )
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    environment = {
        **os.environ,
        **{name: str(tmp_path / name) for name in folders},
        "JUPYTER_TOKEN": secrets.token_hex(),
    }
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=environment) as process:
        try:
            while not list((tmp_path / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.html")):
                assert process.poll() is None
                time.sleep(0.1)
            server = json.loads(next((tmp_path / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")).read_text())
            yield f"{server['url']}doc/tree/map.ipynb?token={server['token']}"
        finally:
            process.terminate()


def test_the_widget_in_jupyterlab(browser, lab, analysis):
    with browser.new_page(viewport={"width": 1500, "height": 1100}, reduced_motion="reduce") as page:
        page.set_default_timeout(60_000)
        page.goto(lab)
        page.get_by_text("(ipykernel) | Idle").wait_for()

        def run(cell):
            page.locator(".jp-Cell .cm-content").nth(cell).click()
            page.keyboard.press("Control+Enter")

        def in_python(count):
            run(1)
            expect(page.locator(".jp-Cell").nth(1)).to_contain_text(f"held {count}.")

        # JupyterLab drops the key while it is still connecting to the kernel.
        for _ in range(20):
            run(0)
            with suppress(AssertionError):
                expect(page.locator(".jp-InputPrompt").first).to_contain_text(re.compile(r"[*\d]"), timeout=2000)
                break
        page.wait_for_selector(".foto .label")
        view, address = page.locator(".foto"), page.url
        aspect(view, "password").click()
        in_python(analysis.aspects()["matches"][1])
        view.get_by_role("button", name="Clear all").click()
        lasso(page, [(0.5, 0.02), (0.5, 0.98), (0.01, 0.98), (0.01, 0.02)])
        assert chips(view) == ["Lasso"]
        assert 0 < selected(view) < 1039
        page.keyboard.press("Escape")
        assert chips(view) == []
        # These letters are JupyterLab's keys for adding and deleting cells.
        page.keyboard.type("/add")
        assert (chips(view), page.locator(".jp-Cell").count(), page.url) == (["Search: add"], 2, address)
        in_python(selected(view))
