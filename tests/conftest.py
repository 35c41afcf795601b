import os
import shutil

# Compiling is most of the tests' time, and their programs are too small to gain from being optimised, or from threads.
os.environ.update(JAX_NUMPY_RANK_PROMOTION="raise", JAX_DISABLE_MOST_OPTIMIZATIONS="1")
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import pandas as pd
import pytest
from corpora import QUICK, themed_texts
from tiny_encoder import write_encoder

import foto
from foto.cli import main


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a model or a browser run in one process, which then compiles or starts it once."""
    for item in items:
        model = getattr(item, "callspec", None) and item.callspec.params.get("make_model")
        if group := model or ("browser" in item.fixturenames and "browser") or ("paper" in item.path.name and "FoTo"):
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests leave the user's cache alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOTO_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session", params=["FocusMap", "FoTo", "WTM", "PLSV"])
def make_model(request, encoder):
    """Each model in turn, set up to fit quickly."""

    def make(aspects=None, **options):
        quick = {"encoder": encoder} if request.param == "FocusMap" else QUICK
        return getattr(foto, request.param)(aspects, **quick, **options)

    return make


@pytest.fixture(scope="session")
def texts():
    return themed_texts(300)[0]


@pytest.fixture(scope="session")
def model(make_model, texts):
    return make_model({"money": ["refund", "invoice"], "shipping": ["parcel"]}, n_topics=5).fit(texts)


@pytest.fixture(scope="session")
def small(encoder, tmp_path_factory):
    """A saved FocusMap of the themed texts, to be copied before it is changed."""
    texts, themes = themed_texts(400)
    table = pd.DataFrame({"text": texts, "channel": [f"channel {theme % 2}" for theme in themes]})
    model = foto.FocusMap({"money": ["refund", "invoice"], "shipping": ["parcel"]}, encoder=encoder, n_topics=6)
    model.fit(table).analysis_.save(folder := tmp_path_factory.mktemp("small") / "analysis")
    return folder


@pytest.fixture
def run(capsys):
    """Runs the command in this process; returns its exit status, output and error output."""

    def call(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return (stopped.value.code, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """A folder with the bundled example as `support.csv`, and its fit by the real encoder as `analysis`."""
    folder = tmp_path_factory.mktemp("example")
    aspects = ["--aspect", "refund=refund,money back", "--aspect", "password"]
    for arguments in (
        ["example", "--out", f"{folder}/support.csv"],
        ["fit", f"{folder}/support.csv", *aspects, "--out", f"{folder}/analysis", "--quiet"],
    ):
        with pytest.raises(SystemExit, match="0"):
            main(arguments)
    return folder


@pytest.fixture(scope="session")
def analysis(example):
    return foto.load(example / "analysis")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("The viewer's tests need Chromium on the PATH, or its path in $CHROMIUM.")
    with sync_playwright() as playwright:
        options = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=program, args=options)


@pytest.fixture
def visit(browser):
    """Opens an address, and fails the test on any error in its script or any dialog that it raises."""
    faults, pages = [], []

    def open_page(address, script="", ready=".label", **options):
        pages.append(
            page := browser.new_page(
                **{"viewport": {"width": 1280, "height": 760}, "reduced_motion": "reduce", **options}
            )
        )
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.add_init_script(script)
        page.goto(address if isinstance(address, str) else address.as_uri())
        page.wait_for_selector(ready)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write
