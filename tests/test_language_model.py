"""A language model, played by a scripted server on this machine."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from corpora import themed_texts

import foto
from foto.language_model import chat


class Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((dict(self.headers), asked := json.loads(request["messages"][1]["content"])))
        answer = self.server.script(asked)
        if answer is None:
            self.server.released.wait()
        elif isinstance(answer, int):
            self.reply(answer, {"error": {"message": "no"}})
        else:
            content = answer if isinstance(answer, str) else json.dumps(answer)
            self.reply(200, {"choices": [{"message": {"content": content}}]})

    def reply(self, status, content):
        self.send_response(status)
        for header in (("Content-Type", "application/json"), ("Retry-After-Ms", "1"), ("Location", "/elsewhere")):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *details):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("FOTO_CACHE", str(tmp_path / "cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as own:
        own.url, own.seen, own.models = f"http://127.0.0.1:{own.server_port}", [], ["tiny"]
        own.released = threading.Event()
        own.script = lambda asked: {"name": f"all on {asked['draft']}", "description": "What belongs to it."}
        threading.Thread(target=own.serve_forever, args=[0.01], daemon=True).start()
        yield own
        own.released.set()
        own.shutdown()


@pytest.fixture(scope="module")
def fitted(encoder):
    texts = [f"{text} ann{i}@example.org" for i, text in enumerate(themed_texts(100)[0])]
    return foto.FocusMap(encoder=encoder).fit(texts).analysis_


def test_it_names_aspects_after_saying_what_goes_where_and_is_asked_once(server, fitted, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "secret")
    said = []
    model = foto.LanguageModel(server.url, announce=lambda line: said.append((line, len(server.seen))))
    book = fitted.propose(llm=model)
    assert all(own.name.startswith("All on ") and own.description == "What belongs to it." for own in book)
    ((line, sent_before),) = said
    assert sent_before == 0
    assert f"127.0.0.1:{server.server_port} (on this machine), in {len(book)} requests" in line
    assert "@example" not in repr(server.seen)
    assert "secret" not in repr(server.seen)
    assert (fitted.propose(llm=model), len(server.seen), len(said)) == (book, len(book), 1)


@pytest.mark.parametrize(
    "reply",
    [
        "I am sorry, I cannot",
        {"name": 3},
        {"name": "=HYPERLINK(1)", "description": ""},
        {"name": "refund, invoice, bank", "description": ""},
    ],
)
def test_nonsense_leaves_fotos_own_names(server, fitted, reply):
    server.script = lambda asked: reply
    assert fitted.propose(llm=server.url) == fitted.propose()


def test_a_busy_server_is_asked_again_and_the_calls_are_bounded(server, fitted):
    usual, statuses = server.script, [429, 503]
    server.script = lambda asked: (
        statuses.pop() if statuses else f"<think>{{}}</think>```json\n{json.dumps(usual(asked))}```"
    )
    book = fitted.propose(llm=foto.LanguageModel(server.url, calls=2))
    assert (sum(own.name.startswith("All on") for own in book), len(server.seen)) == (2, 4)


@pytest.mark.parametrize(("answer", "cause"), [(None, "did not answer within"), (401, "FOTO_LLM_KEY"), (307, "307")])
def test_a_failing_server_ends_in_one_message(server, fitted, monkeypatch, tmp_path, answer, cause):
    monkeypatch.setattr(chat, "RETRIES", 0)
    server.script = lambda asked: answer
    with pytest.raises(foto.InputError, match=cause):
        fitted.propose(tmp_path / "book.csv", llm=foto.LanguageModel(server.url, timeout=0.1 if answer is None else 30))
    assert len(server.seen) <= chat.MOST_FAILURES
    assert not (tmp_path / "book.csv").exists()


def test_the_command_sends_no_text_until_the_model_is_chosen(server, fitted, run, tmp_path):
    fitted.save(tmp_path / "fitted")
    server.models = ["small", "large"]
    command = "propose", tmp_path / "fitted", "--out", tmp_path / "book.csv", "--llm", server.url
    status, _, error = run(*command)
    assert (status, "'small', 'large'" in error, server.seen) == (2, True, [])
    assert "foto now sends" in run(*command, "--llm-model", "small", "--quiet")[2]


def test_its_labels_teach_but_are_marked_and_check_nothing(server, analysis, run, tmp_path):
    server.script = lambda asked: {"about": "yes" if "credit" in asked["passages"][0] else "no"}
    (before := analysis.focus({"refund": ["refund", "money back"]})).save(tmp_path / "before")
    status, said, _ = run(
        "teach", tmp_path / "before", "--llm", server.url, "--llm-calls", 60, "--out", tmp_path / "after"
    )
    after = foto.load(tmp_path / "after")
    after.export(tmp_path / "book.csv", "codebook")
    (aspect,) = foto.read_codebook(tmp_path / "book.csv")
    assert (status, aspect.like, aspect.unlike, after.audits()) == (0, (), (), {})
    assert f"{len(aspect.examples)} model-labelled" in said
    then, now = (own.documents().set_index("text")["relevance_refund"] for own in (before, after))
    assert 0 < now[list(aspect.model_unlike)].mean() < then[list(aspect.model_unlike)].mean()
    assert set(aspect.examples) <= set(after.audit_sheet("refund", 2000)["text"])


def test_a_model_that_always_agrees_teaches_nothing(server, analysis):
    server.script = lambda asked: {"about": "yes"}
    before = analysis.focus({"refund": ["refund", "money back"]})
    after = before.teach(llm=foto.LanguageModel(server.url, calls=20))
    assert after.documents()["match_refund"].equals(before.documents()["match_refund"])
