"""Downloads and revisions, against a mock hub on 127.0.0.1."""

import hashlib
import json
import shutil
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from huggingface_hub import constants, hf_hub_download
from tiny_encoder import write_encoder, write_modules, write_onnx_encoder

import foto
from foto.vectors.sentences import files
from foto.vectors.sentences.encoder import Encoder

NAME, TEXTS = "maker/model", ["refund the parcel"]


class Hub(ThreadingHTTPServer):
    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), Handler)
        self.cache, self.commits, self.asked, self.busy, self.gated = cache, {}, [], [], False

    def publish(self, folder):
        content = {own.relative_to(folder).as_posix(): own.read_bytes() for own in folder.rglob("*") if own.is_file()}
        self.main = hashlib.sha1(repr(content).encode()).hexdigest()
        self.commits[self.main] = content
        return self.main


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, listing = self.server, self.path.startswith("/api/")
        hub.asked.append(self.path)
        revision, _, file = self.path.partition(f"{NAME}/revision/" if listing else f"{NAME}/resolve/")[2].partition(
            "/"
        )
        content = hub.commits.get(commit := hub.main if revision == "main" else revision)
        if hub.busy and hub.busy[0] in self.path:
            hub.busy.pop(0)
            self.reply(429, {"Retry-After": "0"})
        elif content is None:
            self.reply(404, {"X-Error-Code": "RevisionNotFound"})
        elif listing:
            self.reply(200, {}, json.dumps({"sha": commit, "siblings": [{"rfilename": f} for f in content]}).encode())
        elif hub.gated:
            self.reply(401, {"X-Error-Code": "GatedRepo"})
        else:
            self.reply(200, {"X-Repo-Commit": commit, "ETag": hashlib.sha1(content[file]).hexdigest()}, content[file])

    do_HEAD = do_GET

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for header in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    def log_message(self, *details):
        pass


@pytest.fixture
def hub(tmp_path_factory, monkeypatch):
    with Hub(tmp_path_factory.mktemp("downloads")) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(server.cache))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_readme_commit_does_not_lose_the_encoder(hub, tmp_path):
    first = hub.publish(write_encoder(tmp_path))
    Encoder(NAME)
    (tmp_path / "README.md").write_text("New words")
    hub.publish(tmp_path)
    hf_hub_download(NAME, "README.md")
    hub.asked.clear()
    assert (Encoder(NAME).revision, hub.asked) == (first, [])


def test_a_saved_analysis_fetches_its_own_revision_after_the_weights_have_changed(hub, texts, tmp_path):
    (folder := tmp_path / "model").mkdir()
    first = hub.publish(write_encoder(folder))
    analysis = foto.FocusMap(["refund"], encoder=NAME).fit(texts).analysis_
    analysis.save(tmp_path / "saved")
    second = hub.publish(write_encoder(folder, seed=1))
    shutil.rmtree(hub.cache)
    assert Encoder(NAME).revision == second
    assert foto.load(tmp_path / "saved").place(TEXTS).documents().equals(analysis.place(TEXTS).documents())
    assert Encoder(f"{NAME}@{first}").revision == first
    assert Encoder(f"{NAME}@main").revision == second
    # As an analysis asks that was saved without a revision.
    assert Encoder(NAME, None, analysis._result.fitted.reader.identity).revision == first


def test_a_mirror_with_only_the_latest_commit_serves_a_pinned_encoder_while_its_weights_are_the_same(
    hub, tmp_path, monkeypatch
):
    latest = hub.publish(write_encoder(tmp_path))
    monkeypatch.setitem(files.PINNED, NAME, files.Version("0" * 40, Encoder(str(tmp_path)).identity))
    assert Encoder(NAME).revision == latest
    hub.publish(write_encoder(tmp_path, seed=1))
    shutil.rmtree(hub.cache)
    with pytest.raises(foto.InputError, match="only another version"):
        Encoder(NAME)


def test_weights_that_another_program_fetched_get_their_modules(hub, tmp_path):
    dense = "Dense", {}, {"linear.weight": np.eye(8, 64, dtype=np.float32)}
    write_modules(write_encoder(tmp_path), ("Pooling", {"pooling_mode": "cls"}), dense)
    hub.publish(tmp_path)
    for file in ("config.json", "tokenizer.json", "model.safetensors"):
        hf_hub_download(NAME, file)
    assert Encoder(NAME).width == 8


def test_weights_beside_an_onnx_file_are_fetched_though_the_hub_is_busy(hub, tmp_path):
    write_onnx_encoder(tmp_path, external=True)
    hub.publish(tmp_path)
    hub.busy = ["/api/", "model.onnx_data"]
    np.testing.assert_array_equal(Encoder(NAME)._encode(TEXTS), Encoder(str(tmp_path))._encode(TEXTS))
    assert not hub.busy
    (tmp_path / "onnx/model.onnx_data").unlink()
    with pytest.raises(foto.InputError, match=r"lacks 'model\.onnx_data'"):
        Encoder(str(tmp_path))


def test_each_refusal_names_its_cause_before_any_weights_are_fetched(hub, tmp_path):
    write_modules(write_encoder(tmp_path), ("LSTM", {}))
    hub.publish(tmp_path)
    for name, gated, cause in [
        (NAME, True, "is gated. Accept its terms"),
        (NAME, False, "module LSTM"),
        ("maker/other", False, "There is no encoder"),
        (f"{NAME}@v9", False, "no revision 'v9'"),
    ]:
        hub.gated = gated
        with pytest.raises(foto.InputError, match=cause):
            Encoder(name)
    assert not any(path.endswith("model.safetensors") for path in hub.asked)
