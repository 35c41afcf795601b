import jax
import pytest
from corpora import QUICK, themed_texts
from tiny_encoder import write_encoder

import foto
from foto.cli import main

jax.config.update("jax_numpy_rank_promotion", "raise")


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
